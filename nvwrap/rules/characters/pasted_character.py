from __future__ import annotations

import re
from collections.abc import Iterable

from nvwrap.diagnostics.model import Diagnostic
from nvwrap.rules.build import Build
from nvwrap.rules.characters._lookalikes import Lookalike, ascii_for, described, lookalikes_in
from nvwrap.rules.common.remedies import errors_where
from nvwrap.rules.common.wording import counted
from nvwrap.rules.model import Finding, Fix, Label, advice, proposal
from nvwrap.rules.registry import rule
from nvwrap.source.file import SourceFile, Span, code_of
from nvwrap.source.mentions import calls_around, expansions_of, macros_reached
from nvwrap.source.preprocessor import Macro, directive_at
from nvwrap.source.unit import Unit

_OF_A_CHARACTER = (
    "extended character", "stray ", "unrecognized token", "non-ASCII characters are not", "unexpected character",
    "not allowed in an identifier", "C3872", "C3873", "C2018",
)  # fmt: skip
# Many of the characters are legal in a name, so the compiler trips only over what follows.
_OF_ITS_EFFECT = (
    "expected ", "is undefined", "does not name a type", "was not declared", "missing terminating",
    "missing closing quote", "has no storage class", "#include expects", "literal operator",
)  # fmt: skip
_LINES_OF_EFFECT = 2
_WHY = "Web pages, PDFs and input methods put such characters in place of ASCII ones that look the same."


@rule(*_OF_A_CHARACTER, *_OF_ITS_EFFECT)
def check(error: Diagnostic, build: Build) -> Finding | None:
    if not (source := build.source(error.file) or _unfinished_source(error, build)):
        return _without_source(error, build)
    found = lookalikes_in(source)
    if not any(_is_in_condition(it.span) for it in found):  # or else the branches are not as they seem
        # gcc rejects a pasted space even in a dead branch.
        found = [it for it in found if it.meant == " " or not build.unit.is_dead(it.span)]
    lines = {it.span.line + later for it in found for later in range(_LINES_OF_EFFECT + 1)}
    if not found or (error.file and error.line not in lines):
        return None
    errors = errors_where(build, lambda it: it is error or (it.file == error.file and it.line in lines))
    return Finding(
        _title(source.path.name, [it.span.text for it in found]),
        _WHY,
        [Label(it.span, described(it.span.text)) for it in found[:3]],
        [_fix(found, errors, build.unit)],
        cause=source.path,
        diagnostics=errors,
        follow_ons=[it for it in errors if it is not error and not _names_a_character(it)],
    )


def _unfinished_source(error: Diagnostic, build: Build) -> SourceFile | None:
    """A wide bracket can be part of a name, so that the parser stops only "at end of source"."""
    if error.file or error.tool != "cudafe++":
        return None
    holders = (source for source in build.unit.files for it in lookalikes_in(source) if it.meant in set("(){}[]"))
    return next(holders, None)


def _is_in_condition(span: Span) -> bool:
    return re.match(r"\s*[#\uff03]\s*(?:if|el|endif)", span.source.line(span.line).text) is not None


def _names_a_character(error: Diagnostic) -> bool:
    return any(phrase in f"{error.code}: {error.message}" for phrase in _OF_A_CHARACTER)


def _title(file: str, characters: list[str]) -> str:
    first, *others = dict.fromkeys(characters)
    more = f" and {counted(len(others), 'other such character')}" if others else ""
    return f"{file} has {described(first)}{more} in its code"


def _fix(found: list[Lookalike], errors: list[Diagnostic], unit: Unit) -> Fix:
    from nvwrap.rules.characters import _second_readings as second  # every unknown name loads this rule

    source = found[0].span.source
    fix = _retyped(found, second.assumed_of_places(found, source))
    fix = fix.assuming(second.assumed_of_literals(source), second.assumed_of_spacing(source))
    fix = fix.assuming(_assumed_of_macros(found, unit))
    if fix.safety != "safe":
        return fix
    fix = fix.assuming(_assumed_of_accepted(found, errors), _assumed_of_names(found, unit))
    return fix.assuming(second.assumed_of_the_rest(found, source))


