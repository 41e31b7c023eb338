"""What a piece of code names, directly or through macros and declarations."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import lru_cache

from nvwrap.source.declarations import Alias, Class, Function, Variable
from nvwrap.source.file import Span
from nvwrap.source.preprocessor import Macro
from nvwrap.source.unit import Unit


def macros_used(region: Span, unit: Unit) -> Iterator[tuple[Span, Macro]]:
    """Each macro that a piece of code expands, directly or not, with the place where the expansion starts."""
    for word in region.matches(r"\b[A-Za-z_]\w*"):
        names = [word.text] if word.text in unit.macros else []
        for name in names:
            for macro in unit.macros[name]:
                yield word, macro
                inner = dict.fromkeys(re.findall(r"\w+", macro.body.code))
                names += [it for it in inner if it in unit.macros and it not in names]


@lru_cache(maxsize=8192)
def names_around(code: Span, unit: Unit) -> frozenset[str]:
    """The words of some code, and those that declare their types: every type that a template could be given there."""
    names = list(dict.fromkeys(re.findall(r"\b[A-Za-z_]\w*", code.code)))
    seen = set(names)
    for name in names:
        new = _declaring_words(name, unit) - seen
        names += new
        seen |= new
    return frozenset(seen)


@lru_cache(maxsize=65536)
def _declaring_words(name: str, unit: Unit) -> frozenset[str]:
    spans: list[Span] = [macro.body for macro in unit.macros.get(name, ())]
    for owner in unit.named(name, Class):
        spans += [*owner.bases, *(field.head for field in owner.fields)]
    for variable in unit.named(name, Variable):
        if isinstance(variable, Alias):
            spans.append(variable.node)
        elif not (variable.is_local or variable.is_parameter or variable.owner):
            spans.append(variable.head)
    spans += [function.head for function in unit.named(name, Function)]
    return frozenset(word for span in spans for word in re.findall(r"\b[A-Za-z_]\w*", span.code))
