"""The wrapper beside the real nvcc: the same output, files and status in every mode."""

import os
import signal
import subprocess
import time
from pathlib import Path

import pexpect
import pytest

KERNEL = "__global__ void k(int *p) { *p = 1; }\n"
UNDEFINED = "__global__ void k(int *p) { *p = missing; }\n"


@pytest.fixture
def nvcc(workspace):
    return workspace.use().env["NVWRAP_NVCC"]


def outcome(done):
    return done.returncode, done.stdout, done.stderr


@pytest.mark.parametrize(
    "args", ["--version", "--help", "--list-gpu-code", "-v __cmake_determine_cuda", "-v --version", "--dryrun"]
)
def test_queries_are_answered_by_nvcc_alone(workspace, nvcc, recorded, args):
    wrapped, bare = workspace.nvwrap(*args.split()), workspace.run(nvcc, *args.split())
    assert (wrapped.returncode, wrapped.stdout) == (bare.returncode, bare.stdout)
    assert wrapped.stderr.splitlines()[-1:] == bare.stderr.splitlines()[-1:]
    assert recorded() == []


@pytest.mark.parametrize("args", ["-E a.cpp", "-M a.cu", "--options-file outer.rsp", "-E -x c++ -"])
def test_what_goes_to_stdout_is_the_same(workspace, nvcc, args):
    source = "#warning careful\nint before = BEFORE, after = AFTER;\n"
    workspace.write({"a.cpp": source, "a.cu": KERNEL, "outer.rsp": "-optf inner.rsp", "inner.rsp": "-E a.cpp"})
    options = {"input": b"int from_stdin;\n", "NVCC_PREPEND_FLAGS": "-DBEFORE=1", "NVCC_APPEND_FLAGS": "-DAFTER=2"}
    wrapped, bare = workspace.nvwrap(*args.split(), **options), workspace.run(nvcc, *args.split(), **options)
    expected = b"cuda_runtime.h" if "-M" in args else b"before = 1, after = 2"
    if args.endswith("-"):
        expected = b"from_stdin"
    else:
        assert outcome(wrapped) == outcome(bare)  # stdin is copied to a temporary file, whose name varies
    assert expected in wrapped.stdout


def test_a_dry_run_makes_nothing(workspace, nvcc, recorded):
    done = workspace.write({"a.cu": KERNEL}).nvwrap("--dryrun", "-c", "a.cu")
    assert (done.returncode, os.listdir(workspace.root), recorded()) == (0, ["a.cu"], [])
    assert b"cicc" in done.stderr


def test_a_failure_keeps_its_status_and_nvccs_words_come_first(workspace, nvcc, recorded):
    workspace.write({"a.cu": UNDEFINED})
    wrapped, bare = workspace.nvwrap("-c", "a.cu"), workspace.run(nvcc, "-c", "a.cu")
    assert (wrapped.returncode, wrapped.stdout) == (bare.returncode, bare.stdout)
    assert wrapped.stderr.startswith(bare.stderr)
    assert [(data["status"], data["output"].encode()) for data in recorded()] == [(bare.returncode, bare.stderr)]


def test_the_users_keep_makes_the_same_files(workspace, nvcc):
    workspace.write({"bare/a.cu": KERNEL, "wrapped/a.cu": KERNEL})
    assert workspace.run(nvcc, "--keep", "-ptx", "a.cu", cwd="bare").returncode == 0
    assert outcome(workspace.nvwrap("--keep", "-ptx", "a.cu", cwd="wrapped")) == (0, b"", b"")
    assert sorted(os.listdir(workspace.root / "wrapped")) == sorted(os.listdir(workspace.root / "bare"))
    assert workspace.read("wrapped/a.ptx") == workspace.read("bare/a.ptx")


def test_inputs_with_one_base_name_link(workspace, nvcc):
    workspace.write({"x/u.cu": "int f() { return 7; }\n", "y/u.cu": "int f();\nint main() { return f(); }\n"})
    assert outcome(workspace.nvwrap("x/u.cu", "y/u.cu", "-o", "app")) == (0, b"", b"")
    assert workspace.run("./app").returncode == 7


