"""Prints docs/rules.md, the index of the rules' pages."""

from __future__ import annotations

from nvwrap.rules.registry import all_rules

FAMILIES = {
    "founding": "Variables in GPU memory",
    "source": "Source faults",
    "toolchain": "Toolchain faults",
    "porting": "Porting to CUDA 12 and 13",
}


def index() -> str:
    lines = ["# Rules", "", "`nvwrap explain NAME` shows a rule's page. `make docs` writes this index from the pages."]
    for family, heading in FAMILIES.items():
        lines += ["", f"## {heading}", "", "| Rule | Fault |", "| --- | --- |"]
        for rule in (it for it in all_rules().values() if it.family == family):
            summary = rule.summary.replace("|", "\\|")
            lines.append(f"| [{rule.name}](../nvwrap/rules/{family}/{rule.page_path.name}) | {summary} |")
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    print(index(), end="")
