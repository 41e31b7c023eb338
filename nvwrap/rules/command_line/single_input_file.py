"""An argument that nvcc takes for an input file, and that is none."""

from __future__ import annotations

import os
import re
import shlex
from collections.abc import Sequence

from nvwrap.diagnostics.model import Diagnostic
from nvwrap.rules.build import Build
from nvwrap.rules.command_line._host_effects import handing_on
from nvwrap.rules.common.build_systems import system_of
from nvwrap.rules.common.platforms import operating_system
from nvwrap.rules.common.remedies import finding, flag_fix, on_windows, short
from nvwrap.rules.common.wording import listed
from nvwrap.rules.model import Finding, Fix, advice
from nvwrap.rules.registry import rule
from nvwrap.source.file import HEADER_SUFFIXES
from nvwrap.toolchain.command import SOURCE_SUFFIXES, Command, FlagEdit

_OBJECTS = (".o", ".obj", ".a", ".lib", ".so")
_INPUTS = (*SOURCE_SUFFIXES, *_OBJECTS, ".ptx", ".cubin", ".fatbin", ".ii", ".i")
_SLASH_FLAG = r"/(?:[DIU][^\s=:\\]*[=:\\]\S*|[A-Za-z][\w+-]*(?::\S+)?)"
# A word in lower case that is none of these is more likely a folder, such as /src.
_LOWER_CASE_FLAG = (
    r"/(?:w(?:[deo1-4]\d+)?|c|u|bigobj|utf-8|nologo|permissive-?|openmp|sdl-?|analyze-?|await|vm[bgmsv]|vd\d|clr|link"
    r"|validate-charset|fastfail|homeparams|hotpatch|fsanitize)"
)
_OPTION_OF_PATH = r"--?[\w-]{1,40}=|-[IL]"
_MAX_WORDS = 8  # of a path with spaces
_NO_GCC_FLAG = "the build needs no gcc flag in its place"
_RULE = "Every argument that does not start with a dash is an input file to nvcc."
_NOTHING_IS_MISSING = "it is not a variable that was meant to hold a flag or a file"


@rule("A single input file is required", "Don't know what to do with")
def check(error: Diagnostic, build: Build) -> Finding | None:
    command = build.command
    named = re.findall(r"to do with '(.*)'", error.message)
    if any(name.endswith("-NOTFOUND") for name in named):  # CMake's placeholder, which has a rule of its own
        return None
    inputs = command.inputs if command and set(named) <= set(command.inputs) else named
    strays = [name for name in inputs if not name.endswith(_INPUTS) and not (command and _is_forced(name, command))]
    if slashes := [name for name in strays if _is_slash_flag(name, build)]:
        return _msvc_flags(slashes, build)
    if stray := next(iter(named or strays), None):
        return _known_kind(stray, build) or _split_path(stray, build)
    if "" in inputs:
        return finding(
            "an empty argument is an input file to nvcc",
            'It usually comes from a quoted variable that is unset, such as "$(FLAGS)".',
            flag_fix(
                build,
                "drop the empty argument",
                [FlagEdit(("",), ())],
                assumes=[_NOTHING_IS_MISSING],
            ),
        )
    return _several(inputs) if len(inputs) > 1 else _unseen(build)


def _is_forced(name: str, command: Command) -> bool:
    """With `-x cu` a source may have any name."""
    return command.has("-x") and command.inputs == [name]


def _is_slash_flag(word: str, build: Build) -> bool:
    if re.fullmatch(r"/[a-z][a-z\d_-]*", word) and not re.fullmatch(_LOWER_CASE_FLAG, word):
        return False
    return bool(re.fullmatch(_SLASH_FLAG, word)) and not (build.record and os.path.exists(word))


def _msvc_flags(slashes: Sequence[str], build: Build) -> Finding:
    names = listed(map(short, slashes))
    if len(slashes) == 1:
        title = f"nvcc takes the MSVC option {names} for an input file"
    else:
        title = f"nvcc takes the MSVC options {names} for input files"
    is_cl = on_windows(build) or not build.command
    flags = [FlagEdit((word,), _for_nvcc(word, is_cl)) for word in slashes]
    explanation = _RULE
    if system_of(build) in ("cmake", "msbuild"):
        explanation += " CMake gives a target's options to every language; $<COMPILE_LANGUAGE:CXX> limits them to C++."
    if is_cl:
        description = f"hand each to the host compiler, as in {flags[0].new[0]}"
        return finding(title, explanation, handing_on(build, short(description), flags))
    fix = flag_fix(build, "drop what is meant for cl.exe", flags, assumes=[_NO_GCC_FLAG])
    if build.record or operating_system(build) == "linux":
        return finding(title, f"{explanation} The host compiler here is not cl.exe.", fix)
    return finding(title, explanation, fix, advice(f"or, for cl.exe, write each as in -Xcompiler={short(slashes[0])}"))


def _for_nvcc(slash_flag: str, is_cl: bool) -> tuple[str, ...]:
    if re.match(r"/[DIU].", slash_flag):  # nvcc has these itself
        return (f"-{slash_flag[1:]}",)
    return (f"-Xcompiler={slash_flag}",) if is_cl else ()


