"""The main window: the workspace, its commands, and closing without losing work."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QCloseEvent, QIcon
from PySide6.QtWidgets import QFileDialog, QMainWindow, QMenu, QMessageBox, QPushButton, QSizePolicy, QWidget

from studio.errors import StudioError
from studio.folders import bundled
from studio.gui import dialogs
from studio.gui.actions import TaskActions
from studio.gui.commands import Command, CommandSet
from studio.gui.controller import Controller
from studio.gui.editor.code_view import CodeView
from studio.gui.editor.text_editor import TextEditor
from studio.gui.editor_actions import EditorActions
from studio.gui.layout import Panes, Stage
from studio.gui.menus import task_commands
from studio.gui.panes.notices import StatusBar
from studio.gui.picker import Picker
from studio.gui.remembering import Remembering
from studio.gui.runner import keep_window_responsive
from studio.gui.settings import Settings
from studio.gui.theme import THEME_CHOICES, Mark, apply_theme, code_font, load_fonts
from studio.gui.tour import Tour
from studio.gui.widgets import column, panel
from studio.task.reading import find_tasks
from studio.workspace.doctor import diagnose
from studio.workspace.tasks import create_task, example_workspace, is_example

TITLE = "Lean Task Studio"
_TOOLS = {
    "mark_api": ("Mark API", Mark("ƒ", "keyword")),
    "mark_region": ("Mark Region", Mark("▤", "good")),
    "mark_spec": ("Mark Spec", Mark("∀", "tested")),
    "unmark": ("Unmark", Mark("⊘", "muted")),
    "check": ("Check", Mark("▶", "good")),
    "quick_open": ("Open", Mark("↗", "muted")),
    "search": ("Commands", Mark("≡", "muted")),
}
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
        self.commands = CommandSet(self, [*first, *on_task, *in_editor, *last])
        auditor = self.panes.audit.auditor
        self.status = StatusBar(self.controller, [auditor.imports, auditor.rechecks, self.panes.suggestions.runner])
        self._buttons: list[tuple[QPushButton, str, bool]] = []
        content = column(self.tour, self.panes)
        content.setStretch(1, 1)
        self.setCentralWidget(panel(content))
        self.setStatusBar(self.status)
        self._add_toolbar()
        self._connect()
        self._remembering = Remembering(self, self.settings, self.controller, self.panes)
        self._remembering.restore()
        self._apply_settings()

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
            helping("doctor", "Show the Set-&up", self._show_doctor),
        ]
        for name in THEME_CHOICES:
            choose, chosen = partial(settings.change, theme=name), partial(self._has_theme, name)
            last.append(
                view(f"theme_{name.lower()}", f"{name} Theme", choose, checked=chosen, starts_group=name == "System")
            )
        return first, last

    def _add_toolbar(self) -> None:
        bar = self.addToolBar("Stages and commands")
        bar.setMovable(False)
        bar.setContextMenuPolicy(Qt.ContextMenuPolicy.PreventContextMenu)
        bar.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        bar.setIconSize(QSize(16, 16))
        bar.addWidget(self.panes.stages)
        gap = QWidget()
        gap.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        for command, (caption, _) in _TOOLS.items():
            if command in ("mark_api", "check"):
                bar.addSeparator()
            if command == "quick_open":
                bar.addWidget(gap)
            action = self.commands.actions[command]
            action.setIconText(caption)
            action.setIconVisibleInMenu(False)
            action.setToolTip(f"{action.text().replace('&', '')} ({action.shortcut().toString()})")
            bar.addAction(action)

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
        for command in ("fix", "pin", "keep", "write_proof", "waive", "withdraw", "review"):
            button = QPushButton(
                self.commands.actions[command].text().replace("&", "").replace("Mark as Reviewed", "Review")
            )
            button.setCheckable(self.commands.actions[command].isCheckable())
            panes.inspector.add_button(button)
            self._buttons.append((button, command, True))
        for button, command, _ in self._buttons:
            button.clicked.connect(self.commands.actions[command].trigger)
        panes.workspace.task_chosen.connect(self.open_task)
        panes.workspace.root_changed.connect(panes.audit.auditor.open)
        panes.audit.inbox.place_wanted.connect(self._go_to_task)
        self.status.cancel_button.clicked.connect(panes.audit.auditor.cancel)
        self.commands.actions["cancel"].triggered.connect(panes.audit.auditor.cancel)
        self.status.cancel_button.clicked.connect(panes.suggestions.clear)
        controller.edited.connect(lambda: None if controller.is_typing_on else self._refresh())
        self.settings.changed.connect(self._apply_settings)
        self.tour.ended.connect(lambda: self.settings.store.setValue("toured", True))
        panes.tabs.editor_added.connect(self._set_up_editor)
        panes.tabs.menu_opening.connect(self._extend_editor_menu)
        for signal in (
            controller.reported,
            controller.operations.changed,
            panes.tabs.currentChanged,
            panes.stages.currentChanged,
            panes.inspector.text.textChanged,
            panes.findings.selectionModel().selectionChanged,
            release.obstacles.selectionModel().selectionChanged,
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
        for button, command, hides in self._buttons:
            (button.setVisible if hides else button.setEnabled)(actions[command].isEnabled())
            button.setChecked(actions[command].isChecked())
        for command, label in (("undo", session and session.undo_label), ("redo", session and session.redo_label)):
            actions[command].setText(f"{command.title()} {label or ''}".strip().replace("&", "&&"))
        self.setWindowTitle(f"{session.task.id.replace('[*]', '')}[*] – {TITLE}" if session else f"{TITLE}[*]")
        self.setWindowModified(bool(session and session.unsaved.changes))

    def _extend_editor_menu(self, menu: QMenu) -> None:
        menu.insertActions(menu.actions()[0], [self.commands.actions[command] for command in _IN_EDITOR_MENU])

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

    def _start_tour(self) -> None:
        self.open_path(example_workspace())
        self.tour.show_step(0)

    def _has_theme(self, name: str) -> bool:
        return self.settings.now.theme == name

    def _apply_settings(self) -> None:
        now, panes = self.settings.now, self.panes
        apply_theme(now.theme, now.font_size)
        self.controller.checks_by_itself = now.check_by_itself
        panes.assistance.completes_by_itself = now.complete_by_itself
        if panes.language.is_wanted != now.language_server:
            panes.language.is_wanted = now.language_server
            panes.language.restart()
        for view in self.findChildren(CodeView):
            view.setFont(code_font())
        for editor in panes.tabs.editors:
            self._set_up_editor(editor)
            panes.overlay.show_messages(editor.path)
        for command, (_, mark) in _TOOLS.items():
            self.commands.actions[command].setIcon(mark.icon())
        panes.goals.refresh()
        panes.outline.refresh(force=True)
        self.controller.reported.emit()

    def _set_up_editor(self, editor: TextEditor) -> None:
        editor.types_symbols = self.settings.now.type_symbols and editor.path.endswith(".lean")
