"""The source's files and their declarations, narrowed by a search."""

from collections.abc import Callable, Mapping, Sequence

from PySide6.QtCore import QPoint, Qt, Signal
from PySide6.QtGui import QContextMenuEvent
from PySide6.QtWidgets import QFrame, QHeaderView, QTreeWidget, QTreeWidgetItem

from studio.gui.theme import FAILED, Mark, current_theme
from studio.gui.widgets import plain_tooltip
from studio.sources.declarations import ItemKind, SourceItem
from studio.sources.inventory import Inventory

_VALUE = Qt.ItemDataRole.UserRole
_MOST_UNFOLDED = 200
_FILE = Mark("▤", "muted")
_MARKS = {
    ItemKind.TYPE: Mark("T", "type"),
    ItemKind.FUNCTION: Mark("ƒ", "keyword"),
    ItemKind.CONSTANT: Mark("=", "number"),
    ItemKind.CONTRACT: Mark("⊢", "tested"),
    ItemKind.LEMMA: Mark("∀", "tested"),
    ItemKind.TEST: Mark("▶", "good"),
}


class InventoryTree(QTreeWidget):
    chosen = Signal(str, object)  # a file, and a declaration or None
    menu_wanted = Signal(QPoint)

    def __init__(self) -> None:
        super().__init__(columnCount=2)
        self.setHeaderHidden(True)
        self.setIndentation(12)
        self.setUniformRowHeights(True)
        self.setAccessibleName("The source's declarations")
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.header().setStretchLastSection(False)
        self.header().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self.header().resizeSection(1, self.fontMetrics().horizontalAdvance("gets a skeleton") + 14)
        self.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.setSelectionMode(QTreeWidget.SelectionMode.ExtendedSelection)
        self._states: Mapping[SourceItem, str] = {}
        self._by_file: dict[str, list[SourceItem]] = {}
        self._has_problems = False
        self.is_offered: Callable[[SourceItem], bool] = lambda _: True
        self.itemExpanded.connect(self._fill)
        self.currentItemChanged.connect(self._announce)

    @property
    def selected(self) -> list[SourceItem]:
        """A file stands for those of its declarations that the search shows, but for tests and what is nested."""
        found: list[SourceItem] = []
        for row in self.selectedItems():
            listed = self._by_file[(row.parent() or row).text(0)]
            found += [listed[row.data(0, _VALUE)]] if row.parent() else filter(self.is_offered, listed)
        return list(dict.fromkeys(found))

    def show_states(self, states: Mapping[SourceItem, str]) -> None:
        self._states = states
        for parent in self.findItems("", Qt.MatchFlag.MatchContains):
            for row in filter(None, map(parent.child, range(parent.childCount()))):
                declaration = self._by_file[parent.text(0)][row.data(0, _VALUE)]
                row.setText(1, states.get(declaration, ""))
                row.setToolTip(1, plain_tooltip(row.text(1)))
        self.setColumnHidden(1, not states and not self._has_problems)

    def show_inventory(self, inventory: Inventory, search: str) -> None:
        """List the files. A file's rows are made when it is unfolded, so that a large source lists at once."""
        words, chosen = search.lower().split(), self.selected if self._by_file else []
        problems = {problem.file: problem.reason for problem in inventory.unparsed}
        self._has_problems = bool(problems)
        self._by_file = {file: [] for file in inventory.files if all(word in file.lower() for word in words)}
        for declaration in inventory.declarations:
            facts = (declaration.file, declaration.name, declaration.kind, self._states.get(declaration, ""))
            if all(word in " ".join(facts).lower() for word in words):
                self._by_file.setdefault(declaration.file, []).append(declaration)
        self.blockSignals(True)  # the viewer stays where it is
        self.clear()
        self.blockSignals(False)
        for file in sorted(self._by_file):
            mark = FAILED if file in problems else _FILE
            row = self._row([file, problems.get(file, "")], mark, problems.get(file, file))
            if self._by_file[file]:
                row.setChildIndicatorPolicy(QTreeWidgetItem.ChildIndicatorPolicy.ShowIndicator)
            self.addTopLevelItem(row)
            row.setFirstColumnSpanned(file not in problems)
        if len(self._by_file) + sum(map(len, self._by_file.values())) <= _MOST_UNFOLDED:
            for row in self.findItems("", Qt.MatchFlag.MatchContains):
                row.setExpanded(True)
        self._select(chosen)

    def _select(self, items: Sequence[SourceItem]) -> None:
        """Those that the search still shows."""
        for parent in self.findItems("", Qt.MatchFlag.MatchContains):
            for index, item in enumerate(self._by_file[parent.text(0)]):
                if item in items:
                    parent.setExpanded(True)
                    if row := parent.child(index):
                        row.setSelected(True)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        self.menu_wanted.emit(event.globalPos())

    def _row(self, cells: Sequence[str], mark: Mark, tip: str) -> QTreeWidgetItem:
        row = QTreeWidgetItem(cells)
        row.setIcon(0, mark.icon())
        row.setToolTip(0, plain_tooltip(tip))
        row.setForeground(1, current_theme().colour("muted"))
        return row

    def _fill(self, parent: QTreeWidgetItem) -> None:
        for index, declaration in enumerate(self._by_file[parent.text(0)] if parent.childCount() == 0 else ()):
            cells = [declaration.name, self._states.get(declaration, "")]
            row = self._row(cells, _MARKS[declaration.kind], declaration.signature[:500])
            row.setData(0, _VALUE, index)
            parent.addChild(row)

    def _announce(self, row: QTreeWidgetItem | None) -> None:
        if row and (parent := row.parent()):
            self.chosen.emit(parent.text(0), self._by_file[parent.text(0)][row.data(0, _VALUE)])
        elif row:
            self.chosen.emit(row.text(0), None)
