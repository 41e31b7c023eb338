"""Times `nvwrap annotate` on large logs against a Python loop that runs one regex a line.

python benchmarks/big_log.py [MEGABYTES]
"""

from __future__ import annotations

import json
import os
import sys
import tempfile
from collections.abc import Callable, Iterator
from itertools import count
from pathlib import Path

MAX_RATIO, MAX_MEGABYTES, MAX_GROWTH = 5, 300, 2.5

LOOP = r"""
import re, sys
search = re.compile(sys.argv[2]).search
print(sum(1 for line in open(sys.argv[1], encoding="utf-8", errors="replace") if search(line)))
"""
# The target is set against the first. The second is a mere search for a word, and the fastest that a regex can be.
MATCHER, LITERAL = r"(?:error|warning|fatal) *:", "error"
ANNOTATE = "from nvwrap.launch import main; main()"
FLAGS = "-DNDEBUG -I/src/include -O3 -std=c++17 -gencode arch=compute_80,code=sm_80 -Werror all-warnings -x cu -c"
FAILURE = 'src/last.cu(4): error: identifier "FLT_MAX" is undefined\nmake: *** [Makefile:9: all] Error 2\n'


def progress(number: int) -> Iterator[str]:
    yield f"[{number % 100:3}%] Building CUDA object lib/CMakeFiles/kernels.dir/src/kernel_{number}.cu.o"


def verbose(number: int) -> Iterator[str]:
    """Echoed commands and ptxas's statistics; a folder for 20 sources, and a header's warning for every fifth."""
    folder = f"/src/build/part_{number // 20}"
    if number % 20 == 0:
        yield f"make[2]: Entering directory '{folder}'"
    yield from progress(number)
    yield f"/usr/local/cuda-12.4/bin/nvcc {FLAGS} /src/lib/kernel_{number}.cu -o kernel_{number}.cu.o"
    if number % 5 == 0:
        yield f'/src/include/util.cuh({number % 1000 + 1}): warning #550-D: variable "n" was set but never used'
        yield from ("      int n = threadIdx.x;", "          ^", "")
    yield f"ptxas info    : Compiling entry function '_Z6kernelILi{number}EEvPfi' for 'sm_80'"
    yield f"ptxas info    : Function properties for _Z6kernelILi{number}EEvPfi"
    yield "    0 bytes stack frame, 0 bytes spill stores, 0 bytes spill loads"
    yield "ptxas info    : Used 32 registers, 380 bytes cmem[0]"
    if number % 20 == 19:
        yield f"make[2]: Leaving directory '{folder}'"


def timestamped(number: int) -> Iterator[str]:
    return (f"2026-03-04T08:21:17.{number % 10**7:07}Z {line}" for line in verbose(number))


def write_log(path: Path, lines_of: Callable[[int], Iterator[str]], megabytes: int) -> None:
    with path.open("w") as file:
        size, numbers = 0, count()
        while size < megabytes * 10**6:
            size += file.write("".join(f"{line}\n" for line in lines_of(next(numbers))))
        file.write(FAILURE)


def cost(program: str, *args: str) -> tuple[float, float]:
    """CPU seconds, which other work on the machine disturbs least, and peak megabytes."""
    quiet = [(os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)]
    child = os.posix_spawn(sys.executable, [sys.executable, "-c", program, *args], os.environ, file_actions=quiet)
    _, status, usage = os.wait4(child, 0)
    assert status == 0
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def annotate(log: Path) -> tuple[float, float]:
    report = log.with_suffix(".json")
    measured = cost(ANNOTATE, "annotate", "--root", str(log.parent), "--format", "json", "-o", str(report), str(log))
    assert json.loads(report.read_text())["findings"][0]["file"].endswith("src/last.cu")
    return measured


def main() -> int:
    megabytes, holds = int(sys.argv[1]) if sys.argv[1:] else 200, True
    print(f"{'log':12} {'loop':>7} {'nvwrap':>7} {'ratio':>6} {'to literal':>10} {'memory':>7} {'whole / half':>13}")
    with tempfile.TemporaryDirectory() as folder:
        log = Path(folder, "build.log")
        for shape in (progress, verbose, timestamped):
            write_log(log, shape, megabytes // 2)
            half, _ = annotate(log)
            write_log(log, shape, megabytes)
            (loop, _), (whole, memory) = cost(LOOP, str(log), MATCHER), annotate(log)
            literal, _ = cost(LOOP, str(log), LITERAL)
            ratio, growth = whole / loop, whole / half
            times = f"{loop:6.2f}s {whole:6.2f}s {ratio:6.2f} {whole / literal:10.2f}"
            print(f"{shape.__name__:12} {times} {memory:4.0f} MB {growth:13.2f}")
            holds &= ratio <= MAX_RATIO and memory <= MAX_MEGABYTES and growth <= MAX_GROWTH
    return not holds


if __name__ == "__main__":
    sys.exit(main())
