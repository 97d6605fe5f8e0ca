"""The panes, and how each stage of the work arranges them."""

from enum import IntEnum

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QSplitter, QStackedWidget, QTabBar, QTabWidget, QWidget

from studio.checks.findings import Code, Finding, Severity
from studio.checks.items import Item
from studio.checks.verdicts import SpecResult
from studio.editing.search import Hit
from studio.gui.audit.page import AuditPage
from studio.gui.controller import Controller
from studio.gui.editor.find_bar import FindBar
from studio.gui.editor.tabs import EditorTabs
from studio.gui.language.assistance import Assistance
from studio.gui.language.overlay import Overlay
from studio.gui.language.service import LanguageService
from studio.gui.panes.comparison import ComparisonPane
from studio.gui.panes.goals import GoalPane
from studio.gui.panes.inspector import Inspector
from studio.gui.panes.notices import NoticeBar
from studio.gui.panes.outline import Entry, Outline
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
from studio.gui.widgets import column, panel, splitter
from studio.task.positions import utf16_length


class Stage(IntEnum):
    SOURCE = 0
    AUTHOR = 1
    VALIDATE = 2
    AUDIT = 3
    RELEASE = 4


# How each splitter divides its room, until the curator moves it.
_SHARES = {
    "side": [21, 79],
    "beside_editor": [42, 58],
    "source_across": [45, 55, 0],
    "source_down": [80, 20],
    "author_across": [0, 66, 34],
    "author_down": [75, 25],
    "validate_across": [0, 66, 34],
    "validate_down": [52, 48],
}


