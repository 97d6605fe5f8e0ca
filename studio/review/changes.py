"""How one version of a task differs from another in meaning, and in what a check finds."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from studio.checks.findings import Finding


class Direction(StrEnum):
    WEAKER = "weaker"
    STRONGER = "stronger"
    BOTH = "weaker and stronger"


@dataclass(frozen=True)
class Change:
    kind: str  # spec, signature, reference, setting or task
    name: str
    how: str  # added, removed or changed
    direction: Direction | None = None  # for a spec, if some input or wrong implementation shows one
    evidence: tuple[str, ...] = ()
    before: str = ""  # a spec's statement, or an API's type
    after: str = ""

    @property
    def summary(self) -> str:
        return self.direction or self.how


@dataclass(frozen=True)
class TaskChanges:
    id: str
    is_new: bool = False
    changes: tuple[Change, ...] = ()
    gained: tuple[Finding, ...] = ()
    lost: tuple[Finding, ...] = ()
    scores_differ_in: tuple[str, ...] = ()  # the modes

    @property
    def is_same(self) -> bool:
        return not (self.is_new or self.changes or self.gained or self.lost)

    @property
    def headline(self) -> str:
        if self.is_new:
            return "This task is new."
        if self.scores_differ_in:
            return f"Earlier scores in {' and '.join(self.scores_differ_in)} mode no longer compare."
        return f"{'Nothing has changed its meaning. ' if not self.changes else ''}Earlier scores still compare."

    def to_json(self) -> dict[str, Any]:
        def findings(found: tuple[Finding, ...]) -> list[dict[str, str]]:
            return [
                {"code": it.code, "severity": it.severity, "subject": it.subject, "message": it.message} for it in found
            ]

        return {
            "id": self.id,
            "new": self.is_new,
            "changes": [
                {"kind": it.kind, "name": it.name, "change": it.how, "direction": it.direction}
                | {"evidence": list(it.evidence), "before": it.before, "after": it.after}
                for it in self.changes
            ],
            "findings_gained": findings(self.gained),
            "findings_lost": findings(self.lost),
            "scores_differ_in": list(self.scores_differ_in),
        }
