"""A report in the making. Its parts arrive in any order, and the report does not show in which."""

from collections.abc import Callable, Iterable
from dataclasses import replace

from studio.checks.elaborated import ElaboratedTask
from studio.checks.findings import Code, Finding, Severity, TextRange
from studio.checks.layout import without_idle_hub_fix
from studio.checks.pending import with_source_blame
from studio.checks.report import Report, with_waivers
from studio.checks.verdicts import KillMatrix, SpecResult
from studio.task.curation import readable_waivers
from studio.task.model import Task

_RANKS = {kind: rank for kinds in (Severity, Code) for rank, kind in enumerate(kinds)}


class ReportBuilder:
    def __init__(self, task: Task, on_change: Callable[["ReportBuilder"], None] = lambda _: None) -> None:
        self.task = task
        self.header = Report(task.id, task.content_hash, task.revision)  # all but findings, specs and matrices
        self.topics: dict[str, tuple[Finding, ...]] = {}
        self.results: dict[str, SpecResult] = {}
        self.final: set[str] = set()  # the specs whose results will not change
        self.matrices: dict[int, KillMatrix] = {}  # by the API's position
        self.elaborated: ElaboratedTask | None = None
        self.is_quick = self.is_finished = False
        self._on_change = on_change

    def put(self, topic: str, findings: Iterable[Finding | None]) -> None:
        self.topics[topic] = tuple(_with_range(finding, self.task) for finding in findings if finding)
        self._on_change(self)

    def record(self, result: SpecResult, *, is_final: bool = False) -> None:
        self.results[result.name] = result
        if is_final:
            self.final.add(result.name)
        self._on_change(self)

    def has(self, code: Code) -> bool:
        return any(finding.code is code for findings in self.topics.values() for finding in findings)

    def finding_of(self, result: SpecResult) -> Finding | None:
        finding = None if self.is_quick else result.finding()
        return finding and _with_range(with_source_blame(finding, self.task), self.task)

    def report(self) -> Report:
        task = self.task
        names = [] if task.manifest_violations else dict.fromkeys(spec.name for _, spec in task.manifest.specs)
        specs = tuple(self.results[name] for name in names if name in self.results)
        findings = {*filter(None, map(self.finding_of, specs))}.union(*self.topics.values())
        matrices = tuple(matrix for _, matrix in sorted(self.matrices.items()))
        ordered = tuple(sorted(without_idle_hub_fix(findings, task), key=_order))
        report = replace(self.header, findings=ordered, specs=specs, grids=matrices)
        report = with_waivers(report, readable_waivers(task))
        if report.was_interrupted:
            return with_waivers(replace(report, complete=False), readable_waivers(task))
        return report


def _order(finding: Finding) -> tuple[object, ...]:
    place = (finding.file or "", finding.line or 0)
    return _RANKS[finding.severity], _RANKS[finding.code], *place, finding.subject, finding.message, repr(finding)


def _with_range(finding: Finding, task: Task) -> Finding:
    """Where Lean gave no range: the subject's name on the finding's line, or else all of that line."""
    if finding.range or not finding.line or finding.file is None or finding.file not in task.documents:
        return finding
    text = "".join(task.text(finding.file).split("\n", finding.line)[finding.line - 1 : finding.line])
    name = finding.subject.rpartition(".")[2]
    marked = name if name and name in text and finding.subject != finding.file else text.strip()
    column = text.index(marked)
    return replace(finding, range=TextRange(finding.line, column, finding.line, column + len(marked)))
