"""What an edit assumes that changes a declaration's type, which `decltype` can see, or makes it constant."""

from __future__ import annotations

import re

from nvwrap.rules.common.host_only import is_only_for_the_host
from nvwrap.rules.common.plain_data import assumed_unless_plain
from nvwrap.source.conditionals import conditions_around
from nvwrap.source.declarations import Function, Variable, declared_by, function_at
from nvwrap.source.file import Span
from nvwrap.source.mentions import calls_around, constants_reached, in_macros, macros_reached
from nvwrap.source.syntax import node_at
from nvwrap.source.unit import Unit
from nvwrap.source.uses import uses_of

_BALANCED = r"(?:[^()]|\((?:[^()]|\([^()]*\))*\))*"
# Any other, such as `section` or `visibility`, may give code a way to it that does not spell its name.
_HARMLESS_ATTRIBUTES = {
    "aligned", "align", "packed", "unused", "maybe_unused", "deprecated", "nodiscard", "warn_unused_result", "pure",
    "const", "cold", "hot", "always_inline", "noinline", "flatten", "nothrow", "host", "device", "constant",
}  # fmt: skip


def assumed_of_new_type(variable: Variable, unit: Unit, *, with_parts: bool = False) -> list[str]:
    """`with_parts` is for a change that reaches its elements and members too."""
    uses = (use.span for use in uses_of(variable, unit) if with_parts or _stands_alone(use.span))
    asking = [use for use in uses if _gives_its_type(use, unit)]
    return [f"the `decltype` of `{variable.name}` at {it.place} may change" for it in asking[:1]]


def assumed_of_const(variable: Variable, unit: Unit) -> list[str]:
    """For an edit that makes a variable `const` or `constexpr`."""
    of_type = [] if variable.is_const else assumed_of_new_type(variable, unit, with_parts=True)
    is_exposed = variable.memory_space and not variable.is_const  # the driver finds it by a mangled name, too
    of_uploads = [f"no upload is meant to change `{variable.name}`"] if is_exposed else []
    of_type += _assumed_of_lengths(variable, unit)
    return [*of_type, *of_uploads, *(assumed_of_definition(variable, unit) or assumed_unless_plain(variable, unit))]


def _assumed_of_lengths(variable: Variable, unit: Unit) -> list[str]:
    """An array whose length becomes constant has another type, which may fit another overload."""
    for use in (it.span for it in uses_of(variable, unit)):
        array = node_at(use).enclosing("array_declarator")
        if not array or not (function := function_at(use)):
            continue
        name = re.split(r"\W", array.text)[0]
        for callee in (it for word in function.node.words(name) for it in calls_around(word)[-1:]):
            if len(unit.named(callee, Function)) > 1:
                return [f"`{callee}` does the same with `{name}` once its length is a constant"]
    return []


def assumed_of_kernels(variable: Variable, wanted_at: Span, unit: Unit) -> list[str]:
    """Once it is constant, device code that names it by mistake compiles too. So it is with a `const` made from it."""
    made_constant = [variable]
    for constant in made_constant:
        for use in (it.span for it in uses_of(constant, unit)):
            if use in wanted_at and not _starts_a_static_local(use):
                continue
            if not is_only_for_the_host(use, unit):
                return [f"{use.place} is meant to read `{constant.name}`, and not a parameter or a copy on the GPU"]
            made_constant += (it for it in _constants_made_from(use) if it not in made_constant)
    return []


def _starts_a_static_local(use: Span) -> bool:
    """The function's parameters are in sight there."""
    declaration = node_at(use).enclosing("declaration")
    return declaration is not None and function_at(use) is not None and bool(declaration.until(use).words("static"))


def _constants_made_from(use: Span) -> list[Variable]:
    declaration = node_at(use).enclosing("declaration")
    declared = (it for it in declared_by(declaration) if isinstance(it, Variable)) if declaration else ()
    return [it for it in declared if it.is_const and not it.memory_space and use in it.declarator]


def assumed_of_definition(entity: Variable | Function, unit: Unit) -> list[str]:
    """For an edit that takes this call's definition for the only one, as `constexpr` does."""
    assumed = []
    if entity.statement.words("weak") or in_macros(entity.statement, "weak", unit):
        assumed.append(f"no other unit overrides the weak `{entity.name}`")
    elif unknown := sorted(_attributes(entity, unit) - _HARMLESS_ATTRIBUTES):
        assumed.append(f"nothing reaches `{entity.name}` by way of its attribute `{unknown[0]}`")
    variants = (spans for spans in constants_reached(entity.node, unit).values() if len(spans) > 1)
    if "#" in entity.node.code or any(conditions_around(span) for spans in variants for span in spans):
        assumed.append(f"`{entity.name}` can be worked out while compiling, whichever `#if` branches are taken")
    return assumed


def _attributes(entity: Variable | Function, unit: Unit) -> set[str]:
    content = entity.body if isinstance(entity, Function) else entity.value
    code = (entity.statement.until(content) if content else entity.statement).code
    code = " ".join([code, *(macro.body.code for macro in macros_reached(code, unit))])
    lists = re.findall(rf"__attribute__\s*\(\s*\(({_BALANCED})\)|__declspec\s*\(({_BALANCED})\)|\[\[(.*?)\]\]", code)
    names = re.sub(rf"\({_BALANCED}\)|\w+::", " ", " ".join(map("".join, lists)))
    return {name.strip("_") for name in re.findall(r"\w+", names)}


def _stands_alone(use: Span) -> bool:
    before, after = use.source.code[max(use.start - 200, 0) : use.start], use.source.code[use.end : use.end + 200]
    return re.match(r"\s*[,)]", after) is not None and not re.search(r"[*&][\s(]*$", before)


def _gives_its_type(use: Span, unit: Unit) -> bool:
    """Whether it, or a part of it, is the operand of a `decltype` or an argument of a macro that has one."""
    before, after = use.source.code[max(use.start - 200, 0) : use.start], use.source.code[use.end : use.end + 200]
    if not re.match(r"\s*[,)[.]", after) and not re.search(r"[*&][\s(]*$", before):
        return False
    if re.search(r"\b(decltype|typeof|__typeof__)\s*\([\s(*&]*(\w*\s*::\s*)*$", before):
        return True
    call = node_at(use).enclosing("call_expression")
    return call is not None and in_macros(call.last_name, "decltype", unit) is not None
