"""The graded runs that were imported."""

import json
import os
import zlib
from pathlib import Path
from typing import Any

from sqlalchemy import ColumnElement, func, or_
from sqlmodel import Session, col, select

from studio.grading.counterproofs import slots_from_json, slots_to_json
from studio.grading.lemmas import LemmaGraph, lemma_graph
from studio.grading.runs import Run, RunFiles
from studio.store.database import open_database
from studio.store.tables import GradedRun
from studio.task.manifest import Mode


def is_within(folder_column: Any, root: Path) -> ColumnElement[bool]:
    prefix = str(root).rstrip(os.sep) + os.sep
    return or_(folder_column == str(root), func.substr(folder_column, 1, len(prefix)) == prefix)


def known_runs(root: Path) -> dict[str, tuple[int | None, str]]:
    """By the path of its report, each run's id and identity."""
    with open_database() as session:
        columns = select(GradedRun.path, GradedRun.id, GradedRun.identity).where(is_within(GradedRun.folder, root))
        return {path: (run_id, identity) for path, run_id, identity in session.exec(columns)}


def stored_path(report: Path) -> str:
    return str(report).encode("utf-8", "backslashreplace").decode()


def save_run(session: Session, folder: Path, files: RunFiles, replacing: int | None) -> None:
    bodies = files.submission.bodies if files.submission else {}
    slots = slots_to_json({slot: body for slot, body in bodies.items() if body})
    row = GradedRun(
        id=replacing,
        folder=str(folder),
        task_id=files.run.task_id,
        path=stored_path(files.run.path),
        identity=files.identity,
        name=files.run.name,
        solver=files.run.solver,
        mode=files.run.mode,
        counts_for_scores=files.counts_for_scores,
        statuses=json.dumps(files.run.statuses),
        proofs=zlib.compress(json.dumps({"slots": slots, "proved": files.proved, "uses": files.uses}).encode()),
    )
    session.add(session.merge(row) if replacing else row)


def scored_runs(root: Path) -> list[Run]:
    columns: Any = (
        GradedRun.task_id,
        GradedRun.mode,
        GradedRun.solver,
        GradedRun.name,
        GradedRun.statuses,
        GradedRun.path,
    )
    with open_database() as session:
        rows = session.exec(select(*columns).where(is_within(GradedRun.folder, root), col(GradedRun.counts_for_scores)))
        return [
            Run(task_id, Mode(mode), solver, name, json.loads(statuses), Path(path))
            for task_id, mode, solver, name, statuses, path in rows
        ]


def lemmas_of(run: Run) -> LemmaGraph:
    with open_database() as session:
        packed = session.exec(select(GradedRun.proofs).where(GradedRun.path == str(run.path))).first()
    stored = json.loads(zlib.decompress(packed)) if packed else {"slots": [], "proved": [], "uses": {}}
    return lemma_graph(slots_from_json(stored["slots"]), stored["proved"], stored["uses"])
