"""What an unknown name may be, other than the library's."""

from __future__ import annotations

import re

from nvwrap.rules.common.slips import own_name_near
from nvwrap.rules.common.wording import listed
from nvwrap.rules.cuda_api._header_table import header_of, is_standard_header
from nvwrap.source.conditionals import conditions_around
from nvwrap.source.declarations import Entity, Function, function_at
from nvwrap.source.file import Span
from nvwrap.source.math_names import is_math
from nvwrap.source.mentions import meanings_in
from nvwrap.source.namespaces import opened_namespaces, unaliased, usings_at
from nvwrap.source.preprocessor import Include, directive_at, directives, includes, macros_in
from nvwrap.source.syntax import node_at
from nvwrap.source.unit import Unit
from nvwrap.toolchain.names import lookup, lookup_header

_RESEMBLANCE = 0.66  # of difflib's ratio, which `half` and `halve` reach
# Any other, such as SIZE_MAX or BUFSIZ, is as good a name for a program's own setting.
_UNMISTAKABLE_MACROS = (
    r"(?:FLT|L?DBL)_\w+|U?(?:INT\d*|LLONG)_(?:MAX|MIN|C)|NULL|FILE|EXIT_(?:SUCCESS|FAILURE)|PRI\w+|CLOCKS_PER_SEC"
    r"|SEEK_(?:SET|CUR|END)"
)
_USUAL_PLACES = {  # what stands before a library's object
    **dict.fromkeys(("stdin", "stdout", "stderr"), r"\b(?:v?fprintf|fscanf|fflush|setv?buf)\s*\(\s*$"),
    **dict.fromkeys(("cin", "cout", "cerr", "clog"), r"(?:[;{}):]|\belse)\s*$"),
    "endl": r"<<\s*$",
    "errno": r"\bstrerror\s*\(\s*$",
}
_PREFIXED = r"__|cu[A-Z]|cu(da|blas|fft|rand|sparse|solver|dnn)|CU|nv|NV|npp|nccl"


def assumed_of_name(name: str, use: Span, unit: Unit) -> str | None:
    written = name.rpartition("::")[2]
    if include := _included_under_an_if(name, unit):
        return f"this code is also meant for the builds that skip {include.name} at {include.span.place}"
    if other := _with_another_namespace(name, unit):
        return f"`{name}` is meant, and not `{other.code}` as at {other.place}"
    if _is_uncalled_algorithm(name, use):
        return f"`{name}`, which is not called at {use.place}, is no slip for another name"
    is_qualified = use.source.code[: use.start].rstrip().endswith("::") or use.text != written
    if is_qualified and name.startswith("std::"):
        extension = _own_meaning(written, unit, in_std=True) or _specialization_by_macro(written, unit)
        return f"`{name}` does not need what {extension.place} adds to it" if extension else None
    if near := own_name_near(written, unit):
        return f"`{written}` is no slip for your `{near}`"
    if rival := _own_meaning(written, unit):
        return f"the library's `{written}` is meant, and not that of {rival.place}"
    return None if is_qualified else _assumed_of_unqualified(name, use, unit)


def _is_uncalled_algorithm(name: str, use: Span) -> bool:
    """As in `std::count << n`."""
    header = header_of(name)
    if not header or header.name not in ("algorithm", "numeric") or use.source.line(use.line).words("using"):
        return False
    return not re.match(r"(?:::\w+)*\s*(?:\(|<(?![<=]))", use.source.code[use.end : use.end + 80])


def _assumed_of_unqualified(name: str, use: Span, unit: Unit) -> str | None:
    written = name.rpartition("::")[2]
    is_prefixed = re.match(_PREFIXED, written)
    if not is_prefixed and (near := _resembling(written, use, unit)):
        return f"`{written}` is no slip for your `{near}`"
    if written.isupper() and not is_prefixed and not re.fullmatch(_UNMISTAKABLE_MACROS, written):
        return f"the library's `{written}` is meant, and not a constant of your own"
    if (header := header_of(name)) and header.name == "cuda.h" and not unit.words("cuInit"):
        return f"the driver's `{written}` is meant, and not its like in the runtime, though nothing here calls `cuInit`"
    if _may_be_variable(use):
        return f"`{written}` is not meant to be a variable of your own"
    if listing := _listed_for_a_macro(written, unit):
        return f"the library's `{written}` is meant, and not one that a macro makes at {listing.place}"
    if member := next((it for it in unit.words(written) if it.is_called and _is_selected(it)), None):
        return f"the library's `{written}` is meant, and not the member that {member.place} calls"
    if _may_be_inherited(use):
        return f"`{written}` is no member of a base class, which needs `this->` in a template"
    return _assumed_of_bare_name(name, use, unit)


def _is_selected(name: Span) -> bool:
    return name.source.code.endswith((".", "->"), 0, name.start)


def _may_be_variable(use: Span) -> bool:
    """An everyday word such as `abort` or `fixed` compiles as a value too, once it is a library's."""
    if re.match(r"\s*=(?!=)", use.source.code[use.end : use.end + 20]):
        return True
    if not use.text.islower() or use.text.endswith("_t") or re.match(_PREFIXED, use.text) or use.is_called:
        return False
    before = use.source.code[max(use.start - 200, 0) : use.start]
    if usual := _USUAL_PLACES.get(use.text):
        return not re.search(usual, before)
    return node_at(use).type not in ("type_identifier", "namespace_identifier")


