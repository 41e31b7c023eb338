"""What a rule says of a header's changed directive in the other units that read it. A rule sees one unit at a time."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from nvwrap.explain.engine import explain
from nvwrap.patches.calls import TrackedCall
from nvwrap.patches.merge import Pick
from nvwrap.patches.proof.evidence import Evidence, Witness
from nvwrap.patches.proof.ruling import Ruling, unchecked
from nvwrap.patches.proof.side_effects import changes_directive
from nvwrap.patches.trial import try_calls
from nvwrap.rules.model import Finding


class OtherUnits:
    def __init__(self, evidence: Evidence) -> None:
        self._evidence = evidence
        self._findings: dict[TrackedCall, list[Finding]] = {}

    def doubts(self, pick: Pick, readers: Sequence[Witness], broken: TrackedCall) -> Iterator[Ruling]:
        headers = {it.source.path for it in pick.fix.edits if it.source.is_header and changes_directive([it])}
        if not headers:
            return
        failed = [it for it in self._evidence.calls if it is not broken and it.record.status and it.may_read(headers)]
        # A call stops at its first source that fails.
        unreached = {path.resolve() for it in [broken, *failed] for path in it.record.command.sources[1:]}
        unseen = [it.call for it in readers if it.is_borrowed or it.source in unreached]
        self._explain(failed, unseen)
        findings = (finding for call in [*failed, *unseen] for finding in self._findings[call])
        for fix in (fix for finding in findings if finding.rule == pick.finding.rule for fix in finding.fixes):
            if fix.assumptions and any(edit.source.path in headers for edit in fix.edits):
                yield unchecked(f"in another unit, {fix.assumptions[0]}")

    def _explain(self, failed: Sequence[TrackedCall], unseen: Sequence[TrackedCall]) -> None:
        builds = {it: it.build for it in failed if it not in self._findings}
        if new := [it for it in unseen if it not in self._findings]:
            builds |= try_calls(self._evidence.project, new, {}, self._evidence.scratch).builds
        self._findings |= {call: explain([build]) for call, build in builds.items()}
