"""The faults that the studio's own check shows, which share the inbox with those that solvers report."""

from collections.abc import Iterator, Sequence

from studio.checks.findings import Code
from studio.checks.report import Report
from studio.checks.verdicts import Verdict
from studio.grading.counterproofs import Fault
from studio.store import findings
from studio.store.database import open_database
from studio.task.model import Task

_KINDS = {Verdict.REFUTED: Fault.DISPROVE, Verdict.UNSATISFIABLE: Fault.UNSAT}


def record_own_findings(task: Task, report: Report) -> None:
    faults = list(_faults(report))
    if not faults:
        return
    with open_database() as session:
        for kind, specs in faults:
            row = findings.find_or_add(session, task.folder, task.id, kind, specs, findings.STUDIO)
            findings.credit_studio(session, row)
            row.confirmed = True


def own_proof(report: Report, kind: Fault, specs: Sequence[str]) -> str | None:
    """Find the check's own proof of this fault: None if it shows none, and empty if the kernel could not replay it."""
    if kind is Fault.JOINT:
        conflicts = (finding for finding in report.findings if finding.code is Code.SPEC_CONFLICT)
        return next((conflict.evidence for conflict in conflicts if set(conflict.members) <= set(specs)), None)
    result = report.spec(specs[0])
    shown = result and (result.verdict is Verdict.UNSATISFIABLE or _KINDS.get(result.verdict) is kind)
    return (result.proof or "") if result and shown else None


def _faults(report: Report) -> Iterator[tuple[Fault, Sequence[str]]]:
    yield from ((_KINDS[spec.verdict], [spec.name]) for spec in report.specs if spec.verdict in _KINDS)
    yield from ((Fault.JOINT, finding.members) for finding in report.findings if finding.code is Code.SPEC_CONFLICT)
