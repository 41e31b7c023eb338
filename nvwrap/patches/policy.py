"""Which fixes may be applied."""

from __future__ import annotations

from dataclasses import dataclass

from nvwrap.rules.model import Finding, Fix


@dataclass(frozen=True)
class Policy:
    unsafe: bool = False
    only: frozenset[str] = frozenset()
    excluded: frozenset[str] = frozenset()
    flags: bool = True

    def admits(self, finding: Finding) -> bool:
        is_chosen = finding.rule not in self.excluded and (not self.only or finding.rule in self.only)
        return finding.severity == "error" and is_chosen

    def fixes(self, finding: Finding) -> list[Fix]:
        """Best first. A flag is better put into the build files than only printed."""
        levels = ("safe", "review") if self.unsafe else ("safe",)
        fixes = [it for it in finding.fixes if self.admits(finding) and it.safety in levels and (it.edits or it.flags)]
        fixes = [it for it in fixes if self.flags or not it.flags]
        rank = {tuple(it.flags): at for at, it in reversed(list(enumerate(fixes))) if it.flags}
        return sorted(fixes, key=lambda it: (rank.get(tuple(it.flags), fixes.index(it)), not it.in_build_files))
