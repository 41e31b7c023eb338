"""An argument that this nvcc does not take."""

from __future__ import annotations

import re
import shlex

from nvwrap.diagnostics.model import Diagnostic
from nvwrap.rules.build import Build
from nvwrap.rules.command_line._host_effects import handing_on
from nvwrap.rules.command_line._host_flags import forwarded, forwarding, is_host_flag, is_linker_flag, is_list
from nvwrap.rules.common.build_systems import system_of
from nvwrap.rules.common.remedies import finding, flag_fix, short, toolkit_from
from nvwrap.rules.common.targets import release_of
from nvwrap.rules.common.wording import listed, quoted
from nvwrap.rules.model import Finding, Fix, advice
from nvwrap.rules.registry import rule
from nvwrap.toolchain.command import FlagEdit
from nvwrap.toolchain.options import Option, parse_options
from nvwrap.toolchain.releases import first_with_option, newest_known

_OF_SYSTEM_FOLDER = "no header of the -isystem folder is meant to replace the toolkit's, which are searched first"


@rule("Unknown option")
def check(error: Diagnostic, build: Build) -> Finding | None:
    if error.tool != "nvcc" or not (named := re.search(r"Unknown option '(.*)'", error.message)):
        return None
    word = _as_written(named[1], build)
    if not is_list(word) and (is_linker_flag(word) or is_host_flag(word, build)):
        return _for_the_host(word, build)
    if re.search(r"\S\s+\S", word):
        return _two_words(word, build)
    return _newer_than_toolkit(word, build) or _misspelled(word, build)


def _as_written(name: str, build: Build) -> str:
    """Up to CUDA 10, nvcc leaves out the first dash, and the value."""
    words = [option.words[0] for option in build.command.options] if build.command else []
    spellings = (name, f"-{name}")
    written = [it for it in words if it in spellings] or [it for it in words if it.partition("=")[0] in spellings]
    if written:
        return written[0]
    return name if name.startswith("-") else f"-{name}"


def _option(word: str, build: Build) -> Option | None:
    return next((it for it in build.command.options if it.words[0] == word), None) if build.command else None


def _for_the_host(word: str, build: Build) -> Finding:
    flags = forwarding(build)
    program, option = ("linker", "-Xlinker") if is_linker_flag(word) else ("host compiler", "-Xcompiler")
    explanation = f"nvcc hands on only what follows {option}."
    if others := [flag.old[0] for flag in flags if flag.old[0] != word]:
        explanation += f" It stops at the first such flag; this command also has {listed(map(short, others))}."
    if system_of(build) == "cmake":
        explanation += " CMake gives a target's options to every language; $<COMPILE_LANGUAGE:CXX> limits them to C++."
    description = f"write {short(forwarded(word))}{', and likewise for the others' if others else ''}"
    return finding(
        f"`{short(word)}` is an option of the {program}, not of nvcc",
        explanation,
        _forwarding_fix(word, description, flags, build),
    )


def _forwarding_fix(word: str, description: str, flags: list[FlagEdit], build: Build) -> Fix:
    """A log may lack the command, and the advice then still depends on the flag."""
    if not build.command:
        flags = [FlagEdit((word,), (forwarded(word),))]
    return handing_on(build, description, flags)


def _newer_than_toolkit(word: str, build: Build) -> Finding | None:
    name = "-t" if re.fullmatch(r"-t\d+", word) else word.partition("=")[0]
    if not (first := first_with_option(name)) or (build.version and build.version >= first):
        return None
    flags = [FlagEdit.remove(option)] if (option := _option(word, build)) else []
    return finding(
        f"`{name}` needs CUDA {first}{f', and this is CUDA {build.version}' if build.version else ''}",
        "It is an option of nvcc itself, so handing it to the host compiler does not help.",
        flag_fix(build, f"drop {short(word)}", flags, assumes=["the build can do without it"]),
        toolkit_from(build, first),
    )


