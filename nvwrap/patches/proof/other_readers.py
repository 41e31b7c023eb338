"""What else may read an edited file, beside the units that a trial compiles."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, cached_property
from pathlib import Path

from nvwrap.patches.proof.evidence import Witness
from nvwrap.patches.proof.other_compilers import is_standard_include
from nvwrap.patches.proof.other_texts import OtherTexts, is_for_building
from nvwrap.patches.proof.ruling import Ruling, unchecked
from nvwrap.patches.proof.unknown_commands import given_to_unknown_programs
from nvwrap.rules.edits import nested_includes
from nvwrap.source.conditionals import conditions_around
from nvwrap.source.file import Edit, SourceFile, Span
from nvwrap.source.inclusion import includers, is_host_source
from nvwrap.source.paths import base_name
from nvwrap.source.preprocessor import directive_at, directives, includes
from nvwrap.source.project import Project

_ANY_FILE = r"\bgrep +-\w*[rR]|\bgit +(?:grep|ls-files)|\brg |(?<![\w/])\w[\w/]*/\*(?![\w.*])"
_LISTING = r"\b(?:listdir|scandir|walk|opendir|read_dir)\b"
_SCRIPT = r"(?:\S\.(?:py|sh|pl|awk|rb)|(?:\.|tools|scripts)/[\w-]+) "
_VENDORED = r"(?:third|3rd)[-_]?party|vendor(?:ed)?|extern(?:als?)?"
_FORCED_INCLUDE = r"""\S[ \t"'=:,]+(?:-include\b|--pre-include\b|/FI)"""  # and not make's own `-include`
_C_COMPILER = r"(?:\b(?:gcc|cc|clang)\s|\bCC\b)"


class OtherReaders:
    def __init__(self, project: Project, texts: OtherTexts) -> None:
        self._project, self._texts = project, texts
        self._doubts: dict[tuple[SourceFile, bool], list[Ruling]] = {}  # a file may have thousands of fixes
        self._host_source = cache(self._first_host_source)

    def doubts(self, edits: Sequence[Edit]) -> Iterator[Ruling]:
        changes_code = not all(map(is_standard_include, edits))
        for edited in dict.fromkeys(edit.source for edit in edits):
            if (edited, changes_code) not in self._doubts:
                self._doubts[edited, changes_code] = list(self._of(edited, changes_code=changes_code))
            yield from self._doubts[edited, changes_code]
        if any("#include" in edit.text for edit in edits):
            yield from self._forcing_a_header
        for edited in dict.fromkeys(it.source for it in edits if _is_only_for_cuda(it)):
            if host := self._host_source(edited):
                yield unchecked(f"{host.name} may also be built without CUDA, or in another dialect")

    def including_a_compiled_source(self, edits: Sequence[Edit], compiled: Sequence[Path]) -> Iterator[Ruling]:
        """It may fail only because it was never meant to be compiled alone."""
        for path in {it.source.path for it in edits} & {it.resolve() for it in compiled}:
            for includer in includers(path, self._project):
                yield unchecked(f"{path.name} may be meant only for the `#include` in {includer.path.name}")

    def _first_host_source(self, edited: SourceFile) -> Path | None:
        files = [edited, *includers(edited.path, self._project)]
        links = (it for it in self._project.paths if it.is_symlink() and self._project.read(it) in files)
        return next(filter(is_host_source, [*(it.path for it in files), *links]), None)

    def _of(self, edited: SourceFile, *, changes_code: bool) -> Iterator[Ruling]:
        files = [edited, *includers(edited.path, self._project)]
        yield from self._naming(edited, files)
        # A source that includes nothing may be one for NVRTC, which has no standard headers.
        may_be_loaded = edited.path.suffix == ".cu" and not any(includes(edited))
        yield from self._reading_as_text(edited, files, by_pattern=changes_code or edited.is_header or may_be_loaded)
        folders = self._project.name_of(edited.path).lower().split("/")[:-1]
        for folder in (it for it in folders if re.fullmatch(_VENDORED, it)):
            yield unchecked(f"{folder}/ may be a copy that has to stay as it came")
        if edited.is_header or changes_code:
            yield from self._computed_includes
            yield from self._including_by_flag(edited, files)
        if edited.is_header:
            yield from unsearched_checkouts(self._project)
            yield from self._compiling_header(edited, files)
        names = {it.path.name for it in files}
        lines = (it.span for source in files[1:] for it in includes(source) if base_name(it.name) in names)
        if span := next(filter(conditions_around, lines), None):
            yield unchecked(f"{span.place} includes it under an `#if`")

    def _naming(self, edited: SourceFile, files: Sequence[SourceFile]) -> Iterator[Ruling]:
        """Another language that includes it, or a program that loads it."""
        names = sorted({it.path.name for it in files})
        for source in self._texts.foreign(*names):
            if not is_for_building(source.path) and re.search(_any_of(names), source.text):
                yield unchecked(f"{source.path.name} may read {edited.path.name}, and was not compiled")
        for source in self._project.containing(*names):
            ends = (Span(source, *it.span()) for it in re.finditer(f'{_any_of(names)}"', source.text))
            if any(span.code.endswith('"') and not directive_at(span) for span in ends):  # a comment has no code
                yield unchecked(f"{source.path.name} may read {edited.path.name} while it runs")

    def _reading_as_text(
        self, edited: SourceFile, files: Sequence[SourceFile], *, by_pattern: bool
    ) -> Iterator[Ruling]:
        """A script that picks values out of it may go by a pattern such as `*.h`, by its folder, or by a list."""
        suffixes = sorted({it.path.suffix for it in files if it.path.suffix})
        by_name = _any_of(it.path.name for it in files)
        by_suffix = rf"(?:(?<![\w)\]])|[$%]\w+){_any_of(suffixes)}"
        in_builds = rf"{by_name}|\){_any_of(suffixes)}|{by_suffix}|{_ANY_FILE}" if by_pattern else by_name
        readers = [source for source, text in self._given_to_tools if re.search(in_builds, text)]
        readers += [it for it in self._texts.prose(edited.path.name) if re.search(f"{_SCRIPT}.*{by_name}", it.text)]
        if by_pattern:
            folder = edited.path.parent.name
            in_programs = rf"{by_name}|{by_suffix}|{_LISTING}.*\b{re.escape(folder)}\b"
            programs = (it for it in self._texts.foreign(*suffixes, folder) if not is_for_building(it.path))
            readers += [it for it in programs if re.search(in_programs, it.text)]
        for name in [*(it.path.name for it in readers), *filter(None, [self._texts.data_naming(edited.path.name)])]:
            yield unchecked(f"{name} may read {edited.path.name} as text")

    @cached_property
    def _given_to_tools(self) -> list[tuple[SourceFile, str]]:
        builds = [it for it in self._texts.of_builds if is_for_building(it.path)]
        return list(given_to_unknown_programs(builds))

    @cached_property
    def _forcing_a_header(self) -> list[Ruling]:
        """It comes first, and may redefine what a new header declares."""
        builds = (it for it in self._texts.of_builds if re.search(_FORCED_INCLUDE, it.text))
        return [unchecked(f"{it.path.name} may force another header above it") for it in builds]

    def _including_by_flag(self, edited: SourceFile, files: Sequence[SourceFile]) -> Iterator[Ruling]:
        flags = rf"(?:-include|[-/]FI|precompile_headers)\W+\S*{_any_of(it.path.name for it in files)}"
        if edited.is_header:
            flags += rf"|(?:-include|[-/]FI|[-/]D|precompile_headers).*{_any_header(files)}"
        for source in (it for it in self._texts.of_builds if re.search(flags, it.text)):
            yield unchecked(f"{source.path.name} may have a unit include {edited.path.name}")

    def _compiling_header(self, edited: SourceFile, files: Sequence[SourceFile]) -> Iterator[Ruling]:
        any_header = _any_header(files)
        for source in self._texts.of_builds:
            if re.search(rf"{_C_COMPILER}.*{any_header}", source.text):
                yield unchecked(f"{source.path.name} may compile {edited.path.name} as C")
            is_script = source.text.startswith("#!") or source.path.suffix in (".py", ".rs")
            if is_script and re.search(any_header, source.text):  # a compile has no need to name a header
                yield unchecked(f"{source.path.name} may read {edited.path.name} as text")

    @cached_property
    def _computed_includes(self) -> list[Ruling]:
        """Another configuration may have one name any header."""
        lines = (it for source in self._project.containing("include") for it in directives(source))
        computed = (it for it in lines if it.keyword == "include" and re.match(r"\w", it.argument.text))
        return [unchecked(f"a macro names the header at {it.span.place}") for it in computed][:1]


def _is_only_for_cuda(edit: Edit) -> bool:
    """Whether what it writes is known to suit nvcc alone. A unit in C or C++ may have builds of any kind."""
    return re.search(r"constexpr|__\w+__|#include|\{", edit.text) is not None and not is_standard_include(edit)


def included_in_braces(edits: Sequence[Edit], readers: Sequence[Witness]) -> Iterator[Ruling]:
    """A library's header would open its own namespaces inside the user's."""
    paths = {it.source.path for it in edits if "#include" in it.text}
    for unit in (it.call.build.whole_unit for it in readers if paths):
        for span in nested_includes((it for it in unit.files if it.path in paths), unit):
            yield unchecked(f"{span.place} includes it inside braces")


def unsearched_parts(project: Project) -> Iterator[Ruling]:
    if not project.fully_listed:
        yield unchecked("the project is too large to search")
    if project.has_submodules:
        yield unchecked("the project's submodules were not searched")
    yield from unsearched_checkouts(project)


def unsearched_checkouts(project: Project) -> Iterator[Ruling]:
    for folder in project.nested_clones:
        yield unchecked(f"the checkout in {project.name_of(folder)} was not searched")


def _any_header(files: Sequence[SourceFile]) -> str:
    return rf"(?:{_any_of(it.path.name for it in files if it.is_header)}|\*\.h\b)"


def _any_of(names: Iterable[str]) -> str:
    return rf"(?:{'|'.join(map(re.escape, names))})\b"
