"""The Release stage: what stands in the way of an export, and the export itself."""

from dataclasses import replace
from pathlib import Path

from PySide6.QtWidgets import QAbstractItemView, QCheckBox, QFormLayout, QLineEdit, QPushButton, QWidget

from studio.checks.findings import Code, counted
from studio.gui.audit.auditor import Auditor
from studio.gui.controller import Controller
from studio.gui.dialogs import FolderField
from studio.gui.panes.readiness import ReadinessPane
from studio.gui.panes.results import FINDING_COLUMNS, finding_row
from studio.gui.panes.workspace import WorkspaceList
from studio.gui.widgets import Table, column, plain_label, row
from studio.operations.audit.blocking import audit_blockers
from studio.operations.release.readiness import unmet_rules


class ReleasePage(QWidget):
    def __init__(self, controller: Controller, auditor: Auditor, workspace: WorkspaceList) -> None:
        super().__init__()
        self.readiness = ReadinessPane(controller, workspace)
        self._auditor = auditor
        self._controller = controller
        self.headline = plain_label()
        font = self.headline.font()
        font.setPointSizeF(font.pointSizeF() * 1.4)
        self.headline.setFont(font)
        self._summary = plain_label(wrap=True)
        self.obstacles = Table("What blocks the export, and what is waived", FINDING_COLUMNS)
        self.obstacles.setSelectionMode(QAbstractItemView.SelectionMode.ExtendedSelection)
        self.version = QLineEdit("1.0.0")
        self.destination = FolderField("A new or empty folder")
        self.earlier = FolderField("Optional: a release to list the changes since")
        self.whole_workspace = QCheckBox("Export every task in the workspace")
        self.waive_button, self.withdraw_button = QPushButton("Waive…"), QPushButton("Withdraw Waiver")
        self.export_button, self.verify_button = QPushButton("Export"), QPushButton("Verify a Release…")
        self.outcome = plain_label(wrap=True)
        form = QFormLayout()
        form.setSpacing(8)
        form.addRow("Versio&n", self.version)
        form.addRow("Fol&der", self.destination)
        form.addRow("Sin&ce", self.earlier)
        form.addRow("", self.whole_workspace)
        waiving, exporting = (
            row(self.waive_button, self.withdraw_button, None),
            row(self.export_button, self.verify_button, self.outcome),
        )
        exporting.setStretch(2, 1)
        self.setLayout(
            column(
                self.readiness,
                self.headline,
                self._summary,
                self.obstacles,
                waiving,
                form,
                exporting,
                margin=14,
                spacing=7,
            )
        )
        controller.opened.connect(self._suggest_folder)
        controller.reported.connect(self.refresh)
        self.readiness.policy_changed.connect(self.refresh)
        auditor.entries_changed.connect(self.refresh)

    @property
    def folder(self) -> Path | None:
        return self.destination.path

    def refresh(self) -> None:
        report, stale = self._controller.report, self._controller.is_stale
        if report and (task := self._controller.task):
            # What was found of an earlier text is rechecked by the export.
            current = (task.folder, task.revision)
            entries = (each for each in self._auditor.entries if (each.folder, each.checked_revision) == current)
            audited = audit_blockers(entries, report)
            is_readable = all(each.code is not Code.CURATION_INVALID for each in report.findings)
            unmet = (
                unmet_rules(task, report, self.readiness.policy)
                if report.complete and is_readable and not stale and not task.manifest_violations
                else ()
            )
            report = replace(report, findings=(*report.findings, *audited, *unmet))
        findings = [each for each in report.findings if each.blocks_export or each.waiver] if report else []
        hint = "An error, an unknown verdict or an open audit finding would be listed here until it is dealt with."
        self.obstacles.set_rows([finding_row(finding, stale=stale) for finding in findings], hint)
        self._summary.setText(f"{report.task_id}: {report.summary}. {report.satisfiable.sentence}" if report else "")
        if report and report.blockers and not stale:
            self.headline.setText(f"✗ Mend or waive {counted(len(report.blockers), 'finding')} first")
        elif report and report.complete and not stale:
            self.headline.setText("✓ Ready to export")
        else:
            self.headline.setText("○ Not fully checked; exporting checks it first")

    def _suggest_folder(self) -> None:
        self.outcome.clear()
        if task := self._controller.task:
            self.destination.path = Path.home() / f"{task.folder.name}-release"
