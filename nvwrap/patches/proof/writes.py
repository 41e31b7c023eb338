"""Whether anything writes to a variable."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence

from nvwrap.patches.calls import TrackedCall
from nvwrap.patches.proof.evidence import Evidence, Witness
from nvwrap.patches.proof.other_readers import unsearched_checkouts
from nvwrap.patches.proof.other_uses import in_other_configurations, in_other_files, is_plain_operand
from nvwrap.patches.proof.ruling import Ruling, refuted, shown, unchecked
from nvwrap.patches.proof.spellings import files_that_may_name, unread_paste
from nvwrap.source.access import Access
from nvwrap.source.aliases import is_lent_out
from nvwrap.source.declarations import CLASSES, Function, Variable
from nvwrap.source.expression_types import type_of
from nvwrap.source.file import Span
from nvwrap.source.preprocessor import directive_at
from nvwrap.source.printed_names import name_path
from nvwrap.source.project import SOURCE_SUFFIXES
from nvwrap.source.syntax import node_at
from nvwrap.source.unit import Unit, written_parameter_types
from nvwrap.source.uses import access_at, uses_of, whole_name
from nvwrap.toolchain.cross_reference import ADDRESSING, DECLARING, READING, WRITING, CrossReference, Reference
from nvwrap.toolchain.passes import Pass, distinct
from nvwrap.toolchain.preprocessed import Place, Preprocessed

_OPEN_TO_LATER_TEXT = ("function_definition", "lambda_expression", "template_declaration", *CLASSES)


def writes_to(variable: Variable, evidence: Evidence, broken: TrackedCall) -> Iterator[Ruling]:
    """The compiler answers for the lines that it reads. Each other spelling of the name has to be a known read."""
    files = [variable.source]
    if not variable.is_private_to_unit:
        files += files_that_may_name(variable.name, evidence)
    all_passes: list[Pass] = []
    to_judge: dict[Hashable, tuple[Witness, Pass]] = {}
    for witness, passes in evidence.passes(evidence.reading({it.path for it in files}, broken)):
        if not passes and not witness.is_borrowed:
            yield unchecked(f"{witness.source.name} could not be preprocessed")
        all_passes += passes
        yield from in_other_configurations(variable, witness.call.build.whole_unit)
        for one in distinct(passes):
            if any(variable.name in row for _, row in one.preprocessed.rows):
                to_judge.setdefault(_what_decides(variable.name, witness, one), (witness, one))
    judged: set[Place] = set()
    for witness, one in to_judge.values():
        yield from _in_pass(variable, witness, one, judged)
    if Place(variable.source.path, variable.name_node.last_name.line) not in judged:
        yield unchecked("the compiler did not list its definition")
    yield from _in_unread_code(variable, broken, judged)
    yield from in_other_files(variable, evidence.code, broken.build.whole_unit)
    for source in dict.fromkeys([*broken.build.whole_unit.files, *files]):
        if place := unread_paste(variable.name, source, all_passes, evidence):
            yield unchecked(f"a macro may paste its name together at {shown(place)}, which was not compiled")
    yield from _outside_the_units(variable, evidence)


def _outside_the_units(variable: Variable, evidence: Evidence) -> Iterator[Ruling]:
    for source in (it for it in evidence.code if it.path.suffix.lower() not in SOURCE_SUFFIXES):
        if source.words(variable.name) and not variable.is_local:  # such as a list that macros expand in several ways
            yield unchecked(f"{source.path.name} names it, and may be included under other macros")
    if script := evidence.other_texts.setting(variable.name, variable.source.path.name):
        yield unchecked(f"{script} may set it")
    if variable.source.is_header:
        yield from unsearched_checkouts(evidence.project)
        yield from _mentions_for_users(variable, evidence)
    if not variable.is_private_to_unit and not evidence.project.fully_listed:
        yield unchecked("the project is too large to search")


def _mentions_for_users(variable: Variable, evidence: Evidence) -> Iterator[Ruling]:
    """A header's users may be outside the project, and be told to set it."""
    header, name = variable.source, variable.name
    is_in_comment = len(re.findall(rf"\b{name}\b", header.text)) > len(header.words(name))
    if speaker := header.path.name if is_in_comment else evidence.other_texts.speaking_of(name):
        yield unchecked(f"{speaker} speaks of it, perhaps to code outside the project")


def _what_decides(name: str, witness: Witness, one: Pass) -> Hashable:
    """Equal for passes that need only one cross-reference, since they read the same text up to the name's last use.

    That holds only outside functions, classes and templates, whose meaning later text can change.
    """
    text = one.preprocessed
    spans = text.unit.words(name)
    if not spans or any(node_at(it).enclosing(*_OPEN_TO_LATER_TEXT) for it in spans):
        return one
    last = node_at(spans[-1]).enclosing("declaration") or spans[-1]
    libraries = [path for path in text.files.values() if path not in text.own_files]
    options = [it for it in witness.call.record.args if it != str(witness.source)]
    return tuple(text.rows[: last.last_line]), tuple(libraries), tuple(options), one.has_front_end


