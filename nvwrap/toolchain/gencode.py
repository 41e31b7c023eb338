"""What -arch, -code and -gencode ask nvcc to put in the program."""

from __future__ import annotations

import re
from typing import NamedTuple

from nvwrap.toolchain.command import Command, Target
from nvwrap.toolchain.options import Option

TARGET_OPTIONS = ("-arch", "-code", "-gencode")
_NAME = r"\b(sm|compute|lto)_\w*"


class Request(NamedTuple):
    """One option's targets."""

    option: Option
    arch: Target
    machine: tuple[Target, ...]  # machine code, which runs on one generation
    ptx: tuple[Target, ...]  # PTX, which the driver compiles for this and later GPUs

    @property
    def named(self) -> tuple[Target, ...]:
        return self.arch, *self.machine, *self.ptx


def requests(command: Command) -> list[Request]:
    """In the order of the command. An option that names no target, such as -arch=native, is left out."""
    found = []
    for option in [*command.all("-arch")[-1:], *command.all("-gencode")]:
        value = option.value or ""
        names = _names(value.partition("arch=")[2] or value)
        if not names or not (arch := Target.parse(names[0])):
            continue
        if option.name == "-gencode":
            codes = _names(value.replace(names[0], "", 1))
        else:
            codes = _names(",".join(command.values("-code"))) or [names[0], arch.compute]
        ptx = dict.fromkeys(Target.parse(name) for name in codes if name.startswith("compute"))
        machine = dict.fromkeys(Target.parse(name) for name in codes if not name.startswith("compute"))
        found.append(Request(option, arch, tuple(filter(None, machine)), tuple(filter(None, ptx))))
    return found


def _names(value: str) -> list[str]:
    return [found[0] for found in re.finditer(_NAME, value)]


def renumbered(option: Option, changes: dict[Target, Target]) -> tuple[str, ...]:
    """The option as it is written, with other targets."""

    def change(found: re.Match[str]) -> str:
        new = changes.get(Target.parse(found[0]) or Target(0))
        return f"{found[1]}_{new.number}{new.suffix}" if new else found[0]

    return option.with_value(re.sub(_NAME, change, option.value or ""))


def raised(value: str, floor: Target) -> str:
    """An option's value with no target below the floor. Those that become equal are listed once."""

    def one(name: str) -> str:
        target = Target.parse(name)
        return f"{name.partition('_')[0]}_{floor.number}" if target and target.number < floor.number else name

    return re.sub(rf"{_NAME}(?:,{_NAME})*", lambda it: ",".join(dict.fromkeys(map(one, it[0].split(",")))), value)


def gencode_for(target: Target) -> tuple[str, str]:
    """Machine code only."""
    return "-gencode", f"arch={target.compute},code={target}"


def ptx_only(option: Option, target: Target) -> tuple[str, ...]:
    """An -arch or -gencode option that embeds only PTX for a target."""
    value = target.compute if option.name == "-arch" else f"arch={target.compute},code={target.compute}"
    return option.with_value(value)
