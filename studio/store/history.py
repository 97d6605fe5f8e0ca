"""What was checked and exported, and when."""

import json
import time
from pathlib import Path

from sqlmodel import col, delete, select

from studio.checks.report import Report, report_from_json, report_to_json
from studio.store.database import open_database
from studio.store.tables import CheckRun, ExportRun

RUNS_KEPT = 200  # for each task


def record_check(folder: Path, report: Report, seconds: float) -> None:
    run = CheckRun(
        folder=str(folder),
        task_id=report.task_id,
        finished_at=time.time(),
        seconds=seconds,
        ok=report.ok,
        complete=report.complete,
        summary=report.summary,
        report=json.dumps(report_to_json(report, str(folder))),
    )
    with open_database() as session:
        session.add(run)
        old = (
            select(CheckRun.id).where(CheckRun.folder == run.folder).order_by(col(CheckRun.id).desc()).offset(RUNS_KEPT)
        )
        session.exec(delete(CheckRun).where(col(CheckRun.id).in_(old)))


def check_runs(folder: Path, limit: int = RUNS_KEPT) -> list[CheckRun]:
    """Newest first."""
    with open_database() as session:
        return list(
            session.exec(
                select(CheckRun).where(CheckRun.folder == str(folder)).order_by(col(CheckRun.id).desc()).limit(limit)
            )
        )


def content_hashes(folder: Path) -> set[str]:
    """Each version of a task that is known to have been there."""
    checked = {json.loads(run.report)["content_hash"] for run in check_runs(folder)}
    return checked | {run.content_hash for run in export_runs(folder)}


def report_of(run: CheckRun) -> Report:
    return report_from_json(json.loads(run.report))


def record_export(folder: Path, content_hash: str, version: str, destination: Path) -> None:
    run = ExportRun(
        folder=str(folder),
        finished_at=time.time(),
        version=version,
        destination=str(destination),
        content_hash=content_hash,
    )
    with open_database() as session:
        session.add(run)


def export_runs(folder: Path) -> list[ExportRun]:
    with open_database() as session:
        return list(
            session.exec(select(ExportRun).where(ExportRun.folder == str(folder)).order_by(col(ExportRun.id).desc()))
        )
