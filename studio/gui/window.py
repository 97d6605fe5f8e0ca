"""The main window. It makes the panes, hands each what it needs, and connects their signals."""

from functools import partial
from pathlib import Path

from PySide6.QtGui import QCloseEvent, QIcon
from PySide6.QtWidgets import QMainWindow, QMenu, QMessageBox, QTabWidget, QWidget

from studio.checks.findings import Finding, Severity
from studio.folders import bundled
from studio.gui.assistant_actions import AssistantActions
from studio.gui.audit.page import AuditPage
from studio.gui.audit_actions import AuditActions
from studio.gui.author_actions import AuthorActions
from studio.gui.commands import CommandSet, MenuCommand
from studio.gui.controller import Controller
from studio.gui.editor.code_view import CodeView
from studio.gui.editor.find_bar import FindBar
from studio.gui.editor.tabs import EditorTabs
from studio.gui.editor.text_editor import TextEditor
from studio.gui.editor_actions import EditorActions
from studio.gui.item_actions import ItemActions
from studio.gui.jobs import JobQueue, Lane, keep_window_responsive
from studio.gui.language.assistance import Assistance
from studio.gui.language.overlay import Overlay
from studio.gui.language.service import LanguageService
from studio.gui.layout import StageLayout
from studio.gui.navigation import Navigator, Stage
from studio.gui.panes.comparison import ComparisonPane
from studio.gui.panes.goals import GoalPane
from studio.gui.panes.inspector import Inspector
from studio.gui.panes.notices import NoticeBar, StatusBar
from studio.gui.panes.outline import OutlineTree
from studio.gui.panes.playground import Playground
from studio.gui.panes.release import ReleasePage
from studio.gui.panes.results import FindingsTable, HistoryTable, LogView, SpecsTable
from studio.gui.panes.search import SearchPane
from studio.gui.panes.side_by_side import SideBySide
from studio.gui.panes.solver_view import SolverView
from studio.gui.panes.source import SourcePane
from studio.gui.panes.spec_map import SpecMap
from studio.gui.panes.strength import StrengthGrid
from studio.gui.panes.suggestions import Suggestions
from studio.gui.panes.workspace import WorkspaceList
from studio.gui.performer import Performer
from studio.gui.picker import Picker
from studio.gui.release_actions import ReleaseActions
from studio.gui.remembering import Remembering
from studio.gui.selection import Selection
from studio.gui.settings import Settings
from studio.gui.source_actions import SourceActions
from studio.gui.theme import THEME_CHOICES, apply_theme, code_font, load_fonts
from studio.gui.toolbar import ToolBar
from studio.gui.tour import Tour
from studio.gui.validate_actions import ValidateActions
from studio.gui.widgets import column, panel
from studio.gui.workspace_actions import WorkspaceActions
from studio.operations.setup.doctor import Diagnosis, diagnose
from studio.workspace.tasks import is_example

TITLE = "Lean Task Studio"
_MARKING = ("mark_api", "mark_region", "mark_api_region", "mark_spec", "unmark")
_IN_EDITOR_MENU = ("definition", "references", "rename", *_MARKING)


