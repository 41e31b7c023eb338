"""A Windows path that nvcc's programs cannot read."""

from __future__ import annotations

import re

from nvwrap.diagnostics.model import Diagnostic
from nvwrap.rules.build import Build
from nvwrap.rules.model import Finding, advice
from nvwrap.rules.registry import rule
from nvwrap.rules.toolchain.remedies import finding, on_windows, short

_PATH = r"""\b[A-Za-z]:[\\/][^"'<>|:\n]{0,260}"""


def _foreign_name(text: str) -> str | None:
    """The first name in a path that has a letter outside ASCII, or the question marks that stand for one."""
    names = (name for path in re.findall(_PATH, text) for name in re.split(r"[\\/]", path)[:-1])
    return next((name for name in names if not name.isascii() or "??" in name), None)


def is_unreadable(text: str, build: Build) -> bool:
    return on_windows(build) and _foreign_name(text) is not None


@rule("Parsing error near", "Unexpected non-ASCII", "Could not open", "annot open source file", "cannot open output")
def check(error: Diagnostic, build: Build) -> Finding | None:
    if error.tool not in ("nvcc", "ptxas", "cudafe++", "fatbinary") or not on_windows(build):
        return None
    # The PTX names its sources where there is debug information. A fault in inline assembly reads the same.
    is_ptx = error.tool == "ptxas" and error.line
    has_file_names = not build.command or build.command.has("-G", "-lineinfo")
    if is_ptx and not has_file_names and "non-ASCII" not in error.message:
        return None
    if not (name := _foreign_name(f"{error.file or ''}\n{build.output}" if is_ptx else error.message)):
        return None
    return finding(
        f"`{short(name)}` has letters outside ASCII, which nvcc most likely misreads in a path",
        "On Windows, nvcc's programs do not agree on the encoding of a path. A user name counts too, since the "
        "temporary folder lies under it.",
        advice(
            "move the project to a path of plain ASCII, and point TEMP and TMP at one",
            "mkdir C:\\Temp\nset TEMP=C:\\Temp\nset TMP=C:\\Temp",
        ),
    )
