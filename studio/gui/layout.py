"""The panes, and how each stage of the work arranges them."""

from enum import IntEnum

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QStackedWidget, QTabBar, QTabWidget, QWidget

from studio.checks.findings import Finding, Severity
from studio.checks.verdicts import SpecResult
from studio.gui.audit.page import AuditPage
from studio.gui.controller import Controller
from studio.gui.editor.tabs import EditorTabs
from studio.gui.panes.inspector import Inspector
from studio.gui.panes.notices import NoticeBar
from studio.gui.panes.outline import Entry, Outline
from studio.gui.panes.release import ReleasePage
from studio.gui.panes.results import FindingsTable, HistoryTable, LogView, SpecsTable
from studio.gui.panes.solver_view import SolverView
from studio.gui.panes.source import SourcePane
from studio.gui.panes.strength import StrengthGrid
from studio.gui.panes.workspace import WorkspaceList
from studio.gui.widgets import column, panel, splitter


class Stage(IntEnum):
    SOURCE = 0
    AUTHOR = 1
    VALIDATE = 2
    AUDIT = 3
    RELEASE = 4


# The share of the height that the results get.
_RESULTS_SHARE = {Stage.SOURCE: 20, Stage.AUTHOR: 25, Stage.VALIDATE: 50}


class Panes(QWidget):
    def __init__(self, controller: Controller) -> None:
        super().__init__()
        self._controller = controller
        self.stages = QTabBar(documentMode=True, drawBase=False)
        self.stages.setAccessibleName("Stages")
        for stage in Stage:
            self.stages.addTab(stage.name.title())
        self.workspace, self.outline = WorkspaceList(controller), Outline(controller)
        self.notices, self.source = NoticeBar(controller), SourcePane(controller)
        self.tabs, self.inspector = EditorTabs(controller), Inspector(controller)
        self.findings, self.specs = FindingsTable(controller), SpecsTable(controller)
        self.solver_view, self.history, self.log = SolverView(controller), HistoryTable(controller), LogView()
        self.strength = StrengthGrid(controller)
        self.audit, self.release = AuditPage(controller), ReleasePage(controller)
        self.results = QTabWidget(documentMode=True)
        for widget, title in (
            (self.findings, "Findings"),
            (self.specs, "Specs"),
            (self.strength, "Strength"),
            (self.solver_view, "Solver's view"),
            (self.history, "History"),
            (self.log, "Log"),
        ):
            self.results.addTab(widget, title)
        across, down = Qt.Orientation.Horizontal, Qt.Orientation.Vertical
        self._top = splitter(across, (self.source, 45), (self.tabs, 68), (self.inspector, 32))
        self._work = splitter(down, (self._top, 75), (self.results, 25))
        self._pages = QStackedWidget()
        self._own_pages: dict[int, QWidget] = {Stage.AUDIT: self.audit, Stage.RELEASE: self.release}
        for page in (self._work, *self._own_pages.values()):
            self._pages.addWidget(page)
        main = column(self.notices, self._pages)
        main.setStretch(1, 1)
        side = panel(column(self.workspace, self.outline, spacing=4))
        self.setLayout(column(splitter(across, (side, 21), (panel(main), 79))))
        self._connect()
        self.show_stage(Stage.AUTHOR)

    def show_stage(self, stage: int) -> None:
        self.stages.setCurrentIndex(stage)
        self._pages.setCurrentWidget(self._own_pages.get(stage, self._work))
        if stage == Stage.AUDIT and not self.audit.auditor.rechecks.busy:
            self.audit.auditor.recheck()
        if stage not in self._own_pages:
            self.source.setVisible(stage == Stage.SOURCE)
            self.inspector.setVisible(stage != Stage.SOURCE)
            self._top.setSizes([4500, 5500, 0] if stage == Stage.SOURCE else [0, 6800, 3200])
            share = _RESULTS_SHARE[Stage(stage)]
            self._work.setSizes([(100 - share) * 100, share * 100])

    def go_to(self, file: str | None, line: int | None, focus: bool = True) -> None:
        if self.stages.currentIndex() in self._own_pages:
            self.show_stage(Stage.VALIDATE)
        if file:
            self.tabs.open_file(file, line, focus=focus)

    def show_finding(self, finding: Finding, focus: bool = False) -> None:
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
        ring = [self.workspace, self.outline, self.tabs.editor, self.inspector.text, self.results.currentWidget()]
        ring += [self.audit.inbox.table, self.audit.inbox.dossier, self.audit.scores.grid, self.audit.trial.command]
        visible = [widget for widget in ring if widget and widget.isVisible()]
        current = next((index for index, widget in enumerate(visible) if widget.hasFocus()), -1)
        visible[(current + 1) % len(visible)].setFocus()

    def _connect(self) -> None:
        self.stages.currentChanged.connect(self.show_stage)
        self.outline.chosen.connect(self._show_entry)
        self.notices.place_wanted.connect(self.go_to)
        self.findings.picked.connect(self.show_finding)
        self.strength.mutant_chosen.connect(self.inspector.show_mutant)
        self.specs.picked.connect(self._show_spec)
        self.specs.entered.connect(lambda spec: self._show_spec(spec, focus=True))
        for table in (self.findings, self.release.obstacles):
            table.entered.connect(lambda finding: self.show_finding(finding, focus=True))
        self.tabs.cursor_moved.connect(self._follow_cursor)
        self._controller.reported.connect(self._count_findings)

    def _show_entry(self, entry: Entry, focus: bool) -> None:
        if task := self._controller.task:
            self.go_to(entry.file, entry.line_in(task), focus)
        if entry.kind != "file":
            self.inspector.show_spec(entry.title)

    def _show_spec(self, spec: SpecResult, focus: bool = False) -> None:
        self.go_to(spec.file, spec.line, focus)
        self.inspector.show_spec(spec.name)

    def _follow_cursor(self) -> None:
        editor, report = self.tabs.editor, self._controller.report
        if editor and report and editor.hasFocus() and not self._controller.is_stale:
            above = [spec for spec in report.specs if spec.file == editor.path and (spec.line or 0) <= editor.line]
            if above:
                self.inspector.show_spec(max(above, key=lambda spec: spec.line or 0).name)

    def _count_findings(self) -> None:
        report = self._controller.report
        count = sum(len(report.standing(severity)) for severity in (Severity.ERROR, Severity.WARNING)) if report else 0
        self.results.setTabText(0, f"Findings ({count})" if count else "Findings")
