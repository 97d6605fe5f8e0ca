"""The open task and its latest report, as signals. Every change to the task goes through here."""

import logging
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import QObject, QTimer, Signal

from studio.analysis.checking import CheckOptions, check_task
from studio.analysis.preview import SpecPreview
from studio.analysis.tally import readable_waivers
from studio.checks.items import Item
from studio.checks.report import Report, with_waivers
from studio.errors import InputError, StudioError
from studio.gui.runner import Runner
from studio.lean.job import Job
from studio.operations.setup.doctor import prepare_lean
from studio.operations.validate.history import check_and_record, last_report
from studio.task.edit import Edit
from studio.task.model import Task
from studio.workspace.open_task import TYPING, OpenTask
from studio.workspace.tasks import is_trusted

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

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.session: OpenTask | None = None
        self.report: Report | None = None
        self.items: tuple[Item, ...] = ()  # from the last check that got far enough to read them
        self.lean_version: str | None = None
        self.checks_by_itself = True
        self.python: str | None = None  # the interpreter for a Python source
        self.scheduler: str | None = None
        # Setting Lean up is apart from checking, so that typing does not restart a download.
        self.operations, self.set_up, self.checks = self.runners = [Runner(self) for _ in range(3)]
        self.operations.failed.connect(self.failed)
        self.operations.failed.connect(self._resume_checking)
        self.checks.failed.connect(self.failed)
        self.set_up.failed.connect(self._set_up_failed)
        self._ready_for: str | None = None  # the pinned version that Lean is set up for
        self._wants_check = self._set_up_has_failed = False
        self.is_typing_on = self._was_typing = False  # after the first key, the results are stale and stay so
        self._preview = SpecPreview()
        self._typed_at: tuple[str, int] | None = None  # the last place in a Spec file, until it is checked
        self._check_timer = self._timer(_TYPING_PAUSE_MS, self.check)
        self._protect_timer = self._timer(_PROTECT_MS, self._protect)
        self._redraw_timer = self._timer(_REDRAW_MS, self.reported.emit)
        self._watch_timer = self._timer(_WATCH_MS, self.notice_outside_changes)
        self._watch_timer.setSingleShot(False)

    @property
    def task(self) -> Task | None:
        return self.session.task if self.session else None

    @property
    def is_trusted(self) -> bool:
        return self.session is not None and is_trusted(self.session.folder)

    @property
    def is_stale(self) -> bool:
        if self.report is None or self.task is None:
            return False
        other_lean = None not in (self.report.lean, self.lean_version) and self.report.lean != self.lean_version
        return self.report.content_hash != self.task.content_hash or other_lean

    @property
    def busy(self) -> bool:
        return (
            self._check_timer.isActive() or self._redraw_timer.isActive() or any(runner.busy for runner in self.runners)
        )

    def open(self, folder: Path | None, *, discard: bool = False) -> None:
        session = OpenTask(folder) if folder else None
        self.close(discard=discard)
        self.session, self.report = session, last_report(session.folder) if session else None
        self.items = self.report.items if self.report else ()
        if session:
            session.listeners.append(self._on_edit)
            self._watch_timer.start()
        self.opened.emit()
        self.reported.emit()
        if session and (self.checks_by_itself or self.report is None):
            self.check(quick=not self.checks_by_itself)

    def close(self, *, discard: bool) -> None:
        self.closing.emit()
        for timer in self.findChildren(QTimer):
            timer.stop()
        for runner in self.runners:
            runner.shut_down()
        self._preview.close()
        self._typed_at = None
        if self.session:
            self.session.close(discard=discard)
        self.session = None

    def cancel(self) -> None:
        self._check_timer.stop()
        for runner in self.runners:
            runner.cancel()
        self.reported.emit()

    def change(self, prepare: Callable[[Task], Edit]) -> bool:
        """Apply an edit that is quick to work out."""
        try:
            if self.session:
                self._apply(prepare(self.session.task))
        except StudioError as error:
            self.failed.emit(error)
            return False
        return True

    def change_with_lean(self, label: str, prepare: Callable[[Task, Job], Edit]) -> None:
        if task := self.task:
            self._check_timer.stop()
            self.checks.cancel()
            self.operations.start(label, lambda job: prepare(task, job), self._apply)

    def save(self) -> bool:
        try:
            if self.session:
                self.session.save()
        except StudioError as error:
            self.failed.emit(error)
            return False
        return True

    def notice_outside_changes(self) -> None:
        try:
            if self.session:
                self.session.notice_outside_changes()
        except StudioError as error:
            self._watch_timer.stop()
            self.failed.emit(error)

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
            report = run(task, job, options, lambda so_far: self.checks.post(job, lambda: self._show(so_far)))
            if spec_files and report.complete and not typed_at:
                self.checks.post(job, lambda: self._show(report))
                with suppress(InputError):
                    self._preview.warm_up(task, spec_files[0], job)
            return report

        self.checks.start("Checking", work, self._checked)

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

        if self._ready_for != pinned and not self.set_up.busy and (self._wants_check or not self._set_up_has_failed):
            self.set_up.start("Looking for Lean", lambda job: prepare_lean(job, pinned), ready)
        return self._ready_for == pinned

    def _resume_checking(self) -> None:
        """An operation stops the check that is running, and one that fails makes no edit to start another."""
        if self.checks_by_itself and (self.is_stale or not (self.report and self.report.complete)):
            self._check_timer.start(0)

    def _set_up_failed(self, error: Exception) -> None:
        self.checks_by_itself, self._wants_check, self._set_up_has_failed = False, False, True
        self.failed.emit(error)

    def _apply(self, edit: Edit) -> None:
        if self.session:
            self.session.apply(edit)
            _log.info("%s: %s", edit.label, ", ".join(edit.paths) or "nothing to change")

    def _on_edit(self, edit: Edit, origin: object) -> None:
        is_typed = edit.label == TYPING and origin is not None
        if self.report and self.task and edit.label != TYPING:
            self.report = with_waivers(self.report, readable_waivers(self.task))
        self._typed_at = self._place_in_spec_file(edit) if edit.label == TYPING else None
        if not self._protect_timer.isActive():
            self._protect_timer.start()
        if self.checks_by_itself and (edit.changes or edit.label == "Save"):
            self.checks.cancel()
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
        return change.path, next(
            (line for line, (old, new) in enumerate(zip(before, after, strict=False), 1) if old != new), len(after)
        )

    def _protect(self) -> None:
        if self.session:
            self.session.protect_unsaved_work()

    def _show(self, report: Report) -> None:
        if self.task and self.task.revision != report.revision:
            report = with_waivers(replace(report, complete=False), readable_waivers(self.task))
        self.report = report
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

    def _timer(self, milliseconds: int, action: Callable[[], object]) -> QTimer:
        timer = QTimer(self, singleShot=True, interval=milliseconds)
        timer.timeout.connect(action)
        return timer
