"""Compilers' output in a legacy code page. Often one short line is all there is, on which general detectors fail."""

from __future__ import annotations

import re

_SAMPLE = 1 << 14
_ALONE = rb"(?<![\x80-\xff]{2})(?:%s)(?![\x80-\xff]{2})"  # Western text has an accent here and there
# How each encoding spells its language's common characters. Of equally good ones, the first is taken.
_COMMON = {
    "cp1252": _ALONE % rb"[\xc0-\xfd\x92\xab\xbb]|(?<![a-z])[\x91\x93]|[\x94\xa0](?![a-z])",
    "cp850": _ALONE % rb"[\x80-\x9a\xa0-\xa5\xae\xaf\xb5\xb7\xc6\xe1\xe4\xff]",
    "cp949": rb"[\xb0-\xc8][\xa1-\xfe]",
    "gbk": rb"[\xa1\xa3\xb0-\xd7][\xa1-\xfe]",
    "cp932": rb"[\x81-\x83\x88-\x98][\x40-\xfc]",
    "cp866": rb"[\x80-\xaf\xe0-\xf1]",
    "cp1251": rb"[\xc0-\xff\xa8\xb8]",
    "big5": rb"[\xa1\xa4-\xc6][\x40-\xfe]",
}


def decode(data: bytes) -> str:
    """Each line as UTF-8 if it is that, since the tools of one build differ, and else in a guessed encoding."""
    try:
        return data.decode()
    except UnicodeDecodeError:
        legacy = _guess_legacy(data)
        return "\n".join(line.decode("utf-8" if _is_utf8(line) else legacy, "replace") for line in data.split(b"\n"))


def _is_utf8(data: bytes) -> bool:
    try:
        return data.isascii() or bool(data.decode())
    except UnicodeDecodeError:
        return False


def _guess_legacy(data: bytes) -> str:
    sample = b"\n".join(line for line in data.split(b"\n") if not _is_utf8(line))[:_SAMPLE]
    return min(_COMMON, key=lambda name: len(re.findall(rb"[\x80-\xff]", re.sub(_COMMON[name], b"", sample))))
