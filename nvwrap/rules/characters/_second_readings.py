"""Signs that a file with pasted characters will compile in ASCII, and still not say what was meant."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from nvwrap.rules.characters._lookalikes import (
    COMPARISONS,
    Lookalike,
    ascii_for,
    described,
    text_around,
    tokens_in,
)
from nvwrap.source.file import SourceFile, Span
from nvwrap.source.preprocessor import directive_at
from nvwrap.source.syntax import Node, tree_of

_YEN_SIGNS = ("\u00a5", "\uffe5")
_LOST_BACKSLASH = r"^[0nrt]$|(?<!\\)n$"  # as in '\0' and "%d\n", which blogs mangle
_OTHER_DAMAGE = {
    "/[0nt]['\"\u2019\u201d]": "has no `/` that is meant for a backslash",
    "[\u0085\u2028\u2029]": "is not meant to end at its separator, which no compiler takes for a line break",
    r"&(?:lt|gt|amp|quot|#\d+);": "is meant to hold an HTML entity",
}
_IDEOGRAPH = "[\u3041-\u30ff\u4e00-\u9fff]"
_BEFORE_A_MESSAGE = r"(?:\b(?:printf|puts|perror)\s*\(|\bstd(?:out|err)\s*,|\bc(?:out|err|log)\s*<<(?:[^;]*<<)?)\s*$"
_FOR_A_BACKSLASH = "([\u3001\uff0f])[ntr]"  # an input method puts the first on that key
_IN_A_CONVERSION = r"(?:%[-+ #\d.*hljztL]*|\\)([^\x00-\x7f])"  # or in an escape
_OF_AN_INPUT_METHOD = "[\u3001\u3002\u3008-\u3011\uff10-\uff5a\u00a5\uffe5]"  # with no sure reading in code
_WIDE_COMMENT_END = r"\uff0a[/\uff0f]|\*\uff0f|\*[\u00a0\u00ad\u200b-\u200f\u2060\ufeff]+/"
_MACRO_AT_END = r"\b[A-Z][A-Z_\d]+\s*(?:\(.*)?$"
_START_OF_STATEMENT = r"\s*(?:[A-Za-z_}#]|(?:\+\+|--)\w+\s*;|\*\w+\s*=[^=])"
_END_OF_COMPARISON = r"(?m)&&|\|\||[;?{}]|^[ \t]*#.*"
# Where each mark is needed. Elsewhere it may be a slip that compiles, as an empty body, an operator or a label.
_SURE_PLACES = {
    ";": (
        "expression_statement", "declaration", "field_declaration", "for_statement", "do_statement",
        "return_statement", "break_statement", "continue_statement", "using_declaration", "type_definition",
        "alias_declaration", "translation_unit",
    ),
    ",": (
        "argument_list", "parameter_list", "template_argument_list", "template_parameter_list", "kernel_call_syntax",
        "initializer_list", "enumerator_list",
    ),
    ":": (
        "qualified_identifier", "conditional_expression", "case_statement", "for_range_loop",
        "field_declaration_list", "field_initializer_list", "base_class_clause",
    ),
}  # fmt: skip
_OTHER_READINGS = {
    ";": "is meant to end a statement, and is not before its body",
    ",": "is not meant to end a statement, nor as part of a number",
    ":": "is not meant as `::`",
}


def assumed_of_places(found: Sequence[Lookalike], source: SourceFile) -> Iterator[str]:
    tree = tree_of(_retyped(found, source)) if any(it.meant in _SURE_PLACES for it in found) else None
    for span, meant, _ in found:
        if tree and meant in _SURE_PLACES and not _is_in_sure_place(Span(tree.source, span.start, span.end), tree):
            yield f"the `{span.text}` on line {span.line} {_OTHER_READINGS[meant]}"
        elif meant.strip() not in ("", '"', "'") and directive_at(span):  # which takes nearly any text
            yield f"the `{span.text}` in the directive on line {span.line} is meant as `{meant}`, with no space"
        elif not meant and _joins_tokens(span):
            yield f"the {described(span.text)} on line {span.line} is not meant as a space"
        elif _is_in_chain(span):
            yield f"line {span.line} does not chain comparisons as a formula does"


def _retyped(found: Sequence[Lookalike], source: SourceFile) -> SourceFile:
    """With one character for each, so that the offsets still hold."""
    characters = list(source.text)
    for span, meant, _ in found:
        characters[span.start] = meant[:1] or " "
    retyped = SourceFile(source.path, "".join(characters).encode())
    retyped.learn(source.specifier_macros, source.statement_macros)
    return retyped


def _is_in_sure_place(mark: Span, tree: Node) -> bool:
    holder = tree.covering(mark)
    if holder.type not in _SURE_PLACES[mark.text]:
        return False
    if mark.text == ";":
        return holder.text != ";" and not _is_before_body(mark)
    return not _may_be_in_number(mark, holder)


def _may_be_in_number(mark: Span, holder: Node) -> bool:
    before, after = text_around(mark)
    if mark.text != "," or not before[-1:].isdigit() or not re.match(r"\d|\s+\d{3}\b", after):
        return False
    return holder.type != "kernel_call_syntax" or re.match(r"\d{3}\b(?!\s*>>>)|0|\s+0\d", after) is not None


def _is_before_body(semicolon: Span) -> bool:
    """Whether what follows may be a body, perhaps of a macro that is a loop's head, or the rest of the statement."""
    source = semicolon.source
    following = re.compile(r"\s*(\S)").match(source.code, semicolon.end)
    if not following or following[1] == "{":
        return following is not None
    line, next_line = source.line(semicolon.line), source.line(source.line_number(following.start(1)))
    if next_line.line == line.line:
        return following[1] != "}" and re.search(_MACRO_AT_END, line.until(semicolon).code) is not None
    return _depth(next_line) > _depth(line) or not re.match(_START_OF_STATEMENT, next_line.code)