def _known_kind(stray: str, build: Build) -> Finding | None:
    is_there = bool(build.command and stray in build.command.inputs)

    def replaced(*words: str) -> list[FlagEdit]:
        return [FlagEdit((stray,), words)] if is_there else []

    name = short(stray)
    if re.search(r"\.so(?:\.\d+)+$", stray):
        fix = flag_fix(build, f"write -Xlinker={name}", replaced(f"-Xlinker={stray}"))
        fix = fix.assuming("its place among the libraries does not matter")
        return finding(f"nvcc does not know `{name}` for a library", "It goes by the end of a file's name.", fix)
    if stray.startswith("@"):
        fix = flag_fix(build, f"write --options-file {name[1:]}", replaced("--options-file", stray[1:]))
        fix = fix.assuming("nvcc reads the file's quotes and commas as gcc would")
        return finding(f"nvcc does not read the response file `{name}`", "It has an option for that.", fix)
    if stray.endswith(HEADER_SUFFIXES):
        return finding(
            f"the header `{name}` is among nvcc's input files",
            "A header is included, not compiled. In a Makefile, $^ names every prerequisite and $< only the first.",
            flag_fix(build, "leave it out", replaced(), assumes=["a source includes it"]),
        )
    return None


def _split_path(stray: str, build: Build) -> Finding:
    title = f"nvcc takes the stray argument `{short(stray)}` for an input file"
    args = build.command.args if build.command and stray in build.command.args else (stray,)
    at = args.index(stray)
    if build.record and (words := _path_around(args, at, build)):
        return finding(title, "It is part of a path with a space in it, which the shell split.", _quoting(words, build))
    if at and stray.startswith("/") and args[at - 1].startswith(("-I", "-L")):
        return finding(
            title,
            f"It is most likely the end of `{short(args[at - 1])}`, cut off by a space. make keeps the spaces after a "
            "variable's value, as before a comment.",
            advice("remove the spaces at the end of the variable that holds the start of that path"),
        )
    after = f" It follows `{short(args[at - 1])}`." if at else ""
    return finding(
        title,
        f"{_RULE}{after} Most often it is the rest of a path or a value with a space in it.",
        advice("put quotes round the whole value; if it is a CUDA source with an unusual suffix, add -x cu"),
    )


def _quoting(words: tuple[str, ...], build: Build) -> Fix:
    path = " ".join(words)
    options = build.command.options if build.command else []
    is_forwarded = any(it.name.startswith("-X") and it.value == words[0] for it in options)
    if is_forwarded or "," in path:
        example = shlex.quote(re.sub(rf"^({_OPTION_OF_PATH})?(.*)", r'\1"\2"', path))
        return advice(f"put two kinds of quotes round {short(path)}, since nvcc splits it too", example)
    assumes = ["the shell that nvcc runs leaves its signs alone"] if re.search("[$`\"']", path) else []
    return flag_fix(build, f"put quotes round {short(path)}", [FlagEdit(words, (path,))], assumes=assumes)


def _path_around(args: Sequence[str], at: int, build: Build) -> tuple[str, ...] | None:
    """The neighbouring words that together name something that exists."""
    for start in range(max(at - 1, 0), at + 1):
        for end in range(start + 2, min(start + _MAX_WORDS, len(args)) + 1):
            path = re.sub(f"^(?:{_OPTION_OF_PATH})", "", " ".join(args[start:end]))
            if os.path.exists(os.path.join(build.cwd, path)):
                return tuple(args[start:end])
    return None


def _several(inputs: Sequence[str]) -> Finding:
    has_objects = any(name.endswith(_OBJECTS) for name in inputs)
    return finding(
        f"one output is asked of {len(inputs)} inputs: {listed(map(short, inputs))}",
        "With -c, nvcc makes one object for each source, so -o cannot name them. In a Makefile, $^ names every "
        "prerequisite and $< only the first.",
        advice("leave the objects and libraries to the link" if has_objects else "compile each source in its own call"),
    )


def _unseen(build: Build) -> Finding:
    system = operating_system(build)
    if system in ("linux", "macos"):
        return finding(
            "nvcc found a second input file in its command",
            f"{_RULE} The usual strays are the rest of a path with a space, and a value that has lost its option.",
            advice(
                "log the commands too, with cmake --build . --verbose or make VERBOSE=1, and quote or drop that word"
            ),
        )
    if not system:
        return finding(
            "nvcc found a second input file in its command",
            f"{_RULE} The usual strays are the rest of a path with a space, a value that has lost its option, and on "
            "Windows an MSVC option such as /EHsc.",
            advice(
                "log the commands too, with cmake --build . --verbose or make VERBOSE=1, and quote or drop that word"
            ),
            advice("on Windows, forward each MSVC option to the host compiler (-Xcompiler=/EHsc)"),
        )
    return finding(
        "nvcc found a second input file in its command",
        f"{_RULE} The usual strays are an MSVC option such as /EHsc or /bigobj, and the rest of a path with a space.",
        advice("forward each MSVC option to the host compiler (-Xcompiler=/EHsc), and put quotes round paths"),
        advice("to have the argument named, log the commands too: cmake --build . --verbose"),
    )


@rule("with multiple files", "No such file or directory", "linker input file not found")
def slash_flag_for_gcc(error: Diagnostic, build: Build) -> Finding | None:
    if error.line or error.tool not in ("gcc", "clang") or not build.command:
        return None
    options = [it for it in build.command.all("-Xcompiler") if it.value and it.value.split()]
    words = {it: re.split(r"[\s,]+", (it.value or "").strip()) for it in options}
    slashed = [it for it in options if all(_is_slash_flag(word, build) for word in words[it])]
    if not slashed or ("multiple" not in error.message and words[slashed[0]][0] not in error.message):
        return None
    return finding(
        f"the host compiler takes the MSVC option `{short(words[slashed[0]][0])}` for an input file",
        "The host compiler here is not cl.exe.",
        flag_fix(build, "drop it", [FlagEdit.remove(it) for it in slashed], assumes=[_NO_GCC_FLAG]),
    )
