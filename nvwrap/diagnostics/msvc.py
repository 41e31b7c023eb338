"""Messages of cl.exe, link.exe and MSBuild. Their text is translated, so only the code is matched."""

from __future__ import annotations

import re

from nvwrap.diagnostics.model import Diagnostic, Note, Severity
from nvwrap.diagnostics.severity import is_fatal, severity_of

TOOL = "msvc"

_CODE = r"(?:C|D|LNK|MSB|RC|U)\d{4}"
_ORIGIN = r'(?P<file>[^"]{1,1000}?)(?:\((?P<line>\d{1,9})(?:,\d+){0,3}\))?\s?: '
_HEAD = rf"(?:{_ORIGIN})?(?P<kind>[^:]{{2,50}}?) (?P<code>{_CODE})\s?: ?(?P<message>.*)"
_NOTE = r'(?P<file>[^"]{1,1000}?)\((?P<line>\d{1,9})(?:,\d+)?\) ?: (?:(?:note|message) ?: |(?=see ))(?P<message>.*)'


def head(line: str) -> Diagnostic | None:
    if not re.search(rf" {_CODE}\s?:", line) or not (match := re.match(_HEAD, line)):
        return None
    code = match["code"]
    diagnostic = Diagnostic(TOOL, severity_of_code(match["kind"], code), match["message"].strip(), code=code)
    diagnostic.fatal = is_fatal(match["kind"]) or code.startswith("C1")
    if code.startswith(("MSB", "U")):
        diagnostic.tool = "msbuild"
    if match["line"]:
        diagnostic.file, diagnostic.line = match["file"], int(match["line"])
    elif (match["file"] or "").lower().endswith((".obj", ".lib", ".obj)")):
        diagnostic.notes.append(Note(f"in {match['file']}", match["file"], kind="object"))
    return diagnostic


def severity_of_code(words: str, code: str) -> Severity:
    known = next(filter(None, map(severity_of, words.split())), None)
    return known or ("warning" if code.startswith(("C4", "C5", "C6", "D9", "LNK4")) else "error")


def owns(line: str) -> bool:
    return bool(re.match(_NOTE, line))


def complete(diagnostic: Diagnostic, lines: list[str]) -> None:
    for line in lines:
        if note := re.match(_NOTE, line.strip()):
            is_use = "instantiation" in note["message"]
            place = note["file"], int(note["line"])
            diagnostic.notes.append(Note(note["message"], *place, "instantiation" if is_use else "detail"))
        elif line.startswith("    "):  # MSBuild indents any other output by two
            diagnostic.notes.append(Note(line.strip()))
