"""NVWRAP_FIX: repairs made by the wrapper, in the middle of a build."""

from __future__ import annotations

import os
import sys
from pathlib import Path

from nvwrap.cli.findings import ignored_rules, of_records
from nvwrap.patches.host_code import compile_with_host_edits
from nvwrap.patches.repair import Policy, repairing
from nvwrap.patches.transaction import project_lock
from nvwrap.reports.excerpts import shown_path
from nvwrap.reports.text import write
from nvwrap.rules.model import Finding
from nvwrap.rules.recorded import root_of
from nvwrap.toolchain.records import Record, last_build, run, save


def fix_in_build(record: Record, findings: list[Finding]) -> tuple[Record, list[Finding]]:
    """The call's result after the repairs, and the findings that remain."""
    mode = os.environ["NVWRAP_FIX"]
    if mode not in ("generated", "safe"):
        if mode not in ("off", "0"):
            _say(f"NVWRAP_FIX is {mode!r}, and must be `generated` or `safe`; nothing was repaired")
        return record, findings
    if record.cached:
        _say("no repair is made under a compiler cache, which would keep the result for the unrepaired source")
        return record, findings
    if not record.command.can_rerun:
        _say("no repair is made for a call that runs its program or reads stdin; use `nvwrap fix`")
        return record, findings
    if mode == "safe" and any(map(Policy(flags=False).fixes, findings)):
        record = _fix_sources(record)
        findings = of_records([record], just_ran=True)
    if record.status and (edits := [edit for finding in findings for edit in finding.host_edits]):
        done = compile_with_host_edits(record, edits)
        if done.status == 0:
            for finding in (it for it in findings if it.host_edits):
                _say(f"repaired the generated host code, and left your source as it is: {finding.title}")
            save(done)
            return done, of_records([done], just_ran=True)
        _say("the generated host code could not be repaired")
    return record, findings


def _fix_sources(record: Record) -> Record:
    others = [it for it in last_build(record.cwd) if it.command.outputs != record.command.outputs and not it.status]
    root = root_of([record], Path.cwd())
    with project_lock(root), repairing(root, [*others, record], lambda _: None) as repair:
        repair.run(Policy(excluded=ignored_rules(), flags=False))
        repair.commit(record.build_id or f"build-{os.getpgrp() if os.name == 'posix' else os.getppid()}")
    for pick in repair.applied:
        files = ", ".join(dict.fromkeys(shown_path(edit.source.path) for edit in pick.fix.edits))
        _say(f"changed {files}: {pick.fix.description} (nvwrap undo takes it back)")
    if repair.calls[-1].record is record:
        return record
    done = run(record.nvcc, record.args, record.cwd, record.environment())
    sys.stderr.buffer.write(done.output)
    save(done)
    return done


def _say(text: str) -> None:
    write([[("nvwrap: ", "bold"), (text, "")]], sys.stderr)
