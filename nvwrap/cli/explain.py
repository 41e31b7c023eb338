"""`nvwrap explain`."""

from __future__ import annotations

import os
import sys
from collections.abc import Sequence
from pathlib import Path

import click

from nvwrap.cli.findings import last_records, of_records
from nvwrap.cli.lookup import rules_for_code, unknown_rule
from nvwrap.cli.options import encoding_option, format_option, map_option, root_option
from nvwrap.reports.json import document, findings_document
from nvwrap.reports.pages import print_page, print_rule_list
from nvwrap.reports.paths import Maps
from nvwrap.reports.terminal import print_findings
from nvwrap.rules.model import Finding
from nvwrap.rules.registry import Rule, all_rules
from nvwrap.toolchain.records import last_build


@click.command("explain")
@click.argument("words", nargs=-1, metavar="[RULE | CODE | MESSAGE | LOG | -]")
@click.option("--list", "list_", is_flag=True, help="List the rules.")
@format_option
@root_option
@map_option
@encoding_option
def command(words: Sequence[str], list_: bool, format_: str, maps: Maps, encoding: str | None) -> None:
    """Explain the last build, a log, a pasted message, a code such as C2720, or a rule."""
    subject = " ".join(words)
    if list_:
        _show_rules(list(all_rules().values()), format_, pages=False)
    elif not subject:
        records = last_build(Path.cwd()) if format_ == "json" else last_records()
        _show_findings(of_records(records), format_)
    elif rules := [all_rules()[subject]] if subject in all_rules() else rules_for_code(subject):
        _show_rules(rules, format_, pages=True)
    else:
        from nvwrap.cli.logs import findings_of_log, findings_of_log_file

        if subject == "-" or os.path.lexists(subject):
            _show_findings(findings_of_log_file(subject, maps=maps, encoding=encoding), format_)
        elif " " in subject:
            _show_findings(findings_of_log(os.fsencode(subject)), format_)
        else:
            raise unknown_rule(subject)


def _show_findings(findings: Sequence[Finding], format_: str) -> None:
    if format_ == "json":
        sys.stdout.write(findings_document(findings))
    elif findings:
        print_findings(findings, sys.stdout)
    else:
        click.echo("No errors or warnings.")


def _show_rules(rules: Sequence[Rule], format_: str, *, pages: bool) -> None:
    if format_ == "json":
        described = [
            {"rule": it.name, "family": it.family, "summary": it.summary, "page": it.page if pages else None}
            for it in rules
        ]
        sys.stdout.write(document(rules=described))
    elif pages:
        for rule in rules:
            print_page(rule, sys.stdout)
    else:
        print_rule_list(rules, sys.stdout)
