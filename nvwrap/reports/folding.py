"""Fitting styled lines to a width without losing a character, and with each underline beneath what it marks."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from nvwrap.reports.text import Line, cells, harmless, wrapped

_GUTTER = re.compile(r"[ >]*\w* (\| )?")


def folded(lines: Sequence[Line], width: int) -> Iterator[Line]:
    at = 0
    while at < len(lines):
        line, at = [(harmless(text), style) for text, style in lines[at]], at + 1
        if sum(cells(text) for text, _ in line) <= width:
            yield line
            continue
        gutter = line[:1] if len(line) > 1 and _GUTTER.fullmatch(line[0][0]) else []
        text, blank = line[len(gutter) :], [(re.sub(r"[^|]", " ", it), style) for it, style in gutter]
        underlines = []
        while at < len(lines) and _is_underline(lines[at], blank):
            (marks, style), at = lines[at][1], at + 1
            if at < len(lines) and lines[at][:1] == blank and lines[at][1:] and not _is_underline(lines[at], blank):
                marks, at = f"{marks} {lines[at][1][0].strip()}", at + 1  # its label, which had no room beside it
            underlines.append((marks, style))
        for start, end in _cuts("".join(it for it, _ in text), max(width - sum(len(it) for it, _ in gutter), 2)):
            pieces = _between(text, start, end)
            if any(it.strip() for it, _ in pieces) or not start:
                yield [*(blank if start else gutter), *pieces]
            for marks, style in underlines:
                yield from (
                    [*blank, (row, style)] for row in _underline_between(marks, start, end, width - len(blank[0][0]))
                )


def _is_underline(line: Line, blank: Line) -> bool:
    return bool(blank) and len(line) == 2 and line[:1] == blank and line[1][0].lstrip()[:1] in ("^", "-", "+")


def _cuts(text: str, room: int) -> Iterator[tuple[int, int]]:
    """The columns of each row. It ends after a space if one is near, and never inside a wide character."""
    start = column = after_space = 0
    for character in text:
        if column + cells(character) - start > room:
            end = after_space if after_space - start > room // 2 else column
            yield start, end
            start = end
        column += cells(character)
        after_space = column if character == " " else after_space
    yield start, column


def _between(line: Line, start: int, end: int) -> Line:
    pieces, column = [], 0
    for text, style in line:
        kept = ""
        for character in text:
            column += cells(character)
            kept += character * (start < column <= end)
        pieces.append((kept, style))
    return pieces


def _underline_between(row: str, start: int, end: int, room: int) -> Iterator[str]:
    indent = len(row) - len(row.lstrip())
    marks, _, label = (row[indent:], "", "") if row[indent] == "+" else row[indent:].partition(" ")
    whole = " " * indent + marks
    if (piece := whole[start:end]).strip():
        if len(whole) > end or not label:
            yield piece
        elif cells(f"{piece} {label}") <= room:
            yield f"{piece} {label}"
        else:
            yield from (piece, *wrapped(label, room))
