"""Let a solver try a task: run the curator's command in a solver's copy, grade what it leaves, and feed the inbox."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

import psutil

from studio.errors import StudioError
from studio.folders import data_dir
from studio.grading.report import Grade
from studio.lean.job import Job
from studio.lean.process import Child, Ending, Outcome
from studio.lean.toolchain import toolchain_for
from studio.operations.audit.grading import grade_submission
from studio.operations.audit.importing import import_runs
from studio.operations.audit.recheck import recheck_task
from studio.operations.operation import Operation
from studio.operations.release.export import write_solver_copy
from studio.release.bundle import bundle_name
from studio.task.json_text import dump
from studio.task.manifest import MANIFEST, Mode
from studio.task.model import Task
from studio.task.saving import require_unused, write_files

DEFAULT_MINUTES = 90
_WITH_ERRORS_IN_OUTPUT = ("/bin/sh", "-c", 'exec "$@" 2>&1', "sh")
_NOT_FOUND = (126, 127)


@dataclass(frozen=True)
class TrialPlan:
    command: Sequence[str]
    mode: Mode
    minutes: float = DEFAULT_MINUTES
    solver: str = ""  # by default, the name of the program
    folder: Path | None = None  # by default, a new one in the data folder


@dataclass(frozen=True)
class Trial:
    folder: Path
    ending: str
    grade: Grade


def run_trial(task: Task, plan: TrialPlan, job: Job, on_line: Callable[[str], object]) -> Trial:
    """Run the curator's command in a solver's copy, with their rights, and grade what it leaves in the sandbox."""
    if not plan.command:
        raise StudioError("name a command to run")
    now = datetime.now(UTC)
    name = f"{bundle_name(task.id)}-{plan.mode}-{now:%Y%m%d-%H%M%S-%f}"
    folder = (plan.folder or data_dir() / "trials" / name).resolve()
    require_unused(folder)
    toolchain = toolchain_for(task.pinned_lean, job)
    write_solver_copy(task, plan.mode, folder / "source")
    agent = {"kind": plan.solver or Path(plan.command[0]).name}
    description = {"name": folder.name, "benchmark_id": task.id, "mode": plan.mode, "agent": agent}
    settings = {"command": list(plan.command), "minutes": plan.minutes}
    # JSON is YAML too.
    files = {MANIFEST: description | {"created_at": now.isoformat()}, "run.yaml": settings}
    write_files(folder, {file: dump(value).encode("utf-8", "replace") for file, value in files.items()})

    job.report(f"Running {agent['kind']}")
    env = os.environ | {"PATH": toolchain.environment()["PATH"], "PYTHONUNBUFFERED": "1"}
    with (folder / "log.txt").open("w", encoding="utf-8", buffering=1) as log:

        def note(line: str) -> None:
            log.write(line + "\n")
            on_line(line)

        child = Child([*_WITH_ERRORS_IN_OUTPUT, *plan.command], env, folder / "source", _stop_once_it_has_exited)
        outcome = child.finish(job, plan.minutes * 60, note)
    if outcome.status in _NOT_FOUND and (folder / "log.txt").read_bytes().startswith(b"sh: "):
        raise StudioError(f"{plan.command[0]} cannot be run from the solver's copy; give its full path")
    graded = grade_submission(task, folder / "source", plan.mode, job, folder / "eval" / "studio")
    import_runs(task.folder, [folder], job)
    recheck_task(task, job)
    return Trial(folder, _ending(outcome, plan), graded)


def _stop_once_it_has_exited(pid: int) -> Ending | None:
    """Something that it started may keep its output open."""
    try:
        return Ending.EXITED if psutil.Process(pid).status() == psutil.STATUS_ZOMBIE else None
    except psutil.Error:
        return Ending.EXITED


def _ending(outcome: Outcome, plan: TrialPlan) -> str:
    if outcome.ending is Ending.TIMED_OUT:
        return f"was stopped at its limit of {plan.minutes:g} minutes"
    return f"exited with status {outcome.status}" if outcome.ending is Ending.EXITED else outcome.ending.value


def _trial(task: Task, job: Job, plan: TrialPlan, on_line: Callable[[str], object]) -> Trial:
    return run_trial(task, plan, job, on_line)


TRIAL = Operation("trial", "Start a Trial Run", _trial, runs_code=True)
