"""The list of completions under the cursor. The editor keeps the focus, and passes it the keys that it needs."""

import re
from collections.abc import Sequence
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent, QTextCursor
from PySide6.QtWidgets import QFrame, QListWidget

from studio.editing.fuzzy import best_first
from studio.gui.editor.code_view import CodeView
from studio.gui.widgets import column, plain_label
from studio.lean.lsp import Range
from studio.task.positions import utf16_length

_MOST_LISTED, _ROWS, _WIDTH = 100, 8, 420
_WORD_BEFORE = re.compile(r"[\w'!?]*$")
_STEPS: dict[int, int] = {Qt.Key.Key_Down: 1, Qt.Key.Key_Up: -1, Qt.Key.Key_PageDown: _ROWS, Qt.Key.Key_PageUp: -_ROWS}


class CompletionList(QFrame):
    highlighted = Signal(object)

    def __init__(self, view: CodeView) -> None:
        super().__init__(view, frameShape=QFrame.Shape.Box)
        self._view = view
        self._offered: Sequence[dict[str, Any]] = ()
        self.listed: list[dict[str, Any]] = []
        self._start = 0
        self.choices, self.detail = QListWidget(), plain_label(wrap=True)
        self.choices.setAccessibleName("Completions")
        self.choices.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.choices.setFrameShape(QFrame.Shape.NoFrame)
        self.choices.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.detail.setMargin(4)
        self.detail.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.setAutoFillBackground(True)
        self.setLayout(column(self.choices, self.detail))
        self.hide()
        self.choices.currentRowChanged.connect(self._highlight)
        self.choices.itemClicked.connect(self._accept)
        view.cursorPositionChanged.connect(self._narrow)

    @property
    def word(self) -> str:
        """What has been typed of the last part of a name."""
        found = _WORD_BEFORE.search(self._view.textCursor().block().text()[: self._view.place[1]][-200:])
        return found.group() if found else ""

    @property
    def word_start(self) -> int:
        return self._view.textCursor().position() - utf16_length(self.word)

    def offer(self, items: Sequence[dict[str, Any]]) -> None:
        self._offered, self._start = items, self.word_start
        self.show()
        self._narrow()

    def take(self, event: QKeyEvent) -> bool:
        """Handle a key, and say whether it was used up."""
        if self.isHidden():
            return False
        if event.key() in _STEPS:
            wanted = self.choices.currentRow() + _STEPS[event.key()]
            self.choices.setCurrentRow(max(0, min(wanted, len(self.listed) - 1)))
        elif event.key() in (Qt.Key.Key_Tab, Qt.Key.Key_Return, Qt.Key.Key_Enter):
            # Enter after a word that is complete already is meant as a new line.
            is_complete = self.listed[self.choices.currentRow()]["label"] == self.word
            self._accept()
            return not is_complete or event.key() == Qt.Key.Key_Tab
        elif event.key() == Qt.Key.Key_Escape:
            self.hide()
        else:
            return False
        return True

    def _narrow(self) -> None:
        if self.isHidden():
            return
        is_same_word = self.word_start == self._start
        offered = self._offered if is_same_word else []
        self.listed = best_first(self.word, offered, lambda item: item["label"])[:_MOST_LISTED]
        self.choices.clear()
        self.choices.addItems([item["label"] for item in self.listed])
        self.choices.setCurrentRow(0)
        self.setVisible(bool(self.listed))
        self._place()

    def _place(self) -> None:
        view, line = self._view, self._view.fontMetrics().height()
        self.detail.setFixedHeight(2 * line + 8)
        rows_height = min(len(self.listed), _ROWS) * max(self.choices.sizeHintForRow(0), line)
        height = min(rows_height + 2 * line + 12, view.height())
        at, width = view.cursorRect().translated(view.viewport().pos()), min(_WIDTH, view.width())
        top = at.bottom() + 2 if at.bottom() + height < view.height() else max(at.top() - height - 2, 0)
        self.setGeometry(min(at.left(), view.width() - width), top, width, height)

    def _highlight(self, row: int) -> None:
        self.detail.clear()
        if 0 <= row < len(self.listed):
            self.highlighted.emit(self.listed[row])

    def _accept(self) -> None:
        item, cursor = self.listed[self.choices.currentRow()], self._view.textCursor()
        self.hide()
        edit = item.get("textEdit") or {}
        span = edit.get("insert") or edit.get("range")
        start = self._view.cursor_at(Range.of(span).start).position() if span else self._start
        cursor.setPosition(start, QTextCursor.MoveMode.KeepAnchor)
        cursor.insertText(edit.get("newText") or item["label"])
