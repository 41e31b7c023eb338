"""Finding rules by what a user typed."""

from __future__ import annotations

import re
from collections.abc import Iterable
from difflib import get_close_matches

from nvwrap.errors import UserError
from nvwrap.rules.registry import Rule, all_rules


def known_rules(given: Iterable[str]) -> frozenset[str]:
    names = frozenset(name for text in given for name in text.split(",") if name)
    for name in names - all_rules().keys():
        raise unknown_rule(name)
    return names


def unknown_rule(name: str) -> UserError:
    near = get_close_matches(name[:100], all_rules(), n=3) + [it for it in all_rules() if name.lower() in it]
    hint = f"Did you mean {', '.join(list(dict.fromkeys(near))[:5])}? " if near else ""
    return UserError(
        f"there is no rule, code or log called {name[:100]!r}", f"{hint}`nvwrap explain --list` lists the rules."
    )


def rules_for_code(text: str) -> list[Rule]:
    """The rules for a code such as C2720, 20011 or #20011-D."""
    if not (code := re.fullmatch(r"#?([A-Za-z]{0,3}\d{3,5})(?:-D)?", text)):
        return []
    word = re.compile(rf"\b{code[1]}\b", re.IGNORECASE)
    checked = [it for it in all_rules().values() if any(word.search(p) for check in it.checks for p in check.phrases)]
    return checked or [rule for rule in all_rules().values() if word.search(rule.page)]
