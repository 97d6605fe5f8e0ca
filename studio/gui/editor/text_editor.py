"""An editable view of one file. It keeps no undo history of its own: the task has the only one."""

from PySide6.QtCore import QEvent, Qt, Signal
from PySide6.QtGui import QContextMenuEvent, QKeyEvent, QKeySequence, QTextCursor
from PySide6.QtWidgets import QMenu

from studio.gui.editor.code_view import CodeView, on_screen
from studio.gui.editor.highlighter import utf16_length

_INDENT = "  "
_WINDOW_KEYS = (QKeySequence.StandardKey.Undo, QKeySequence.StandardKey.Redo)


def _shared_length(old: str, new: str) -> int:
    return next((index for index, (a, b) in enumerate(zip(old, new, strict=False)) if a != b), min(len(old), len(new)))


class TextEditor(CodeView):
    typed = Signal(str)
    menu_opening = Signal(QMenu)

    def __init__(self, path: str, text: str) -> None:
        super().__init__(path, text, read_only=False)
        self._text = text
        self.textChanged.connect(self._on_text_changed)

    @property
    def selected_lines(self) -> tuple[int, int]:
        cursor = self.textCursor()
        end = max(cursor.selectionStart(), cursor.selectionEnd() - 1)
        first, last = (
            self.document().findBlock(position).blockNumber() + 1 for position in (cursor.selectionStart(), end)
        )
        return first, last

    def show_text(self, text: str, *, follow: bool = False) -> None:
        """Replace only what differs, so that the view stays where it is. With `follow`, the cursor goes there."""
        if text == self._text:
            return
        old, new = on_screen(self._text), on_screen(text)
        self._text = text
        head = _shared_length(old, new)
        tail = _shared_length(old[head:][::-1], new[head:][::-1])
        line, scrolled = self.line, self.verticalScrollBar().value()
        cursor = QTextCursor(self.document())
        cursor.setPosition(utf16_length(old[:head]))
        cursor.setPosition(utf16_length(old[: len(old) - tail]), QTextCursor.MoveMode.KeepAnchor)
        swallows_cursor = cursor.selectionStart() <= self.textCursor().position() <= cursor.selectionEnd()
        cursor.insertText(new[head : len(new) - tail])
        if follow:
            self.setTextCursor(cursor)
        elif swallows_cursor:
            self.go_to_line(line)
            self.verticalScrollBar().setValue(scrolled)
        self.find_regions(text)

    def event(self, event: QEvent) -> bool:
        is_shortcut = event.type() == QEvent.Type.ShortcutOverride
        if is_shortcut and isinstance(event, QKeyEvent) and any(map(event.matches, _WINDOW_KEYS)):
            event.ignore()
            return True
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        cursor = self.textCursor()
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            line = cursor.block().text()[: cursor.positionInBlock()]
            cursor.insertText("\n" + line[: len(line) - len(line.lstrip(" "))])
            self.ensureCursorVisible()
        elif event.key() == Qt.Key.Key_Tab and not cursor.hasSelection():
            cursor.insertText(_INDENT)  # Lean refuses tabs
        elif event.key() != Qt.Key.Key_Tab:
            super().keyPressEvent(event)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        if not self.textCursor().hasSelection():
            self.setTextCursor(self.cursorForPosition(event.pos()))
        menu = self.createStandardContextMenu()
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        for action in menu.actions():
            if action.objectName() in ("edit-undo", "edit-redo"):
                menu.removeAction(action)
        self.menu_opening.emit(menu)
        menu.popup(event.globalPos())

    def _on_text_changed(self) -> None:
        text = self.exact_text()
        if text != self._text:
            self._text = text
            self.find_regions(text)
            self.typed.emit(text)