class MainWindow(QMainWindow):
    """Owns the panes. Nothing reaches one through it: other classes know it only as a parent widget."""

    def __init__(self) -> None:
        keep_window_responsive()
        super().__init__()
        load_fonts()
        self.setWindowIcon(QIcon(str(bundled("resources") / "icons" / "studio.svg")))
        self.settings = Settings(self)
        apply_theme(self.settings.now.theme, self.settings.now.font_size)
        self.jobs = JobQueue(self)
        controller = self.controller = Controller(self, self.jobs)
        self.selection, self.do = Selection(controller), Performer(controller, self)
        self._make_panes(controller)
        self._make_results(controller)
        self.tour = Tour(controller, self.navigator, self.selection)
        self._opener = WorkspaceActions(self, controller, self.navigator, self.workspace, self.tour)
        self._arrange()
        self.commands = CommandSet(self, self._commands(), controller.failed.emit)
        self._toolbar = ToolBar(self.navigator, self.commands.actions)
        self.addToolBar(self._toolbar)
        self._connect()
        self._remembering = Remembering(self, self.settings, controller, self.navigator, self._stages, self.tabs)
        controller.closing.connect(self._remembering.save_tabs)
        controller.opened.connect(self._remembering.restore_tabs)
        self._remembering.restore()
        self._apply_settings()

    def open_path(self, path: Path) -> None:
        """Open a task, or a folder of tasks."""
        self.controller.attempt(lambda: self._opener.open_path(path))

    def closeEvent(self, event: QCloseEvent) -> None:
        if not self._may_stop_trial() or not self._opener.may_leave():
            event.ignore()
            return
        self._remembering.save()
        self.controller.close(discard=True)
        self.jobs.shut_down(*Lane)
        self.log.stop()

    def _make_panes(self, controller: Controller) -> None:
        self.workspace, self.outline = WorkspaceList(controller), OutlineTree(controller)
        self.notices, self.source = NoticeBar(controller), SourcePane(controller)
        self.tabs, self.inspector = EditorTabs(controller), Inspector(controller, self.selection)
        self.navigator = Navigator(controller, self.tabs, self.selection)
        self.language, self.find_bar = LanguageService(controller), FindBar(self.tabs)
        self.overlay, self.goals = Overlay(self.language, self.tabs), GoalPane(self.language, self.tabs)
        self._side_by_side = SideBySide(controller, self.source, self.tabs)
        self.assistance = Assistance(controller, self.language, self.tabs)
        self.audit = AuditPage(controller)
        self.release = ReleasePage(controller, self.audit.auditor, self.workspace)
        self.picker, self.status = Picker(self), StatusBar(controller)

    def _make_results(self, controller: Controller) -> None:
        self.findings, self.specs = FindingsTable(controller), SpecsTable(controller)
        self.strength, self.suggestions = StrengthGrid(controller), Suggestions(controller, self.do)
        self.spec_map, self.playground = SpecMap(controller), Playground(controller, self.do)
        self.comparison, self.search = ComparisonPane(controller), SearchPane(controller)
        self.solver_view, self.history, self.log = SolverView(controller), HistoryTable(controller), LogView()
        self.results = QTabWidget(documentMode=True)
        self.results.setAccessibleName("Results and tools")
        for widget, title in (
            (self.findings, "Findings"),
            (self.specs, "Specs"),
            (self.strength, "Strength"),
            (self.suggestions, "Suggestions"),
            (self.spec_map, "Map"),
            (self.playground, "Playground"),
            (self.comparison, "Comparison"),
            (self.search, "Search"),
            (self.solver_view, "Solver's view"),
            (self.history, "History"),
            (self.log, "Log"),
        ):
            self.results.addTab(widget, title)

    def _arrange(self) -> None:
        self._stages = StageLayout(
            side=panel(column(self.workspace, self.outline, spacing=4)),
            notices=self.notices,
            source=self.source,
            editor=panel(column(self.tabs, self.find_bar)),
            goals=self.goals,
            inspector=self.inspector,
            results=self.results,
            pages={Stage.AUDIT: self.audit, Stage.RELEASE: self.release},
        )
        self.setCentralWidget(panel(column(self.tour, self._stages, stretch=1)))
        self.setStatusBar(self.status)

    def _commands(self) -> list[MenuCommand]:
        """List every command, in the order of the menus' items."""
        basics, tabs = (self.controller, self.do, self.navigator), self.tabs
        return [
            *self._opener.commands(),
            *AuthorActions(self, *basics, tabs).commands(),
            *ValidateActions(self, *basics, tabs, self.selection, self._chosen_findings, self._next_finding).commands(),
            *ReleaseActions(*basics, self.release, self.workspace, self.solver_view).commands(),
            *AuditActions(*basics, self.audit).commands(),
            *SourceActions(*basics, self.source, self.comparison).commands(),
            *AssistantActions(self, self.controller, self.do, self.selection, self.source).commands(),
            *EditorActions(
                self.controller, self.navigator, tabs, self.find_bar, self.search, self.assistance
            ).commands(),
            *ItemActions(
                *basics, tabs, self.selection, self.outline, self.picker, self.playground, self.suggestions
            ).commands(),
            *self._own_commands(),
        ]

    def _own_commands(self) -> list[MenuCommand]:
        file, view, helping = (partial(MenuCommand, menu=menu) for menu in ("&File", "&View", "&Help"))
        settings, controller = self.settings, self.controller
        go = partial(MenuCommand, menu="&Go", enabled=lambda: controller.task)
        switch = partial(MenuCommand, menu="&Check", checked=lambda: controller.checks_by_itself)
        commands = [
            file("settings", "Se&ttings…", partial(settings.ask, self), "Ctrl+,", starts_group=True),
            file("quit", "&Quit", self.close, "Ctrl+Q"),
            go("restart_server", "Restart Lean Server", self.language.restart, starts_group=True),
            switch("check_by_itself", "Check After &Every Change", self._toggle_checking),
            helping("search", "Command &Palette…", self._show_palette, "Ctrl+Shift+P"),
            helping("doctor", "Show the Set-&up", self._show_doctor),
            view("next_pane", "Next Pane", self._focus_next, "F6"),
        ]
        for stage in Stage:
            name, show = stage.name.lower(), partial(self.navigator.show_stage, stage)
            title, shortcut = f"{name.title()} Stage", f"Ctrl+{stage + 1}"
            commands.append(view(f"stage_{name}", title, show, shortcut, starts_group=stage is Stage.SOURCE))
        commands.append(view("larger", "Larger Code", partial(settings.zoom, 1), "Ctrl++; Ctrl+=", starts_group=True))
        commands.append(view("smaller", "Smaller Code", partial(settings.zoom, -1), "Ctrl+-"))
        for name in THEME_CHOICES:
            choose, chosen = partial(settings.change, theme=name), partial(settings.has_theme, name)
            theme = partial(view, checked=chosen, starts_group=name == THEME_CHOICES[0])
            commands.append(theme(f"theme_{name.lower()}", f"{name} Theme", choose))
        return commands

    def _connect(self) -> None:
        controller, navigator, auditor = self.controller, self.navigator, self.audit.auditor
        navigator.stage_changed.connect(self._enter_stage)
        navigator.result_wanted.connect(self.results.setCurrentWidget)
        self.do.trusted.connect(self.notices.refresh)
        self.outline.chosen.connect(navigator.show_node)
        self.notices.place_wanted.connect(navigator.go_to)
        self.findings.picked.connect(navigator.show_finding)
        self.specs.picked.connect(navigator.show_item)
        self.specs.entered.connect(lambda spec: navigator.show_item(spec, focus=True))
        for table in (self.findings, self.release.obstacles):
            table.entered.connect(lambda finding: navigator.show_finding(finding, focus=True))
        self.strength.mutant_chosen.connect(self.inspector.show_mutant)
        self.spec_map.drawing.item_chosen.connect(navigator.show_item)
        self.search.hit_chosen.connect(navigator.show_hit)
        self.assistance.references_found.connect(self.search.show_references)
        self.assistance.references_found.connect(lambda: navigator.show_result(self.search))
        self.tabs.currentChanged.connect(lambda: self.language.attend(getattr(self.tabs.editor, "path", None)))
        self.tabs.menu_opening.connect(self._extend_editor_menu)
        self.tabs.editor_added.connect(self._set_up_editor)
        self.workspace.task_chosen.connect(self._opener.open_task)
        self.release.readiness.task_chosen.connect(self._opener.open_task)
        self.workspace.root_changed.connect(auditor.open)
        self.workspace.root_changed.connect(self._offer_tour)
        self.audit.inbox.place_wanted.connect(self._go_to_task)
        self.tour.pane_wanted.connect(lambda kind: self.results.setCurrentWidget(self.results.findChildren(kind)[0]))
        self.tour.ended.connect(lambda: self.settings.store.setValue("toured", True))
        self.settings.changed.connect(self._apply_settings)
        controller.reported.connect(self._count_findings)
        controller.edited.connect(lambda: None if controller.is_typing_on else self._refresh())
        self.jobs.watch(self._refresh, Lane.OPERATION, Lane.IMPORT, Lane.TRIAL)
        for table in (self.findings, self.release.obstacles, self.comparison.table, self.audit.inbox.table):
            table.selectionModel().selectionChanged.connect(self._refresh)
        for signal in (
            controller.reported,
            navigator.stage_changed,
            auditor.entries_changed,
            self.tabs.currentChanged,
            self.inspector.text.textChanged,
            self.source.tree.itemSelectionChanged,
            self.audit.currentChanged,
            self.language.messages_changed,
        ):
            signal.connect(self._refresh)

    def _refresh(self) -> None:
        session, actions = self.controller.session, self.commands.actions
        self.commands.refresh()
        for command, label in (("undo", session and session.undo_label), ("redo", session and session.redo_label)):
            actions[command].setText(f"{command.title()} {label or ''}".strip().replace("&", "&&"))
        self.setWindowTitle(f"{session.task.id.replace('[*]', '')}[*] – {TITLE}" if session else f"{TITLE}[*]")
        self.setWindowModified(bool(session and session.unsaved.changes))

    def _apply_settings(self) -> None:
        now, controller = self.settings.now, self.controller
        apply_theme(now.theme, now.font_size)
        controller.checks_by_itself = now.check_by_itself
        controller.python, controller.scheduler = now.python or None, now.scheduler or None
        self.assistance.completes_by_itself = now.complete_by_itself
        if self.language.is_wanted != now.language_server:
            self.language.is_wanted = now.language_server
            self.language.restart()
        for view in self._stages.findChildren(CodeView):
            view.setFont(code_font())
        for editor in self.tabs.editors:
            self._set_up_editor(editor)
            self.overlay.show_messages(editor.path)
        self.goals.refresh()
        self.outline.refresh(force=True)
        self._toolbar.draw_icons()
        controller.reported.emit()

    def _enter_stage(self, stage: int) -> None:
        self._stages.arrange(stage)
        if stage == Stage.AUDIT and not self.jobs.is_busy(Lane.RECHECK):
            self.audit.auditor.recheck()

    def _set_up_editor(self, editor: TextEditor) -> None:
        editor.types_symbols = self.settings.now.type_symbols and editor.path.endswith(".lean")

    def _extend_editor_menu(self, menu: QMenu) -> None:
        menu.insertActions(menu.actions()[0], [self.commands.actions[command] for command in _IN_EDITOR_MENU])

    def _count_findings(self) -> None:
        report = self.controller.report
        count = sum(len(report.standing(severity)) for severity in (Severity.ERROR, Severity.WARNING)) if report else 0
        self.results.setTabText(0, f"Findings ({count})" if count else "Findings")

    def _chosen_findings(self) -> list[Finding]:
        if self.release.isVisible():
            return self.release.obstacles.selected_values
        several = self.findings.selected_values
        return several if len(several) > 1 else self.selection.findings

    def _next_finding(self) -> None:
        finding = self.findings.select_next()
        self.results.setCurrentWidget(self.findings)
        self.navigator.show_finding(finding, focus=True)

    def _focus_next(self) -> None:
        audit = self.audit
        ring: list[QWidget | None] = [self.workspace, self.outline, self.tabs.view, self.goals, self.inspector.text]
        ring += [self.results.currentWidget(), audit.inbox.table, audit.inbox.details, audit.scores.grid]
        visible = [widget for widget in (*ring, audit.trial.command) if widget and widget.isVisible()]
        current = next((index for index, widget in enumerate(visible) if widget.hasFocus()), -1)
        visible[(current + 1) % len(visible)].setFocus()

    def _offer_tour(self, root: Path) -> None:
        if is_example(root) and not self.settings.store.contains("toured"):
            self.tour.show_step(0)

    def _go_to_task(self, folder: Path, file: str, line: int) -> None:
        if self._opener.open_task(folder):
            self.navigator.go_to(file, line)

    def _may_stop_trial(self) -> bool:
        if not self.jobs.is_busy(Lane.TRIAL):
            return True
        question = "A trial run is going on. Stop it, without grading?"
        return QMessageBox.question(self, TITLE, question) == QMessageBox.StandardButton.Yes

    def _show_doctor(self) -> None:
        def show(diagnoses: list[Diagnosis]) -> None:
            for diagnosis in diagnoses:
                remedy = f"\n    to fix: {diagnosis.remedy}" if diagnosis.remedy else ""
                self.log.appendPlainText(f"{diagnosis.topic}: {diagnosis.state}{remedy}")
            self.navigator.show_result(self.log)

        self.controller.start_operation("Looking at the set-up", lambda _: list(diagnose()), show)

    def _toggle_checking(self) -> None:
        self.settings.change(check_by_itself=not self.controller.checks_by_itself)

    def _show_palette(self) -> None:
        self.picker.ask("A command", self.commands.choices())
