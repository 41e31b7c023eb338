"""clang prints its messages as gcc does. Only its last line tells them apart."""

from __future__ import annotations

import re

from nvwrap.diagnostics.model import Diagnostic

TOOL = "clang"

_TRAILER = r"\d+ (?:errors?|warnings?)(?: and \d+ errors?)? generated\b"


def is_trailer(line: str) -> bool:
    return " generated" in line and bool(re.match(_TRAILER, line))


def is_follow_on(diagnostic: Diagnostic) -> bool:
    return diagnostic.message.startswith("linker command failed")


def claim(earlier: list[Diagnostic]) -> None:
    """Mark the unbroken run of gcc-like messages above the trailer as clang's."""
    for diagnostic in reversed(earlier):
        if diagnostic.tool != "gcc":
            break
        diagnostic.tool = TOOL
