"""What leaves the studio: releases, and the solver's copy."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from studio.analysis.options import CheckOptions, Effort
from studio.checks.report import Report
from studio.errors import StudioError
from studio.lean.job import Job
from studio.operations.audit.inbox import entries
from studio.operations.audit.recheck import recheck_task
from studio.operations.operation import Operation, instant
from studio.operations.release.earlier import with_current_digests
from studio.operations.release.readiness import Policy, audit_blockers, unmet_rules
from studio.operations.validate.history import check_and_record, record_export
from studio.release.bundle import require_exportable_names, write_release
from studio.release.verifying import read_index
from studio.task.manifest import Mode
from studio.task.model import Task
from studio.task.render import solver_files
from studio.task.saving import new_folder, require_unused, write_files
from studio.task.skeletons import settled
from studio.workspace.tasks import require_outside


def export_release(
    tasks: Sequence[Task],
    version: str,
    destination: Path,
    job: Job,
    on_checked: Callable[[Task, Report], None] | None = None,
    *,
    policy: Policy = frozenset(),
    since: Path | None = None,
    python: str | None = None,
    effort: Effort = Effort.STANDARD,
) -> None:
    """Check every task in full, and write all of them or none."""
    require_exportable_names(tasks, version)
    require_outside(tasks, destination)
    require_unused(destination)
    earlier, checked = read_index(since) if since else None, []
    for task in map(settled, tasks):
        report = check_and_record(
            task, job, CheckOptions(python=python, effort=Effort.DEEP if "proved" in policy else effort)
        )
        if on_checked:
            on_checked(task, report)
        if report.lacks_lean:
            raise StudioError(f"nothing was exported: {task.id} cannot be checked without Lean; run `studio doctor`")
        report = _with_audit(task, report, job)
        unmet = () if report.blockers else unmet_rules(task, report, policy)
        checked.append((task, replace(report, findings=(*report.findings, *unmet))))
    if since and earlier:
        earlier = with_current_digests(earlier, since, checked, job)
    job.report("Writing the release")
    write_release(checked, version, destination, earlier=earlier, policy=policy)
    for task in tasks:
        record_export(task, version, destination)


def write_solver_copy(task: Task, mode: Mode, destination: Path) -> None:
    require_outside([task], destination)
    files = {path: document.data for path, document in solver_files(task, mode).items()}
    with new_folder(destination) as draft:
        write_files(draft, files)


def _with_audit(task: Task, report: Report, job: Job) -> Report:
    if task.manifest_violations or not report.complete:
        return report
    recheck_task(task, job, report)
    return replace(report, findings=(*report.findings, *audit_blockers(entries(task.folder), report)))


WRITE_SOLVER_COPY = Operation("render", "Write the Solver's Copy", instant(write_solver_copy))
