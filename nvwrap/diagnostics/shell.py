"""What a shell, make or the loader says when a program cannot be started or is killed."""

from __future__ import annotations

import re

from nvwrap.diagnostics.model import Diagnostic

TOOL = "sh"

_SHELL = r"(?:\S{0,1000}/)?-?(?:(?:ba|da|z|a)?sh|g?make(?:\[\d+\])?|env|\S{1,100}\.sh): (?:(?:line )?\d+: )?"
_REASON = (
    r"(?:(?:[Cc]ommand )?not found|No such file or directory|Permission denied|Exec format error|cannot execute.*)"
)
_FAILURE = (
    rf"(?:{_SHELL})?(?P<message>[^\s:\"]{{1,1000}}: (?:{_REASON}|error while loading shared libraries: .*)"
    r"|command not found: \S+"
    r"|(?:The term )?'[^']{1,1000}' is not recognized as .*"
    r"|(?:Segmentation fault|Killed|Aborted|Illegal instruction|Bus error)(?: \(core dumped\))?)$"
)
_LAST_WORDS = (
    "found",
    "directory",
    "denied",
    "error",
    "execute",
    "recognized",
    "fault",
    "Killed",
    "Aborted",
    "Illegal",
)


def head(line: str) -> Diagnostic | None:
    if any(word in line for word in _LAST_WORDS) and (match := re.match(_FAILURE, line)):
        return Diagnostic(TOOL, "error", match["message"], fatal=True)
    return None
