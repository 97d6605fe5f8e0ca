"""Edits that Lean offers: code actions, and the suggestions in its messages."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMenu
from shiboken6 import isValid

from studio.errors import StudioError
from studio.gui.controller import Controller
from studio.gui.editor.tabs import EditorTabs
from studio.gui.language.service import LanguageService
from studio.lean.lsp import FileEdit, Position, Range
from studio.task.positions import utf16_length

if TYPE_CHECKING:
    from studio.lean.client.queries import CodeAction

_MOST_LISTED, _LONGEST_TITLE = 12, 70


class CodeActions:
    def __init__(self, controller: Controller, service: LanguageService, tabs: EditorTabs) -> None:
        self._controller, self._service, self._tabs = controller, service, tabs

    def pop_up(self) -> None:
        """Offer the actions at the cursor in a menu of their own. It opens at once, as Lean may be busy."""
        if editor := self._tabs.editor:
            menu = QMenu(editor)
            menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
            menu.setAccessibleName("Code actions")
            waiting = menu.addAction("Asking Lean…")
            waiting.setEnabled(False)

            def show(actions: "list[CodeAction]") -> None:
                waiting.setText("Lean has no code action here")
                if actions:
                    menu.removeAction(waiting)
                    menu.setActiveAction(menu.actions()[0])

            menu.popup(editor.viewport().mapToGlobal(editor.cursorRect().bottomLeft()))
            self.add_to(menu, show)

    def add_to(self, menu: QMenu, then: "Callable[[list[CodeAction]], object]" = lambda actions: None) -> None:
        """Add the actions at the cursor when they come. They go last, so that the other items keep their places."""

        def add(actions: "list[CodeAction]") -> None:
            if not isValid(menu):
                return
            if actions and len(menu.actions()) > 1:
                menu.addSeparator()
            for action in actions[:_MOST_LISTED]:
                menu.addAction(_shortened(action.title).replace("&", "&&"), partial(self._run, action))
            then(actions)
            room = menu.screen().availableGeometry()
            menu.move(min(menu.x(), room.right() - menu.width()), min(menu.y(), room.bottom() - menu.height()))

        if (editor := self._tabs.editor) and (queries := self._service.queries):
            cursor = editor.textCursor()
            ends = (cursor.selectionStart(), cursor.selectionEnd())
            blocks = [(editor.document().findBlock(end), end) for end in ends]
            span = Range(*(Position(block.blockNumber(), end - block.position()) for block, end in blocks))
            queries.code_actions(editor.path, span, add)

    def apply(self, edit: FileEdit, label: str = "Apply Suggestion") -> None:
        """Make an edit as one undo step, and put the cursor after it."""
        self._controller.attempt(partial(self._apply, edit, label))

    def _apply(self, edit: FileEdit, label: str) -> None:
        file = self._service.files.get(edit.name)
        if file is None or file.version != edit.version:
            raise StudioError("The file has changed since Lean suggested this. Wait for Lean, and choose it again.")
        if not edit.replacements:
            raise StudioError("Lean gave no edit of this file for that action.")
        if editor := self._tabs.open_file(edit.name):
            text, end = edit.applied_to(file.text)
            self._tabs.rewrite(text, label)
            cursor = editor.textCursor()
            cursor.setPosition(utf16_length(text[:end]))
            editor.setTextCursor(cursor)

    def _run(self, action: "CodeAction") -> None:
        if queries := self._service.queries:
            queries.resolve(action, partial(self.apply, label="Code Action"))


def _shortened(title: str) -> str:
    line = " ".join(title.split())
    return line if len(line) <= _LONGEST_TITLE else f"{line[:_LONGEST_TITLE]}…"