def test_run_starts_the_program_once_with_its_streams_in_order(workspace, nvcc):
    program = """#include <stdio.h>
    int main() {
      fputs("ran ", fopen("runs", "a"));
      for (int c; (c = getchar()) != EOF; fflush(0)) fputc(c, c % 2 ? stdout : stderr);
      return 3;
    }"""
    done = workspace.write({"p.c": program}).run("sh", "-c", "nvwrap -run p.c 2>&1", input=b"0123456789")
    assert (done.returncode, done.stdout, workspace.read("runs")) == (3, b"0123456789", "ran ")


def test_the_c_locale_keeps_gccs_plain_quotes(workspace, nvcc, monkeypatch):
    for name in ("LC_ALL", "LC_CTYPE", "LANG"):
        monkeypatch.delenv(name, raising=False)
    done = workspace.write({"a.cpp": "int x = missing;\n"}).nvwrap("-c", "a.cpp", NVWRAP_IGNORE="all")
    assert outcome(done) == outcome(workspace.run(nvcc, "-c", "a.cpp"))
    assert b"'missing'" in done.stderr


def on_terminal(workspace, *command, **env):
    env = os.environ | workspace.env | {"TERM": "xterm-256color"} | env
    return pexpect.spawn(command[0], list(command[1:]), cwd=workspace.root, env=env, timeout=120)


@pytest.mark.parametrize("source", ["a.cpp", "a.cu"])
def test_colour_survives_on_a_terminal(workspace, nvcc, source):
    workspace.write({source: "int x = missing;\n"})
    wrapped = on_terminal(workspace, "nvwrap", "-c", source, NVWRAP_IGNORE="all").read()
    assert b"\x1b[" in wrapped
    assert wrapped == on_terminal(workspace, nvcc, "-c", source).read()


def running_in(session):
    """The names of a session's live processes."""
    names = []
    for path in Path("/proc").glob("[0-9]*/stat"):
        try:
            name, _, rest = path.read_text().partition("(")[2].rpartition(")")
        except OSError:
            continue
        if rest and int(rest.split()[3]) == session and rest.split()[0] != "Z":
            names.append(name)
    return names


def eventually(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


@pytest.mark.parametrize("stop", ["Ctrl-C", "SIGTERM", "SIGHUP"])
def test_stopping_ends_it_as_it_ends_nvcc_and_leaves_no_process(workspace, nvcc, recorded, stop):
    os.mkfifo(workspace.root / "never.h")  # the preprocessor waits here until it is stopped
    workspace.write({"a.cpp": '#include "never.h"\n'})
    ends = []
    for compiler in (nvcc, "nvwrap"):
        env = os.environ | workspace.env
        process = subprocess.Popen(
            ["env", "--default-signal", compiler, "-c", "a.cpp"], cwd=workspace.root, env=env, start_new_session=True
        )
        try:
            # Not at the first cc1plus: that is a short probe, and between two steps nvcc dies of the signal itself.
            writer = os.open(workspace.root / "never.h", os.O_WRONLY)
            if stop == "Ctrl-C":
                os.killpg(process.pid, signal.SIGINT)
            else:
                process.send_signal(getattr(signal, stop))
            ends.append(process.wait(60))
            if compiler == "nvwrap":
                eventually(lambda pid=process.pid: not running_in(pid), seconds=10)
        finally:
            if running_in(process.pid):
                os.killpg(process.pid, signal.SIGKILL)
        os.close(writer)
        eventually(lambda pid=process.pid: not running_in(pid))  # so that the next open waits for its own reader
    assert ends[0] == ends[1] != 0
    assert recorded() == []


def test_a_closed_stdout_ends_it_as_it_ends_nvcc(workspace, nvcc):
    workspace.write({"a.cpp": "int x;\n" * 100_000})
    script = '"$0" -E a.cpp | head -c1 >/dev/null; echo ${PIPESTATUS[0]}'
    assert outcome(workspace.run("bash", "-c", script, "nvwrap")) == outcome(workspace.run("bash", "-c", script, nvcc))
