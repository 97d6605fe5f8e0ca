"""The main window. It makes the panes, hands each what it needs, and connects their signals."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QEvent
from PySide6.QtGui import QCloseEvent, QIcon
from PySide6.QtWidgets import QApplication, QMainWindow, QMenu, QMessageBox, QTabWidget, QWidget

from studio.checks.findings import Finding, Severity
from studio.folders import bundled
from studio.gui import context_menus
from studio.gui.assistant_actions import AssistantActions
from studio.gui.audit.page import AuditPage
from studio.gui.audit_actions import AuditActions
from studio.gui.author_actions import AuthorActions
from studio.gui.commands import CommandSet, MenuCommand
from studio.gui.controller import Controller
from studio.gui.editor.code_view import CodeView
from studio.gui.editor.context_menu import add_commands
from studio.gui.editor.find_bar import FindBar
from studio.gui.editor.tabs import EditorTabs
from studio.gui.editor.text_editor import TextEditor
from studio.gui.editor.wrapping import Wrapping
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
from studio.gui.panes.manual import FIRST_PAGE, ManualView
from studio.gui.panes.notices import NoticeBar, StatusBar
from studio.gui.panes.outline import OutlineTree
from studio.gui.panes.outside_changes import OutsideChanges
from studio.gui.panes.overview import Overview
from studio.gui.panes.playground import Playground
from studio.gui.panes.release import ReleasePage
from studio.gui.panes.results import FindingsTable, HistoryTable, LogView, SpecsTable
from studio.gui.panes.review import ChangesPane, ThreadsPane
from studio.gui.panes.search import SearchPane
from studio.gui.panes.side_by_side import SideBySide
from studio.gui.panes.solver_view import SolverView
from studio.gui.panes.source import SourcePane
from studio.gui.panes.spec_map import SpecMap
from studio.gui.panes.start import StartPage
from studio.gui.panes.strength import StrengthGrid
from studio.gui.panes.suggestions import Suggestions
from studio.gui.panes.task_side import TaskSide
from studio.gui.panes.workspace import WorkspaceList
from studio.gui.performer import Performer
from studio.gui.picker import Picker
from studio.gui.rail import Rail
from studio.gui.release_actions import ReleaseActions
from studio.gui.remembering import Remembering
from studio.gui.repair_finder import RepairFinder
from studio.gui.review_actions import ReviewActions
from studio.gui.selection import Selection
from studio.gui.settings import Settings
from studio.gui.source_actions import SourceActions
from studio.gui.theme import apply_theme, code_font, load_fonts
from studio.gui.tour import Tour
from studio.gui.validate_actions import ValidateActions
from studio.gui.view_actions import ViewActions
from studio.gui.widgets import column, panel, row
from studio.gui.workspace_actions import WorkspaceActions
from studio.operations.audit.inbox import NEEDS_ATTENTION
from studio.operations.setup.doctor import Diagnosis, diagnose
from studio.task.edit import Edit
from studio.workspace.open_task import TYPING
from studio.workspace.tasks import is_example

TITLE = "Lean Task Studio"


class MainWindow(QMainWindow):
    """Owns the panes. Nothing reaches one through it: other classes know it only as a parent widget."""

    def __init__(self) -> None:
        keep_window_responsive()
        super().__init__()
        load_fonts()
        self.setWindowIcon(QIcon(str(bundled("resources") / "icons" / "studio.svg")))
        self.settings = Settings(self)
        apply_theme(self.settings.now.theme, self.settings.now.font_size, with_styles=False)
        self.jobs = JobQueue(self)
        controller = self.controller = Controller(self, self.jobs)
        self.selection, self.do = Selection(controller), Performer(controller, self)
        self._make_panes(controller)
        self._make_results(controller)
        self.tour = Tour(controller, self.navigator, self.selection)
        self._opener = WorkspaceActions(self, controller, self.navigator, self.workspace, self.tour, self.tabs)
        self._arrange()
        self.commands = CommandSet(self, self._commands(), controller.failed.emit)
        self.rail.connect_to(self.commands.actions)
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
        self.tabs, self.rail, self.start = EditorTabs(controller), Rail(), StartPage(self.settings)
        self.navigator = Navigator(controller, self.tabs, self.selection)
        self.language, self.find_bar = LanguageService(controller), FindBar(self.tabs)
        self.overlay, self.goals = Overlay(self.language, self.tabs), GoalPane(self.language, self.tabs)
        self.repairs = RepairFinder(controller, self.do)
        self.inspector = Inspector(controller, self.selection, self.goals, self.repairs)
        self._side_by_side = SideBySide(controller, self.source, self.tabs)
        self.assistance = Assistance(controller, self.language, self.tabs)
        self._wrapping = Wrapping(self.settings, self.navigator, self.tabs, self.source.view)
        self.audit = AuditPage(controller)
        self.release = ReleasePage(controller, self.audit.auditor, self.workspace)
        self.picker, self.status = Picker(self), StatusBar(controller)

    def _make_results(self, controller: Controller) -> None:
        self.findings, self.specs = FindingsTable(controller), SpecsTable(controller)
        self.strength, self.suggestions = StrengthGrid(controller), Suggestions(controller, self.do)
        self.spec_map, self.playground = SpecMap(controller), Playground(controller, self.do)
        self.comparison, self.search = ComparisonPane(controller), SearchPane(controller)
        self.solver_view, self.history, self.log = SolverView(controller), HistoryTable(controller), LogView()
        self.overview, self.manual = Overview(controller, self.audit.auditor), ManualView()
        self.changes, self.threads = ChangesPane(controller, self.do), ThreadsPane(controller)
        self.outside_changes = OutsideChanges(controller)
        self.results = _tabs("Findings and tools", Findings=self.findings, Playground=self.playground, Log=self.log)
        self.validation = _tabs(
            "Views of the task",
            Overview=self.overview,
            Specs=self.specs,
            Strength=self.strength,
            Map=self.spec_map,
            Changes=self.changes,
            Threads=self.threads,
        )
        self._documents: dict[QWidget, str] = {
            self.suggestions: "Suggested specs",
            self.comparison: "Comparison",
            self.solver_view: "Solver's view",
            self.history: "History",
            self.outside_changes: "Outside changes",
            self.manual: "Manual",
        }
        for document in self._documents:
            document.setParent(self)
            document.hide()

    def _arrange(self) -> None:
        self._stages = StageLayout(
            task_side=TaskSide(self.controller, self.workspace, self.outline),
            source_side=self.source,
            search=self.search,
            source_view=self.source.view,
            editor=panel(column(self.tabs, self.find_bar, stretch=0)),
            bottom=self.results,
            overview=self.validation,
            inspector=self.inspector,
            start=self.start,
            pages={Stage.AUDIT: self.audit, Stage.RELEASE: self.release},
        )
        self.setCentralWidget(
            panel(row(self.rail, column(self.tour, self.notices, self._stages, stretch=2), spacing=0))
        )
        self.setStatusBar(self.status)

    def _commands(self) -> list[MenuCommand]:
        """List every command, in the order of the menus' items."""
        basics, tabs = (self.controller, self.do, self.navigator), self.tabs
        return [
            *self._opener.commands(),
            *ValidateActions(self, *basics, tabs, self.selection, self._chosen_findings, self._next_finding).commands(),
            *ReviewActions(
                self,
                *basics,
                self.selection,
                self.repairs,
                self.changes,
                self.threads,
                self.audit.inbox,
                self._chosen_findings,
                self._opener.open_task,
            ).commands(),
            *AuthorActions(self, *basics, tabs).commands(),
            *ReleaseActions(*basics, self.release, self.workspace, self.solver_view).commands(),
            *AuditActions(*basics, self.audit).commands(),
            *SourceActions(*basics, self.source, self.comparison).commands(),
            *AssistantActions(self, self.controller, self.do, self.selection, self.source).commands(),
            *EditorActions(
                self.controller,
                self.navigator,
                tabs,
                self.find_bar,
                self.search,
                self.assistance,
                self.goals,
                self._wrapping,
            ).commands(),
            *ItemActions(
                *basics, tabs, self.selection, self.outline, self.picker, self.playground, self.suggestions
            ).commands(),
            *ViewActions(self, self.controller, self.settings, self.navigator, self._stages).commands(),
            *self._own_commands(),
        ]

    def _own_commands(self) -> list[MenuCommand]:
        helping = partial(MenuCommand, menu="&Help")
        task = partial(MenuCommand, menu="&Task", enabled=lambda: self.controller.task)
        return [
            task("history", "Show the &History", partial(self._reveal, self.history)),
            task("outside_changes", "Show the Outside Changes", partial(self._reveal, self.outside_changes)),
            task("restart_server", "Restart the Lean Server", self.language.restart),
            helping("manual", "&Manual", partial(self._show_manual, FIRST_PAGE), "Shift+F1"),
            helping("search", "Command &Palette…", self._show_palette, "Ctrl+Shift+P"),
            helping("doctor", "Show the Set-&up", self._show_doctor),
            MenuCommand("next_pane", "Next Pane", self._focus_next, "F6", menu="&Go", starts_group=True),
        ]

    def _connect(self) -> None:
        controller, navigator, auditor = self.controller, self.navigator, self.audit.auditor
        navigator.stage_changed.connect(self._enter_stage)
        navigator.result_wanted.connect(self._reveal)
        navigator.start_wanted.connect(self._show_start)
        self.start.folder_chosen.connect(self.open_path)
        self.inspector.item_wanted.connect(navigator.show_item)
        self.changes.item_wanted.connect(navigator.show_item)
        self.threads.table.entered.connect(lambda thread: navigator.go_to(thread.file, thread.line))
        self.inspector.help_wanted.connect(self._show_manual)
        self.selection.changed.connect(lambda: self.outline.show_name(self.selection.name))
        self.search.closed.connect(lambda: self._stages.show_search(False))
        self.search.closed.connect(self.tabs.setFocus)
        self.overview.picked.connect(navigator.show_finding)
        self.overview.steps.itemSelectionChanged.connect(self._refresh)
        self.workspace.root_changed.connect(self.settings.note_recent)
        auditor.entries_changed.connect(self._count_findings)
        for pane, commands in (
            (self.outline, context_menus.OUTLINE),
            (self.specs, context_menus.OUTLINE),
            (self.source.tree, context_menus.SOURCE),
            (self.findings, context_menus.FINDINGS),
            (self.overview, context_menus.FINDINGS),
        ):
            pane.menu_wanted.connect(partial(self.commands.pop_up, commands))
        self.do.trusted.connect(self.notices.refresh)
        self.outline.chosen.connect(navigator.show_node)
        self.notices.place_wanted.connect(navigator.go_to)
        self.notices.review_wanted.connect(partial(self._reveal, self.outside_changes))
        self.outside_changes.place_wanted.connect(navigator.go_to)
        self.notices.save_as_wanted.connect(self.commands.actions["save_as"].trigger)
        self.findings.picked.connect(navigator.show_finding)
        self.specs.picked.connect(navigator.show_item)
        self.specs.entered.connect(lambda spec: navigator.show_item(spec, focus=True))
        for table in (self.findings, self.release.obstacles, self.overview):
            table.entered.connect(lambda finding: navigator.show_finding(finding, focus=True))
        self.strength.mutant_chosen.connect(self.inspector.show_mutant)
        self.spec_map.drawing.item_chosen.connect(navigator.show_item)
        self.search.hit_chosen.connect(navigator.show_hit)
        self.assistance.references_found.connect(self.search.show_references)
        self.assistance.references_found.connect(lambda: navigator.show_result(self.search))
        self.tabs.currentChanged.connect(lambda: self.language.attend(getattr(self.tabs.view, "path", None)))
        self.assistance.serve(self.goals.view)
        self.goals.entered.connect(lambda: self.inspector.setCurrentWidget(self.goals))
        self.source.view_added.connect(self._wrapping.apply_to)
        self.tabs.menu_opening.connect(self._extend_editor_menu)
        self.tabs.editor_added.connect(self._set_up_editor)
        self.workspace.task_chosen.connect(self._opener.open_task)
        self.release.readiness.task_chosen.connect(self._opener.open_task)
        self.workspace.root_changed.connect(auditor.open)
        self.workspace.root_changed.connect(self._offer_tour)
        self.audit.inbox.place_wanted.connect(self._go_to_task)
        self.tour.pane_wanted.connect(lambda kind: self._reveal(self.findChildren(kind)[0]))
        self.tour.ended.connect(lambda: self.settings.store.setValue("toured", True))
        self.settings.changed.connect(self._apply_settings)
        controller.reported.connect(self._count_findings)
        controller.edited.connect(self._on_edit)
        self.jobs.watch(self._refresh, Lane.OPERATION, Lane.IMPORT, Lane.TRIAL)
        tables = (self.release.obstacles, self.comparison.table, self.audit.inbox.table, self.threads.table)
        for table in (self.findings, *tables):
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
            self.language.file_opened,
        ):
            signal.connect(self._refresh)

    def _on_edit(self, edit: Edit) -> None:
        """Most commands ask the report, which is too slow to work out for each key. They follow at the next redraw."""
        if edit.label != TYPING:
            self._refresh()
        elif not self.controller.is_typing_on:
            self.commands.refresh("undo", "redo", "save")
            self._show_edit_state()

    def _refresh(self) -> None:
        self.commands.refresh()
        self._show_edit_state()

    def _show_edit_state(self) -> None:
        session, actions = self.controller.session, self.commands.actions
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
        self.rail.draw()
        self.start.refresh()
        controller.reported.emit()

    def _enter_stage(self, stage: int) -> None:
        self._stages.arrange(stage)
        self.rail.show_current(stage)
        self.goals.refresh()
        first = (
            self.source,
            self.tabs,
            self.validation.currentWidget(),
            self.audit.inbox.table,
            self.release.destination,
        )
        first[stage].setFocus()
        if stage == Stage.AUDIT and not self.jobs.is_busy(Lane.RECHECK):
            self.audit.auditor.recheck()

    def _set_up_editor(self, editor: TextEditor) -> None:
        editor.types_symbols = self.settings.now.type_symbols and editor.path.endswith(".lean")

    def _extend_editor_menu(self, menu: QMenu) -> None:
        self.commands.refresh()
        add_commands(menu, self.commands.actions, context_menus.EDITOR)
        self.assistance.code_actions.add_to(menu)

    def _count_findings(self) -> None:
        report = self.controller.report
        count = sum(len(report.standing(severity)) for severity in (Severity.ERROR, Severity.WARNING)) if report else 0
        self.results.setTabText(0, f"Findings ({count})" if count else "Findings")
        self.rail.show_count(Stage.VALIDATE, len(report.blockers) if report else 0)
        self.rail.show_count(Stage.AUDIT, sum(entry.state in NEEDS_ATTENTION for entry in self.audit.auditor.entries))

    def _chosen_findings(self) -> list[Finding]:
        if self.release.isVisible():
            return self.release.obstacles.selected_values
        several = self.overview.selected_findings if self.overview.isVisible() else self.findings.selected_values
        return several if len(several) > 1 else self.selection.findings

    def _next_finding(self) -> None:
        finding = self.findings.select_next()
        self.results.setCurrentWidget(self.findings)
        self.navigator.show_finding(finding, focus=True)

    def _focus_next(self) -> None:
        audit, focus = self.audit, self.focusWidget()
        ring: list[QWidget | None] = [self.workspace, self.outline, self.source.search, self.source.tree, self.search]
        ring += [self.tabs.currentWidget(), self.validation.currentWidget(), self.inspector.currentWidget()]
        ring += [self.results.currentWidget(), audit.inbox.table, audit.inbox.details, audit.scores.grid]
        ring += [self.release.readiness.table, self.release.obstacles, self.release.version]
        visible = [widget for widget in (*ring, audit.trial.command) if widget and widget.isVisible()]
        current = next(
            (index for index, widget in enumerate(visible) if focus in (widget, *widget.findChildren(QWidget))), -1
        )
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

    def _show_manual(self, target: str) -> None:
        self._reveal(self.manual)
        QApplication.sendPostedEvents(None, QEvent.Type.LayoutRequest)  # so that it knows its width
        self.manual.show_page(target)

    def _reveal(self, pane: QWidget) -> None:
        if self.validation.indexOf(pane) >= 0:
            self.navigator.show_stage(Stage.VALIDATE)
            self.validation.setCurrentWidget(pane)
        elif self.results.indexOf(pane) >= 0:
            self.navigator.show_stage(Stage.AUTHOR)
            self._stages.show_parts(bottom=True, side=self._stages.has_side)
            self.results.setCurrentWidget(pane)
        elif pane is self.search:
            self.navigator.show_editor()
            self._stages.show_search(True)
        else:
            self.navigator.show_editor()
            self.tabs.show_page(pane, self._documents[pane])

    def _show_start(self) -> None:
        self._stages.show_start()
        self.rail.show_current(None)

    def _show_palette(self) -> None:
        self.picker.ask("A command", self.commands.choices())


def _tabs(name: str, **pages: QWidget) -> QTabWidget:
    tabs = QTabWidget(documentMode=True)
    tabs.setAccessibleName(name)
    for title, page in pages.items():
        tabs.addTab(page, title)
    return tabs
