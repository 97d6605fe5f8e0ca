"""The Release stage: what stands in the way of an export, and the export itself."""

from pathlib import Path

from PySide6.QtWidgets import QAbstractItemView, QCheckBox, QLineEdit, QWidget

from studio.checks.findings import counted
from studio.gui.audit.auditor import Auditor
from studio.gui.commands import CommandButton
from studio.gui.controller import Controller
from studio.gui.dialogs import FolderField
from studio.gui.panes.readiness import ReadinessPane
from studio.gui.panes.results import FINDING_COLUMNS, finding_row
from studio.gui.panes.workspace import WorkspaceList
from studio.gui.widgets import Table, column, form, plain_label, row, styled
from studio.operations.release.readiness import with_obstacles


class ReleasePage(QWidget):
    def __init__(self, controller: Controller, auditor: Auditor, workspace: WorkspaceList) -> None:
        super().__init__()
        self.readiness = ReadinessPane(controller, workspace)
        self._auditor = auditor
        self._controller = controller
        self.headline = styled(plain_label(), "headline")
        self._summary = plain_label(wrap=True)
        self.obstacles = Table("What blocks the export, and what is waived", FINDING_COLUMNS)
        self.obstacles.setSelectionMode(QAbstractItemView.SelectionMode.ExtendedSelection)
        self.version = QLineEdit("1.0.0")
        self.destination = FolderField("A new or empty folder")
        self.earlier = FolderField("Optional: a release to list the changes since")
        self.whole_workspace = QCheckBox("Export every task in the workspace")
        self.export_button, self.outcome = styled(CommandButton("export", "Export"), "primary"), plain_label(wrap=True)
        fields = {"Versio&n": self.version, "Fol&der": self.destination, "Sin&ce": self.earlier}
        waiving = row(CommandButton("waive", "Waive…"), CommandButton("withdraw", "Withdraw Waiver"), None)
        exporting = row(self.export_button, CommandButton("verify", "Verify a Release…"), self.outcome, stretch=2)
        state = (self.readiness, self.headline, self._summary, self.obstacles, waiving)
        self.setLayout(column(*state, form({**fields, "": self.whole_workspace}), exporting, margin=14, spacing=7))
        for field in (self.version, self.destination.edit, self.earlier.edit):
            field.returnPressed.connect(self.export_button.click)
        controller.opened.connect(self._suggest_folder)
        controller.reported.connect(self.refresh)
        self.readiness.policy_changed.connect(self.refresh)
        auditor.entries_changed.connect(self.refresh)

    def refresh(self) -> None:
        report, stale = self._controller.report, self._controller.is_stale
        if report and (task := self._controller.task):
            report = with_obstacles(task, report, self.readiness.policy, self._auditor.entries)
        findings = [finding for finding in report.findings if finding.blocks_export or finding.waiver] if report else []
        hint = "An error, an unknown verdict or an open audit finding would be listed here until it is dealt with."
        rows = [finding_row(finding, stale=self._controller.is_outdated(finding)) for finding in findings]
        self.obstacles.set_rows(rows, hint)
        self._summary.setText(f"{report.task_id}: {report.summary}. {report.satisfiable.sentence}" if report else "")
        if report and report.blockers and not stale:
            self.headline.setText(f"✗ Fix or waive {counted(len(report.blockers), 'finding')} first")
        elif report and report.complete and not stale:
            self.headline.setText("✓ Ready to export")
        else:
            self.headline.setText("○ Not fully checked; exporting checks it first")

    def _suggest_folder(self) -> None:
        self.outcome.clear()
        if task := self._controller.task:
            self.destination.path = Path.home() / f"{task.folder.name}-release"
