"""Which encoding a source or a compiler's output is in.

A legacy code page often shows in one short line only, on which general detectors fail.
"""

from __future__ import annotations

import codecs
import re

_BOMS = {codecs.BOM_UTF8: "utf-8", codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}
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


def detect(data: bytes) -> tuple[bytes, str]:
    """A file's BOM, and an encoding that keeps all the rest. Latin-1 is the last resort, since it takes any byte."""
    bom = next((bom for bom in _BOMS if data.startswith(bom)), b"")
    rest = data[len(bom) :]
    if _round_trips(rest, encoding := _BOMS.get(bom, "utf-8")):
        return bom, encoding
    return bom, next((guess for guess in _likely_first(rest) if _round_trips(rest, guess)), "latin-1")


def decode(output: bytes) -> str:
    """Each line as UTF-8 if it is that, since the tools of one build differ, and else in a guessed encoding."""
    try:
        return output.decode()
    except UnicodeDecodeError:
        legacy = _likely_first(output)[0]
        return "\n".join(line.decode("utf-8" if _is_utf8(line) else legacy, "replace") for line in output.split(b"\n"))


def _round_trips(data: bytes, encoding: str) -> bool:
    # Only the length matters: edits splice the original bytes, and cp932 has two spellings of some characters.
    try:
        return len(data.decode(encoding).encode(encoding)) == len(data)
    except UnicodeError:
        return False


def _is_utf8(line: bytes) -> bool:
    return line.isascii() or _round_trips(line, "utf-8")


def _likely_first(data: bytes) -> list[str]:
    sample = b"\n".join(line for line in data.split(b"\n") if not _is_utf8(line))[:_SAMPLE]
    return sorted(_COMMON, key=lambda name: len(re.findall(rb"[\x80-\xff]", re.sub(_COMMON[name], b"", sample))))