def _in_unread_code(variable: Variable, broken: TrackedCall, judged: set[Place]) -> Iterator[Ruling]:
    unit = broken.build.whole_unit
    for span, access in uses_of(variable, unit):
        if Place(span.source.path, span.line) in judged or access is Access.DECLARED:
            continue
        if access is Access.READ and is_plain_operand(span, variable, unit):
            continue
        if access in (Access.READ, Access.UNKNOWN):
            yield unchecked(f"its use at {span.place} was not compiled")
        else:
            yield _refutation(variable, access, span.place)


def _in_pass(variable: Variable, witness: Witness, one: Pass, judged: set[Place]) -> Iterator[Ruling]:
    text = one.preprocessed
    spelled: dict[Place, list[Span]] = defaultdict(list)
    for span in text.unit.words(variable.name):
        spelled[text.place_of(span)].append(span)
    judged.update(spelled)
    if not (declarations := _declarations_of(variable, text)):
        own_place = Place(variable.source.path, variable.name_node.last_name.line)
        if own_place in spelled:
            yield unchecked("its definition could not be followed through the preprocessor")
        return
    if one.has_front_end and not one.references:
        yield unchecked(f"this nvcc gave no cross-reference for {witness.source.name}")
    symbols = _symbols_of(declarations, text, one.references) if one.references else set()
    for place, spans in spelled.items():
        listed = one.references.at.get(place, []) if one.references and symbols else []
        named = [it for it in listed if name_path(it.name)[-1] == variable.name]
        yield from _on_line(declarations[0], spans, named, symbols, text)


def _declarations_of(variable: Variable, text: Preprocessed) -> list[Variable]:
    """Empty in a unit that has no such variable, or a different one of its own."""
    own_lines = range(variable.statement.line, variable.statement.last_line + 1)
    alike = [it for it in text.unit.named(variable.name, Variable) if it.scope == variable.scope]
    places = {it: text.place_of(it.name_node) for it in alike if not it.is_parameter}
    own = [it for it, place in places.items() if place.path == variable.source.path and place.line in own_lines]
    if variable.is_local:
        return own
    others = [it for it in places if it not in own and (not it.is_local or "extern" in it.specifiers)]
    has_its_own = not own and any(it.is_definition and not it.owner for it in others)
    return [] if has_its_own else own + others


def _symbols_of(declarations: Sequence[Variable], text: Preprocessed, references: CrossReference) -> set[str]:
    """An `extern` declaration in a block has a symbol of its own."""
    return {
        reference.symbol
        for declaration in declarations
        for reference in references.at.get(text.place_of(declaration.name_node.last_name), [])
        if reference.kind in DECLARING and name_path(reference.name)[-1] == declaration.name
    }


def _on_line(
    variable: Variable, spans: Sequence[Span], named: Sequence[Reference], symbols: set[str], text: Preprocessed
) -> Iterator[Ruling]:
    """`named` are the line's references to anything of that name."""
    place = shown(text.place_of(spans[0]))
    kinds = {it.kind for it in named if it.symbol in symbols}
    if kinds.intersection(WRITING):
        yield _refutation(variable, Access.WRITE, place)
    if any(_may_see_its_type(it) or _chooses_a_callee(it, text.unit) for it in spans):
        yield unchecked(f"{place} may notice that it is constant")
    # A template that is never instantiated lists a write as a mere mention, or not at all.
    settled = {it.column for it in named if it.symbol not in symbols or it.kind in DECLARING + READING}
    if ADDRESSING not in kinds and len(settled) >= len(spans):
        return
    accesses = [access_at(span, variable, text.unit) for span in spans if span not in variable.name_node]
    worst = max((it for it in accesses if it is not None), default=None)
    if ADDRESSING in kinds and worst is not Access.READ:
        yield _refutation(variable, Access.ADDRESS, place)
    elif worst is Access.UNKNOWN:
        yield unchecked(f"the compiler did not say what {place} does with it")
    elif worst in (Access.ADDRESS, Access.WRITE):
        yield _refutation(variable, worst, place)
    for span in spans:
        if span not in variable.name_node and access_at(span, variable, text.unit) is Access.READ:
            yield from _lending(variable, span, place, text.unit)


def _may_see_its_type(use: Span) -> bool:
    """In a pragma, a `decltype` or a `typeof`."""
    if directive_at(use) or node_at(use).enclosing("decltype"):
        return True
    return re.search(r"typeof_*[\s(*&]+$", use.source.code[max(use.start - 40, 0) : use.start]) is not None


def _chooses_a_callee(use: Span, unit: Unit) -> bool:
    """A number is converted alike, whether it is constant or not. An array or a pointer may fit another overload."""
    name = whole_name(node_at(use))
    call = name.enclosing("call_expression")
    given = next((it for it in call.arguments if name in it), None) if call else None
    if not call or not given or ((held := type_of(given, unit)) and held.is_built_in and not held.depth):
        return False
    callees = unit.named(call.last_name.text, Function)
    return len({tuple(written_parameter_types(it)) for it in callees}) > 1 or any(it.template for it in callees)


def _lending(variable: Variable, use: Span, place: str, unit: Unit) -> Iterator[Ruling]:
    if is_lent_out(whole_name(node_at(use)), variable, unit):
        yield unchecked(f"the pointer or reference that {place} makes to it could not be followed")


def _refutation(variable: Variable, access: Access, place: str) -> Ruling:
    if access is Access.WRITE:
        return refuted(f"{place} writes to `{variable.name}`")
    return refuted(f"{place} hands `{variable.name}` to code that may write to it")
