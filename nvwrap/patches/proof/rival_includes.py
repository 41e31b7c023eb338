"""Whether the name that an include or a rename is for would also come with a header of the project's.

Then the unit may have lost that header, skipped it or read it too late. The unknown name may be the only sign of that,
while the header's macros, overloads and pragmas go missing in silence.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Set
from functools import cached_property
from pathlib import Path

from nvwrap.patches.calls import TrackedCall
from nvwrap.patches.merge import Pick
from nvwrap.patches.proof.evidence import Evidence
from nvwrap.patches.proof.name_clashes import tested_names
from nvwrap.patches.proof.ruling import Ruling, unchecked
from nvwrap.patches.trial import try_calls
from nvwrap.patches.verdict import must_go, steady
from nvwrap.source.conditionals import conditions_around
from nvwrap.source.declarations import Function, entities_in
from nvwrap.source.file import HEADER_SUFFIXES, Edit, SourceFile, Span
from nvwrap.source.mentions import meanings_in
from nvwrap.source.paths import base_name, is_system
from nvwrap.source.preprocessor import Include, includes, macros_in
from nvwrap.source.unit import Unit
from nvwrap.toolchain.names import lookup_header

_SPECIALIZATION = r"\btemplate\s*<\s*>|>\s*(?:struct|class)\s+[\w:]+\s*<"


class RivalIncludes:
    def __init__(self, evidence: Evidence) -> None:
        self._evidence = evidence

    def doubts(self, pick: Pick, unknown_names: Set[str], broken: TrackedCall) -> Iterator[Ruling]:
        unit, renamed = broken.build.whole_unit, pick.renamed
        if renamed and (span := _declared_outside(renamed, self._headers_for_rename(unit), unit)):
            yield unchecked(f"{span.source.path.name} has its own `{span.text}`")
        if not (edits := [it for it in pick.fix.edits if "#include" in it.text]):
            return
        headers = self._headers_for(unit)
        if line := _same_in_lost_header(edits, headers, unit):
            yield unchecked(f"the unit may have lost {line.span.source.path.name}, which includes <{line.name}>")
        elif span := _declared_outside(unknown_names, [it for it in headers if it not in unit.files], unit):
            yield unchecked(f"the unit may have lost {span.source.path.name}, which has its own `{span.text}`")
        elif self._supplies_a_name(self._libraries(headers, unit), edits, pick, broken):
            yield unchecked("the unit may have lost, skipped or misplaced a header of yours that supplies the name")

    def _libraries(self, headers: list[SourceFile], unit: Unit) -> list[str]:
        """Those that the unit has read in time do no harm, since they lack the name."""
        lines = [it for header in headers for it in includes(header)]
        lines += (it for source in unit.files for it in includes(source) if conditions_around(it.span))
        names = [it.name for it in lines if not unit.header(it)]
        names += (it.name for it in self._of_other_sources(unit))
        return list(dict.fromkeys([*names, *self._in_templates]))

    def _supplies_a_name(self, libraries: list[str], edits: list[Edit], pick: Pick, broken: TrackedCall) -> bool:
        """Whether an error goes when the failed call has these libraries in place of the new include."""
        if not libraries:
            return False
        probe = "".join(f"\n#if __has_include(<{name}>)\n#include <{name}>\n#endif\n" for name in libraries)
        edited = self._evidence.with_edits([edit._replace(text=probe) for edit in edits])
        after = try_calls(edited, [broken], {}, self._evidence.scratch).builds[broken]
        still_said = {steady(it.message) for it in after.diagnostics}
        return any(steady(it.message) not in still_said for it in must_go(pick.finding))

    def _headers_for(self, unit: Unit) -> list[SourceFile]:
        """With the sources that may be meant for an `#include`, and the headers that lie directly in a `-I` folder."""
        tested = tested_names(unit)
        compiled = {*(it.path for it in unit.files), *(it.source for it in self._evidence.recorded)}
        sources = (it for it in self._evidence.code if not it.is_header and it.path not in compiled)
        fragments = [it for it in sources if _may_be_fragment(it, tested)]
        folders = (it.resolve() for it in unit.include_folders if not _is_of_installation(it.resolve()))
        paths = (path for it in folders for path in sorted(it.glob("*")) if path.suffix in HEADER_SUFFIXES)
        return [*self._headers, *fragments, *filter(None, map(unit.project.read, paths))]

    @cached_property
    def _headers(self) -> list[SourceFile]:
        included = {base_name(line.name) for source in self._evidence.code for line in includes(source)}
        return [it for it in self._evidence.code if it.is_header or it.path.name in included]

    def _of_other_sources(self, unit: Unit) -> list[Include]:
        """What they take from a `-I` folder that is neither the project's nor the toolkit's, such as an SDK's."""
        folders = [it for it in unit.include_folders if not unit.project.owns(it.resolve())]
        lines = (line for source in self._evidence.code for line in includes(source) if not lookup_header(line.name))
        return [line for line in lines if any((folder / line.name).is_file() for folder in folders)]

    def _headers_for_rename(self, unit: Unit) -> list[SourceFile]:
        """With the outside headers that any source includes."""
        paths = (folder / line.name for line in self._of_other_sources(unit) for folder in unit.include_folders)
        return [*self._headers_for(unit), *filter(None, map(unit.project.read, dict.fromkeys(paths)))]

    @cached_property
    def _in_templates(self) -> list[str]:
        """A template or a script may write a header that is not there now."""
        texts = self._evidence.other_texts
        writers = [*texts.foreign("#include"), *texts.of_builds]
        return [name for source in writers for name in re.findall(r"#include *<([\w/.+-]+)>", source.text)]


def _is_of_installation(folder: Path) -> bool:
    """Such as Python's or conda's headers, in an `include` folder beside a `lib`."""
    above = (it.parent for it in (folder, folder.parent) if it.name == "include")
    return is_system(folder) or any((prefix / "lib").is_dir() for prefix in above)


def _may_be_fragment(source: SourceFile, tested: Set[str]) -> bool:
    """It is no program, and sets what the unit tests, specializes a template, or is of no use as a unit of its own."""
    if not any(includes(source)) or re.search(r"\bmain\s*\(", source.code):
        return False
    if any(macro.name in tested for macro in macros_in(source)) or re.search(_SPECIALIZATION, source.code):
        return True
    defined = (it for it in entities_in(source) if isinstance(it, Function) and it.body and not it.owner)
    return all(it.template or it.specifiers & {"static", "inline", "__forceinline__", "__device__"} for it in defined)


def _same_in_lost_header(edits: list[Edit], headers: list[SourceFile], unit: Unit) -> Include | None:
    read = {it.path for it in unit.files}
    lines = (line for header in headers if header.path not in read for line in includes(header))
    return next((line for line in lines if any(f"<{line.name}>" in it.text for it in edits)), None)


def _declared_outside(names: Set[str], headers: list[SourceFile], unit: Unit) -> Span | None:
    """The rule has searched the project, but no `-I` folder outside it."""
    for header in (it for it in headers if not unit.project.owns(it.path)):
        for name in sorted(it for it in names - {"std"} if it in header.text):
            if meanings := meanings_in(header, name, lambda it: it.is_at_namespace_scope):
                return meanings[0].words(name)[0]
    return None
