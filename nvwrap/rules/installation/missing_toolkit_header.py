"""A header that comes with the toolkit, or with the Windows SDK, cannot be found."""

from __future__ import annotations

import re

from nvwrap.diagnostics.model import Diagnostic
from nvwrap.rules.build import Build
from nvwrap.rules.common.platforms import build_tools
from nvwrap.rules.common.remedies import finding
from nvwrap.rules.common.unknown_names import HEADER_PHRASES, missing_header
from nvwrap.rules.installation._headers import is_compiled_by_nvcc, toolkit_include_path
from nvwrap.rules.installation._missing_part import missing_part
from nvwrap.rules.model import Finding, Fix, advice
from nvwrap.rules.registry import rule
from nvwrap.source.paths import base_name
from nvwrap.toolchain.hosts import NATIVE_TOOLS
from nvwrap.toolchain.libraries import CCCL, library_named
from nvwrap.toolchain.names import lookup_header
from nvwrap.toolchain.toolkit import Toolkit

_ADDED_IN = {"cuda_bf16.h": (11, 0), "cuda_fp8.h": (11, 8)}  # before the name index begins
_FOLDER = r"\s(?:-I ?|-isystem[ =])(/(?:usr/local|opt)/cuda(?:-[\d.]+)?/(?:targets/[\w-]+/)?include)/?\s"
_WINDOWS = r"(?:crtdefs|corecrt|vcruntime|assert|stdio|stddef|stdlib|limits|new|windows|sal|basetsd|io)\.h"


@rule(*HEADER_PHRASES)
def check(error: Diagnostic, build: Build) -> Finding | None:
    header = missing_header(error) or ""
    if error.code == "C1083" and re.fullmatch(_WINDOWS, header, re.IGNORECASE):
        return finding(
            f"cl.exe cannot find {header}, which comes with Visual Studio and the Windows SDK",
            "cl.exe finds them through the variable INCLUDE, which is not set, or the SDK is not installed.",
            advice(f"{NATIVE_TOOLS}; if it still fails, add the Windows SDK in the Visual Studio Installer"),
        )
    if re.fullmatch(r"crt/\w+\.h(?:pp)?", header):
        return missing_part(f"header {header}", "cuda-crt", "nvidia-cuda-crt", build)
    if not (entry := lookup_header(header)) or entry.removal(build.version) or entry.arrival(build.version):
        return None
    if entry.library in CCCL:
        return _cccl(header, error, build)
    if entry.library not in ("runtime", "driver") or library_named(header.removesuffix(".h")):
        return None
    if header in ("common_functions.h", "math_functions.h"):  # as likely to be the project's own
        return None
    since = _ADDED_IN.get(header)
    if since and (build.version < since if build.version else is_compiled_by_nvcc(error, build)):
        first = ".".join(map(str, since))
        title, upgrade = f"{header} came with CUDA {first}", advice(f"upgrade to CUDA {first} or later")
        if build.version:
            return finding(title, "This toolkit is older.", upgrade)
        whole = advice("if `nvcc --version` shows that already, install the runtime's headers, which may come apart")
        return finding(title, "This toolkit is older, or not whole.", upgrade, whole)
    return _not_found(header, error, build)


def _not_found(header: str, error: Diagnostic, build: Build) -> Finding | None:
    """For a header that this release has. The cause depends on which compiler looked for it."""
    if _hides_compiler(error, build):
        return finding(
            f"the compiler cannot find the toolkit's {header}",
            "The log does not show which compiler. Only nvcc adds the toolkit's headers by itself.",
            advice("set CUDA_HOME to a toolkit whose include folder has it; if there is none, install one"),
            toolkit_include_path(error, "CUDA::cudart"),
        )
    if is_compiled_by_nvcc(error, build):
        return missing_part(f"header {header}", "cuda-cudart-dev", "nvidia-cuda-runtime", build)
    if folder := _searched_toolkit_folder(error, build):
        return finding(
            f"{header} is not in {folder}, where the build looks for it",
            "The toolkit is elsewhere, or its headers are not installed. A driver and a `runtime` container image "
            "have none.",
            advice("point the build at the include folder of your toolkit"),
            advice("if there is none, install the toolkit, or build in a `devel` image"),
        )
    return finding(
        f"the host compiler cannot find the toolkit's {header}",
        "Only nvcc adds the toolkit's headers by itself, and this file is compiled without it.",
        toolkit_include_path(error, "CUDA::cudart"),
        _for_go(error) or _for_python_package(error, build),
        None if build.toolkit else advice("if no toolkit is installed, install one, or turn the project's CUDA off"),
    )


