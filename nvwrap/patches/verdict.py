"""Whether a compile of some edits shows that they did their job and no harm."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from nvwrap.diagnostics.demangle import demangle
from nvwrap.diagnostics.model import HOST_COMPILERS, Diagnostic
from nvwrap.patches.merge import Pick
from nvwrap.patches.moves import Moves
from nvwrap.patches.stages import Stage, first_error, stage_of
from nvwrap.rules.build import Build
from nvwrap.rules.model import Finding
from nvwrap.runtime.grave_warnings import GRAVE_WARNINGS
from nvwrap.source.declarations import Function
from nvwrap.source.paths import is_system
from nvwrap.toolchain.ptx import kernels_in

_CLASH = r"already|redeclar|redefin|ambiguous|conflict|more than one instance"
# An overflow, a shift or a conversion that gives one result in the compiler, and another when the program runs.
_OF_UNDEFINED_VALUES = ("61-D", "62-D", "63-D", "173-D")
_Place = tuple[Path | None, int | None] | None  # None stands for anywhere


class Objection(NamedTuple):
    reason: str
    against: Pick | None = None  # None where any fix of the batch may be to blame


class Verdict:
    """Compares one call before and after a batch of fixes."""

    def __init__(self, before: Build, after: Build, moves: Mapping[Path, Moves]) -> None:
        self._before, self._after, self._moves = before, after, moves
        self._old_messages = {steady(old.message) for old in before.diagnostics}
        self._expected: dict[tuple[str, _Place], list[Diagnostic]] = {}  # the old messages, by where they would be now
        for old in before.diagnostics:
            for place in self._places_after(old):
                self._expected.setdefault((steady(old.message), place), []).append(old)

    def objections(self, picks: Sequence[Pick], findings: Sequence[Finding]) -> Iterator[Objection]:
        """`findings` are those of the call after the fixes."""
        yield from self._of_messages(picks, findings)
        if self._after.record and self._after.record.status:
            yield from self._of_failure(picks)
        elif not any(finding.breaks_program for finding in findings):
            yield from (Objection(f"it leaves the kernel {name} empty") for name in self._hollow_kernels())

    def _of_messages(self, picks: Sequence[Pick], findings: Sequence[Finding]) -> Iterator[Objection]:
        owner = {it: pick for pick in picks for it in must_go(pick.finding)}
        for finding in findings:
            for now in finding.diagnostics:
                places: list[_Place] = [None, (self._path(now), now.line)]
                if earlier := [old for place in places for old in self._expected.get((steady(now.message), place), [])]:
                    if pick := next((owner[old] for old in earlier if old in owner), None):
                        yield Objection(f"the compiler still says: {demangle(now.message)}", pick)
                elif self._is_harm(now) or (now.severity == "error" and self._is_caused(now, finding)):
                    yield Objection(f"it makes the compiler say, for {self._name}: {demangle(now.message)}")

    def _of_failure(self, picks: Sequence[Pick]) -> Iterator[Objection]:
        """The call may still fail, but only once it is past the place where each fix was needed."""
        error = first_error(self._after)
        said = f": {demangle(error.message)}" if error else ""
        if self._before.record and not self._before.record.status:
            yield Objection(f"it breaks {self._name}, which built before{said}")
        elif not error:
            yield Objection("the compiler fails with it and gives no reason")
        elif self._is_new_refusal(error) and any(map(_forwards_flags, picks)):
            yield Objection(f"the host compiler refuses its arguments with it{said}")
        else:
            before = set(self._before.diagnostics)
            for pick in picks:
                if any(it in before and self._precedes(error, it) for it in must_go(pick.finding)):
                    yield Objection(f"with it the compiler stops before it gets that far{said}")

    def _is_new_refusal(self, error: Diagnostic) -> bool:
        is_of_driver = error.tool in HOST_COMPILERS and stage_of(error) is Stage.DRIVER
        return is_of_driver and steady(error.message) not in self._old_messages

    def _precedes(self, now: Diagnostic, old: Diagnostic) -> bool:
        sources = [path.resolve() for path in self._after.command.sources] if self._after.command else []
        new_path, old_path = self._path(now), self._path(old)
        if new_path != old_path and new_path in sources and old_path in sources:
            return sources.index(new_path) < sources.index(old_path)
        return stage_of(now) < stage_of(old)

    @property
    def _name(self) -> str:
        command = self._after.command
        return next((path.name for path in [*command.sources, *command.outputs]), "a call") if command else "a call"

    def _path(self, diagnostic: Diagnostic) -> Path | None:
        return Path(os.path.realpath(self._after.cwd / diagnostic.file)) if diagnostic.file else None

    def _places_after(self, old: Diagnostic) -> list[_Place]:
        path = self._path(old)
        if path is None or old.line is None or not path.exists():  # nowhere, or in a temporary file
            return [None]
        moves = self._moves.get(path)
        return [(path, line) for line in (moves.lines(old.line) if moves else [old.line])]

    def _is_harm(self, warning: Diagnostic) -> bool:
        if warning.code in _OF_UNDEFINED_VALUES and (site := self._after.site(warning)):
            constants = (it.declared_names for it in self._moves.values() if "constexpr" in it.new_words)
            return any(site.words(name) for names in constants for name in names)
        return self._is_wrong_space(warning)

    def _is_wrong_space(self, warning: Diagnostic) -> bool:
        """A failed compile hides nvcc's later warnings, so one that has nothing to do with the edits is not new."""
        if warning.code not in GRAVE_WARNINGS:
            return False
        site = self._after.site(warning)
        if not site or not site.function or not (self._before.record and self._before.record.status):
            return True
        moves, function = self._moves.get(site.source.path), site.function.node
        if moves and any(map(moves.wrote, range(function.line, function.last_line + 1))):
            return True
        words = set(re.findall(r"\w+", warning.text))
        return any(words & its.declared_names for its in self._moves.values())

    def _is_caused(self, error: Diagnostic, finding: Finding) -> bool:
        """Whether a new error is the edits' doing, rather than one that the old errors were hiding."""
        path = self._path(error)
        if not self._moves:
            return False
        if error.file and re.search(r"\.stub\.c$|^nvcc_internal_", error.file):
            return self._is_caused_in_stub(error, finding)
        moves = self._moves.get(path) if path else None
        on_new_text = bool(moves and error.line and moves.wrote(error.line))
        if any(fix.safety != "advice" for fix in finding.fixes):  # the next round can deal with it
            return on_new_text and steady(error.message) in self._old_messages
        if on_new_text or (finding.rule is None and (re.search(_CLASH, error.message) or (path and is_system(path)))):
            return True
        site = self._after.site(error)
        words = set(re.findall(r"\w+", f"{demangle(error.message)} {site.code if site else ''}"))
        return any(words & its.declared_names for its in self._moves.values())

    def _is_caused_in_stub(self, error: Diagnostic, finding: Finding) -> bool:
        """It has no line of the user's. Only a known fault that was out of reach before, and of other names, is old."""
        earlier = first_error(self._before)
        if not finding.rule or not earlier or stage_of(earlier) >= Stage.HOST_COMPILER:
            return True
        words = set(re.findall(r"\w+", demangle(error.text)))
        return any(words & (its.declared_names | its.new_words) for its in self._moves.values())

    def _hollow_kernels(self) -> Iterator[str]:
        generated = self._after.generated
        for ptx in generated.ptx_files() if generated else []:
            for kernel in kernels_in(ptx):
                if kernel.is_hollow:
                    written = [it for it in self._after.unit.named(demangle(kernel.symbol), Function) if it.body]
                    if written and all(_should_not_be_hollow(it, kernel.traps) for it in written):
                        yield written[0].name


