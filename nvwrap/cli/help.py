"""`nvwrap help`."""

from __future__ import annotations

import click


@click.command("help")
@click.argument("name", required=False, metavar="[COMMAND]")
@click.pass_context
def command(context: click.Context, name: str | None) -> None:
    """Show nvwrap's help and version, or a command's help."""
    shown = context.find_root()
    if name and isinstance(shown.command, click.Group):
        _, subcommand, _ = shown.command.resolve_command(shown, [name])
        shown = click.Context(subcommand or shown.command, shown, name)
    click.echo(shown.get_help())
