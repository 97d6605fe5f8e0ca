"""What the curator can do in the Audit stage."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QFileDialog, QLineEdit, QWidget

from studio.checks.findings import counted
from studio.errors import StudioError
from studio.gui import dialogs
from studio.gui.audit.page import AuditPage
from studio.gui.commands import MenuCommand
from studio.gui.controller import Controller
from studio.gui.jobs import Lane
from studio.gui.navigation import Navigator, Stage
from studio.gui.performer import Performer
from studio.operations.audit import inbox
from studio.operations.audit.exchange import export_findings
from studio.operations.audit.inbox import Triage
from studio.operations.audit.trial import TRIAL
from studio.task.manifest import MANIFEST

_FINDINGS_FILES = "Audit findings (*.json)"


@dataclass
class AuditActions:
    controller: Controller
    do: Performer
    navigator: Navigator
    page: AuditPage

    def commands(self) -> list[MenuCommand]:
        page, is_busy = self.page, self.controller.jobs.is_busy
        general = partial(MenuCommand, menu="&Audit", enabled=lambda: page.auditor.root and not is_busy(Lane.IMPORT))
        chosen = partial(general, enabled=lambda: page.inbox.isVisible() and page.inbox.chosen)
        trial = partial(general, enabled=lambda: self.do.is_available(TRIAL) and not is_busy(Lane.TRIAL))
        return [
            general("import_runs", "&Import Runs…", self._ask_for_runs, "Ctrl+I"),
            general("import_findings", "Import Findings…", self._import_findings),
            general("export_findings", "&Export Findings…", self._export_findings),
            general("recheck", "&Recheck Findings", self._recheck),
            chosen("triage_fix_spec", "Fix the &Spec", partial(self._fix, Triage.FIX_SPEC, "spec"), starts_group=True),
            chosen("triage_fix_reference", "Fix the Re&ference", partial(self._fix, Triage.FIX_REFERENCE, "reference")),
            chosen("triage_intended", "It Is Intended…", partial(self._dismiss, Triage.INTENDED)),
            chosen("triage_rejected", "Reject the Finding…", partial(self._dismiss, Triage.REJECTED)),
            chosen("triage_undecided", "Take the Decision Back", partial(self._decide, Triage.UNDECIDED)),
            chosen("comment", "&Comment…", self._comment),
            trial(TRIAL.name, TRIAL.title, self._start_trial, starts_group=True),
        ]

    def _show(self, page: QWidget) -> None:
        self.navigator.show_stage(Stage.AUDIT)
        self.page.setCurrentWidget(page)

    def _ask_for_runs(self) -> None:
        folder = dialogs.FolderField("A run, or a folder of runs")
        solver = QLineEdit(placeholderText="By default, each run's own files name it")

        def submit() -> None:
            if folder.path is None or not folder.path.exists():
                raise StudioError("name a folder that exists")
            self._show(self.page.inbox)
            self.page.auditor.import_runs([folder.path], solver.text().strip() or None)

        note = "Every report.json in it is read, with its artifact.json. Runs that are here already stay as they are."
        dialogs.Form(self.page.window(), "Import Runs", note, {"Folder": folder, "Solver": solver}, submit).open()

    def _import_findings(self) -> None:
        if file := QFileDialog.getOpenFileName(self.page.window(), "Import Findings", "", _FINDINGS_FILES)[0]:
            self._show(self.page.inbox)
            self.page.auditor.import_runs([Path(file)], None)

    def _export_findings(self) -> None:
        file = QFileDialog.getSaveFileName(self.page.window(), "Export Findings", "findings.json", _FINDINGS_FILES)[0]
        if file and (root := self.page.auditor.root):
            self._show(self.page.inbox)
            self.controller.jobs.start(
                Lane.IMPORT,
                "Writing the findings",
                lambda _: export_findings(root, Path(file)),
                lambda count: self.page.inbox.say(f"Wrote {counted(count, 'finding')} to {file}"),
            )

    def _recheck(self) -> None:
        folders = {entry.folder for entry in self.page.auditor.entries if (entry.folder / MANIFEST).exists()}
        if self.do.may_run_code(sorted(folders)):
            self.page.auditor.recheck()

    def _decide(self, decision: Triage, comment: str = "") -> None:
        if entry := self.page.inbox.chosen:
            inbox.triage(entry.id, decision, comment)
            self.page.auditor.reload_entries()

    def _fix(self, decision: Triage, role: str) -> None:
        self._decide(decision)
        self.page.inbox.go_to(role)

    def _dismiss(self, decision: Triage) -> None:
        note = f"A finding that is {decision} does not stop an export. That lapses if its specs or their code change."
        dialogs.ask_text(self.page.window(), decision.title(), note, "Reason", partial(self._decide, decision))

    def _comment(self) -> None:
        def add(text: str) -> None:
            if entry := self.page.inbox.chosen:
                inbox.comment(entry.id, text)
                self.page.auditor.reload_entries()

        dialogs.ask_text(self.page.window(), "Comment", "It goes into the finding's history.", "Comment", add)

    def _start_trial(self) -> None:
        page = self.page.trial
        if not page.isVisible():
            self._show(page)
            page.command.setFocus()
        elif work := self.do.prepare(TRIAL, page.plan(), page.unshown.append):
            self.controller.open_task.save()
            page.start(work)
