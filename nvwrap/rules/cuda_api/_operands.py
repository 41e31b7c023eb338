"""A library's function compiles with operands that it cannot work on. Only those known to suit it pass."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator

from nvwrap.rules.cuda_api._header_table import Header
from nvwrap.source.declarations import Variable, function_at
from nvwrap.source.file import Span
from nvwrap.source.preprocessor import directive_at
from nvwrap.source.syntax import Node, node_at
from nvwrap.source.unit import Unit

_WITH_CUDA_TWINS = ("malloc", "free", "memset", "memcpy")
_OF_RANGES = r"algorithm|numeric|iterator|thrust/.*"
_OF_BUFFERS = r"mem\w+|f(?:read|write)|qsort|bsearch|realloc|free"
_ALLOCATED_ON_GPU = r"\bcu(?:daM|MemA)a?lloc(?:Pitch|Async)?\s*\([^,;]*?(\w+)(?:\[[^,;]*\])?[\s)]*,"
_NAMED_FOR_THE_GPU = ("d_", "dev_")
_OF_VALUES = ("min", "max", "minmax", "clamp", "gcd", "lcm")
_CONTAINER = r"(?:std::)?(?:vector|array|string|deque|list|set|map)\b|thrust::host_vector\b"
_GPU_CONTAINER = r"thrust::device_(?:vector|ptr)\b"
_OF_SMALL_FLOATS = ("cuda_fp", "cuda_bf")
_SMALL_FLOAT = r"(?:__)?half2?|(?:__)?nv_bfloat162?"
_NARROWS = r"__(?:floats?|double|u?(?:int|ll|short))2?2(?:half|bfloat16)\w*"
# `__hadd` is also the average of two integers, which needs no header.
_COMPUTES = r"__h(?!alf|ost|iloint|add\b)[a-z]\w*|h2?(?:sin|cos|exp|log|r?sqrt|rcp|floor|ceil|trunc|rint|tanh)\d*"
_WIDENS = r"__(?:half|bfloat16)2?2\w+|__low2\w+"
_FROM_BITS = rf"\b(?:{_SMALL_FLOAT})(?: +\w+ *=|\)|\()[^;{{]*(?:0[xX]|>>|\w *& *\w)"
_SHORT_INTEGER = r"\b(?:u?short[1-4]?|u?int16(?:_t)?|[uU]16|WORD)\b"


def assumed_of_operands(name: str, header: Header, unit: Unit) -> str | None:
    written = name.rpartition("::")[2]
    if written.isupper():
        return None
    if name == "std::numeric_limits" and not all(map(_is_of_built_in_type, unit.words(written))):
        return "`std::numeric_limits` is not asked about a type such as `__half`, for which it gives 0"
    if written in _WITH_CUDA_TWINS and any(re.search(r"\bcu(?:da)?[A-Z]", it.code) for it in unit.files):
        return f"`{written}` is for the host's memory, and no slip for `cuda{written.capitalize()}`"
    if header.library != "cuda" and (pointer := next(_gpu_pointers_given_to(written, unit), None)):
        return f"`{written}` at {pointer.place} may be given `{pointer.text}`, which seems to lead to the GPU's memory"
    works_on_memory = re.fullmatch(_OF_RANGES, header.name) or re.fullmatch(_OF_BUFFERS, written)
    if not works_on_memory or written in _OF_VALUES:
        return None
    operands = _unknown_memory(written, unit, is_of_thrust=header.name.startswith("thrust/"))
    if operand := next(operands, None):
        return f"`{written}` at {operand.place} runs where the memory of `{operand.brief}` is"
    return None


def _gpu_pointers_given_to(function: str, unit: Unit) -> Iterator[Span]:
    allocated = {name for it in unit.files if "lloc" in it.code for name in re.findall(_ALLOCATED_ON_GPU, it.code)}
    for word in (it for it in unit.words(function) if it.is_called):
        call = node_at(word).enclosing("call_expression")
        names = call.matches(r"\b[A-Za-z_]\w*") if call else ()
        yield from (it for it in names if it.text in allocated or it.text.startswith(_NAMED_FOR_THE_GPU))


def _is_of_built_in_type(template: Span) -> bool:
    argument = re.match(r"\s*<([\w\s:]+)>", template.source.code[template.end : template.end + 80])
    return argument is not None and _is_number(argument[1])


def _is_number(type_name: str) -> bool:
    from nvwrap.source.type_names import is_built_in  # slow to load, and most names have no operands

    return all(is_built_in(it.removeprefix("std::")) for it in type_name.split())


def _unknown_memory(function: str, unit: Unit, *, is_of_thrust: bool) -> Iterator[Span]:
    """The operands that may lie on the other side. A macro's body does not show them."""
    for word in unit.words(function):
        call = node_at(word).enclosing("call_expression")
        if not call or call.last_name.text != function:
            if word.is_called and directive_at(word):
                yield word
            continue
        if not is_of_thrust:
            yield from (span for it in call.arguments for span in it.matches(r"\b(?:__device__|thrust::\w+)"))
        containers = f"{_CONTAINER}|{_GPU_CONTAINER}" if is_of_thrust else _CONTAINER
        for operand in (it for argument in call.arguments for it in _variables_in(argument)):
            is_number = unit.expand(operand.text).strip().isdigit()
            if not is_number and not _is_plainly_placed(unit.variable(operand), containers, unit):
                yield operand


