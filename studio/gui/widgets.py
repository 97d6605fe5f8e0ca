"""Small widgets that the panes share. A task's text is always shown as plain text."""

import html
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QObject, QPersistentModelIndex, QPoint, Qt, QTimer, Signal
from PySide6.QtGui import QContextMenuEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import (
    QBoxLayout,
    QFormLayout,
    QFrame,
    QLabel,
    QLayout,
    QPushButton,
    QSplitter,
    QTextBrowser,
    QTreeView,
    QWidget,
)
from superqt import QFlowLayout

from studio.gui.theme import Mark, current_theme

W = TypeVar("W", bound=QWidget)
Index = QModelIndex | QPersistentModelIndex
_TOP = QModelIndex()
_WIDEST_COLUMN = 320


def plain_label(text: str = "", *, wrap: bool = False) -> QLabel:
    return QLabel(text, textFormat=Qt.TextFormat.PlainText, wordWrap=wrap)


def styled(widget: W, kind: str) -> W:
    """Give it one of the looks in `theme.qss`."""
    widget.setProperty("kind", kind)
    return widget


def named_panel(name: str, layout: QLayout) -> QFrame:
    """A panel that `theme.qss` knows by its name."""
    frame = QFrame()
    frame.setObjectName(name)
    frame.setLayout(layout)
    return frame


def flow(*widgets: QWidget, margin: int = 0) -> QLayout:
    """A row that wraps."""
    layout = QFlowLayout()
    layout.setContentsMargins(margin, margin, margin, margin)
    # The layout would space hidden buttons too, so each brings a margin of its own.
    layout.setHorizontalSpacing(0)
    layout.setVerticalSpacing(0)
    for widget in widgets:
        widget.setProperty("flows", True)
        layout.addWidget(widget)
    return layout


def plain_tooltip(text: str) -> str:
    return f"<p style='white-space: pre-wrap'>{html.escape(text)}</p>"


def button(title: str, action: Callable[[], object]) -> QPushButton:
    made = QPushButton(title)
    made.clicked.connect(lambda: action())
    return made


def timer(parent: QObject, milliseconds: int, action: Callable[[], object], *, repeats: bool = False) -> QTimer:
    made = QTimer(parent, singleShot=not repeats, interval=milliseconds)
    made.timeout.connect(action)
    return made


def _box(
    direction: QBoxLayout.Direction, *items: QWidget | QLayout | None, margin: int = 0, spacing: int, stretch: int = -1
) -> QBoxLayout:
    """Lay items out in a line. None stands for free space, and `stretch` is the index of the item that grows."""
    layout = QBoxLayout(direction)
    layout.setContentsMargins(margin, margin, margin, margin)
    layout.setSpacing(spacing)
    for item in items:
        if item is None:
            layout.addStretch()
        elif isinstance(item, QLayout):
            layout.addLayout(item)
        else:
            layout.addWidget(item)
    layout.setStretch(stretch, 1)
    return layout


row = partial(_box, QBoxLayout.Direction.LeftToRight, spacing=6)
column = partial(_box, QBoxLayout.Direction.TopToBottom, spacing=0)


def form(fields: Mapping[str, QWidget]) -> QFormLayout:
    layout = QFormLayout()
    layout.setSpacing(8)
    for label, field in fields.items():
        layout.addRow(label, field)
        field.setAccessibleName(field.accessibleName() or label.replace("&", ""))
    return layout


def splitter(orientation: Qt.Orientation, *shares: tuple[QWidget, int]) -> QSplitter:
    made = QSplitter(orientation, childrenCollapsible=False, handleWidth=1)
    for widget, _ in shares:
        made.addWidget(widget)
    made.setSizes([share * 100 for _, share in shares])
    return made


def panel(layout: QLayout) -> QWidget:
    widget = QWidget()
    widget.setLayout(layout)
    return widget


@dataclass(frozen=True)
class Row:
    cells: tuple[str, ...]
    mark: Mark | None = None
    value: Any = None
    muted: bool = False


