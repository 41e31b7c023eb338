"""The types of simple expressions and the sizes of objects, where the user's files alone tell. Otherwise None."""

from __future__ import annotations

import math
import operator
import re
from typing import NamedTuple

from nvwrap.source.declarations import Alias, Class, Entity, Variable
from nvwrap.source.syntax import Node, parse_text
from nvwrap.source.unit import Unit

MAX_DEPTH = 40
INTEGERS = {
    "bool": 1, "char": 1, "unsigned char": 1, "short": 2, "unsigned short": 2, "int": 4, "unsigned": 4,
    "long": 8, "unsigned long": 8, "long long": 8, "unsigned long long": 8,
}  # fmt: skip
FLOATS = {"float": 4, "double": 8}
HALVES = {"__half": 2, "__nv_bfloat16": 2, "__half2": 4, "__nv_bfloat162": 4}
_SYNONYMS = {
    "size_t": "unsigned long", "uintptr_t": "unsigned long", "uint64_t": "unsigned long", "ulong": "unsigned long",
    "int64_t": "long", "ptrdiff_t": "long", "intptr_t": "long", "ssize_t": "long", "uint32_t": "unsigned",
    "uint": "unsigned", "int32_t": "int", "uint16_t": "unsigned short", "ushort": "unsigned short", "int16_t": "short",
    "uint8_t": "unsigned char", "int8_t": "char", "half": "__half", "nv_half": "__half", "half2": "__half2",
    "nv_bfloat16": "__nv_bfloat16", "nv_bfloat162": "__nv_bfloat162", "cuComplex": "float2",
    "cuFloatComplex": "float2", "cuDoubleComplex": "double2", "cufftComplex": "float2",
    "cufftDoubleComplex": "double2",
}  # fmt: skip
_IGNORED = ("const", "volatile", "struct", "class", "typename", "__restrict__", "__restrict", "signed")
_RETURNS = {
    r"__(float|double|u?int)2half(_r.)?|__(low|high)2half": "__half",
    r"__(floats?2|float22)half2_rn|__half2half2|__halves2half2|make_half2": "__half2",
    r"__(float|double)2bfloat16(_r.)?": "__nv_bfloat16",
    r"__(half|bfloat16|low|high)2float|(sqrt|rsqrt|exp|log|sin|cos|tanh|pow|fabs|fmax|fmin)f": "float",
    r"__cvta_generic_to_\w+": "unsigned long",
}
_OPERATIONS = {
    "+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.floordiv, "%": operator.mod,
    "<<": operator.lshift, ">>": operator.rshift,
}  # fmt: skip


class Type(NamedTuple):
    name: str  # one spelling for each built-in type, as on 64-bit Linux
    depth: int = 0  # of pointers and array dimensions

    @property
    def value(self) -> str:
        """The name, unless it is a pointer or an array."""
        return "" if self.depth else self.name


def vector_parts(name: str) -> tuple[str, int] | None:
    """`uint3` gives unsigned and 3."""
    found = re.fullmatch(r"(u?)(char|short|int|long|longlong|float|double)([1-4])", name)
    if not found:
        return None
    return _canonical("unsigned " * bool(found[1]) + found[2].replace("longlong", "long long")), int(found[3])


def _canonical(spelling: str) -> str:
    words = re.sub(r"^\s*::|(?:::)?(?:\bcuda::)?\bstd::|[*&]", " ", spelling).split()
    words = [word for word in words if word not in _IGNORED] or ["int"]
    if len(words) > 1 and set(words) <= {"unsigned", "long", "short", "int", "char"}:
        words = sorted((word for word in words if word != "int"), key=lambda word: word != "unsigned")
    return _SYNONYMS.get(" ".join(words), " ".join(words))


