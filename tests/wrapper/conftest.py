import json
import os
import shutil
from pathlib import Path

import pytest


@pytest.fixture
def stand_in(workspace, tmp_path):
    """Makes a shell script the compiler, for what a real one will not do on demand. It is laid out like a toolkit."""

    def install(script, home="toolkit", chosen=True):
        nvcc = tmp_path / home / "bin" / "nvcc"
        nvcc.parent.mkdir(parents=True, exist_ok=True)
        nvcc.write_text(f'#!/bin/sh\nif [ "$1" = --dryrun ]; then exit; fi\n{script}\n')
        nvcc.chmod(0o755)
        nvcc.with_name("nvcc.profile").touch()
        if chosen:
            workspace.env["NVWRAP_NVCC"] = str(nvcc)
        return nvcc

    return install


@pytest.fixture
def state():
    return Path(os.environ["NVWRAP_STATE_DIR"])


@pytest.fixture
def recorded(state):
    """The stored records as plain data, oldest first."""
    return lambda: sorted(
        (json.loads(path.read_bytes()) for path in state.glob("records/*.json")), key=lambda data: data["started_ns"]
    )


@pytest.fixture
def needs(workspace):
    def find(*tools):
        found = [shutil.which(tool, path=workspace.env["PATH"]) for tool in tools]
        if None in found:
            pytest.skip(f"needs {tools[found.index(None)]}, which is not installed")
        return found[0]

    return find
