"""The open task and its latest report, as signals. Every change to the task goes through here."""

import logging
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from PySide6.QtCore import QObject, QTimer, Signal

from studio.analysis.options import CheckOptions, Effort
from studio.checks.items import Item
from studio.checks.report import Report
from studio.checks.verdicts import Verdict
from studio.errors import InputError, StudioError
from studio.gui.jobs import OF_OPEN_TASK, JobQueue, Lane
from studio.gui.watching import TaskWatcher
from studio.gui.widgets import timer
from studio.lean.job import Job
from studio.operations.setup.doctor import prepare_lean
from studio.operations.validate.history import last_report, record_check
from studio.task.edit import Edit
from studio.task.model import Task
from studio.workspace.open_task import TYPING, OpenTask
from studio.workspace.tasks import is_trusted

T = TypeVar("T")
_log = logging.getLogger(__name__)
_PREVIEW_PAUSE_MS = 30
_TYPING_PAUSE_MS = 400
_IDLE_MS = 2000
_PROTECT_MS = 400
_WATCH_MS = 1500
_REDRAW_MS = 60


class Controller(QObject):
    opened = Signal()
    closing = Signal()
    lean_ready = Signal()
    edited = Signal(object, object)  # the edit, and who started it
    reported = Signal()
    checked = Signal(object, object)  # the task as it is on disk, and its full report
    failed = Signal(object)

    def __init__(self, parent: QObject, jobs: JobQueue) -> None:
        super().__init__(parent)
        self.jobs = jobs
        self.session: OpenTask | None = None
        self.lean_version: str | None = None
        self.checks_by_itself = True
        self.python: str | None = None  # the interpreter for a Python source
        self.scheduler: str | None = None
        jobs.failed.connect(self.failed)
        self._ready_for: str | None = None  # the pinned version that Lean is set up for
        self._wants_check = self._set_up_has_failed = False
        self._watch_failure = ""
        self.is_typing_on = self._was_typing = False  # after the first key, little changes until a pause
        self._preview_timer = timer(self, _PREVIEW_PAUSE_MS, self._preview)
        self._idle_timer = timer(self, _IDLE_MS, self._check_deeply)
        self._check_timer = timer(self, _TYPING_PAUSE_MS, self.check)
        self._protect_timer = timer(self, _PROTECT_MS, self._protect)
        self._redraw_timer = timer(self, _REDRAW_MS, self.reported.emit)
        self._watch_timer = timer(self, _WATCH_MS, self.notice_outside_changes, repeats=True)
        self._watcher = TaskWatcher(self, self.notice_outside_changes)

    @property
    def task(self) -> Task | None:
        return self.session.task if self.session else None

    @property
    def report(self) -> Report | None:
        return self.session.report if self.session else None

    @property
    def items(self) -> tuple[Item, ...]:
        return self.report.items if self.report else ()

    @property
    def open_task(self) -> OpenTask:
        if self.session is None:
            raise StudioError("open a task first")
        return self.session

    @property
    def is_trusted(self) -> bool:
        return self.session is not None and is_trusted(self.session.folder)

    @property
    def is_stale(self) -> bool:
        return self.report is not None and (self.report.is_behind or self._is_of_another_lean(self.report))

    def is_outdated(self, part: object) -> bool:
        """Whether this result, finding, matrix or item of the report may no longer hold."""
        return self.report is not None and (self.report.is_stale(part) or self._is_of_another_lean(self.report))

    def _is_of_another_lean(self, report: Report) -> bool:
        return None not in (report.lean, self.lean_version) and report.lean != self.lean_version

    @property
    def busy(self) -> bool:
        is_due = self._check_timer.isActive() or self._redraw_timer.isActive()
        return is_due or self.jobs.is_busy(Lane.OPERATION, Lane.SET_UP, Lane.CHECK)

    def open(self, folder: Path | None, *, discard: bool = False) -> None:
        session = OpenTask(folder) if folder else None
        self.close(discard=discard)
        self.session = session
        if session:
            session.report = last_report(session.folder)
            session.listeners.append(self._on_edit)
            self._watch_timer.start()
            self._watcher.watch(session.saved)
        self.opened.emit()
        self.reported.emit()
        if session and (self.checks_by_itself or self.report is None):
            self.check(quick=not self.checks_by_itself)

    def close(self, *, discard: bool) -> None:
        self.closing.emit()
        for running in self.findChildren(QTimer):
            running.stop()
        self._watcher.watch(None)
        self.jobs.shut_down(*OF_OPEN_TASK)
        if self.session:
            self.session.close(discard=discard)
        self.session = None

    def cancel(self) -> None:
        self._stop_checking()
        self.jobs.cancel_shown()
        self.reported.emit()

    def attempt(self, action: Callable[[], object]) -> bool:
        """Do something, and show its failure. Says whether it succeeded."""
        try:
            action()
        except StudioError as error:
            self.failed.emit(error)
            return False
        return True

    def apply(self, edit: Edit) -> None:
        """Apply an edit that the curator asked for. One that changes nothing is refused, so that they are told."""
        if not edit.changes:
            raise InputError(f"{edit.label}: there is nothing to change")
        self.open_task.apply(edit)
        _log.info("%s: %s", edit.label, ", ".join(edit.paths))

    def start_operation(self, label: str, work: Callable[[Job], T], on_done: Callable[[T], object]) -> None:
        """Run work that the curator waits for. A check that is under way gives way, and starts again after it."""
        if progress := self.jobs.progress(Lane.OPERATION):
            raise StudioError(f"the studio is busy ({progress.label}); wait, or cancel that")
        was_checking = self._check_timer.isActive() or self.jobs.is_busy(Lane.CHECK)
        self._stop_checking()

        def finish(deliver: Callable[[Any], object], outcome: object) -> None:
            if was_checking:
                self._check_timer.start(0)
            else:
                self._idle_timer.start()
            deliver(outcome)

        self.jobs.start(Lane.OPERATION, label, work, partial(finish, on_done), partial(finish, self.failed.emit))

    def notice_outside_changes(self) -> None:
        """A folder that cannot be read is reported once, and still watched."""
        try:
            if self.session:
                self.session.notice_outside_changes()
                self._watcher.watch(self.session.saved)
            self._watch_failure = ""
        except StudioError as error:
            if str(error) != self._watch_failure:
                self._watch_failure = str(error)
                self.failed.emit(error)

    def check(self, *, quick: bool = False, use_cache: bool = True) -> None:
        """Until the folder is trusted, only what needs no Lean is checked."""
        self._stop_checking()
        if self.session is None:
            return
        task = self.session.task
        quick = quick or not self.is_trusted or bool(task.manifest_violations)
        self._wants_check = not quick and self._ready_for != task.pinned_lean
        quick = quick or not self.has_lean()
        # The history is of the folder, so drafts and quick looks stay out of it.
        is_recorded = not (quick or self.session.unsaved.changes or self.session.is_missing)
        follow = self._following(Lane.CHECK, CheckOptions(quick=quick, use_cache=use_cache, python=self.python))

        def work(job: Job) -> Report:
            started, report = time.monotonic(), follow(job)
            if is_recorded:
                record_check(task, report, time.monotonic() - started)
            return report

        self.jobs.start(Lane.CHECK, "Checking", work, self._checked)

    def focus_on(self, name: str | None) -> None:
        """Give this spec or API the first turn, and get ready for edits to it."""
        if self.session and self.session.analysis.focus != name:
            self.session.analysis.focus = name
            if not self.busy:
                self._prepare_for_edits()

    def _following(self, lane: Lane, options: CheckOptions) -> Callable[[Job], Report]:
        task, analysis = self.open_task.task, self.open_task.analysis
        return lambda job: analysis.follow(task, job, options, lambda: self.jobs.post(lane, job, self._show_results))

    def _stop_checking(self) -> None:
        self._check_timer.stop()
        self._idle_timer.stop()
        self.jobs.cancel(Lane.CHECK, Lane.DEEP_CHECK)

    @property
    def _may_run_unasked(self) -> bool:
        task = self.task
        is_ready = task is not None and not task.manifest_violations and self._ready_for == task.pinned_lean
        return is_ready and self.checks_by_itself and self.is_trusted

    def _check_deeply(self) -> None:
        report = self.report
        is_open = report and report.complete and any(spec.verdict is Verdict.TESTED for spec in report.specs)
        if is_open and self._may_run_unasked and not self.busy:
            follow = self._following(Lane.DEEP_CHECK, CheckOptions(effort=Effort.DEEP, python=self.python))
            self.jobs.start(Lane.DEEP_CHECK, "Searching longer", follow, lambda _: self._show_results())

    def _prepare_for_edits(self) -> None:
        if self._may_run_unasked and not self.jobs.is_busy(Lane.PREVIEW):
            work = partial(self.open_task.analysis.prepare_for_edits, self.open_task.task)
            self.jobs.start(Lane.PREVIEW, "Preparing for edits", work, lambda _: None, _log.info)

    def _preview(self) -> None:
        if self._may_run_unasked:
            work = partial(self.open_task.analysis.preview, self.open_task.task)
            self.jobs.start(
                Lane.PREVIEW, "Testing", work, lambda found: self._show_results(0) if found else None, _log.info
            )

    def has_lean(self) -> bool:
        """Whether the task's code may run, and Lean is set up for it. If it only needs setting up, that begins."""
        if self.task is None or not self.is_trusted:
            return False
        pinned = self.task.pinned_lean

        def ready(version: str) -> None:
            self._ready_for, self.lean_version = pinned, version
            self.lean_ready.emit()
            if self._wants_check:
                self._wants_check = False
                self.check()

        is_missing = self._ready_for != pinned and not self.jobs.is_busy(Lane.SET_UP)
        if is_missing and (self._wants_check or not self._set_up_has_failed):
            work = partial(prepare_lean, pinned=pinned)
            self.jobs.start(Lane.SET_UP, "Looking for Lean", work, ready, self._set_up_failed)
        return self._ready_for == pinned

    def _set_up_failed(self, error: Exception) -> None:
        self.checks_by_itself, self._wants_check, self._set_up_has_failed = False, False, True
        self.failed.emit(error)

    def _on_edit(self, edit: Edit, origin: object) -> None:
        is_typed = edit.label == TYPING and origin is not None
        if not self._protect_timer.isActive():
            self._protect_timer.start()
        if self.checks_by_itself and (edit.changes or edit.label == "Save"):
            self._stop_checking()
            self._preview_timer.start()
            self._check_timer.start(_TYPING_PAUSE_MS if edit.label == TYPING else 0)
        self.is_typing_on, self._was_typing = self._was_typing and is_typed, is_typed
        self.edited.emit(edit, origin)
        if self.is_typing_on:
            self._redraw_timer.start(_TYPING_PAUSE_MS)
            self._watch_timer.start()
        else:
            self._redraw_soon()

    def _protect(self) -> None:
        """In a job, since it waits for the disk."""
        if session := self.session:
            self.jobs.start(Lane.RECOVERY, "Keeping edits", lambda _: session.protect_unsaved_work(), lambda _: None)

    def _show_results(self, within_ms: int = _REDRAW_MS) -> None:
        self.open_task.take_results()
        self._was_typing = False
        self._redraw_soon(within_ms)

    def _checked(self, report: Report) -> None:
        self._show_results()
        _log.info("Checked %s: %s", report.task_id, report.summary)
        session = self.open_task
        if report.lean:
            self._prepare_for_edits()
            self._idle_timer.start()
        if report.lean and report.revision == session.task.revision and not session.unsaved.changes:
            self.checked.emit(session.task, report)

    def _redraw_soon(self, within_ms: int = _REDRAW_MS) -> None:
        if not 0 <= self._redraw_timer.remainingTime() <= within_ms:
            self._redraw_timer.start(within_ms)
