"""A one-line field for Lean, in which `\\to` becomes `→` as it does in the editor."""

from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QFocusEvent, QKeyEvent, QMouseEvent
from PySide6.QtWidgets import QLineEdit

from studio.editing.line_states import LineStates
from studio.editing.symbols import CURSOR, STRING_ESCAPES, can_continue, expansion, is_final
from studio.gui.editor.symbol_input import MODIFIER_KEYS
from studio.task.positions import code_points, utf16_length
from studio.task.tokens import Kind


class SymbolField(QLineEdit):
    takes_symbols = True
    _typed: str | None = None  # what follows the backslash, while an abbreviation is being typed

    def event(self, event: QEvent) -> bool:
        """Keys are taken here, since Tab would move the focus before `keyPressEvent` saw it."""
        is_press = self.takes_symbols and event.type() == QEvent.Type.KeyPress
        if is_press and isinstance(event, QKeyEvent) and self._take(event):
            return True
        if isinstance(event, QFocusEvent | QMouseEvent) and event.type() != QEvent.Type.MouseMove:
            self._finish()
        return super().event(event)

    def _take(self, event: QKeyEvent) -> bool:
        """Handle a key, and say whether it was used up."""
        character = event.text() if event.text().isprintable() else ""
        if self._typed is not None and event.key() not in MODIFIER_KEYS and self._continue(event.key(), character):
            return True
        if character == "\\":
            self.insert(character)
            self._typed = ""
        return character == "\\"

    def _continue(self, key: int, character: str) -> bool:
        typed = self._typed or ""
        if key == Qt.Key.Key_Escape or (character and not typed and character in STRING_ESCAPES and self._in_string()):
            self._typed = None
            self.insert(character)
        elif key == Qt.Key.Key_Backspace:
            self._typed = typed[:-1] if typed else None
            self.backspace()
        elif character and can_continue(typed + character):
            self._typed = typed + character
            self.insert(character)
            if is_final(self._typed):
                self._finish()
        else:
            self._finish()
            return key == Qt.Key.Key_Tab
        return True

    def _finish(self) -> None:
        typed, self._typed = self._typed, None
        if typed and self._before_cursor().endswith(f"\\{typed}") and (symbol := expansion(typed)):
            length = utf16_length(typed) + 1
            self.setSelection(self.cursorPosition() - length, length)
            self.insert(symbol.replace(CURSOR, ""))
            if CURSOR in symbol:
                self.cursorBackward(False)

    def _before_cursor(self) -> str:
        return self.text()[: code_points(self.text(), self.cursorPosition())]

    def _in_string(self) -> bool:
        states = LineStates()
        states.update(self.text())
        return states.kind_at(0, len(self._before_cursor())) is Kind.STRING
