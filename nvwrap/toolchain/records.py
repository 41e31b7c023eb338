"""Recorded nvcc calls."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from nvwrap.toolchain.command import Command


@dataclass(frozen=True)
class Record:
    nvcc: str  # the real compiler's full path
    args: tuple[str, ...]
    cwd: Path
    env: dict[str, str]  # only what a rerun needs
    status: int
    output: bytes  # what nvcc wrote to stderr (on Windows, to stdout as well)
    started_ns: int
    cached: bool = False  # it ran under ccache or sccache
    build_id: str | None = None  # set by `nvwrap build` and `nvwrap fix -- COMMAND`

    @cached_property
    def command(self) -> Command:
        return Command(self.args, self.cwd, self.env)
