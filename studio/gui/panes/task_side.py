"""The side of the Author and Validate stages: which task, how its specs stand, and its outline."""

from PySide6.QtWidgets import QWidget

from studio.checks.verdicts import Verdict
from studio.gui.commands import CommandButton
from studio.gui.controller import Controller
from studio.gui.panes.verdict_bar import VerdictBar
from studio.gui.widgets import column, plain_label, row, styled


class TaskSide(QWidget):
    def __init__(self, controller: Controller, workspace: QWidget, outline: QWidget) -> None:
        super().__init__()
        self._controller, self._bar, self.count = controller, VerdictBar(), styled(plain_label(), "muted")
        self.count.setToolTip("Specs that are proved or tested")
        top = row(workspace, CommandButton("check", "Check"), stretch=0)
        self.setLayout(
            column(column(top, row(self._bar, self.count, stretch=0), margin=8, spacing=6), outline, stretch=1)
        )
        controller.reported.connect(self._refresh)

    def _refresh(self) -> None:
        verdicts = [spec.verdict for spec in self._controller.report.specs] if self._controller.report else []
        self._bar.show_verdicts(verdicts)
        self.count.setText(f"{sum(it in (Verdict.PROVED, Verdict.TESTED) for it in verdicts)}/{len(verdicts)}")
