"""The result of checking one task, and its JSON form."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import asdict, dataclass, fields, replace
from typing import Any

from studio.checks.findings import Code, Finding, Severity, counted
from studio.checks.items import Item, item_from_json
from studio.checks.verdicts import (
    Assignment,
    Counterexample,
    Fact,
    KillMatrix,
    Mutant,
    Satisfiability,
    SpecResult,
    Verdict,
)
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
    complete: bool = False  # no stage was skipped on request, cancelled, or stopped by the time budget
    items: tuple[Item, ...] = ()

    @property
    def ok(self) -> bool:
        return not self.standing(Severity.ERROR)

    @property
    def lacks_lean(self) -> bool:
        return self.lean is None and any(finding.code is Code.LEAN_UNAVAILABLE for finding in self.findings)

    @property
    def blockers(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.blocks_export]

    def standing(self, severity: Severity) -> list[Finding]:
        return [finding for finding in self.findings if finding.severity is severity and finding.waiver is None]

    def spec(self, name: str) -> SpecResult | None:
        return next((spec for spec in self.specs if spec.name == name), None)

    def item(self, name: str) -> Item | None:
        return next((item for item in self.items if item.name == name), None)

    @property
    def summary(self) -> str:
        problems = [counted(len(self.standing(each)), each) for each in (Severity.ERROR, Severity.WARNING)]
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
        if waiver not in used and waiver.code != Code.CHECK_CLOCK:
            message = f"the waiver of {waiver.code} covers nothing now: the finding is gone, or its cause has changed"
            findings.append(Finding(Code.WAIVER_LAPSED, waiver.subject, message, RECORD))
    return replace(report, findings=tuple(findings))


def waived(findings: Iterable[Finding], waivers: list[Waiver]) -> tuple[Finding, ...]:
    return with_waivers(Report("", "", "", findings=tuple(findings)), waivers).findings


def covers(waiver: Waiver, finding: Finding) -> bool:
    return (waiver.code, waiver.subject) == (finding.code, finding.subject) and waiver.basis in (None, finding.basis)


def report_to_json(report: Report, path: str) -> dict[str, Any]:
    return {
        "id": report.task_id,
        "path": path,
        "ok": report.ok,
        "lean": report.lean,
        "complete": report.complete,
        "satisfiable": report.satisfiable,
        "content_hash": report.content_hash,
        "revision": report.revision,
        "findings": [{"code": each.code, "severity": each.severity, **asdict(each)} for each in report.findings],
        "specs": [{"name": spec.name, "certified": spec.certified, **asdict(spec)} for spec in report.specs],
        "strength": [asdict(grid) for grid in report.grids],
        "items": [asdict(item) for item in report.items],
    }


def report_from_json(data: dict[str, Any]) -> Report:
    return Report(
        task_id=data["id"],
        content_hash=data["content_hash"],
        revision=data["revision"],
        lean=data["lean"],
        complete=data["complete"],
        satisfiable=Satisfiability(data["satisfiable"]),
        grids=tuple(map(_grid_from_json, data["strength"])),
        findings=tuple(map(_finding_from_json, data["findings"])),
        specs=tuple(map(_spec_from_json, data["specs"])),
        items=tuple(map(item_from_json, data.get("items", ()))),
    )


def assignment_from_json(pairs: list[list[str]]) -> Assignment:
    return tuple((name, value) for name, value in pairs)


def facts_from_json(facts: list[dict[str, Any]]) -> tuple[Fact, ...]:
    return tuple(Fact(fact["text"], fact["holds"], assignment_from_json(fact["values"])) for fact in facts)


def _grid_from_json(data: dict[str, Any]) -> KillMatrix:
    mutants = tuple(
        Mutant(each["label"], tuple(each["passes"]), each["text"], each["difference"]) for each in data["mutants"]
    )
    return KillMatrix(data["api"], tuple(data["specs"]), mutants, data["cut_short"])


def _finding_from_json(data: dict[str, Any]) -> Finding:
    typed = {"code": Code(data["code"]), "members": tuple(data.get("members", ()))}
    return Finding(**_stored_fields(Finding, data | typed))


def _spec_from_json(data: dict[str, Any]) -> SpecResult:
    example = data["counterexample"]
    if example:
        example = Counterexample(assignment_from_json(example["assignment"]), facts_from_json(example["facts"]))
    return SpecResult(
        **_stored_fields(SpecResult, data | {"verdict": Verdict(data["verdict"]), "counterexample": example})
    )


def _stored_fields(kind: type[Finding | SpecResult], data: dict[str, Any]) -> dict[str, Any]:
    """The JSON also has keys that are derived from these."""
    return {field.name: data[field.name] for field in fields(kind) if field.name in data}
