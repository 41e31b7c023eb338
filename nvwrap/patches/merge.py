"""Several fixes as one set of edits."""

from __future__ import annotations

from bisect import bisect_left, insort
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from nvwrap.rules.model import Finding, Fix
from nvwrap.source.file import Edit

Key = tuple[object, ...]


class Pick(NamedTuple):
    """A finding, with the one of its fixes to try."""

    finding: Finding
    fix: Fix

    @property
    def key(self) -> Key:
        """The same from round to round, although lines move and the fix may come to assume more."""
        files = frozenset(edit.source.path for edit in self.fix.edits)
        first_line = tuple(edit.source.line(edit.span.line).text for edit in self.fix.edits[:1])
        return self.finding.rule, self.finding.title, self.fix.description, files, first_line

    @property
    def renamed(self) -> set[str]:
        """The names that its edits replace with others."""
        return {it.span.text for it in self.fix.edits if it.span.text.isidentifier() and it.text.isidentifier()}


def compatible(picks: Iterable[Pick]) -> list[Pick]:
    """Leaves out each fix that overlaps an earlier one; the next round makes it anew. Equal edits do not overlap."""
    chosen: list[Pick] = []
    seen: set[object] = set()
    taken: dict[Path, list[tuple[int, int]]] = defaultdict(list)
    replaced: dict[tuple[str, ...], tuple[str, ...]] = {}
    for pick in picks:
        new = [edit for edit in pick.fix.edits if edit.key not in seen]
        if any(_overlaps(edit, taken[edit.source.path]) for edit in new):
            continue
        if any(flag.old and replaced.get(flag.old, flag.new) != flag.new for flag in pick.fix.flags):
            continue
        if pick.fix.flags and _targets_twice(pick, chosen):
            continue
        chosen.append(pick)
        replaced |= {flag.old: flag.new for flag in pick.fix.flags}
        for edit in new:
            seen.add(edit.key)
            insort(taken[edit.source.path], (edit.start, edit.end))
    return chosen


def _overlaps(edit: Edit, taken: list[tuple[int, int]]) -> bool:
    """Two insertions at one place count too: either may be all that the other needed."""
    at = bisect_left(taken, (edit.start, edit.end))
    return any(
        (start, end) == (edit.start, edit.end) or (start < edit.end and edit.start < end)
        for start, end in taken[max(at - 1, 0) : at + 1]
    )


def _targets_twice(pick: Pick, chosen: list[Pick]) -> bool:
    """Whether it adds another value of an option that an earlier fix adds, such as a second `-arch`."""
    added = {flag.new for other in chosen for flag in other.fix.flags if not flag.old}
    names = {words[0].partition("=")[0] for words in added}
    return any(
        not flag.old and flag.new not in added and flag.new[0].partition("=")[0] in names for flag in pick.fix.flags
    )


def edits_by_file(picks: Iterable[Pick]) -> dict[Path, list[Edit]]:
    """Each edit once, in order of place."""
    files: dict[Path, list[Edit]] = defaultdict(list)
    for edit in {edit.key: edit for pick in picks for edit in pick.fix.edits}.values():
        files[edit.source.path].append(edit)
    return {path: sorted(edits, key=lambda edit: (edit.start, edit.end)) for path, edits in files.items()}


def source_edits_by_file(picks: Iterable[Pick]) -> dict[Path, list[Edit]]:
    """Without those of build files, which no compiler reads."""
    return edits_by_file(Pick(finding, replace(fix, edits=fix.source_edits)) for finding, fix in picks)
