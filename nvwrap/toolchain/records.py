"""Recorded nvcc calls."""

from __future__ import annotations

import json
import os
import time
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

from nvwrap.launch import store, warn
from nvwrap.launch.call import environment_for, is_configure_check
from nvwrap.toolchain.command import Command

# They name make's jobserver, which a rerun cannot reach.
_JOBSERVER_VARIABLES = ("MAKEFLAGS", "MFLAGS")


@dataclass(frozen=True)
class Record:
    nvcc: str  # the real compiler's full path
    args: tuple[str, ...]
    cwd: Path
    env: dict[str, str]  # only what a rerun needs
    status: int
    output: bytes  # what nvcc wrote to stderr (on Windows, to stdout as well)
    started_ns: int
    cached: bool = False  # it ran under ccache or sccache
    build_id: str | None = None  # set by `nvwrap build` and `nvwrap fix -- COMMAND`
    asked_args: tuple[str, ...] | None = None  # what the build asked for, where the shim ran `args` instead
    unset: tuple[str, ...] = ()  # the variables that a rerun needs to be absent

    @cached_property
    def command(self) -> Command:
        return Command(self.args, self.cwd, self.env)

    def environment(self) -> dict[str, str]:
        """The environment to run this call again in."""
        dropped = {*self.unset, *_JOBSERVER_VARIABLES}
        return {name: value for name, value in os.environ.items() if name not in dropped} | self.env

    def to_json(self) -> str:
        return store.encode_record(
            nvcc=self.nvcc,
            args=self.args,
            asked_args=self.asked_args,
            cwd=str(self.cwd),
            env=dict.fromkeys(self.unset) | self.env,
            status=self.status,
            output=self.output,
            started_ns=self.started_ns,
            cached=self.cached,
            build_id=self.build_id,
        )

    @staticmethod
    def from_json(text: str | bytes) -> Record:
        """Raises ValueError for a damaged record, or one of another version."""
        try:
            data = json.loads(text)
            if data["version"] != store.RECORD_VERSION:
                raise ValueError(f"a record of version {data['version']}")
            env = {name: _checked(value) for name, value in data["env"].items() if value is not None}
            return Record(
                nvcc=_checked(data["nvcc"]),
                args=tuple(map(_checked, data["args"])),
                cwd=Path(_checked(data["cwd"])),
                env=env,
                status=int(data["status"]),
                output=data["output"].encode("latin-1"),
                started_ns=int(data["started_ns"]),
                cached=bool(data["cached"]),
                build_id=data["build_id"] and _checked(data["build_id"]),
                asked_args=None if data["asked_args"] is None else tuple(map(_checked, data["asked_args"])),
                unset=tuple(name for name in data["env"] if name not in env),
            )
        except (KeyError, TypeError, AttributeError, OverflowError, RecursionError) as error:
            raise ValueError("a damaged record") from error


def _checked(word: object) -> str:
    if not isinstance(word, str) or "\0" in word:
        raise TypeError(word)
    return word


def save(record: Record) -> None:
    """Makes it the latest record of its unit, for the running `nvwrap build` too. Warns if it cannot."""
    try:
        store.save_record(str(record.cwd), record.asked_args or record.args, record.to_json(), store.running_build())
    except OSError as error:
        warn("could not record this call", error)


def run(nvcc: str, args: Sequence[str], cwd: Path, env: Mapping[str, str]) -> Record:
    """Runs a call quietly in the whole environment `env`, and does not save it. Status 127: it could not start."""
    import subprocess

    started_ns = time.time_ns()
    stdout, stderr = (subprocess.PIPE, subprocess.STDOUT) if os.name == "nt" else (subprocess.DEVNULL, subprocess.PIPE)
    try:
        done = subprocess.run(
            [nvcc, *args],
            cwd=cwd,
            env=environment_for(nvcc, dict(env)),
            stdin=subprocess.DEVNULL,
            stdout=stdout,
            stderr=stderr,
        )
        status, output = done.returncode, done.stdout or done.stderr or b""
    except OSError as error:
        status, output = 127, os.fsencode(f"nvcc fatal   : cannot run {nvcc}: {error}\n")
    needed = {name: env[name] for name in store.RERUN_VARIABLES if name in env}
    unset = tuple(name for name in store.RERUN_VARIABLES if name not in env)
    build_id = os.path.basename(store.running_build() or "") or None
    return Record(nvcc, tuple(args), cwd, needed, status, output, started_ns, build_id=build_id, unset=unset)


def read_records(folder: Path) -> list[Record]:
    """The sound records in a folder, oldest first."""
    records = []
    for path in folder.glob("*.json"):
        with suppress(OSError, ValueError):
            records.append(Record.from_json(path.read_bytes()))
    return sorted(records, key=lambda record: record.started_ns)


def last_build(folder: Path) -> list[Record]:
    """The latest call for each output, among those that concern someone who is in `folder`. Oldest first."""
    try:
        stored = read_records(Path(store.private_folder("records")))
    except OSError:
        return []
    live = [r for r in stored if os.path.isdir(r.cwd) and not is_configure_check(str(r.cwd), r.args)]
    return _latest(_concerning(live, folder))


def _concerning(records: Iterable[Record], folder: Path) -> list[Record]:
    from nvwrap.source.project import find_root

    chosen_root = os.environ.get("NVWRAP_ROOT")
    real = cache(lambda path: Path(os.path.realpath(path)))
    here = real(folder)
    root = real(chosen_root or find_root(here, None))
    # Inside a known project, a call that was once made in a folder above it, such as the home folder, is not ours.
    bounded = bool(chosen_root) or os.path.exists(root / ".git")
    roots: dict[tuple[Path, Path | None], Path] = {}

    def project_of(cwd: Path, source: Path | None) -> Path:
        key = (cwd, source.parent if source else None)
        if key not in roots:
            roots[key] = real(find_root(cwd, source))
        return roots[key]

    def concerns(record: Record) -> bool:
        cwd, sources = real(record.cwd), record.command.sources
        if any(place.is_relative_to(root) for place in (cwd, *(real(source.parent) for source in sources))):
            return True
        if bounded:
            return False
        return here.is_relative_to(cwd) or any(here.is_relative_to(project_of(cwd, source)) for source in sources)

    found: list[Record] = []
    others: list[Record] = []
    for record in records:
        (found if concerns(record) else others).append(record)
    # A link in a build folder outside the tree names no source: its objects tie it to the project.
    made = {output for record in found for output in record.command.outputs}
    folders = {record.cwd for record in found}
    for record in others:
        command = record.command
        if not command.sources and (record.cwd in folders or not made.isdisjoint(map(command.path, command.inputs))):
            found.append(record)
            made.update(command.outputs)
    return sorted(found, key=lambda record: record.started_ns)


def _latest(records: Sequence[Record]) -> list[Record]:
    """Leaves out each call whose work later calls have all done again, however they spelled it."""
    latest = []
    written: set[Path] = set()
    read: set[Path] = set()
    for record in reversed(records):
        sources = record.command.sources
        outputs = [output for output in record.command.outputs if output != Path(os.devnull)]
        redone = written.issuperset(outputs) if outputs else bool(sources) and read.issuperset(sources)
        if not redone:
            latest.append(record)
        written.update(outputs)
        if outputs:  # -E and -M succeed on sources that do not compile
            read.update(sources)
    return latest[::-1]
