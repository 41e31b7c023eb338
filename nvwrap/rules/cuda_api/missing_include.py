from __future__ import annotations

import re
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from nvwrap.diagnostics.model import Diagnostic
from nvwrap.rules.build import Build
from nvwrap.rules.common.includes import include_proposal, is_read_as_c, own_declaration, spelling_of
from nvwrap.rules.common.library_releases import release_in_use
from nvwrap.rules.common.unknown_names import (
    PHRASES,
    Unknown,
    follow_ons,
    is_projects,
    is_users,
    library_meanings,
    prefixes,
    unknown_names,
)
from nvwrap.rules.common.wording import listed
from nvwrap.rules.cuda_api._conditions import assumed_of_conditions
from nvwrap.rules.cuda_api._gated_names import gated
from nvwrap.rules.cuda_api._header_table import UMBRELLAS, Header, header_of
from nvwrap.rules.cuda_api._operands import assumed_of_operands, assumed_of_small_floats
from nvwrap.rules.cuda_api._other_headers import (
    assumed_of_abs,
    assumed_of_implicit_calls,
    assumed_of_other_builds,
    assumed_of_outputs,
)
from nvwrap.rules.cuda_api._other_readings import assumed_of_name, assumed_of_releases
from nvwrap.rules.cuda_api._silent_faults import assumed_of_relaxing, assumed_of_sides, assumed_of_warnings
from nvwrap.rules.edits import at_file_scope, is_included
from nvwrap.rules.model import Finding, Fix, Label, advice, proposal
from nvwrap.rules.registry import rule
from nvwrap.source.conditionals import conditions_around
from nvwrap.source.declarations import scope_at
from nvwrap.source.file import Edit, Span
from nvwrap.source.paths import base_name, is_installed
from nvwrap.source.preprocessor import directive_at
from nvwrap.source.unit import Unit
from nvwrap.toolchain.command import FlagEdit
from nvwrap.toolchain.names import PRESENT, lookup, lookup_header

MAX_SEARCHES = 8  # names in one call that are looked for in the project's other headers
_STREAMS = ("cout", "cerr", "clog", "cin", "endl")
_SPECIFIERS = ("__global__", "__device__", "__host__", "__shared__", "__constant__", "__managed__", "__forceinline__")
_OF_CXX11 = r"std::(?:(?:unique|shared|weak)_ptr|make_shared|function|thread|mutex|array|tuple|unordered_\w+|to_string)"
_SYSTEM_HEADERS = ("endian.h", "features.h", "time.h", "math.h", "string.h", "stdint.h", "limits.h")
_CALLED_IN_CONDITION = r"\b(?!(?:if|elif|defined|not|and|or|__has_\w+)\b)[A-Za-z_]\w*(?=\s*\()"
_MATH_CONSTANT = r"M_(PI|PI_2|PI_4|1_PI|2_PI|2_SQRTPI|E|LOG2E|LOG10E|LN2|LN10|SQRT2|SQRT1_2)"


class Missing(NamedTuple):
    error: Diagnostic
    name: str
    header: Header
    span: Span | None


class OtherCause(NamedTuple):
    need: str
    remedy: str


@rule(*PHRASES)
def library_header(error: Diagnostic, build: Build) -> Finding | None:
    """One finding for all that a file lacks, since the includes go in one place."""
    if not (first := _missing(error, build)):
        return None
    in_call = [it for other in build.diagnostics if (it := _missing(other, build))]
    in_same_file = [it for it in in_call if _file(it) == _file(first)]
    together = [it for it in in_same_file if not any(_supplies(other, it, build) for other in in_call)] or in_same_file
    supplied = [it for it in in_call if any(_supplies(own, it, build) for own in together)]
    for_c = is_read_as_c(first.span.source, build.unit) if first.span else str(error.file).endswith(".c")
    by_header = {it.header.spelling(for_c=for_c): it for it in reversed(together)}
    by_header = dict(sorted(by_header.items(), key=lambda pair: together.index(pair[1])))
    names = _outermost([it.name for it in together])
    wanted = listed(by_header, most=6).replace("`", "")
    one_name, one_header = len(set(names)) == 1, len(by_header) == 1
    later = [*follow_ons([it.error for it in together], build), *(it.error for it in supplied)]
    errors = [it.error for it in together]
    title = f"{listed(names)} {'needs' if one_name else 'need'} "
    title += f"`#include {wanted}`" if one_header else "headers that are not included"
    in_file = f"include {wanted} in the file"
    if not first.span and (other := _other_cause(together, names, build)):
        title += f", or else {other.need}"
        in_file += f"; if it is there already, {other.remedy}"
    if first.span:
        fix = _include(by_header, wanted, for_c, build).assuming(*_assumed([*together, *supplied], build))
    else:
        fix = advice(in_file)
    return Finding(
        title,
        _why_not_included(error, one_header=one_header) + _unless_older(names, build),
        [Label(it.span, f"declared in {header}") for header, it in by_header.items() if it.span],
        [fix],
        cause=(_file(first), *by_header),
        diagnostics=[*errors, *later],
        follow_ons=[it for it in later if it not in errors],
    )


