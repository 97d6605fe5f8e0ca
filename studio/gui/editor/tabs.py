"""The open files, in one group of tabs or in two side by side."""

from pathlib import Path, PurePosixPath
from typing import TypeVar

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QMenu, QWidget

from studio.errors import InputError
from studio.gui.controller import Controller
from studio.gui.editor.code_view import CodeView
from studio.gui.editor.tab_groups import TabGroups
from studio.gui.editor.text_editor import TextEditor
from studio.gui.editor.verdict_notes import show_verdicts
from studio.gui.widgets import plain_tooltip
from studio.task.document import Document
from studio.task.edit import Edit
from studio.workspace.open_task import TYPING

View = TypeVar("View", bound=CodeView)
_MOST_REOPENED = 2  # of the files that replace the one being edited: a module has two


class EditorTabs(TabGroups):
    """A file that is open in both groups has two editors. Each follows the task's text, so they stay in step."""

    cursor_moved = Signal()
    menu_opening = Signal(QMenu)
    view_added = Signal(CodeView)
    editor_added = Signal(TextEditor)

    def __init__(self, controller: Controller) -> None:
        super().__init__()
        self._controller = controller
        self.currentChanged.connect(self.cursor_moved)
        controller.opened.connect(self._reset)
        controller.edited.connect(self._follow)
        controller.reported.connect(self._show_marks)

    @property
    def editors(self) -> list[TextEditor]:
        return [page for page in self.pages if isinstance(page, TextEditor)]

    @property
    def editor(self) -> TextEditor | None:
        current = self.currentWidget()
        return current if isinstance(current, TextEditor) else None

    @property
    def views(self) -> list[CodeView]:
        """The editors, and the libraries' files that are open for reading."""
        return [page for page in self.pages if isinstance(page, CodeView)]

    @property
    def view(self) -> CodeView | None:
        current = self.currentWidget()
        return current if isinstance(current, CodeView) else None

    @property
    def shown_views(self) -> list[CodeView]:
        return [page for group in self.groups if isinstance(page := group.currentWidget(), CodeView)]

    def views_of(self, path: str) -> list[CodeView]:
        """The one in the active group comes first."""
        return [view for view in self.views if view.path == path]

    def editor_of(self, path: str) -> TextEditor | None:
        return next((editor for editor in self.editors if editor.path == path), None)

    def rewrite(self, text: str, label: str) -> None:
        """Change the current file as an undo step of its own."""
        if (editor := self.editor) and (session := self._controller.session):
            session.apply(session.task.edit_to(session.task.with_texts({editor.path: text}), label))

    def open_for_reading(self, file: Path) -> CodeView:
        view = next(iter(self.views_of(str(file))), None)
        if view is None:
            try:
                view = self._add(CodeView(str(file), Document(file.read_bytes()).text))
            except OSError as error:
                raise InputError(f"cannot be read: {error.strerror}", str(file)) from error
        self.setCurrentWidget(view)
        view.setFocus()
        return view

    def show_page(self, page: QWidget, title: str) -> None:
        """Show something other than a file. Closing its tab only hides it."""
        if page not in self.pages:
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
        editor = self.editor_of(path) or self._add(TextEditor(path, task.text(path)))
        self.setCurrentWidget(editor)
        if line:
            editor.go_to_line(line)
        if focus:
            editor.setFocus()
        return editor

    def split(self) -> None:
        """Show the current file in the other group too, at the same place."""
        view = self.view
        if view is None:
            return
        twin = next((other for other in self.views_of(view.path) if other is not view), None)
        if twin is None:
            kind = TextEditor if isinstance(view, TextEditor) else CodeView
            twin = self._add(kind(view.path, view.exact_text()), beside=True)
        self.setCurrentWidget(twin)
        twin.setTextCursor(twin.cursor_at((view.line - 1, view.textCursor().positionInBlock())))
        twin.scroll_to_line(view.top_line)
        twin.ensureCursorVisible()
        twin.setFocus()

    def is_same(self, page: QWidget, other: QWidget) -> bool:
        return isinstance(page, CodeView) and isinstance(other, CodeView) and page.path == other.path

    def close_page(self, page: QWidget) -> None:
        """Unsaved text belongs to the task, so nothing is lost."""
        super().close_page(page)
        if isinstance(page, CodeView):
            page.deleteLater()

    def _add(self, view: View, *, beside: bool = False) -> View:
        view.cursorPositionChanged.connect(self._on_cursor)
        view.menu_opening.connect(self.menu_opening)
        self.view_added.emit(view)
        if isinstance(view, TextEditor):
            view.typed.connect(self._typed)
            self.editor_added.emit(view)
        self.addTab(view, f"{_title(view.path)} (library)", tooltip=plain_tooltip(view.path), beside=beside)
        self._show_titles()
        self._show_marks()
        return view

    def _on_cursor(self) -> None:
        if self.sender() is self.currentWidget():
            self.cursor_moved.emit()

    def _typed(self, text: str) -> None:
        editor = self.sender()
        if self._controller.session and isinstance(editor, TextEditor):
            self._controller.session.type_text(editor.path, text, origin=editor)

    def _reset(self) -> None:
        for page in reversed(self.pages):
            self.close_page(page)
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
                    editor.show_text(document.text, follow=is_undone_typing and editor is self.editor_of(editor.path))
                else:
                    self.close_page(editor)
        if is_undone_typing:
            self.open_file(edit.paths[0])
        added = [change.path for change in edit.changes if change.before is None and change.path.endswith(".lean")]
        in_modules = [path for path in added if "/Impl/" in path or "/Spec/" in path]
        for path in (in_modules or added)[:_MOST_REOPENED] if lost_current else ():
            self.open_file(path)
        self._show_titles()

    def _show_titles(self) -> None:
        unsaved = self._controller.session.unsaved.paths if self._controller.session else []
        for editor in self.editors:
            self.set_title(editor, _title(editor.path) + (" ●" if editor.path in unsaved else ""))

    def _show_marks(self) -> None:
        for editor in self.editors:
            show_verdicts(editor, self._controller.report, self._controller.is_outdated)


def _title(path: str) -> str:
    return "/".join(PurePosixPath(path).parts[-2:]).replace("&", "&&")
