"""Signs that a unit lacks another header too, whose absence no error would show once this one is there."""

from __future__ import annotations

import re

from nvwrap.rules.build import Build
from nvwrap.rules.common.unknown_names import unknown_names
from nvwrap.rules.cuda_api._header_table import is_standard_header
from nvwrap.source.conditionals import conditions_around
from nvwrap.source.file import HEADER_SUFFIXES
from nvwrap.source.namespaces import usings_at
from nvwrap.source.preprocessor import includes
from nvwrap.source.unit import Unit
from nvwrap.toolchain.names import lookup_header

_PROGRAM_IN_BUILD = r"(?m)(?:^(?=\w+ *:)|= *(?=\w+ *$)|-o +|add_executable *\( *)(\w+)"
_OF_WINDOWS = ("windows.h", "Windows.h", "direct.h", "io.h", "process.h", "intrin.h")


def assumed_of_other_builds(unit: Unit) -> str | None:
    """A header that only another build reads may redefine what the new one declares, as mex.h does `printf`."""
    for include in (it for source in unit.files for it in includes(source) if conditions_around(it.span)):
        is_known = is_standard_header(include.name) or include.name in _OF_WINDOWS or lookup_header(include.name)
        if not is_known:
            return f"the new header suits the builds with and without {include.name}, at {include.span.place}"
    return None


def assumed_of_abs(build: Build) -> str | None:
    """Many a header declares C's `abs(int)` in passing, after which a call with a fraction compiles and truncates."""
    for error in build.saying("abs"):
        for unknown in (it for it in unknown_names(error, build) if it.written == "abs"):
            use = unknown.span(build.unit)
            if use and not any(it.namespace == "std" for it in usings_at(use, build.unit)):
                return f"the `abs` at {use.place} is given an integer, since only `std::abs` takes a fraction"
    return None


def assumed_of_implicit_calls(unit: Unit) -> str | None:
    """C only warns of these, and not where it has lost its place. Their header may be the one that is missing."""
    is_c = any(it.path.suffix == ".c" for it in unit.files)
    return "each function that it calls is declared, or C takes the result for an `int`" if is_c else None


def assumed_of_outputs(build: Build) -> str | None:
    """`nvcc -I. queue.cu -o queue` finds its own program for <queue> the next time. Any header may include that."""
    if not build.unit.include_folders:
        return None
    outputs = build.command.outputs if build.command else []
    programs = {it.stem for it in [*outputs, *build.project.paths] if it.suffix not in HEADER_SUFFIXES}
    programs |= {name for it in build.project.build_files for name in re.findall(_PROGRAM_IN_BUILD, it.text)}
    hidden = next(filter(is_standard_header, sorted(programs)), None)
    return f"no program named `{hidden}` will lie on the include path, and hide <{hidden}>" if hidden else None
