"""What a changed directive does to the lines that a fix leaves alone."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from collections.abc import Set as AbstractSet
from itertools import chain
from pathlib import Path

from nvwrap.patches.moves import Moves
from nvwrap.patches.proof.other_compilers import is_standard_include
from nvwrap.patches.proof.ruling import Ruling, unchecked
from nvwrap.rules.common.includes import library_settings
from nvwrap.source.conditionals import conditional_of, conditions_around
from nvwrap.source.file import Edit, SourceFile, Span
from nvwrap.source.mentions import macros_reached
from nvwrap.source.preprocessor import Directive, Include, directive_at, directives, includes, macros_in
from nvwrap.source.project import Project
from nvwrap.source.provenance import provenance
from nvwrap.source.unit import Unit
from nvwrap.toolchain.preprocessed import Place, Preprocessed

# __FILE__ and the time differ from one mirror to the next.
_PER_RUN = r'(?<=")[^"]*[/\\]mirror[/\\]|\d\d:\d\d:\d\d'
_KEYWORD = r"(?:float|double|int|long|short|char|bool|private|protected|class|new|const|inline|static)\b"
_OPENS_A_NAMESPACE = r"\w*(?:BEGIN_NAMESPACE|NAMESPACE_BEGIN)\w*"
_SETTINGS = {  # the directive that starts each, and the one that ends it
    r"pragma pack\s*\(\s*(?:push|\d)": r"pragma pack\s*\(\s*(?:pop|\))",
    r"pragma GCC\s+visibility\s+push": r"pragma GCC\s+visibility\s+pop",
    r"pragma GCC\s+(?:optimize|target)": r"pragma GCC\s+pop_options",
    r"pragma push_macro": r"pragma pop_macro",
    rf"define {_KEYWORD}": rf"undef {_KEYWORD}",
}


def changes_directive(edits: Sequence[Edit]) -> bool:
    return any("#" in edit.text or "#" in edit.span.code or directive_at(edit.span) for edit in edits)


def counted_lines(edits: Sequence[Edit]) -> Iterator[Ruling]:
    """A table may take its length from the difference of two line numbers."""
    lengthened = dict.fromkeys(it.source for it in edits if it.text.count("\n") != it.span.text.count("\n"))
    for source in lengthened:
        if span := source.derived(_line_arithmetic):
            yield unchecked(f"{span.place} counts lines, and the edit changes their number")


def _line_arithmetic(source: SourceFile) -> Span | None:
    return next(source.whole.matches(r"__LINE__[\s)]*-|-[\s(]*__LINE__"), None)


def settings_in_force(edits: Sequence[Edit], unit: Unit) -> Iterator[Ruling]:
    """A pragma or a redefined keyword above a new include bears on that header. A setting below it comes too late."""
    files = {source.path: source for source in unit.files}
    for edit in edits:
        if "#include" not in edit.text or edit.source.path not in files:
            continue
        place = unit.position(Span(files[edit.source.path], edit.start, edit.start))
        earlier = [it for source in unit.files for it in directives(source) if unit.position(it.span) < place]
        earlier.sort(key=lambda it: unit.position(it.span))
        for opening, closing in _SETTINGS.items():
            # A header that leaves one open may be included more than once.
            for row in [earlier, *(directives(it) for it in unit.files if it.is_header)]:
                if span := _still_open(row, opening, closing):
                    yield unchecked(f"`{span.brief}` at {span.place} may stand above it")
        for header in (it for it in unit.files if it.is_header and it.code.count("{") > it.code.count("}")):
            yield unchecked(f"{header.path.name} may leave a namespace open around it")
        for span in _openers_above_includes(edit, unit):
            yield unchecked(f"`{span.text}` at {span.place} may open a namespace around it")
        for span in (it for source in unit.files for it in _packing_operators(source)):
            yield unchecked(f"{span.place} sets a layout or a visibility by a pragma operator")
        settings = (library_settings(source, only_standard=is_standard_include(edit)) for source in unit.files)
        for directive in chain.from_iterable(settings):
            if unit.position(directive.span) >= place:
                yield unchecked(f"`{directive.span.brief}` at {directive.span.place} stands below it")
        for include in (it for source in unit.files for it in includes(source)):
            if unit.position(include.span) >= place and _differs_between_builds(include, unit):
                yield unchecked(f"{include.name} stands below it, and may hold other settings in another build")


def _openers_above_includes(edit: Edit, unit: Unit) -> Iterator[Span]:
    """Uses of a macro that opens a brace, or is named as a library's such macro is."""
    macros = (macro for source in unit.files for macro in macros_in(source))
    own = [it.name for it in macros if it.body.code.count("{") > it.body.code.count("}")]
    opener = "|".join([_OPENS_A_NAMESPACE, *own])
    for source in unit.files:
        starts = [it.span.start for it in includes(source)]
        if source.path == edit.source.path:
            starts.append(edit.start)
        above = Span(source, 0, max(starts, default=0))
        yield from (it for it in above.matches(rf"\b(?:{opener})\b") if not directive_at(it))


