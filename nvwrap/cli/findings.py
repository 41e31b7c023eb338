"""The findings of recorded calls."""

from __future__ import annotations

import os
import sys
from collections.abc import Sequence
from pathlib import Path

from nvwrap.errors import UserError
from nvwrap.reports.excerpts import shown_path
from nvwrap.reports.text import write
from nvwrap.rules.engine import explain
from nvwrap.rules.model import Finding
from nvwrap.rules.recorded import builds_of, root_of
from nvwrap.toolchain.records import Record, last_build


def ignored_rules() -> frozenset[str]:
    return frozenset(os.environ.get("NVWRAP_IGNORE", "").replace(",", " ").split())


def of_records(records: Sequence[Record], *, just_ran: bool = False) -> list[Finding]:
    """Without those of the rules in NVWRAP_IGNORE, if the calls have `just_ran` in a build."""
    links_objects = any(it.status and it.command.links and not it.command.sources for it in records)
    known = [*last_build(Path.cwd()), *records] if links_objects else records
    in_build = just_ran and os.environ.get("NVWRAP_FIX") != "safe"  # a repair needs the whole answer
    findings = explain(builds_of(records, known, root_of(known, Path.cwd()), fresh=False, in_build=in_build))
    ignored = ignored_rules() if just_ran else frozenset()
    return [finding for finding in findings if finding.rule not in ignored and "all" not in ignored]


def settle_interrupted_fix() -> None:
    from nvwrap.patches.transaction import recover  # not on the path of a failed compile

    if paths := recover(Path.cwd()):
        names = ", ".join(map(shown_path, paths))
        write([[(f"nvwrap: a fix or an undo was interrupted; put back as before the fix: {names}", "")]], sys.stderr)


def last_records() -> list[Record]:
    if records := last_build(Path.cwd()):
        return records
    raise UserError(
        "no build of this project has been recorded",
        "Build through nvwrap first: `make NVCC=nvwrap`, or `nvwrap build -- make`.",
    )
