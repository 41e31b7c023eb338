"""Signs that code will compile once it has its header, and then not work on the GPU."""

from __future__ import annotations

import re

from nvwrap.rules.build import Build
from nvwrap.rules.common.host_only import is_only_for_the_host
from nvwrap.rules.cuda_api._header_table import Header
from nvwrap.source.declarations import function_at
from nvwrap.source.file import Span
from nvwrap.source.preprocessor import directive_at
from nvwrap.source.unit import Unit

_MUTING_FLAG = r"(?<!\S)(?:-w|--disable-warnings)(?!\S)|diag[-_]suppress|-isystem"
_MUTING_PRAGMA = r"diag_suppress|nv_exec_check_disable|hd_warning_disable"
_WITHOUT_CONSTEXPR_WORK = (
    "cstddef", "cstdint", "cstdio", "cstdlib", "limits", "type_traits", "iostream", "iomanip", "fstream", "sstream",
    "stdexcept", "map", "set", "unordered_map", "unordered_set", "mutex", "thread",
)  # fmt: skip
_ON_BOTH_SIDES = ("cstddef", "cstdint", "cfloat", "climits", "cinttypes", "cassert", "cmath", "type_traits")
_MADE_BY_INTRINSIC = r"INF|NAN|NORM|NEG_ZERO"
_FOR_BOTH_SIDES = r"printf|[A-Z_\d]+"
_CONSTEXPR_SINCE_CXX20 = ("vector", "string", "memory")


def assumed_of_sides(name: str, header: Header, unit: Unit) -> str | None:
    """A name that only one side has, where the other may reach it."""
    written = name.rpartition("::")[2]
    if header.name == "math_constants.h" and re.search(_MADE_BY_INTRINSIC, name):
        on_host = (it for it in unit.words(name) if not (function := function_at(it)) or function.runs_on_host)
        return next((f"`{name}` at {it.place} is not used on the host" for it in on_host), None)
    if header.library == "cuda" or header.name in _ON_BOTH_SIDES or re.fullmatch(_FOR_BOTH_SIDES, written):
        return None
    has_shared_code = any("__host__" in it.code for it in unit.files)
    for use in (it for it in unit.words(written) if not _is_included_at(it)):
        function = function_at(use)
        if function and not is_only_for_the_host(function.name_node, unit):
            return f"`{name}` at {use.place} is not used on the GPU"
        if has_shared_code and not function:
            return f"no `__host__ __device__` function uses the `{name}` of {use.place}"
    return None


def _is_included_at(word: Span) -> bool:
    return (directive := directive_at(word)) is not None and directive.keyword == "include"


def assumed_of_warnings(build: Build) -> str | None:
    """A host function's call in `__host__ __device__` code draws only a warning, and is then dropped."""
    codes = [it.code for it in build.unit.files]
    if not any("__host__" in it for it in codes):
        return None
    words = " ".join(word for it in build.command.options for word in it.words) if build.command else ""
    if re.search(_MUTING_FLAG, words) or any(re.search(_MUTING_PRAGMA, it) for it in codes):
        return "no `__host__ __device__` function calls what only the host has, of which this build would not warn"
    return None


def assumed_of_relaxing(name: str, header: Header, build: Build) -> str | None:
    """With that flag a kernel may call the host's `constexpr` code, and loses what that cannot do on the GPU."""
    if not build.command or not build.command.has("-expt-relaxed-constexpr") or header.library != "c++":
        return None
    is_before_cxx20 = (build.command.standard or 2017) < 2020
    if header.name in _WITHOUT_CONSTEXPR_WORK or (is_before_cxx20 and header.name in _CONSTEXPR_SINCE_CXX20):
        return None
    return f"`{name}` does all its work on the GPU too, or is not used there"
