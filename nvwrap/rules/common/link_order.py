"""What a library or a folder assumes when it is added to a link, where it comes first."""

from __future__ import annotations

import re

from nvwrap.rules.build import Build
from nvwrap.rules.common.remedies import short
from nvwrap.toolchain.command import Command
from nvwrap.toolchain.libraries import library_named

_OF_THE_SYSTEM = ("m", "c", "dl", "rt", "pthread", "gomp", "stdc++", "cuda", "cudart", "cudart_static", "cudadevrt")
_LIBRARY_FILE = r"\.(?:a|lib|so[.\d]*)$"


def assumed_of_new_library(command: Command) -> str | None:
    """It takes the place of a later one's functions without a word."""
    named = [it for it in command.values("-l") if it not in _OF_THE_SYSTEM]
    if static := next((it for it in named if it.endswith("_static")), None):
        return f"the shared library is meant, though the link has -l{short(static)}"
    others = [f"-l{it}" for it in named if not library_named(it)]
    others += [it for it in command.inputs if re.search(_LIBRARY_FILE, it)]
    return f"{short(others[0])} is not meant to replace any of its functions" if others else None


def assumed_of_new_folder(name: str, command: Command, build: Build) -> str | None:
    """`name` is the library that it is for."""
    if folders := command.values("-L"):
        return f"no library is meant to come from {short(folders[0])} in its place"
    if own := next((it for it in build.project.other_paths if it.name.startswith(f"lib{name}.")), None):
        return f"{short(build.project.name_of(own))} is not the one meant"
    for source in build.project.build_files:
        if other_copy := re.search(rf"\blib{name}\.|\bLIBRARY_PATH|(?<!\S)-L|add_library\W+{name}\b", source.text):
            return f"{source.path.name}, which has `{other_copy[0]}`, means no other copy of it"
    return None
