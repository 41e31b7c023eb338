"""Diagnostics to findings: asks the rules, folds follow-on errors into their cause, and merges equal causes."""

from __future__ import annotations

import os
import sys
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import replace
from functools import cache

from nvwrap.diagnostics.demangle import demangle
from nvwrap.diagnostics.model import ANY_LINE, Diagnostic
from nvwrap.explain.allowance import Allowance
from nvwrap.explain.bounds import within_bounds
from nvwrap.explain.build_advice import merge_build_edits
from nvwrap.explain.discretion import hide_defined_values
from nvwrap.explain.lost_place import fold_after_lost_place
from nvwrap.rules.build import Build
from nvwrap.rules.common.traces import entry_of, users_place
from nvwrap.rules.model import Finding, Fix, Label
from nvwrap.rules.registry import Matcher, Rule, all_rules
from nvwrap.runtime import settings
from nvwrap.source.effort import TooMuchWork
from nvwrap.source.paths import path_from

_TOO_MUCH = (TooMuchWork, RecursionError, MemoryError)


def explain(builds: Iterable[Build]) -> list[Finding]:
    """One finding for each cause: errors before warnings, and among them those that a rule knows first."""
    merged: dict[Hashable, Finding] = {}
    for build in builds:
        for key, finding in _findings(build):
            first = merged.setdefault(key, finding)
            if first is not finding:
                _merge(first, finding)
    return sorted(merged.values(), key=lambda it: (it.severity != "error", it.rule is None))


def _merge(first: Finding, again: Finding) -> None:
    first.diagnostics += again.diagnostics
    first.follow_ons += again.follow_ons
    first.fixes = [_joined(fix, again) for fix in merge_build_edits(first.fixes, again.fixes)]
    first.commands += [command for command in again.commands if command not in first.commands[-1:]]
    if again.severity == "error":
        first.severity = "error"


def _joined(fix: Fix, again: Finding) -> Fix:
    twin = next((it for it in again.fixes if it.is_per_unit), None)
    if fix.is_per_unit and twin:
        edits = {edit.key: edit for edit in [*fix.edits, *twin.edits]}
        return replace(fix, edits=list(edits.values())).assuming(*twin.assumptions)
    if fix.safety != "safe":  # one unit's doubts are enough to read
        return fix
    alike = (it for it in again.fixes if it.description == fix.description)
    return fix.assuming(*(assumption for other in alike for assumption in other.assumptions))


def _findings(build: Build) -> Iterator[tuple[Hashable, Finding]]:
    findings: list[Finding] = []
    claimed: set[Diagnostic] = set()
    allowance = Allowance()
    for diagnostic in build.diagnostics:
        if diagnostic in claimed:
            continue
        finding, build = _recognise(diagnostic, build, allowance)
        if finding:
            finding.diagnostics = [it for it in dict.fromkeys([diagnostic, *finding.diagnostics]) if it not in claimed]
            claimed.update(finding.diagnostics)
            findings.append(finding)
    claimed.update(fold_after_lost_place(findings, build.diagnostics, claimed))
    by_line = {
        users_place(it, build): finding for finding in findings for it in finding.diagnostics if _is_placed_error(it)
    }
    for diagnostic in build.diagnostics:
        if diagnostic in claimed or diagnostic.severity == "note":
            continue
        if cause := by_line.get(users_place(diagnostic, build)):
            cause.diagnostics.append(diagnostic)
            cause.follow_ons.append(diagnostic)
        else:
            findings.append(Finding(demangle(diagnostic.message), "", diagnostics=[diagnostic]))
            if diagnostic.severity == "error" and (entry := entry_of(diagnostic, build)):
                by_line[entry.place] = findings[-1]
    for finding in findings:
        _complete(finding, build)
        file = finding.file and os.path.normpath(os.path.join(build.cwd, finding.file))
        yield (finding.rule, (finding.title, file, finding.line) if finding.cause is None else finding.cause), finding


