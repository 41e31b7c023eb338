"""What a rule reports: a finding, and fixes as data."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, NamedTuple

from nvwrap.diagnostics.model import Diagnostic, Severity
from nvwrap.source.file import Edit, Span
from nvwrap.toolchain.command import Command, FlagEdit
from nvwrap.toolchain.generated import HostEdit

Safety = Literal["safe", "review", "advice"]
MAX_TEXT = 1500  # characters of title, explanation and fix descriptions together


@dataclass
class Fix:
    description: str
    safety: Safety
    edits: Sequence[Edit] = ()
    flags: Sequence[FlagEdit] = ()
    example: str | None = None  # code with the user's names, shown under advice
    in_build_files: bool = False  # its edits put its flags into a Makefile or a CMake file
    verified: bool = False  # set only by the engine that compiled it


def advice(description: str, example: str | None = None) -> Fix:
    return Fix(description, "advice", example=example)


class Label(NamedTuple):
    span: Span
    text: str = ""


class GeneratedLine(NamedTuple):
    """A line that the user wrote, beside what nvcc made of it."""

    written: str
    generated: str
    file: str
    line: int


@dataclass(eq=False)
class Finding:
    """One cause. A rule gives the first fields; `rules.engine` fills in the rest."""

    title: str
    explanation: str
    labels: Sequence[Label] = ()  # the first is the finding's place; without one, the diagnostic's place is used
    fixes: Sequence[Fix] = ()  # best first
    cause: Hashable = None  # a rule's findings with equal causes are one; the default is the title with the place
    diagnostics: list[Diagnostic] = field(default_factory=list)  # a rule may claim follow-on messages here
    severity: Severity = "error"  # becomes "warning" if no diagnostic is an error, unless `breaks_program`
    breaks_program: bool = False  # nvcc only warned, but the program is known to be wrong
    generated: GeneratedLine | None = None
    host_edits: Sequence[HostEdit] = ()  # what NVWRAP_FIX=generated does about it

    rule: str | None = None
    file: str | None = None  # as the compiler printed it, or else relative to the call's folder
    line: int | None = None
    column: int | None = None
    cwd: Path | None = None  # the call's folder; None in a log
    commands: list[Command] = field(default_factory=list)  # the calls that this cause broke, where known
    follow_ons: list[Diagnostic] = field(default_factory=list)  # those of `diagnostics` that only share its line
