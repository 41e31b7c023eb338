"""Which header to include, and how to spell its name. `rules/edits.py` says where the line goes."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from pathlib import Path

from nvwrap.rules.edits import include_for
from nvwrap.rules.model import Fix, proposal
from nvwrap.source.conditionals import conditions_around, include_guard
from nvwrap.source.declarations import Entity, Enumerator, Variable, entities_in
from nvwrap.source.file import Edit, SourceFile, Span
from nvwrap.source.inclusion import is_included_by_c
from nvwrap.source.mentions import calls_around, expansions_of
from nvwrap.source.paths import path_from
from nvwrap.source.preprocessor import Directive, directive_at, directives, macros_in
from nvwrap.source.project import Project
from nvwrap.source.unit import Unit

# The name of a macro that tells a library's header what to declare. A standard header may test only reserved ones.
_STANDARD_SETTING = r"(NDEBUG|_[A-Z_]\w*)\b(?!\()"
_LIBRARY_SETTING = (
    rf"{_STANDARD_SETTING}|(QUALIFIERS|(CU[A-Z]*|CCCL|LIBCUDACXX|THRUST|NV[A-Z]*|TORCH|AT|C10)_\w+)\b(?!\()"
)
_NOT_C = r"::|\b(?:class|namespace|template|constexpr|using|__(?:global|device|host|constant)__)\b|#\s*include\s*<\w+>"
_SETTING = rf"\w+$|{_LIBRARY_SETTING}"  # one with no value may be such a macro too


def include_proposal(description: str, use: Span, header: str, unit: Unit, *, portable: bool = False) -> Fix:
    placed = include_for(use, header, portable=portable)
    assumption = f"builds that skip this code can find {header} too" if placed.widens else None
    is_in_macro = (directive := directive_at(use)) is not None and directive.keyword == "define"
    needs_toolkit = not portable and (is_in_macro or use.source.path.suffix not in (".cu", ".cuh"))
    # Only a unit that expands the macro has the header already. <cassert> takes effect each time, and <iostream> adds
    # an object that needs the C++ library.
    is_new_to_includers = use.source.is_header and (is_in_macro or "assert" in header or header == "<iostream>")
    if not assumption and (needs_toolkit or is_new_to_includers or may_be_skipped(use, unit)):
        assumption = f"every build that reads {use.source.path.name} can use {header}"
    missed = _settings_missed(use, header, placed.edits, unit, _STANDARD_SETTING if portable else _SETTING)
    too_early = _assumed_of_start_up(use, unit) if header == "<iostream>" else None
    return proposal(description, placed.edits, assumes=[assumption, *missed, too_early])


def _assumed_of_start_up(use: Span, unit: Unit) -> str | None:
    """<iostream> may set its streams up through an object of its own, which is made after those above it."""
    for variable in unit.all(Variable):
        if variable.source is not use.source and _may_run_code_at_start_up(variable):
            return f"making `{variable.name}` at {variable.name_node.place} prints nothing before <iostream> is ready"
    return None


def _may_run_code_at_start_up(variable: Variable) -> bool:
    if not variable.is_at_namespace_scope or variable.memory_space or variable.specifiers & {"extern", "constexpr"}:
        return False
    return not variable.value or "(" in variable.value.code or "{" in variable.value.code


def may_be_skipped(use: Span, unit: Unit) -> bool:
    """Whether only some configurations compile it, or an expansion of the macro that holds it."""
    return any(_is_conditional(it, unit) for it in [use, *expansions_of(use, unit)])


def _is_conditional(use: Span, unit: Unit) -> bool:
    """NDEBUG takes an assertion's argument away, and a macro that depends on the flags may do the like."""
    takers = calls_around(use)
    may_be_dropped = any(unit.is_macro(it) and unit.is_configurable(it) for it in takers)
    return may_be_dropped or "assert" in takers or bool(conditions_around(use))


def _settings_missed(use: Span, header: str, edits: Sequence[Edit], unit: Unit, pattern: str) -> Iterator[str]:
    """A macro such as NDEBUG tells a header what to declare, but only from above it."""
    start = min((edit.start for edit in edits), default=use.start)
    first, last = unit.position(Span(use.source, start, start)), unit.position(use)
    for source in unit.files:
        for directive in _settings(source, pattern):
            if first <= unit.position(directive.span) < last and not _ends_own_macro(directive):
                name = directive.argument.code.split()[0]
                place = f"on line {directive.span.line}" if source is use.source else f"at {directive.span.place}"
                yield f"{header} may come before the `#{directive.keyword} {name}` {place}"


