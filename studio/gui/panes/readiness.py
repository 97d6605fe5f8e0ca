"""Every task of the workspace, with what stands between it and a release."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QCheckBox, QLineEdit, QWidget

from studio.gui.commands import CommandButton
from studio.gui.controller import Controller
from studio.gui.jobs import Lane
from studio.gui.panes.workspace import WorkspaceList
from studio.gui.theme import FAILED, PASSED, PENDING
from studio.gui.widgets import Row, Table, column, plain_label, row
from studio.operations.release.readiness import RULES, Policy, Readiness, gather_policy, save_policy, survey

_COUNTS = ("errors", "waivers", "open_findings", "unreviewed", "proved", "tested", "unknown")
_MARKS = {"ready": PASSED, "blocked": FAILED, "unreadable": FAILED}


class ReadinessPane(QWidget):
    task_chosen = Signal(Path)
    policy_changed = Signal()

    def __init__(self, controller: Controller, workspace: WorkspaceList) -> None:
        super().__init__()
        self._controller, self._workspace = controller, workspace
        self._rows: list[Readiness] = []
        self._summary = plain_label()
        self.search = QLineEdit(placeholderText="Filter by name or state", clearButtonEnabled=True)
        self.search.setAccessibleName("Filter the tasks")
        self.check_button = CommandButton("check_all", "Check All")
        headers = ["Task", "State", *(count.replace("_", " ").capitalize() for count in _COUNTS), "Policy not met"]
        self.table = Table("Readiness of each task", headers)
        self.rules = {rule: QCheckBox(title) for rule, title in RULES.items()}
        policy = row(plain_label("Require"), *self.rules.values(), None, spacing=12)
        self.setLayout(column(row(self._summary, self.search, self.check_button), self.table, policy, spacing=6))
        for box in self.rules.values():
            box.clicked.connect(self._save_policy)
        self.search.textChanged.connect(self._list)
        self.table.entered.connect(self.task_chosen)
        workspace.root_changed.connect(lambda: controller.attempt(self._read_policy))
        controller.checked.connect(self.refresh)

    @property
    def policy(self) -> Policy:
        return frozenset(rule for rule, box in self.rules.items() if box.isChecked())

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self.refresh()

    def refresh(self) -> None:
        root, folders, policy = self._workspace.root, list(self._workspace.folders), self.policy
        if self.isVisible():
            work = partial(survey, root, folders, policy)
            self._controller.jobs.start(Lane.READINESS, "Reading the last checks", work, self._show)

    def _read_policy(self) -> None:
        policy = gather_policy([self._workspace.root])
        for rule, box in self.rules.items():
            box.setChecked(rule in policy)
        self.refresh()

    def _save_policy(self) -> None:
        self._controller.attempt(lambda: save_policy(self._workspace.root, self.policy))
        self.policy_changed.emit()
        self.refresh()

    def _show(self, rows: list[Readiness]) -> None:
        session = self._controller.session
        edited = session.folder if session and session.unsaved.changes else None  # its row is of the saved files
        self._rows = rows = [replace(task, state="unsaved") if task.folder == edited else task for task in rows]
        self._summary.setText(f"{sum(task.state == 'ready' for task in rows)} of {len(rows)} ready")
        self._list()

    def _list(self) -> None:
        words = self.search.text().lower().split()
        rows = []
        for task in self._rows:
            if all(word in f"{task.id} {task.state}".lower() for word in words):
                counts = (str(getattr(task, key) or "") for key in _COUNTS)
                cells = (task.id, task.state, *counts, ", ".join(task.unmet))
                rows.append(Row(cells, _MARKS.get(task.state, PENDING), task.folder))
        self.table.set_rows(rows, "No task matches.")
