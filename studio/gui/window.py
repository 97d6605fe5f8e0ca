"""The main window: the workspace, its commands, and closing without losing work."""

from functools import partial
from pathlib import Path

from PySide6.QtGui import QCloseEvent, QIcon
from PySide6.QtWidgets import QFileDialog, QMainWindow, QMenu, QMessageBox

from studio.errors import StudioError
from studio.folders import bundled
from studio.gui import dialogs
from studio.gui.actions import TaskActions
from studio.gui.applying import follow_settings
from studio.gui.assistant_actions import AssistantActions
from studio.gui.buttons import CommandButtons
from studio.gui.commands import Command, CommandSet
from studio.gui.controller import Controller
from studio.gui.editor_actions import EditorActions
from studio.gui.layout import Panes, Stage
from studio.gui.menus import task_commands
from studio.gui.panes.notices import StatusBar
from studio.gui.picker import Picker
from studio.gui.remembering import Remembering
from studio.gui.runner import keep_window_responsive
from studio.gui.settings import Settings
from studio.gui.source_actions import SourceActions
from studio.gui.theme import THEME_CHOICES, apply_theme, load_fonts
from studio.gui.tour import Tour
from studio.gui.widgets import column, panel
from studio.operations.setup.doctor import diagnose
from studio.operations.setup.tutorial import make_tutorial
from studio.task.reading import find_tasks
from studio.workspace.tasks import create_task, example_workspace, is_example

TITLE = "Lean Task Studio"
_IN_EDITOR_MENU = (
    "definition",
    "references",
    "rename",
    "mark_api",
    "mark_region",
    "mark_api_region",
    "mark_spec",
    "unmark",
)


