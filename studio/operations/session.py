"""A task that a program works on. Its analysis stays warm, and the folder is its only state."""

import threading
import time
from collections.abc import Callable
from pathlib import Path

from studio.analysis.checking import check_task
from studio.analysis.options import CheckOptions
from studio.checks.report import Report
from studio.errors import StudioError
from studio.lean.job import Job
from studio.operations.operation import Operation, P, R_co
from studio.operations.validate.history import record_check
from studio.task.edit import Edit
from studio.task.model import Task
from studio.task.saving import save_edit
from studio.task.skeletons import settled
from studio.workspace.open_task import OpenTask


class TaskSession:
    """Each step starts from the files as they are now. Safe for any thread."""

    def __init__(self, folder: Path) -> None:
        self._opened = OpenTask(folder, recovers=False)
        self.folder, self.analysis = self._opened.folder, self._opened.analysis
        self._lock = threading.RLock()
        self._full: Report | None = None

    def close(self) -> None:
        self._opened.close(discard=True)

    def current(self) -> Task:
        with self._lock:
            self._opened.notice_outside_changes()
            self._opened.accept_outside_changes()
            if self._opened.is_missing:
                raise StudioError(f"{self.folder} is gone from the disk")
            return self._opened.task

    def check(self, job: Job, options: CheckOptions, on_update: Callable[[Report], None] | None = None) -> Report:
        task, started = self.current(), time.monotonic()
        report = check_task(task, job, options, on_update, warm=self.analysis)
        record_check(task, report, time.monotonic() - started)
        if report.complete and report.lean:
            with self._lock:
                self._full = self._opened.report = report
        return report

    def full_report(self, job: Job, on_update: Callable[[Report], None] | None = None) -> Report:
        """The last full check, unless the task has changed since."""
        full = self._full
        return full if full and full.revision == self.current().revision else self.check(job, CheckOptions(), on_update)

    def run(self, job: Job, operation: Operation[P, R_co], /, *args: P.args, **kwargs: P.kwargs) -> R_co:
        with self._lock:
            self.current()
            work = operation.prepare(self._opened, *args, **kwargs)
        return work(job)

    def save(self, edit: Edit) -> None:
        """Write all of an edit, or none of it if one of its files has changed since it was made."""
        with self._lock:
            task = self.current()
            save_edit(self.folder, task.edit_to(settled(task.apply(edit)), edit.label))
