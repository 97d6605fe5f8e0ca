"""The goal at the cursor, and what Lean says about its line."""

from functools import partial
from html import escape
from typing import Any

from PySide6.QtCore import Signal

from studio.gui.editor.tabs import EditorTabs
from studio.gui.language.assistance import position_of
from studio.gui.language.overlay import message_mark, messages_of
from studio.gui.language.service import LanguageService
from studio.gui.rich_text import code, monospaced, muted, status
from studio.gui.theme import PASSED, current_theme
from studio.gui.widgets import HtmlView, timer

_LONGEST_TEXT = 6000
_MOST_SHOWN = 8
_METHODS = ("$/lean/plainGoal", "$/lean/plainTermGoal")


class GoalPane(HtmlView):
    changed = Signal()

    def __init__(self, service: LanguageService, tabs: EditorTabs) -> None:
        super().__init__("Goals")
        self._service = service
        self._tabs = tabs
        self._requests: list[int] = []
        self._replies: dict[str, Any] = {}
        self.wants_attention = False  # the cursor is in a proof, or on a line that Lean has something to say about
        self._timer = timer(self, 50, self._ask)
        for signal in (tabs.cursor_moved, service.progress_changed, service.messages_changed, service.state_changed):
            signal.connect(self._ask_soon)
        self.refresh()

    def refresh(self) -> None:
        editor, service = self._tabs.editor, self._service
        parts = [self._goals()]
        for message in messages_of(service, editor.path) if editor else ():
            if editor and message.range.start.line < editor.line <= message.last_line + 1 and len(parts) < _MOST_SHOWN:
                heading = status(message_mark(message), f"Line {message.range.start.line + 1}")
                parts.append(heading + code(message.text[:_LONGEST_TEXT]))
        is_open = editor is not None and editor.path in service.files
        waiting = "Put the cursor in a proof to see its goal." if is_open else "Goals show here once Lean has the file."
        why_empty = service.problem or (waiting if service.is_wanted else "The language server is off in Settings.")
        self.show_html("".join(parts) or muted(why_empty))
        is_about = len(parts) > 1 or self._replies.get(_METHODS[0]) is not None
        self.wants_attention = is_about and editor is not None and editor.isVisible()
        self.changed.emit()

    def _ask_soon(self) -> None:
        if not self._timer.isActive():
            self._timer.start()

    def _ask(self) -> None:
        for number in self._requests:
            self._service.cancel(number)
        editor = self._tabs.editor
        if editor is None or editor.path not in self._service.files:
            self._replies = {}
        else:
            at = position_of(editor.textCursor())
            ask = partial(self._service.request_at, editor.path)
            self._requests = [ask(method, at, partial(self._on_reply, method)) for method in _METHODS]
        self.refresh()

    def _on_reply(self, method: str, reply: Any) -> None:
        self._replies[method] = reply
        self.refresh()

    def _goals(self) -> str:
        tactic, term = map(self._replies.get, _METHODS)
        if tactic is None:
            return muted("Expected type") + _goal(term["goal"]) if term else ""
        goals = tactic["goals"]
        if not goals:
            return status(PASSED, "No goals")
        return muted("1 goal" if len(goals) == 1 else f"{len(goals)} goals") + "".join(map(_goal, goals[:_MOST_SHOWN]))


def _goal(text: str) -> str:
    theme, lines = current_theme(), []
    for line in text[:_LONGEST_TEXT].split("\n"):
        names, colon, rest = line.partition(" :")
        if line.startswith(("⊢", "case ")):
            head, _, rest = line.partition(" ")
            lines.append(f"<span style='color: {theme.accent}'>{head}</span> {escape(rest)}")
        elif colon and not line.startswith(" "):
            lines.append(f"<span style='color: {theme.variable}'>{escape(names)}</span> :{escape(rest)}")
        else:
            lines.append(escape(line))
    return monospaced("\n".join(lines))