class MainWindow(QMainWindow):
    def __init__(self) -> None:
        keep_window_responsive()
        super().__init__()
        load_fonts()
        self.setWindowIcon(QIcon(str(bundled("resources") / "icons" / "studio.svg")))
        self.settings = Settings(self)
        apply_theme(self.settings.now.theme, self.settings.now.font_size)
        self.controller = Controller(self)
        self.panes = Panes(self.controller)
        self.picker, self.tour = Picker(self), Tour(self.controller, self.panes)
        self.actions_on_task = TaskActions(self.controller, self.panes)
        first, last = self._own_commands()
        on_task = task_commands(self.controller, self.panes, self.actions_on_task)
        in_editor = EditorActions(self.controller, self.panes, self.actions_on_task, self.picker).commands()
        on_source = SourceActions(self.controller, self.panes, self.actions_on_task, self._open_made).commands()
        on_source += AssistantActions(self.controller, self.panes, self.actions_on_task).commands()
        self.commands = CommandSet(self, [*first, *on_task, *on_source, *in_editor, *last])
        auditor = self.panes.audit.auditor
        others = [auditor.imports, auditor.rechecks, self.panes.suggestions.runner, self.panes.source.runner]
        self.status = StatusBar(self.controller, others)
        self._buttons = CommandButtons(self, self.commands, self.panes)
        content = column(self.tour, self.panes)
        content.setStretch(1, 1)
        self.setCentralWidget(panel(content))
        self.setStatusBar(self.status)
        self._connect()
        self._remembering = Remembering(self, self.settings, self.controller, self.panes)
        self._remembering.restore()
        follow_settings(self.settings, self.controller, self.panes)
        self._buttons.draw_icons()
        self.settings.changed.connect(self._buttons.draw_icons)

    def open_path(self, path: Path) -> None:
        """A task, or a folder of tasks."""
        try:
            folders = [folder.resolve() for folder in find_tasks(path)]
        except StudioError as error:
            self.controller.failed.emit(error)
            return
        if self.open_task(folders[0] if folders else None) or len(folders) > 1:
            self.panes.workspace.set_tasks(path.resolve(), folders)
        if is_example(path) and not self.settings.store.contains("toured"):
            self.tour.show_step(0)

    def open_task(self, folder: Path | None) -> bool:
        if self.controller.task and self.controller.task.folder == folder:
            return True
        if not self._may_leave():
            self.panes.workspace.refresh()
            return False
        try:
            self.controller.open(folder, discard=True)
        except StudioError as error:
            self.controller.failed.emit(error)
            return False
        return True

    def closeEvent(self, event: QCloseEvent) -> None:
        if not self._may_stop_trial() or not self._may_leave():
            event.ignore()
            return
        self._remembering.save()
        self.controller.close(discard=True)
        self.panes.workspace.runner.shut_down()
        self.panes.release.readiness.runner.shut_down()
        self.panes.audit.shut_down()
        self.panes.log.stop()

    def _may_stop_trial(self) -> bool:
        question = "A trial run is going on. Stop it, without grading?"
        is_running = self.panes.audit.trial.runner.busy
        return not is_running or QMessageBox.question(self, TITLE, question) == QMessageBox.StandardButton.Yes

    def _go_to_task(self, folder: Path, file: str, line: int) -> None:
        if self.open_task(folder):
            self.panes.go_to(file, line)

    def _may_leave(self) -> bool:
        """After this, whatever is still unsaved may be dropped."""
        session = self.controller.session
        if session is None or not session.unsaved.changes:
            return True
        choices = QMessageBox.StandardButton
        answer = QMessageBox.question(
            self, TITLE, "Save the changes to this task?", choices.Save | choices.Discard | choices.Cancel
        )
        return answer == choices.Discard or (answer == choices.Save and self.controller.save())

    def _own_commands(self) -> tuple[list[Command], list[Command]]:
        """Those that start the menu bar, and those that end it."""
        file, view = partial(Command, menu="&File"), partial(Command, menu="&View")
        first = [
            file("new_task", "&New Task…", self._new_task, "Ctrl+N"),
            file("open", "&Open Task or Workspace…", self._choose_folder, "Ctrl+O"),
        ]
        settings, helping = self.settings, partial(Command, menu="&Help")
        last = [
            file("settings", "Se&ttings…", partial(settings.ask, self), "Ctrl+,", starts_group=True),
            file("quit", "&Quit", self.close, "Ctrl+Q"),
            Command(
                "check_by_itself",
                "Check After &Every Change",
                lambda: settings.change(check_by_itself=not self.controller.checks_by_itself),
                menu="&Check",
                checked=lambda: self.controller.checks_by_itself,
                starts_group=True,
            ),
            view("larger", "Larger Code", partial(settings.zoom, 1), "Ctrl++; Ctrl+=", starts_group=True),
            view("smaller", "Smaller Code", partial(settings.zoom, -1), "Ctrl+-"),
            helping("search", "Command &Palette…", self._show_palette, "Ctrl+Shift+P"),
            helping("tour", "Take the &Tour", self._start_tour),
            helping("tutorial", "Start the Tut&orial…", self._start_tutorial),
            helping("doctor", "Show the Set-&up", self._show_doctor),
        ]
        for name in THEME_CHOICES:
            choose, chosen = partial(settings.change, theme=name), partial(settings.has_theme, name)
            last.append(
                view(f"theme_{name.lower()}", f"{name} Theme", choose, checked=chosen, starts_group=name == "System")
            )
        return first, last

    def _connect(self) -> None:
        panes, controller = self.panes, self.controller
        release = panes.release
        panes.workspace.task_chosen.connect(self.open_task)
        release.readiness.task_chosen.connect(self.open_task)
        panes.workspace.root_changed.connect(panes.audit.auditor.open)
        panes.audit.inbox.place_wanted.connect(self._go_to_task)
        for cancel in (panes.audit.auditor.cancel, panes.suggestions.cancel, panes.source.cancel):
            self.status.cancel_button.clicked.connect(cancel)
            self.commands.actions["cancel"].triggered.connect(cancel)
        controller.edited.connect(lambda: None if controller.is_typing_on else self._refresh())
        self.tour.ended.connect(lambda: self.settings.store.setValue("toured", True))
        panes.tabs.menu_opening.connect(self._extend_editor_menu)
        for signal in (
            controller.reported,
            controller.operations.changed,
            panes.tabs.currentChanged,
            panes.stages.currentChanged,
            panes.inspector.text.textChanged,
            panes.findings.selectionModel().selectionChanged,
            release.obstacles.selectionModel().selectionChanged,
            panes.source.tree.itemSelectionChanged,
            panes.comparison.table.selectionModel().selectionChanged,
            panes.audit.currentChanged,
            panes.language.messages_changed,
            panes.audit.auditor.entries_changed,
            panes.audit.auditor.imports.changed,
            panes.audit.trial.runner.changed,
            panes.audit.inbox.table.selectionModel().selectionChanged,
        ):
            signal.connect(self._refresh)

    def _refresh(self) -> None:
        session, actions = self.controller.session, self.commands.actions
        self.commands.refresh()
        self._buttons.refresh()
        for command, label in (("undo", session and session.undo_label), ("redo", session and session.redo_label)):
            actions[command].setText(f"{command.title()} {label or ''}".strip().replace("&", "&&"))
        self.setWindowTitle(f"{session.task.id.replace('[*]', '')}[*] – {TITLE}" if session else f"{TITLE}[*]")
        self.setWindowModified(bool(session and session.unsaved.changes))

    def _extend_editor_menu(self, menu: QMenu) -> None:
        menu.insertActions(menu.actions()[0], [self.commands.actions[command] for command in _IN_EDITOR_MENU])

    def _choose_folder(self) -> None:
        if chosen := QFileDialog.getExistingDirectory(self, "Open a task, or a folder of tasks"):
            self.open_path(Path(chosen))

    @property
    def _root(self) -> Path:
        workspace = self.panes.workspace
        return workspace.root.parent if workspace.root in workspace.folders else workspace.root

    def _open_made(self, made: Path) -> None:
        workspace, root = self.panes.workspace, self._root
        if self.open_task(made):
            joins = made.is_relative_to(root)
            workspace.set_tasks(root if joins else made, sorted([*workspace.folders, made]) if joins else [made])

    def _new_task(self) -> None:
        root = self._root

        def create(folder: Path, module: str, source: Path | None) -> None:
            self._open_made(create_task(folder, module=module, source=source).folder)
            self.panes.show_stage(Stage.SOURCE if source else Stage.AUTHOR)

        dialogs.ask_new_task(self, Path.home() if is_example(root) or not root.is_absolute() else root, create)

    def _show_doctor(self) -> None:
        def show(lines: list[str]) -> None:
            self.panes.log.appendPlainText("\n".join(lines))
            self.panes.show_result(self.panes.log)

        def describe(_: object) -> list[str]:
            return [
                f"{each.topic}: {each.state}" + (f"\n    to mend: {each.remedy}" if each.remedy else "")
                for each in diagnose()
            ]

        if not self.controller.operations.busy:
            self.controller.operations.start("Looking at the set-up", describe, show)

    def _show_palette(self) -> None:
        self.picker.ask("A command", self.commands.choices())

    def _start_tutorial(self) -> None:
        note = "A faulty task goes here, with audit findings to work through. The manual's tutorial leads the way."
        dialogs.ask_folder(
            self,
            "Tutorial",
            note,
            Path.home() / "studio-tutorial",
            lambda folder: self.open_path(make_tutorial(folder).parent),
        )

    def _start_tour(self) -> None:
        self.open_path(example_workspace())
        self.tour.show_step(0)
