"""The tasks in the open folder, with the result of each one's last check."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import QComboBox

from studio.checks.findings import Severity, counted
from studio.checks.report import Report
from studio.errors import StudioError
from studio.gui.controller import Controller
from studio.gui.jobs import Lane
from studio.gui.theme import FAILED, PASSED, PENDING, Mark
from studio.gui.widgets import Row, plain_tooltip
from studio.lean.job import Job
from studio.operations.validate.history import last_report
from studio.task.reading import read_task


class WorkspaceList(QComboBox):
    task_chosen = Signal(Path)
    root_changed = Signal(Path)

    def __init__(self, controller: Controller) -> None:
        super().__init__(placeholderText="No task", maxVisibleItems=20, minimumContentsLength=8)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setAccessibleName("Task")
        self.root = Path()
        self.folders: list[Path] = []
        self.rows: list[Row] = []
        self._controller = controller
        self._states: dict[Path, tuple[Mark, str]] = {}
        self.activated.connect(lambda index: self.task_chosen.emit(self.rows[index].value))
        controller.reported.connect(self.refresh)

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # or scrolling past it would open another task

    def set_tasks(self, root: Path, folders: list[Path]) -> None:
        self.root, self.folders, self._states = root, folders, {}
        self.root_changed.emit(root)
        self.refresh()
        work = partial(_stored_states, folders)
        self._controller.jobs.start(Lane.TASK_LIST, "Reading the history", work, self._show_stored)

    def refresh(self) -> None:
        task = self._controller.task
        if task:
            self._states[task.folder] = _state(self._controller.report, stale=self._controller.is_stale)
        rows = []
        for folder in self.folders:
            mark, state = self._states.get(folder, (PENDING, ""))
            name = folder.relative_to(self.root).as_posix() if self.root in folder.parents else folder.name
            rows.append(Row((name, state), mark, folder))
        self.rows = rows
        while self.count() > len(rows):
            self.removeItem(self.count() - 1)
        self.addItems([""] * (len(rows) - self.count()))
        for index, entry in enumerate(rows):
            self.setItemText(index, entry.cells[0])
            self.setItemIcon(index, (entry.mark or PENDING).icon())
            self.setItemData(index, plain_tooltip(entry.cells[1]), Qt.ItemDataRole.ToolTipRole)
        self.setCurrentIndex(self.folders.index(task.folder) if task and task.folder in self.folders else -1)

    def _show_stored(self, states: dict[Path, tuple[Mark, str]]) -> None:
        self._states = states | self._states
        self.refresh()


def _stored_states(folders: list[Path], job: Job) -> dict[Path, tuple[Mark, str]]:
    states = {}
    for folder in folders:
        job.check_cancelled()
        try:
            report = last_report(folder)
            states[folder] = _state(report, stale=report is not None and report.revision != read_task(folder).revision)
        except StudioError:
            states[folder] = (FAILED, "unreadable")
    return states


def _state(report: Report | None, *, stale: bool) -> tuple[Mark, str]:
    if report is None or stale:
        return PENDING, "stale" if stale else "unchecked"
    if errors := report.standing(Severity.ERROR):
        return FAILED, counted(len(errors), "error")
    if not report.complete:
        return PENDING, "part checked"
    if warnings := report.standing(Severity.WARNING):
        return Mark("▲", "caution"), counted(len(warnings), "warning")
    return PASSED, "clean"
