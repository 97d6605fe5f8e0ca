"""Carry out declared operations in the window: ask for trust, run them as jobs, and apply their edits."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, TypeVar

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QMessageBox, QWidget

from studio.checks.findings import counted
from studio.gui.commands import MenuCommand
from studio.gui.controller import Controller
from studio.gui.jobs import Lane
from studio.lean.job import Job
from studio.operations.operation import Operation, P
from studio.task.edit import Edit
from studio.workspace.tasks import is_trusted, trust

T = TypeVar("T")


class Performer(QObject):
    """Runs operations. It raises a refusal, which the form or the command that asked then shows."""

    trusted = Signal()

    def __init__(self, controller: Controller, window: QWidget) -> None:
        super().__init__(window)
        self._controller, self._window = controller, window

    def is_available(self, operation: Operation[..., Any], subject: object = None) -> bool:
        session = self._controller.session
        if session is None or self._controller.jobs.is_busy(Lane.OPERATION):
            return False
        return operation.refusal(session, subject) is None

    def command(
        self,
        operation: Operation[..., Any],
        run: Callable[..., object] | None = None,
        shortcut: str = "",
        *,
        on: Callable[[], object] | None = None,
        key: str = "",
        asks: bool = False,
        **placing: Any,
    ) -> MenuCommand:
        """Offer an operation in a menu, with `key` as its mnemonic, and an ellipsis if it `asks` something first.

        `on` gives its subject, which `run` is called with. Without `run`, the operation's edit is just applied.
        """

        def enabled() -> bool:
            subject = on() if on else None
            return bool(subject or not on) and self.is_available(operation, subject)

        def act() -> None:
            subjects = [on()] if on else []
            if run:
                run(*subjects)
            else:
                self.change(operation, *subjects)

        title = operation.title.replace(key, f"&{key}", 1) if key else operation.title
        return MenuCommand(operation.name, f"{title}…" if asks else title, act, shortcut, enabled=enabled, **placing)

    def prepare(self, operation: Operation[P, T], /, *args: P.args, **kwargs: P.kwargs) -> Callable[[Job], T] | None:
        """Give the work, for a caller that has a lane of its own. None if the curator will not run the task's code."""
        session = self._controller.open_task
        work = operation.prepare(session, *args, **kwargs)
        return work if not operation.runs_code or self.may_run_code([session.folder]) else None

    def run(
        self, operation: Operation[P, T], on_done: Callable[[T], object], /, *args: P.args, **kwargs: P.kwargs
    ) -> None:
        if work := self.prepare(operation, *args, **kwargs):
            if operation.runs_code or operation.is_slow:
                self._controller.start_operation(operation.title, work, on_done)
            else:
                on_done(work(Job()))

    def change(self, operation: Operation[P, Edit], /, *args: P.args, **kwargs: P.kwargs) -> None:
        self.run(operation, self._controller.apply, *args, **kwargs)

    def may_run_code(self, folders: Sequence[Path]) -> bool:
        if untrusted := [folder for folder in folders if not is_trusted(folder)]:
            tasks = counted(len(untrusted), "task")
            question = f"This runs the Lean code of {tasks} on your computer. Do you trust it?"
            if QMessageBox.question(self._window, "Run the Task's Code?", question) != QMessageBox.StandardButton.Yes:
                return False
            for folder in untrusted:
                trust(folder)
            self.trusted.emit()
        return True