def _retyped(found: list[Lookalike], of_places: Iterable[str]) -> Fix:
    doubts = [f"the `{it.span.text}` at {it.span.place} stands for `{it.meant}`" for it in found if not it.is_certain]
    doubts += of_places
    doubts = list(dict.fromkeys(doubts))
    if len(doubts) > 3:
        doubts = [f"each of {len(doubts):,} characters that could mean two things is read rightly"]
    return proposal(
        f"replace {counted(len(found), 'character')} with ASCII, and none in a string or a comment",
        [it.span.replace(it.meant) for it in found],
        assumes=doubts,
    )


def _assumed_of_accepted(found: list[Lookalike], errors: list[Diagnostic]) -> str | None:
    """Where the compiler took a visible character, a macro may be making a string of it."""
    rejected = {error.line for error in errors}
    accepted = (it.span for it in found if it.meant.strip() and it.span.line not in rejected)
    span = next(filter(_may_be_in_macro, accepted), None)
    return f"the `{span.text}` at {span.place}, of which the compiler says nothing, is a slip too" if span else None


def _may_be_in_macro(span: Span) -> bool:
    """Elsewhere, the compiler has only skipped the line after an earlier error."""
    return directive_at(span) is not None or any(it.isupper() or it.startswith("_") for it in calls_around(span))


def _assumed_of_names(found: list[Lookalike], unit: Unit) -> str | None:
    """An invisible character may be part of a name, in each place where that was pasted."""
    edited = {it.span for it in found}
    for character in sorted({it.span.text for it in found if not it.meant}):
        others = (it.span for source in unit.project.containing(character) for it in lookalikes_in(source))
        if span := next((it for it in others if it.text == character and it not in edited), None):
            return f"no name has to keep its {described(character)}, as at {span.place}"
    left = (it.span for source in unit.files for it in lookalikes_in(source) if it.span not in edited)
    if span := next(filter(directive_at, left), None):  # which no compiler may ever report
        return f"the {described(span.text)} at {span.place} is meant"
    return None


def _assumed_of_macros(found: list[Lookalike], unit: Unit) -> str | None:
    """A macro's argument that only becomes a string is text, in which any character may be meant."""
    for span in (it.span for it in found):
        calls = [name for place in [span, *expansions_of(span, unit)] for name in calls_around(place)]
        for macro in macros_reached(" ".join(calls), unit):
            if any(_is_only_quoted(parameter, macro) for parameter in macro.parameters or ()):
                return f"the string that `{macro.name}` makes of {span.place} may change"
    return None


def _is_only_quoted(parameter: str, macro: Macro) -> bool:
    name = "__VA_ARGS__" if parameter == "..." else parameter
    return 0 < len(re.findall(rf"(?<!#)#\s*{name}\b", macro.body.code)) == len(macro.body.words(name))


def _without_source(error: Diagnostic, build: Build) -> Finding | None:
    if not error.file or not _printed(error):
        return None
    errors = errors_where(build, lambda it: it.file == error.file and _printed(it))
    return Finding(
        _title(re.split(r"[/\\]", error.file)[-1], [character for it in errors for character in _printed(it)]),
        _WHY,
        fixes=[advice("type it again in ASCII; this lists the lines to look at", r"grep -nP '[^\x00-\x7f]' FILE")],
        cause=error.file,
        diagnostics=errors,
    )


def _printed(error: Diagnostic) -> list[str]:
    """The characters that a message shows, as they are or by number."""
    echo = code_of(error.echo or "")
    message = re.sub(r"\\u2018(.*?)\\u2019", r"\1", error.message)  # gcc's own quotes, as a terminal escapes them
    numbers = re.findall(r"\\(?:U0000|u)([0-9a-fA-F]{4})", f"{message} {echo}")
    shown = ""
    if _names_a_character(error):
        numbers += re.findall(r"(?:<U\+|'0x)([0-9a-fA-F]{2,4})\b", error.message)
        named = re.search(r"extended character (.)", error.message)
        shown = named[1].replace(" ", "\u00a0") if named else echo  # reading a log makes that one a plain space
    return [it for it in [*(chr(int(number, 16)) for number in numbers), *shown] if ascii_for(it) is not None]
