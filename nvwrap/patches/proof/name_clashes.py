"""Where the names that a new header declares meet the user's."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from collections.abc import Set as AbstractSet
from pathlib import Path

from nvwrap.patches.proof.ruling import Ruling, unchecked
from nvwrap.rules.common.includes import macros_of_builds, may_be_skipped
from nvwrap.source.conditionals import conditions_around, include_guard
from nvwrap.source.declarations import Class, Entity, Function
from nvwrap.source.file import SourceFile, code_of
from nvwrap.source.math_names import is_math
from nvwrap.source.namespaces import opened_namespaces, usings
from nvwrap.source.preprocessor import directives, macros_in
from nvwrap.source.syntax import Node, tree_of
from nvwrap.source.unit import Unit
from nvwrap.toolchain.generated import read_text
from nvwrap.toolchain.passes import Pass
from nvwrap.toolchain.preprocessed import Preprocessed

_DECLARED_TYPE = r"\b(?:class|struct|using|concept|namespace)\s+(\w+)"
_ALSO_GLOBAL = ("min", "max")  # CUDA's convert their arguments, and the templates of `std` do not
_TESTS = ("if", "ifdef", "ifndef", "elif")


def new_overloads(before: Pass, after: Pass, wanted: AbstractSet[str], unit: Unit) -> Iterator[Ruling]:
    """A new header's function may fit a call better than the one that it reached. `wanted` are the names it is for."""
    old, new = before.preprocessed, after.preprocessed
    # A launch of anything but the kernel does not compile.
    functions = (it for it in [*old.unit.all(Function), *unit.all(Function)] if not it.is_kernel)
    own = {it.name for it in [*functions, *unit.all(Class)] if not it.owner or "friend" in it.specifiers}
    gained = new.library_calls - old.library_calls
    for name in sorted(own & gained.keys()):
        yield unchecked(f"a new header may overload your `{name}`")
    code = "\n".join([*(text for _, text in old.rows), *(it.code for it in unit.files)])  # dead branches too
    called = set(re.findall(r"(?<![\w.])(?<!->)(?<!\w::)(\w+)\s*\(", code)).difference(wanted)
    if not before.has_front_end:  # nvcc has included all of the math functions already
        for name in filter(is_math, sorted(called & gained.keys())):
            yield unchecked(f"a new header may overload `{name}`")
    if opened_namespaces(unit):
        for name in sorted(called.intersection(gained, _ALSO_GLOBAL)):
            yield unchecked(f"a `using` may bring a new header's `{name}` to your calls")
    for path in (it for it in _new_headers(old, new) if it.suffix == ".h"):
        # The C++ library's <math.h> and <stdlib.h> bring its overloads into the global namespace.
        for name in sorted(called.intersection(re.findall(r"(?m)^\s*using std::(\w+);", read_text(path)))):
            yield unchecked(f"<{path.name}> brings more overloads of `{name}`")


def clashes(before: Preprocessed, after: Preprocessed, wanted: AbstractSet[str], unit: Unit) -> Iterator[Ruling]:
    """The user's names that a new header has too. The compile shows a clash only in the branches that it reads."""
    texts = [code_of(read_text(path)) for path in _new_headers(before, after)]
    their_macros = _all_of(r"(?m)^\s*#\s*(?:define|undef)\s+(\w+)", texts)
    yield from _with_own_macros(texts, unit)
    in_their_code = _all_of(r"\b[A-Z]\w*", [re.sub(r"(?m)^\s*#.*", "", it) for it in texts])
    for name in sorted((tested_names(unit) - wanted) & (their_macros | in_their_code)):
        if not before.words[name]:
            yield unchecked(f"a new header has `{name}`, which a condition of yours tests")
    yield from _tested_by_libraries(their_macros, before, unit)
    yield from _in_skipped_code(their_macros, before, after, unit)
    yield from _in_other_dialects(texts, before, after, unit)


def _all_of(pattern: str, texts: list[str]) -> set[str]:
    return {found for text in texts for found in re.findall(pattern, text)}


def _with_own_macros(texts: list[str], unit: Unit) -> Iterator[Ruling]:
    undefined = (it for it in macros_of_builds(unit.project) if not unit.is_macro(it))
    of_other_builds = {it for it in undefined if not it.startswith(("_", "NDEBUG"))}
    for name in sorted(_all_of(r"(?<![\w.])[A-Za-z_]\w*", texts) & {*unit.macros, *of_other_builds}):
        yield unchecked(f"a new header has `{name}`, which is a macro of yours")


