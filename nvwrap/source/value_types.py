"""The type of an expression, as far as declarations show it. None stands for a template parameter or the unknown."""

from __future__ import annotations

import re
from functools import lru_cache
from typing import NamedTuple

from nvwrap.source.declarations import Alias, Class, Function, Variable, function_at
from nvwrap.source.file import Span
from nvwrap.source.syntax import Node
from nvwrap.source.unit import Unit

_BUILT_IN = r"((un)?signed|short|long|int|char|bool|float|double|void|(std::)?(u?int\d+_t|size_t|ptrdiff_t)|uint| )+"
_MAX_DEPTH = 12


class ValueType(NamedTuple):
    name: str  # `float`, `Vec`, `std::vector`: without template arguments
    depth: int = 0  # pointers and array dimensions
    owner: Class | None = None  # the user's class of that name

    @property
    def is_built_in(self) -> bool:
        return self.depth > 0 or is_built_in(self.name)


def is_built_in(name: str) -> bool:
    return len(name) < 40 and re.fullmatch(_BUILT_IN, name) is not None


def template_parameters(place: Node) -> set[str]:
    """The names of the template parameters in force at a place."""
    lists = (it.field("parameters") for it in place.ancestors() if it.type == "template_declaration")
    declared = (child.code.split("=")[0] for found in lists if found for child in found.children)
    return {words[-1] for code in declared if (words := re.findall(r"\w+", code))}


def named_type(name: Node | None, unit: Unit, depth: int = 0) -> ValueType | None:
    """What a type's name stands for, through aliases and macros."""
    for _ in range(_MAX_DEPTH):
        if name and name.type == "type_descriptor":
            depth += name.field_text("declarator").count("*")
            name = name.field("type")
        if name is None or name.type in ("placeholder_type_specifier", "decltype", "dependent_type"):
            return None
        if name.type == "enum_specifier":
            return ValueType("int", depth)
        if is_built_in(spelled := " ".join(unit.expand(name.text).split())):
            return ValueType(spelled, depth)
        if name.path[0] in template_parameters(name):
            return ValueType("void", depth) if depth > 1 else None
        found = unit.resolve(name)
        if any(isinstance(it, Function) and it.is_constructor for it in found):  # inside the class itself
            found = [*unit.named("::".join(found[0].scope), Class)]
        if owner := next((it for it in found if isinstance(it, Class)), None):
            return ValueType(owner.name, depth, owner)
        if not found or not isinstance(alias := found[0], Alias):
            return ValueType("::".join(name.path), depth)
        name, depth = alias.type, depth + alias.pointer_depth + len(alias.dimensions)
    return None


@lru_cache(maxsize=65536)
def variable_type(variable: Variable, unit: Unit, budget: int = _MAX_DEPTH) -> ValueType | None:
    if variable.type and variable.type.text == "auto":
        return type_of(variable.value, unit, budget - 1) if variable.value else None
    return named_type(variable.type, unit, variable.pointer_depth + len(variable.dimensions))


def return_type(function: Function, unit: Unit) -> ValueType | None:
    return named_type(function.type, unit, function.declarator.until(function.name_node).code.count("*"))


def class_around(place: Span, unit: Unit) -> Class | None:
    """The class whose member function holds a place."""
    function = function_at(place)
    return class_of_method(function, unit) if function else None


def class_of_method(function: Function, unit: Unit) -> Class | None:
    if function.owner or not function.scope:
        return function.owner
    return next(iter(unit.named("::".join(function.scope), Class)), None)


def lineage(owner: Class, unit: Unit) -> list[Class]:
    """A class and its bases, nearest first."""
    found = [owner]
    for known in found:
        found += [it for it in dict.fromkeys(map(unit.class_named, known.bases)) if it and it not in found]
    return found


def methods_named(owner: Class, name: str, unit: Unit) -> list[Function]:
    """Those of the nearest class in the lineage that has any."""
    found = ([it for it in known.methods if it.name == name] for known in lineage(owner, unit))
    return next(filter(None, found), [])


