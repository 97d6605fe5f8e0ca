"""The commands that build the open task up: marking, modules and properties."""

from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QWidget

from studio.authoring.marking import MarkAs
from studio.authoring.proposal import Proposal
from studio.authoring.workbench import name_at
from studio.errors import StudioError
from studio.gui import dialogs
from studio.gui.commands import MenuCommand
from studio.gui.controller import Controller
from studio.gui.editor.tabs import EditorTabs
from studio.gui.editor.text_editor import TextEditor
from studio.gui.marking_form import MarkingForm
from studio.gui.navigation import Navigator, Stage
from studio.gui.performer import Performer
from studio.operations.author import editing
from studio.operations.operation import Operation
from studio.task.edit import Edit
from studio.task.scaffold import read_properties


@dataclass
class AuthorActions:
    parent: QWidget
    controller: Controller
    do: Performer
    navigator: Navigator
    tabs: EditorTabs

    def commands(self) -> list[MenuCommand]:
        mark = partial(self.do.command, menu="&Mark", on=self._lean_editor)
        task = partial(self.do.command, menu="&Task", asks=True)
        for_api = replace(editing.MARK_REGION, name="mark_api_region", title="Mark as Helpers of an API")
        return [
            mark(editing.MARK_API, partial(self._mark, editing.MARK_API, MarkAs.API), "Ctrl+Shift+A", key="A"),
            mark(editing.MARK_REGION, self._mark_region, "Ctrl+Shift+R", key="R"),
            mark(for_api, self._mark_for_api, key="H", asks=True),
            mark(editing.MARK_SPEC, partial(self._mark, editing.MARK_SPEC, MarkAs.SPEC), "Ctrl+Shift+S", key="S"),
            mark(editing.PROPOSE_MARKS, self._mark_file, "Ctrl+Shift+M", on=self._lean_file, key="F", asks=True),
            mark(editing.UNMARK, partial(self._at_cursor, editing.UNMARK), "Ctrl+Shift+X", key="U", starts_group=True),
            task(editing.NEW_MODULE, self._new_module, "Ctrl+Shift+N", key="M", starts_group=True),
            task(editing.SET_PROPERTIES, self._edit_properties, "Alt+Return", key="P"),
            task(editing.SET_SOURCE, self._choose_source, key="S"),
        ]

    def _lean_editor(self) -> TextEditor | None:
        editor = self.tabs.editor
        return editor if editor and editor.path.endswith(".lean") else None

    def _lean_file(self) -> str | None:
        return editor.path if (editor := self._lean_editor()) else None

    def _mark(self, operation: Operation[..., Edit], role: MarkAs, editor: TextEditor) -> None:
        first, last = editor.selected_lines
        if first < last:
            self._mark_selected(role, editor)
        else:
            self._at_cursor(operation, editor)

    def _mark_selected(self, role: MarkAs, editor: TextEditor) -> None:
        first, last = editor.selected_lines
        self.do.change(editing.MARK_SELECTED, file=editor.path, first=first, last=last, role=role)

    def _mark_file(self, file: str) -> None:
        def show(proposals: list[Proposal]) -> None:
            if not proposals:
                raise StudioError(f"{file} has no declaration left to mark")
            MarkingForm(self.parent, self.controller, self.do, proposals).open()

        self.do.run(editing.PROPOSE_MARKS, show, file)

    def _at_cursor(self, operation: Operation[..., Edit], editor: TextEditor) -> None:
        found = name_at(editor.exact_text(), editor.line)
        if found is None:
            raise StudioError("put the cursor in a declaration first")
        self.do.change(operation, name=found[0], near=(editor.path, found[1]))

    def _mark_region(self, editor: TextEditor) -> None:
        if editor.textCursor().hasSelection():
            self._mark_selected(MarkAs.HELPER, editor)
        else:
            self._at_cursor(editing.MARK_HELPER, editor)

    def _mark_for_api(self, editor: TextEditor) -> None:
        note = "The selected declarations move into this API's code_aux slot."
        dialogs.ask_text(self.parent, "Helpers of an API", note, "API", partial(self._mark_lines, editor))

    def _mark_lines(self, editor: TextEditor, api: str) -> None:
        first, last = editor.selected_lines
        self.do.change(editing.MARK_REGION, file=editor.path, first=first, last=last, widen=True, api=api)

    def _new_module(self) -> None:
        def add(name: str) -> None:
            self.do.change(editing.NEW_MODULE, name)
            modules = self.controller.open_task.task.manifest.modules
            self.navigator.go_to(next(module.impl for module in modules if module.name == name.replace("/", ".")), 2)

        dialogs.ask_text(self.parent, "New Module", "A module has an Impl file and a Spec file.", "Name", add)

    def _edit_properties(self) -> None:
        opened = self.controller.open_task
        old = read_properties(opened.task)
        dialogs.ask_properties(self.parent, old, lambda new: self.do.run(editing.SET_PROPERTIES, opened.apply, new))

    def _choose_source(self) -> None:
        def link(folder: Path) -> None:
            self.do.run(editing.SET_SOURCE, self.controller.open_task.apply, folder)
            self.navigator.show_stage(Stage.SOURCE)

        note = "Its files are shown beside the Lean, and never exported."
        dialogs.ask_folder(self.parent, "Source Folder", note, None, link)
