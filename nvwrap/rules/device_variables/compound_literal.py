from __future__ import annotations

import re

from nvwrap.diagnostics.model import Diagnostic
from nvwrap.rules.build import Build, Site
from nvwrap.rules.common.operands import assumed_of_declared
from nvwrap.rules.common.plain_data import assumed_unless_plain
from nvwrap.rules.common.wording import counted
from nvwrap.rules.device_variables._hoisted_lines import hoisted_above
from nvwrap.rules.device_variables._hoisting import Hoister
from nvwrap.rules.device_variables._row_pointers import other_use
from nvwrap.rules.model import Finding, Fix, Label, advice
from nvwrap.rules.registry import rule
from nvwrap.source.access import Access
from nvwrap.source.calls import UNEVALUATED
from nvwrap.source.declarations import Function, Variable, function_at
from nvwrap.source.preprocessor import includes
from nvwrap.source.syntax import node_at
from nvwrap.source.unit import Unit
from nvwrap.source.uses import uses_of

_UNNAMED = "cannot use an entity undefined in device code"
_BRACES = ("too many initializer values", "cannot be used to initialize an entity of type")
_ALSO = (
    "extra braces are nonstandard",
    "braces around scalar",
    "taking address of temporary",
    "expected an expression",
)
_ASKS_FOR_SPACE = r"\.const\b|_to_constant|__isConstant"
_EXAMPLE = "static __device__ const int row_0[] = {1, 2, 3};\n__device__ Row table[] = {{row_0, 3}};"


@rule(_UNNAMED, *_BRACES)
def compound_literal(error: Diagnostic, build: Build) -> Finding | None:
    if not (site := build.site(error)):
        return _without_source() if _UNNAMED in error.message else None
    if not (hoisters := _hoisters_at(site, build)):
        return None
    variable, hoisted = hoisters[0][0], [it for _, hoister in hoisters for it in hoister.hoisted]
    first = min(hoisted, key=lambda it: it.original.start)
    if all(it.is_literal for it in hoisted):
        title = f"`{variable.name}` points to {counted(len(hoisted), 'compound literal')} in host memory"
        why = "A compound literal is an unnamed object that exists only on the host, out of the GPU's reach."
    else:
        title = f"`{variable.name}` has braces where a pointer is wanted"
        why = "Braces after a pointer initialize the pointer itself: they make no array for it to point to."
    row_files = {it.original.source for it in hoisted} - {variable.source}

    def is_about_it(message: Diagnostic) -> bool:
        if not (line := build.site(message)):
            return False
        inside = line.source is variable.source and variable.node.line <= line.line <= variable.node.last_line
        # Code that reads a const table gets the literal's address folded in, and the same error.
        reads_it = line.words(variable.name) and all(it.name != variable.name for it in line.declared(Variable))
        return inside or line.source in row_files or (_UNNAMED in message.message and bool(reads_it))

    return Finding(
        title,
        f"{why} Each needs a named __device__ variable of its own.",
        [Label(first.original, "this has no place on the GPU"), Label(variable.name_node, "in GPU memory")],
        [_fix(variable, [hoister for _, hoister in hoisters], build)],
        diagnostics=list(filter(is_about_it, build.saying(_UNNAMED, *_BRACES, *_ALSO))),
    )


def _fix(variable: Variable, hoisters: list[Hoister], build: Build) -> Fix:
    """Bare braces are right as they stand where another configuration has an array in the pointer's place."""
    fix = hoisted_above(variable, hoisters, build.unit)
    if fix.safety == "safe" and variable.is_pointer and not variable.dimensions:
        fix = fix.assuming(f"`{variable.name}` is meant to be a pointer, and not an array")
    if fix.safety == "safe":
        unplain = assumed_unless_plain(variable, build.unit, with_pointers=True)
        fix = fix.assuming(*unplain, _assumed_of_space(variable, build.unit), _assumed_of_readers(variable, build.unit))
    guessing = [hoister for hoister in hoisters if not all(it.is_literal for it in hoister.hoisted)]
    if not fix.edits or not guessing:
        return fix
    consulted = [declared for hoister in guessing for declared in hoister.consulted if declared != variable]
    of_types = assumed_of_declared(consulted, variable.name_node, build)
    return fix.assuming("a pointer to just these items is meant, and not an array of a fixed size", of_types)


def _assumed_of_space(variable: Variable, unit: Unit) -> str | None:
    if variable.memory_space == "__constant__" and any(re.search(_ASKS_FOR_SPACE, it.text) for it in unit.files):
        return "nothing takes the rows to be in constant memory"
    return None


def _assumed_of_readers(variable: Variable, unit: Unit) -> str | None:
    """Host code could follow a pointer to a compound literal, and cannot follow one to GPU memory."""
    for use, access in uses_of(variable, unit):
        if access is Access.DECLARED:
            return f"the units that see `{variable.name}` at {use.place} only read numbers from it, on the GPU"
        function = function_at(use)
        if (not function or function.runs_on_host) and not node_at(use).enclosing(*UNEVALUATED):
            return f"the host does not follow the pointers of `{variable.name}` that it gets at {use.place}"
    if other := other_use(variable, unit):
        return f"the pointers of `{variable.name}` stay on the GPU at {other.place}, and need no wider alignment"
    return None


def _hoisters_at(site: Site, build: Build) -> list[tuple[Variable, Hoister]]:
    """The variables of a declaration in GPU memory that have something to hoist."""
    on_gpu = [it for it in _declared_around(site, build) if it.memory_space or _is_device_static(it, site.function)]
    if not on_gpu:
        return []
    hoisters = ((it, Hoister(it, build.unit)) for it in on_gpu[0].siblings)
    return [(variable, hoister) for variable, hoister in hoisters if hoister.hoisted]


def _declared_around(site: Site, build: Build) -> list[Variable]:
    """The variables on a line or, for a file of rows, the table that includes it."""
    included = (it for source in build.unit.files for it in includes(source) if build.unit.header(it) is site.source)
    tables = (it for include in included for it in Site(include.span, None).declared(Variable))
    return site.declared(Variable) or list(tables)


def _is_device_static(variable: Variable, function: Function | None) -> bool:
    return "static" in variable.specifiers and variable.is_local and function is not None and function.runs_on_device


def _without_source() -> Finding:
    return Finding(
        "a GPU variable points to an unnamed object in host memory",
        "The usual cause is a compound literal, such as `(const int[]){1, 2}`, in the initializer of a __device__ or "
        "__constant__ variable. It exists only on the host.",
        fixes=[advice("give each literal a named __device__ array", _EXAMPLE)],
    )
