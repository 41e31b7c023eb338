"""Whether an edited file is also read by a compiler, or in a dialect, that no trial runs."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from functools import cached_property

from nvwrap.patches.proof.evidence import Witness
from nvwrap.patches.proof.other_texts import OtherTexts
from nvwrap.patches.proof.ruling import Ruling, unchecked
from nvwrap.source.conditionals import conditions_around
from nvwrap.source.file import Edit, SourceFile, Span
from nvwrap.source.inclusion import all_code
from nvwrap.source.preprocessor import directive_at, macros_in
from nvwrap.source.project import Project
from nvwrap.source.unit import Unit

_CUDA_SYNTAX = r"<<<|\b__(?:global|device|host|constant|shared|managed)__\b"
_KEYWORDS = ("__global__", "__device__", "__host__", "__constant__", "__shared__")
_OLD_DIALECT = r"(?:\+\+|(?:CXX|CUDA)_STANDARD[ \t=]+|_std_)(?:98|03)\b|(?<![\w-])--?ansi(?![\w-])"
# These read a source that is written for nvcc.
_OF_CXX = (
    r"(?i:(?<![a-z])(?:hip(?:cc|ify)?|rocm|amdgpu|sycl|dpct|emu(?:lator|lation)?|mocks?|fakes?)(?![a-z]))"
    r"|--cuda-gpu-arch|--offload-arch"
    r"|(?<!\S)(?:-x[ \t]*(?:c\+\+|cuda)|[-/]TP)(?![\w+])|LANGUAGE[ \t]+CXX\b"
)
_OF_C = r"(?i:(?<![a-z])opencl)|(?<!\S)(?:-x[ \t]*c|[-/]TC)(?![\w+])|LANGUAGE[ \t]+C\b"
_FREESTANDING = r"-ffreestanding|-nostd(?:inc|lib)|\bavr-g|-none-eabi"
# The host compiler then works out another value than nvcc's front end, which folds a constant for the GPU.
_CHANGES_VALUES = (
    r"-f(?:no-)?(?:un)?signed-(?:char|bitfields)|-f(?:single-precision-constant|wrapv|short-|exec-charset|rounding-math"
    r"|fast-math|excess-precision)|-Ofast|-mfpmath|(?<![\w/.])/J\b"
)
_AT_RUN_TIME = ("nvrtcCreateProgram", "jitify", "clCreateProgramWithSource", "RawModule", "RawKernel", "SourceModule")
_READS_A_FILE = r"(?i)#\s*include|open\s*\(|fstream|(?<![a-z])(?:read|load)|\.cuh?\b"
_OF_A_COMMAND = ("-std=", "-x c", "-ansi")
_COMMENT = r"(?m)^[ \t]*#[ \t].*"
_STAND_IN_HEADERS = ("cuda.h", "cuda_runtime.h", "cuda_runtime_api.h")
_STANDARD_INCLUDES = r"(?:\s*#include <(?!cu[a-z])(?:[a-z_]+|(?:std[a-z]+|float|limits|math|string|assert)\.h)>)+\s*"


def is_standard_include(edit: Edit) -> bool:
    """Every C++ compiler takes it, and it moves no declaration."""
    return re.fullmatch(_STANDARD_INCLUDES, edit.text) is not None


def _changes_words(edit: Edit) -> bool:
    """Any compiler wants brackets and spaces in ASCII, and none wants a word that is only taken away."""
    if edit.span.text.strip() == "<<":  # which another compiler takes for a shift
        return True
    return bool(edit.text.strip()) and re.search(r"\w", edit.text + edit.span.text, re.ASCII) is not None


class OtherCompilers:
    """What the project's files tell of compiles that nvwrap has not seen."""

    def __init__(self, project: Project, texts: OtherTexts) -> None:
        self._project, self._texts = project, texts

    def doubts(self, edits: Sequence[Edit]) -> Iterator[Ruling]:
        worded = list(filter(_changes_words, edits))
        if worded:
            yield from self._without_the_cxx_library
        if not all(map(is_standard_include, worded)):
            yield from self._of_cxx
        if any("constexpr" in it.text or "#include" in it.text for it in worded):
            yield from self._before_cxx11
        if any("constexpr" in it.text for it in worded):
            yield from self._stricter

    @cached_property
    def _without_the_cxx_library(self) -> list[Ruling]:
        found = self._builds_with(f"{_OF_C}|{_FREESTANDING}")
        for word in _AT_RUN_TIME:
            users = [*self._project.containing(word), *self._texts.foreign(word)]
            loaders = (it for it in users if word in it.text and re.search(_READS_A_FILE, it.text))
            found += [_not_tried(source.path.name, word) for source in loaders]
        return found

    @cached_property
    def _of_cxx(self) -> list[Ruling]:
        """HIP takes a file as it is, and a build for the CPU defines CUDA's words away."""
        names = (source.path.name for source in all_code(self._project))
        found = [_not_tried("the project", name) for name in names if name in _STAND_IN_HEADERS]
        for source in self._project.containing(*_KEYWORDS, "cudaDevice"):
            own = (it.name for it in macros_in(source) if it.name in _KEYWORDS or it.name.startswith("cudaDevice"))
            found += [_not_tried(source.path.name, f"#define {name}") for name in own]
        word = rf"(?:{'|'.join(_KEYWORDS)}|cudaDevice\w+)"
        return [*self._builds_with(rf"{_OF_CXX}|(?:-D|define)\s*{word}|{word}=|\bs[/|]{word}"), *found]

    @cached_property
    def _before_cxx11(self) -> list[Ruling]:
        return self._builds_with(_OLD_DIALECT)

    @cached_property
    def _stricter(self) -> list[Ruling]:
        """A value that the compiler knows can bring a new warning, as of a division by zero, and is rounded its way."""
        rounding = self._project.mentioning("fesetround", "_controlfp", "_mm_setcsr", "fetestexcept", "feenableexcept")
        of_rounding = [unchecked(f"{it.path.name} uses the floating-point environment") for it in rounding]
        return [*self._builds_with(rf"-Werror|[-/]WX\b|WARNING_AS_ERROR|{_CHANGES_VALUES}"), *of_rounding]

    def _builds_with(self, pattern: str) -> list[Ruling]:
        texts = [(source, re.sub(_COMMENT, "", source.text)) for source in self._texts.of_builds]
        found = ((source, re.search(pattern, text)) for source, text in [*texts, *self._other_command_lines])
        return [_not_tried(source.path.name, match[0]) for source, match in found if match]

    @cached_property
    def _other_command_lines(self) -> list[tuple[SourceFile, str]]:
        """In documents, in comments and in files of flags."""
        sources = [*self._project.containing(*_OF_A_COMMAND), *self._texts.foreign(*_OF_A_COMMAND)]
        sources += (it for flag in _OF_A_COMMAND for it in self._texts.prose(flag))
        lines = ((it, line) for it in dict.fromkeys(sources) for line in it.text.splitlines())
        return [(source, line) for source, line in lines if any(flag in line for flag in _OF_A_COMMAND)]


