"""The workspace's inbox and scores, as signals. Its jobs go on when another task is opened."""

import logging
from collections.abc import Callable, Sequence
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from studio.checks.report import Report
from studio.errors import StudioError
from studio.grading.scores import Scores, score
from studio.gui.controller import Controller
from studio.gui.runner import Runner
from studio.lean.job import Job
from studio.operations.audit import inbox
from studio.operations.audit.importing import Imported, import_runs
from studio.operations.audit.inbox import Entry
from studio.operations.audit.recheck import recheck_task, recheck_workspace
from studio.store.runs import scored_runs
from studio.task.model import Task
from studio.workspace.tasks import is_trusted

_log = logging.getLogger(__name__)


class Auditor(QObject):
    entries_changed = Signal()
    scores_changed = Signal()
    imported = Signal(object)

    def __init__(self, controller: Controller) -> None:
        super().__init__(controller.parent())
        self.root: Path | None = None
        self.entries: list[Entry] = []
        self.scores: Scores = score([])
        self._controller = controller
        self.runners = [Runner(self) for _ in range(5)]
        self.imports, self.rechecks, self.reading, self._listing, self._scoring = self.runners
        for runner in self.runners:
            runner.failed.connect(controller.failed)
        controller.checked.connect(self._on_checked)

    @property
    def busy(self) -> bool:
        return any(runner.busy for runner in self.runners)

    def open(self, root: Path) -> None:
        self.shut_down()
        self.root, self.entries, self.scores = root, [], score([])
        self.entries_changed.emit()
        self.scores_changed.emit()
        self.reload()

    def shut_down(self) -> None:
        for runner in self.runners:
            runner.shut_down()

    def cancel(self) -> None:
        """What was done so far is kept, and shown."""
        was_working = self.imports.busy or self.rechecks.busy
        self.imports.cancel()
        self.rechecks.cancel()
        if was_working:
            self.reload()

    def reload(self) -> None:
        self.reload_entries()
        if root := self.root:
            self._scoring.start("Adding up the scores", lambda _: score(scored_runs(root)), self._show_scores)

    def reload_entries(self) -> None:
        if root := self.root:
            self._listing.start("Reading the inbox", lambda _: inbox.entries(root), self._show_entries)

    def import_runs(self, paths: Sequence[Path], solver: str | None) -> None:
        def done(outcome: Imported) -> None:
            _log.info("%s", outcome.summary)
            self.imported.emit(outcome)
            self.reload()
            self.recheck()

        if root := self.root:
            self.imports.start("Looking for reports", lambda job: import_runs(root, paths, job, solver), done)

    def recheck(self) -> None:
        """Only the tasks that the curator trusts, and only what is due."""
        if root := self.root:
            self._recheck(lambda job: recheck_workspace(root, job, is_trusted))

    def _on_checked(self, task: Task, report: Report) -> None:
        def recheck(job: Job) -> list[StudioError]:
            recheck_task(task, job, report)
            return []

        if self.rechecks.busy:
            self.recheck()
        else:
            self._recheck(recheck)

    def _recheck(self, work: Callable[[Job], list[StudioError]]) -> None:
        def done(problems: list[StudioError]) -> None:
            self.reload_entries()
            for problem in problems:
                self._controller.failed.emit(problem)

        self.rechecks.start("Rechecking findings", work, done)

    def _show_entries(self, entries: list[Entry]) -> None:
        self.entries = entries
        self.entries_changed.emit()

    def _show_scores(self, scores: Scores) -> None:
        self.scores = scores
        self.scores_changed.emit()
