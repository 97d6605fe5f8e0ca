"""Choose from a list by typing a few letters: the command palette, and quick open."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QApplication, QFrame, QLineEdit, QWidget
from shiboken6 import isValid

from studio.editing.fuzzy import best_first
from studio.gui.theme import Mark
from studio.gui.widgets import Row, Table, column

_SIZE = (600, 380)
_MOST_LISTED = 200
_LIST_KEYS = (Qt.Key.Key_Up, Qt.Key.Key_Down, Qt.Key.Key_PageUp, Qt.Key.Key_PageDown)


@dataclass(frozen=True)
class Choice:
    title: str
    note: str
    run: Callable[[], object]
    mark: Mark | None = None


class Picker(QFrame):
    """A list that lies over the window, and goes when it loses the focus."""

    def __init__(self, window: QWidget) -> None:
        super().__init__(window)
        self.setObjectName("picker")
        self._choices: Sequence[Choice] = ()
        self._came_from: QWidget | None = None
        self.field, self.table = QLineEdit(), Table("Choices", ["Name", "Note"])
        self.field.setAccessibleName("What to look for")
        self.table.setHeaderHidden(True)
        self.table.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setLayout(column(self.field, self.table, margin=6, spacing=6))
        self.hide()
        self.field.textChanged.connect(self._list)
        self.table.clicked.connect(self._run)
        application = QApplication.instance()
        assert isinstance(application, QApplication)
        application.focusChanged.connect(self._follow_focus)

    def ask(self, hint: str, choices: Sequence[Choice]) -> None:
        window = self.window()
        if self.isHidden():
            self._came_from = window.focusWidget()
        self._choices = choices
        self.field.setPlaceholderText(hint)
        self.field.clear()
        self.resize(*_SIZE)
        self.move(QPoint((window.width() - self.width()) // 2, 60))
        self.show()
        self.raise_()
        self._list()
        self.field.setFocus()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in _LIST_KEYS:
            self.table.keyPressEvent(event)
        elif event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self._run()
        elif event.key() == Qt.Key.Key_Escape:
            self._leave()

    def _list(self) -> None:
        found = best_first(self.field.text(), self._choices, lambda choice: choice.title)[:_MOST_LISTED]
        self.table.set_rows([Row((match.title, match.note), match.mark, match) for match in found], "Nothing matches.")
        self.table.setColumnWidth(0, _SIZE[0] * 6 // 10)
        self.table.select(found[0] if found else None)
        self.table.scrollToTop()

    def _follow_focus(self, _: QWidget | None, now: QWidget | None) -> None:
        if now is not None and now is not self.field:
            self.hide()

    def _leave(self) -> None:
        if self._came_from is not None and isValid(self._came_from):
            self._came_from.setFocus()
        self.hide()

    def _run(self) -> None:
        chosen = self.table.selected_values
        self._leave()
        for choice in chosen:
            choice.run()
