"""Compares texref_compat.cuh with CUDA 11's real texture references on a GPU: the same results, and the time to rebind.

    python benchmarks/texture_rebind.py build DIR --old /usr/local/cuda-11.8/bin/nvcc --arch sm_90
    python benchmarks/texture_rebind.py run DIR

The two steps are apart so that the machine with the GPU needs neither compiler.
"""

import argparse
import difflib
import statistics
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent
HEADER_FOLDER = HERE.parent / "nvwrap" / "rules" / "porting"
SETTINGS = {"original": 1, "blocking": 0, "any-stream": 1}  # build -> TEXREF_NONBLOCKING_STREAMS
ROUNDS = 3


def build(folder: Path, old: str, new: str, arch: str) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for program in ("texture_rebind", "texture_rebind_check"):
        for name, setting in SETTINGS.items():
            compiler = [old, "-Wno-deprecated-declarations"] if name == "original" else [new]
            flags = ["-O2", f"-arch={arch}", f"-I{HEADER_FOLDER}", f"-DTEXREF_NONBLOCKING_STREAMS={setting}"]
            output = ["-Xlinker", "-s", "-o", str(folder / f"{program}.{name}")]
            subprocess.run([*compiler, *flags, str(HERE / f"{program}.cu"), *output], check=True)


def lines_printed(program: Path) -> list[str]:
    return subprocess.run([program.resolve()], stdout=subprocess.PIPE, text=True, check=True).stdout.splitlines()


def differences(folder: Path) -> list[str]:
    original = lines_printed(folder / "texture_rebind_check.original")
    found = []
    for name in ("blocking", "any-stream"):
        expected = [line for line in original if SETTINGS[name] or not line.startswith("non-blocking")]
        printed = lines_printed(folder / f"texture_rebind_check.{name}")
        found += difflib.unified_diff(expected, printed, "original", name, lineterm="")
    return found


def print_times(folder: Path) -> None:
    times: dict[str, dict[str, list[float]]] = {}
    for _ in range(ROUNDS):
        for name in SETTINGS:
            for line in lines_printed(folder / f"texture_rebind.{name}"):
                loop, microseconds = line.split("\t")
                times.setdefault(loop, {}).setdefault(name, []).append(float(microseconds))
    for loop, builds in times.items():
        medians = {name: statistics.median(values) for name, values in builds.items()}
        cells = [f"{name} {time:.2f} us ({time / medians['original']:.2f})" for name, time in medians.items()]
        print(f"{loop}: {', '.join(cells)}")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("step", choices=["build", "run"])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--old", help="the nvcc of CUDA 11")
    parser.add_argument("--new", default="nvcc", help="the nvcc of CUDA 12 or later")
    parser.add_argument("--arch", default="native")
    options = parser.parse_args()
    if options.step == "build":
        if not options.old:
            parser.error("build needs --old")
        build(options.folder, options.old, options.new, options.arch)
        return 0
    subprocess.run(["nvidia-smi", "--query-gpu=name,driver_version", "--format=csv,noheader"], check=True)
    found = differences(options.folder)
    print("\n".join(found) or "The ported builds print what the original prints.")
    print_times(options.folder)
    return bool(found)


if __name__ == "__main__":
    sys.exit(main())
