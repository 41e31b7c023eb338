"""`nvwrap show`."""

from __future__ import annotations

import os
import re
import sys
import time
from dataclasses import replace
from pathlib import Path

import click

from nvwrap.cli.findings import last_records, of_records
from nvwrap.cli.options import root_option
from nvwrap.diagnostics.parse import parse_output
from nvwrap.errors import UserError
from nvwrap.launch.locate import find_nvcc, not_found_message
from nvwrap.reports.side_by_side import print_side_by_side
from nvwrap.reports.text import write
from nvwrap.rules.build import Build
from nvwrap.source.file import SourceFile
from nvwrap.source.project import Project, find_root
from nvwrap.toolchain.generated import HostFile
from nvwrap.toolchain.keep import generated_for, keep_host_code, keep_mode
from nvwrap.toolchain.records import Record, last_build

CONTEXT_LINES = 4


@click.command("show")
@click.argument("place", required=False, metavar="[FILE[:LINE]]")
@root_option
def command(place: str | None) -> None:
    """Show the host code that nvcc generated, beside the source.

    It is made with the flags of the file's last recorded compile, or else with `nvcc -c FILE`.
    """
    path, line = _parse(place) if place else _last_place()
    project = Project(find_root(Path.cwd(), path))
    if not (source := project.read(path)):
        raise UserError(f"cannot read {path}")
    if line is not None and not 1 <= line <= source.line_count:
        raise UserError(f"{path.name} has no line {line}: it has {source.line_count}")
    build = _compile_of(source, project)
    assert build.record
    record = replace(build.record, started_ns=time.time_ns()) if build.changed_since else build.record
    host = _host_file(record, source)
    first, last = (line - CONTEXT_LINES, line + CONTEXT_LINES) if line else (1, source.line_count)
    lines = range(max(first, 1), min(last, source.line_count) + 1)
    print_side_by_side(source, host, build.whole_unit, lines, line, sys.stdout)
    if keep_mode() != "never":
        write(([("The whole file: ", "dim"), (str(kept), "")] for kept in keep_host_code(record)), sys.stdout)


def _parse(place: str) -> tuple[Path, int | None]:
    found = None if os.path.exists(place) else re.fullmatch(r"(.+?)(?::(\d{1,9})(?::\d+)?:?|\((\d{1,9})\))", place)
    return (Path(found[1]).absolute(), int(found[2] or found[3])) if found else (Path(place).absolute(), None)


def _last_place() -> tuple[Path, int | None]:
    """The last build's first error, or else its last CUDA source."""
    records = last_records()
    for finding in of_records(records):
        if finding.severity == "error" and finding.labels:
            return finding.labels[0].span.source.path, finding.line
    if sources := [path for record in records for path in record.command.sources if path.suffix == ".cu"]:
        return sources[-1], None
    raise UserError("the last build compiled no .cu file", "Name one: nvwrap show FILE[:LINE]")


def _compile_of(source: SourceFile, project: Project) -> Build:
    records = [it for it in last_build(Path.cwd()) if it.command.can_rerun and not it.command.has("-E", "-M", "-MM")]
    for record in sorted(records, key=lambda it: (it.status != 0, it.started_ns), reverse=True):
        build = Build.of_record(record, project, lambda: None)
        if record.command.sources and source in build.whole_unit.files:
            return build
    if not (nvcc := find_nvcc()):
        raise UserError(not_found_message())
    args = ("-x", "cu", "-c", str(source.path))
    return Build.of_record(Record(nvcc, args, Path.cwd(), {}, 0, b"", time.time_ns()), project, lambda: None)


def _host_file(record: Record, source: SourceFile) -> HostFile:
    generated = generated_for(record)
    hosts = [host for path in record.command.sources if generated and (host := generated.host_file(path))]
    if hosts:
        return next((it for it in hosts if it.made_from(source.path, 1, source.line_count)), hosts[0])
    errors = [it for it in parse_output(generated.output if generated else b"") if it.severity == "error"]
    reason = f"it stopped before that, with: {errors[0].message}" if errors else "it is not compiled as CUDA"
    raise UserError(f"nvcc generated no host code for {source.path.name}: {reason}")
