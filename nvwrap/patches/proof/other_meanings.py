"""What else the project may mean by a name that the compiler did not know."""

from __future__ import annotations

from collections.abc import Iterator, Set
from functools import cache
from pathlib import Path

from nvwrap.patches.merge import Pick
from nvwrap.patches.proof.evidence import Evidence
from nvwrap.patches.proof.other_readers import unsearched_parts
from nvwrap.patches.proof.ruling import Ruling, unchecked
from nvwrap.patches.proof.spellings import pasting_file
from nvwrap.source.conditionals import conditional_of, conditions_around
from nvwrap.source.preprocessor import macros_in
from nvwrap.source.unit import Unit


class OtherMeanings:
    def __init__(self, evidence: Evidence) -> None:
        self._evidence, self._texts = evidence, evidence.other_texts
        # A file may have thousands of fixes.
        self._definer, self._holder = cache(self._defining), cache(self._holding)
        self._paster, self._setter = cache(self._pasting), cache(self._setting)

    def doubts(self, pick: Pick, unknown_names: Set[str], unit: Unit) -> Iterator[Ruling]:
        edits = pick.fix.edits
        labelled = {it.span.text for it in pick.finding.labels if it.span.text.isidentifier()}
        yield from filter(None, map(self._paster, sorted(unknown_names | labelled)))
        renamed = pick.renamed
        if renamed or any("#include" in it.text or it.span.text.strip() == "static" for it in edits):
            yield from unsearched_parts(self._evidence.project)
        yield from filter(None, map(self._definer, sorted(unknown_names - {"std"})))
        yield from filter(None, map(self._holder, sorted(renamed)))
        conditionals = {conditional_of(branch) for it in edits for branch in conditions_around(it.span)}
        tested = {word.text for it in conditionals for test in it.branches for word in test.argument.matches(r"\w+")}
        undefined = (name for name in sorted(tested) if not _is_defined_for(edits[0].source.path, name, unit))
        yield from filter(None, map(self._setter, undefined))

    def _setting(self, name: str) -> Ruling | None:
        """The faulty branch may be compiled only because the unit has lost the header that decides it."""
        headers = (it for it in self._evidence.project.mentioning(name) if it.is_header)
        header = next((it for it in headers if any(macro.name == name for macro in macros_in(it))), None)
        return unchecked(f"it is under a test of `{name}`, which {header.path.name} defines") if header else None

    def _defining(self, name: str) -> Ruling | None:
        definer = self._texts.defining(name)
        return unchecked(f"{definer} may define `{name}`") if definer else None

    def _pasting(self, name: str) -> Ruling | None:
        """Every search for the name misses such a definition or use."""
        source = pasting_file(name, self._evidence)
        return unchecked(f"a macro may paste `{name}` together in {source.path.name}") if source else None

    def _holding(self, name: str) -> Ruling | None:
        """A macro may make a string of a name that is about to change."""
        in_builds = (it.path.name for it in self._texts.builds_naming(name))
        holder = self._texts.naming(name) or self._texts.data_naming(name) or next(in_builds, None)
        return unchecked(f"{holder} has the name `{name}` too") if holder else None


def _is_defined_for(edited: Path, macro: str, unit: Unit) -> bool:
    """The unit of a call joins all its sources."""
    source = next((it for it in unit.files if it.path == edited), None)
    if not source or macro not in unit.macros:
        return unit.is_macro(macro)
    return any(unit.is_read_with(it.span.source, source) for it in unit.macros[macro])
