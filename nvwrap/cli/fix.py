"""`nvwrap fix`."""

from __future__ import annotations

import sys
import uuid
from collections.abc import Mapping, Sequence
from pathlib import Path

import click

from nvwrap.cli.findings import last_records, settle_interrupted_fix
from nvwrap.cli.fix_build import Builder
from nvwrap.cli.lookup import known_rules
from nvwrap.cli.options import can_ask, format_option, root_option
from nvwrap.cli.progress import showing_progress
from nvwrap.launch import system
from nvwrap.patches.changes import patch
from nvwrap.patches.outcome import Outcome
from nvwrap.patches.policy import Policy
from nvwrap.patches.repair import Progress, Repair, TrialFlag, scratch_folder
from nvwrap.patches.transaction import project_lock
from nvwrap.reports.outcome import outcome_document, outcome_lines
from nvwrap.reports.terminal import print_findings
from nvwrap.reports.text import width_of, write
from nvwrap.rules.recorded import root_of
from nvwrap.toolchain.records import Record

MAX_BUILDS = 200
MAX_CAUSES = 5


@click.command("fix", context_settings={"allow_interspersed_args": False})
@click.option("--diff", is_flag=True, help="Print one patch, and leave the sources as they are.")
@click.option("--unsafe", is_flag=True, help="Also apply the fixes marked `review`.")
@click.option("-i", "--interactive", is_flag=True, help="Show each fix and ask. Without a terminal, only show.")
@click.option("--rule", "only", multiple=True, metavar="NAME", help="Apply only this rule's fixes.")
@click.option("--exclude", multiple=True, metavar="NAME", help="Leave out this rule's fixes.")
@format_option
@root_option
@click.argument("build", nargs=-1, type=click.UNPROCESSED, metavar="[-- COMMAND...]")
def command(
    diff: bool,
    unsafe: bool,
    interactive: bool,
    only: Sequence[str],
    exclude: Sequence[str],
    format_: str,
    build: Sequence[str],
) -> None:
    """Repair the last build's faults, or run COMMAND until it builds.

    Each fix is first compiled in a mirror of the tree with your own command. `nvwrap undo` takes it back.

    \b
    nvwrap fix -- make -j8
    nvwrap fix --diff > fix.patch
    """
    if interactive and (diff or format_ == "json"):
        raise click.UsageError("-i goes with neither --diff nor --format json.")
    policy = Policy(unsafe or interactive, known_rules(only), known_rules(exclude))
    system.treat_sigterm_as_interrupt()
    settle_interrupted_fix()
    if interactive and can_ask():
        from nvwrap.cli.session import run_session

        outcome = run_session(policy, build, with_warnings=False)
    else:
        run = _Run(None if interactive else policy, writes=not diff)
        try:
            outcome = run.fix(build)
        except KeyboardInterrupt:
            kept = "The fixes verified so far stay; `nvwrap undo` takes them back." if run.has_written else ""
            click.echo(f"nvwrap: interrupted. {kept or 'No file was changed.'}", err=True)
            sys.exit(130)
        _report(outcome, policy, format_, diff=diff)
        if interactive:
            click.echo("-i needs a terminal, so nothing was asked and nothing was applied.", err=True)
    sys.exit(0 if outcome.builds and not outcome.commands else 1)


def _report(outcome: Outcome, policy: Policy, format_: str, *, diff: bool) -> None:
    if format_ == "json":
        sys.stdout.write(outcome_document(outcome, policy, diff=diff))
        return
    if diff:
        sys.stdout.buffer.write(patch(outcome.root, outcome.changes))
        sys.stdout.flush()
    print_findings(outcome.remaining, sys.stderr, most=MAX_CAUSES, hints=False)
    write(outcome_lines(outcome, policy, width_of(sys.stderr), diff=diff), sys.stderr)


class _Run:
    """Without a policy it only looks."""

    def __init__(self, policy: Policy | None, *, writes: bool) -> None:
        self._policy, self._writes = policy, writes
        self._fix_id = uuid.uuid4().hex
        self._outcome = Outcome()

    @property
    def has_written(self) -> bool:
        return self._writes and bool(self._outcome.changes)

    def fix(self, build: Sequence[str]) -> Outcome:
        with showing_progress() as progress:
            if build:
                with Builder(build) as builder:
                    self._fix_build(builder, progress)
            else:
                records = last_records()
                self._repair(root_of(records, Path.cwd()), records, {}, progress)
        return self._outcome

    def _fix_build(self, builder: Builder, progress: Progress) -> None:
        flags: list[TrialFlag] = []
        spent: dict[tuple[object, ...], str] = {}
        if not self._writes or not self._policy:  # one run has to show everything
            builder.keep_going()
        for _ in range(MAX_BUILDS):
            earlier = dict(self._outcome.changes)
            repair = self._repair(*builder.run(flags, progress), spent, progress)
            # A fault in a header or a flag may be every unit's, and seeing each of them fail would cost a whole build.
            was_shared = any(
                it.fix.flags or any(edit.source.is_header for edit in it.fix.edits) for it in repair.applied
            )
            goes_further = bool(repair.applied or repair.errors) and not was_shared and builder.keep_going()
            if not (repair.applied or goes_further) or not self._writes:
                builder.conclude(self._outcome, is_current=not repair.applied)
                return
            flags += repair.trial_flags
            spent |= {it.key: "the build does not pass its flags on to nvcc" for it in repair.applied if it.fix.flags}
            if repair.changes and self._outcome.changes == earlier:
                spent |= {it.key: "the build writes that file anew each time" for it in repair.applied}
                del self._outcome.applied[-len(repair.applied) :]
        self._outcome.builds = False

    def _repair(
        self, root: Path, records: Sequence[Record], spent: Mapping[tuple[object, ...], str], progress: Progress
    ) -> Repair:
        with (
            project_lock(root, lambda: progress("waiting for another fix of this project")),
            scratch_folder() as scratch,
        ):
            repair = Repair(root, records, scratch, progress)
            if self._policy:
                repair.run(self._policy, spent)
            if self._writes:
                repair.commit(self._fix_id)
            self._outcome.add(repair)
        return repair
