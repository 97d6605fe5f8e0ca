"""The spec-by-mutant grid: which spec rejects which wrong implementation."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QAbstractItemView, QComboBox, QFrame, QHeaderView, QTableWidget, QTableWidgetItem, QWidget

from studio.checks.findings import counted
from studio.checks.verdicts import KillMatrix, Mutant
from studio.gui.controller import Controller
from studio.gui.theme import Mark, current_theme
from studio.gui.widgets import column, plain_label, plain_tooltip, row, styled

_CELLS = {False: Mark("●", "good"), True: Mark("·", "muted"), None: Mark("?", "caution")}
_LEGEND = "● the spec rejects it    · it passes    ? not run"


class StrengthGrid(QWidget):
    mutant_chosen = Signal(object)

    def __init__(self, controller: Controller) -> None:
        super().__init__()
        self._controller = controller
        self._grids: tuple[KillMatrix, ...] = ()
        self._rows: list[Mutant] = []
        self._chosen_api: str | None = None  # by the curator; until then a weak API is shown, whenever it arrives
        self.apis = QComboBox(sizeAdjustPolicy=QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.apis.setAccessibleName("API")
        self._summary = plain_label(wrap=True)
        self._theme = current_theme()
        self.table = QTableWidget()
        self.table.setAccessibleName("Specs against wrong implementations")
        self.table.setFrameShape(QFrame.Shape.NoFrame)
        self.table.setEditTriggers(QAbstractItemView.EditTrigger.NoEditTriggers)
        self.table.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectRows)
        self.table.setWordWrap(False)
        self.table.verticalHeader().hide()
        self.table.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 6)
        self.table.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        self.table.horizontalHeader().setMaximumSectionSize(260)
        self.table.horizontalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
        legend = styled(plain_label(_LEGEND), "muted")
        self.setLayout(
            column(row(self.apis, self._summary, margin=8, stretch=1), self.table, row(legend, margin=6), stretch=1)
        )
        self.setFocusProxy(self.table)
        self.apis.currentIndexChanged.connect(self._draw)
        self.apis.activated.connect(self._keep_api)
        self.table.currentCellChanged.connect(self._choose)
        controller.reported.connect(self.refresh)

    def refresh(self) -> None:
        report = self._controller.report
        grids = tuple(grid for grid in report.grids if not self._controller.is_outdated(grid)) if report else ()
        if grids != self._grids or not grids or self._theme is not current_theme():
            self._grids, self._theme = grids, current_theme()
            self.apis.clear()
            is_weak = [any(mutant.survives for mutant in grid.mutants) for grid in grids]
            for grid, has_survivor in zip(grids, is_weak, strict=True):
                self.apis.addItem(f"{'▲' if has_survivor else '✓'} {grid.api}", grid.api)
            weak = is_weak.index(True) if any(is_weak) else 0
            chosen = self.apis.findData(self._chosen_api)
            self.apis.setCurrentIndex(chosen if chosen >= 0 else weak)
            self.apis.setVisible(bool(grids))
            self._draw()

    def _keep_api(self) -> None:
        self._chosen_api = self.apis.currentData()

    def _draw(self) -> None:
        index = self.apis.currentIndex()
        grid = self._grids[index] if 0 <= index < len(self._grids) else KillMatrix("", (), ())
        self._rows = sorted(grid.mutants, key=lambda mutant: not mutant.survives)
        survivors = sum(mutant.survives for mutant in self._rows)
        counts = f"{counted(len(self._rows), 'wrong implementation')}, {survivors} surviving"
        if grid.cut_short:
            counts += ", cut short"
        hint = "When a check ends, the specs are shown here against wrong implementations."
        self._summary.setText(counts if grid.specs else hint)
        self.table.setRowCount(0)
        self.table.setRowCount(len(self._rows))
        self.table.setColumnCount(len(grid.specs) + 1 if grid.specs else 0)
        specs = [name.removeprefix("spec_") for name in grid.specs]
        self.table.setHorizontalHeaderLabels(["Wrong implementation", *specs])
        for line, mutant in enumerate(self._rows):
            title = _item(f"▲ {mutant.label}", "caution") if mutant.survives else _item(mutant.label, "text")
            title.setToolTip(plain_tooltip(mutant.label))
            self.table.setItem(line, 0, title)
            for place, passes in enumerate(mutant.passes, 1):
                cell = _item(_CELLS[passes].shape, _CELLS[passes].role)
                cell.setTextAlignment(Qt.AlignmentFlag.AlignCenter)
                self.table.setItem(line, place, cell)

    def _choose(self, line: int) -> None:
        if 0 <= line < len(self._rows) and self._rows[line].text:
            self.mutant_chosen.emit(self._rows[line])


def _item(text: str, role: str) -> QTableWidgetItem:
    item = QTableWidgetItem(text)
    item.setForeground(current_theme().colour(role))
    return item
