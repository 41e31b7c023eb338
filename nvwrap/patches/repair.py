"""Repairing recorded calls in rounds. The edits stay in memory, and in mirrors, until `commit`."""

from __future__ import annotations

import os
import shutil
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from nvwrap.patches.changes import Change
from nvwrap.patches.merge import Pick, compatible, edits_by_file
from nvwrap.patches.mirror import Compiled, Mirror
from nvwrap.patches.transaction import apply
from nvwrap.patches.verdict import Objection, Verdict
from nvwrap.rules.build import Build
from nvwrap.rules.engine import explain
from nvwrap.rules.model import Finding, Fix
from nvwrap.rules.recorded import producers
from nvwrap.source.project import Project
from nvwrap.toolchain.command import FlagEdit
from nvwrap.toolchain.generated import Generated
from nvwrap.toolchain.keep import generated_for
from nvwrap.toolchain.records import Record, save

MAX_ROUNDS = 30


@dataclass(frozen=True)
class Policy:
    """Which fixes may be applied."""

    unsafe: bool = False
    only: frozenset[str] = frozenset()
    excluded: frozenset[str] = frozenset()
    flags: bool = True

    def fixes(self, finding: Finding) -> list[Fix]:
        """Best first. A flag is better put into the build files than only printed."""
        if (
            finding.severity != "error"
            or finding.rule in self.excluded
            or (self.only and finding.rule not in self.only)
        ):
            return []
        levels = ("safe", "review") if self.unsafe else ("safe",)
        fixes = [it for it in finding.fixes if it.safety in levels and (it.edits or it.flags)]
        fixes = [it for it in fixes if self.flags or not it.flags]
        rank = {tuple(it.flags): at for at, it in reversed(list(enumerate(fixes))) if it.flags}
        return sorted(fixes, key=lambda it: (rank.get(tuple(it.flags), fixes.index(it)), not it.in_build_files))


@dataclass(eq=False)
class Call:
    """A recorded call, and how it fares with the fixes accepted so far."""

    original: Record
    build: Build
    flags: tuple[FlagEdit, ...] = ()
    unsettled: tuple[FlagEdit, ...] = ()  # those of `flags` that no edit of a build file has put in place

    @property
    def record(self) -> Record:
        assert self.build.record
        return self.build.record


