"""The strip above the editor for what needs the curator's attention, and the status bar."""

from collections.abc import Callable
from functools import partial
from textwrap import shorten

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFrame, QProgressBar, QStatusBar

from studio.checks.findings import Code, listed
from studio.errors import InputError
from studio.gui.controller import Controller
from studio.gui.jobs import SHOWN, Lane
from studio.gui.widgets import Holder, button, plain_label, row
from studio.lean.sandbox import UnconfinedError, allow_unconfined, awaits_consent, sandbox_problem
from studio.workspace.tasks import trust

Choices = dict[str, Callable[[], object]]
_LONGEST_NOTICE = 400
_RUN_UNCONFINED = "Run Without a Sandbox"


def _unconfined_notice() -> str:
    return f"Code that is not yours was not run: {sandbox_problem()}, so it would have all your rights."


class NoticeBar(Holder):
    """Shows one thing at a time: a missing folder, a conflict with the disk, a failure, trust, outside changes."""

    place_wanted = Signal(str, int)
    save_as_wanted = Signal()
    review_wanted = Signal()

    def __init__(self, controller: Controller) -> None:
        super().__init__()
        self._controller = controller
        self._passing: tuple[str, Choices] | None = None
        self._was_missing = False
        self.text, self._offered = "", list[str]()
        self.hide()
        controller.opened.connect(self._on_opened)
        controller.edited.connect(self._on_edit)
        controller.reported.connect(self.refresh)
        controller.failed.connect(self._on_failure)
        controller.jobs.watch(self._on_operation, Lane.OPERATION)

    def dismiss(self) -> None:
        self._passing = None
        self.refresh()

    def refresh(self) -> None:
        text, choices = self._most_urgent()
        if (text, list(choices)) == (self.text, self._offered):
            return
        self.text, self._offered = text, list(choices)
        self.setVisible(bool(text))
        strip = QFrame()
        strip.setObjectName("notice")
        label = plain_label(shorten(text, _LONGEST_NOTICE, placeholder=" …"), wrap=True)
        strip.setLayout(row(label, *(button(*choice) for choice in choices.items()), margin=8, stretch=0))
        self.hold(strip)

    def _most_urgent(self) -> tuple[str, Choices]:
        session = self._controller.session
        if session and session.is_missing and not self._passing:
            text = f"{session.folder} is gone from the disk. Your work is kept here until it comes back."
            return text, {"Save As…": self.save_as_wanted.emit}
        if session and session.conflicts and not session.is_missing:
            path = next(iter(session.conflicts))
            resolve = partial(session.resolve_conflict, path)
            take, keep = partial(resolve, keep_mine=False), partial(resolve, keep_mine=True)
            text = f"{path} was changed outside the studio, and has unsaved changes here. Undo brings the other back."
            both: Choices = {"Keep Both": partial(session.keep_both, path)} if session.both_versions(path) else {}
            return text, {"Review": self.review_wanted.emit, **both, "Take the Disk's": take, "Keep Mine": keep}
        if self._passing:
            return self._passing[0], self._passing[1] | {"Dismiss": self.dismiss}
        if session and not self._controller.is_trusted:
            text = "Checking and marking run this folder's Lean code on your computer. Only its layout is checked yet."
            return text, {"Trust and Check": self._trust}
        if session and (paths := session.to_review.paths):
            text = f"Changed outside the studio: {listed(paths, 3).replace('`', '')}."
            return text, {"Review": self.review_wanted.emit, "Accept": session.accept_outside_changes}
        findings = self._controller.report.findings if self._controller.report else ()
        if any(finding.code is Code.SOURCE_UNCOMPARED for finding in findings) and awaits_consent():
            return _unconfined_notice(), {_RUN_UNCONFINED: self._allow_unconfined}
        return "", {}

    def _allow_unconfined(self) -> None:
        allow_unconfined()
        self.dismiss()
        if self._controller.task:
            self._controller.check()

    def _trust(self) -> None:
        if task := self._controller.task:
            trust(task.folder)
            self._controller.check()
            self._controller.lean_ready.emit()
            self.refresh()

    def _on_opened(self) -> None:
        session = self._controller.session
        self._passing, self._was_missing = None, False
        if session and session.recovered:
            self._passing = "Unsaved work from last time was restored. Save it, or undo to drop it.", {}
        self.refresh()

    def _on_edit(self) -> None:
        is_missing = self._controller.open_task.is_missing
        if is_missing != self._was_missing:
            self._was_missing, self._passing = is_missing, None
        self.refresh()

    def _on_operation(self) -> None:
        if self._controller.jobs.is_busy(Lane.OPERATION):
            self.dismiss()

    def _on_failure(self, error: Exception) -> None:
        session = self._controller.session
        choices: Choices = {}
        if isinstance(error, UnconfinedError):
            text = f"{_unconfined_notice()} Allow it, and try again."
            self._passing = text, {_RUN_UNCONFINED: self._allow_unconfined}
            self.refresh()
            return
        if isinstance(error, InputError) and error.file and session and error.file in session.task.documents:
            choices["Show"] = partial(self.place_wanted.emit, error.file, error.line or 1)
        if session and session.is_missing:
            choices["Save As…"] = self.save_as_wanted.emit
        is_overruled = session and session.conflicts and not session.is_missing
        self._passing = None if is_overruled else (str(error) or repr(error), choices)
        self.refresh()


class StatusBar(QStatusBar):
    def __init__(self, controller: Controller) -> None:
        super().__init__()
        self._controller = controller
        self.label = plain_label()
        self.bar = QProgressBar(textVisible=False)
        self.bar.setFixedSize(140, 5)
        self.cancel_button = button("Cancel", controller.cancel)
        self.setFixedHeight(self.cancel_button.sizeHint().height() + 6)
        for widget in (self.label, self.bar, self.cancel_button):
            self.addWidget(widget)
        controller.jobs.watch(self.refresh, *SHOWN, Lane.DEEP_CHECK)
        controller.reported.connect(self.refresh)

    def refresh(self) -> None:
        controller, report = self._controller, self._controller.report
        progress = controller.jobs.progress(*SHOWN)
        parts = [f"Lean {controller.lean_version}"] if controller.lean_version else []
        if progress:
            parts.append(f"{progress.label} {progress.done} of {progress.total}" if progress.total else progress.label)
            self.bar.setRange(0, progress.total)
            self.bar.setValue(progress.done)
        elif report:
            state = "Stale: " if controller.is_stale else "" if report.complete else "Partly checked: "
            parts.append(state + report.summary)
            if controller.jobs.is_busy(Lane.DEEP_CHECK):
                parts.append("searching longer for proofs")
        elif controller.task:
            parts.append("Not checked")
        self.label.setText(" " + " · ".join(parts))
        self.bar.setVisible(progress is not None)
        self.cancel_button.setVisible(progress is not None)