def _ends_own_macro(directive: Directive) -> bool:
    """Its `#define` is judged in its place."""
    name = directive.argument.code.strip()
    earlier = (it for it in macros_in(directive.span.source) if it.span.start < directive.span.start)
    is_own = not re.match(_LIBRARY_SETTING, name) and any(it.name == name for it in earlier)
    return directive.keyword == "undef" and is_own


def library_settings(source: SourceFile, *, only_standard: bool = False) -> Iterator[Directive]:
    return _settings(source, _STANDARD_SETTING if only_standard else _LIBRARY_SETTING)


def _settings(source: SourceFile, pattern: str) -> Iterator[Directive]:
    """Its `#define`s and `#undef`s of such macros, less the include guard."""
    guard = include_guard(source)
    for directive in (it for it in directives(source) if it.keyword in ("define", "undef")):
        setting = re.match(pattern, directive.argument.code.strip())
        if setting and not (guard and guard.argument.words(setting[0])):
            yield directive


def is_read_as_c(source: SourceFile, unit: Unit) -> bool:
    if not source.is_header:
        return source.path.suffix == ".c"
    may_be_c = source.path.suffix == ".h" and not re.search(_NOT_C, source.code)
    asks_for_language = any(it.argument.words("__cplusplus") for it in directives(source))
    return may_be_c or asks_for_language or is_included_by_c(source, unit)


def own_declaration(meanings: tuple[str, ...], around: tuple[str, ...], unit: Unit) -> Span | None:
    """Where the one header of the project that declares a name does so, if the unit does not include it."""
    found = _own_declarations(meanings, around, unit)
    reachable = [it for it in found if _on_path(it.source.path, unit.include_folders)]
    candidates = found if len(found) == 1 else reachable
    return candidates[0] if len(candidates) == 1 else None


def _own_declarations(meanings: tuple[str, ...], around: tuple[str, ...], unit: Unit) -> list[Span]:
    """One for each header that the unit does not include."""
    name = meanings[0].rpartition("::")[2]
    wanted = {"::".join([*around[:depth], it]) for it in meanings for depth in range(len(around) + 1)}
    found: list[Span] = []
    for source in unit.project.mentioning(name):
        if source.is_header and source not in unit.files:
            spans = [it.span.words(name)[0] for it in macros_in(source) if it.name == name and name in wanted]
            spans += [it.name_node for it in entities_in(source) if it.name == name and _is_public(it, wanted)]
            found += spans[:1]
    return found


def _is_public(entity: Entity, wanted: set[str]) -> bool:
    if isinstance(entity, Enumerator) and (enum := entity.node.enclosing("enum_specifier")) and enum.words("class"):
        return False
    return entity.qualified in wanted and entity.is_at_namespace_scope


def _on_path(header: Path, folders: Iterable[Path]) -> str | None:
    names = [header.relative_to(real).as_posix() for it in folders if header.is_relative_to(real := it.resolve())]
    return min(names, key=len, default=None)


def spelling_of(header: Path, user: Path, unit: Unit) -> str:
    """How a file names one of the project's headers: from its own folder or the include path, if it can."""
    name = _on_path(header, [user.parent, *unit.include_folders])
    return f'"{name or Path(path_from(user.parent, header)).as_posix()}"'


@lru_cache(maxsize=16)
def macros_of_builds(project: Project) -> frozenset[str]:
    """After a -D, in CMake's definitions, or as a `NAME=value` among the words of a list."""
    text = "\n".join(it.text for it in project.build_files)
    names = {*re.findall(r"(?<!\w)-D\s*(\w+)", text), *re.findall(r"\S[ \t]+([A-Z]\w+)=", text)}
    for arguments in re.findall(r"(?i)_definitions\b([^)]*)\)", text):
        names |= set(re.findall(r"(?<![\w{])[A-Z]\w+", arguments)) - {"PRIVATE", "PUBLIC", "INTERFACE"}
    return frozenset(names)
