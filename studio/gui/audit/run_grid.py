"""Tasks down, runs across."""

from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, Qt, Signal
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QAbstractItemView, QFrame, QTableView, QWidget

from studio.grading.runs import Run
from studio.grading.scores import Scores, score
from studio.gui.theme import current_theme
from studio.gui.widgets import Index, plain_tooltip

_TOP = QModelIndex()
_ROLE = Qt.ItemDataRole


class _GridModel(QAbstractTableModel):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self._scores = score([])
        self._tasks: list[str] = []

    def set_scores(self, scores: Scores) -> None:
        self.beginResetModel()
        self._scores, self._tasks = scores, list(scores.grid)
        self.endResetModel()

    def run_at(self, index: Index) -> Run | None:
        if not index.isValid():
            return None
        return self._scores.grid[self._tasks[index.row()]].get(self._scores.columns[index.column()])

    def rowCount(self, parent: Index = _TOP) -> int:
        return 0 if parent.isValid() else len(self._tasks)

    def columnCount(self, parent: Index = _TOP) -> int:
        return 0 if parent.isValid() else len(self._scores.columns)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _ROLE.DisplayRole) -> Any:
        if role != _ROLE.DisplayRole:
            return None
        if orientation == Qt.Orientation.Vertical:
            return self._tasks[section]
        column = self._scores.columns[section]
        return f"{column.solver}\n{column.mode}" + (f", run {column.attempt}" if column.attempt > 1 else "")

    def data(self, index: Index, role: int = _ROLE.DisplayRole) -> Any:
        if role == _ROLE.TextAlignmentRole:
            return Qt.AlignmentFlag.AlignCenter
        if role not in (_ROLE.DisplayRole, _ROLE.BackgroundRole, _ROLE.ToolTipRole) or not (run := self.run_at(index)):
            return None
        if role == _ROLE.DisplayRole:
            return f"{'✓ ' * run.is_full_solve}{run.passed}/{len(run.statuses)}"
        return plain_tooltip(f"{run.name}\n{run.path}") if role == _ROLE.ToolTipRole else _shade(run)


def _shade(run: Run) -> QColor:
    colour = current_theme().colour("good" if run.is_full_solve else "tested")
    colour.setAlphaF(0.35 * run.passed / max(len(run.statuses), 1))
    return colour


class RunGrid(QTableView):
    run_chosen = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.setTabKeyNavigation(False)
        self.setAccessibleName("Tasks by runs")
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setSelectionMode(QAbstractItemView.SelectionMode.SingleSelection)
        self.horizontalHeader().setDefaultSectionSize(130)
        self.horizontalHeader().setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self._model = _GridModel(self)
        self.setModel(self._model)
        self.selectionModel().currentChanged.connect(lambda index: self.run_chosen.emit(self._model.run_at(index)))

    def show_scores(self, scores: Scores) -> None:
        self._model.set_scores(scores)
        self.run_chosen.emit(None)
