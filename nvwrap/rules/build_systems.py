"""A flag fix in the terms of the build system in use."""

from __future__ import annotations

import os
import re
import shlex
from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

from nvwrap.rules.build import Build
from nvwrap.rules.model import Fix
from nvwrap.toolchain.command import Command, FlagEdit

# findcuda is CMake's old FindCUDA module, which has variables of its own.
System = Literal["cmake", "findcuda", "meson", "pytorch", "setuptools", "msbuild", "make"]
MAX_COMMAND = 120  # characters; of a longer command only the changes and the inputs are shown

# In order of precedence, since one system often drives another: the marks that each leaves in a command.
_IN_COMMAND: dict[System, str] = {
    "findcuda": r"CMakeFiles[/\\]\S{0,300}_generated_",
    "cmake": r"CMakeFiles[/\\]|CMAKE_INTDIR",
    "pytorch": r"-DTORCH_(?:EXTENSION_NAME|API_INCLUDE_EXTENSION_H)",
    "meson": r"\.p[/\\]\S{1,300}\.cu\.o",
    "setuptools": r"build[/\\]temp\.",
}
_IN_LOG: dict[System, str] = {
    "findcuda": r"Building NVCC \(Device\)",
    "cmake": r"CMakeFiles[/\\]|CMake Error|CMakeCUDACompilerId|Building CUDA object",
    "pytorch": r"cpp_extension\.py",
    "meson": r"The Meson build system|Compiling Cuda object",
    "setuptools": r"running build_ext",
    "msbuild": r"\.vcxproj|MSB3721",
    "make": r"make(?:\[\d+\])?: (?:\*\*\*|Entering)",
}


def system_of(build: Build) -> System | None:
    """None for a call made by hand, or by a system that leaves no mark."""
    marked = [(_IN_COMMAND, " ".join(build.command.args) if build.command else "")]
    marked += [] if build.record else [(_IN_LOG, build.output)]
    for marks, text in marked:
        if system := next((system for system, mark in marks.items() if re.search(mark, text)), None):
            return system
    if build.record and os.path.isdir(build.cwd / "meson-private"):
        return "meson"
    return "make" if build.record and "MAKELEVEL" in build.record.env else None


def with_build_advice(fixes: Sequence[Fix], build: Build) -> list[Fix]:
    """Gives each flag fix the new command and the build system's lines, and adds the edit to the build files."""
    if not (command := build.command) or not any(fix.flags for fix in fixes):
        return list(fixes)
    from nvwrap.rules.build_files import edits_for
    from nvwrap.rules.build_settings import lines_for

    system, advised = system_of(build), []
    for fix in fixes:
        if not fix.flags:
            advised.append(fix)
            continue
        edits = edits_for(fix.flags, build, system) if build.record and fix.safety != "advice" else []
        lines = lines_for(fix.flags, build, system) if system and not edits else []
        advised.append(replace(fix, example="\n".join(filter(None, [fix.example, _shown(command, fix.flags), *lines]))))
        if edits:
            names = " and ".join(dict.fromkeys(build.project.name_of(edit.source.path) for edit in edits))
            description = (
                f"{fix.description}; make the change in {names}, for every call that takes the flag from there"
            )
            advised.append(Fix(description, "review", [*fix.edits, *edits], fix.flags, in_build_files=True))
    return advised


def merge_build_edits(fixes: Sequence[Fix], others: Sequence[Fix]) -> list[Fix]:
    """One cause may break calls that take the flag from different files. Its edit must reach them all, or go."""
    merged = []
    for fix in fixes:
        if not fix.in_build_files:
            merged.append(fix)
        elif twin := next((it for it in others if it.in_build_files and list(it.flags) == list(fix.flags)), None):
            merged.append(replace(fix, edits=list({it.key: it for it in [*fix.edits, *twin.edits]}.values())))
    return merged


def _shown(command: Command, flags: Sequence[FlagEdit]) -> str:
    new = command.edited(flags)
    if len(whole := str(new)) <= MAX_COMMAND:
        return whole
    changed = {word for flag in flags for word in flag.new}
    sources = [name for name in new.inputs if new.path(name) in new.sources][:1]
    words = ["nvcc"]
    for option in Command(new.args, new.cwd).options:  # without the flags of the environment
        if changed.issuperset(option.words) or option.words[0] in sources:
            words.append(shlex.join(option.words))
        elif words[-1] != "...":
            words.append("...")
    dropped = [word for flag in flags if not flag.new for word in flag.old]
    return " ".join(words) + (f"  # without {shlex.join(dropped)}" if dropped else "")
