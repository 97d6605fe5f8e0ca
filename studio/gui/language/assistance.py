"""What the curator asks of the language server: hovers, completions, definitions and references."""

from functools import partial
from operator import attrgetter
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, QPoint, QRect, Signal
from PySide6.QtGui import QTextCursor
from PySide6.QtWidgets import QWidget

from studio.editing.search import Hit
from studio.editing.symbols import ways_to_type
from studio.errors import StudioError
from studio.gui.controller import Controller
from studio.gui.editor.code_view import CodeView
from studio.gui.editor.tabs import EditorTabs
from studio.gui.editor.text_editor import TextEditor
from studio.gui.infoview.term_view import TermView
from studio.gui.language.code_actions import CodeActions
from studio.gui.language.hover_card import HoverCard
from studio.gui.language.markdown import markdown_html
from studio.gui.language.service import LanguageService
from studio.gui.rich_text import code, prose
from studio.gui.widgets import timer
from studio.lean.client.passage import Subterm
from studio.lean.lsp import Location, Position, is_library
from studio.task.positions import code_points

_COMPLETE_AFTER_LETTERS = 3
_COMPLETE_AFTER_MS = 250
_LONGEST_MESSAGE = 1500
_IN_ORDER = attrgetter("file", "line", "column")


def position_of(cursor: QTextCursor) -> Position:
    return Position(cursor.blockNumber(), cursor.positionInBlock())


