"""What the language server draws over the text: squiggles, progress, colours and auto-bound names."""

from functools import partial

from PySide6.QtCore import QObject
from PySide6.QtGui import QTextCharFormat, QTextCursor

from studio.gui.editor.code_view import CodeView
from studio.gui.editor.notes import Note, NoteLayer
from studio.gui.editor.tabs import EditorTabs
from studio.gui.language.service import LanguageService
from studio.gui.theme import FAILED, Mark, current_theme
from studio.gui.widgets import timer
from studio.lean.lsp import ERROR, WARNING, Message, Position, Range

_MOST_MESSAGES = 300
_MARGIN_LINES = 60
_MARKS = {ERROR: FAILED, WARNING: Mark("▲", "caution")}
_INFORMATION = Mark("i", "tested")
_AUTO_BOUND = (
    "Lean found no declaration of {}, and made it a parameter. If that is a typing error, the statement is another one."
)


def message_mark(message: Message) -> Mark:
    return _MARKS.get(message.severity, _INFORMATION)


class Overlay(QObject):
    def __init__(self, service: LanguageService, tabs: EditorTabs) -> None:
        super().__init__(tabs)
        self._service = service
        self._tabs = tabs
        self._timer = timer(self, 150, self._ask_about_visible_lines)
        service.messages_changed.connect(self.show_messages)
        service.progress_changed.connect(self._show_progress)
        tabs.view_added.connect(self._follow)
        tabs.currentChanged.connect(self._on_tab)

    def show_messages(self, path: str) -> None:
        for view in self._tabs.views_of(path):
            near = sorted(
                self._service.messages_of(path), key=lambda message: abs(message.range.start.line - view.line)
            )
            messages = sorted(near[:_MOST_MESSAGES], key=lambda message: message.severity)
            view.set_layer("messages", [_squiggle(view, message) for message in reversed(messages)])
            view.set_notes(NoteLayer.LEAN, [_note(message) for message in messages])

    def _follow(self, view: CodeView) -> None:
        view.scrolled.connect(lambda: self._timer.start())

    def _on_tab(self) -> None:
        if view := self._tabs.view:
            self.show_messages(view.path)
            self._show_progress(view.path)

    def _show_progress(self, path: str) -> None:
        file = self._service.files.get(path)
        for view in self._tabs.views_of(path):
            view.unfinished = file.unfinished if file else ()
            view.gutter.update()
        if not self._timer.isActive():
            self._timer.start()

    def _ask_about_visible_lines(self) -> None:
        queries, shown = self._service.queries, self._tabs.shown_views
        if queries is None:
            return
        for path in {view.path for view in shown}:
            views = [view for view in shown if view.path == path]
            lines = [block.blockNumber() for view in views for block, _ in view.visible_blocks()] or [0]
            first, last = max(min(lines) - _MARGIN_LINES, 0), min(max(lines) + _MARGIN_LINES, views[0].blockCount())
            span = Range(Position(first, 0), Position(last, 0))
            queries.semantic_tokens(path, span, partial(self._colour, path))
            if not views[0].isReadOnly():
                queries.inlay_hints(path, span, partial(self._show_hints, path))

    def _colour(self, path: str, runs: dict[int, list[tuple[int, int, str]]]) -> None:
        for view in self._tabs.views_of(path):
            view.colouring.set_semantic(runs)
            view.viewport().update()

    def _show_hints(self, path: str, hints: list[tuple[int, str]]) -> None:
        for view in self._tabs.views_of(path):
            view.set_notes(NoteLayer.HINTS, [_auto_bound(line, label) for line, label in hints])


def _squiggle(view: CodeView, message: Message) -> tuple[QTextCursor, QTextCharFormat]:
    cursor, look = view.cursor_at(*message.range), QTextCharFormat()
    if not cursor.hasSelection():
        moves = QTextCursor.MoveOperation
        step = moves.PreviousCharacter if cursor.atBlockEnd() else moves.NextCharacter
        cursor.movePosition(step, QTextCursor.MoveMode.KeepAnchor)
    look.setUnderlineStyle(QTextCharFormat.UnderlineStyle.WaveUnderline)
    look.setUnderlineColor(current_theme().colour(message_mark(message).role))
    return cursor, look


def _note(message: Message) -> Note:
    inline = "" if message.severity == WARNING else " ".join(message.text[:300].split())
    return Note(message.range.start.line + 1, message_mark(message), inline, message.text[:2000])


def _auto_bound(line: int, label: str) -> Note:
    names = label.strip(" {}")
    return Note(line + 1, Mark("▲", "caution"), f"auto-bound: {names}", _AUTO_BOUND.format(names))
