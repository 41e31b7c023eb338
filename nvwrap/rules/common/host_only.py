"""Whether a piece of code plainly cannot run on the GPU."""

from __future__ import annotations

import re

from nvwrap.source.declarations import CLASSES, Function, function_at
from nvwrap.source.file import Span
from nvwrap.source.preprocessor import directive_at
from nvwrap.source.syntax import node_at
from nvwrap.source.unit import Unit

_OF_KERNELS = r"\b(?:threadIdx|blockIdx|__shared__|__syncthreads)\b"
_LIKE_A_MACRO = r"[A-Z_][A-Z_\d]+"


def is_only_for_the_host(use: Span, unit: Unit) -> bool:
    """A default argument or a member's initializer runs where it is used, and any macro may hold `__device__`."""
    node, function = node_at(use), function_at(use)
    if directive_at(use) or node.enclosing("lambda_expression", "optional_parameter_declaration"):
        return False
    # In a body, `vector<float> v(n)` only looks like one.
    if node.enclosing("parameter_list") and not node.enclosing("compound_statement"):
        return False
    if not function:
        return node.enclosing(*CLASSES) is None
    if _has_lost_its_specifier(function, unit):
        return False
    has_macro = any(re.fullmatch(_LIKE_A_MACRO, it) or unit.is_macro(it) for it in function.specifiers)
    return not (function.runs_on_device or "constexpr" in function.specifiers or has_macro)


def _has_lost_its_specifier(function: Function, unit: Unit) -> bool:
    if re.search(_OF_KERNELS, function.node.code):
        return True
    return any(it.source.code[it.end : it.end + 20].lstrip().startswith("<<<") for it in unit.words(function.name))