def _supplies(earlier: Missing, later: Missing, build: Build) -> bool:
    """A source needs no include of its own once a header above the use has it."""
    if earlier.header != later.header or not earlier.span or not later.span or later.span.source.is_header:
        return False
    if not earlier.span.source.is_header or conditions_around(earlier.span):
        return False
    is_above = build.unit.position(earlier.span) < build.unit.position(later.span)
    return is_above and build.unit.is_read_with(earlier.span.source, later.span.source)


def _assumed(together: list[Missing], build: Build) -> Iterator[str | None]:
    for missing in {it.name: it for it in together}.values():
        yield assumed_of_relaxing(missing.name, missing.header, build)
        yield assumed_of_sides(missing.name, missing.header, build.unit)
        yield assumed_of_operands(missing.name, missing.header, build.unit)
    yield from (assumed_of_name(it.name, it.span, build.unit) for it in together if it.span)
    yield from (assumed_of_releases(it.name, it.header.name) for it in together if it.header.library == "cuda")
    yield assumed_of_abs(build)
    is_cuda = together[0].error.tool == "cudafe++"
    if not is_cuda:
        yield assumed_of_implicit_calls(build.unit)
    headers = [it.header for it in together]
    yield assumed_of_conditions(headers, build.unit, is_cuda=is_cuda)
    yield assumed_of_other_builds(build.unit)
    yield assumed_of_outputs(build)
    yield assumed_of_small_floats(headers, build.unit)
    yield assumed_of_warnings(build)


def _why_not_included(error: Diagnostic, *, one_header: bool) -> str:
    why = "nvcc includes cuda_runtime.h in a .cu file by itself, and no other header."
    if error.tool != "cudafe++":
        why = "This file goes to the host compiler, which includes nothing by itself."
    return f"{why} If this once compiled, another header happened to include {'it' if one_header else 'them'}."


def _other_cause(together: list[Missing], names: list[str], build: Build) -> OtherCause | None:
    """Without the source, the header may well be included, and lack the name in this dialect or release."""
    year = max(it.header.dialect for it in together)
    if year >= 2017 and not (build.command and build.command.standard):
        return OtherCause(f"C++{year % 100}", f"pass -std=c++{year % 100}, before which that header lacks the name")
    may_be_cxx98 = together[0].error.tool in ("gcc", "cudafe++") and not build.command
    if may_be_cxx98 and any(re.fullmatch(_OF_CXX11, name) for name in names):
        return OtherCause("C++11", "pass -std=c++11 or later, which gcc before 6 needs")
    if (own := base_name(str(together[0].error.file))) in _SYSTEM_HEADERS:
        return OtherCause(f"this {own} hides the system's", "rename that file, or take its folder off the include path")
    if names[0].startswith(("torch::", "TORCH_", "at::", "c10::", "AT_", "C10_")):
        return OtherCause("another version of PyTorch", "install the version of PyTorch that the project names")
    if _unless_older(names, build):
        return OtherCause("a newer release", "install a newer release")
    return None


def _outermost(names: list[str]) -> list[str]:
    """A namespace stands for its members."""
    return [name for name in names if not set(prefixes(name)[1:]).intersection(names)]


def _file(missing: Missing) -> object:
    return missing.span.source.path if missing.span else missing.error.file


@lru_cache(maxsize=1024)
def _missing(error: Diagnostic, build: Build) -> Missing | None:
    if not error.file or is_installed(error.file, build.cwd) or gated(error, build):
        return None
    for unknown in unknown_names(error, build):
        if not (found := _lookup(unknown, error)):
            continue
        name, header = found
        span = unknown.span(build.unit)
        if not _is_meant(unknown, header, span, error, build) or not _is_available(name, header, unknown, error, build):
            continue
        if not any(is_included(it, unknown.site, build.unit, for_certain=True) for it in header.spellings):
            return Missing(error, name, header, span and at_file_scope(span, build.unit))
    return None


