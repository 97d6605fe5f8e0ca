"""Take the curator to a stage, a pane, a place in a file, or what a check found."""

import re
from enum import IntEnum

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from studio.checks.findings import Code, Finding
from studio.checks.items import Item
from studio.checks.verdicts import SpecResult
from studio.editing.search import Hit
from studio.gui.controller import Controller
from studio.gui.editor.tabs import EditorTabs
from studio.gui.panes.outline import OutlineNode
from studio.gui.selection import Selection
from studio.task.curation import PROOFS
from studio.task.links import LINKS
from studio.task.positions import utf16_length

_DECLARATION = re.compile(r"(def|theorem|lemma|structure|inductive|instance|class)\b")


class Stage(IntEnum):
    SOURCE = 0
    AUTHOR = 1
    VALIDATE = 2
    AUDIT = 3
    RELEASE = 4


class Navigator(QObject):
    stage_changed = Signal(int)
    result_wanted = Signal(QWidget)
    start_wanted = Signal()

    def __init__(self, controller: Controller, tabs: EditorTabs, selection: Selection) -> None:
        super().__init__(controller)
        self._controller, self._tabs, self._selection = controller, tabs, selection
        self.stage: Stage | None = None
        self._is_at_start = False
        self.start_wanted.connect(lambda: setattr(self, "_is_at_start", True))
        tabs.cursor_moved.connect(self._follow_cursor)
        controller.reported.connect(lambda: None if selection.name or selection.findings else self._follow_cursor())

    def show_stage(self, stage: int) -> None:
        if stage != self.stage or self._is_at_start:
            self.stage, self._is_at_start = Stage(stage), False
            self.stage_changed.emit(stage)

    def leave_start(self) -> None:
        self.show_stage(Stage.AUTHOR if self.stage is None else self.stage)

    def show_editor(self) -> None:
        self.show_stage(Stage.SOURCE if self.stage is Stage.SOURCE else Stage.AUTHOR)

    def show_result(self, pane: QWidget) -> None:
        self.result_wanted.emit(pane)

    def go_to(self, file: str | None, line: int | None, focus: bool = True) -> None:
        """Without the focus, the overview stays, and only the inspector follows."""
        if focus or self.stage is not Stage.VALIDATE:
            self.show_editor()
        if file:
            self._tabs.open_file(file, line, focus=focus)

    def show_finding(self, finding: Finding, focus: bool = False) -> None:
        if finding.code is Code.AUDIT_OPEN:
            self.show_stage(Stage.AUDIT)
            return
        if finding.file != LINKS or finding.code is Code.CURATION_INVALID:
            self.go_to(finding.file, finding.line, focus)
        elif focus:  # an item that has no Lean yet
            self.show_stage(Stage.SOURCE)
        report = self._controller.report
        is_named = report and (report.spec(finding.subject) or report.item(finding.subject))
        self._selection.select(finding.subject if is_named else None, finding)

    def show_item(self, item: Item | SpecResult, focus: bool = False) -> None:
        self.go_to(item.file, item.line, focus)
        self._selection.select(item.name)

    def show_node(self, node: OutlineNode, focus: bool) -> None:
        if task := self._controller.task:
            self.go_to(node.file, node.line_in(task), focus)
        if node.kind != "file":
            self._selection.select(node.title)

    def show_hit(self, hit: Hit, focus: bool) -> None:
        if (editor := self._tabs.open_file(hit.file, focus=focus)) and hit.line <= len(editor.text.lines):
            line = editor.text.lines[hit.line - 1]
            found = line[hit.column : hit.column + hit.length]
            editor.go_to_line(hit.line, utf16_length(line[: hit.column]), utf16_length(found))

    def _follow_cursor(self) -> None:
        """Select what the cursor is in. A doc comment belongs to what follows it."""
        editor = self._tabs.editor
        if not editor or not editor.hasFocus() or self._controller.is_typing_on:
            return
        if (report := self._controller.report) is None:
            return
        items: list[Item | SpecResult] = [*report.specs, *report.items]
        text, line = editor.text, editor.line
        while line < len(text.lines) and (text.state(line) or text.lines[line - 1].endswith("-/")):
            line += 1
        above = [item for item in items if item.file == editor.path and (item.line or 0) <= line]
        nearest = max(above, key=lambda item: item.line or 0, default=None)
        between = range(nearest.line or 0, line) if nearest else ()
        is_inside = nearest and not any(_DECLARATION.match(text.lines[at]) for at in between if at < len(text.lines))
        if is_inside or (self._selection.name and editor.path != PROOFS):
            self._selection.select(nearest.name if nearest and is_inside else None)
