"""`nvwrap undo`."""

from __future__ import annotations

import sys
from pathlib import Path

import click

from nvwrap.cli.options import root_option
from nvwrap.patches.transaction import undo
from nvwrap.reports.excerpts import shown_path
from nvwrap.reports.text import write


@click.command("undo")
@root_option
def command() -> None:
    """Take the last fix back.

    Every file gets its exact bytes again. If you have edited one of them since, nothing is changed.
    Run it again to take back the fix before.
    """
    paths = undo(Path.cwd(), on_wait=lambda: click.echo("nvwrap: waiting for a running fix", err=True))
    write(([(f"{'restored' if it.exists() else 'removed'} {shown_path(it)}", "")] for it in paths), sys.stdout)
    if not paths:
        click.echo("The last fix was interrupted, and left no change in any file.")