class Panes(QWidget):
    def __init__(self, controller: Controller) -> None:
        super().__init__()
        self._controller = controller
        self.shares = dict(_SHARES)
        self.stages = QTabBar(documentMode=True, drawBase=False)
        self.stages.setAccessibleName("Stages")
        for stage in Stage:
            self.stages.addTab(stage.name.title())
        self.workspace, self.outline = WorkspaceList(controller), Outline(controller)
        self.notices, self.source = NoticeBar(controller), SourcePane(controller)
        self.tabs, self.inspector = EditorTabs(controller), Inspector(controller)
        self.language, self.find_bar = LanguageService(controller), FindBar(self.tabs)
        self.overlay, self.goals = Overlay(self.language, self.tabs), GoalPane(self.language, self.tabs)
        self._side_by_side = SideBySide(controller, self.source, self.tabs)
        self.assistance = Assistance(controller, self.language, self.tabs)
        self.audit = AuditPage(controller)
        self.release = ReleasePage(controller, self.audit.auditor, self.workspace)
        self._add_results(controller)
        across, down = Qt.Orientation.Horizontal, Qt.Orientation.Vertical
        self._beside_editor = splitter(down, (self.goals, 1), (self.inspector, 1))
        editing = panel(column(self.tabs, self.find_bar))
        self._top = splitter(across, (self.source, 1), (editing, 1), (self._beside_editor, 1))
        self._work = splitter(down, (self._top, 1), (self.results, 1))
        self._pages = QStackedWidget()
        self._own_pages: dict[int, QWidget] = {Stage.AUDIT: self.audit, Stage.RELEASE: self.release}
        for page in (self._work, *self._own_pages.values()):
            self._pages.addWidget(page)
        main = column(self.notices, self._pages)
        main.setStretch(1, 1)
        self._side = splitter(across, (panel(column(self.workspace, self.outline, spacing=4)), 1), (panel(main), 1))
        self.setLayout(column(self._side))
        self._connect()
        self.show_stage(Stage.AUTHOR)

    def _add_results(self, controller: Controller) -> None:
        self.findings, self.specs = FindingsTable(controller), SpecsTable(controller)
        self.strength, self.suggestions = StrengthGrid(controller), Suggestions(controller)
        self.spec_map, self.playground, self.search = (
            SpecMap(controller),
            Playground(controller),
            SearchPane(controller),
        )
        self.solver_view, self.history, self.log = SolverView(controller), HistoryTable(controller), LogView()
        self.comparison = ComparisonPane(controller)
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

    def show_stage(self, stage: int) -> None:
        self.stages.setCurrentIndex(stage)
        self._pages.setCurrentWidget(self._own_pages.get(stage, self._work))
        if stage == Stage.AUDIT and not self.audit.auditor.rechecks.busy:
            self.audit.auditor.recheck()
        self.source.setVisible(stage == Stage.SOURCE)
        self._beside_editor.setVisible(stage != Stage.SOURCE)
        self.goals.setVisible(stage == Stage.AUTHOR)
        for key, each in self._splitters().items():
            each.setSizes([share * 100 for share in self.shares[key]])

    def show_result(self, pane: QWidget) -> None:
        self.go_to(None, None)
        self.results.setCurrentWidget(pane)

    def _splitters(self) -> dict[str, QSplitter]:
        stage = Stage(self.stages.currentIndex()).name.lower()
        shown = {"side": self._side, f"{stage}_across": self._top, f"{stage}_down": self._work}
        shown |= {"beside_editor": self._beside_editor} if stage == "author" else {}
        return {key: each for key, each in shown.items() if key in _SHARES}

    def _note_shares(self) -> None:
        self.shares |= {key: each.sizes() for key, each in self._splitters().items()}

    def go_to(self, file: str | None, line: int | None, focus: bool = True) -> None:
        if self.stages.currentIndex() in self._own_pages:
            self.show_stage(Stage.VALIDATE)
        if file:
            self.tabs.open_file(file, line, focus=focus)

    def show_finding(self, finding: Finding, focus: bool = False) -> None:
        if finding.code is Code.AUDIT_OPEN:
            self.show_stage(Stage.AUDIT)
            return
        self.go_to(finding.file, finding.line, focus)
        self.inspector.show_finding(finding)

    def next_finding(self) -> None:
        findings = [each.value for each in self.findings.rows]
        chosen = self.findings.selected_values
        if findings:
            finding = findings[(findings.index(chosen[0]) + 1) % len(findings) if chosen else 0]
            self.results.setCurrentWidget(self.findings)
            self.findings.select(finding)
            self.show_finding(finding, focus=True)

    def focus_next(self) -> None:
        ring = [
            self.workspace,
            self.outline,
            self.tabs.view,
            self.goals,
            self.inspector.text,
            self.results.currentWidget(),
        ]
        ring += [self.audit.inbox.table, self.audit.inbox.dossier, self.audit.scores.grid, self.audit.trial.command]
        visible = [widget for widget in ring if widget and widget.isVisible()]
        current = next((index for index, widget in enumerate(visible) if widget.hasFocus()), -1)
        visible[(current + 1) % len(visible)].setFocus()

    def _connect(self) -> None:
        self.stages.currentChanged.connect(self.show_stage)
        self.outline.chosen.connect(self.show_entry)
        self.notices.place_wanted.connect(self.go_to)
        self.findings.picked.connect(self.show_finding)
        self.strength.mutant_chosen.connect(self.inspector.show_mutant)
        self.specs.picked.connect(self._show_spec)
        self.specs.entered.connect(lambda spec: self._show_spec(spec, focus=True))
        for table in (self.findings, self.release.obstacles):
            table.entered.connect(lambda finding: self.show_finding(finding, focus=True))
        self.tabs.cursor_moved.connect(self._follow_cursor)
        self.tabs.currentChanged.connect(
            lambda: self.language.attend(self.tabs.editor.path if self.tabs.editor else None)
        )
        self.search.hit_chosen.connect(self._show_hit)
        self.assistance.references_found.connect(self.search.show_references)
        self.assistance.references_found.connect(lambda: self.show_result(self.search))
        self.spec_map.drawing.item_chosen.connect(self._show_item)
        for each in (self._side, self._top, self._work, self._beside_editor):
            each.splitterMoved.connect(self._note_shares)
        self._controller.reported.connect(self._count_findings)

    def show_entry(self, entry: Entry, focus: bool) -> None:
        if task := self._controller.task:
            self.go_to(entry.file, entry.line_in(task), focus)
        if entry.kind != "file":
            self.inspector.show_spec(entry.title)

    def _show_spec(self, spec: SpecResult, focus: bool = False) -> None:
        self.go_to(spec.file, spec.line, focus)
        self.inspector.show_spec(spec.name)

    def _show_item(self, item: Item) -> None:
        self.go_to(item.file, item.line, focus=False)
        self.inspector.show_spec(item.name)

    def _show_hit(self, hit: Hit, focus: bool) -> None:
        if (editor := self.tabs.open_file(hit.file, focus=focus)) and hit.line <= len(editor.text.lines):
            line = editor.text.lines[hit.line - 1]
            editor.go_to_line(
                hit.line, utf16_length(line[: hit.column]), utf16_length(line[hit.column :][: hit.length])
            )

    def _follow_cursor(self) -> None:
        """A doc comment belongs to what follows it."""
        editor, report = self.tabs.editor, self._controller.report
        if editor and report and editor.hasFocus() and not self._controller.is_stale:
            things: list[Item | SpecResult] = [*report.specs, *report.items]
            line = editor.line
            while line < len(editor.text.lines) and (
                editor.text.state(line) or editor.text.lines[line - 1].endswith("-/")
            ):
                line += 1
            above = [each for each in things if each.file == editor.path and (each.line or 0) <= line]
            if above:
                self.inspector.show_spec(max(above, key=lambda each: each.line or 0).name)

    def _count_findings(self) -> None:
        report = self._controller.report
        count = sum(len(report.standing(severity)) for severity in (Severity.ERROR, Severity.WARNING)) if report else 0
        self.results.setTabText(0, f"Findings ({count})" if count else "Findings")
