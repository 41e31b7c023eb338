"""`nvwrap fix`."""

from __future__ import annotations

import shlex
import sys
import uuid
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import click

from nvwrap.cli.findings import last_records, of_records
from nvwrap.cli.lookup import known_rules
from nvwrap.cli.options import format_option, root_option
from nvwrap.patches.changes import Change, patch
from nvwrap.patches.merge import Pick
from nvwrap.patches.repair import Call, Policy, Repair, repairing
from nvwrap.patches.transaction import project_lock, recover
from nvwrap.reports.excerpts import shown_path
from nvwrap.reports.json import document, finding_json
from nvwrap.reports.terminal import place_of, print_findings
from nvwrap.reports.text import Line, write
from nvwrap.rules.model import Finding
from nvwrap.rules.recorded import root_of
from nvwrap.rules.wording import counted
from nvwrap.toolchain.command import FlagEdit
from nvwrap.toolchain.records import Record, last_build
from nvwrap.toolchain.shim import run_build

MAX_BUILDS = 20


@dataclass
class Outcome:
    root: Path = field(default_factory=Path.cwd)
    builds: bool = False
    applied: list[Pick] = field(default_factory=list)
    changes: dict[Path, Change] = field(default_factory=dict)
    commands: list[Record] = field(default_factory=list)  # in their new form
    remaining: list[Finding] = field(default_factory=list)
    rejected: dict[tuple[object, ...], str] = field(default_factory=dict)

    def add(self, repair: Repair) -> None:
        self.root, self.builds, self.remaining = repair.root, repair.builds, repair.errors
        self.applied += repair.applied
        self.changes |= repair.changes
        self.rejected = repair.rejected
        self.commands = [call.record for call in repair.calls if call.unsettled or call.original.asked_args]

    @property
    def status(self) -> str:
        return "builds" if self.builds else "improved" if self.applied else "unchanged"


@click.command("fix", context_settings={"allow_interspersed_args": False})
@click.option("--diff", is_flag=True, help="Print one patch, and leave the sources as they are.")
@click.option("--unsafe", is_flag=True, help="Also apply the fixes marked `review`.")
@click.option("--rule", "only", multiple=True, metavar="NAME", help="Apply only this rule's fixes.")
@click.option("--exclude", multiple=True, metavar="NAME", help="Leave out this rule's fixes.")
@format_option
@root_option
@click.argument("build", nargs=-1, type=click.UNPROCESSED, metavar="[-- COMMAND...]")
def command(
    diff: bool, unsafe: bool, only: Sequence[str], exclude: Sequence[str], format_: str, build: Sequence[str]
) -> None:
    """Repair the last build's faults, or run COMMAND until it builds.

    Each fix is first compiled in a mirror of the tree with your own command. `nvwrap undo` takes it back.
    """
    policy, outcome = Policy(unsafe, known_rules(only), known_rules(exclude)), Outcome()
    fix_id = None if diff else uuid.uuid4().hex
    if build:
        _fix_build(build, policy, outcome, fix_id)
    else:
        outcome.add(_repair(last_records(), policy, fix_id))
    if format_ == "json":
        sys.stdout.write(_json(outcome, diff=diff))
    else:
        sys.stdout.buffer.write(patch(outcome.root, outcome.changes) if diff else b"")
        _report(outcome, policy, diff=diff)
    sys.exit(0 if outcome.builds and not outcome.commands else 1)


def _repair(records: Sequence[Record], policy: Policy, fix_id: str | None) -> Repair:
    root = root_of(records, Path.cwd())
    with project_lock(root):
        recover(root)
        with repairing(root, records, _progress) as repair:
            repair.run(policy)
            if fix_id:
                repair.commit(fix_id)
    return repair


def _fix_build(build: Sequence[str], policy: Policy, outcome: Outcome, fix_id: str | None) -> None:
    flags: dict[bool, dict[FlagEdit, None]] = {False: {}, True: {}}  # for calls that compile, and for links
    for _ in range(MAX_BUILDS):
        _progress(f"running {shlex.join(build)}")
        run = run_build(build, compile_flags=list(flags[False]), link_flags=list(flags[True]), quiet=True)
        if run.status == 0 and not any(it.severity == "error" for it in of_records(run.records)):
            outcome.builds, outcome.remaining = True, []
            outcome.commands = [record for record in run.records if record.asked_args] or outcome.commands
            return
        redone = {output for record in run.records for output in record.command.outputs}
        earlier = [it for it in last_build(Path.cwd()) if not it.status and redone.isdisjoint(it.command.outputs)]
        repair = _repair([*earlier, *run.records], policy, fix_id)
        outcome.add(repair)
        outcome.builds = repair.builds and bool(repair.applied) and not fix_id
        if not repair.applied or not fix_id:
            return
        for call in repair.calls:
            flags[_only_links(call)] |= dict.fromkeys(call.unsettled)


def _only_links(call: Call) -> bool:
    return not call.record.command.sources


def _progress(text: str) -> None:
    write([[(f"nvwrap: {text}", "dim")]], sys.stderr)


def _json(outcome: Outcome, *, diff: bool) -> str:
    return document(
        status=outcome.status,
        changed_files=[shown_path(path) for path in outcome.changes],
        commands=[{"cwd": str(record.cwd), "args": list(record.args)} for record in outcome.commands],
        applied=[
            {"rule": finding.rule, "description": fix.description, "safety": fix.safety}
            for finding, fix in outcome.applied
        ],
        remaining=[finding_json(finding) for finding in outcome.remaining],
        diff=patch(outcome.root, outcome.changes).decode(errors="replace") if diff else None,
    )


def _report(outcome: Outcome, policy: Policy, *, diff: bool) -> None:
    print_findings(outcome.remaining, sys.stderr, most=10)
    lines: list[Line] = [[]]
    for finding, fix in outcome.applied:
        lines.append([("verified: ", "bold green"), (f"{place_of(finding)}  {fix.description}".strip(), "")])
    for finding in outcome.remaining:
        lines.append([("left: ", "bold red"), (f"{finding.title[:200]} ({_why_left(finding, outcome, policy)})", "")])
    if outcome.changes:
        files = ", ".join(map(shown_path, outcome.changes))
        lines.append([(f"would change {files}" if diff else f"changed {files} (nvwrap undo takes it back)", "")])
    if outcome.commands:
        lines.append([(f"change the flags of {counted(len(outcome.commands), 'call')} in your build, as in:", "bold")])
        lines += [[(f"  {record.command}", "cyan")] for record in outcome.commands[:3]]
    if outcome.builds:
        condition = "With these flags it builds." if outcome.commands else "With this patch it builds." * diff
        lines.append([((condition or "It builds.") if outcome.applied else "Nothing to fix.", "bold green")])
    write(lines, sys.stderr)


def _why_left(finding: Finding, outcome: Outcome, policy: Policy) -> str:
    if reasons := [
        outcome.rejected[key] for fix in finding.fixes if (key := Pick(finding, fix).key) in outcome.rejected
    ]:
        return f"its fix was tried and dropped, since {reasons[0]}"
    if not Policy(unsafe=True).fixes(finding):
        return "only a person can decide" if finding.rule else "no rule knows it"
    return "its fix needs --unsafe" if not policy.unsafe and not Policy().fixes(finding) else "its rule is left out"
