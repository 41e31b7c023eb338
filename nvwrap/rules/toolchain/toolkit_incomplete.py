"""nvcc cannot find its own programs or headers."""

from __future__ import annotations

import re

from nvwrap.diagnostics.model import Diagnostic
from nvwrap.rules.build import Build
from nvwrap.rules.model import Finding, advice
from nvwrap.rules.registry import rule
from nvwrap.rules.toolchain.remedies import finding, short
from nvwrap.toolchain.installed import is_from_wheels

_PROGRAM = r"(?:^|[/\\'\" ])(cicc|cudafe\+\+|ptxas|fatbinary|nvlink|bin2c)(?:\.exe)?(?:: |\"?' is not)"


def missing_part(part: str, conda: str, wheel: str, build: Build) -> Finding:
    """`conda` and `wheel` name the packages that hold the part."""
    title, toolkit = f"nvcc cannot find its own {part}", build.toolkit
    by_link = "nvcc finds the rest of the toolkit through the nvcc.profile next to it, and does not follow a symlink."
    unlink = advice("put the toolkit's own bin/ on PATH, in place of a symlink to nvcc or a copy of it")
    if toolkit and not (toolkit.home / "bin" / "nvcc.profile").exists():
        return finding(title, f"{by_link} There is none in {short(str(toolkit.home / 'bin'))}.", unlink)
    place = str(toolkit.home) if toolkit else build.output
    if is_from_wheels(place):
        package = f"the wheel {wheel}"
    elif (toolkit.home / "conda-meta").is_dir() if toolkit else "conda" in place:
        package = f"the conda package {conda}"
    else:
        package = f"the package {conda}, or the whole toolkit"
    install = advice(f"install {package}, of the same release as nvcc")
    if toolkit:
        return finding(title, f"The toolkit in {short(place)} is incomplete.", install)
    return finding(title, f"{by_link} So it was run through one, or the toolkit is incomplete.", unlink, install)


@rule("not found", "No such file", "is not recognized")
def program(error: Diagnostic, build: Build) -> Finding | None:
    if error.tool != "sh" or not (named := re.search(_PROGRAM, error.message)):
        return None
    if named[1] == "cicc":
        return missing_part("compiler, nvvm/bin/cicc", "cuda-nvvm", "nvidia-nvvm", build)
    return missing_part(f"program {named[1]}", "cuda-nvcc", "nvidia-cuda-nvcc", build)


@rule("libdevice")
def library(error: Diagnostic, build: Build) -> Finding | None:
    is_missing = error.tool == "nvcc" and re.search(r"not specified|not (?:be )?found|not find", error.message)
    return missing_part("math library, nvvm/libdevice", "cuda-nvvm", "nvidia-nvvm", build) if is_missing else None
