"""GitLab's Code Quality report."""

from __future__ import annotations

import json
from collections.abc import Sequence
from pathlib import Path

from nvwrap.reports.annotations import Annotation, stand_in

FILE_NAME = "gl-code-quality-report.json"


def report(annotations: Sequence[Annotation], root: Path) -> str:
    return json.dumps([_issue(annotation, root) for annotation in annotations], indent=1) + "\n"


def _issue(annotation: Annotation, root: Path) -> dict[str, object]:
    place = annotation.place or stand_in(root)
    return {
        "description": annotation.text,
        "check_name": annotation.rule,
        "fingerprint": annotation.fingerprint,
        "severity": "critical" if annotation.finding.severity == "error" else "minor",
        "location": {"path": place.file, "lines": {"begin": place.line or 1}},
    }
