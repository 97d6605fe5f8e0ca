"""An editable view of one file. It keeps no undo history of its own: the task has the only one."""

from bisect import bisect_left
from collections.abc import Callable

from PySide6.QtCore import QEvent, Qt, Signal
from PySide6.QtGui import QAction, QFocusEvent, QKeyEvent, QKeySequence, QMouseEvent, QTextCursor

from studio.editing.differences import line_after_change
from studio.editing.structure import INDENT, PAIRS, comments_toggled, indent_after, indentation, shifted
from studio.gui.editor.code_view import CodeView, on_screen
from studio.gui.editor.completion_list import CompletionList
from studio.gui.editor.symbol_input import SymbolInput
from studio.task.positions import utf16_length

_CONTROL = Qt.KeyboardModifier.ControlModifier


def _shared_length(old: str, new: str) -> int:
    return bisect_left(range(min(len(old), len(new))), True, key=lambda index: old[: index + 1] != new[: index + 1])


class TextEditor(CodeView):
    typed = Signal(str)
    character_typed = Signal(str)

    def __init__(self, path: str, text: str) -> None:
        super().__init__(path, text, read_only=False)
        self._text = text
        self.types_symbols = path.endswith(".lean")
        self.symbols, self.completions = SymbolInput(self), CompletionList(self)
        # Unlike `textChanged`, this comes before the cursor is told to have moved.
        self.document().contentsChange.connect(self._take_in_change)
        self.textChanged.connect(self._announce_change)
        self._is_announced = True

    @property
    def selected_lines(self) -> tuple[int, int]:
        cursor = self.textCursor()
        end = max(cursor.selectionStart(), cursor.selectionEnd() - 1)
        ends = (cursor.selectionStart(), end)
        first, last = (self.document().findBlock(position).blockNumber() + 1 for position in ends)
        return first, last

    def show_text(self, text: str, *, follow: bool = False) -> None:
        """Replace only what differs, so that the view stays where it is. With `follow`, the cursor goes there."""
        if text == self._text:
            return
        old, new = on_screen(self._text), on_screen(text)
        self._text = text
        self.take_in(text)
        head = _shared_length(old, new)
        tail = _shared_length(old[head:][::-1], new[head:][::-1])
        line, column, top = self.line, self.textCursor().positionInBlock(), self.top_line
        cursor = QTextCursor(self.document())
        cursor.setPosition(utf16_length(old[:head]))
        cursor.setPosition(utf16_length(old[: len(old) - tail]), QTextCursor.MoveMode.KeepAnchor)
        swallows_cursor = cursor.selectionStart() <= self.textCursor().position() <= cursor.selectionEnd()
        cursor.insertText(new[head : len(new) - tail])
        if follow:
            self.setTextCursor(cursor)
        elif swallows_cursor:
            moved = line_after_change(old, new, line)
            self.go_to_line(moved or line, column if moved else 0)
            self.scroll_to_line(top + (moved or line) - line)

    def toggle_comment(self) -> None:
        self._rewrite_lines(comments_toggled)

    def shift_lines(self, *, outwards: bool) -> None:
        self._rewrite_lines(lambda lines: shifted(lines, outwards))

    def go_to_bracket(self) -> None:
        if pair := self.bracket_pair():
            self.setTextCursor(self.cursor_at(pair[1]))

    def event(self, event: QEvent) -> bool:
        """Let the window's commands come before Qt's own keys, such as its undo."""
        if (
            event.type() == QEvent.Type.ShortcutOverride
            and isinstance(event, QKeyEvent)
            and event.modifiers() & _CONTROL
        ):
            pressed = QKeySequence(event.keyCombination())
            if any(pressed in action.shortcuts() for action in self.window().findChildren(QAction)):
                self.symbols.finish()
                event.ignore()
                return True
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if (self.types_symbols and self.symbols.take(event)) or self.completions.take(event):
            return
        key, cursor = event.key(), self.textCursor()
        line, column = self.place
        before, after = self.text.lines[line][:column], self.text.lines[line][column:]
        if key in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            code = self.text.code(line)[:column]
            cursor.insertText("\n" + (indent_after(code) if code.strip() else " " * indentation(before)))
            self.ensureCursorVisible()
        elif key == Qt.Key.Key_Tab and not cursor.hasSelection():
            cursor.insertText(INDENT)  # Lean refuses tabs
        elif key in (Qt.Key.Key_Tab, Qt.Key.Key_Backtab):
            self.shift_lines(outwards=key == Qt.Key.Key_Backtab)
        elif key == Qt.Key.Key_Home and not event.modifiers() and column != indentation(before + after):
            self.setTextCursor(self.cursor_at((line, indentation(before + after))))
        elif cursor.hasSelection() or not self._type_in_pair(event, before, after):
            super().keyPressEvent(event)
        if event.text() and event.text().isprintable():
            self.character_typed.emit(event.text())

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.symbols.finish()
        self.completions.hide()
        super().mousePressEvent(event)

    def focusOutEvent(self, event: QFocusEvent) -> None:
        self.completions.hide()
        super().focusOutEvent(event)

    def _type_in_pair(self, event: QKeyEvent, before: str, after: str) -> bool:
        """Type a bracket with its partner, which is later typed over or deleted with it."""
        typed, following = event.text(), after[:1]
        if typed in PAIRS and following in ("", " ", *PAIRS.values()):
            self.insertPlainText(typed + PAIRS[typed])
            self.moveCursor(QTextCursor.MoveOperation.PreviousCharacter)
        elif typed == following and typed in PAIRS.values() and self._closes_enough(typed):
            self.moveCursor(QTextCursor.MoveOperation.NextCharacter)
        elif event.key() == Qt.Key.Key_Backspace and following and PAIRS.get(before[-1:]) == following:
            self.textCursor().deleteChar()
            return False
        else:
            return False
        return True

    def _closes_enough(self, closer: str) -> bool:
        line = self.text.lines[self.place[0]]
        return line.count(closer) >= sum(line.count(opener) for opener in PAIRS if PAIRS[opener] == closer)

    def _rewrite_lines(self, rewrite: Callable[[list[str]], list[str]]) -> None:
        first, last = self.selected_lines
        old, had_selection = list(self.text.lines[first - 1 : last]), self.textCursor().hasSelection()
        new, column = rewrite(old), self.textCursor().positionInBlock()
        self.cursor_at((first - 1, 0), (last - 1, utf16_length(old[-1]))).insertText("\n".join(new))
        if had_selection:
            self.setTextCursor(self.cursor_at((first - 1, 0), (last - 1, utf16_length(new[-1]))))
        else:
            self.setTextCursor(self.cursor_at((first - 1, max(column + len(new[0]) - len(old[0]), 0))))

    def _take_in_change(self) -> None:
        if (text := self.exact_text()) != self._text:
            self._text, self._is_announced = text, False
            self.take_in(text)

    def _announce_change(self) -> None:
        if not self._is_announced:
            self._is_announced = True
            self.typed.emit(self._text)