def _included_under_an_if(name: str, unit: Unit) -> Include | None:
    """Code for that branch may compile in the others too, once it has the header, and convert their values."""
    if not (header := header_of(name)):
        return None
    for include in (it for source in unit.files for it in includes(source) if conditions_around(it.span)):
        may_bring_it = header.library == "cuda" and (include.quoted or lookup_header(include.name))
        if f"<{include.name}>" in header.spellings or (may_bring_it and unit.is_dead(include.span)):
            return include
    return None


def _with_another_namespace(name: str, unit: Unit) -> Span | None:
    written = name.rpartition("::")[2]
    qualified = (span for source in unit.files for span in source.whole.matches(rf"\b(?:\w+::)+{written}\b"))
    meant = (name, f"std::{name}")
    return next((it for it in qualified if unaliased(it.code, unit) not in meant), None)


def _listed_for_a_macro(name: str, unit: Unit) -> Span | None:
    """As in `X(NAME, "text")`, of which a header may make an enumerator."""
    headers = (it for it in unit.project.mentioning(name) if it.is_header)
    rows = (row for it in headers for row in it.whole.matches(rf"\b[A-Z]\w*\(\s*{name}\s*[,)]"))
    return next((row for row in rows if directive_at(row) or not function_at(row)), None)


def _may_be_inherited(use: Span) -> bool:
    function = function_at(use)
    if not function or not function.node.enclosing("template_declaration"):
        return False
    return bool(function.owner.bases) if function.owner else len(function.name_node.path) > 1


def _resembling(name: str, use: Span, unit: Unit) -> str | None:
    """An everyday word is easily written for another, as `rand` for `frand`."""
    names = _own_callables(unit) if use.is_called else [it.name for it in unit.all(Entity)]
    own = {it.lower(): it for it in [*unit.macros, *names] if it != name and len(it) > 2}
    if not own:
        return None
    from difflib import get_close_matches

    ends_so = [it for it in own if it.endswith(name.lower())]
    return next((own[it] for it in [*ends_so, *get_close_matches(name.lower(), own, 1, _RESEMBLANCE)]), None)


def _own_callables(unit: Unit) -> list[str]:
    """With the variables that are called, such as a lambda or a pointer to a function."""
    called = {name for source in unit.files for name in re.findall(r"(\w+)\)?\s*\(", source.code)}
    return [it.name for it in unit.all(Entity) if isinstance(it, Function) or it.name in called]


def _own_meaning(name: str, unit: Unit, *, in_std: bool = False) -> Span | None:
    """Where any file of the project declares the name outside a class or a function, or a directive tests it."""
    for source in unit.project.mentioning(name):
        spans = meanings_in(source, name, lambda it: it.is_at_namespace_scope and ("std" in it.scope or not in_std))
        if not in_std:
            spans += source.whole.matches(rf"\busing\s+(?!(?:::)?std::{name}\b)[\w:]*::{name}\s*;")
        tests = (it for it in directives(source) if it.keyword in ("if", "elif", "ifdef", "ifndef", "undef"))
        spans += [it.span for it in tests if it.argument.words(name)]
        if spans:
            return spans[0]
    return None


def _specialization_by_macro(name: str, unit: Unit) -> Span | None:
    macros = (it for source in unit.project.mentioning(name) for it in macros_in(source))
    return next((it.span for it in macros if it.body.words(name) and it.body.words("template")), None)


def assumed_of_releases(name: str, header: str) -> str | None:
    """An older toolkit may get the name in passing, and lack the header that has it now."""
    entry, file = lookup(name), lookup_header(header)
    if not entry or not file:
        return None
    lacking = [it for it in entry.releases if entry.is_in(it) and file.is_in(it) is False]
    return f"this is not also built with {entry.product} {lacking[-1]}, which has no <{header}>" if lacking else None


def _assumed_of_bare_name(name: str, use: Span, unit: Unit) -> str | None:
    """Many libraries have a `vector`, a `half` or a `sqrt`, and Windows has its own header for `mkdir`."""
    written = name.rpartition("::")[2]
    if is_math(written) and not any(it.namespace == "std" for it in usings_at(use, unit)):
        return f"`{written}` may take a double, since only `std::{written}` is sure to keep a float"
    header = header_of(written)
    is_of_c = header is not None and header.library == "c"
    if header and header.library == "posix" and header.name != "omp.h":
        return f"this is not also built for Windows, which may lack <{header.name}>"
    if re.match(_PREFIXED, written) or is_of_c:
        return None
    if use.is_called and not is_math(written) and not written.startswith("omp_"):
        return f"`{name}` is meant, and not another function of that name"
    return _assumed_of_other_libraries(name, unit)


def _assumed_of_other_libraries(name: str, unit: Unit) -> str | None:
    if len(namespaces := opened_namespaces(unit)) > 1 and "::" in name:
        return f"`{name}` is meant, though {listed(namespaces)} are all in use"
    if include := next((it for source in unit.files for it in includes(source) if _is_foreign(it, unit)), None):
        return f"`{name.rpartition('::')[2]}` is not meant to be a name of {include.name}"
    return None


def _is_foreign(include: Include, unit: Unit) -> bool:
    """Neither the user's, the system's nor the toolkit's."""
    if header := unit.header(include):
        return not unit.project.owns(header.path)
    return not is_standard_header(include.name) and not lookup_header(include.name)
