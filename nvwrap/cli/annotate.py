"""`nvwrap annotate`."""

from __future__ import annotations

import os
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TextIO

import click

from nvwrap.cli.findings import ignored_rules, last_records, of_records
from nvwrap.cli.logs import findings_of_logs, read_log_file
from nvwrap.cli.options import encoding_option, map_option, root_option
from nvwrap.errors import UserError
from nvwrap.reports import azure, gcc, github, gitlab, sarif
from nvwrap.reports.annotations import annotations_of
from nvwrap.reports.json import findings_document
from nvwrap.reports.paths import Maps
from nvwrap.reports.terminal import print_findings
from nvwrap.rules.model import Finding
from nvwrap.source.project import find_root

_REPORTS = {"gcc": gcc, "github": github, "sarif": sarif, "gitlab": gitlab, "azure": azure}
# By format: the variable that marks the service, and the one that names its checkout.
_SERVICES = {
    "github": ("GITHUB_ACTIONS", "GITHUB_WORKSPACE"),
    "gitlab": ("GITLAB_CI", "CI_PROJECT_DIR"),
    "azure": ("TF_BUILD", "BUILD_SOURCESDIRECTORY"),
}


@click.command("annotate")
@click.argument("logs", nargs=-1, metavar="[LOG... | -]")
@click.option(
    "--format",
    "format_",
    type=click.Choice(["text", "json", *_REPORTS]),
    help="Default: that of the CI service this runs in, or else text.",
)
@click.option("-o", "--output", type=click.Path(dir_okay=False, path_type=Path), help="Write the report to this file.")
@click.option("--tee", is_flag=True, help="Pass the log through as it comes. With no LOG, read stdin.")
@click.option("--fail-on", type=click.Choice(["error", "warning"]), help="Exit 1 on a finding at least this grave.")
@root_option
@map_option
@encoding_option
def command(
    logs: Sequence[str],
    format_: str | None,
    output: Path | None,
    tee: bool,
    fail_on: str | None,
    maps: Maps,
    encoding: str | None,
) -> None:
    """Turn a build log, or with no argument the last build, into a CI report. It needs no CUDA.

    \b
    nvwrap annotate build.log --format sarif -o nvwrap.sarif
    make 2>&1 | nvwrap annotate --tee --fail-on error
    """
    root = _repository()
    if output and output.exists() and any(os.path.exists(name) and output.samefile(name) for name in logs):
        raise UserError(f"{output} is the log, and the report would overwrite it")
    if not format_:
        format_ = "sarif" if output and output.suffix == ".sarif" else _service() or "text"
        output = output or (root / gitlab.FILE_NAME if tee and format_ == "gitlab" else None)
    if logs or tee:
        read = [read_log_file(name, encoding, tee=tee) for name in dict.fromkeys(logs or ["-"])]
        findings = findings_of_logs(read, root=root, maps=maps)
    else:
        findings = of_records(last_records())
    findings = [finding for finding in findings if finding.rule not in ignored_rules()]
    if output:
        _write_file(findings, format_, root, output)
    if tee or not output:
        _write(findings, "text" if output else format_, root, sys.stdout)
    if fail_on and any(fail_on in ("warning", finding.severity) for finding in findings):
        sys.exit(1)


def annotate_in_ci(findings: Sequence[Finding]) -> None:
    """Reports to the CI service that this runs in, and does nothing elsewhere."""
    if (service := _service()) == "gitlab":
        _write_file(findings, service, root := _repository(), root / gitlab.FILE_NAME)
    elif service:
        _write(findings, service, _repository(), sys.stderr)


def _service() -> str | None:
    return next((name for name, (mark, _) in _SERVICES.items() if os.environ.get(mark, "").lower() == "true"), None)


def _repository() -> Path:
    """In a container without git, a service's checkout has no .git to find."""
    root = find_root(Path.cwd())
    workspace = os.environ.get(_SERVICES[service][1]) if (service := _service()) else None
    if not workspace or os.environ.get("NVWRAP_ROOT") or (root / ".git").exists():
        return root
    return Path(workspace).resolve() if root.is_relative_to(Path(workspace).resolve()) else root


def _write_file(findings: Sequence[Finding], format_: str, root: Path, path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w", encoding="utf-8", newline="\n") as file:
        _write(findings, format_, root, file)


def _write(findings: Sequence[Finding], format_: str, root: Path, stream: TextIO) -> None:
    if format_ == "text":
        print_findings(findings, stream)
        text = "" if findings else "nvwrap: no errors or warnings\n"
    elif format_ == "json":
        text = findings_document(findings)
    else:
        annotations = annotations_of(findings, root)
        text = _REPORTS[format_].report(annotations, root)
        if format_ == "github" and (name := os.environ.get("GITHUB_STEP_SUMMARY")):
            with open(name, "ab") as file:
                file.write(github.summary(annotations, root, github.MAX_SUMMARY - file.tell()).encode())
    encoding = stream.encoding or "utf-8"
    stream.write(text.encode(encoding, "replace").decode(encoding))
    stream.flush()