def _hides_compiler(error: Diagnostic, build: Build) -> bool:
    return not (error.file or build.command or re.search(r"nvcc|<command-line>|cc1plus|\.cu\b", build.output))


def _searched_toolkit_folder(error: Diagnostic, build: Build) -> str | None:
    """The toolkit's include folder, if the call that compiles the failing source names it already."""
    files = [error.file, *(note.file for note in error.notes if note.kind == "include")]
    sources = {base_name(it) for it in files if it and it.endswith((".c", ".cc", ".cpp", ".cxx"))}
    for line in build.output.split("\n"):
        if " -c " in line and not sources.isdisjoint(map(base_name, line.split())) and (m := re.search(_FOLDER, line)):
            return m[1]
    return None


def _for_go(error: Diagnostic) -> Fix | None:
    if not (error.file or "").endswith(".go"):
        return None
    return advice("for cgo, put that -I in CGO_CFLAGS, and the toolkit's library folder in CGO_LDFLAGS with -L")


def _for_python_package(error: Diagnostic, build: Build) -> Fix | None:
    if build_tools(build).isdisjoint({"pip", "setuptools", "pytorch"}):
        return None
    variable = "INCLUDE" if error.tool == "msvc" else "CPATH"
    return advice(f"for a Python package, put the toolkit's bin folder on PATH, and its include folder in {variable}")


def _shows_only_a_header(error: Diagnostic, build: Build) -> bool:
    """A .cpp file may include a .cuh too."""
    return not build.command and (error.file or "").endswith(".cuh") and not re.search(r"\.cu\b|nvcc", build.output)


def _cccl(header: str, error: Diagnostic, build: Build) -> Finding | None:
    if header.startswith("cub/") and build.version and build.version.major < 11:
        return finding("CUB came with CUDA 11.0", "This toolkit is older.", advice("upgrade, or add a copy with -I"))
    if build.toolkit and (build.toolkit.header("cccl/thrust/version.h") or build.toolkit.header("thrust/version.h")):
        return None if is_compiled_by_nvcc(error, build) else _cccl_without_nvcc(header, error, build.toolkit)
    moved = "CUDA 13 keeps it in include/cccl, which only nvcc adds by itself."
    install = advice("install cuda-cccl (conda, apt, dnf) or nvidia-cuda-cccl (pip), of the same release as nvcc")
    title = f"<{header}> belongs to CCCL (Thrust, CUB and libcu++), which was not found"
    if "NVIDIA GPU Computing Toolkit" in (error.file or ""):
        install = advice("run the toolkit's installer again, with all its parts; in a list of parts, this is `thrust`")
    own_copy = None
    if header.startswith("cub/") and not build.version:
        own_copy = advice("before CUDA 11.0, no toolkit has CUB: fetch the project's submodule of it, or upgrade")
    if header.startswith(("cuda/", "nv/")) and re.search(r"(?:thrust|cub)\b[^/]*/(?:thrust|cub)/", error.file or ""):
        own_copy = advice("a checkout of Thrust or CUB needs its submodule libcudacxx on the include path too")
    is_unknown = _hides_compiler(error, build) or _shows_only_a_header(error, build)
    if (is_compiled_by_nvcc(error, build) and not is_unknown) or header == "nv/target":
        return finding(title, "It is a package of its own in a toolkit that is installed in pieces.", install, own_copy)
    may_have_moved = not build.version or build.version.major > 12
    path = toolkit_include_path(error, "CUDA::cudart or CCCL::CCCL", "/cccl" if may_have_moved else "")
    who = "The log does not show which compiler." if is_unknown else "This file is compiled without nvcc."
    return finding(title, f"{who} {moved}", path, install, own_copy)


def _cccl_without_nvcc(header: str, error: Diagnostic, toolkit: Toolkit) -> Finding | None:
    subfolder = "/cccl" if toolkit.header(f"cccl/{header}") else ""
    if not subfolder and not toolkit.header(header):
        return None
    return finding(
        f"the host compiler cannot find the toolkit's {header}",
        f"It is in the toolkit's include{subfolder}, which only nvcc adds by itself.",
        toolkit_include_path(error, "CUDA::cudart or CCCL::CCCL", subfolder),
    )
