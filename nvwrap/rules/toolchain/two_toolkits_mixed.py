"""nvcc, its programs and its headers are not of one release."""

from __future__ import annotations

import re
from pathlib import Path

from nvwrap.diagnostics.model import Diagnostic
from nvwrap.rules.build import Build
from nvwrap.rules.build_systems import system_of
from nvwrap.rules.model import Finding, Fix, advice
from nvwrap.rules.registry import rule
from nvwrap.rules.targets import release_of
from nvwrap.rules.toolchain.remedies import errors_where, finding, flag_fix, short
from nvwrap.rules.wording import quoted
from nvwrap.toolchain.command import FlagEdit, Target
from nvwrap.toolchain.installed import is_from_wheels, parts_of, release_of_headers, wheel_pins
from nvwrap.toolchain.releases import first_with_target, first_without_target
from nvwrap.toolchain.toolkit import Version

_STUB_MACROS = ("__cudaLaunch", "__cudaRegister")
_HEADER_SIGNS = (*_STUB_MACROS, "toolkit headers are incompatible")


def odd_parts(build: Build) -> str:
    """A sentence on the parts of a live toolkit that are not of nvcc's release, or nothing."""
    parts = parts_of(build.toolkit) if build.toolkit else []
    odd = [f"{it.name}: {it.version}" for it in parts if it.version and it.version != build.version]
    return f"nvcc is {build.version}, but not all of its parts are ({', '.join(odd)})." if odd else ""


def one_toolkit(build: Build) -> Fix:
    if "triton" in build.output.lower() and not build.command:
        return advice("upgrade Triton, which brings its own ptxas, or set TRITON_PTXAS_PATH to a newer one")
    if is_from_wheels(build.toolkit.home if build.toolkit else build.output):
        example = wheel_pins(build.version) if build.version else None
        return advice("pin nvidia-nvvm, nvidia-cuda-crt and nvidia-cuda-runtime to nvidia-cuda-nvcc's release", example)
    choice = (
        "set CMAKE_CUDA_COMPILER (or CUDACXX) to its nvcc"
        if system_of(build) == "cmake"
        else "put its bin/ first on PATH"
    )
    return advice(f"choose one toolkit and {choice}; remove the other, such as a distribution's nvidia-cuda-toolkit")


def _foreign_folder(file: str | None, build: Build) -> tuple[Path, Version] | None:
    for folder in (build.cwd / file).parents[:6] if file and build.toolkit else ():
        if version := release_of_headers(folder):
            return (folder, version) if version != build.version else None
    return None


def is_foreign_header(file: str | None, build: Build) -> bool:
    """Whether a header of a live build belongs to a toolkit of another release than nvcc's."""
    return _foreign_folder(file, build) is not None


@rule(*_HEADER_SIGNS, "unsupported GNU version", "unsupported clang version")
def headers(error: Diagnostic, build: Build) -> Finding | None:
    files = [error.file, *(note.file for note in error.notes)]
    foreign = next(filter(None, (_foreign_folder(file, build) for file in files)), None)
    is_stub = ".stub.c" in (error.file or "") and re.search(r"macro \W?__cuda(?:Launch|Register)", error.message)
    if not (is_stub or "incompatible" in error.message or (foreign and "unsupported" in error.message)):
        return None
    claims = errors_where(build, lambda it: any(sign in it.message for sign in _HEADER_SIGNS) and it.tool != "ld")
    options = build.record.command.all("-I", "-isystem") if build.record else []
    versions = {it: release_of_headers(build.cwd / (it.value or ".")) for it in options}
    if culprits := [it for it, version in versions.items() if version and version != build.version]:
        description = (
            f"drop {short(str(culprits[0]))}; this assumes that only the toolkit's headers are needed from there"
        )
        return finding(
            f"nvcc {build.version} is reading the headers of CUDA {versions[culprits[0]]}",
            "A folder in the command comes before nvcc's own. The code that nvcc generates fits only its own headers.",
            flag_fix(build, description, "review", [FlagEdit.remove(it) for it in culprits]),
            advice("or build with the nvcc that belongs to those headers"),
            claims=claims,
        )
    where = next((f" They are read from {short(it)}." for it in files if it and it.endswith(".h")), "")
    return finding(
        f"nvcc{f' {build.version}' if build.record else ''} is reading the headers of a different CUDA release",
        f"{odd_parts(build)}{where} An -I flag, CPATH or a conda environment can put a second toolkit's first.",
        one_toolkit(build),
        claims=claims,
    )


@rule("for option 'gpu-name'", "for option 'arch'")
def target(error: Diagnostic, build: Build) -> Finding | None:
    if error.tool not in ("ptxas", "nvlink") or not (named := Target.parse(next(iter(quoted(error.message)), ""))):
        return None
    first, gone = first_with_target(named), first_without_target(named)
    age = f" It is of CUDA {gone} or later." if gone else f" It is older than CUDA {first}." if first else ""
    return finding(
        f"two different toolkits are mixed: {error.tool} does not know {named}",
        f"The compiler accepted that target, and then ran the {error.tool} of another release.{age} {odd_parts(build)}",
        one_toolkit(build),
    )


@rule("newer than toolkit", "ABI version")
def objects(error: Diagnostic, build: Build) -> Finding | None:
    if error.tool != "nvlink":
        return None
    name = next(iter(quoted(error.message)), "an object")
    return finding(
        f"`{short(name)}` was compiled by a different CUDA release than the one that links it",
        f"The device linker of {release_of(build)} takes no object from a newer toolkit, or from a much older one.",
        advice("rebuild everything, libraries too, with one toolkit"),
    )


@rule("Unknown option", "invalid option", "Unknown command line argument")
def option(error: Diagnostic, build: Build) -> Finding | None:
    """nvcc hands its programs options that another release's do not have."""
    word = next(iter(re.findall(r"-[\w-]{2,}", error.message.partition("option")[2] or error.message)), "").lstrip("-")
    is_users = build.command and any(word in argument for argument in build.command.args)
    if error.line or error.tool not in ("cudafe++", "fatbinary", "ptxas", "nvlink") or not word or is_users:
        return None
    odd = odd_parts(build)
    if not odd and (build.record or not (error.tool == "fatbinary" or re.search(r"orig_src|_file_name", word))):
        return None
    return finding(
        "two different toolkits are mixed: one of nvcc's programs does not know an option that nvcc gave it",
        odd or "nvcc finds its programs through PATH, and found one of another release.",
        one_toolkit(build),
    )