def types_named(spelling: str, unit: Unit, depth: int = 0) -> list[Type]:
    """What a type's spelling stands for: several types where an alias has several definitions."""
    spelling = unit.expand(spelling)
    name, stars = _canonical(spelling), spelling.rpartition(">")[2].count("*")
    aliases = unit.named(name, Alias) if depth < MAX_DEPTH and re.fullmatch(r"[\w:]+", name) else []
    found = [
        Type(inner.name, inner.depth + stars + alias.pointer_depth + len(alias.dimensions))
        for alias in aliases
        if alias.type and not alias.type.field("body") and _canonical(alias.type.text) != name
        for inner in types_named(alias.type.text, unit, depth + 10)
    ]
    return list(dict.fromkeys(found)) or [Type(name, stars)]


def type_named(spelling: str, unit: Unit) -> Type | None:
    found = types_named(spelling, unit)
    return found[0] if len(found) == 1 else None


def _written(node: Node, unit: Unit) -> Type | None:
    """A template's parameter hides any alias of its name."""
    name = _canonical(node.text)
    lists = (it.field("parameters") for it in node.ancestors() if it.type == "template_declaration")
    if name not in INTEGERS | FLOATS | HALVES and any(it and it.words(name) for it in lists):
        return Type(name, node.text.count("*"))
    return type_named(node.text, unit)


def declared_type(entity: Entity, unit: Unit, depth: int = 0) -> Type | None:
    """A variable's type, or what a function returns."""
    if not entity.type:
        return None
    if entity.type.text == "auto":
        value = entity.value if isinstance(entity, Variable) else None
        return type_of(value, unit, depth + 1) if value else None
    base = _written(entity.type, unit)
    if isinstance(entity, Variable):
        return base and Type(base.name, base.depth + entity.pointer_depth + len(entity.dimensions))
    return base and Type(base.name, base.depth + entity.declarator.until(entity.name_node).code.count("*"))


def type_of(node: Node | None, unit: Unit, depth: int = 0) -> Type | None:
    if node is None or depth > MAX_DEPTH:
        return None
    node = node.unwrapped
    if node.type == "number_literal":
        return _literal_type(node.text.lower())
    if node.type in ("identifier", "qualified_identifier", "field_expression"):
        return _name_type(node, unit, depth)
    if node.type == "cast_expression" and (written := node.field("type")):
        return _written(written, unit)
    if node.type == "call_expression":
        return _call_type(node, unit)
    if node.type == "binary_expression":
        left, right = (type_of(node.field(side), unit, depth + 1) for side in ("left", "right"))
        return _result(node.field_text("operator"), left, right) if left else None
    if node.type not in ("subscript_expression", "pointer_expression", "unary_expression") or node.text[0] == "!":
        return None
    inner = type_of(node.field("argument"), unit, depth + 1)
    step = 0 if node.type == "unary_expression" else 1 if node.field_text("operator") == "&" else -1
    return Type(inner.name, inner.depth + step) if inner and inner.depth + step >= 0 else None


def _literal_type(text: str) -> Type:
    if "x" not in text and re.search(r"[.e]", text):
        return Type("float" if text.endswith("f") else "double")
    return Type(_canonical("unsigned " * ("u" in text) + "long " * text.count("l") + "int"))


def _name_type(node: Node, unit: Unit, depth: int) -> Type | None:
    if node.type == "field_expression":
        if node.field_text("argument") in ("threadIdx", "blockIdx", "blockDim", "gridDim"):
            return Type("unsigned")
        holder = type_of(node.field("argument"), unit, depth + 1)
        if holder and (parts := vector_parts(holder.name)):
            return Type(parts[0])
        if holder and holder.name in HALVES:
            return Type(holder.name[:-1]) if holder.name.endswith("2") else None
    variables = [it for it in unit.resolve(node) if isinstance(it, Variable) and not isinstance(it, Alias)]
    found = {declared_type(it, unit, depth) for it in variables}
    return found.pop() if len(found) == 1 else None


