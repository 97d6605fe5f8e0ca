"""The main window: the workspace, its commands, and closing without losing work."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QByteArray, QSettings, QSize, Qt
from PySide6.QtGui import QCloseEvent
from PySide6.QtWidgets import QFileDialog, QMainWindow, QMenu, QMessageBox, QPushButton, QSizePolicy, QWidget

from studio.errors import StudioError
from studio.folders import data_dir
from studio.gui import dialogs
from studio.gui.actions import TaskActions
from studio.gui.commands import Command, CommandSearch, CommandSet
from studio.gui.controller import Controller
from studio.gui.layout import Panes, Stage
from studio.gui.menus import task_commands
from studio.gui.panes.notices import StatusBar
from studio.gui.runner import keep_window_responsive
from studio.gui.theme import THEME_CHOICES, apply_theme
from studio.task.reading import find_tasks
from studio.workspace.doctor import diagnose
from studio.workspace.tasks import create_task

TITLE = "Lean Task Studio"
_MARKING = {"mark_api": "Mark API", "mark_region": "Mark Region", "mark_spec": "Mark Spec", "unmark": "Unmark"}


class MainWindow(QMainWindow):
    def __init__(self) -> None:
        keep_window_responsive()
        super().__init__()
        self._settings = QSettings(str(data_dir() / "window.ini"), QSettings.Format.IniFormat, self)
        apply_theme(self._theme)
        self.controller = Controller(self)
        self.controller.checks_by_itself = bool(self._settings.value("check_by_itself", True, bool))
        self.panes = Panes(self.controller)
        self.actions_on_task = TaskActions(self.controller, self.panes)
        first, last = self._own_commands()
        self.commands = CommandSet(
            self, [*first, *task_commands(self.controller, self.panes, self.actions_on_task), *last]
        )
        auditor = self.panes.audit.auditor
        self.search = CommandSearch(self.commands)
        self.status = StatusBar(self.controller, [auditor.imports, auditor.rechecks])
        self._buttons: list[tuple[QPushButton, str, bool]] = []
        self.setCentralWidget(self.panes)
        self.setStatusBar(self.status)
        self._add_toolbar()
        self._connect()
        self.resize(QSize(1280, 800).boundedTo(self.screen().availableSize()))
        if isinstance(geometry := self._settings.value("geometry"), QByteArray):
            self.restoreGeometry(geometry)
        self.controller.reported.emit()

    def open_path(self, path: Path) -> None:
        """A task, or a folder of tasks."""
        try:
            folders = [folder.resolve() for folder in find_tasks(path)]
        except StudioError as error:
            self.controller.failed.emit(error)
            return
        if self.open_task(folders[0] if folders else None) or len(folders) > 1:
            self.panes.workspace.set_tasks(path.resolve(), folders)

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
        self._settings.setValue("geometry", self.saveGeometry())
        self.controller.close(discard=True)
        self.panes.workspace.runner.shut_down()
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
        last = [
            file("doctor", "Show the Set-&up", self._show_doctor, starts_group=True),
            file("quit", "&Quit", self.close, "Ctrl+Q"),
            Command(
                "check_by_itself",
                "Check After &Every Change",
                self._toggle_checking,
                menu="&Check",
                checked=lambda: self.controller.checks_by_itself,
                starts_group=True,
            ),
            view("search", "Search Commands", lambda: self.search.setFocus(), "Ctrl+Shift+P"),
        ]
        for name in THEME_CHOICES:
            choose, chosen = partial(self._set_theme, name), partial(self._has_theme, name)
            last.append(
                view(f"theme_{name.lower()}", f"{name} Theme", choose, checked=chosen, starts_group=name == "System")
            )
        return first, last

    def _add_toolbar(self) -> None:
        bar = self.addToolBar("Stages and commands")
        bar.setMovable(False)
        bar.setContextMenuPolicy(Qt.ContextMenuPolicy.PreventContextMenu)
        bar.addWidget(self.panes.stages)
        for command, caption in (_MARKING | {"check": "Check"}).items():
            if command in ("mark_api", "check"):
                bar.addSeparator()
            action = self.commands.actions[command]
            action.setIconText(caption)
            action.setToolTip(f"{action.text().replace('&', '')} ({action.shortcut().toString()})")
            bar.addAction(action)
        gap = QWidget()
        gap.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        bar.addWidget(gap)
        bar.addWidget(self.search)

    def _connect(self) -> None:
        panes, controller = self.panes, self.controller
        release = panes.release
        fixed = {
            "waive": release.waive_button,
            "withdraw": release.withdraw_button,
            "export": release.export_button,
            "source": panes.source.choose_button,
            "trial": panes.audit.trial.start_button,
            **panes.audit.inbox.buttons,
        }
        self._buttons = [(button, command, False) for command, button in fixed.items()]
        for command in ("fix", "pin", "keep", "write_proof", "waive", "withdraw"):
            button = QPushButton(self.commands.actions[command].text().replace("&", ""))
            panes.inspector.add_button(button)
            self._buttons.append((button, command, True))
        for button, command, _ in self._buttons:
            button.clicked.connect(self.commands.actions[command].trigger)
        panes.workspace.task_chosen.connect(self.open_task)
        panes.workspace.root_changed.connect(panes.audit.auditor.open)
        panes.audit.inbox.place_wanted.connect(self._go_to_task)
        self.status.cancel_button.clicked.connect(panes.audit.auditor.cancel)
        self.commands.actions["cancel"].triggered.connect(panes.audit.auditor.cancel)
        panes.tabs.menu_opening.connect(self._extend_editor_menu)
        for signal in (
            controller.reported,
            controller.edited,
            controller.operations.changed,
            panes.tabs.currentChanged,
            panes.stages.currentChanged,
            panes.inspector.text.textChanged,
            panes.findings.selectionModel().selectionChanged,
            release.obstacles.selectionModel().selectionChanged,
            panes.audit.currentChanged,
            panes.audit.auditor.entries_changed,
            panes.audit.auditor.imports.changed,
            panes.audit.trial.runner.changed,
            panes.audit.inbox.table.selectionModel().selectionChanged,
        ):
            signal.connect(self._refresh)

    def _refresh(self) -> None:
        session, actions = self.controller.session, self.commands.actions
        self.commands.refresh()
        for button, command, hides in self._buttons:
            (button.setVisible if hides else button.setEnabled)(actions[command].isEnabled())
        for command, label in (("undo", session and session.undo_label), ("redo", session and session.redo_label)):
            actions[command].setText(f"{command.title()} {label or ''}".strip().replace("&", "&&"))
        self.setWindowTitle(f"{session.task.id.replace('[*]', '')}[*] – {TITLE}" if session else f"{TITLE}[*]")
        self.setWindowModified(bool(session and session.unsaved.changes))

    def _extend_editor_menu(self, menu: QMenu) -> None:
        menu.insertActions(
            menu.actions()[0], [action for command, action in self.commands.actions.items() if "mark" in command]
        )

    def _choose_folder(self) -> None:
        if chosen := QFileDialog.getExistingDirectory(self, "Open a task, or a folder of tasks"):
            self.open_path(Path(chosen))

    def _new_task(self) -> None:
        workspace = self.panes.workspace
        root = workspace.root.parent if workspace.root in workspace.folders else workspace.root

        def create(folder: Path, module: str, source: Path | None) -> None:
            made = create_task(folder, module=module, source=source).folder
            if self.open_task(made):
                joins = made.is_relative_to(root)
                workspace.set_tasks(root if joins else made, sorted([*workspace.folders, made]) if joins else [made])
                self.panes.show_stage(Stage.SOURCE if source else Stage.AUTHOR)

        is_example = root.is_relative_to(data_dir()) or not root.is_absolute()
        dialogs.ask_new_task(self, Path.home() if is_example else root, create)

    def _show_doctor(self) -> None:
        def show(lines: list[str]) -> None:
            self.panes.log.appendPlainText("\n".join(lines))
            self.panes.show_stage(Stage.VALIDATE)
            self.panes.results.setCurrentWidget(self.panes.log)

        def describe(_: object) -> list[str]:
            return [
                f"{each.topic}: {each.state}" + (f"\n    to mend: {each.remedy}" if each.remedy else "")
                for each in diagnose()
            ]

        if not self.controller.operations.busy:
            self.controller.operations.start("Looking at the set-up", describe, show)

    def _toggle_checking(self) -> None:
        self.controller.checks_by_itself = not self.controller.checks_by_itself
        self._settings.setValue("check_by_itself", self.controller.checks_by_itself)

    @property
    def _theme(self) -> str:
        return str(self._settings.value("theme", THEME_CHOICES[0]))

    def _has_theme(self, name: str) -> bool:
        return self._theme == name

    def _set_theme(self, name: str) -> None:
        self._settings.setValue("theme", name)
        apply_theme(name)
        self.panes.outline.refresh(force=True)
        self.controller.reported.emit()
