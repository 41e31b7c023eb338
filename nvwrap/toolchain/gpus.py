"""This machine's driver and GPUs, as nvidia-smi reports them."""

from __future__ import annotations

import re
import shutil
from functools import cache
from typing import NamedTuple

from nvwrap.toolchain.command import Target
from nvwrap.toolchain.toolkit import Version, ask

_TIMEOUT = 3  # seconds; a driver in trouble makes nvidia-smi hang


class Gpu(NamedTuple):
    name: str
    target: Target


class Driver(NamedTuple):
    version: str | None  # None where nvidia-smi fails
    cuda: Version | None  # the newest release whose PTX it can compile
    complaint: str  # what a failing nvidia-smi said


def _smi(*args: str) -> str | None:
    return ask(program, *args, timeout=_TIMEOUT) if (program := shutil.which("nvidia-smi")) else None


@cache
def gpus() -> list[Gpu]:
    listing = _smi("--query-gpu=name,compute_cap", "--format=csv,noheader") or ""
    rows = re.findall(r"(?m)^(.{1,200}), (\d{1,3})\.(\d)\s*?$", listing)
    return [Gpu(name, Target(int(major + minor))) for name, major, minor in rows]


def driver() -> Driver | None:
    """None where there is no nvidia-smi."""
    if (text := _smi()) is None:
        return None
    version = re.search(r"(?:Driver|KMD) Version: ([\d.]+)", text)
    cuda = re.search(r"CUDA (?:UMD )?Version: (\d+)\.(\d+)", text)
    complaint = "" if version else text.strip().partition("\n")[0][:200] or f"no answer in {_TIMEOUT} s"
    return Driver(version[1] if version else None, Version(int(cuda[1]), int(cuda[2])) if cuda else None, complaint)
