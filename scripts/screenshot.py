"""Prints docs/screenshot.svg: what nvwrap really says about examples/tile.cu."""

from __future__ import annotations

import io
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from rich.console import Console
from rich.text import Text

EXAMPLE = Path(__file__).parent.parent / "examples" / "tile.cu"
WIDTH = 96


def screenshot() -> str:
    console = Console(file=io.StringIO(), record=True, width=WIDTH, force_terminal=True)
    with tempfile.TemporaryDirectory() as scratch:
        shutil.copy(EXAMPLE, scratch)
        env = os.environ | {"NVWRAP_STATE_DIR": f"{scratch}/.state", "FORCE_COLOR": "1", "COLUMNS": str(WIDTH)}
        for args in (["-c", "tile.cu"], ["fix"]):
            done = subprocess.run([sys.executable, "-m", "nvwrap", *args], cwd=scratch, env=env, capture_output=True)
            console.print(Text(f"$ nvwrap {' '.join(args)}", "bold"))
            console.print(Text.from_ansi(done.stderr.decode()))
    svg = console.export_svg(title="nvwrap", unique_id="nvwrap")
    return re.sub(r"@font-face \{[^}]*\}\s*", "", svg)  # the picture fetches nothing


if __name__ == "__main__":
    print(screenshot(), end="")