class Repair:
    def __init__(self, root: Path, records: Sequence[Record], scratch: Path, progress: Callable[[str], None]) -> None:
        self.root = root
        self.changes: dict[Path, Change] = {}
        self.applied: list[Pick] = []
        self.rejected: dict[tuple[object, ...], str] = {}  # the reason, by Pick.key
        self._scratch, self._progress = scratch, progress
        project = Project(root)
        present = [it for it in records if it.status or all(map(os.path.exists, it.command.sources))]
        self.calls = [Call(it, Build.of_record(it, project, partial(generated_for, it))) for it in present]
        for call in self.calls:
            call.build.objects = [it.record.command for it in self._producers(call)]
        self._refresh([call for call in self.calls if call.record.status or call.record.output])
        self.findings = explain(call.build for call in self.calls)

    @property
    def builds(self) -> bool:
        return not any(call.record.status for call in self.calls) and not self.errors

    @property
    def errors(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.severity == "error"]

    def run(self, policy: Policy) -> None:
        """Tries every fix that the policy allows, until none is left."""
        retried_at = 0
        for _ in range(MAX_ROUNDS):
            while (picks := self._picks(policy)) and not self._try_some(picks):
                pass
            if not picks:
                if not self.rejected or retried_at == len(self.applied) or self.builds:
                    return
                retried_at = len(self.applied)  # a fix may have failed only for want of a later one
                self.rejected.clear()

    def _picks(self, policy: Policy) -> list[Pick]:
        untried = (
            [pick for fix in policy.fixes(finding) if (pick := Pick(finding, fix)).key not in self.rejected]
            for finding in self.findings
        )
        return compatible(picks[0] for picks in untried if picks)

    def _try_some(self, picks: list[Pick]) -> bool:
        """Accepts some of the fixes, or else rejects at least one."""
        while objections := self.attempt(picks):
            blamed = {it.against.key: it.reason for it in objections if it.against}
            if blamed or len(picks) == 1:
                self.rejected |= blamed or {picks[0].key: objections[0].reason}
                return False
            picks = picks[: len(picks) // 2]
        return True

    def attempt(self, picks: Sequence[Pick]) -> list[Objection]:
        """Verifies compatible fixes together, and accepts them if nothing speaks against that."""
        edits = edits_by_file(picks)
        changes = self.changes | {
            path: Change(self._before(path, its[0].source.data), its[0].source.edited(its))
            for path, its in edits.items()
        }
        flags = {call: self._flags_for(call, picks) for call in self.calls}
        targets = [call for call in self.calls if any(_broke(pick.finding, call) for pick in picks)]
        others = [call for call in self.calls if flags[call] or (call.record.command.sources and _reads(call, edits))]
        self._refresh([call for call in others if call not in targets])
        calls = list(dict.fromkeys([*targets, *others]))
        self._progress(
            f"verifying {len(picks)} fix{'es' * (len(picks) > 1)} in {len(calls)} call{'s' * (len(calls) > 1)}"
        )
        added = {call: [flag for flag, _ in its] for call, its in flags.items()}
        after, missed = self._compile(calls, {path: change.after for path, change in changes.items()}, added)
        if missed:
            return [Objection("the compiler did not read the edited copy, so the fix could not be checked")]
        verdicts = ((Verdict(call.build, build, edits), explain([build])) for call, build in after.items())
        if objections := [it for verdict, findings in verdicts for it in verdict.objections(picks, findings)]:
            return objections
        self.changes = changes
        for call, build in after.items():
            call.build = build
            call.flags += tuple(added[call])
            call.unsettled += tuple(flag for flag, settled in flags[call] if not settled)
        for pick in picks:
            pick.fix.verified = True
        self.applied += picks
        project = Project(self.root, {path: change.after for path, change in changes.items()})
        for call in self.calls:
            call.build = call.build if call in after else call.build.seen_through(project)
        self.findings = explain(call.build for call in self.calls)
        return []

    def _before(self, path: Path, data: bytes) -> bytes | None:
        return self.changes[path].before if path in self.changes else data if path.exists() else None

    def _producers(self, link: Call) -> list[Call]:
        by_record = {id(call.original): call for call in self.calls}
        return [by_record[id(it)] for it in producers(link.original, [call.original for call in self.calls])]

    def _flags_for(self, call: Call, picks: Sequence[Pick]) -> list[tuple[FlagEdit, bool]]:
        """The flag edits that some fixes make to a call, each with whether the build files get it."""
        found = {}
        for pick in picks:
            links = [it for it in self.calls if _broke(pick.finding, it)] if pick.fix.flags else []
            for flag in pick.fix.flags:
                if call in links or (flag.for_objects and any(call in self._producers(link) for link in links)):
                    found[flag] = pick.fix.in_build_files
        return list(found.items())

    def _refresh(self, calls: Sequence[Call]) -> None:
        """Compiles again what was edited after it was recorded: fixes are made only from current messages."""
        if stale := [call for call in calls if call.build.changed_since]:
            self._progress("compiling again what has changed since the last build")
            overlay = {path: change.after for path, change in self.changes.items()}
            for call, build in self._compile(stale, overlay, {})[0].items():
                call.build = build

    def _compile(
        self, calls: Sequence[Call], overlay: Mapping[Path, bytes], flags: Mapping[Call, Sequence[FlagEdit]]
    ) -> tuple[dict[Call, Build], bool]:
        """The calls' new results, and whether the compiler got past the mirror to an edited file's original."""
        makers = [it for call in calls for it in self._producers(call)]
        makers = [it for it in makers if it.record.command.links or it.flags or _reads(it, overlay) or _is_stale(it)]
        wanted = list(dict.fromkeys([*makers, *calls]))
        folders = {folder for call in wanted for folder in _folders(call)}
        for _ in range(2):
            home = Path(tempfile.mkdtemp(dir=self._scratch))
            results = self._compile_in(Mirror(home / "mirror", self.root, overlay, folders), wanted, flags)
            shutil.rmtree(home / "mirror")
            if not (missed := {folder for it in results.values() for folder in it.missed}):
                break
            folders |= {Path("/", *it.relative_to(home / "mirror").parts) for it in missed if it.is_relative_to(home)}
        project, builds = Project(self.root, overlay), {}
        for call, result in results.items():
            objects = [(results[it].record if it in results else it.record).command for it in self._producers(call)]
            builds[call] = Build.of_record(
                result.record, project, partial(_same, result.generated), objects, fresh=True
            )
        return builds, bool(missed)

    def _compile_in(
        self, mirror: Mirror, calls: Sequence[Call], flags: Mapping[Call, Sequence[FlagEdit]]
    ) -> dict[Call, Compiled]:
        objects: dict[Path, Path] = {}

        def compile_(call: Call) -> Compiled:
            record = replace(call.record, args=call.record.command.edited(flags.get(call, ())).args)
            return mirror.compile(record, Path(tempfile.mkdtemp(dir=mirror.home.parent)), objects)

        independent = [call for call in calls if not self._producers(call)]
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            results = dict(zip(independent, pool.map(compile_, independent), strict=True))
        for call in calls:
            objects |= {path: made for it in results.values() for path, made in it.outputs.items() if made.exists()}
            results[call] = results.get(call) or compile_(call)
        return results

    def commit(self, fix_id: str) -> None:
        """Writes the edits to the user's files, and brings the records up to date."""
        touched = [call for call in self.calls if call.record is not call.original and not call.unsettled]
        if self.changes:
            apply(self.root, self.changes, fix_id=fix_id, records=[call.original for call in touched])
        for call in touched:
            save(replace(call.record, started_ns=time.time_ns()))


@contextmanager
def repairing(root: Path, records: Sequence[Record], progress: Callable[[str], None]) -> Iterator[Repair]:
    with tempfile.TemporaryDirectory(prefix="nvwrap-fix-", ignore_cleanup_errors=True) as scratch:
        yield Repair(root, records, Path(scratch).resolve(), progress)


def _same(generated: Generated) -> Generated:
    return generated


def _broke(finding: Finding, call: Call) -> bool:
    return call.build.command in finding.commands


def _is_stale(call: Call) -> bool:
    return bool(call.build.changed_since) or call.record is not call.original


def _reads(call: Call, paths: Mapping[Path, object]) -> bool:
    return any(source.path in paths for source in call.build.whole_unit.files)


def _folders(call: Call) -> set[Path]:
    command, unit = call.record.command, call.build.whole_unit
    named = [*(path.parent for path in command.sources), *command.include_folders]
    return {
        command.cwd,
        *(it.path.parent for it in unit.files),
        *(it for it in named if unit.project.owns(it.resolve())),
    }
