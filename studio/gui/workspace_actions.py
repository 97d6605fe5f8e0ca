"""Open, make and import tasks, without losing the changes to the one that is open."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QFileDialog, QMessageBox, QWidget

from studio.errors import StudioError
from studio.gui import dialogs
from studio.gui.commands import MenuCommand
from studio.gui.controller import Controller
from studio.gui.editor.tabs import EditorTabs
from studio.gui.jobs import Lane
from studio.gui.navigation import Navigator, Stage
from studio.gui.panes.workspace import WorkspaceList
from studio.gui.tour import Tour
from studio.operations.setup.tutorial import make_tutorial
from studio.operations.source.importing import import_source
from studio.sources.fetching import Origin
from studio.task.reading import find_tasks
from studio.workspace.copying import save_as
from studio.workspace.tasks import create_task, example_workspace, is_example


@dataclass(eq=False)
class WorkspaceActions:
    parent: QWidget
    controller: Controller
    navigator: Navigator
    workspace: WorkspaceList
    tour: Tour
    tabs: EditorTabs

    def commands(self) -> list[MenuCommand]:
        file, helping = partial(MenuCommand, menu="&File"), partial(MenuCommand, menu="&Help")
        source = partial(MenuCommand, menu="&File", enabled=lambda: not self.controller.jobs.is_busy(Lane.OPERATION))
        return [
            file("new_task", "&New Task…", self._new_task, "Ctrl+N"),
            file("open", "&Open Task or Workspace…", self._choose_folder, "Ctrl+O"),
            source("import", "&Import a Source…", self._import, "Ctrl+Shift+I"),
            file("examples", "Open the &Examples", lambda: self.open_path(example_workspace())),
            file("start_page", "Start &Page", self.navigator.start_wanted.emit),
            file("save_as", "Save &As…", self._save_as, enabled=lambda: self.controller.task, starts_group=True),
            helping("tour", "Take the &Tour", self._start_tour),
            helping("tutorial", "Start the Tut&orial…", self._start_tutorial),
        ]

    def open_path(self, path: Path) -> bool:
        """Open a task, or a folder of tasks. False if the curator stays where they were."""
        folders = [folder.resolve() for folder in find_tasks(path)]
        first = folders[0] if folders else None
        if not self.may_leave(first):
            return False
        # One task that cannot be read must not hide the others.
        if self._switch(first) or len(folders) > 1:
            self.workspace.set_tasks(path.resolve(), folders)
            self.navigator.leave_start()
        return True

    def open_task(self, folder: Path) -> bool:
        if self.may_leave(folder) and self._switch(folder):
            return True
        self.workspace.refresh()
        return False

    def may_leave(self, destination: Path | None = None) -> bool:
        """Ask about unsaved changes. After a yes, whatever is still unsaved may be dropped."""
        session = self.controller.session
        if session is None or session.folder == destination or not session.unsaved.changes:
            return True
        choices = QMessageBox.StandardButton
        buttons = choices.Save | choices.Discard | choices.Cancel
        answer = QMessageBox.question(self.parent, "Unsaved Changes", "Save the changes to this task?", buttons)
        return answer == choices.Discard or (answer == choices.Save and self.controller.attempt(session.save))

    def _switch(self, folder: Path | None) -> bool:
        session = self.controller.session
        if session and session.folder == folder:
            return True
        return self.controller.attempt(lambda: self.controller.open(folder, discard=True))

    def _choose_folder(self) -> None:
        if chosen := QFileDialog.getExistingDirectory(self.parent, "Open a task, or a folder of tasks"):
            self.open_path(Path(chosen))

    @property
    def _root(self) -> Path:
        return self.workspace.root.parent if self.workspace.root in self.workspace.folders else self.workspace.root

    @property
    def _place_for_new(self) -> Path:
        return Path.home() if is_example(self._root) or not self._root.is_absolute() else self._root

    def _open_made(self, made: Path, stage: Stage) -> None:
        if not self.may_leave():
            self.controller.failed.emit(StudioError(f"{made} was made, but not opened"))
        elif self._switch(made):
            self._list(made)
            self.navigator.show_stage(stage)
            self.navigator.leave_start()

    def _list(self, made: Path) -> None:
        if made.is_relative_to(self._root):
            self.workspace.set_tasks(self._root, sorted({*self.workspace.folders, made}))
        else:
            self.workspace.set_tasks(made, [made])

    def _save_as(self) -> None:
        def save(folder: Path) -> None:
            editor = self.tabs.editor
            place = (editor.path, editor.line) if editor else None
            made = save_as(self.controller.open_task.task, folder)
            self.controller.open(made, discard=True)
            self._list(made)
            if place:
                self.tabs.open_file(*place)

        own = self.controller.open_task.folder
        note = "The task and its curation folder are written anew, with your unsaved changes, and you work on there."
        dialogs.ask_folder(self.parent, "Save As", note, own.with_name(f"{own.name}-copy"), save)

    def _new_task(self) -> None:
        def create(folder: Path, module: str, source: Path | None) -> None:
            made = create_task(folder, module=module, source=source)
            self._open_made(made.folder, Stage.SOURCE if source else Stage.AUTHOR)

        dialogs.ask_new_task(self.parent, self._place_for_new, create)

    def _import(self) -> None:
        def start(origin: Origin, folder: Path) -> None:
            work, made = partial(import_source, origin, folder, select=[]), folder.resolve()
            self.controller.start_operation("Importing", work, lambda _: self._open_made(made, Stage.SOURCE))

        dialogs.ask_import(self.parent, start, self._place_for_new)

    def _start_tour(self) -> None:
        if self.open_path(example_workspace()):
            self.tour.show_step(0)

    def _start_tutorial(self) -> None:
        def start(folder: Path) -> None:
            if not self.open_path(make_tutorial(folder).parent):
                self.controller.failed.emit(StudioError(f"{folder} was made, but not opened"))

        note = "A faulty task goes here, with audit findings to work through. The manual's tutorial leads the way."
        dialogs.ask_folder(self.parent, "Tutorial", note, Path.home() / "studio-tutorial", start)
