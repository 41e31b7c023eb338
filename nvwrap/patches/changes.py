"""Changes to whole files, and the unified diff that shows them."""

from __future__ import annotations

import os
import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from difflib import SequenceMatcher
from pathlib import Path
from typing import NamedTuple

CONTEXT_LINES = 3
_MAX_SEARCHED_LINES = 100  # difflib takes quadratic time or worse, so it only sees short stretches


class Change(NamedTuple):
    before: bytes | None  # None: a new file
    after: bytes


def patch(root: Path, changes: Mapping[Path, Change]) -> bytes:
    """One diff for `git apply` or `patch -p1` in `root`, in the files' own encodings and line ends."""
    pieces, empty_files = [], []
    for path, (before, after) in sorted(changes.items()):
        old, new = (_quoted(f"{side}/{path.relative_to(root).as_posix()}") for side in "ab")
        if before is None and not after:  # only git's header can say this, and no plain one may follow it
            empty_files.append(b"diff --git %s %s\nnew file mode 100644\n" % (old, new))
        elif before != after:
            pieces.append(b"--- %s\n+++ %s\n" % (b"/dev/null" if before is None else old, new))
            pieces += _hunks(_lines(before or b""), _lines(after))
    return b"".join([*pieces, *empty_files])


def _quoted(name: str) -> bytes:
    plain = os.fsencode(name)
    escaped = re.sub(rb'[^ -~]|["\\]', lambda found: b"\\%03o" % found[0][0], plain)
    return b'"%s"' % escaped if escaped != plain or b" " in plain else plain


def _lines(data: bytes) -> list[bytes]:
    return re.findall(rb"[^\n]*\n|[^\n]+", data)  # `splitlines` would also split at a lone CR


def _hunks(old: Sequence[bytes], new: Sequence[bytes]) -> Iterator[bytes]:
    groups: list[list[tuple[range, range]]] = []
    for removed, added in _differences(old, new):
        if not groups or removed.start - groups[-1][-1][0].stop > 2 * CONTEXT_LINES:
            groups.append([])
        groups[-1].append((removed, added))
    for group in groups:
        above = min(CONTEXT_LINES, group[0][0].start)
        below = min(CONTEXT_LINES, len(old) - group[-1][0].stop)
        was, now = (range(group[0][side].start - above, group[-1][side].stop + below) for side in (0, 1))
        yield b"@@ -%d,%d +%d,%d @@\n" % (was.start + bool(was), len(was), now.start + bool(now), len(now))
        shown = was.start
        for removed, added in group:
            yield from _marked(b" ", old[shown : removed.start])
            yield from _marked(b"-", old[removed.start : removed.stop])
            yield from _marked(b"+", new[added.start : added.stop])
            shown = removed.stop
        yield from _marked(b" ", old[shown : was.stop])


def _marked(mark: bytes, lines: Sequence[bytes]) -> Iterator[bytes]:
    for line in lines:
        yield mark + (line if line.endswith(b"\n") else line + b"\n\\ No newline at end of file\n")


def _differences(old: Sequence[bytes], new: Sequence[bytes]) -> Iterator[tuple[range, range]]:
    """Each run of old lines that goes, with the run of new lines that takes its place."""
    i = j = 0
    for next_i, next_j in [*_kept(old, new), (len(old), len(new))]:
        if (i, j) != (next_i, next_j):
            yield range(i, next_i), range(j, next_j)
        i, j = next_i + 1, next_j + 1


def _kept(old: Sequence[bytes], new: Sequence[bytes]) -> Iterator[tuple[int, int]]:
    """The old and new number of each line that stays, in order."""
    i = j = 0
    for next_i, next_j in [*_anchors(old, new), (len(old), len(new))]:
        yield from ((i + di, j + dj) for di, dj in _kept_between(old[i:next_i], new[j:next_j]))
        if next_i < len(old):
            yield next_i, next_j
        i, j = next_i + 1, next_j + 1


def _anchors(old: Sequence[bytes], new: Sequence[bytes]) -> list[tuple[int, int]]:
    """The longest chain of lines that stand once in each file and in the same order, as in patience diff."""
    in_old, in_new = Counter(old), Counter(new)
    place = {line: j for j, line in enumerate(new) if in_old[line] == in_new[line] == 1}
    ends: list[int] = []  # ends[n] is the lowest new line at which a chain of n + 1 lines ends
    links: dict[int, tuple[int, int]] = {}  # from a new line to its old one and to the chain's previous new line
    for i, line in enumerate(old):
        if line in place:
            length = bisect_left(ends, place[line])
            links[place[line]] = i, ends[length - 1] if length else -1
            ends[length : length + 1] = [place[line]]
    chain, j = [], ends[-1] if ends else -1
    while j >= 0:
        chain.append((links[j][0], j))
        j = links[j][1]
    return chain[::-1]


def _kept_between(old: Sequence[bytes], new: Sequence[bytes]) -> Iterator[tuple[int, int]]:
    shorter = min(len(old), len(new))
    head = next((n for n in range(shorter) if old[n] != new[n]), shorter)
    tail = next((n for n in range(shorter - head) if old[-1 - n] != new[-1 - n]), shorter - head)
    yield from ((n, n) for n in range(head))
    was, now = old[head : len(old) - tail], new[head : len(new) - tail]
    if was and now and max(len(was), len(now)) <= _MAX_SEARCHED_LINES:
        for i, j, size in SequenceMatcher(None, was, now).get_matching_blocks():
            yield from ((head + i + n, head + j + n) for n in range(size))
    elif len(was) == len(now):
        yield from ((head + n, head + n) for n in range(len(was)) if was[n] == now[n])
    yield from ((len(old) - n, len(new) - n) for n in range(tail, 0, -1))
