"""`nvwrap completion`."""

from __future__ import annotations

import click
from click.shell_completion import get_completion_class

VARIABLE = "_NVWRAP_COMPLETE"


@click.command("completion")
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
@click.pass_context
def command(context: click.Context, shell: str) -> None:
    """Print a shell's completion script.

    For bash, put this in ~/.bashrc: eval "$(nvwrap completion bash)"
    """
    completer = get_completion_class(shell)
    assert completer
    click.echo(completer(context.find_root().command, {}, "nvwrap", VARIABLE).source())
