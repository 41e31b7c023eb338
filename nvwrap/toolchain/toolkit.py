"""An installed CUDA toolkit."""

from __future__ import annotations

import re
import subprocess
from functools import cache, cached_property
from pathlib import Path
from typing import NamedTuple


class Version(NamedTuple):
    major: int
    minor: int

    def __str__(self) -> str:
        return f"{self.major}.{self.minor}"


class Toolkit:
    def __init__(self, nvcc: str) -> None:
        self.nvcc = nvcc

    def ask(self, *args: str) -> str:
        """What nvcc prints for a query that compiles nothing, such as --list-gpu-code."""
        try:
            done = subprocess.run([self.nvcc, *args], stdin=subprocess.DEVNULL, capture_output=True, timeout=20)
        except (OSError, subprocess.TimeoutExpired):
            return ""
        return (done.stdout + done.stderr).decode(errors="replace")

    @cached_property
    def version(self) -> Version | None:
        found = re.search(r"release (\d+)\.(\d+)", self.ask("--version"))
        return Version(int(found[1]), int(found[2])) if found else None

    @cached_property
    def home(self) -> Path:
        """The folder above bin/. nvcc itself is asked, since the one on PATH may be a script."""
        found = re.search(r"^#\$ _HERE_=(.+)$", self.ask("--dryrun", "-E", "-x", "cu", "-"), re.MULTILINE)
        return (Path(found[1].strip()) if found else Path(self.nvcc).parent).resolve().parent


@cache
def toolkit_of(nvcc: str) -> Toolkit:
    return Toolkit(nvcc)