def _differs_between_builds(include: Include, unit: Unit) -> bool:
    """Such as a config.h, which this build has generated or does without."""
    if header := unit.header(include):
        return not unit.project.owns(header.path) or provenance(header, unit.project, unit.project.root) is not None
    return include.quoted and bool(conditions_around(include.span))


def _packing_operators(source: SourceFile) -> list[Span]:
    """Where a macro holds one, its reach is not to be seen."""
    operators = [*source.words("_Pragma"), *source.words("__pragma")]
    return operators if operators and re.search(r"\bpack\s*\(|visibility\s+push", source.text) else []


def _still_open(in_order: Sequence[Directive], opening: str, closing: str) -> Span | None:
    """The first directive that starts a setting which no later one ends."""
    opened = []
    for directive in in_order:
        text = f"{directive.keyword} {directive.argument.code}"
        if re.match(opening, text):
            opened.append(directive.span)
        elif opened and re.match(closing, text):
            opened.pop()
    return opened[0] if opened else None


class Comparison:
    """`expected` are the names that may become macros, such as those that the compiler did not know."""

    def __init__(self, unit: Unit, edited: Project, moves: Mapping[Path, Moves], expected: AbstractSet[str]) -> None:
        self._unit, self._edited, self._moves, self._expected = unit, edited, moves, expected

    def changed_lines(self, before: Preprocessed, after: Preprocessed) -> Iterator[Ruling]:
        for path in sorted(before.own_files & after.own_files):
            source = self._unit.project.read(path)
            for line in map(source.line, range(1, source.line_count + 1)) if source else ():
                moved = self._moves[path].lines(line.line)[0] if path in self._moves else line.line
                old, new = before.lines.get(Place(path, line.line), ""), after.lines.get(Place(path, moved), "")
                if _is_same(old, new, line, moved - line.line) or self._is_meant(line):
                    continue
                if not self._only_expands_expected(old, new):
                    yield unchecked(f"it changes what the compiler reads at {line.place}")

    def _only_expands_expected(self, old: str, new: str) -> bool:
        """Whether the words around each name that has become a macro are still there, in their order."""
        before, after = _tokens(old), _tokens(new)
        expanded = [it for it in self._expected if before.count(it) > after.count(it)]
        if not expanded or not after:
            return False
        rest = iter(after)
        own_words = (it for it in before if it not in expanded and it.isidentifier())
        return all(word in rest for word in own_words)

    def _is_meant(self, line: Span) -> bool:
        """An edit is in the line, in a macro that it expands, or in a condition that it is under."""
        statement = _with_arguments(line)
        texts = [statement, *(macro.span for macro in macros_reached(statement.code, self._unit))]
        texts += [branch.span for it in conditions_around(line) for branch in conditional_of(it).branches]
        if any(text.source.path in self._moves and self._moves[text.source.path].touches(text) for text in texts):
            return True
        moves, source = self._moves.get(line.source.path), self._edited.read(line.source.path)
        if not moves or not source:
            return False
        return any(moves.wrote(it.span.line) for it in conditions_around(source.line(moves.lines(line.line)[0])))


def _with_arguments(line: Span) -> Span:
    """A macro's whole expansion counts as its first line."""
    span = line
    while span.code.count("(") > span.code.count(")") and span.end < len(line.source.text):
        span = line.to(line.source.line(line.source.line_number(span.end) + 1))
    return span


def _is_same(old: str, new: str, line: Span, shift: int) -> bool:
    """But for __LINE__."""
    if old == new:
        return True
    before, after = _tokens(old), _tokens(new)
    if len(before) != len(after):
        return False
    lines = range(line.line, _with_arguments(line).last_line + 1)
    return all(a == b or _is_shifted(a, b, lines, shift) for a, b in zip(before, after, strict=True))


def _is_shifted(old: str, new: str, lines: range, shift: int) -> bool:
    """The number may be pasted into a name."""
    numbered = re.fullmatch(r"(\w*?)(\d{1,9})(_*)", old)
    if not numbered or int(numbered[2]) not in lines:
        return False
    return new == f"{numbered[1]}{int(numbered[2]) + shift}{numbered[3]}"


def _tokens(text: str) -> list[str]:
    return re.findall(r"\w+|\S", re.sub(_PER_RUN, "", text))
