"""The wrapper: run nvcc, relay its output, record the call, and exit as it did.

Every compile pays for what this package imports, so a successful one loads only what Python starts with
and a few small C modules. That rules out re, json, pathlib, subprocess, contextlib, typing and __future__.
"""

import os
import sys
import time

from nvwrap.launch import store
from nvwrap.launch.call import Call, read_call
from nvwrap.launch.locate import PASSED, NvccNotFound

if hasattr(os, "posix_spawn"):
    from nvwrap.launch import posix as system
else:
    from nvwrap.launch import portable as system  # type: ignore[no-redef]

__all__ = ["SUBCOMMANDS", "has_grave_warning", "main", "system", "warn"]

SUBCOMMANDS = ("build", "explain", "fix", "undo", "show", "annotate", "doctor", "help", "completion")
# nvcc only warns of these calls into the wrong execution space, and the program is broken.
_GRAVE_WARNINGS = (b"20011-D", b"20013-D", b"20014-D", b"20091-D", b"20092-D")
_MAX_OUTPUT_BYTES = 4 << 20
_reported: set[int | None] = set()


def main() -> None:
    """The console script. It does not return."""
    system.restore_environment()
    words = sys.argv[1:]
    named_nvcc = os.path.basename(sys.argv[0]).startswith("nvcc")
    if not named_nvcc and (not words or words[0] in SUBCOMMANDS):
        from nvwrap.cli.main import main as run_subcommand

        run_subcommand(words)
    if not named_nvcc and (meant := _mistyped_subcommand(words[0])):
        _say(f"nvwrap: error: {words[0]!r} is neither a command nor a file. Did you mean `nvwrap {meant}`?")
        system.exit_as(2)
    try:
        call = read_call(words)
    except NvccNotFound as error:
        _say(f"nvwrap: error: {error}")
        system.exit_as(2)
    except Exception as error:
        warn("running nvcc unwatched", error)
        if PASSED in os.environ:  # the nvcc on PATH is nvwrap, which has failed here before
            system.exit_as(2)
        call = Call([], os.environ.get("NVWRAP_NVCC") or "nvcc", words, is_foreign=True)
    system.exit_as(_wrap(call))


def _mistyped_subcommand(word: str) -> str | None:
    if not word.isalpha() or word in ("nvcc", "ccache", "sccache") or os.path.exists(word):
        return None
    from difflib import get_close_matches

    return next(iter(get_close_matches(word.lower(), SUBCOMMANDS, n=1)), None)


def _wrap(call: Call) -> int:
    """Returns the exit status, or minus the signal to die of."""
    try:
        watched = _prepare(call)
    except Exception as error:
        warn("running nvcc unwatched", error)
        watched = False
    started_ns = time.time_ns()
    try:
        if not watched:
            return system.hand_over(call.argv, call.environment)
        ended = system.run(call.argv, call.environment, limit=_MAX_OUTPUT_BYTES, in_order=call.has("-run", "--run"))
    except OSError as error:
        _say(f"nvwrap: error: cannot run {call.argv[0]}: {error.strerror}")
        return 127 if isinstance(error, FileNotFoundError) else 126
    if ended.status < 0 or (ended.status and (ended.signal or ended.reader_left)):
        return ended.status  # it was stopped, which says nothing about the code
    try:
        return _follow_up(call, ended.status, ended.output, started_ns)
    except KeyboardInterrupt:
        return ended.status
    except BaseException as error:
        warn("could not explain this call", error)
        return ended.status


def _prepare(call: Call) -> bool:
    """False for a call that is none of nvwrap's business."""
    build = store.running_build()
    if call.is_foreign or call.is_probe:
        if build and not call.is_foreign:
            store.note_probe(build)
        return False
    # A cache that called us would file the result of the edited call under the one that it was asked for.
    if build and not call.under_cache and os.path.exists(os.path.join(build, store.FLAG_EDITS)):
        from nvwrap.cli.before_compile import before_compile

        call.args = before_compile(call.args, build)
    return True


def _follow_up(call: Call, status: int, output: bytes, started_ns: int) -> int:
    cwd, build = os.getcwd(), store.running_build()
    record_text = store.encode_record(
        nvcc=call.nvcc,
        args=call.args,
        asked_args=None if call.args == call.asked_args else call.asked_args,
        cwd=cwd,
        env={name: call.environment.get(name) for name in store.RERUN_VARIABLES},
        status=status,
        output=output,
        started_ns=started_ns,
        cached=call.under_cache or bool(call.caches),
        build_id=os.path.basename(build) if build else None,
    )
    try:
        store.save_record(cwd, call.asked_args, record_text, build)
    except OSError as error:
        warn("could not record this call", error)
    if not _needs_attention(call, status, output, in_build=bool(build)):
        return status
    system.treat_sigterm_as_interrupt()
    from nvwrap.cli.after_compile import after_compile

    return int(after_compile(record_text))


def _needs_attention(call: Call, status: int, output: bytes, *, in_build: bool) -> bool:
    setting = os.environ.get
    if "all" in setting("NVWRAP_IGNORE", "").replace(",", " ").split():
        return False
    if in_build and not (setting("NVWRAP_FIX") or setting("NVWRAP_KEEP") or setting("NVWRAP_KEEP_DIR")):
        return False
    if status or has_grave_warning(output):
        return True
    return setting("NVWRAP_KEEP") == "always" and call.may_compile_source


def has_grave_warning(output: bytes) -> bool:
    return any(code in output for code in _GRAVE_WARNINGS)


def warn(what: str, error: BaseException) -> None:
    """The one line that a fault of nvwrap's own costs a build."""
    if isinstance(error, OSError):
        if error.errno in _reported:  # a full disk fails every later step too
            return
        _reported.add(error.errno)
        reason = str(error)
    else:
        reason = f"{type(error).__name__}: {error} (NVWRAP_DEBUG=1 shows where)"
        if os.environ.get("NVWRAP_DEBUG", "0") not in ("", "0"):
            import traceback

            _say("".join(traceback.format_exception(error)).rstrip())
    _say(f"nvwrap: warning: {what}: {' '.join(reason.split())}")


def _say(text: str) -> None:
    try:
        os.write(2, text.encode(errors="backslashreplace") + b"\n")
    except OSError:
        return
