"""Reading the kernels in a PTX file."""

from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from nvwrap.toolchain.generated import read_text


class Kernel(NamedTuple):
    symbol: str  # mangled
    instructions: list[str]  # without directives, labels and comments

    @property
    def is_hollow(self) -> bool:
        """Whether it does nothing but return or trap."""
        return all(line.startswith(("ret", "trap", "exit", "ld.param")) for line in self.instructions)

    @property
    def traps(self) -> bool:
        return any(line.startswith("trap") for line in self.instructions)


def kernels_in(ptx: Path) -> Iterator[Kernel]:
    kernel, in_body = None, False
    for line in read_text(ptx).splitlines():
        if entry := re.match(r"(?:\.\w+ )*\.entry ([\w$]+)", line):
            kernel, in_body = Kernel(entry[1], []), False
        elif kernel and not in_body:
            kernel, in_body = (None, False) if line.startswith(";") else (kernel, line.startswith("{"))
        elif kernel and line == "}":
            yield kernel
            kernel = None
        elif kernel and (code := line.partition("//")[0].strip()).endswith(";") and not code.startswith("."):
            kernel.instructions.append(code)
