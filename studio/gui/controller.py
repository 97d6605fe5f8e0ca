"""The open task and its latest report, as signals. Every change to the task goes through here."""

import logging
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from PySide6.QtCore import QObject, QTimer, Signal

from studio.analysis.checking import check_task
from studio.analysis.options import CheckOptions
from studio.analysis.preview import SpecPreview
from studio.checks.items import Item
from studio.checks.report import Report, with_waivers
from studio.errors import InputError, StudioError
from studio.gui.jobs import OF_OPEN_TASK, JobQueue, Lane
from studio.gui.widgets import timer
from studio.lean.job import Job
from studio.operations.setup.doctor import prepare_lean
from studio.operations.validate.history import check_and_record, last_report
from studio.task.curation import readable_waivers
from studio.task.edit import Edit
from studio.task.model import Task
from studio.workspace.open_task import TYPING, OpenTask
from studio.workspace.tasks import is_trusted

T = TypeVar("T")
_log = logging.getLogger(__name__)
_TYPING_PAUSE_MS = 400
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
        self.items: tuple[Item, ...] = ()  # from the last check that got far enough to read them
        self.lean_version: str | None = None
        self.checks_by_itself = True
        self.python: str | None = None  # the interpreter for a Python source
        self.scheduler: str | None = None
        jobs.failed.connect(self.failed)
        self._ready_for: str | None = None  # the pinned version that Lean is set up for
        self._wants_check = self._set_up_has_failed = False
        self.is_typing_on = self._was_typing = False  # after the first key, the results are stale and stay so
        self._preview = SpecPreview()
        self._typed_at: tuple[str, int] | None = None  # the last place in a Spec file, until it is checked
        self._check_timer = timer(self, _TYPING_PAUSE_MS, self.check)
        self._protect_timer = timer(self, _PROTECT_MS, self._protect)
        self._redraw_timer = timer(self, _REDRAW_MS, self.reported.emit)
        self._watch_timer = timer(self, _WATCH_MS, self.notice_outside_changes, repeats=True)

    @property
    def task(self) -> Task | None:
        return self.session.task if self.session else None

    @property
    def report(self) -> Report | None:
        return self.session.report if self.session else None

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
        if self.report is None:
            return False
        other_lean = None not in (self.report.lean, self.lean_version) and self.report.lean != self.lean_version
        return self.open_task.is_stale or other_lean

    @property
    def busy(self) -> bool:
        is_due = self._check_timer.isActive() or self._redraw_timer.isActive()
        return is_due or self.jobs.is_busy(Lane.OPERATION, Lane.SET_UP, Lane.CHECK)

    def open(self, folder: Path | None, *, discard: bool = False) -> None:
        session = OpenTask(folder) if folder else None
        self.close(discard=discard)
        self.session, self.items = session, ()
        if session:
            session.report = last_report(session.folder)
            self.items = session.report.items if session.report else ()
            session.listeners.append(self._on_edit)
            self._watch_timer.start()
        self.opened.emit()
        self.reported.emit()
        if session and (self.checks_by_itself or self.report is None):
            self.check(quick=not self.checks_by_itself)

    def close(self, *, discard: bool) -> None:
        self.closing.emit()
        for running in self.findChildren(QTimer):
            running.stop()
        self.jobs.shut_down(*OF_OPEN_TASK)
        self._preview.close()
        self._typed_at = None
        if self.session:
            self.session.close(discard=discard)
        self.session = None

    def cancel(self) -> None:
        self._check_timer.stop()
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
        self._check_timer.stop()
        self.jobs.cancel(Lane.CHECK)

        def finish(deliver: Callable[[Any], object], outcome: object) -> None:
            if was_checking:
                self._check_timer.start(0)
            deliver(outcome)

        self.jobs.start(Lane.OPERATION, label, work, partial(finish, on_done), partial(finish, self.failed.emit))

    def notice_outside_changes(self) -> None:
        if self.session and not self.attempt(self.session.notice_outside_changes):
            self._watch_timer.stop()

    def check(self, *, quick: bool = False, use_cache: bool = True) -> None:
        """Until the folder is trusted, only what needs no Lean is checked."""
        self._check_timer.stop()
        if self.session is None:
            return
        task = self.session.task
        quick = quick or not self.is_trusted or bool(task.manifest_violations)
        self._wants_check = not quick and self._ready_for != task.pinned_lean
        quick = quick or not self.has_lean()
        # The history is of the folder, so drafts and quick looks stay out of it.
        run = check_task if quick or self.session.unsaved.changes else check_and_record
        typed_at, self._typed_at = None if quick else self._typed_at, None
        spec_files = [] if quick else [file for file in task.manifest.spec_files if file in task.documents]

        def work(job: Job) -> Report:
            preview = self._preview.verdict(task, *typed_at, job) if typed_at else None
            options = CheckOptions(quick=quick, use_cache=use_cache, preview=preview, python=self.python)
            report = run(task, job, options, lambda so_far: self.jobs.post(Lane.CHECK, job, lambda: self._show(so_far)))
            if spec_files and report.complete and not typed_at:
                self.jobs.post(Lane.CHECK, job, lambda: self._show(report))
                with suppress(InputError):
                    self._preview.warm_up(task, spec_files[0], job)
            return report

        self.jobs.start(Lane.CHECK, "Checking", work, self._checked)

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
        if self.report and self.task and edit.label != TYPING:
            self.open_task.report = with_waivers(self.report, readable_waivers(self.task))
        self._typed_at = self._place_in_spec_file(edit) if edit.label == TYPING else None
        if not self._protect_timer.isActive():
            self._protect_timer.start()
        if self.checks_by_itself and (edit.changes or edit.label == "Save"):
            self.jobs.cancel(Lane.CHECK)
            self._check_timer.start(_TYPING_PAUSE_MS if edit.label == TYPING else 0)
        self.is_typing_on, self._was_typing = self._was_typing and is_typed, is_typed
        self.edited.emit(edit, origin)
        if self.is_typing_on:
            self._redraw_timer.start(_TYPING_PAUSE_MS)
            self._watch_timer.start()
        else:
            self._redraw_soon()

    def _place_in_spec_file(self, typing: Edit) -> tuple[str, int] | None:
        change, task = typing.changes[0], self.task
        if task is None or task.manifest_violations or change.path not in task.manifest.spec_files:
            return None
        before, after = (document.text.split("\n") if document else [] for document in (change.before, change.after))
        changed = (line for line, (old, new) in enumerate(zip(before, after, strict=False), 1) if old != new)
        return change.path, next(changed, len(after))

    def _protect(self) -> None:
        if self.session:
            self.session.protect_unsaved_work()

    def _show(self, report: Report) -> None:
        if self.task and self.task.revision != report.revision:
            report = with_waivers(replace(report, complete=False), readable_waivers(self.task))
        self.open_task.report = report
        if report.items or (report.complete and report.ok):
            self.items = report.items
        self._redraw_soon()

    def _checked(self, report: Report) -> None:
        self._show(report)
        _log.info("Checked %s: %s", report.task_id, report.summary)
        session = self.session
        if session and report.lean and report.revision == session.task.revision and not session.unsaved.changes:
            self.checked.emit(session.task, report)

    def _redraw_soon(self) -> None:
        self._was_typing = self._was_typing and self.is_stale
        if not 0 <= self._redraw_timer.remainingTime() <= _REDRAW_MS:
            self._redraw_timer.start(_REDRAW_MS)
