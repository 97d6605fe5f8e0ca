"""The Validate stage's first page: what stands between the task and its export, and the verdicts by module."""

from PySide6.QtCore import QPoint, Qt, Signal, SignalInstance
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QFrame, QGridLayout, QHeaderView, QScrollArea, QTreeWidget, QTreeWidgetItem

from studio.checks.causes import by_cause, cause_of
from studio.checks.findings import Finding, counted
from studio.checks.next_steps import NextStep, next_steps
from studio.checks.report import Report
from studio.gui.audit.auditor import Auditor
from studio.gui.commands import CommandButton
from studio.gui.controller import Controller
from studio.gui.jobs import Lane
from studio.gui.panes.verdict_bar import VerdictBar, verdict_counts
from studio.gui.theme import current_theme, finding_mark
from studio.gui.widgets import column, flow, named_panel, plain_label, plain_tooltip, styled
from studio.operations.release.readiness import with_obstacles

_FINDING = Qt.ItemDataRole.UserRole
_MOST_UNFOLDED, _LEAST_GROUPED = 12, 4
_MOST_MODULE_ROWS = 6
_BESIDE_A_NAME = 76  # pixels, for the indent and the icon
_WIDEST_NAME = 340


class Overview(QFrame):
    picked = Signal(object)
    entered = Signal(object)
    menu_wanted = Signal(QPoint)

    def __init__(self, controller: Controller, auditor: Auditor) -> None:
        super().__init__()
        self.setObjectName("page")
        self._controller, self._auditor = controller, auditor
        self._shown: tuple[object, ...] = ()
        self.headline, self.summary = (
            styled(plain_label(wrap=True), "headline"),
            styled(plain_label(wrap=True), "muted"),
        )
        self.steps = QTreeWidget(columnCount=2)
        self.steps.setAccessibleName("What to mend, in order")
        self.steps.setHeaderHidden(True)
        self.steps.setIndentation(16)
        self.steps.setSelectionMode(QTreeWidget.SelectionMode.ExtendedSelection)
        self.steps.header().setSectionResizeMode(0, QHeaderView.ResizeMode.Interactive)
        self.steps.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self._modules = QScrollArea(widgetResizable=True)
        self._modules.setFrameShape(QFrame.Shape.NoFrame)
        self._modules.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.export_button = styled(CommandButton("stage_release", "Go to Export"), "primary")
        titles = {"fix_all": "Apply the Quick Fixes…", "repair_best": "Repair the Selected…"}
        buttons = flow(self.export_button, *(CommandButton(*named, hides=True) for named in titles.items()))
        heading = styled(plain_label("Verdicts by module"), "heading")
        parts = (self.headline, self.summary, buttons, self.steps, heading, self._modules)
        self.setLayout(column(*parts, margin=16, spacing=8, stretch=3))
        self.setFocusProxy(self.steps)
        self.steps.currentItemChanged.connect(lambda item: self._tell(self.picked, item))
        self.steps.itemActivated.connect(lambda item: self._tell(self.entered, item))
        self.steps.customContextMenuRequested.connect(lambda at: self.menu_wanted.emit(self.steps.mapToGlobal(at)))
        for signal in (controller.reported, auditor.entries_changed):
            signal.connect(self.refresh)

    @property
    def selected_findings(self) -> list[Finding]:
        """A step, or a group with one cause, stands for all of its findings."""
        return [finding for item in self.steps.selectedItems() for finding in item.data(0, _FINDING)]

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self.refresh()

    def refresh(self) -> None:
        controller, task, report = self._controller, self._controller.task, self._controller.report
        if not self.isVisible():
            return
        report = with_obstacles(task, report, frozenset(), self._auditor.entries) if task and report else None
        steps = next_steps(report.findings) if report else []
        is_known = report is not None and report.complete and not controller.is_stale
        if report and report.blockers:
            self.headline.setText(f"{counted(len(report.blockers), 'finding')} to mend or waive before export")
        elif is_known:
            self.headline.setText(
                "Ready to export" if report and report.specs else "Nothing is wrong, but there is no spec"
            )
        else:
            self.headline.setText(
                "Checking…" if controller.jobs.is_busy(Lane.CHECK, Lane.SET_UP) else "Not fully checked"
            )
        self.summary.setText(report.satisfiable.sentence if report and report.specs and is_known else "")
        self.summary.setVisible(bool(self.summary.text()))
        self.export_button.setVisible(is_known and report is not None and not report.blockers)
        if self._shown != (shown := (steps, report and report.specs, current_theme())):
            self._shown = shown
            self._list(steps)
            self._show_modules(report)

    def _tell(self, signal: SignalInstance, item: QTreeWidgetItem | None) -> None:
        if item:
            signal.emit(item.data(0, _FINDING)[0])

    def _list(self, steps: list[NextStep]) -> None:
        chosen, scrolled = self.selected_findings[:1], self.steps.verticalScrollBar().value()
        self.steps.blockSignals(True)
        self.steps.clear()
        for number, step in enumerate(steps, 1):
            title = f"{number}. {step.title}" if step.blocks_export else f"Advised: {step.title.lower()}"
            parent = QTreeWidgetItem(self.steps, [f"{title} ({len(step.findings)})"])
            parent.setFirstColumnSpanned(True)
            parent.setData(0, _FINDING, list(step.findings))
            font = parent.font(0)
            font.setBold(step.blocks_export)
            parent.setFont(0, font)
            for group in by_cause(step.findings):
                is_many = len(group) >= _LEAST_GROUPED
                self._list_findings(_group_item(parent, group) if is_many else parent, group, chosen)
            parent.setExpanded(number == 1 or parent.childCount() <= _MOST_UNFOLDED)
        names = (self.fontMetrics().horizontalAdvance(_name(finding)) for step in steps for finding in step.findings)
        self.steps.setColumnWidth(0, min(max(names, default=0) + _BESIDE_A_NAME, _WIDEST_NAME))
        self.steps.verticalScrollBar().setValue(scrolled)
        self.steps.blockSignals(False)

    def _list_findings(self, parent: QTreeWidgetItem, findings: list[Finding], chosen: list[Finding]) -> None:
        for finding in findings:
            message = " ".join(finding.message.replace("`", "").split())
            child = QTreeWidgetItem(parent, [_name(finding), message])
            child.setIcon(0, finding_mark(finding).icon())
            child.setData(0, _FINDING, [finding])
            child.setToolTip(1, plain_tooltip(message))
            child.setForeground(1, current_theme().colour("muted"))
            if [finding] == chosen:
                self.steps.setCurrentItem(child)

    def _show_modules(self, report: Report | None) -> None:
        task, grid = self._controller.task, QGridLayout()
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setHorizontalSpacing(14)
        modules = [it for it in task.manifest.modules if it.specs] if task and not task.manifest_violations else []
        for line, module in enumerate(modules if report else ()):
            verdicts = [result.verdict for spec in module.specs if report and (result := report.spec(spec.name))]
            bar = VerdictBar()
            bar.show_verdicts(verdicts)
            for place, widget in enumerate((plain_label(module.name), bar, plain_label(verdict_counts(verdicts)))):
                grid.addWidget(widget, line, place)
        grid.setColumnStretch(1, 1)
        self._modules.setWidget(named_panel("page", grid))
        self._modules.setFixedHeight(max(min(len(modules), _MOST_MODULE_ROWS), 1) * (self.fontMetrics().height() + 8))


def _group_item(parent: QTreeWidgetItem, group: list[Finding]) -> QTreeWidgetItem:
    item = QTreeWidgetItem(parent, [f"{len(group)} × {group[0].code}", cause_of(group[0]).replace("`", "")])
    item.setIcon(0, finding_mark(group[0]).icon())
    item.setData(0, _FINDING, group)
    return item


def _name(finding: Finding) -> str:
    return finding.subject.rpartition("/")[2] or finding.code
