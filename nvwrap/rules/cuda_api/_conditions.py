"""An `#if` takes an undefined macro for 0 without a word. So the unknown name may be the only sign of a lost header
or flag, unless each macro that the unit tests is accounted for.
"""

from __future__ import annotations

import re
from collections.abc import Collection

from nvwrap.rules.common.includes import macros_of_builds
from nvwrap.rules.cuda_api._header_table import Header, header_of
from nvwrap.rules.edits import is_included
from nvwrap.source.conditionals import Conditional, conditionals_in
from nvwrap.source.file import Span
from nvwrap.source.mentions import macros_reached
from nvwrap.source.preprocessor import directive_at, macros_in
from nvwrap.source.unit import Unit

_QUERY = r"__has_\w+\s*\([^)]*\)"  # its argument is no macro
_OF_THE_LANGUAGE = r"defined|not|and|or|true|false|__has_\w+|__cplusplus"
_OF_THE_PLATFORM = (
    r"_*WIN(?:32|64)_*|_MSC_VER|__(?:GNUC|GNUC_MINOR|clang|linux|unix|APPLE|MACH|CYGWIN|MINGW32|x86_64|aarch64)__"
)
_OF_NVCC = r"__CUDA_ARCH__|__CUDACC\w*|__NVCC__"
_ONLY_SPECIFIERS = r"(?:[\s\\]|static|inline|__(?:host|device|global|forceinline|noinline|restrict)__)*"
_OF_DEBUGGING = r"N?_?DEBUG|VERBOSE"


def assumed_of_conditions(added: Collection[Header], unit: Unit, *, is_cuda: bool) -> str | None:
    for conditional in (it for source in unit.files for it in conditionals_in(source)):
        for word in _tested_by(conditional, unit):
            if header := header_of(word.text):
                is_given = header in added or (header.name == "cuda_runtime.h" and is_cuda)
                if not is_given and not any(is_included(it, word, unit, for_certain=False) for it in header.spellings):
                    return f"`{word.text}` at {word.place} does not need <{header.name}>"
            elif re.fullmatch(_OF_NVCC, word.text):
                if not is_cuda and _holds_code(conditional):
                    return f"this is not meant to be compiled as CUDA, which {word.place} tests"
            elif not _is_accounted_for(word.text, unit):
                return f"`{word.text}` at {word.place} is meant to be undefined, and lacks no header or flag"
    return None


def _tested_by(conditional: Conditional, unit: Unit) -> list[Span]:
    """The names that are no macros of the unit's or the call's, by way of those that are."""
    tests = [it.argument for it in conditional.branches]
    bodies = [it.body for test in tests for it in macros_reached(test.code, unit) if not it.parameters]
    words = (word for text in [*tests, *bodies] for word in text.matches(rf"{_QUERY}|\b[A-Za-z_]\w*"))
    return [it for it in words if it.text.isidentifier() and not unit.is_macro(it.text)]


def _is_accounted_for(macro: str, unit: Unit) -> bool:
    if re.fullmatch(f"{_OF_THE_LANGUAGE}|{_OF_THE_PLATFORM}|{_OF_DEBUGGING}", macro):
        return True
    return macro in macros_of_builds(unit.project)


def _holds_code(conditional: Conditional) -> bool:
    """More than directives, or a macro that is more than a `HOST_DEVICE`: it may choose a type or an alignment."""
    macros = (it for it in macros_in(conditional.span.source) if it.span in conditional.span)
    if not all(re.fullmatch(_ONLY_SPECIFIERS, it.body.code) for it in macros):
        return True
    return not all(map(directive_at, conditional.span.matches(r"(?m)\S.*")))
