"""Graded runs on disk: a `report.json`, with the `artifact.json` that it is about."""

import json
import os
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any

from studio.errors import InputError, StudioError
from studio.grading.archives import archive_error, is_archive
from studio.grading.artifact import ARTIFACT, read_artifact
from studio.grading.counterproofs import Fault
from studio.grading.report import REPORT, AxiomStatus, JointStatus, Status
from studio.grading.submission import Submission
from studio.lean.job import Job
from studio.task.document import digest, encodable
from studio.task.manifest import MANIFEST, Mode
from studio.task.schema import read_json_file

UNKNOWN_SOLVER = "unknown"
_PROGRESS_SECONDS = 0.1
_NEVER_HOLDS_REPORTS = {".lake", ".git", "__pycache__"}


@dataclass(frozen=True)
class Run:
    task_id: str
    mode: Mode
    solver: str
    name: str
    statuses: Mapping[str, str]  # by spec
    path: Path  # of its report

    @property
    def passed(self) -> int:
        return sum(status == Status.PASSED for status in self.statuses.values())

    @property
    def is_full_solve(self) -> bool:
        return 0 < self.passed == len(self.statuses)


@dataclass(frozen=True)
class RunFiles:
    """A run, with all that its files say."""

    run: Run
    identity: str  # the same for a copy of its folder
    counts_for_scores: bool  # a run that was graded several times counts once
    faults: tuple[tuple[Fault, tuple[str, ...]], ...]  # those that its grader accepted
    proved: tuple[str, ...]  # the theorems that passed
    uses: Mapping[str, Mapping[str, Sequence[str]]]
    content_hash: str  # empty unless the studio graded it
    started: float  # the task was read no earlier than this, as far as can be told
    submission: Submission | None


def read_runs(
    paths: Iterable[Path], job: Job, solver: str | None = None, *, with_submissions: bool = True
) -> Iterator[RunFiles | InputError]:
    """Read the runs at or below these paths. A report that cannot be used is given as its error."""
    reports = list(dict.fromkeys(file for path in paths for file in _find_reports(path, job)))
    by_run: dict[Path, list[Path]] = {}
    for file in reports:
        by_run.setdefault(_run_folder(file), []).append(file)
    done, next_report = 0, 0.0
    for folder, files in by_run.items():
        job.check_cancelled()
        if time.monotonic() > next_report:
            job.report("Reading reports", done, len(reports))
            next_report = time.monotonic() + _PROGRESS_SECONDS
        done += len(files)
        readable = {}
        for file in files:
            try:
                readable[file] = read_json_file("report", file)
            except InputError as error:
                yield archive_error(file) if is_archive(file) else error
        scored = max(readable, key=lambda file: _rank(folder, file, readable[file]), default=None)
        description = _description(folder)
        for file, report in readable.items():
            try:
                yield _read_run(folder, file, report, description, solver, file == scored, with_submissions)
            except InputError as error:
                yield error


def _find_reports(path: Path, job: Job) -> list[Path]:
    """Find the reports at or below a path. Without any, give its archives, which are then refused by name."""
    path = path.resolve()
    if path.is_file():
        return [path]
    if not path.is_dir():
        raise StudioError(f"{path}: no such file or folder")
    found = []
    for folder, subfolders, names in os.walk(path):
        job.check_cancelled()
        subfolders[:] = sorted(set(subfolders) - _NEVER_HOLDS_REPORTS)
        # A solver may write any file in its own copy.
        if "lakefile.toml" in names and "INSTRUCTION.md" in names and ARTIFACT not in names and folder != str(path):
            subfolders.clear()
        elif REPORT in names:
            found.append(Path(folder, REPORT))
    return found or sorted(filter(is_archive, path.glob("*")))


def _iteration_folder(report: Path) -> Path:
    return report.parent.parent.parent if report.parent.parent.name == "eval" else report.parent


