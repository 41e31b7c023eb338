"""The host compiler's calls are explained, repaired and verified like nvcc's."""

import json
import shutil

import pytest
from projects import FAULTY_HEADER, FAULTY_SOURCE, FIXED_HEADER, fix, rules_reported

from nvwrap.toolchain.toolkit import toolkit_of

# The headers make a compile last long enough to be seen on a busy machine.
SLOW = "#include <string>\n"
MAIN = f"{SLOW}int main() {{}}\n"
TWICE_DEFINED = {
    "twice.h": "#pragma once\nint twice(int n) { return 2 * n; }\n",
    "a.cpp": f'{SLOW}#include "twice.h"\nint a() {{ return twice(1); }}\n',
    "main.cpp": f'{SLOW}#include "twice.h"\nint a();\nint main() {{ return a() - twice(1); }}\n',
}


@pytest.fixture(autouse=True)
def project(workspace, needs):
    needs("make", "g++", "ar")
    workspace.use().write({".git/HEAD": ""})


@pytest.mark.parametrize("compiler", ["g++", "{path}", "ccache g++", "clang++"])
def test_a_silent_script_that_changes_folder(workspace, needs, compiler, tmp_path):
    needs(compiler.split()[0].format(path="g++"))
    script = f"cd src && {compiler.format(path=shutil.which('g++'))} -c a.cpp"
    workspace.write({"src/a.cpp": SLOW + FAULTY_SOURCE}).env["CCACHE_DIR"] = str(tmp_path / "cache")
    assert b"[missing-include]" in workspace.nvwrap("build", "sh", "-c", script).stderr
    assert (rules_reported(workspace), fix(workspace)["exit"]) == (["missing-include"], 0)
    assert (rules_reported(workspace), workspace.run("sh", "-c", script).returncode) == ([], 0)


def test_without_proc_the_printed_commands_serve(workspace, monkeypatch):
    from nvwrap.records import watch
    from nvwrap.records.shim import run_build

    makefile = "all:\n\tg++ -c good.cpp\n\tcd sub && g++ '-DNAME=\"a b\"' -c a.cpp -o a.o\n"
    workspace.write({"src/Makefile": makefile, "src/good.cpp": "", "src/sub/a.cpp": FAULTY_SOURCE})
    monkeypatch.chdir(workspace.root)
    monkeypatch.setattr(watch, "_newest_pid", lambda: 0)
    calls = [(it.cwd.name, it.args[0], it.status) for it in run_build(["make", "-C", "src"], quiet=True).records]
    assert sorted(calls) == [("src", "-c", 0), ("sub", '-DNAME="a b"', 1)]


def test_each_source_of_one_call_is_a_unit(workspace):
    workspace.write({"a.cpp": SLOW, "b.cpp": SLOW + FAULTY_SOURCE, "flags": "-c a.cpp b.cpp"})
    built = workspace.nvwrap("build", "g++", "@flags")
    assert built.stderr.endswith(b"1 of 2 compiler calls failed, from 1 cause.\n")


def test_a_failed_host_call_leaves_the_users_files_alone(workspace):
    workspace.write({"a.cpp": SLOW + FAULTY_SOURCE, "main.cpp": MAIN})
    command = ["g++", "-MMD", "a.cpp", "main.cpp", "-Wl,-Map,app.map", "-o", "app"]
    workspace.run(*command)
    plain = sorted(workspace.root.iterdir())
    workspace.nvwrap("build", *command)
    assert (fix(workspace)["exit"], sorted(workspace.root.iterdir())) == (0, plain)


def test_a_host_links_failure_is_reported_until_a_good_build(workspace):
    workspace.write(
        {
            "k.cpp": "template <class T> void step(T *) {}\ntemplate void step<float>(float *);\n",
            "main.cpp": "template <class T> void step(T *);\nint main() { double d; step(&d); }\n",
            "Makefile": "app: k.o main.cpp\n\tg++ main.cpp k.o -o app\nk.o: k.cpp\n\tnvcc -c k.cpp\n",
        }
    )
    said = workspace.nvwrap("build", "make", GITHUB_ACTIONS="true").stderr
    assert [b"step" in line for line in said.splitlines() if line.startswith(b"::error")] == [True]
    assert (len(rules_reported(workspace)), fix(workspace)["exit"]) == (1, 1)
    assert workspace.nvwrap("annotate", "--fail-on", "error", "-o", "../report.sarif").returncode == 1
    workspace.write({"k.cpp": workspace.read("k.cpp") + "template void step<double>(double *);\n"})
    assert (workspace.run("make").returncode, rules_reported(workspace)) == (0, [])


@pytest.mark.parametrize(("archiver", "library"), [("rcs", "liba.a"), ("rcsT", "liba.a"), ("rcs", "-L. -la")])
def test_a_link_is_repaired_through_an_archive(workspace, archiver, library):
    script = f"g++ -c a.cpp && g++ -c main.cpp && ar {archiver} liba.a a.o && g++ main.o {library} -o app"
    workspace.write(TWICE_DEFINED).nvwrap("build", "sh", "-xc", script)
    archive = (workspace.root / "liba.a").read_bytes()
    outcome = fix(workspace, "--unsafe")
    assert (outcome["exit"], [it["rule"] for it in outcome["applied"]]) == (0, ["multiple-definition"])
    assert (workspace.root / "liba.a").read_bytes() == archive
    assert workspace.run("sh", "-c", f"{script} && ./app").returncode == 0


