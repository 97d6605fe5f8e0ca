"""The open files."""

from pathlib import Path, PurePosixPath

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QMenu, QTabWidget, QWidget

from studio.errors import InputError
from studio.gui.controller import Controller
from studio.gui.editor.code_view import CodeView
from studio.gui.editor.text_editor import TextEditor
from studio.gui.editor.verdict_notes import show_verdicts
from studio.gui.widgets import plain_tooltip
from studio.task.document import Document
from studio.task.edit import Edit
from studio.workspace.open_task import TYPING


class EditorTabs(QTabWidget):
    cursor_moved = Signal()
    menu_opening = Signal(QMenu)
    editor_added = Signal(TextEditor)

    def __init__(self, controller: Controller) -> None:
        super().__init__(documentMode=True, tabsClosable=True, movable=True)
        self._controller = controller
        self.setAccessibleName("Open files")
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

    @property
    def views(self) -> list[CodeView]:
        """The editors, and the libraries' files that are open for reading."""
        return [view for index in range(self.count()) if isinstance(view := self.widget(index), CodeView)]

    @property
    def view(self) -> CodeView | None:
        current = self.currentWidget()
        return current if isinstance(current, CodeView) else None

    def editor_of(self, path: str) -> TextEditor | None:
        return next((editor for editor in self.editors if editor.path == path), None)

    def rewrite(self, text: str, label: str) -> None:
        """Change the current file as an undo step of its own."""
        if (editor := self.editor) and (session := self._controller.session):
            session.apply(session.task.edit_to(session.task.with_texts({editor.path: text}), label))

    def open_for_reading(self, file: Path) -> CodeView:
        view = next((view for view in self.views if view.path == str(file)), None)
        if view is None:
            try:
                view = CodeView(str(file), Document(file.read_bytes()).text)
            except OSError as error:
                raise InputError(f"cannot be read: {error.strerror}", str(file)) from error
            view.cursorPositionChanged.connect(self.cursor_moved)
            title = "/".join(file.parts[-2:]).replace("&", "&&")
            self.setTabToolTip(self.addTab(view, f"{title} (library)"), plain_tooltip(str(file)))
        self.setCurrentWidget(view)
        view.setFocus()
        return view

    def show_page(self, page: QWidget, title: str) -> None:
        """Show something other than a file. Closing its tab only hides it."""
        if self.indexOf(page) < 0:
            self.addTab(page, title)
        self.setCurrentWidget(page)
        page.setFocus()

    def open_file(self, path: str, line: int | None = None, *, focus: bool = True) -> TextEditor | None:
        task = self._controller.task
        if task is None or path not in task.documents:
            return None
        if "\0" in task.text(path):
            self._controller.failed.emit(InputError("not a text file", path))
            return None
        editor = self.editor_of(path) or self._add(path, task.text(path))
        self.setCurrentWidget(editor)
        if line:
            editor.go_to_line(line)
        if focus:
            editor.setFocus()
        return editor

    def close_tab(self, index: int) -> None:
        """Close a tab. Unsaved text belongs to the task, so nothing is lost."""
        if editor := self.widget(index):
            self.removeTab(index)
            if isinstance(editor, CodeView):
                editor.deleteLater()

    def cycle(self, step: int) -> None:
        self.setCurrentIndex((self.currentIndex() + step) % max(self.count(), 1))

    def _add(self, path: str, text: str) -> TextEditor:
        editor = TextEditor(path, text)
        editor.typed.connect(self._typed)
        editor.cursorPositionChanged.connect(self.cursor_moved)
        editor.menu_opening.connect(self.menu_opening)
        self.editor_added.emit(editor)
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
        lost_current = self.editor is not None and changes.get(self.editor.path, True) is None
        for editor in self.editors:
            if editor.path in changes and editor is not origin:
                if document := changes[editor.path]:
                    editor.show_text(document.text, follow=is_undone_typing)
                else:
                    self.close_tab(self.indexOf(editor))
        if is_undone_typing:
            self.open_file(edit.paths[0])
        for change in edit.changes:
            if lost_current and change.before is None and change.path.endswith(".lean"):
                self.open_file(change.path)
        self._show_titles()

    def _show_titles(self) -> None:
        unsaved = self._controller.session.unsaved.paths if self._controller.session else []
        for editor in self.editors:
            title = "/".join(PurePosixPath(editor.path).parts[-2:]).replace("&", "&&")
            self.setTabText(self.indexOf(editor), f"{title} ●" if editor.path in unsaved else title)

    def _show_marks(self) -> None:
        for editor in self.editors:
            show_verdicts(editor, self._controller.report, self._controller.is_outdated)
