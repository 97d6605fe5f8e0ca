"""What was checked and exported, and when."""

import json
import time
from pathlib import Path
from typing import NamedTuple

from studio.checks.report import Report, report_from_json, report_to_json
from studio.store.database import connect

RUNS_KEPT = 200  # for each task


class PastCheck(NamedTuple):
    finished_at: float
    seconds: float
    complete: bool
    summary: str
    report: str


class PastExport(NamedTuple):
    finished_at: float
    version: str
    destination: str
    content_hash: str


def record_check(folder: Path, report: Report, seconds: float) -> None:
    text = json.dumps(report_to_json(report, str(folder)))
    with connect() as database:
        database.execute(
            "insert into check_run (folder, task_id, finished_at, seconds, ok, complete, summary, report)"
            " values (?, ?, ?, ?, ?, ?, ?, ?)",
            (str(folder), report.task_id, time.time(), seconds, report.ok, report.complete, report.summary, text),
        )
        old = "select id from check_run where folder = ? order by id desc limit -1 offset ?"
        database.execute(f"delete from check_run where id in ({old})", (str(folder), RUNS_KEPT))


def check_runs(folder: Path, limit: int = RUNS_KEPT) -> list[PastCheck]:
    """List a task's checks, newest first."""
    query = f"select {', '.join(PastCheck._fields)} from check_run where folder = ? order by id desc limit ?"
    with connect() as database:
        return list(map(PastCheck._make, database.execute(query, (str(folder), limit))))


def content_hashes(folder: Path) -> set[str]:
    """Each version of a task that is known to have been there."""
    checked = {json.loads(run.report)["content_hash"] for run in check_runs(folder)}
    return checked | {run.content_hash for run in export_runs(folder)}


def report_of(run: PastCheck) -> Report:
    return report_from_json(json.loads(run.report))


def record_export(folder: Path, content_hash: str, version: str, destination: Path) -> None:
    with connect() as database:
        database.execute(
            "insert into export_run (folder, finished_at, version, destination, content_hash) values (?, ?, ?, ?, ?)",
            (str(folder), time.time(), version, str(destination), content_hash),
        )


def export_runs(folder: Path) -> list[PastExport]:
    query = f"select {', '.join(PastExport._fields)} from export_run where folder = ? order by id desc"
    with connect() as database:
        return list(map(PastExport._make, database.execute(query, (str(folder),))))