class Assistance(QObject):
    references_found = Signal(str, object)

    def __init__(self, controller: Controller, service: LanguageService, tabs: EditorTabs) -> None:
        super().__init__(tabs)
        self.completes_by_itself = True
        self.card, self.code_actions = HoverCard(), CodeActions(controller, service, tabs)
        self._controller = controller
        self._service = service
        self._tabs = tabs
        self._trail: list[tuple[str, Position]] = []  # where each jump started
        self._timer = timer(self, _COMPLETE_AFTER_MS, self._complete_by_itself)
        tabs.view_added.connect(self._follow)
        tabs.currentChanged.connect(self.card.dismiss)
        tabs.cursor_moved.connect(self._timer.stop)
        controller.opened.connect(self._trail.clear)

    def serve(self, goals: TermView) -> None:
        """Give the infoview's terms and suggestions the same help as the editor's."""
        goals.explanation_wanted.connect(partial(self._explain_subterm, goals.viewport()))
        goals.definition_wanted.connect(lambda subterm: subterm.definitions(self._go_to_first))
        goals.edit_chosen.connect(self.code_actions.apply)

    def is_available(self) -> bool:
        return self._tabs.view is not None and self._tabs.view.path in self._service.files

    def can_go_back(self) -> bool:
        return bool(self._trail)

    def hover(self) -> None:
        """Explain what is at the cursor."""
        if view := self._tabs.view:
            self._explain(view, view.textCursor(), view.cursorRect(), by_mouse=False)

    def complete(self) -> None:
        if (editor := self._tabs.editor) and (queries := self._service.queries):
            start = editor.completions.word_start

            def offer(items: list[dict[str, Any]]) -> None:
                if self._tabs.editor is editor and editor.completions.word_start == start:
                    editor.completions.offer(items)

            queries.completions(editor.path, position_of(editor.textCursor()), offer)

    def go_to_definition(self) -> None:
        if (view := self._tabs.view) and (queries := self._service.queries):
            queries.definitions(view.path, position_of(view.textCursor()), self._go_to_first)

    def find_references(self) -> None:
        """List the uses of a name. Every file is built first, since the server reads references from what was built."""
        editor, service = self._tabs.editor, self._service
        if editor is None:
            return
        path, at, word = editor.path, position_of(editor.textCursor()), editor.textCursor()
        word.select(QTextCursor.SelectionType.WordUnderCursor)
        title = word.selectedText()

        def show(found: list[Location]) -> None:
            self.references_found.emit(title, sorted(filter(None, map(self._hit, found)), key=_IN_ORDER))

        def ask() -> None:
            if service.queries:
                service.queries.references(path, at, show)

        service.sync(everything=True, then=ask)

    def go_to(self, name: str, at: Position) -> None:
        """Go to a place. `name` is a path in the task, or the whole path of a library's file."""
        if view := self._tabs.view:
            self._trail.append((view.path, position_of(view.textCursor())))
        self._show(name, at)

    def go_back(self) -> None:
        if self._trail:
            self._show(*self._trail.pop())

    def _go_to_first(self, found: list[Location]) -> None:
        if found:
            self._controller.attempt(lambda: self.go_to(self._name_of(found[0].file), found[0].range.start))
        else:
            self._controller.failed.emit(StudioError("Lean knows no definition of that."))

    def _show(self, name: str, at: Position) -> None:
        view = self._tabs.open_for_reading(Path(name)) if is_library(name) else self._tabs.open_file(name)
        if view:
            view.go_to_line(at.line + 1, at.character)

    def _name_of(self, file: Path) -> str:
        return self._service.documents.name_of(file) if self._service.documents else str(file)

    def _hit(self, location: Location) -> Hit | None:
        """Turn a use into a hit, if it is in the task: a core name has thousands in Lean itself."""
        task, path, (start, end) = self._controller.task, self._name_of(location.file), location.range
        if task is None or path not in task.documents:
            return None
        line = "".join(task.text(path).split("\n")[start.line : start.line + 1])
        column = code_points(line, start.character)
        return Hit(path, start.line + 1, column, max(code_points(line, end.character) - column, 0), line.strip())

    def _follow(self, view: CodeView) -> None:
        view.hovered.connect(self._on_hover)
        view.definition_wanted.connect(self.go_to_definition)
        if isinstance(view, TextEditor):
            view.character_typed.connect(self._on_character)
            view.completions.highlighted.connect(partial(self._describe, view.path))

    def _on_hover(self, point: QPoint) -> None:
        view = self.sender()
        assert isinstance(view, CodeView)
        cursor = view.cursorForPosition(point)
        row = view.cursorRect(cursor)
        if point.y() > row.bottom():  # below the last line
            return
        if row.x() > point.x() and not cursor.atBlockStart():
            cursor.movePosition(QTextCursor.MoveOperation.PreviousCharacter)
        self._explain(view, cursor, QRect(point.x(), row.top(), 1, row.height()), by_mouse=True)

    def _explain(self, view: CodeView, cursor: QTextCursor, subject: QRect, *, by_mouse: bool) -> None:
        """Show the messages at a place at once, and its type and documentation when Lean gives them."""
        at, line = position_of(cursor), cursor.block().text()
        symbol = line[code_points(line, at.character) :][:1]
        messages = self._service.messages_of(view.path)
        said = [message.text for message in messages if message.range.start <= at <= message.range.end]
        said = said if symbol else [note.detail for note in view.notes.at(at.line + 1)]
        ways = " or ".join(f"`{way}`" for way in ways_to_type(symbol)[:4])
        known = [*(code(text[:_LONGEST_MESSAGE]) for text in said), prose(f"Type {symbol} as {ways}.") if ways else ""]
        request = self.card.begin(view.viewport(), subject, by_mouse=by_mouse)

        def show(markdown: str) -> None:
            self.card.fill(request, "<hr>".join(filter(None, [*known, markdown and markdown_html(markdown)])))

        show("")
        if (symbol or not by_mouse) and (queries := self._service.queries):
            queries.hover(view.path, at, show)

    def _explain_subterm(self, viewport: QWidget, subterm: Subterm, subject: QRect, by_mouse: bool) -> None:
        request = self.card.begin(viewport, subject, by_mouse=by_mouse)
        subterm.explain(lambda markdown: self.card.fill(request, markdown_html(markdown)))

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
        def show(detail: str) -> None:
            if (editor := self._tabs.editor) and editor.path == path:
                editor.completions.detail.setText(" ".join(detail.split()))

        if queries := self._service.queries:
            queries.describe(path, item, show)
