"""What a flag can change once it reaches the host compiler or the linker, but not the device compiler."""

from __future__ import annotations

import re
from collections.abc import Sequence

from nvwrap.rules.build import Build
from nvwrap.rules.command_line._host_flags import is_host_flag
from nvwrap.rules.common.remedies import flag_fix, short
from nvwrap.rules.common.wording import listed
from nvwrap.rules.model import Fix, advice
from nvwrap.toolchain.command import FlagEdit
from nvwrap.toolchain.options import Option, parse_options

# Warnings, debugging, optimization that keeps arithmetic, hardening and linking. Any other flag is doubted.
# So is -g3, which keeps the macros in the preprocessed text, where nvcc expands them again.
_HARMLESS_GCC = (
    r"-W(?![ap],).*|-w|-pedantic.*|-g(?:gdb)?[12]?|-O[0-3szg]?|-pipe|-pthread|-[fq]openmp|-mtune=.+"
    r"|-f(?:no-)?(?:PIC|pic|PIE|pie|plt|omit-frame-pointer|strict-aliasing|stack-protector.*|stack-clash-protection"
    r"|cf-protection.*|sanitize.*|diagnostics-.+|color-diagnostics|(?:function|data)-sections|unroll-loops|inline.*"
    r"|(?:asynchronous-)?unwind-tables|tree-vectorize|semantic-interposition)"
    r"|-f(?:exceptions|rtti|permissive|visibility.+|message-length=.+|max-errors=.+|debug-prefix-map=.+)"
    r"|-rdynamic|-s"
)
_HARMLESS_MSVC = (
    r"[-/](?:EH\w+|bigobj|w[de]?\d*|W(?:[0-4X]|all)|Z[iI7]|Zc:__cplusplus|permissive-|utf-8|M[DT]d?|MP\d*|FS|FC|Fd.*"
    r"|G[RSyw]|GS-|O[12dxity]|Ob\d|RTC\w+|nologo|external:W\d|diagnostics:\w+|sdl)|/openmp"
)
_PLAIN_WORD = r"[\w@%+=:,./ -]*"
_CHANGES_LAYOUT = r"-fshort-(?:enums|wchar)|-fpack-struct.*|-mlong-double-.+|-mx?32|-mms-bitfields|[-/]Zp\d*"
# These mean the same wherever they stand among the linker's inputs.
_HARMLESS_LINKER = (
    r"(?<!\S)--?(?:(?:rpath|rpath-link|soname|Map|version-script|hash-style|z)[= ](?!-)\S+|build-id(?:=\S+)?|E|s"
    r"|(?:no-)?gc-sections|no-undefined|export-dynamic|(?:en|dis)able-new-dtags|strip-(?:all|debug)"
    r"|Bsymbolic(?:-functions)?)(?!\S)"
)


def handing_on(build: Build, description: str, flags: Sequence[FlagEdit]) -> Fix:
    """A flag fix after which the host compiler or the linker gets flags that it did not get before."""
    # CMake has nvcc hand on what it does not know.
    unknown = (word for flag in flags for word in flag.new if is_host_flag(word, build))
    for_host = [*_values(flags, "-Xcompiler"), *unknown]
    if layout := [word for word in for_host if re.fullmatch(_CHANGES_LAYOUT, word)]:
        return advice(
            f"leave out {_named(layout)} for CUDA files, and give the types their layout in the source (an enum's "
            "base type, #pragma pack): such a flag changes the layout of types, and only the host compiler would get it"
        )
    assumes = []
    if doubted := [word for word in for_host if not re.fullmatch(f"{_HARMLESS_GCC}|{_HARMLESS_MSVC}", word)]:
        assumes.append(f"host and device still agree on types and results when only the host has {_named(doubted)}")
    if doubted := re.sub(_HARMLESS_LINKER, "", " ".join(_values(flags, "-Xlinker"))).split():
        assumes.append(f"the linker is to get {_named(doubted)}, in any order: nvcc moves them away from the libraries")
    left = build.command.edited(flags).all("-Xcompiler") if build.command else []
    if _values(flags, "-Xlinker") and any(re.search("-Wl|-Xlinker", str(it)) for it in left):
        assumes.append("the order of the linker's options does not matter: nvcc puts -Xlinker's after -Xcompiler's")
    levels = [word for word in for_host if re.fullmatch(r"[-/]O\w?", word)]
    if levels and build.command and len(build.command.all("-O")) > len(_old_levels(flags)):
        assumes.append(f"nvcc's own -O, which the host compiler gets last, may override {_named(levels)}")
    if not all(re.fullmatch(_PLAIN_WORD, word) for flag in flags for word in flag.old):
        assumes.append("its quotes and other signs still fit, though nvcc and its shell read them in the new place")
    if any(re.search(r",,|[,=]$", word) for flag in flags for word in flag.new):
        assumes.append("an empty value is not needed: nvcc drops it, and the next word takes its place")
    return flag_fix(build, description, flags, assumes=assumes)


def _old_levels(flags: Sequence[FlagEdit]) -> list[Option]:
    return [option for flag in flags for option in parse_options(flag.old) if option.name == "-O"]


def _values(flags: Sequence[FlagEdit], name: str) -> list[str]:
    """As nvcc splits them: at spaces, and at commas that are not escaped."""
    options = [option for flag in flags for option in parse_options(flag.new) if option.name == name]
    words = [word for option in options for word in re.split(r"\s|(?<!\\),", option.value or "")]
    return [word.replace("\\,", ",").strip("\"'") for word in words if word]


def _named(words: Sequence[str]) -> str:
    return listed(map(short, dict.fromkeys(words)))
