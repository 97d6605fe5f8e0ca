"""How soon a finding's first repair comes, beside its task's cold check: `python benchmarks/repairs.py TASK...`."""

import os
import statistics
import sys
import tempfile
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from studio.analysis.checking import check_task
from studio.checks.findings import Finding
from studio.checks.report import Report
from studio.errors import CancelledError
from studio.folders import cache_dir
from studio.lean.job import Job
from studio.repairs.search import RepairSearch, in_groups
from studio.task.model import Task
from studio.task.reading import read_task

MOST_FINDINGS = 3


def first_repair_seconds(task: Task, report: Report, group: Sequence[Finding]) -> float | None:
    started, job, times = time.monotonic(), Job(), []

    def note(_: object) -> None:
        times.append(time.monotonic() - started)
        job.cancel()

    with suppress(CancelledError):
        RepairSearch(task, report, job).run(group, note)
    return times[0] if times else None


def main(folders: list[Path], scratch: Path) -> None:
    for kept in ("toolchains", "workers"):
        (scratch / kept).symlink_to(cache_dir() / kept)
    os.environ["STUDIO_CACHE_DIR"] = str(scratch)
    ratios = []
    for task in map(read_task, folders):
        started, report = time.monotonic(), check_task(task)
        cold = time.monotonic() - started
        for group in in_groups(report, report.findings)[:MOST_FINDINGS]:
            seconds = first_repair_seconds(task, report, group)
            result = "none" if seconds is None else f"{seconds:5.1f} s / {cold:5.1f} s = {seconds / cold:.2f}"
            print(f"{task.id:19} {group[0].code:20}{group[0].subject:32}{result}", flush=True)
            ratios += [] if seconds is None else [seconds / cold]
    print(f"Median {statistics.median(ratios):.2f}, worst {max(ratios):.2f}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main([Path(argument) for argument in sys.argv[1:]], Path(temporary))
