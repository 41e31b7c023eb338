"""Finds the entities that a syntax tree declares."""

from __future__ import annotations

from collections.abc import Iterator

from nvwrap.source.declarations import (
    CLASSES,
    MEMORY_SPACES,
    PARAMETERS,
    Alias,
    Class,
    Entity,
    Enumerator,
    Function,
    Variable,
)
from nvwrap.source.declarators import class_name, declarator_chain
from nvwrap.source.syntax import Node

_DECLARATIONS = ("declaration", "field_declaration", "function_definition", "for_range_loop", *PARAMETERS)


def declared_in(root: Node) -> Iterator[Entity]:
    for node in root.find(*_DECLARATIONS, *CLASSES, "type_definition", "alias_declaration", "enumerator"):
        yield from _entities(node)


def _entities(node: Node) -> Iterator[Entity]:
    if node.type in CLASSES:
        if node.field("body") and (name := class_name(node)):
            yield Class(node, name, name)
    elif node.type in ("alias_declaration", "enumerator"):
        if name := node.field("name"):
            yield (Enumerator if node.type == "enumerator" else Alias)(node, name, name)
    else:
        for declarator in node.fields("declarator"):
            *wrappers, name = declarator_chain(declarator)
            if name.type.startswith("abstract") or name.start == name.end:
                continue
            variable = (Alias if node.type == "type_definition" else Variable)(node, name, declarator)
            callable_ = name.type == "operator_cast" or (wrappers and wrappers[-1].type == "function_declarator")
            is_function = callable_ and not isinstance(variable, Alias) and not _is_object(variable)
            yield Function(node, name, declarator) if is_function else variable


def _is_object(variable: Variable) -> bool:
    """`T x(a, b)` parses as a function, which a local or constant-memory name hardly is."""
    if variable.node.type != "declaration" or variable.value is None or not variable.value.children:
        return False
    only_names = all(it.type in PARAMETERS and _could_be_value(it) for it in variable.value.children)
    return only_names and (variable.is_local or variable.memory_space in MEMORY_SPACES[:3])


def _could_be_value(parameter: Node) -> bool:
    named, declarator = parameter.field("type"), parameter.field("declarator")
    unnamed = declarator is None or declarator.type.startswith("abstract")
    return unnamed and named is not None and named.type not in ("primitive_type", "sized_type_specifier")
