"""Every task of the workspace, with what stands between it and a release."""

from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QCheckBox, QLineEdit, QPushButton, QWidget

from studio.errors import StudioError
from studio.gui.controller import Controller
from studio.gui.panes.workspace import WorkspaceList
from studio.gui.runner import Runner
from studio.gui.theme import FAILED, PASSED, PENDING
from studio.gui.widgets import Row, Table, column, plain_label, row
from studio.operations.release.readiness import (
    RULES,
    Policy,
    Readiness,
    policy_folder,
    read_policy,
    save_policy,
    survey,
)

_COUNTS = ("errors", "waivers", "open_findings", "unreviewed", "proved", "tested", "unknown")
_MARKS = {"ready": PASSED, "blocked": FAILED, "unreadable": FAILED}


class ReadinessPane(QWidget):
    task_chosen = Signal(Path)
    policy_changed = Signal()

    def __init__(self, controller: Controller, workspace: WorkspaceList) -> None:
        super().__init__()
        self._controller, self._workspace = controller, workspace
        self._rows: list[Readiness] = []
        self.runner, self._summary = Runner(self), plain_label()
        self.search = QLineEdit(placeholderText="Filter by name or state", clearButtonEnabled=True)
        self.search.setAccessibleName("Filter the tasks")
        self.check_button = QPushButton("Check All")
        headers = ["Task", "State", *(each.replace("_", " ").capitalize() for each in _COUNTS), "Policy not met"]
        self.table = Table("Readiness of each task", headers)
        self.rules = {rule: QCheckBox(title) for rule, title in RULES.items()}
        policy = row(plain_label("Require"), *self.rules.values(), None, spacing=12)
        self.setLayout(column(row(self._summary, self.search, self.check_button), self.table, policy, spacing=6))
        for box in self.rules.values():
            box.clicked.connect(self._save_policy)
        self.search.textChanged.connect(self._list)
        self.table.entered.connect(self.task_chosen)
        self.runner.failed.connect(controller.failed)
        workspace.root_changed.connect(self._read_policy)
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
            self.runner.start("Reading the last checks", lambda job: survey(root, folders, policy, job), self._show)

    def _read_policy(self, root: Path) -> None:
        try:
            policy = read_policy(policy_folder(root))
        except StudioError as error:
            self._controller.failed.emit(error)
            return
        for rule, box in self.rules.items():
            box.setChecked(rule in policy)
        self.refresh()

    def _save_policy(self) -> None:
        try:
            save_policy(policy_folder(self._workspace.root), self.policy)
        except StudioError as error:
            self._controller.failed.emit(error)
        self.policy_changed.emit()
        self.refresh()

    def _show(self, rows: list[Readiness]) -> None:
        self._rows = rows
        self._summary.setText(f"{sum(each.state == 'ready' for each in rows)} of {len(rows)} ready")
        self._list()

    def _list(self) -> None:
        words = self.search.text().lower().split()
        shown = (each for each in self._rows if all(word in f"{each.id} {each.state}".lower() for word in words))
        rows = [
            Row(
                (each.id, each.state, *(str(getattr(each, key) or "") for key in _COUNTS), ", ".join(each.unmet)),
                _MARKS.get(each.state, PENDING),
                each.folder,
            )
            for each in shown
        ]
        self.table.set_rows(rows, "No task matches.")
