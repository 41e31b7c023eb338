"""Where a pointer from a GPU table goes. Only reading numbers through it is sure to work on a named GPU array."""

from __future__ import annotations

from collections.abc import Iterator

from nvwrap.source.calls import UNEVALUATED
from nvwrap.source.declarations import Variable, declared_by, function_at
from nvwrap.source.expression_types import likely_type
from nvwrap.source.file import Span
from nvwrap.source.syntax import Node, node_at
from nvwrap.source.type_names import vector_parts
from nvwrap.source.unit import Unit
from nvwrap.source.uses import uses_of, whole_name

_TESTS = ("==", "!=", "<", "<=", ">", ">=", "&&", "||", "!")


def other_use(table: Variable, unit: Unit) -> Span | None:
    """The first that may hand a row or its pointer to the host, or read it with another type or alignment."""
    pending, followed = [it.span for it in uses_of(table, unit)], {table}
    for use in pending:
        value = _outermost_part(whole_name(node_at(use)), unit)
        if _is_used_up(value, unit):
            continue
        if not (holders := _holders(value, unit)):
            return use
        for holder in (it for it in holders if it not in followed):
            followed.add(holder)
            pending += _uses_in_function(holder)
    return None


def _is_number(value: Node, unit: Unit) -> bool:
    held = likely_type(value, unit)
    return held is not None and not held.depth and (held.is_built_in or vector_parts(held.name) is not None)


def _outermost_part(value: Node, unit: Unit) -> Node:
    """The whole of `rows[i].at[j]`, `*(at + j)` or `&rows[i]`."""
    while parent := value.parent:
        is_selected = parent.type in ("subscript_expression", "field_expression") and parent.field("argument") == value
        is_moved = parent.type == "binary_expression" and parent.field_text("operator") in ("+", "-")
        is_wrapped = parent.type in ("parenthesized_expression", "pointer_expression")
        if not (is_selected or is_wrapped or (is_moved and not _is_number(value, unit))):
            break
        value = parent
    return value


def _is_used_up(value: Node, unit: Unit) -> bool:
    """Whether it is a number that is read as such, or is only tested or stepped."""
    parent = value.parent
    if not parent or value.enclosing(*UNEVALUATED) or _only_tests(parent, value):
        return True
    if parent.type == "update_expression":
        return _is_used_up(_outermost_part(parent, unit), unit)
    is_referred_to = _casts_to_reference(parent, value) or any(it.is_reference for it in _holders(value, unit))
    return _is_number(value, unit) and not is_referred_to


def _only_tests(parent: Node, value: Node) -> bool:
    if parent.type == "conditional_expression":
        return parent.field("condition") == value
    return parent.type in ("condition_clause", "expression_statement") or parent.field_text("operator") in _TESTS


def _casts_to_reference(parent: Node, value: Node) -> bool:
    taker = parent.parent if parent.type == "argument_list" and parent.parent else parent
    is_cast = taker.type == "cast_expression" or taker.field_text("function").startswith("reinterpret_cast")
    return is_cast and "&" in taker.until(value).code


def _holders(value: Node, unit: Unit) -> list[Variable]:
    """The local variable or the parameters that take it. None at all, if it may go anywhere else."""
    if not (parent := value.parent):
        return []
    if parent.type == "argument_list" and (call := parent.parent) and call.type == "call_expression":
        return _parameters_at(call.arguments.index(value), call, unit)
    return _locals_set_by(parent) if parent.type in ("init_declarator", "for_range_loop") else []


def _parameters_at(index: int, call: Node, unit: Unit) -> list[Variable]:
    callees = [it for it in unit.callees(call) if it.body]
    are_known = all(index < len(it.parameters) == len(it.parameter_nodes) for it in callees)
    return [it.parameters[index] for it in callees] if are_known else []


def _locals_set_by(parent: Node) -> list[Variable]:
    declaration = parent.enclosing("declaration", "for_range_loop")
    declared = (it for it in declared_by(declaration) if isinstance(it, Variable)) if declaration else ()
    taking = [it for it in declared if it.name_node in parent and it.name.isidentifier()]
    return [it for it in taking if it.is_local and not it.memory_space and "static" not in it.specifiers]


def _uses_in_function(variable: Variable) -> Iterator[Span]:
    function = function_at(variable.name_node)
    for word in function.node.words(variable.name) if function else ():
        if word not in variable.name_node and node_at(word).type != "field_identifier":
            yield word