def type_of(node: Node | None, unit: Unit, budget: int = _MAX_DEPTH) -> ValueType | None:
    if node is None or budget <= 0:
        return None
    node = node.unwrapped

    def of(field: str) -> ValueType | None:
        return type_of(node.field(field), unit, budget - 1)

    match node.type:
        case "number_literal":
            return ValueType(_literal_type(node.text.lower()))
        case "true" | "false" | "char_literal" | "sizeof_expression":
            return ValueType({"char_literal": "char", "sizeof_expression": "size_t"}.get(node.type, "bool"))
        case "string_literal" | "null" | "nullptr":
            return ValueType("char", 1)
        case "this":
            return ValueType(owner.name, 1, owner) if (owner := class_around(node, unit)) else None
        case "cast_expression" | "compound_literal_expression" | "new_expression":
            return named_type(node.field("type"), unit, int(node.type == "new_expression"))
        case "identifier" | "qualified_identifier" | "field_expression":
            return _type_of_name(node, unit, budget)
        case "call_expression":
            return _type_of_call(node, unit, budget)
        case "pointer_expression" if node.text.startswith("&"):
            return inner._replace(depth=inner.depth + 1) if (inner := of("argument")) else None
        case "pointer_expression" | "subscript_expression":
            if (inner := of("argument")) and inner.depth:
                return inner._replace(depth=inner.depth - 1)
            return _result(inner, "operator*" if node.type == "pointer_expression" else "operator[]", unit)
        case "unary_expression" | "update_expression":
            return of("argument")
        case "assignment_expression" | "conditional_expression":
            return of("left") or of("consequence")
        case "binary_expression":
            return _type_of_operation(node.field_text("operator"), of("left"), of("right"), unit)
    return None


def _literal_type(text: str) -> str:
    if not text.startswith("0x") and ("." in text or "e" in text):
        return "float" if text.endswith("f") else "double"
    return ("unsigned" if "u" in text else "int") if "l" not in text else "long"


def _type_of_name(node: Node, unit: Unit, budget: int) -> ValueType | None:
    if node.type == "field_expression":
        if node.field_text("argument") in ("threadIdx", "blockIdx", "blockDim", "gridDim"):
            return ValueType("unsigned")
        holder = type_of(node.field("argument"), unit, budget - 1)
        if holder and (vector := re.fullmatch(r"(float|double|int|uint)[1-4]", holder.name)):
            return ValueType(vector[1])
        members = (
            [it for known in lineage(holder.owner, unit) for it in known.members] if holder and holder.owner else []
        )
        variable = next((it for it in members if isinstance(it, Variable) and it.name == node.path[-1]), None)
    else:
        variable = unit.variable(node)
    return variable_type(variable, unit, budget - 1) if variable else None


def _type_of_call(call: Node, unit: Unit, budget: int) -> ValueType | None:
    if not (callee := call.field("function")):
        return None
    if callee.path[-1].endswith("_cast"):
        return named_type(next(callee.find("type_descriptor"), None), unit)
    if is_built_in(callee.text):
        return ValueType(callee.text)
    found = unit.resolve(call)
    if any(isinstance(it, Class | Alias) for it in found):
        return named_type(callee, unit)
    if any(isinstance(it, Variable) for it in found):
        return _result(type_of(callee, unit, budget - 1), "operator()", unit)
    if not found and (made := re.fullmatch(r"make_(\w+[1-4])", callee.text)):
        return ValueType(made[1])
    if not found:
        return _type_of_math(callee, [type_of(it, unit, budget - 1) for it in call.arguments])
    return _only({_returned(it, call, unit, budget) for it in found if isinstance(it, Function)})


def _returned(function: Function, call: Node, unit: Unit, budget: int) -> ValueType | None:
    """`T f(T x)` returns what it is given."""
    if (declared := return_type(function, unit)) or not function.type or "<" in call.field_text("function"):
        return declared
    pairs = zip(function.parameter_nodes, call.arguments, strict=False)
    same = (given for taken, given in pairs if taken.field_text("type") == function.type.text and "*" not in taken.code)
    return type_of(next(same, None), unit, budget - 1)


def _type_of_math(callee: Node, given: list[ValueType | None]) -> ValueType | None:
    """A library's function of plain numbers is taken to return one."""
    numbers = [it for it in given if it and not it.depth and it.is_built_in]
    if not numbers or len(numbers) < len(given) or not re.fullmatch(r"(std::|::)?[a-z][a-z0-9]*", callee.text):
        return None
    widest = max(numbers, key=_rank)
    return widest if widest.name == "float" or callee.text.endswith(("min", "max", "abs")) else ValueType("double")


def _rank(held: ValueType) -> tuple[int, bool, bool, bool]:
    return held.depth, held.name == "double", held.name == "float", held.name != "int"


def _type_of_operation(symbol: str, left: ValueType | None, right: ValueType | None, unit: Unit) -> ValueType | None:
    if symbol in ("==", "!=", "<", ">", "<=", ">=", "&&", "||"):
        return ValueType("bool")
    if not left or not right:
        return None
    if left.is_built_in and right.is_built_in:
        return max(left, right, key=_rank)
    return _result(left, f"operator{symbol}", unit) or (right if left.is_built_in else left)


def _result(holder: ValueType | None, method: str, unit: Unit) -> ValueType | None:
    methods = methods_named(holder.owner, method, unit) if holder and holder.owner else []
    return _only({return_type(it, unit) for it in methods})


def _only(types: set[ValueType | None]) -> ValueType | None:
    return types.pop() if len(types) == 1 else None