def _tested_by_libraries(their_macros: set[str], before: Preprocessed, unit: Unit) -> Iterator[Ruling]:
    paths = sorted(before.own_files - {it.path for it in unit.files})
    for library in filter(None, map(unit.project.read, paths)):
        for name in sorted(_tested_in(library) & (their_macros - {it.name for it in macros_in(library)})):
            yield unchecked(f"a new header defines `{name}`, which {library.path.name} tests")


def _in_skipped_code(their_macros: set[str], before: Preprocessed, after: Preprocessed, unit: Unit) -> Iterator[Ruling]:
    entities = unit.all(Entity)
    at_large = {it.name for it in entities if it.is_at_namespace_scope}
    redeclared = at_large.intersection(after.words - before.words)
    for name in sorted(redeclared | their_macros.intersection(it.name for it in entities)):
        if span := next((it for it in unit.words(name) if may_be_skipped(it, unit)), None):
            yield unchecked(f"a new header has `{name}` too, and only some builds read yours at {span.place}")
    if using := next((it for it in usings(unit) if conditions_around(it.span)), None):
        for name in sorted(redeclared):
            yield unchecked(f"a new header has `{name}` too, and {using.span.place} opens a namespace under an `#if`")


def _in_other_dialects(texts: list[str], before: Preprocessed, after: Preprocessed, unit: Unit) -> Iterator[Ruling]:
    """What the new headers' `texts` declare in the branches that this call skips."""
    written = Counter(name for text in texts for name in re.findall(r"(?<![\w.])(\w+) ?\(", text))
    in_skipped_branches = written - (after.library_calls - before.library_calls)
    skipped_types = _all_of(_DECLARED_TYPE, texts) - (after.words - before.words).keys()
    for name in sorted(_open_to_overloads(unit) & {*in_skipped_branches, *skipped_types}):
        yield unchecked(f"a new header may have `{name}` too, in another dialect")


def _open_to_overloads(unit: Unit) -> set[str]:
    """The user's names that one of a library's namespace can meet: by a `using`, or by a call's arguments."""
    entities = (it for it in unit.all(Entity) if it.is_at_namespace_scope or "friend" in it.specifiers)
    if opened_namespaces(unit):
        return {it.name for it in entities if not isinstance(it, Function) or not it.is_kernel} - {"main"}
    return {it.name for it in entities if isinstance(it, Function) and not it.is_kernel} - {"main"}


def tested_names(unit: Unit) -> set[str]:
    """The words of its conditions, less the include guards."""
    return {name for source in unit.files for name in _tested_in(source)}


def _tested_in(source: SourceFile) -> set[str]:
    tests = (it for it in directives(source) if it.keyword in _TESTS and it != include_guard(source))
    return {word for it in tests for word in re.findall(r"\w+", it.argument.code)}


def supplied_by_chance(
    unknown: AbstractSet[str], before: Preprocessed, after: Preprocessed, unit: Unit
) -> Iterator[Ruling]:
    """`unknown` are the names of errors that the fix is not for, such as a `sync` that was meant as `options.sync`."""
    # Such a one was lost only with the type that the header brings.
    own = {it.name for it in unit.all(Entity) if not it.owner and it.node.type != "field_declaration"}
    for name in sorted(unknown - own):
        if after.words[name] != before.words[name]:
            yield unchecked(f"it also declares `{name}`, which is the subject of another error")
    # This unit's own errors may not have been seen.
    gained = after.library_calls - before.library_calls
    bare = {it.text for it in tree_of(before.unit.files[0]).find("identifier") if _is_bare_value(it)}
    for name in sorted(bare.intersection(gained) - own - unknown):
        yield unchecked(f"it also declares a function `{name}`, which the unit uses as a value")


def _is_bare_value(name: Node) -> bool:
    return not name.is_called and not name.enclosing("qualified_identifier", "template_function", "sizeof_expression")


def _new_headers(before: Preprocessed, after: Preprocessed) -> list[Path]:
    paths = {it.resolve() for it in after.files.values()} - {it.resolve() for it in before.files.values()}
    return sorted(filter(Path.is_file, paths))