def _lookup(unknown: Unknown, error: Diagnostic) -> tuple[str, Header] | None:
    indexed = library_meanings(unknown, error)
    scope_exists = "member" in error.message or error.code == "C2039"
    for meaning in unknown.meanings:
        for name in prefixes(meaning):
            is_exact = name == meaning
            if not (header := header_of(name)) or (lookup(name) and name not in (*indexed, *UMBRELLAS)):
                continue
            # In `std::vector::typo` the header is not at fault, nor in `std::min` for a message about a namespace.
            if is_exact and "followed by" in error.message and name.startswith("std::"):
                continue
            # Under `using namespace cub`, an unknown word is no sign that the namespace is missing.
            if is_exact or (not scope_exists and "::" in unknown.written):
                return name, header
    return None


def _is_standard(name: str) -> bool:
    header = header_of(name)
    return header is not None and header.library != "cuda"


def _is_available(name: str, header: Header, unknown: Unknown, error: Diagnostic, build: Build) -> bool:
    """Whether the release in use has a library's name, for this compiler. If not, the topic `names` tells why."""
    if name.startswith("std::") or not (entry := lookup(name)):
        return True
    if entry.compiler == "nvcc" and error.tool != "cudafe++" and entry.library in ("runtime", "cub"):
        return False
    release = release_in_use(entry.series, build)
    if (file := lookup_header(header.name)) and file.is_in(release) is False:
        return False
    if release and release > entry.releases[-1]:
        release = entry.releases[-1]
    is_older = release is not None and release < entry.releases[0]
    is_there = entry.marks[0] == PRESENT if is_older else entry.is_in(release)
    return bool(is_there) and not is_projects(unknown, build.unit)


def _unless_older(names: list[str], build: Build) -> str:
    """The index does not know what its first release added."""
    entry = next(filter(None, (lookup(name) for name in names if "std::" not in name[:5])), None)
    if not entry or entry.kind == "namespace" or entry.series == "torch" or entry.is_ancient:
        return ""
    release, first = release_in_use(entry.series, build), entry.releases[0]
    if (release and release >= first) or (not release and build.unit.files and entry.series == "cuda"):
        return ""
    return f" If it is included, {entry.product} is too old for the name: {first} has it."


def _is_meant(unknown: Unknown, header: Header, span: Span | None, error: Diagnostic, build: Build) -> bool:
    """Whether the library's name is meant, and its header would provide it."""
    dialect = (build.command.standard if build.command else None) or 2017
    if header.dialect > dialect or (header.library == "posix" and "\\" in str(error.file)):
        return False
    if "incomplete" in error.message and header.library in ("c", "posix"):
        return False
    if header.name == "cuda_runtime.h" and (error.tool == "cudafe++" or (span and "__global__" in span.source.code)):
        return False
    if unknown.written in _SPECIFIERS:  # cuda-in-cpp-file tells whether the file needs nvcc
        return False
    if "::" in unknown.written:
        return True
    if is_users(unknown.written, build.unit):
        return False
    if not span or (header.library != "c++" and unknown.written not in ("half", "free", "exit", "round", "log")):
        return True
    # Such a word as `count` or `half` is more often a variable that was never declared.
    following = span.source.code[span.end : span.end + 80]
    return unknown.written in _STREAMS or bool(re.match(r"\s*(\(|<[^<=]|::|>|\)\s*[\w(]|[*&]*\s*[A-Za-z_])", following))


def _include(by_header: dict[str, Missing], wanted: str, for_c: bool, build: Build) -> Fix:
    merged: dict[int, Edit] = {}
    assumptions: list[str] = []
    for header, missing in by_header.items():
        assert missing.span
        library = missing.header.library
        is_portable = library == "c" or (library == "c++" and not for_c)
        part = include_proposal(f"include {header}", missing.span, header, build.unit, portable=is_portable)
        assumptions += part.assumptions
        for edit in part.edits:
            earlier = merged.get(edit.start)
            text = earlier.text.removesuffix("\n") + edit.text if earlier else edit.text
            merged[edit.start] = edit._replace(text=text)
    return proposal(f"include {wanted}", list(merged.values()), assumes=assumptions)