def _variables_in(argument: Node) -> Iterator[Node]:
    """With the functions that give it. Thrust's `raw_pointer_cast` and `get` lose what the type said."""
    apart = ("lambda_expression", "sizeof_expression", "qualified_identifier")
    if argument.type in apart[:2]:
        return
    yield from (it for it in argument.find("field_identifier", skip=apart) if it.text == "get")
    for name in argument.find("identifier", "qualified_identifier", skip=apart):
        if not name.text.startswith(("std::", "thrust::")) or "raw_pointer_cast" in name.text:
            yield name


def _is_plainly_placed(variable: Variable | None, containers: str, unit: Unit) -> bool:
    """A number, an array of the host's, or a container whose type says where it is."""
    if not variable or variable.is_pointer or variable.memory_space:
        return False
    if variable.dimensions and variable.is_parameter:
        return False
    written = unit.type_name(variable)
    is_direct = variable.type is not None and written == " ".join(variable.type.text.split())  # an alias may hold a `*`
    return is_direct and "*" not in written and (_is_number(written) or re.match(containers, written) is not None)


def assumed_of_small_floats(added: Collection[Header], unit: Unit) -> str | None:
    """Any number converts to a half and back. Old toolkits even kept a half's bits in an `unsigned short`."""
    if not any(it.name.startswith(_OF_SMALL_FLOATS) for it in added):
        return None
    has_bits = any(re.search(f"{_SHORT_INTEGER}|{_FROM_BITS}", it.code) for it in unit.files)
    takes_halves = all(_takes_halves(it, unit) for it in _calls_of(f"{_COMPUTES}|{_WIDENS}", unit))
    gives_halves = all(_goes_to_a_half(it, unit) for it in _calls_of(_NARROWS, unit))
    if has_bits or not takes_halves or not gives_halves:
        return "each conversion to or from a small float is meant, and no integer holds one's bits"
    return None


def _calls_of(pattern: str, unit: Unit) -> Iterator[Span]:
    return (span for source in unit.files for span in source.whole.matches(rf"\b(?:{pattern})\b(?=\s*\()"))


def _takes_halves(function: Span, unit: Unit) -> bool:
    call = node_at(function).enclosing("call_expression")
    return call is not None and all(_is_half(it, unit) for it in call.arguments)


def _is_half(value: Node, unit: Unit) -> bool:
    if value.type == "call_expression":
        return re.fullmatch(f"{_NARROWS}|{_COMPUTES}", value.field_text("function")) is not None
    variable = unit.variable(value)
    return variable is not None and re.fullmatch(_SMALL_FLOAT, unit.type_name(variable)) is not None


def _goes_to_a_half(function: Span, unit: Unit) -> bool:
    call = node_at(function).enclosing("call_expression")
    if not call or not (taker := call.parent):
        return False
    if taker.type == "argument_list" and taker.parent:
        return re.fullmatch(f"{_COMPUTES}|{_WIDENS}", taker.parent.field_text("function")) is not None
    if taker.type == "return_statement" and (returning := function_at(taker)) and returning.type:
        return re.fullmatch(_SMALL_FLOAT, returning.type.text) is not None
    target = taker.field("declarator") or taker.field("left")
    return taker.type != "binary_expression" and target is not None and _is_half(target, unit)
