"""The workspace's inbox and scores, as signals. Its jobs go on when another task is opened."""

import logging
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from studio.checks.report import Report
from studio.errors import StudioError
from studio.grading.scores import Scores, score
from studio.gui.controller import Controller
from studio.gui.jobs import Lane
from studio.lean.job import Job
from studio.operations.audit import inbox
from studio.operations.audit.importing import Imported, import_runs
from studio.operations.audit.inbox import Entry
from studio.operations.audit.recheck import recheck_task, recheck_workspace
from studio.store.runs import scored_runs
from studio.task.model import Task
from studio.workspace.tasks import is_trusted

_log = logging.getLogger(__name__)
_LANES = (Lane.IMPORT, Lane.RECHECK, Lane.FINDING, Lane.INBOX, Lane.SCORES)


class Auditor(QObject):
    entries_changed = Signal()
    scores_changed = Signal()
    imported = Signal(object)

    def __init__(self, controller: Controller) -> None:
        super().__init__(controller.parent())
        self.root: Path | None = None
        self.entries: list[Entry] = []
        self.scores: Scores = score([])
        self._controller, self._jobs = controller, controller.jobs
        controller.checked.connect(self._on_checked)

    @property
    def busy(self) -> bool:
        return self._jobs.is_busy(*_LANES)

    def open(self, root: Path) -> None:
        self._jobs.shut_down(*_LANES)
        self.root, self.entries, self.scores = root, [], score([])
        self.entries_changed.emit()
        self.scores_changed.emit()
        self.reload()

    def reload(self) -> None:
        self.reload_entries()
        if root := self.root:
            self._jobs.start(Lane.SCORES, "Adding up the scores", lambda _: score(scored_runs(root)), self._show_scores)

    def reload_entries(self) -> None:
        if root := self.root:
            self._jobs.start(Lane.INBOX, "Reading the inbox", lambda _: inbox.entries(root), self._show_entries)

    def import_runs(self, paths: Sequence[Path], solver: str | None) -> None:
        def done(outcome: Imported) -> None:
            _log.info("%s", outcome.summary)
            self.imported.emit(outcome)
            self.reload()
            self.recheck()

        if root := self.root:
            work = partial(import_runs, root, paths, solver=solver)
            self._jobs.start(Lane.IMPORT, "Looking for reports", work, done, on_cancel=self.reload)

    def recheck(self) -> None:
        """Recheck what is due, in the tasks that the curator trusts."""
        if root := self.root:
            self._recheck(lambda job: recheck_workspace(root, job, is_trusted))

    def _on_checked(self, task: Task, report: Report) -> None:
        def recheck(job: Job) -> list[StudioError]:
            recheck_task(task, job, report)
            return []

        if self._jobs.is_busy(Lane.RECHECK):
            self.recheck()
        else:
            self._recheck(recheck)

    def _recheck(self, work: Callable[[Job], list[StudioError]]) -> None:
        def done(problems: list[StudioError]) -> None:
            self.reload_entries()
            for problem in problems:
                self._controller.failed.emit(problem)

        self._jobs.start(Lane.RECHECK, "Rechecking findings", work, done, on_cancel=self.reload)

    def _show_entries(self, entries: list[Entry]) -> None:
        self.entries = entries
        self.entries_changed.emit()

    def _show_scores(self, scores: Scores) -> None:
        self.scores = scores
        self.scores_changed.emit()
