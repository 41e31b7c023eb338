"""The characters that web pages, word processors and input methods put in place of ASCII, and where a file has them."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator
from typing import NamedTuple

from nvwrap.source.file import SourceFile, Span
from nvwrap.source.preprocessor import directive_at

_DOUBLE_QUOTES = "\u201c\u201d\u201e\u2033\uff02"
_SINGLE_QUOTES = "\u2018\u2019\u2032\uff07"
_DASHES = "\u2013\u2014"  # a blog makes one of these from `--`, and from `-` too
_TIMES, _SOFT_HYPHEN = "\u00d7", "\u00ad"
COMPARISONS = "\u2264\u2265\u2260"
_MINUS_SIGNS = "\u2010\u2011\u2012\u2212"
# The text around these may be mathematics, in which an exponent has lost its raised position.
_OF_FORMULAS = f"{COMPARISONS}{_MINUS_SIGNS}\u2217\u2026\u2032\u2033"
# In ASCII, each of these may join its neighbour to another token, such as `/*`, `--` or a number.
_WIDE_OPERATORS = "".join(chr(ord(it) + 0xFEE0) for it in "!#$%&*+-./<=>@\\^_`|~")
_OTHERS = {
    **dict.fromkeys("\u200b\u2060\ufeff\u00ad\u200e\u200f", ""),
    **dict.fromkeys(_MINUS_SIGNS, "-"),
    "\u00d7": "*", "\u2217": "*", "\u2264": "<=", "\u2265": ">=", "\u2260": "!=", "\u2026": "...", "\u037e": ";",
}  # fmt: skip
_TOKEN = rf"""(?xsm)(?P<kept>//[^\n]*(?:(?<=\\)\n[^\n]*)*
          | /\*.*?(?:\*/|\Z)
          | R"(?P<fence>[^\s()\\"]{{0,16}})\(.*?\)(?P=fence)"
          | "(?:[^"\\\n]|\\.)*"
          | '(?:[^'\\\n]|\\[^\n][^'\n]{{0,8}})'
          | ^[ \t]*\#[ \t]*(?:error|warning|pragma[ \t]+(?:region|mark))[^\n]*)
      | (?P<string>["{_DOUBLE_QUOTES}](?:[^"{_DOUBLE_QUOTES}\\\n]|\\.)*["{_DOUBLE_QUOTES}])
      | (?P<character>['{_SINGLE_QUOTES}](?:[^\\\n]|\\[^\n]\w{{0,8}})['{_SINGLE_QUOTES}])
      | [^\x00-\x7f]"""


class Lookalike(NamedTuple):
    span: Span
    meant: str
    is_certain: bool = True


def described(character: str) -> str:
    return f"U+{ord(character):04X} ({unicodedata.name(character, 'unnamed').lower()})"


def ascii_for(character: str) -> str | None:
    """None for one that may be meant, such as a Greek letter in a name."""
    if character.isascii():
        return None
    if unicodedata.category(character) == "Zs":
        return " "
    for family, meant in ((_DOUBLE_QUOTES, '"'), (_SINGLE_QUOTES, "'"), (_DASHES, "-")):
        if character in family:
            return meant
    if "\uff01" <= character <= "\uff5e" and not character.isalnum():
        return unicodedata.normalize("NFKC", character)
    return _OTHERS.get(character)


def tokens_in(source: SourceFile) -> Iterator[re.Match[str]]:
    """Its comments, its literals in quotes of any kind, and each other character outside ASCII."""
    return re.finditer(_TOKEN, source.text)


def lookalikes_in(source: SourceFile) -> list[Lookalike]:
    """None inside a comment or a literal, even one whose own quotes are curly."""
    return source.derived(_scan)


def _scan(source: SourceFile) -> list[Lookalike]:
    return [] if source.text.isascii() else list(_lookalikes(source))


def _lookalikes(source: SourceFile) -> Iterator[Lookalike]:
    for token in tokens_in(source):
        if token["kept"]:
            continue
        for at in sorted({token.start(), token.end() - 1}):
            span = Span(source, at, at + 1)
            if guess := _GUESSES.get(span.text):
                yield Lookalike(span, guess(span), is_certain=False)
            elif span.text in _SINGLE_QUOTES and not token["character"]:  # it may be meant for a string
                yield Lookalike(span, "'", is_certain=False)
            elif (meant := ascii_for(span.text)) is not None:
                is_certain = span.text not in _OF_FORMULAS + _WIDE_OPERATORS and not _may_be_quoted(span)
                yield Lookalike(span, meant, is_certain)


def text_around(span: Span) -> tuple[str, str]:
    text = span.source.text
    return text[max(span.start - 200, 0) : span.start], text[span.end : span.end + 200]


def _may_be_quoted(span: Span) -> bool:
    """Unless a line's quotes open and close in turn, or are only two, some may be part of a text."""
    if span.text not in _DOUBLE_QUOTES:
        return False
    quotes = "".join(re.findall(f'["{_DOUBLE_QUOTES}]', span.source.line(span.line).text))
    return len(quotes) != 2 and not re.fullmatch("(?:\u201c\u201d)+", quotes)


def _times(span: Span) -> str:
    """A blog makes one from the `x` of `0x80`. It may also be a cross product, or part of a power of ten."""
    before, after = text_around(span)
    return "x" if re.search(r"(?<![\w.])0$", before) and re.match(r"[\da-fA-F']+[uUlL]*\b", after) else "*"


def _soft_hyphen(span: Span) -> str:
    """Inside a word it marks a break. Some PDFs give one for each minus."""
    before, after = text_around(span)
    return "" if before[-1:].isalpha() and after[:1].isalpha() else "-"


def _dash(span: Span) -> str:
    """`-` or `--`, whichever is likelier."""
    code = span.source.code
    before, after = code[max(span.start - 200, 0) : span.start].rstrip(), code[span.end : span.end + 200].lstrip()
    follows_operand = bool(re.search(r"[\w\]]$", before)) and not re.search(r"\b(return|else|do|case)$", before)
    last = max(span.start - 200, 0) + len(before) - 1
    if follows_operand and (directive := directive_at(Span(span.source, last, last + 1))):
        if span not in directive.span:
            follows_operand, before = False, ";"  # the last word of a directive is no operand
        elif re.search(r"#\s*define\s+\w+$", before):
            follows_operand = False
    if re.match(r"\.?\d|=(?!=)", after) or (follows_operand and re.match(r"[\w(]", after)):
        return "-"
    if re.match(r"[);,\]]", after):
        return "--"
    starts_statement = before.endswith((";", "{", "}"))
    is_compared = follows_operand and re.match(r"\s+[<>]|\s*[!=]=", code[span.end : span.end + 20])
    return "--" if starts_statement or is_compared else "-"


_GUESSES = {**dict.fromkeys(_DASHES, _dash), _TIMES: _times, _SOFT_HYPHEN: _soft_hyphen}
