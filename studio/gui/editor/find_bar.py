"""Find and replace in the current file."""

import re
from itertools import islice

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent, QTextCursor
from PySide6.QtWidgets import QWidget

from studio.errors import InputError
from studio.gui.editor.code_view import CodeView, on_screen, tinted
from studio.gui.editor.query_fields import QueryFields
from studio.gui.editor.tabs import EditorTabs
from studio.gui.widgets import button, column, panel, plain_label, row, timer
from studio.task.positions import code_points, utf16_length

_MOST_COUNTED, _MOST_TINTED = 10_000, 200


class FindBar(QWidget):
    def __init__(self, tabs: EditorTabs) -> None:
        super().__init__()
        self._tabs = tabs
        self.fields, self.count = QueryFields(self, "this file"), plain_label()
        self.count.setMinimumWidth(70)
        steps = [button("Previous", lambda: self.step(-1)), button("Next", self.step), button("Close", self.dismiss)]
        replacing = [button("Replace", self.replace), button("Replace All", self.replace_all)]
        self._replacing = panel(row(self.fields.replacement, *replacing))
        finding = row(self.fields.find, *self.fields.options, self.count, *steps)
        self.setLayout(column(finding, self._replacing, margin=4, spacing=4))
        self.setTabOrder(self.fields.find, self.fields.replacement)
        self.hide()
        self._recount = timer(self, 150, self._show_matches)
        self.fields.changed.connect(lambda: self.step(0))
        tabs.cursor_moved.connect(lambda: self._recount.start() if self.isVisible() else None)

    def begin(self, *, replacing: bool = False) -> None:
        self.show()
        self._replacing.setVisible(replacing)
        self.fields.begin(self._tabs.view.textCursor().selectedText() if self._tabs.view else "")
        self._show_matches()

    def dismiss(self) -> None:
        self.hide()
        for view in self._tabs.views:
            view.set_layer("matches", [])
        if self._tabs.view:
            self._tabs.view.setFocus()

    def step(self, direction: int = 1) -> None:
        """Go to the next or the previous match. With 0, the match that the selection starts at will do."""
        view, matches = self._tabs.view, self._matches()
        if view and matches:
            here = _selection_start(view)
            wanted = here + 1 if direction > 0 and view.textCursor().hasSelection() else here
            index = next((index for index, found in enumerate(matches) if found.start() >= wanted), len(matches))
            index = index - 1 if direction < 0 else index
            view.setTextCursor(_cursor_on(view, matches[index % len(matches)]))
        self._show_matches()

    def replace(self) -> None:
        editor = self._tabs.editor
        current = [found for found in self._matches() or () if editor and found.start() == _selection_start(editor)]
        try:
            if editor and current and editor.textCursor().hasSelection():
                editor.insertPlainText(self.fields.query.replacement(current[0], self.fields.replacement.text()).text)
            self.step(0)
        except InputError as error:
            self.count.setText(f"✗ {error}")

    def replace_all(self) -> None:
        try:
            if editor := self._tabs.editor:
                replaced = self.fields.query.replace_all(editor.exact_text(), self.fields.replacement.text())
                self._tabs.rewrite(replaced, "Replace All")
            self._show_matches()
        except InputError as error:
            self.count.setText(f"✗ {error}")

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self.dismiss()
        elif event.key() not in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            super().keyPressEvent(event)
        elif self.fields.replacement.hasFocus():
            self.replace()
        else:
            self.step(-1 if event.modifiers() & Qt.KeyboardModifier.ShiftModifier else 1)

    def _matches(self) -> list[re.Match[str]] | None:
        view = self._tabs.view
        try:
            return list(islice(self.fields.query.matches(on_screen(view.exact_text()) if view else ""), _MOST_COUNTED))
        except InputError as error:
            self.count.setText(f"✗ {error}")
            return None

    def _show_matches(self) -> None:
        view, matches = self._tabs.view, self._matches()
        if view is None or matches is None or self.isHidden():
            return
        here = _selection_start(view)
        index = sum(found.start() < here for found in matches)
        near = matches[max(index - _MOST_TINTED // 2, 0) :][:_MOST_TINTED]
        view.set_layer("matches", [(_cursor_on(view, found), tinted("caution", 0.3)) for found in near])
        self.count.setText(f"{min(index + 1, len(matches)):,} of {len(matches):,}" if self.fields.query.text else "")


def _selection_start(view: CodeView) -> int:
    return code_points("\n".join(view.text.lines), view.textCursor().selectionStart())


def _cursor_on(view: CodeView, found: re.Match[str]) -> QTextCursor:
    cursor = QTextCursor(view.document())
    cursor.setPosition(utf16_length(found.string[: found.start()]))
    cursor.setPosition(cursor.position() + utf16_length(found.group()), QTextCursor.MoveMode.KeepAnchor)
    return cursor