def must_go(finding: Finding) -> list[Diagnostic]:
    follow_ons = set(finding.follow_ons)
    own = [it for it in finding.diagnostics if it not in follow_ons]
    return own if finding.breaks_program else [it for it in own if it.severity == "error"]


def _forwards_flags(pick: Pick) -> bool:
    return any(word.startswith("-Xcompiler") for flag in pick.fix.flags for word in flag.new)


def _should_not_be_hollow(kernel: Function, traps: bool) -> bool:
    """An empty kernel is legal, and so is one whose work depends on a template argument or the target."""
    code = kernel.body.code if kernel.body else ""
    if traps:
        return not re.search(r"trap|assert|#\s*if", code, re.IGNORECASE)
    if not kernel.body or kernel.template or re.search(r"\breturn\b", code):
        return False
    # A store may put back what was read, as `*out *= 1` does. Not so through a pointer that is never read.
    statements = [it.code for it in kernel.body.children if it.type == "expression_statement"]
    for name in (it.name for it in kernel.parameters if it.is_pointer):
        stores = [it for it in statements if re.match(rf"(\*{name}|{name}\s*\[[^=]*\])\s*=(?!=)", it)]
        if stores and len(stores) == len(kernel.body.words(name)):
            return True
    return False


def steady(message: str) -> str:
    """Without what changes from run to run."""
    return re.sub(
        r"tmpxft_[\w-]+|_GLOBAL__N__\w+|_INTERNAL_\w+|__cudaRegisterLinkedBinary_\w+|line \d+|\(\d+\)", "", message
    )