def _misspelled(word: str, build: Build) -> Finding:
    from difflib import get_close_matches

    title = f"{release_of(build)} has no option `{short(word)}`"
    if word == "-m32":
        return finding(title, "CUDA 12 and later build only 64-bit code.", advice("build for 64 bits, without -m32"))
    if word.startswith("-isystem"):
        flags = [FlagEdit((word,), ("-isystem", word.removeprefix("-isystem")))]
        fix = flag_fix(build, "put a space after -isystem", flags if _option(word, build) else [])
        fix = fix.assuming(_OF_SYSTEM_FOLDER)
        return finding(title, "Unlike gcc, nvcc wants the folder as an argument of its own.", fix)
    name, equals, value = word.partition("=")
    if near := get_close_matches(name[:100], build.toolkit.options if build.toolkit else (), n=1, cutoff=0.85):
        flags = [FlagEdit((word,), (near[0] + equals + value,))]
        fix = flag_fix(build, f"write {near[0]}", flags, assumes=["it is the one meant"])
        return finding(title, f"It has `{near[0]}`.", fix)
    return finding(
        title,
        f"It is misspelled, meant for another program, or from a release after CUDA {newest_known()}.",
        advice(f"if it is the host compiler's, write {short(forwarded(word))}; otherwise see `nvcc --help`"),
    )


@rule("unrecognized command", "unknown argument", "unsupported option")
def forwarded_to_host(error: Diagnostic, build: Build) -> Finding | None:
    """CMake has nvcc hand on all that it does not know, so the complaint is the host compiler's."""
    word = next(iter(quoted(error.message)), "")
    is_forwarded = build.command and any("forward-unknown" in option.name for option in build.command.options)
    return _newer_than_toolkit(word, build) if is_forwarded and _option(word, build) else None


@rule("expected a number", "is not defined for option", "Unsupported gpu architecture")
def misread_value(error: Diagnostic, build: Build) -> Finding | None:
    value = next(iter(quoted(error.message)), "")
    if error.tool == "nvcc" and value.startswith("fc"):  # an older nvcc reads -Ofc as its -O
        return _newer_than_toolkit(f"-O{value}", build)
    if error.tool != "nvcc" or not re.search(r"\S\s+-", value):
        return None
    args = build.command.args if build.command else ()
    return _two_words(next((word for word in args if word.endswith(value)), value), build)


def _two_words(word: str, build: Build) -> Finding:
    try:
        flags = [FlagEdit((word,), tuple(shlex.split(word)))] if build.command and word in build.command.args else []
    except ValueError:
        flags = []
    hint = {
        "cmake": "In CMake, a quoted option is one argument unless it starts with SHELL:.",
        "pytorch": "In extra_compile_args, each word is a string of its own.",
    }.get(system_of(build) or "", "They stand in one pair of quotes, or in one item of a list.")
    fix = handing_on(build, "pass each word as an argument of its own", flags)
    if flags and list(flags[0].new) != word.split():
        fix = fix.assuming("its quotes and backslashes were meant for a shell")
    if flags and re.search(r"[~*?`{]", word):
        fix = fix.assuming("no shell is meant to expand it")
    if flags and len(flags[0].new) > 2 and re.search(r"(?:^| )(?:-X|--\S+-options)", word):
        fix = fix.assuming("only the first word after a forwarding option is meant for that tool")
    if flags and (stray := next((it for it in parse_options(flags[0].new) if not it.name), None)):
        fix = fix.assuming(f"`{short(stray.words[0])}` is no part of the value before it")
    if flags and re.search(r"-D\s*\S*,", word):
        fix = fix.assuming("nvcc is meant to split the -D at its comma")
    if flags and "-isystem" in word:
        fix = fix.assuming(_OF_SYSTEM_FOLDER)
    if flags and (other := _other_list(word, build)):
        fix = fix.assuming(f"`{short(other)}` is meant as one argument")
    return finding(
        f"`{short(word)}` reached nvcc as one argument", f"nvcc does not split an argument at its spaces. {hint}", fix
    )


def _other_list(word: str, build: Build) -> str | None:
    """nvcc takes `-DA -DB` in one pair of quotes without a word."""
    options = build.command.options if build.command else ()
    words = (it for option in options if not option.name.startswith("-X") for it in option.words)
    return next((it for it in words if it != word and re.search(r"\S\s+-", it)), None)
