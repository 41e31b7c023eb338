"""`nvwrap undo`."""

from __future__ import annotations

import os
from pathlib import Path

import click

from nvwrap.patches.transaction import undo


@click.command("undo")
@click.option("--root", type=click.Path(exists=True, file_okay=False), help="The project's root folder.")
def command(root: str | None) -> None:
    """Take the last fix back.

    Every file gets its exact bytes again. If you have edited one of them since, nothing is changed.
    Run it again to take back the fix before.
    """
    if root:
        os.environ["NVWRAP_ROOT"] = os.path.abspath(root)
    paths = undo(Path.cwd(), on_wait=lambda: click.echo("nvwrap: waiting for a running fix", err=True))
    for path in paths:
        click.echo(f"{'restored' if path.exists() else 'removed'} {click.format_filename(os.path.relpath(path))}")
    if not paths:
        click.echo("The last fix was interrupted, and left no change in any file.")
