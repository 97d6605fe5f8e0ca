"""What the language server draws over the text: squiggles, progress, colours and auto-bound names."""

from typing import Any

from PySide6.QtCore import QObject
from PySide6.QtGui import QTextCharFormat, QTextCursor

from studio.gui.editor.notes import Note, NoteLayer
from studio.gui.editor.tabs import EditorTabs
from studio.gui.editor.text_editor import TextEditor
from studio.gui.language.service import LanguageService
from studio.gui.theme import FAILED, Mark, current_theme
from studio.gui.widgets import timer
from studio.lean.lsp import ERROR, WARNING, Message, Position, Range, semantic_runs

_MOST_MESSAGES = 300
_MARGIN_LINES = 60
_MARKS = {ERROR: FAILED, WARNING: Mark("▲", "caution")}
_INFORMATION = Mark("i", "tested")
_AUTO_BOUND = (
    "Lean found no declaration of {}, and made it a parameter. If that is a typing error, the statement is another one."
)


def message_mark(message: Message) -> Mark:
    return _MARKS.get(message.severity, _INFORMATION)


def messages_of(service: LanguageService, path: str) -> list[Message]:
    file = service.files.get(path)
    if file is None or not file.imports.problem:
        return list(file.messages) if file else []
    header = Range(Position(0, 0), Position(0, len("import")))
    return [Message(header, 0, WARNING, file.imports.problem), *file.messages]


class Overlay(QObject):
    def __init__(self, service: LanguageService, tabs: EditorTabs) -> None:
        super().__init__(tabs)
        self._service = service
        self._tabs = tabs
        self._requests: list[int] = []
        self._timer = timer(self, 150, self._ask_about_visible_lines)
        service.messages_changed.connect(self.show_messages)
        service.progress_changed.connect(self._show_progress)
        tabs.editor_added.connect(self._follow)
        tabs.currentChanged.connect(self._on_tab)

    def show_messages(self, path: str) -> None:
        if editor := self._tabs.editor_of(path):
            messages = messages_of(self._service, path)
            near = sorted(messages, key=lambda message: abs(message.range.start.line - editor.line))
            messages = sorted(near[:_MOST_MESSAGES], key=lambda message: message.severity)
            editor.set_layer("messages", [_squiggle(editor, message) for message in reversed(messages)])
            editor.set_notes(NoteLayer.LEAN, [_note(message) for message in messages])

    def _follow(self, editor: TextEditor) -> None:
        editor.verticalScrollBar().valueChanged.connect(lambda: self._timer.start())

    def _on_tab(self) -> None:
        if editor := self._tabs.editor:
            self.show_messages(editor.path)
            self._show_progress(editor.path)

    def _show_progress(self, path: str) -> None:
        file = self._service.files.get(path)
        if editor := self._tabs.editor_of(path):
            editor.unfinished = file.unfinished if file else ()
            editor.gutter.update()
        if not self._timer.isActive():
            self._timer.start()

    def _ask_about_visible_lines(self) -> None:
        service, editor = self._service, self._tabs.editor
        if editor is None or editor.path not in service.files:
            return
        for number in self._requests:
            service.cancel(number)
        path, version = editor.path, service.files[editor.path].version
        shown = [block.blockNumber() for block, _ in editor.visible_blocks()] or [0]
        edges = {"start": max(shown[0] - _MARGIN_LINES, 0), "end": min(shown[-1] + _MARGIN_LINES, editor.blockCount())}
        span = {"range": {edge: Position(line, 0)._asdict() for edge, line in edges.items()}}

        def current() -> TextEditor | None:
            file, now = service.files.get(path), self._tabs.editor
            return now if now and now.path == path and file and file.version == version else None

        def colour(reply: Any) -> None:
            if reply and (view := current()):
                view.colouring.set_semantic(semantic_runs(reply["data"], service.token_types))
                view.viewport().update()

        def hint(reply: Any) -> None:
            if reply is not None and (view := current()):
                view.set_notes(NoteLayer.HINTS, [_auto_bound(hint) for hint in reply if isinstance(hint["label"], str)])

        self._requests = [
            service.request(path, "textDocument/semanticTokens/range", span, colour),
            service.request(path, "textDocument/inlayHint", span, hint),
        ]


def _squiggle(editor: TextEditor, message: Message) -> tuple[QTextCursor, QTextCharFormat]:
    cursor, look = editor.cursor_at(*message.range), QTextCharFormat()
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


def _auto_bound(hint: dict[str, Any]) -> Note:
    names = hint["label"].strip(" {}")
    return Note(hint["position"]["line"] + 1, Mark("▲", "caution"), f"auto-bound: {names}", _AUTO_BOUND.format(names))
