"""The one place where a fix's obligations are checked."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from pathlib import Path
from typing import NamedTuple

from nvwrap.diagnostics.model import Diagnostic
from nvwrap.explain.engine import explain
from nvwrap.patches.calls import TrackedCall
from nvwrap.patches.merge import Key, Pick, edits_by_file
from nvwrap.patches.moves import Moves, moves_by_file
from nvwrap.patches.proof import relocation, texts
from nvwrap.patches.proof.evidence import MAX_BORROWED, Evidence, Witness, within_limit
from nvwrap.patches.proof.linkage import users_of
from nvwrap.patches.proof.name_clashes import clashes, new_overloads, supplied_by_chance
from nvwrap.patches.proof.other_compilers import OtherCompilers, builds_without_nvcc, flags_against_folding
from nvwrap.patches.proof.other_meanings import OtherMeanings
from nvwrap.patches.proof.other_readers import OtherReaders, included_in_braces
from nvwrap.patches.proof.other_units import OtherUnits
from nvwrap.patches.proof.probes import probe
from nvwrap.patches.proof.rival_includes import RivalIncludes
from nvwrap.patches.proof.ruling import Ruling, gravest, refuted, unchecked
from nvwrap.patches.proof.side_effects import Comparison, changes_directive, counted_lines, settings_in_force
from nvwrap.patches.proof.writes import writes_to
from nvwrap.patches.trial import try_calls
from nvwrap.patches.verdict import Verdict, must_go
from nvwrap.rules.model import Finding
from nvwrap.rules.obligations import (
    Holds,
    Lacks,
    MovesUnchanged,
    NewNames,
    Obligation,
    SameInEveryUnit,
    Unshared,
    Unwritten,
)
from nvwrap.source.project import Project
from nvwrap.toolchain.passes import Pass, distinct

MAX_INCLUDERS_WHEN_ASSUMING = 8  # that no recorded call compiles; a port would otherwise build every example each round
_INCLUDERS_BUILD = "each unit that includes the edited files still builds"
_SAME_CALLEES = "each call still reaches the same function"
_HEADER_AS_MEANT = "the new header is read as its authors meant"
_NOTHING_HIDDEN = "the new header hides no other mistake"
_NO_OTHER_REPAIR = "this repair is meant, and not another"
_NO_SIDE_EFFECT = "the changed directive is meant to bear on other lines"


class Shortfall(NamedTuple):
    """An obligation that is not met."""

    claim: str
    ruling: Ruling
    suspects: Sequence[Pick]  # one of them at least is to blame

    @property
    def assumption(self) -> str:
        return f"{self.claim} ({self.ruling.reason})"


class Prover:
    """For one batch of fixes. `broken` gives, by `Pick.key`, a call that each is meant to repair."""

    def __init__(
        self,
        evidence: Evidence,
        picks: Sequence[Pick],
        broken: Mapping[Key, TrackedCall],
        *,
        may_assume: bool = False,
    ) -> None:
        self._evidence, self._broken = evidence, broken
        self._most_includers = MAX_INCLUDERS_WHEN_ASSUMING if may_assume else MAX_BORROWED
        self._picks = [pick for pick in picks if pick.fix.edits or pick.fix.obligations]
        self._readers_of: dict[frozenset[Path], list[Witness]] = {}
        self._other_compilers = OtherCompilers(evidence.project, evidence.other_texts)
        self._other_meanings = OtherMeanings(evidence)
        self._other_units = OtherUnits(evidence)
        self._rival_includes = RivalIncludes(evidence)
        self._other_readers = OtherReaders(evidence.project, evidence.other_texts)

    def before_edits(self) -> Iterator[Shortfall]:
        """Of the obligations that the files settle as they are."""
        probes = [it for pick in self._picks for it in pick.fix.obligations if isinstance(it, Holds)]
        rulings: dict[Obligation, Ruling | None] = dict.fromkeys(probes)
        if probes:
            unmet = probe(list(dict.fromkeys(probes)), self._evidence, self._broken[self._picks[0].key])
            rulings.update(unmet.items())
        for pick in self._picks:
            for obligation in pick.fix.obligations:
                if obligation not in rulings:
                    rulings[obligation] = gravest(self._check(obligation, self._broken[pick.key]))
                if ruling := rulings[obligation]:
                    yield Shortfall(obligation.claim, ruling, [pick])
            if ruling := gravest(self._includers_out_of_reach(pick)):
                yield Shortfall(_INCLUDERS_BUILD, ruling, [pick])
            if pick.fix.safety == "safe" and (ruling := gravest(self._other_repairs(pick))):
                yield Shortfall(_NO_OTHER_REPAIR, ruling, [pick])

    def _other_repairs(self, pick: Pick) -> Iterator[Ruling]:
        broken, unknown_names = self._broken[pick.key], _names_in_errors([pick])
        yield from self._other_meanings.doubts(pick, unknown_names, broken.build.whole_unit)
        yield from self._rival_includes.doubts(pick, unknown_names, broken)
        yield from self._other_units.doubts(pick, within_limit(self._readers(pick), self._most_includers), broken)
        if command := broken.build.command:
            yield from self._other_readers.including_a_compiled_source(pick.fix.edits, command.sources)

    def _check(self, obligation: Obligation, broken: TrackedCall) -> Iterator[Ruling]:
        match obligation:
            case Unwritten(variable):
                yield from writes_to(variable, self._evidence, broken)
            case Unshared(entity):
                yield from users_of(entity, self._evidence, broken)
            case NewNames():
                yield from texts.holders_of(obligation, self._evidence, broken)
            case Lacks():
                yield from texts.words_in(obligation, self._evidence, broken)
            case SameInEveryUnit():
                yield from texts.differences_in(obligation, self._evidence, broken)
            case MovesUnchanged():
                yield from relocation.directives_crossed(obligation, broken.build.whole_unit)

    def _readers(self, pick: Pick) -> list[Witness]:
        paths = frozenset(edit.source.path for edit in pick.fix.edits)
        if paths not in self._readers_of:  # a file may have thousands of fixes
            self._readers_of[paths] = self._evidence.reading(paths, self._broken[pick.key])
        return [it for it in self._readers_of[paths] if not (it.is_borrowed and it.source in pick.fix.left_to_build)]

    def _includers_out_of_reach(self, pick: Pick) -> Iterator[Ruling]:
        if any(edit.source.is_header for edit in pick.fix.edits) and not self._evidence.project.fully_listed:
            yield unchecked("the project is too large to search")
        if pick.fix.safety == "safe":  # a fix that assumes anything is read by a person anyway
            yield from self._other_readers.doubts(pick.fix.edits)
            yield from self._other_compilers.doubts(pick.fix.edits)
            yield from flags_against_folding(pick.fix.edits, self._readers(pick))
            yield from counted_lines(pick.fix.edits)
            yield from included_in_braces(pick.fix.edits, self._readers(pick))
        yield from builds_without_nvcc(pick.fix.edits, self._readers(pick))
        borrowed = [it for it in self._readers(pick) if it.is_borrowed]
        if untried := borrowed[self._most_includers :]:
            yield unchecked(f"{untried[0].source.name} is among the sources that were not tried")
        for witness, passes in self._evidence.passes(borrowed[: self._most_includers]):
            if not passes:
                yield unchecked(f"no recorded call compiles {witness.source.name}, and this call's flags do not do")

    def after_edits(self, edited: Project) -> Iterator[Shortfall]:
        """Of the obligations that compare the files with their edited copies. The recorded calls have passed."""
        suspects: dict[Witness, list[Pick]] = {}
        for pick in self._picks:
            for witness in within_limit(self._readers(pick), self._most_includers):
                suspects.setdefault(witness, []).append(pick)
        yield from self._broken_includers({it: picks for it, picks in suspects.items() if it.is_borrowed}, edited)
        compared = [witness for witness, picks in suspects.items() if any(map(_needs_comparison, picks))]
        moves = moves_by_file(edits_by_file(self._picks))
        unasked = self._names_of_other_errors()
        afterwards = self._evidence.passes_in(edited, compared)
        for (witness, before), after in zip(self._evidence.passes(compared), afterwards, strict=True):
            if before and after:
                yield from _side_effects(witness, before, after, suspects[witness], edited, moves, unasked)
                yield from _moved_names(before, after, suspects[witness], moves)
            elif not witness.is_borrowed:
                movers = [pick for pick in suspects[witness] if _moves_of(pick)]
                ruling = unchecked(f"{witness.source.name} could not be preprocessed")
                yield from (Shortfall(_moves_of(pick)[0].claim, ruling, [pick]) for pick in movers)

    def _names_of_other_errors(self) -> set[str]:
        """The names that the failed calls do not know, and that no fix of the batch is for."""
        calls = {self._broken[pick.key] for pick in self._picks}
        unknown = (it for call in calls for it in call.build.saying("is undefined", "was not declared"))
        causes = (it for pick in self._picks for it in must_go(pick.finding))
        return _quoted_names(unknown) - _quoted_names(causes)

    def _broken_includers(self, suspects: Mapping[Witness, list[Pick]], edited: Project) -> Iterator[Shortfall]:
        reachable = {it.call: it for it, passes in self._evidence.passes(list(suspects)) if passes}
        after = try_calls(edited, list(reachable), {}, self._evidence.scratch).builds
        failing = [call for call in reachable if (record := after[call].record) and record.status]
        before = try_calls(self._evidence.project, failing, {}, self._evidence.scratch).builds
        moves = moves_by_file(edits_by_file(self._picks))
        for call in failing:
            verdict = Verdict(before[call], after[call], moves)
            findings = explain([after[call]])
            if objection := next(verdict.objections([], findings), None):
                yield Shortfall(_INCLUDERS_BUILD, refuted(objection.reason), suspects[reachable[call]])
                continue
            safe = [it for it in suspects[reachable[call]] if it.fix.safety == "safe"]
            if safe and not _has_only_faults_of_its_own(findings):
                reason = f"{reachable[call].source.name} does not compile with this call's flags"
                yield Shortfall(_INCLUDERS_BUILD, unchecked(reason), safe)


def _has_only_faults_of_its_own(findings: Sequence[Finding]) -> bool:
    """Any other error may come of flags that it lacks here, and hide what the edit does to it."""
    return all(any(fix.edits for fix in it.fixes) for it in findings if it.severity == "error")


def _moves_of(pick: Pick) -> list[MovesUnchanged]:
    return [it for it in pick.fix.obligations if isinstance(it, MovesUnchanged) and relocation.has_names(it)]


def _needs_comparison(pick: Pick) -> bool:
    return changes_directive(pick.fix.edits) or bool(_moves_of(pick))


def _names_in_errors(picks: Sequence[Pick]) -> set[str]:
    return _quoted_names(diagnostic for pick in picks for diagnostic in pick.finding.diagnostics)


def _quoted_names(diagnostics: Iterable[Diagnostic]) -> set[str]:
    said = " ".join(it.message.partition("; did you mean")[0] for it in diagnostics)
    return set(re.findall(r"""["'‘`](\w+)["'’]""", said))


def _side_effects(
    witness: Witness,
    before: Sequence[Pass],
    after: Sequence[Pass],
    picks: Sequence[Pick],
    edited: Project,
    moves: Mapping[Path, Moves],
    unasked: Set[str],
) -> Iterator[Shortfall]:
    if not (suspects := [pick for pick in picks if changes_directive(pick.fix.edits)]):
        return
    unknown_names = _names_in_errors(picks)
    if witness.is_borrowed and _gains_from_toolkit(witness, before[0], after[0], unknown_names):
        reason = f"{witness.source.name} now reads more of the toolkit's headers, and its own compile was not seen"
        yield Shortfall(_INCLUDERS_BUILD, unchecked(reason), suspects)
    unit = witness.call.build.whole_unit
    if ruling := gravest(new_overloads(before[0], after[0], unknown_names, unit)):
        yield Shortfall(_SAME_CALLEES, ruling, suspects)
    if ruling := gravest(clashes(before[0].preprocessed, after[0].preprocessed, unknown_names, unit)):
        yield Shortfall(_INCLUDERS_BUILD, ruling, suspects)
    if ruling := gravest(supplied_by_chance(unasked, before[0].preprocessed, after[0].preprocessed, unit)):
        yield Shortfall(_NOTHING_HIDDEN, ruling, suspects)
    for pick in suspects:
        if ruling := gravest(settings_in_force(pick.fix.edits, unit)):
            yield Shortfall(_HEADER_AS_MEANT, ruling, [pick])
    comparison = Comparison(unit, edited, moves, unknown_names)
    pairs = zip(before, after, strict=True)
    if ruling := gravest(
        it for old, new in pairs for it in comparison.changed_lines(old.preprocessed, new.preprocessed)
    ):
        yield Shortfall(_NO_SIDE_EFFECT, ruling, suspects)


def _gains_from_toolkit(witness: Witness, before: Pass, after: Pass, unknown_names: Set[str]) -> bool:
    """Its own flags may not find those headers, or not suit them. A CUDA unit that lacks the name too has no loss."""
    toolkit, old = witness.call.build.toolkit, before.preprocessed
    folder = toolkit.include_folder if toolkit else None
    gained = set(after.preprocessed.files.values()) - set(old.files.values())
    if folder is None or not any(path.is_relative_to(folder) for path in gained):
        return False
    in_own_code = Counter(word for _, row in old.rows for word in re.findall(r"\w+", row))
    fails_alike = any(0 < in_own_code[name] == old.words[name] for name in unknown_names)
    return not (before.has_front_end and fails_alike)


def _moved_names(
    before: Sequence[Pass], after: Sequence[Pass], picks: Sequence[Pick], moves: Mapping[Path, Moves]
) -> Iterator[Shortfall]:
    for pick in picks:
        for move in _moves_of(pick):
            for old in distinct(before):
                new = after[before.index(old)]
                if ruling := gravest(relocation.names_resolving_otherwise(move, old, new, moves[move.to.source.path])):
                    yield Shortfall(move.claim, ruling, [pick])