def _is_placed_error(diagnostic: Diagnostic) -> bool:
    return diagnostic.severity == "error" and diagnostic.line is not None


@cache
def _matchers() -> list[tuple[Rule, Matcher]]:
    return [(rule, check) for rule in all_rules().values() for check in rule.checks]


def _recognise(diagnostic: Diagnostic, build: Build, allowance: Allowance) -> tuple[Finding | None, Build]:
    """The finding, and the build to go on with: one without its sources, once those have proved too much."""
    said = f"{diagnostic.code or ''}: {diagnostic.message}"
    checks = [(rule, check) for rule, check in _matchers() if check.wants(said, diagnostic.severity != "error")]
    if diagnostic.tool == ANY_LINE:
        checks = [(rule, check) for rule, check in checks if check.any_line]
    checks.sort(key=lambda pair: pair[1].precedence(said))
    if checks and build.unit.files:
        try:
            with allowance.running(build.unit):
                return _ask(checks, diagnostic, build), build
        except _TOO_MUCH:
            _report_once("nvwrap: a source is too large or too deeply nested to analyse; only the messages are read")
            build = build.without_sources()
    return _ask(checks, diagnostic, build), build


def _ask(checks: list[tuple[Rule, Matcher]], diagnostic: Diagnostic, build: Build) -> Finding | None:
    for rule, check in checks:
        try:
            finding = _answer(rule, check, diagnostic, build)
        except Exception as error:  # one rule's bug must not cost the other findings
            if settings.is_debugging() or (isinstance(error, _TOO_MUCH) and build.unit.files):
                raise
            _report_once(f"nvwrap: the rule {rule.name} gave up ({type(error).__name__}); NVWRAP_DEBUG=1 shows why")
            continue
        if finding:
            finding.rule = rule.name
            return finding
    return None


def _answer(rule: Rule, check: Matcher, diagnostic: Diagnostic, build: Build) -> Finding | None:
    if not check.is_page:
        return rule.function(check)(diagnostic, build)
    if not check.may_hold(diagnostic):
        return None
    from nvwrap.rules.page_findings import page_finding  # most failures need no page

    return page_finding(rule.file, check.number, diagnostic, build)


@cache
def _report_once(line: str) -> None:
    print(line, file=sys.stderr)


def _complete(finding: Finding, build: Build) -> None:
    for diagnostic in finding.diagnostics:
        if (site := build.site(diagnostic)) and site.token:
            diagnostic.column = site.token.column
    if finding.diagnostics[0].notes or entry_of(finding.diagnostics[0], build):
        from nvwrap.explain.template_errors import summarize  # most errors have no trace

        summarize(finding, build)
    _place(finding, build)
    is_error = finding.breaks_program or any(it.severity == "error" for it in finding.diagnostics)
    finding.severity = "error" if is_error else "warning"
    finding.fixes = within_bounds(finding.fixes, build)
    if finding.rule:
        hide_defined_values(finding, build)
    finding.commands = [build.command] if build.command else []
    finding.cwd = build.cwd if build.record else None
    if build.changed_since:
        changed = f"{build.changed_since[0].name} has changed since this build: build again for an exact answer."
        finding.explanation = f"{finding.explanation} {changed}".strip()


def _place(finding: Finding, build: Build) -> None:
    first = finding.diagnostics[0]
    finding.file, finding.line = users_place(first, build)
    finding.column = first.column if finding.file == first.file else None
    site = next(build.sites(first), None)
    if not finding.labels and site:
        finding.labels = [Label(site.focus)]
    if finding.labels:
        span = finding.labels[0].span
        if span.source is not build.source(finding.file):
            inside = span.source.path.is_relative_to(build.project.root)
            finding.file = path_from(build.cwd.resolve(), span.source.path) if inside else str(span.source.path)
        finding.line = span.line
        finding.column = None if site and span is site else span.column
