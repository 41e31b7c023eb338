"""The value of a math call with constant arguments, as a literal."""

from __future__ import annotations

import math
import operator
import re
import struct
from collections.abc import Callable
from typing import NamedTuple

from nvwrap.source.syntax import Node, parse_text
from nvwrap.source.unit import Unit

_SAME_IN_PYTHON = (
    "sqrt sin cos tan asin acos atan atan2 sinh cosh tanh asinh acosh atanh exp expm1 log log2 log10 log1p pow hypot "
    "floor ceil trunc fabs fmod erf erfc lgamma copysign"
)
_FUNCTIONS: dict[str, Callable[..., float]] = {name: getattr(math, name) for name in _SAME_IN_PYTHON.split()} | {
    "rsqrt": lambda x: 1 / math.sqrt(x),
    "exp2": lambda x: 2.0**x,
    "tgamma": math.gamma,
    "fmin": min,
    "fmax": max,
}
_OF_ANY_TYPE: dict[str, Callable[..., float]] = {"min": min, "max": max, "abs": abs}
_CONSTANTS = {
    "M_PI": math.pi, "M_PI_2": math.pi / 2, "M_PI_4": math.pi / 4, "M_E": math.e, "M_SQRT2": math.sqrt(2),
    "M_LN2": math.log(2), "M_LN10": math.log(10),
}  # fmt: skip
_OPERATORS: dict[str, Callable[[float, float], float]] = {"+": operator.add, "-": operator.sub, "*": operator.mul}
_TYPES = ("int", "float", "double")  # in order of conversion


class Value(NamedTuple):
    number: float
    type: str
    names: frozenset[str] = frozenset()  # the user's constants and macros that it was computed from

    def __str__(self) -> str:
        if self.type == "int":
            text = str(int(self.number))
        elif self.type == "double":
            text = repr(self.number)
        else:
            short = (f"{self.number:.{digits}g}" for digits in range(1, 10))
            text = repr(float(next(it for it in short if _single(float(it)) == self.number))) + "f"
        return f"({text})" if text[0] == "-" else text


def _single(number: float) -> float:
    return float(struct.unpack("f", struct.pack("f", number))[0])


def _as(type_: str, number: float, *sources: Value) -> Value:
    if not math.isfinite(number) or (type_ == "int" and abs(number) >= 2**31):
        raise ValueError(number)
    converted = math.trunc(number) if type_ == "int" else _single(number) if type_ == "float" else float(number)
    return Value(converted, type_, frozenset().union(*(it.names for it in sources)))


def is_math(call: Node) -> bool:
    *scope, name = call.field_text("function").split("::")
    known = name in _FUNCTIONS or name.removesuffix("f") in _FUNCTIONS or (name in _OF_ANY_TYPE and scope != ["std"])
    return known and scope in ([], [""], ["std"])


def value_of(expression: Node, unit: Unit) -> Value | None:
    """None unless the expression is arithmetic on literals and constants."""
    try:
        return _evaluate(expression, unit)
    except (ValueError, ArithmeticError, TypeError, RecursionError):
        return None


def _evaluate(node: Node, unit: Unit) -> Value:
    node = node.unwrapped
    name = node.field_text("function") or node.text
    if name in unit.macros and (expanded := unit.expand(node.text)) != node.text:
        value = _evaluate(parse_expression(expanded), unit)
        return value._replace(names=frozenset({name}))
    if node.type == "number_literal":
        return _literal(node.text.replace("'", "").lower())
    if node.type in ("identifier", "qualified_identifier"):
        return _named(node, unit)
    if node.type == "call_expression":
        return _call(node, [_evaluate(it, unit) for it in node.arguments])
    operands = [_evaluate(it, unit) for it in node.children if it.type != "type_descriptor"]
    symbol = node.field_text("operator")
    if node.type == "cast_expression" and node.field_text("type") in _TYPES:
        return _as(node.field_text("type"), operands[0].number, *operands)
    if node.type == "unary_expression" and symbol in ("+", "-"):
        return operands[0]._replace(number=operands[0].number * (-1 if symbol == "-" else 1))
    if node.type == "binary_expression" and symbol in "+-*/":
        common = max((it.type for it in operands), key=_TYPES.index)
        left, right = (_as(common, it.number).number for it in operands)
        return _as(common, _OPERATORS.get(symbol, operator.truediv)(left, right), *operands)
    raise ValueError(node.text)


def parse_expression(text: str) -> Node:
    value = next(parse_text(f"int x = {text};").find("init_declarator"), None)
    if not value or value.has_error:
        raise ValueError(text)
    return value.children[-1]


def _literal(text: str) -> Value:
    if re.fullmatch(r"[-+]?(0|[1-9]\d*|0x[\da-f]+)", text):
        return _as("int", int(text, 0))
    if not re.search(r"[.e]", text):
        raise ValueError(text)  # unsigned, long or octal
    return _as("float" if text.endswith("f") else "double", float(text.removesuffix("f")))


def _named(node: Node, unit: Unit) -> Value:
    if not (variable := unit.variable(node)):
        return Value(_CONSTANTS.get(node.text) or float(node.text), "double")
    if not variable.is_const or variable.is_parameter or not variable.value or unit.type_name(variable) not in _TYPES:
        raise ValueError(node.text)
    value = variable.value.children[0] if variable.value.type.endswith("_list") else variable.value
    return _as(unit.type_name(variable), _evaluate(value, unit).number)._replace(names=frozenset({node.text}))


def _call(call: Node, arguments: list[Value]) -> Value:
    name = call.last_name.text
    if cast := re.fullmatch(r"(?:static_cast<\s*)?(int|float|double)\s*>?", call.field_text("function")):
        return _as(cast[1], arguments[0].number, *arguments)
    if name in _OF_ANY_TYPE:
        type_, function = max((it.type for it in arguments), key=_TYPES.index), _OF_ANY_TYPE[name]
    elif name in _FUNCTIONS:
        type_, function = "float" if all(it.type == "float" for it in arguments) else "double", _FUNCTIONS[name]
    elif is_math(call):
        type_, function = "float", _FUNCTIONS[name[:-1]]
    else:
        raise ValueError(name)
    return _as(type_, function(*(_as(type_, it.number).number for it in arguments)), *arguments)
