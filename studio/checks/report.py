"""The result of checking one task, and its JSON form."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Any

import msgspec

from studio.checks.causes import cause_of
from studio.checks.findings import INTERRUPTIONS, Code, Finding, Severity, counted
from studio.checks.items import Item
from studio.checks.verdicts import KillMatrix, Satisfiability, SpecResult, Verdict
from studio.task.curation import RECORD, Waiver


@dataclass(frozen=True)
class Report:
    task_id: str
    content_hash: str
    revision: str  # the hash with the curation folder counted in
    lean: str | None = None
    findings: tuple[Finding, ...] = ()
    specs: tuple[SpecResult, ...] = ()
    grids: tuple[KillMatrix, ...] = ()
    satisfiable: Satisfiability = Satisfiability.UNKNOWN
    complete: bool = False  # nothing was skipped on request, stopped by the time budget, or interrupted and not waived
    items: tuple[Item, ...] = ()
    axioms: str = ""  # a digest of what the task's axioms say
    # While a task is being edited: the results, findings, matrices and items that an edit since may have changed.
    stale: frozenset[Any] = field(default=frozenset(), compare=False)
    is_behind: bool = field(default=False, compare=False)  # no check has begun on the task as it is now

    @property
    def ok(self) -> bool:
        return not self.standing(Severity.ERROR)

    @property
    def lacks_lean(self) -> bool:
        return self.lean is None and any(finding.code is Code.LEAN_UNAVAILABLE for finding in self.findings)

    @property
    def was_interrupted(self) -> bool:
        return any(finding.code in INTERRUPTIONS for finding in self.blockers)

    @property
    def blockers(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.blocks_export]

    def is_stale(self, part: object) -> bool:
        """Whether an edit may have changed this part of the report. The whole is stale if any part is."""
        return self.is_behind or bool(self.stale) if isinstance(part, Report) else part in self.stale

    def standing(self, severity: Severity) -> list[Finding]:
        return [finding for finding in self.findings if finding.severity is severity and finding.waiver is None]

    def spec(self, name: str) -> SpecResult | None:
        return next((spec for spec in self.specs if spec.name == name), None)

    def item(self, name: str) -> Item | None:
        return next((item for item in self.items if item.name == name), None)

    @property
    def summary(self) -> str:
        problems = [counted(len(self.standing(level)), level) for level in (Severity.ERROR, Severity.WARNING)]
        if waived := sum(finding.waiver is not None for finding in self.findings):
            problems.append(f"{waived} waived")
        counts = Counter(spec.verdict for spec in self.specs)
        verdicts = [f"{counts[verdict]} {verdict}" for verdict in Verdict if counts[verdict]]
        return f"{', '.join(problems)}; specs: {', '.join(verdicts) or 'none'}"


def with_waivers(report: Report, waivers: list[Waiver]) -> Report:
    """Mark what the waivers cover, and remark on those that cover nothing."""
    used = set()
    findings = []
    for finding in report.findings:
        if finding.code is not Code.WAIVER_LAPSED:
            covering = [waiver for waiver in waivers if covers(waiver, finding)]
            used.update(covering)
            findings.append(replace(finding, waiver=covering[0].reason if covering else None))
    for waiver in waivers if report.complete else []:
        if waiver not in used and waiver.code not in INTERRUPTIONS:
            message = f"the waiver of {waiver.code} covers nothing now: the finding is gone, or its cause has changed"
            findings.append(Finding(Code.WAIVER_LAPSED, waiver.subject, message, RECORD))
    return replace(report, findings=tuple(findings))


def waived(findings: Iterable[Finding], waivers: list[Waiver]) -> tuple[Finding, ...]:
    return with_waivers(Report("", "", "", findings=tuple(findings)), waivers).findings


def covers(waiver: Waiver, finding: Finding) -> bool:
    is_same_cause = waiver.basis in (None, finding.basis, finding.weak_basis or None)
    return is_same_cause and (waiver.code, waiver.subject) == (finding.code, finding.subject)


def report_to_json(report: Report, path: str) -> dict[str, Any]:
    plain = msgspec.to_builtins
    return {
        "id": report.task_id,
        "path": path,
        "ok": report.ok,
        "lean": report.lean,
        "complete": report.complete,
        "satisfiable": report.satisfiable,
        "content_hash": report.content_hash,
        "revision": report.revision,
        "axioms": report.axioms,
        "findings": [
            {"code": found.code, "severity": found.severity, "cause": cause_of(found), **plain(found)}
            for found in report.findings
        ],
        "specs": [
            {"name": spec.name, "certified": spec.certified, "stock_tactic": spec.stock_tactic, **plain(spec)}
            for spec in report.specs
        ],
        "strength": plain(list(report.grids)),
        "items": plain(list(report.items)),
    }


def report_from_json(data: dict[str, Any]) -> Report:
    return msgspec.convert(data | {"task_id": data["id"], "grids": data["strength"]}, Report)
