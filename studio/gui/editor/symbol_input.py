"""Turns `\\to` into `→` as it is typed."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent, QTextCharFormat, QTextCursor

from studio.editing.symbols import CURSOR, STRING_ESCAPES, can_continue, expansion, is_final
from studio.gui.editor.code_view import CodeView
from studio.task.tokens import Kind

MODIFIER_KEYS = (Qt.Key.Key_Shift, Qt.Key.Key_AltGr, Qt.Key.Key_Alt, Qt.Key.Key_CapsLock)


class SymbolInput:
    def __init__(self, view: CodeView) -> None:
        self._view = view
        self._pending: QTextCursor | None = None  # it selects the backslash and what follows

    @property
    def is_pending(self) -> bool:
        return self._pending is not None

    def take(self, event: QKeyEvent) -> bool:
        """Handle a key, and say whether it was used up."""
        character = event.text() if event.text().isprintable() else ""
        if self._pending is not None and event.key() not in MODIFIER_KEYS and self._continue(event.key(), character):
            return True
        if character == "\\":
            self._view.insertPlainText(character)
            self._extend_from(self._view.textCursor().position() - 1)
        return character == "\\"

    def finish(self) -> None:
        pending = self._pending
        self._extend_from(None)
        if (
            pending is not None
            and pending.selectedText().startswith("\\")
            and (symbol := expansion(pending.selectedText()[1:]))
        ):
            is_at_end = self._view.textCursor().position() == pending.position()
            pending.insertText(symbol.replace(CURSOR, ""))
            if is_at_end and CURSOR in symbol:
                self._view.moveCursor(QTextCursor.MoveOperation.PreviousCharacter)

    def _continue(self, key: int, character: str) -> bool:
        assert self._pending is not None
        start, typed = self._pending.selectionStart(), self._pending.selectedText()[1:]
        if self._view.textCursor().position() != self._pending.position():
            self.finish()
            return False
        is_escape = character and not typed and character in STRING_ESCAPES and self._in_string()
        if is_escape or key == Qt.Key.Key_Escape:
            self._extend_from(None)
            self._view.insertPlainText(character)
        elif key == Qt.Key.Key_Backspace:
            self._view.textCursor().deletePreviousChar()
            self._extend_from(start if typed else None)
        elif character and can_continue(typed + character):
            self._view.insertPlainText(character)
            self._extend_from(start)
            if is_final(typed + character):
                self.finish()
        else:
            self.finish()
            return key == Qt.Key.Key_Tab
        return True

    def _in_string(self) -> bool:
        return self._view.text.kind_at(*self._view.place) is Kind.STRING

    def _extend_from(self, start: int | None) -> None:
        self._pending, underlined = None, QTextCharFormat()
        underlined.setFontUnderline(True)
        if start is not None:
            self._pending = QTextCursor(self._view.document())
            self._pending.setPosition(start)
            self._pending.setPosition(self._view.textCursor().position(), QTextCursor.MoveMode.KeepAnchor)
        self._view.set_layer("symbol", [] if self._pending is None else [(self._pending, underlined)])
