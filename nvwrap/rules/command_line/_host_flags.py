"""Flags that are meant for the host compiler or its linker, and how to get them past nvcc."""

from __future__ import annotations

import re

from nvwrap.rules.build import Build
from nvwrap.rules.common.remedies import on_windows
from nvwrap.toolchain.command import SOURCE_SUFFIXES, FlagEdit
from nvwrap.toolchain.options import Option

_GCC = (
    r"-[fWm].+|-g(?:\d|gdb\d?|dwarf.*|split-dwarf|z|line-.*)|-O(?:s|z|g|fast)|-pthread|-pedantic.*|-pipe|-ansi"
    r"|-(?:no-)?pie|-rdynamic|-s|-static(?:-lib.+|-pie)?|-shared-lib.+|-nostd.+|-stdlib=.+|--coverage|--param=.+"
    r"|--sysroot=.+|--gcc-toolchain=.+|-i(?:quote|dirafter).+|-B/.+|-q?openmp|-specs=.+"
)
_MSVC = r"-(?:EH\w+|bigobj|w[de]\d+|W[0-4X]|Z[i7]|Zc:.+|permissive-|utf-8|M[DT]d|MP\d*|FS|GR-?|nologo|external:.+)"
# nvcc's own, which look like gcc's.
_NVCC = (
    r"-(?:fmad|ftz|fatbin|ftemplate-.+|fdevice-.+|forward-.+|force-cl-env-setup|maxr+egcount|m64|m32|Werror|Wreorder"
    r"|Wdefault-stream-launch|Wmissing-launch-bounds|Wext-lambda-captures-this|Wno-deprecated-(?:decl|gpu).+)(?:=.*)?"
)
_LINKER = r"--(?:(?:no-)?(?:as-needed|undefined|whole-archive)|(?:start|end)-group|gc-sections|export-dynamic|build-id)"
_LINKER_INPUT = r"\.(?:o|obj|a|lib|so[.\d]*|cubin|fatbin|ptx)$"
_LINKER_WITH_VALUE = r"--?(?:rpath(?:-link)?|soname|version-script)|-z"


def is_linker_flag(word: str) -> bool:
    return word.startswith("-Wl,") or bool(re.fullmatch(rf"{_LINKER}|(?:{_LINKER_WITH_VALUE})(?:=.+)?", word))


def is_host_flag(word: str, build: Build) -> bool:
    if re.fullmatch(_NVCC, word) or (build.toolkit and word.partition("=")[0] in build.toolkit.options):
        return False
    return bool(re.fullmatch(_GCC, word) or (re.fullmatch(_MSVC, word) and on_windows(build)))


def forwarded(word: str) -> str:
    """One argument that hands a flag on whole. nvcc splits a value at each bare comma or space."""
    if is_linker_flag(word):
        return "-Xlinker=" + ",".join(map(_kept_whole, word.removeprefix("-Wl,").split(",")))
    return "-Xcompiler=" + _kept_whole(word.replace(",", r"\,"))


def _kept_whole(value: str) -> str:
    return f'"{value}"' if " " in value else value


def is_list(word: str) -> bool:
    """Whether it holds several arguments, and is no flag whose value, such as a path, has a space."""
    pieces = word.split()
    if len(pieces) < 2:
        return False
    return not re.search(r"[=,/]", pieces[0]) or any(it.startswith("-") for it in pieces[1:])


def forwarding(build: Build) -> list[FlagEdit]:
    """For all such flags of the command, since nvcc names only the first."""
    options = build.command.options if build.command else []
    flags = []
    for option, following in zip(options, [*options[1:], None], strict=False):
        word = option.words[0]
        for_linker = word.removeprefix("-Wl,")
        if re.fullmatch(_LINKER_WITH_VALUE, for_linker) and following and _may_be_value(following):
            flags.append(FlagEdit((word, *following.words), (f"-Xlinker={for_linker},{following.value}",)))
        elif len(option.words) == 1 and not is_list(word) and (is_linker_flag(word) or is_host_flag(word, build)):
            flags.append(FlagEdit((word,), (forwarded(word),)))
    return flags


def _may_be_value(option: Option) -> bool:
    """An input file follows where the variable for the value is empty."""
    word = option.words[0]
    return not (option.name or word.endswith(SOURCE_SUFFIXES) or re.search(_LINKER_INPUT, word))