def _not_tried(holder: str, words: str) -> Ruling:
    return unchecked(f"{holder} has `{words}`, for a compile that was not tried")


def flags_against_folding(edits: Sequence[Edit], readers: Sequence[Witness]) -> Iterator[Ruling]:
    if not any("constexpr" in it.text for it in edits):
        return
    for witness in readers:
        words = (word for option in witness.call.record.command.options for word in option.words)
        if flag := re.search(_CHANGES_VALUES, " ".join(words)):
            yield unchecked(f"with `{flag[0]}`, the host may work out another value than the GPU gets")


def builds_without_nvcc(edits: Sequence[Edit], readers: Sequence[Witness]) -> Iterator[Ruling]:
    """A CUDA keyword breaks a unit that keeps its CUDA behind an `#if`, so as to be built for the CPU too."""
    keywords = [it for it in edits if re.search(_CUDA_SYNTAX, it.text) and "__CUDACC__" not in it.text]
    for witness in readers if keywords else ():
        unit = witness.call.build.whole_unit
        files = {source.path: source for source in unit.files}  # each unit reads a file for itself
        places = [Span(files[it.source.path], it.start, it.end) for it in keywords if it.source.path in files]
        if not all(_needs_nvcc_already(place, unit) for place in places):
            yield unchecked(f"{witness.source.name} may also be built without nvcc, since its CUDA is under an `#if`")
        elif witness.is_borrowed and not any(re.search(_CUDA_SYNTAX, source.code) for source in unit.files):
            yield unchecked(f"{witness.source.name} has no CUDA, and its own compile was not seen")


def _needs_nvcc_already(place: Span, unit: Unit) -> bool:
    """Wherever the place is compiled. A unit with no CUDA at all has no other configuration to be seen."""
    around = conditions_around(place)
    if re.search(_CUDA_SYNTAX, place.code) or any("__CUDA" in it.argument.code for it in around):
        return True
    written = [span for source in unit.files for span in source.whole.matches(_CUDA_SYNTAX)]
    unconditional = (span for span in written if all(it in around for it in conditions_around(span)))
    return not any(map(conditions_around, written)) or any(not directive_at(span) for span in unconditional)
