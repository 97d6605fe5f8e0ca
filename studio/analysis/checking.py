"""Check a task once, as a command or a script does."""

import os
from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from studio.analysis.options import CheckOptions
from studio.checks.report import Report
from studio.errors import StudioError
from studio.folders import bundled
from studio.lean.cache import Cache
from studio.lean.job import Job
from studio.lean.packages import Packages
from studio.lean.program import program_for
from studio.lean.toolchain import toolchain_for
from studio.task.curation import read_record
from studio.task.document import digest
from studio.task.links import LINKS
from studio.task.model import Task

if TYPE_CHECKING:
    from studio.analysis.task_analysis import TaskAnalysis


def check_task(
    task: Task,
    job: Job | None = None,
    options: CheckOptions | None = None,
    on_update: Callable[[Report], None] | None = None,
    *,
    warm: "TaskAnalysis | None" = None,
) -> Report:
    """`on_update` gets the report so far, from any thread, whenever there is more to it.

    `warm` is the analysis of a task that is open, whose workers are then used and kept.
    """
    job, options, cache = job or Job(), options or CheckOptions(), Cache()
    if options.use_cache and (key := _report_key(task, options)) and (stored := cache.read(key, Report)):
        if on_update:
            on_update(stored)
        return stored
    # Most of an unchanged task's check would be the import of this.
    from studio.analysis.task_analysis import TaskAnalysis

    with nullcontext(warm) if warm else TaskAnalysis() as analysis:
        report = analysis.check(task, job, options, on_update)
    is_storable = analysis.is_repeatable and not job.confined_in and not _has_source(task)
    if is_storable and (key := _report_key(task, options)):
        cache.write(key, report)
    return report


def _has_source(task: Task) -> bool:
    """A source lies outside the task, so no key covers it."""
    try:
        return LINKS in task.documents or "source_folder" in read_record(task)
    except StudioError:
        return True


def _report_key(task: Task, options: CheckOptions) -> str | None:
    """A digest of all that a report reads, unless the task has a source."""
    if options.quick or options.source:
        return None
    try:
        toolchain = toolchain_for(task.pinned_lean)
        packages = Packages(task, toolchain).identity
    except StudioError:
        return None
    problems = repr([task.leftovers, *map(str, task.unreadable)])
    settings = repr(replace(options, budget_seconds=None, use_cache=True, preview=None))
    return digest(task.revision, problems, settings, packages, program_for(toolchain).identity, *_code_versions())


def _code_versions() -> list[str]:
    """What tells one version of the studio's checks from another, even within one release."""
    package = Path(__file__).parents[1]
    folders = [*(package / name for name in ("analysis", "checks", "lean", "task")), bundled("resources") / "templates"]
    entries = [entry for folder in folders for entry in os.scandir(folder) if entry.is_file()]
    return sorted(f"{entry.path} {entry.stat().st_size} {entry.stat().st_mtime_ns}" for entry in entries)