def test_an_edit_is_checked_with_a_host_units_own_compiler_and_flags(workspace):
    host_unit = 'const float FLT_MAX = 1;\n#include "h.h"\n#ifdef OWN_LIMITS\nint FLT_DIG;\n#endif\n'
    workspace.write({"h.h": FAULTY_HEADER, "k.cpp": '#include "h.h"\n', "host.cpp": host_unit})
    workspace.nvwrap("build", "sh", "-xc", "g++ -DOWN_LIMITS -c host.cpp; nvcc -c k.cpp")
    outcome = fix(workspace, "--unsafe")
    assert (outcome["exit"], workspace.read("h.h")) == (1, FAULTY_HEADER)
    assert "host.cpp" in outcome["remaining"][0]["why"]


def test_a_host_unit_that_needs_its_own_flags_does_not_cost_a_fix_its_safety(workspace):
    host_unit = '#include <cfloat>\n#include <options.h>\n#include "h.h"\n'
    workspace.write({"h.h": FAULTY_HEADER, "k.cpp": '#include "h.h"\n', "host.cpp": host_unit, "inc/options.h": ""})
    workspace.nvwrap("build", "sh", "-xc", "g++ -Iinc -c host.cpp; nvcc -c k.cpp")
    assert (fix(workspace)["exit"], workspace.read("h.h")) == (0, FIXED_HEADER)


def test_an_edit_that_takes_a_symbol_from_a_host_unit_does_not_stay(workspace):
    kernel = '#include "grid.h"\nint padded(int n) { return n + 31; }\n__constant__ int pitch = padded(100);\n'
    home = toolkit_of(workspace.env["NVWRAP_NVCC"]).home
    link = f"g++ $^ -L{home}/lib64 -L{home}/lib -lcudart_static -o $@"
    workspace.write(
        {
            "grid.h": "#pragma once\nint padded(int n);\ninline int bytes(int n) { return padded(n) * 4; }\n",
            "k.cu": kernel,
            "main.cpp": '#include "grid.h"\nint main() { return bytes(1) != 128; }\n',
            "Makefile": f"app: k.o main.o\n\t{link}\nk.o: k.cu\n\tnvcc -c k.cu\n",
        }
    )
    assert (fix(workspace, "--", "make")["exit"], workspace.read("k.cu")) == (1, kernel)


def test_a_host_compilers_flag_is_verified_and_left_to_the_user(workspace):
    workspace.write({"a.cpp": "#include <cell.h>\n", "inc/cell.h": ""})
    outcome = fix(workspace, "--unsafe", "--", "sh", "-xc", "g++ -c a.cpp")
    assert outcome["exit"] == 1
    assert [(it["compiler"], it["args"]) for it in outcome["commands"]] == [
        (shutil.which("g++"), ["-Iinc", "-c", "a.cpp"])
    ]


def test_the_host_compiler_is_not_offered_nvccs_flags(workspace):
    workspace.write({"a.cpp": "__global__ void k() {}\n"}).nvwrap("build", "sh", "-xc", "g++ -c a.cpp")
    (finding,) = json.loads(workspace.nvwrap("explain", "--format", "json").stdout)["findings"]
    assert (finding["rule"], {it["safety"] for it in finding["fixes"]}) == ("cuda-in-cpp-file", {"advice"})


@pytest.mark.parametrize(("generator", "tool"), [("Unix Makefiles", "make"), ("Ninja", "ninja")])
def test_cmake_with_a_static_library(workspace, needs, state, generator, tool):
    needs("cmake", tool)
    lists = "cmake_minimum_required(VERSION 3.18)\nproject(app CXX)\nadd_library(a STATIC a.cpp)\n"
    lists += "add_executable(app main.cpp)\ntarget_link_libraries(app a)\n"
    workspace.write(TWICE_DEFINED | {"CMakeLists.txt": lists, "a.cpp": TWICE_DEFINED["a.cpp"] + FAULTY_SOURCE})
    assert workspace.nvwrap("build", "cmake", "-B", "build", "-G", generator).returncode == 0
    assert str(state) not in workspace.read("build/CMakeCache.txt")
    outcome = fix(workspace, "--unsafe", "--", "cmake", "--build", "build")
    assert [it["rule"] for it in outcome["applied"]] == ["missing-include", "multiple-definition"]
    assert (outcome["exit"], workspace.run("build/app").returncode) == (0, 0)


def test_a_link_whose_objects_the_build_has_deleted_is_repaired(workspace):
    script = "mkdir t; g++ -c a.cpp -o t/a.o; g++ -c main.cpp -o t/main.o; g++ t/*.o -o app; rm -r t; test -e app"
    workspace.write(TWICE_DEFINED).nvwrap("build", "sh", "-c", script)
    assert (rules_reported(workspace), fix(workspace, "--unsafe")["exit"]) == (["multiple-definition"], 0)
    assert (rules_reported(workspace), workspace.run("sh", "-c", script).returncode) == ([], 0)


def test_a_long_command_line_is_recorded_whole(workspace, recorded):
    args = [*(f"-DOPTION_{number}=1" for number in range(2000)), "-c", "main.cpp"]
    workspace.write({"main.cpp": MAIN}).nvwrap("build", "g++", *args)
    assert [(data["version"], data["args"]) for data in recorded()] == [(2, args)]


@pytest.mark.parametrize(("header", "is_there"), [("thrust/complex.h", True), ("thrust/no_such.h", False)])
def test_thrust_in_a_file_of_the_host_compilers(workspace, header, is_there):
    built = workspace.write({"a.cpp": f"{SLOW}#include <{header}>\n"}).nvwrap("build", "sh", "-xc", "g++ -c a.cpp")
    assert (b"the toolkit's include/cccl" in built.stderr) == is_there
