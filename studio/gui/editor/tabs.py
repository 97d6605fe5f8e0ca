"""The open files."""

from pathlib import PurePosixPath

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QMenu, QTabWidget

from studio.checks.findings import Severity
from studio.errors import InputError
from studio.gui.controller import Controller
from studio.gui.editor.text_editor import TextEditor
from studio.gui.theme import Mark, finding_mark, verdict_mark
from studio.gui.widgets import plain_tooltip
from studio.task.edit import Edit
from studio.workspace.open_task import TYPING


class EditorTabs(QTabWidget):
    cursor_moved = Signal()
    menu_opening = Signal(QMenu)

    def __init__(self, controller: Controller) -> None:
        super().__init__(documentMode=True, tabsClosable=True, movable=True)
        self._controller = controller
        self.tabCloseRequested.connect(self.close_tab)
        self.currentChanged.connect(self.cursor_moved)
        controller.opened.connect(self._reset)
        controller.edited.connect(self._follow)
        controller.reported.connect(self._show_marks)

    @property
    def editors(self) -> list[TextEditor]:
        return [editor for index in range(self.count()) if isinstance(editor := self.widget(index), TextEditor)]

    @property
    def editor(self) -> TextEditor | None:
        current = self.currentWidget()
        return current if isinstance(current, TextEditor) else None

    def open_file(self, path: str, line: int | None = None, *, focus: bool = True) -> TextEditor | None:
        task = self._controller.task
        if task is None or path not in task.documents:
            return None
        if "\0" in task.text(path):
            self._controller.failed.emit(InputError("not a text file", path))
            return None
        editor = next((editor for editor in self.editors if editor.path == path), None) or self._add(
            path, task.text(path)
        )
        self.setCurrentWidget(editor)
        if line:
            editor.go_to_line(line)
        if focus:
            editor.setFocus()
        return editor

    def close_tab(self, index: int) -> None:
        """Unsaved text belongs to the task, not to the tab, so nothing is lost."""
        if editor := self.widget(index):
            self.removeTab(index)
            editor.deleteLater()

    def cycle(self, step: int) -> None:
        self.setCurrentIndex((self.currentIndex() + step) % max(self.count(), 1))

    def _add(self, path: str, text: str) -> TextEditor:
        editor = TextEditor(path, text)
        editor.typed.connect(self._typed)
        editor.cursorPositionChanged.connect(self.cursor_moved)
        editor.menu_opening.connect(self.menu_opening)
        self.setTabToolTip(self.addTab(editor, ""), plain_tooltip(path))
        self._show_titles()
        self._show_marks()
        return editor

    def _typed(self, text: str) -> None:
        editor = self.sender()
        if self._controller.session and isinstance(editor, TextEditor):
            self._controller.session.type_text(editor.path, text, origin=editor)

    def _reset(self) -> None:
        while self.count():
            self.close_tab(0)
        session = self._controller.session
        if session is None:
            return
        task = session.task
        first = [] if task.manifest_violations else task.manifest.spec_files[:1] + task.manifest.impl_files[:1]
        for path in (first or ["manifest.json"]) + [path for path in session.unsaved.paths if path.endswith(".lean")]:
            self.open_file(path)

    def _follow(self, edit: Edit, origin: object) -> None:
        changes = {change.path: change.after for change in edit.changes}
        is_undone_typing = edit.label == TYPING and origin is None
        for editor in self.editors:
            if editor.path in changes and editor is not origin:
                if document := changes[editor.path]:
                    editor.show_text(document.text, follow=is_undone_typing)
                else:
                    self.close_tab(self.indexOf(editor))
        if is_undone_typing:
            self.open_file(edit.paths[0])
        self._show_titles()

    def _show_titles(self) -> None:
        unsaved = self._controller.session.unsaved.paths if self._controller.session else []
        for editor in self.editors:
            title = "/".join(PurePosixPath(editor.path).parts[-2:]).replace("&", "&&")
            self.setTabText(self.indexOf(editor), f"{title} ●" if editor.path in unsaved else title)

    def _show_marks(self) -> None:
        report = None if self._controller.is_stale else self._controller.report
        marks: dict[str | None, dict[int, Mark]] = {}
        for spec in report.specs if report else ():
            marks.setdefault(spec.file, {})[spec.line or 0] = verdict_mark(spec.verdict)
        for finding in reversed(report.findings) if report else ():
            if finding.severity is not Severity.INFO and finding.waiver is None:
                marks.setdefault(finding.file, {})[finding.line or 0] = finding_mark(finding)
        for editor in self.editors:
            editor.set_marks(marks.get(editor.path, {}))
