"""Times `nvwrap fix` on a table of compound literals, against one compile of the repaired table."""

from __future__ import annotations

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

NVWRAP = [sys.executable, "-m", "nvwrap"]
COMPILE = ["-c", "table.cu"]


def table(rows: int) -> str:
    body = "".join(
        f"    {{(const unsigned[]){{{row}, {row + 1}, 7}}, (const unsigned[]){{{row % 97}}}}},  // route {row}\n"
        for row in range(rows)
    )
    return (
        "struct Route { const unsigned *stops, *fares; };\n"
        f"__device__ Route routes[] = {{\n{body}}};\n"
        "__global__ void fare(unsigned *out, int which) { *out = routes[which].fares[0]; }\n"
    )


def seconds(args: list[str], folder: str, *, must_succeed: bool = True) -> float:
    env, started = os.environ | {"NVWRAP_STATE_DIR": f"{folder}/.state"}, time.perf_counter()
    subprocess.run([*NVWRAP, *args], cwd=folder, env=env, capture_output=True, check=must_succeed)
    return time.perf_counter() - started


def main(rows: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "table.cu").write_text(table(rows))
        seconds(COMPILE, folder, must_succeed=False)
        fix, compile_ = seconds(["fix"], folder), seconds(COMPILE, folder)
    print(f"{rows} rows: fix {fix:.1f} s, one compile of the result {compile_:.1f} s, ratio {fix / compile_:.2f}")


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 5000)
