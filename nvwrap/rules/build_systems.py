"""A flag fix in the terms of the build system in use."""

from __future__ import annotations

import shlex
from collections.abc import Sequence
from dataclasses import replace

from nvwrap.rules.build import Build
from nvwrap.rules.model import Fix


def with_build_advice(fixes: Sequence[Fix], build: Build) -> list[Fix]:
    """Gives each flag fix the changed command as its example."""
    command = build.command
    return [
        replace(fix, example=shlex.join(["nvcc", *command.edited(fix.flags).args])) if command and fix.flags else fix
        for fix in fixes
    ]
