"""Folds. A fold is no more than hidden lines after a visible one, so edits cannot leave it out of date."""

from PySide6.QtGui import QTextBlock, QTextCursor
from PySide6.QtWidgets import QPlainTextEdit

from studio.editing.line_states import LineStates
from studio.editing.structure import fold_end

_FURTHEST_HEADER = 500


class Folding:
    def __init__(self, view: QPlainTextEdit, text: LineStates) -> None:
        self._view = view
        self._text = text
        view.cursorPositionChanged.connect(self._reveal_cursor)

    @staticmethod
    def is_folded(block: QTextBlock) -> bool:
        return block.next().isValid() and not block.next().isVisible()

    def toggle(self, block: QTextBlock) -> None:
        if self.is_folded(block):
            self.unfold(block)
        elif (last := fold_end(self._text, block.blockNumber())) is not None:
            if block.blockNumber() < self._view.textCursor().blockNumber() <= last:
                self._view.setTextCursor(QTextCursor(block))
            self._show(block, last, visible=False)

    def fold_around(self, block: QTextBlock) -> None:
        line = block.blockNumber()
        for header in range(line, max(line - _FURTHEST_HEADER, -1), -1):
            candidate = self._view.document().findBlockByNumber(header)
            if candidate.isVisible() and not self.is_folded(candidate) and (fold_end(self._text, header) or -1) >= line:
                self.toggle(candidate)
                return

    def unfold(self, block: QTextBlock) -> None:
        last = block
        while self.is_folded(last):
            last = last.next()
        self._show(block, last.blockNumber(), visible=True)

    def unfold_all(self) -> None:
        self._show(self._view.document().firstBlock(), self._view.blockCount() - 1, visible=True)

    def _show(self, header: QTextBlock, last: int, *, visible: bool) -> None:
        block = header
        while block.blockNumber() < last and block.next().isValid():
            block = block.next()
            block.setVisible(visible)
        if block != header:
            length = block.position() + block.length() - header.position()
            self._view.document().markContentsDirty(header.position(), length)
            self._view.viewport().update()

    def _reveal_cursor(self) -> None:
        block = self._view.textCursor().block()
        if not block.isVisible():
            while not block.isVisible() and block.previous().isValid():
                block = block.previous()
            block.setVisible(True)
            self.unfold(block)