def _run_folder(report: Path) -> Path:
    folder = _iteration_folder(report)
    return folder.parent if folder.name.startswith("iter-") and folder != report.parent else folder


def _rank(folder: Path, file: Path, report: dict[str, Any]) -> tuple[int, float]:
    """The run's latest grading of its result. Without one, its best iteration."""
    passed = sum(spec["status"] == Status.PASSED for spec in report["specs"])
    return (len(report["specs"]) + 1 if _iteration_folder(file) == folder else passed), _modified(file)


def _read_run(
    folder: Path,
    file: Path,
    report: dict[str, Any],
    description: dict[str, Any],
    solver: str | None,
    is_scored: bool,
    with_submission: bool,
) -> RunFiles:
    task_id, mode = encodable(report["benchmark_id"]), Mode(report["mode"])
    statuses = {encodable(spec["spec"]): encodable(spec["status"]) for spec in report["specs"]}
    name = encodable((file.parent if not is_scored else folder).relative_to(folder.parent).as_posix())
    run = Run(task_id, mode, encodable(solver or _solver_of(description)), name, statuses, file)
    artifact = _artifact_of(file) if with_submission else None
    submission = read_artifact(artifact) if artifact else None
    if submission and (submission.task_id, submission.mode) != (task_id, mode):
        raise InputError(f"it is for {task_id} in {mode} mode, and {artifact} is not", str(file))
    faults = tuple(_faults(report))
    if with_submission and faults and submission is None:
        raise InputError(f"it has no {ARTIFACT}, so its counter-proofs cannot be checked", str(file))
    passed = [spec for spec in report["specs"] if spec["status"] == Status.PASSED]
    ours = report.get("studio", {})
    return RunFiles(
        run=run,
        identity=digest(name, run.solver, json.dumps(report), repr(submission and submission.bodies)),
        counts_for_scores=is_scored,
        faults=faults,
        proved=tuple(kind["thm_name"] for spec in passed for kind in spec.get("kinds", ()) if kind["filled"]),
        uses=ours.get("uses", {}),
        content_hash=encodable(ours.get("content_hash", "")),
        started=_started(description) or max(_modified(path) for path in (file, artifact) if path),
        submission=submission,
    )


def _faults(report: dict[str, Any]) -> Iterator[tuple[Fault, tuple[str, ...]]]:
    for spec in report["specs"]:
        for kind in spec.get("kinds", ()):
            accepted = spec["status"] == Status.PASSED or kind.get("axiom_status") == AxiomStatus.CLEAN
            if kind["kind"] in (Fault.DISPROVE, Fault.UNSAT) and kind["filled"] and accepted:
                yield Fault(kind["kind"]), (encodable(spec["spec"]),)
    if (joint := report.get("joint")) and joint["status"] == JointStatus.OK and joint["specs"]:
        yield Fault.JOINT, tuple(map(encodable, joint["specs"]))


def _artifact_of(report: Path) -> Path | None:
    folder = _iteration_folder(report)
    places = (report.parent, folder / "source", folder, folder.parent / "source", folder.parent)
    return next((place / ARTIFACT for place in places if (place / ARTIFACT).exists()), None)


def _description(folder: Path) -> dict[str, Any]:
    """The run's own manifest. A run is of use without one."""
    try:
        return dict(read_json_file("run", folder / MANIFEST))
    except InputError:
        return {}


def _solver_of(description: dict[str, Any]) -> str:
    agent = description.get("agent") or {}
    parts = [agent] if isinstance(agent, str) else [agent.get("kind") or agent.get("name"), agent.get("model")]
    return "/".join(filter(None, parts)) or UNKNOWN_SOLVER


def _started(description: dict[str, Any]) -> float | None:
    with suppress(KeyError, TypeError, ValueError, OverflowError, OSError):
        return datetime.fromisoformat(description["created_at"]).timestamp()
    return None


def _modified(file: Path) -> float:
    with suppress(OSError):
        return file.stat().st_mtime
    return 0
