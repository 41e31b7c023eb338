from __future__ import annotations

import re
from collections.abc import Iterator

from nvwrap.diagnostics.model import Diagnostic
from nvwrap.rules.build import Build
from nvwrap.rules.device_variables._host_copy import STATIC_ON_DEFINITION, is_in_host_copy, named_variable
from nvwrap.rules.edits import remove_word
from nvwrap.rules.model import Finding, Label, advice, proposal
from nvwrap.rules.obligations import SameInEveryUnit
from nvwrap.rules.registry import rule
from nvwrap.source.conditionals import conditionals_in, include_guard
from nvwrap.source.declarations import Entity, Function, Variable, declared_by, entities_in, function_at, named_on_line
from nvwrap.source.file import Span
from nvwrap.source.inclusion import has_namesake, includers
from nvwrap.source.preprocessor import directive_at

_WHY = "On a class member, `static` belongs only to the declaration inside the class."


@rule(*STATIC_ON_DEFINITION, "a storage class may not be specified here", "to have static linkage")
def written_by_the_user(error: Diagnostic, build: Build) -> Finding | None:
    if not (site := build.site(error)):
        if error.tool == "cudafe++" or is_in_host_copy(error, build):
            return None
        name = named_variable(error)
        subject = f"`{name}`" if name else "a member"
        return Finding(f"the definition of {subject} repeats `static`", _WHY, fixes=[advice("remove that `static`")])
    members = [it for it in site.declared(Entity) if len(it.name_node.path) > 1 and it.head.words("static")]
    if not members:
        return None
    member = members[0]
    edits = remove_word(member, "static")
    same = SameInEveryUnit(member.node, f"`{member.name}` is the same in every file")
    alike = [same] if member.source.is_header and _may_repeat(member) else []
    fix = proposal("remove `static` from the definition", edits, assumes=_assumed(member, build), rests_on=alike)
    if others := [it for it in declared_by(member.node) if len(it.name_node.path) == 1]:
        fix = advice(f"define it apart from `{others[0].name}`, which needs its `static`")
    return Finding(
        f"the definition of `{member.name_node.brief}` repeats `static`",
        f"{_WHY} This one is in your source: nvcc did not add it.",
        [Label(member.head.words("static")[0], "not allowed outside the class")],
        [fix],
    )


def _assumed(member: Entity, build: Build) -> Iterator[str]:
    is_shared = member.source.is_header or includers(member.source.path, build.project)
    if is_shared and not _may_repeat(member):
        yield f"only one unit of a program includes {member.source.path.name}"
    elif _may_be_one_of_several_builds(build):
        yield f"no program has {member.source.path.name} twice, built with other flags"
    in_class = [it for it in build.unit.named(member.qualified, Entity) if it.owner]
    if not in_class or not all("static" in it.specifiers for it in in_class):
        yield "the word was not meant to keep it private to this file, nor to stand in the class"
    other_files = (source for source in build.project.mentioning(member.name) if source is not member.source)
    others = (entity for source in other_files for entity in entities_in(source))
    if twin := next((it for it in others if _defines_too(it, member, build)), None):
        yield f"the definition at {twin.name_node.place} is of another program"
    elif span := _given_to_a_macro(member, build):
        yield f"no macro defines it at {span.place}"
    if isinstance(member, Variable) and member.value is None:
        yield "it is meant as the definition, and no library has one with a value"


def _defines_too(other: Entity, member: Entity, build: Build) -> bool:
    """Outside its class, or inside another class of that name."""
    if other.name != member.name:
        return False
    if other.scope[-1:] != member.scope[-1:]:
        return len(other.name_node.path) > 1 and _may_be_alias(other.name_node.path[-2], build)
    has_body = isinstance(other, Function) and other.body is not None
    return not other.owner or has_body or bool(other.specifiers & {"inline", "constexpr"})


def _may_be_alias(name: str, build: Build) -> bool:
    sources = build.project.mentioning(name)
    return not any(re.search(rf"\b(?:class|struct|namespace)\s+{re.escape(name)}\b", it.code) for it in sources)


def _may_be_one_of_several_builds(build: Build) -> bool:
    """As when axpy.cu is compiled with -DREAL=float, and again with -DREAL=double or another -I."""
    if not (command := build.command):
        return False
    makes_library = re.search(r"-(?:shared|lib)\b", " ".join(command.args))
    if command.links and not makes_library:
        return False
    unit = build.unit
    folders = {it.resolve() for it in unit.include_folders}
    on_the_path = (it for it in unit.files if it.is_header and it.path.parent in folders)
    has_variants = any(has_namesake(it, build.project) for it in on_the_path)
    has_branches = any(it.opening != include_guard(source) for source in unit.files for it in conditionals_in(source))
    return has_variants or has_branches or any(unit.words(name) for name in command.defines)


def _may_repeat(member: Entity) -> bool:
    """Before C++17, a `constexpr` variable is not inline."""
    is_constexpr_function = isinstance(member, Function) and "constexpr" in member.specifiers
    return bool(member.template or member.specifiers & {"inline", "__forceinline__"}) or is_constexpr_function


def _given_to_a_macro(member: Entity, build: Build) -> Span | None:
    """Outside a function, where it may make a definition."""
    spans = (span for source in build.project.mentioning(member.name) for span in source.words(member.name))
    outside = (it for it in spans if not function_at(it) and it not in member.node and not _is_declared(it))
    return next((it for it in outside if directive_at(it) or re.match(r"\s*[,)]", it.source.code[it.end :])), None)


def _is_declared(name: Span) -> bool:
    return any(it.owner and name in it.name_node for it in named_on_line(name.source, name.line))