@rule('identifier "M_')
def math_constant(error: Diagnostic, build: Build) -> Finding | None:
    name = next((it.written for it in unknown_names(error, build)), "")
    if not re.fullmatch(_MATH_CONSTANT, name):
        return None
    description = "define _USE_MATH_DEFINES on the command line"
    return Finding(
        f"`{name}` needs <cmath> with _USE_MATH_DEFINES",
        "MSVC's <cmath> defines these constants only if _USE_MATH_DEFINES is set. nvcc includes that header before "
        "the first line of a .cu file, so a #define in the source comes too late.",
        fixes=[proposal(description, flags=[FlagEdit.add("-D_USE_MATH_DEFINES")])],
        cause="_USE_MATH_DEFINES",
    )


@rule(*PHRASES, last_resort=True)
def own_header(error: Diagnostic, build: Build) -> Finding | None:
    unknown = _own_candidates(build).get(error)
    if not unknown or not unknown.site or not (span := unknown.span(build.unit)):
        return None
    function = unknown.site.function
    declared = own_declaration(unknown.meanings, function.scope if function else scope_at(unknown.site), build.unit)
    if not declared:
        return None
    use = at_file_scope(span, build.unit)
    header = spelling_of(declared.source.path, use.source.path, build.unit)
    if header.startswith('"..') and len(unknown.last) < 6:  # a short name in a far folder is a coincidence
        return None
    later = [it for it in follow_ons([error], build) if it is not error]
    fix = include_proposal(f"include {header}", use, header, build.unit)
    fix = fix.assuming(f"its `{unknown.last}` is the one that you mean")
    return Finding(
        f"`{unknown.written}` is declared in {Path(header[1:-1]).name}, which is not included",
        f"Of this project's headers, only {build.project.name_of(declared.source.path)} declares it.",
        [Label(span, "not declared here"), Label(declared, "declared here")],
        [fix],
        cause=(use.source.path, declared.source.path),
        diagnostics=later,
        follow_ons=list(later),
    )


@rule("missing binary operator before token", last_resort=True)
def macro_in_condition(error: Diagnostic, build: Build) -> Finding | None:
    """In an `#if`, an unknown name counts as 0, and so its arguments are what the preprocessor rejects."""
    site = build.site(error)
    if not site or is_installed(str(error.file), build.cwd):
        return None
    called = (it for it in site.matches(_CALLED_IN_CONDITION) if not _is_defined_before(it, build.unit))
    if not (use := next(called, None)) or not (declared := _macro_in_header(use, build.unit)):
        return None
    header = spelling_of(declared.source.path, use.source.path, build.unit)
    fix = include_proposal(f"include {header}", use, header, build.unit)
    fix = fix.assuming(f"its `{use.text}` is the one that you mean")
    return Finding(
        f"the macro `{use.text}` is defined in {declared.source.path.name}, which is not included before it",
        "In an #if, a name that is no macro counts as 0, and cannot take arguments.",
        [Label(use, "not defined here"), Label(declared, "defined here")],
        [fix],
        cause=(use.source.path, declared.source.path),
    )


def _is_defined_before(use: Span, unit: Unit) -> bool:
    if not (definitions := unit.macros.get(use.text)):
        return unit.is_macro(use.text)
    return any(unit.position(it.span) < unit.position(use) for it in definitions)


def _macro_in_header(use: Span, unit: Unit) -> Span | None:
    """Its definition in one header, which the unit includes too late or not at all."""
    if not (later := unit.macros.get(use.text)):
        declared = own_declaration((use.text,), (), unit)
        return declared if declared and directive_at(declared) else None
    source = later[0].span.source
    if not source.is_header or source is use.source or any(it.span.source is not source for it in later):
        return None
    return later[0].span.words(use.text)[0]


@lru_cache(maxsize=16)
def _own_candidates(build: Build) -> dict[Diagnostic, Unknown]:
    """The errors whose names are worth a search of the project."""
    found = {error: names[0] for error in build.diagnostics if len(names := unknown_names(error, build)) == 1}
    found = {
        error: it for error, it in found.items() if it.site and len(it.last) > 2 and not _is_standard(it.meanings[0])
    }
    written = dict.fromkeys(it.written for it in found.values())
    searched = [name for name in written if not is_users(name, build.unit)][:MAX_SEARCHES]
    return {error: it for error, it in found.items() if it.written in searched}