def _call_type(call: Node, unit: Unit) -> Type | None:
    name, callee = call.last_name.text, call.field("function") or call
    if name.endswith("_cast") and (written := next(callee.find("type_descriptor"), None)):
        return _written(written, unit)
    if callees := unit.callees(call):
        found = {declared_type(it, unit) for it in callees}
        return found.pop() if len(found) == 1 else None
    if (made := _written(callee, unit)) and made.name in INTEGERS | FLOATS | HALVES:
        return made
    return next((Type(result) for pattern, result in _RETURNS.items() if re.fullmatch(pattern, name)), None)


def _result(symbol: str, left: Type, right: Type | None) -> Type | None:
    if left.depth:
        return left if symbol == "+" or (symbol == "-" and right and not right.depth) else None
    if not right or right.depth or symbol not in ("+", "-", "*", "/"):
        return None
    order = [*INTEGERS, *FLOATS]
    if left.name in order and right.name in order:
        return Type(max(left.name, right.name, "int", key=order.index))
    return left if left == right and left.name in HALVES else None


class Layout(NamedTuple):
    size: int
    alignment: int


def layout_of(type_: Type, unit: Unit, depth: int = 0) -> Layout | None:
    """Bit-fields and alignment attributes are not counted, so this is an estimate."""
    if size := 8 if type_.depth else (INTEGERS | FLOATS | HALVES).get(type_.name):
        return Layout(size, size)
    if parts := vector_parts(type_.name):
        element = (INTEGERS | FLOATS)[parts[0]]
        return Layout(element * parts[1], element if parts[1] == 3 else min(element * parts[1], 16))
    classes = unit.named(type_.name, Class) if depth < 8 else []
    if len(classes) != 1 or classes[0].template:
        return None
    members = [layout_of(Type(base.text), unit, depth + 1) for base in classes[0].bases]
    members += [variable_layout(field, unit, depth + 1) for field in classes[0].fields]
    size, alignment = 0, 1
    for member in members:
        if member is None:
            return None
        start = 0 if classes[0].node.type == "union_specifier" else size + -size % member.alignment
        size, alignment = max(size, start + member.size), max(alignment, member.alignment)
    return Layout(max(size + -size % alignment, 1), alignment)


def variable_layout(variable: Variable, unit: Unit, depth: int = 0) -> Layout | None:
    if variable.is_reference or (variable.is_parameter and variable.dimensions):
        return Layout(8, 8)
    element = _written(variable.type, unit) if variable.type else None
    layout = layout_of(Type("", 1) if variable.is_pointer else element, unit, depth) if element else None
    counts = [integer_value(size, unit) if size else None for size in variable.dimensions]
    if not layout or None in counts:
        return None
    return Layout(layout.size * math.prod(count or 0 for count in counts), layout.alignment)


def integer_value(node: Node | None, unit: Unit, depth: int = 0) -> int | None:
    """Of arithmetic on literals, macros and constants."""
    if node is None or depth > MAX_DEPTH:
        return None
    if (expanded := unit.expand(node.text)) != node.text:
        holder = next(parse_text(f"int x = {expanded};").find("init_declarator"), None)
        return integer_value(holder.field("value"), unit, depth + 10) if holder else None
    node = node.unwrapped
    if found := re.fullmatch(r"(0[xX][\da-fA-F]{1,16}|[1-9][\d']{0,20}|0)[uUlL]*", node.text):
        return int(found[1].replace("'", ""), 0)
    if node.type in ("identifier", "qualified_identifier"):
        variable = unit.variable(node)
        is_fixed = variable and variable.is_const and not variable.is_parameter
        return integer_value(variable.value, unit, depth + 5) if variable and is_fixed else None
    if not (operation := _OPERATIONS.get(node.field_text("operator"))):
        return None
    left, right = (integer_value(node.field(side), unit, depth + 1) for side in ("left", "right"))
    if left is None or right is None or right < 0 or (operation is operator.lshift and right > 63):
        return None
    return None if not right and operation in (operator.floordiv, operator.mod) else int(operation(left, right))
