"""Check or regrade many tasks: on this machine's cores, or on a cluster whose workers share no files with it."""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from studio.analysis.checking import check_task
from studio.analysis.options import CheckOptions
from studio.checks.report import Report, report_from_json, report_to_json
from studio.errors import InputError, StudioError
from studio.grading.grader import grade
from studio.grading.runs import RunFiles, read_runs
from studio.grading.submission import Submission
from studio.lean.job import Job
from studio.lean.reaper import scratch_folder
from studio.operations.audit.grading import run_texts
from studio.operations.validate.cluster import run_resumably
from studio.operations.validate.history import check_and_record, record_check
from studio.release.bundle import bundle_name
from studio.sources.inventory import walk_source
from studio.task.curation import source_folder
from studio.task.document import Document, digest
from studio.task.model import Task
from studio.task.reading import read_file, read_task
from studio.task.saving import write_atomically, write_files


@dataclass(frozen=True)
class _Parcel:
    name: str
    files: dict[str, bytes]
    unreadable: list[tuple[str, str | None]]
    leftovers: tuple[str, ...]
    source: dict[str, bytes]  # a Python source, to compare with


def _packed(task: Task, *, with_source: bool) -> _Parcel:
    source: dict[str, bytes] = {}
    try:
        folder = source_folder(task) if with_source else None
    except InputError:
        folder = None
    names = sorted(walk_source(folder, lambda _: None, Job())) if folder else []
    if folder and any(name.endswith(".py") for name in names):
        for name in names:
            with suppress(InputError):
                if not Path(name).name.startswith("."):
                    source[name] = read_file(folder / name, folder, name).data
    return _Parcel(
        task.folder.name,
        {path: document.data for path, document in task.documents.items()},
        [(error.cause, error.file) for error in task.unreadable],
        task.leftovers,
        source,
    )


@contextmanager
def _opened(parcel: _Parcel) -> Iterator[tuple[Task, Path]]:
    with scratch_folder() as scratch:
        write_files(Path(scratch, "source"), parcel.source)
        documents = {path: Document(data) for path, data in parcel.files.items()}
        unreadable = tuple(InputError(*error) for error in parcel.unreadable)
        task = Task(Path(scratch, "tasks", parcel.name), documents, unreadable, parcel.leftovers)
        yield task, Path(scratch, "source")


def _check(given: tuple[_Parcel, CheckOptions], job: Job) -> Any:
    started = time.monotonic()
    with _opened(given[0]) as (task, source):
        report = check_task(task, job, replace(given[1], source=source, python=None))
    return {"report": report_to_json(report, ""), "seconds": time.monotonic() - started}


def check_suite(
    folders: Sequence[Path], job: Job, options: CheckOptions, scheduler: str | None = None
) -> Iterator[tuple[Path, Report]]:
    """As each is done. On this machine, the cache is what lets a stopped run resume."""
    if not scheduler or options.quick:
        yield from ((folder, check_and_record(read_task(folder), job, options)) for folder in folders)
        return
    tasks = {folder: read_task(folder) for folder in folders}
    keys = {digest(str(task.folder), task.revision, repr(options)): folder for folder, task in tasks.items()}
    parcels = {
        key: partial(lambda task: (_packed(task, with_source=True), options), tasks[folder])
        for key, folder in keys.items()
    }
    for key, result in run_resumably(_check, parcels, job, scheduler):
        record_check(tasks[keys[key]], report := report_from_json(result["report"]), result["seconds"])
        yield keys[key], report


def _regrade(given: tuple[_Parcel, Submission], job: Job) -> Any:
    """The run's files, or why this one cannot be graded."""
    with _opened(given[0]) as (task, _):
        try:
            return run_texts(task, given[1], grade(task, given[1], job))
        except InputError as error:
            return str(error)


def regrade_runs(
    paths: Sequence[Path], tasks: Sequence[Task], out: Path, job: Job, scheduler: str | None = None
) -> Iterator[Path | InputError]:
    """Grade each run against its task as it now is. Gives the folder of each new report, or why there is none."""
    if any(out.resolve().is_relative_to(given.resolve()) for given in (*paths, *(task.folder for task in tasks))):
        raise StudioError(f"{out} is inside the runs or a task; choose another folder")
    by_id, runs = {task.id: task for task in tasks}, dict[str, RunFiles]()
    for found in read_runs(paths, job):
        if isinstance(found, InputError):
            yield found
        elif found.submission is None or found.run.task_id not in by_id:
            yield InputError(
                "it has no artifact.json" if found.submission is None else f"no task has the id `{found.run.task_id}`",
                str(found.run.path),
            )
        elif found.counts_for_scores:
            runs[digest(found.identity, by_id[found.run.task_id].content_hash)] = found
    parcels = {
        key: partial(lambda files: (_packed(by_id[files.run.task_id], with_source=False), files.submission), files)
        for key, files in runs.items()
    }
    for key, texts in run_resumably(_regrade, parcels, job, scheduler):
        run = runs[key].run
        if isinstance(texts, str):
            yield InputError(texts, str(run.path))
            continue
        folder = out / bundle_name(run.solver) / f"{bundle_name(run.task_id)}-{run.mode}-{runs[key].identity[:8]}"
        for name, text in texts.items():
            write_atomically(folder / name, text.encode("utf-8", "replace"))
        yield folder
