"""A C library whose headers clash with the toolkit's."""

from __future__ import annotations

import re

from nvwrap.diagnostics.model import Diagnostic
from nvwrap.rules.build import Build
from nvwrap.rules.model import Finding, advice
from nvwrap.rules.registry import rule
from nvwrap.rules.targets import release_of
from nvwrap.rules.toolchain.remedies import errors_where, file_name, finding, toolkit_from
from nvwrap.rules.wording import listed
from nvwrap.toolchain.releases import first_with_fix
from nvwrap.toolchain.toolkit import Version

_FUNCTION = (
    r"exception specifi.{0,80}\b((?:cospi|sinpi|rsqrt)f?)\b|\b((?:cospi|sinpi|rsqrt)f?)\(.{0,80}exception specifi"
)
_OLDER_SYSTEM = "or build in a container with an older glibc, such as one of the nvidia/cuda images"


def _function(error: Diagnostic) -> str | None:
    found = (
        re.search(_FUNCTION, error.message) if file_name(error.file) in ("mathcalls.h", "math_functions.h") else None
    )
    return found[1] or found[2] if found else None


def _is_float128(error: Diagnostic, build: Build) -> bool:
    is_old = build.version.major < 10 if build.version else "_Float128" not in error.message
    is_about_it = re.search(r"__float128|_Float128|machine mode|__mode__", error.message)
    return bool(is_old and is_about_it and file_name(error.file) in ("floatn.h", "mathcalls.h", "stdlib.h"))


def _is_arm_vector(error: Diagnostic) -> bool:
    return file_name(error.file) == "math-vector.h" and bool(re.search(r'"__(?:SV|Float)\w+_t"', error.message))


def is_glibc_clash(error: Diagnostic, build: Build) -> bool:
    return bool(_function(error)) or _is_float128(error, build) or _is_arm_vector(error)


@rule("exception specifi", "loat128", "machine mode", "__mode__", '_t" is undefined')
def check(error: Diagnostic, build: Build) -> Finding | None:
    if not is_glibc_clash(error, build):
        return None
    errors = errors_where(build, lambda it: is_glibc_clash(it, build))
    if names := list(filter(None, map(_function, errors))):
        has_rsqrt = any(name.startswith("rsqrt") for name in names)
        glibc, first = "2.42" if has_rsqrt else "2.41", first_with_fix("rsqrt" if has_rsqrt else "cospi")
        cause = f"It declares {listed(names)}, as the toolkit's headers do, but with `noexcept`."
        cause += "" if has_rsqrt else f" glibc 2.42 adds `rsqrt`, which needs CUDA {first_with_fix('rsqrt')}."
    elif _is_arm_vector(error):
        glibc, first, cause = "2.38", None, "Its <math.h> uses Arm's vector types, which this nvcc does not know."
    else:
        glibc, first, cause = "2.26", Version(9, 2), "Its headers use `__float128`, which this nvcc does not know."
    return finding(
        f"glibc {glibc} or later is too new for {release_of(build)}",
        f"{cause} Every gcc reads the same glibc headers, so another one does not help.",
        toolkit_from(build, first) if first else advice("upgrade to a newer CUDA"),
        advice(_OLDER_SYSTEM),
        claims=errors,
    )
