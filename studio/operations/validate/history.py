"""Run history. Losing it is never a reason to lose a check, so its failures are logged and no more."""

import logging
import time
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from studio.analysis.checking import check_task
from studio.analysis.options import CheckOptions
from studio.checks.report import Report
from studio.checks.verdicts import Verdict
from studio.lean.job import Job
from studio.store import history
from studio.store.database import DatabaseError
from studio.task.model import Task

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class HistoryEntry:
    when: datetime
    action: str
    outcome: str


def check_and_record(
    task: Task, job: Job, options: CheckOptions, on_update: Callable[[Report], None] | None = None
) -> Report:
    started = time.monotonic()
    report = check_task(task, job, options, on_update)
    record_check(task, report, time.monotonic() - started)
    return report


def record_check(task: Task, report: Report, seconds: float) -> None:
    try:
        history.record_check(task.folder, report, seconds)
        if any(spec.verdict in (Verdict.REFUTED, Verdict.UNSATISFIABLE) for spec in report.specs):
            # The inbox's libraries are slow to import, and most checks have nothing for it.
            from studio.operations.audit.own_findings import record_own_findings

            record_own_findings(task, report)
    except DatabaseError as error:
        _log.warning("This check is not in the history: %s", error)


def record_export(task: Task, version: str, destination: Path) -> None:
    try:
        history.record_export(task.folder, task.content_hash, version, destination.resolve())
    except DatabaseError as error:
        _log.warning("This export is not in the history: %s", error)


def last_report(folder: Path) -> Report | None:
    try:
        return next((history.report_of(run) for run in history.check_runs(folder, limit=1)), None)
    except DatabaseError as error:
        _log.warning("The history cannot be read: %s", error)
        return None


def task_history(folder: Path) -> list[HistoryEntry]:
    """Newest first."""
    entries = [
        (run.finished_at, "check" if run.complete else "partial check", f"{run.summary} ({run.seconds:.1f} s)")
        for run in history.check_runs(folder)
    ]
    entries += [
        (run.finished_at, "export", f"{run.version} to {run.destination}") for run in history.export_runs(folder)
    ]
    return [
        HistoryEntry(datetime.fromtimestamp(when).astimezone(), *rest) for when, *rest in sorted(entries, reverse=True)
    ]