def _depth(line: Span) -> int:
    return len(line.text.expandtabs()) - len(line.text.expandtabs().lstrip())


def _joins_tokens(span: Span) -> bool:
    """Two signs may become one, such as `/*`. A joined word does not compile in code, but a directive takes it."""
    before, after = text_around(span)
    if re.fullmatch(r"[-+*/%&|^<>=!:.#]{2}", before[-1:] + after[:1]):
        return True
    return bool(directive_at(span) and re.search(r"\w$", before) and re.match(r"[\w(]", after))


def _is_in_chain(span: Span) -> bool:
    """A formula's `0 <= i < n` compiles, and tests something else."""
    if span.text not in COMPARISONS:
        return False
    directive = directive_at(span)
    region, code = directive.argument if directive else span.source.whole, span.source.code
    before = code[max(span.start - 200, region.start) : span.start]
    after = code[span.end : min(span.end + 200, region.end)]
    operands = re.split(_END_OF_COMPARISON, before)[-1] + re.split(_END_OF_COMPARISON, after)[0]
    return re.search(rf"(?<![-<>])[<>](?![<>])|[=!]=|[{COMPARISONS}]", operands) is not None


def _in_ascii(text: str) -> str:
    return "".join(ascii_for(it) or it for it in text)


def assumed_of_literals(source: SourceFile) -> str | None:
    """What changed the code has been at the literals too, which a fix leaves alone."""
    for pattern, doubt in _OTHER_DAMAGE.items():
        if damage := re.search(pattern, source.text):
            return f"line {source.line_number(damage.start())} {doubt}"
    for token in tokens_in(source):
        if token[0].startswith("/*") and re.search(_WIDE_COMMENT_END, token[0]):
            return f"the comment on line {source.line_number(token.start())} is not meant to end sooner"
        if token[0] in _YEN_SIGNS:
            return f"the yen sign on line {source.line_number(token.start())} is not meant for a backslash"
        is_literal = not token[0].lstrip().startswith(("/", "#"))
        if is_literal and (inner := next(_suspects_in(Span(source, *token.span())), None)):
            return f"the {described(inner)} inside the literal on line {source.line_number(token.start())} is meant"
        if (token["string"] or token["character"]) and _may_lack_backslash(Span(source, *token.span())):
            return f"the literal on line {source.line_number(token.start())} has lost no backslash"
    return None


def _suspects_in(literal: Span) -> Iterator[str]:
    """A message in Chinese or Japanese has wide punctuation by right. A `%`, a backslash or a quote may be code."""
    before = _in_ascii(text_around(literal)[0])
    inner = literal.text[1:-1]
    if not re.search(_BEFORE_A_MESSAGE, before):  # a program may compare it, parse it or open it
        yield from (it for it in inner if not it.isascii())
    is_message = re.search(_IDEOGRAPH, inner)
    suspects = (it for it in inner if ascii_for(it) is not None or re.match(_OF_AN_INPUT_METHOD, it))
    yield from (it for it in suspects if not is_message or ascii_for(it) in ("%", "\\", '"'))
    yield from re.findall(_FOR_A_BACKSLASH, inner)
    yield from re.findall(_IN_A_CONVERSION, inner.replace("%%", ""))


def _may_lack_backslash(literal: Span) -> bool:
    """A blog that drops one drops them all."""
    inner, directive = literal.text[1:-1], directive_at(literal)
    if directive and directive.keyword == "include":
        return False
    has_lost_all = "\\" not in literal.source.text and re.search(r"[nt]", inner) is not None
    return has_lost_all or re.search(_LOST_BACKSLASH, inner) is not None


def assumed_of_the_rest(found: Sequence[Lookalike], source: SourceFile) -> str | None:
    """A character that stays in the code, such as a ligature in a name, may have come with the others."""
    edited = {it.span.start for it in found}
    for token in tokens_in(source):
        if len(token[0]) == 1 and token.start() not in edited:
            return f"the {described(token[0])} on line {source.line_number(token.start())} is meant"
    return None


def assumed_of_spacing(source: SourceFile) -> str | None:
    """A PDF sets the two signs of `--` and `++` apart, and they still compile."""
    code = _in_ascii(source.code)
    found = re.search(r"([-+]) +\1", code)
    return f"`{found[0]}` is not meant as `{found[1] * 2}`" if found else None
