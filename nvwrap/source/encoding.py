"""Which encoding a source file was saved in."""

from __future__ import annotations

import codecs

_BOMS = {codecs.BOM_UTF8: "utf-8", codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}
_LEGACY = ["cp932", "gbk", "cp949", "big5", "cp1251", "cp866", "cp1252"]


def detect(data: bytes) -> tuple[bytes, str]:
    """The BOM and an encoding that decodes the rest. Latin-1 is the last resort, since it keeps any byte."""
    bom = next((bom for bom in _BOMS if data.startswith(bom)), b"")
    if _round_trips(data[len(bom) :], encoding := _BOMS.get(bom, "utf-8")):
        return bom, encoding

    from charset_normalizer import from_bytes  # slow to import, and rarely needed

    not_ascii = b"\n".join(line for line in data[len(bom) :].split(b"\n") if not line.isascii())
    guesses = [match.encoding for match in from_bytes(not_ascii, cp_isolation=_LEGACY)]
    return bom, next((guess for guess in guesses if _round_trips(data[len(bom) :], guess)), "latin-1")


def _round_trips(data: bytes, encoding: str) -> bool:
    # Only the length matters: edits splice the original bytes, and cp932 has two spellings of some characters.
    try:
        return len(data.decode(encoding).encode(encoding)) == len(data)
    except UnicodeError:
        return False