class RowsModel(QAbstractTableModel):
    def __init__(self, headers: Sequence[str], parent: QWidget) -> None:
        super().__init__(parent)
        self._headers = headers
        self.rows: list[Row] = []

    def set_rows(self, rows: list[Row]) -> None:
        self.beginResetModel()
        self.rows = rows
        self.endResetModel()

    def rowCount(self, parent: Index = _TOP) -> int:
        return 0 if parent.isValid() else len(self.rows)

    def columnCount(self, parent: Index = _TOP) -> int:
        return 0 if parent.isValid() else len(self._headers)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        is_title = role == Qt.ItemDataRole.DisplayRole and orientation == Qt.Orientation.Horizontal
        return self._headers[section] if is_title else None

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if not index.isValid():
            return None
        entry = self.rows[index.row()]
        if role == Qt.ItemDataRole.DisplayRole:
            return entry.cells[index.column()]
        if role == Qt.ItemDataRole.ToolTipRole:
            return plain_tooltip(entry.cells[index.column()])
        if role == Qt.ItemDataRole.DecorationRole and index.column() == 0 and entry.mark:
            return entry.mark.icon()
        return current_theme().colour("muted") if role == Qt.ItemDataRole.ForegroundRole and entry.muted else None


class Table(QTreeView):
    """Rows of text. When there are none, it says what to do next."""

    picked = Signal(object)  # by a click or the arrow keys
    entered = Signal(object)  # by Enter or a double click
    menu_wanted = Signal(QPoint)

    def __init__(self, name: str, headers: Sequence[str]) -> None:
        super().__init__(rootIsDecorated=False, uniformRowHeights=True, allColumnsShowFocus=True)
        self.setAccessibleName(name)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self._hint = ""
        self._refilling = False
        self._model = RowsModel(headers, self)
        self.setModel(self._model)
        self.clicked.connect(self._pick)
        self.activated.connect(self._enter)

    @property
    def rows(self) -> list[Row]:
        return self._model.rows

    @property
    def selected_values(self) -> list[Any]:
        return [self.rows[index.row()].value for index in self.selectionModel().selectedRows()]

    def set_rows(self, rows: list[Row], hint: str = "") -> None:
        self._hint = hint
        self.viewport().update()
        if rows == self.rows:
            return
        selected, scrolled = self.selected_values, self.verticalScrollBar().value()
        self._refilling = True
        self._model.set_rows(rows)
        self.select(selected[0] if selected else None)
        self._refilling = False
        for index in range(self._model.columnCount() - 1):
            needed = max(self.sizeHintForColumn(index), self.header().sectionSizeHint(index)) + 14
            self.setColumnWidth(index, min(needed, _WIDEST_COLUMN))
        self.verticalScrollBar().setValue(scrolled)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        self._pick(self.currentIndex())
        self.menu_wanted.emit(event.globalPos())

    def select(self, value: object) -> None:
        values = [entry.value for entry in self.rows]
        if value is not None and value in values:
            self.setCurrentIndex(self._model.index(values.index(value), 0))

    def currentChanged(self, current: Index, previous: Index) -> None:
        super().currentChanged(current, previous)
        if not self._refilling and previous.isValid():
            self._pick(current)

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if not self.rows:
            with QPainter(self.viewport()) as painter:
                painter.setPen(current_theme().colour("muted"))
                flags = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
                painter.drawText(self.viewport().rect().adjusted(12, 0, -12, 0), flags, self._hint)

    def _pick(self, index: Index) -> None:
        if index.isValid():
            self.picked.emit(self.rows[index.row()].value)

    def _enter(self, index: Index) -> None:
        self.entered.emit(self.rows[index.row()].value)


class HtmlView(QTextBrowser):
    def __init__(self, name: str) -> None:
        super().__init__(openLinks=False)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setAccessibleName(name)
        self.document().setDocumentMargin(12)
        self._html = ""

    def show_html(self, page: str) -> None:
        """Show a page. Showing the same one again keeps the reader's place."""
        if page != self._html:
            self._html = page
            self.setHtml(page)


class Holder(QWidget):
    """Shows one widget at a time, or a hint."""

    def __init__(self) -> None:
        super().__init__()
        self.content: QWidget | None = None
        self._layout = column()
        self.setLayout(self._layout)

    def hold(self, content: QWidget | str | Exception) -> None:
        if self.content:
            self.content.hide()
            self.content.deleteLater()
        if not isinstance(content, QWidget):
            content = plain_label(str(content), wrap=True)
            content.setAlignment(Qt.AlignmentFlag.AlignCenter)
            content.setMargin(16)
            content.setEnabled(False)
        self.content = content
        self._layout.addWidget(content, 1)
