"""`report.md`."""

import re
from collections.abc import Iterator

from studio.grading.report import Grade, grade_to_json

_COUNTS = {
    "unfilled_specs": "Unfilled",
    "overfilled_specs": "Overfilled",
    "unpaired_sat_specs": "Unpaired `sat`",
    "failed_specs": "Failed",
}


def grade_to_markdown(grade: Grade) -> str:
    return "\n".join(_lines(grade)) + "\n"


def _lines(grade: Grade) -> Iterator[str]:
    summary = grade_to_json(grade)["summary"]
    yield f"# Evaluation of {_plain(grade.task_id)}, in {grade.mode} mode\n\n## Summary\n"
    yield f"- **Build**: {_plain(grade.broken) or 'ok'}"
    yield f"- **Specs passed**: {grade.passed} / {len(grade.specs)}"
    yield from (f"- **{label}**: {summary[key]}" for key, label in _COUNTS.items())
    yield f"- **Judged with**: Lean {grade.lean}, on the task's content {grade.content_hash[:12]}"
    yield from (f"- **Note**: {_plain(note)}" for note in grade.notes)
    yield "\n## Per-spec results\n\n| Module | Spec | Status | Filled | Notes |\n|---|---|---|---|---|"
    for spec in grade.specs:
        filled = ",".join(attempt.kind for attempt in spec.attempts if attempt.filled) or "—"
        yield f"| {_plain(spec.module)} | {_plain(spec.spec)} | {spec.status} | {filled} | {_plain(spec.notes)} |"
    if joint := grade.joint:
        yield f"\n## Joint claim\n\n- Status: **{joint.status}**"
        facts = {"Specs": ", ".join(joint.specs), "Theorem": joint.theorem_name, "Notes": joint.notes}
        yield from (f"- {label}: {_plain(text)}" for label, text in facts.items() if text)


def _plain(text: str) -> str:
    """Lean's messages quote the submission, which must not become markup. An underscore inside a word is none."""
    return re.sub(r"[\\`*\[\]<>|&~$]|\b_|_\b", r"\\\g<0>", " ".join(text.split()))
