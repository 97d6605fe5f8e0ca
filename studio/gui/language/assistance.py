"""What the curator asks of the language server: hovers, completions, definitions and references."""

from collections.abc import Callable
from functools import partial
from operator import attrgetter
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, QPoint, Signal
from PySide6.QtGui import QTextCursor
from PySide6.QtWidgets import QToolTip

from studio.editing.search import Hit
from studio.editing.symbols import ways_to_type
from studio.errors import StudioError
from studio.gui.controller import Controller
from studio.gui.editor.tabs import EditorTabs
from studio.gui.editor.text_editor import TextEditor
from studio.gui.language.overlay import messages_of
from studio.gui.language.service import LanguageService
from studio.gui.rich_text import code, lean_doc, prose
from studio.gui.widgets import timer
from studio.lean.lsp import Location, Position, locations
from studio.task.positions import code_points

_COMPLETE_AFTER_LETTERS = 3
_COMPLETE_AFTER_MS = 250
_LONGEST_HOVER = 1500
_CHANGED = 2
_IN_ORDER = attrgetter("file", "line", "column")


def position_of(cursor: QTextCursor) -> Position:
    return Position(cursor.blockNumber(), cursor.positionInBlock())


class Assistance(QObject):
    references_found = Signal(str, object)

    def __init__(self, controller: Controller, service: LanguageService, tabs: EditorTabs) -> None:
        super().__init__(tabs)
        self.completes_by_itself = True
        self.hover_text = ""
        self._controller = controller
        self._service = service
        self._tabs = tabs
        self._trail: list[tuple[str, Position]] = []  # where each jump started
        self._latest: dict[str, int] = {}
        self._timer = timer(self, _COMPLETE_AFTER_MS, self._complete_by_itself)
        tabs.editor_added.connect(self._follow)
        tabs.cursor_moved.connect(self._timer.stop)
        controller.opened.connect(self._trail.clear)

    def is_available(self) -> bool:
        return self._tabs.editor is not None and self._tabs.editor.path in self._service.files

    def can_go_back(self) -> bool:
        return bool(self._trail)

    def hover(self, point: QPoint | None = None) -> None:
        """Explain what is under the mouse, or else at the cursor."""
        editor = self._tabs.editor
        if editor is None:
            return
        cursor = editor.cursorForPosition(point) if point else editor.textCursor()
        if point and editor.cursorRect(cursor).x() > point.x() and not cursor.atBlockStart():
            cursor.movePosition(QTextCursor.MoveOperation.PreviousCharacter)
        at, line = position_of(cursor), cursor.block().text()
        symbol = line[code_points(line, at.character) :][:1]
        messages = messages_of(self._service, editor.path)
        said = [message.text for message in messages if message.range.start <= at <= message.range.end]
        said = said if symbol else [note.detail for note in editor.notes.at(at.line + 1)]
        ways = " or ".join(f"`{way}`" for way in ways_to_type(symbol)[:4])
        typing = prose(f"Type {symbol} as {ways}.") if ways else ""
        known = "".join(code(text[:_LONGEST_HOVER]) for text in said) + typing
        where = editor.viewport().mapToGlobal(editor.cursorRect(cursor).bottomLeft())

        def show(reply: Any) -> None:
            self.hover_text = known + (lean_doc(reply["contents"]["value"][:_LONGEST_HOVER]) if reply else "")
            QToolTip.showText(where, self.hover_text, self._tabs)

        show(None)
        if symbol:
            self._ask("textDocument/hover", at, show)

    def complete(self) -> None:
        if editor := self._tabs.editor:
            path, start = editor.path, editor.completions.word_start

            def offer(reply: Any) -> None:
                now = self._tabs.editor
                if reply and now and now.path == path and now.completions.word_start == start:
                    now.completions.offer(reply["items"])

            self._ask("textDocument/completion", position_of(editor.textCursor()), offer)

    def go_to_definition(self) -> None:
        def go(reply: Any) -> None:
            if not (found := locations(reply)):
                raise StudioError("Lean knows no definition of what is at the cursor.")
            self.go_to(self._name_of(found[0].file), found[0].range.start)

        if editor := self._tabs.editor:
            self._ask("textDocument/definition", position_of(editor.textCursor()), go)

    def find_references(self) -> None:
        """List the uses of a name. Every file is built first, since the server reads references from what was built."""
        editor, service = self._tabs.editor, self._service
        if editor is None:
            return
        at, word = position_of(editor.textCursor()), editor.textCursor()
        word.select(QTextCursor.SelectionType.WordUnderCursor)
        title = word.selectedText()

        def ask() -> None:
            if service.connection and service.mirror:
                changes = [{"uri": index.as_uri(), "type": _CHANGED} for index in service.mirror.indexes]
                service.connection.notify("workspace/didChangeWatchedFiles", {"changes": changes})
            self._ask("textDocument/references", at, show, context={"includeDeclaration": True})

        def show(reply: Any) -> None:
            self.references_found.emit(title, sorted(filter(None, map(self._hit, locations(reply))), key=_IN_ORDER))

        service.sync(everything=True, then=ask)

    def go_to(self, name: str, at: Position) -> None:
        """Go to a place. `name` is a path in the task, or the whole path of a library's file."""
        if view := self._tabs.view:
            self._trail.append((view.path, position_of(view.textCursor())))
        self._show(name, at)

    def go_back(self) -> None:
        if self._trail:
            self._show(*self._trail.pop())

    def _show(self, name: str, at: Position) -> None:
        view = self._tabs.open_for_reading(Path(name)) if Path(name).is_absolute() else self._tabs.open_file(name)
        if view:
            view.go_to_line(at.line + 1, at.character)

    def _name_of(self, file: Path) -> str:
        return (self._service.mirror and self._service.mirror.path_of(file)) or str(file)

    def _hit(self, location: Location) -> Hit | None:
        """Turn a use into a hit, if it is in the task: a core name has thousands in Lean itself."""
        task, path, (start, end) = self._controller.task, self._name_of(location.file), location.range
        if task is None or path not in task.documents:
            return None
        line = "".join(task.text(path).split("\n")[start.line : start.line + 1])
        column = code_points(line, start.character)
        return Hit(path, start.line + 1, column, max(code_points(line, end.character) - column, 0), line.strip())

    def _ask(self, method: str, at: Position, on_result: Callable[[Any], object], **more: Any) -> None:
        """Ask the server about a place. Only the latest request of each kind is answered."""

        def guarded(reply: Any) -> None:
            self._controller.attempt(lambda: on_result(reply))

        self._service.cancel(self._latest.get(method, 0))
        if editor := self._tabs.editor:
            self._latest[method] = self._service.request_at(editor.path, method, at, guarded, **more)

    def _follow(self, editor: TextEditor) -> None:
        editor.hovered.connect(self.hover)
        editor.definition_wanted.connect(self.go_to_definition)
        editor.character_typed.connect(self._on_character)
        editor.completions.highlighted.connect(partial(self._describe, editor.path))

    def _on_character(self) -> None:
        if self.completes_by_itself:
            self._timer.start()

    def _complete_by_itself(self) -> None:
        editor = self._tabs.editor
        if editor is None or editor.symbols.is_pending or editor.text.kind_at(*editor.place):
            return
        line, column = editor.place
        word = editor.completions.word
        follows_dot = editor.text.lines[line][: column - len(word)].endswith(".")
        if follows_dot or (len(word) >= _COMPLETE_AFTER_LETTERS and not word[0].isdigit()):
            self.complete()

    def _describe(self, path: str, item: dict[str, Any]) -> None:
        def show(reply: Any) -> None:
            if reply and (editor := self._tabs.editor) and editor.path == path:
                editor.completions.detail.setText(" ".join((reply.get("detail") or "").split()))

        if connection := self._service.connection:
            connection.cancel(self._latest.get("resolve", 0))
            self._latest["resolve"] = connection.request("completionItem/resolve", item, show)
