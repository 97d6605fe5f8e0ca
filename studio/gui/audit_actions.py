"""What the curator can do in the Audit stage."""

from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QFileDialog, QLineEdit, QWidget

from studio.checks.findings import counted
from studio.errors import StudioError
from studio.gui import dialogs
from studio.gui.actions import TaskActions
from studio.gui.commands import Command
from studio.gui.controller import Controller
from studio.gui.layout import Panes, Stage
from studio.operations.audit import inbox
from studio.operations.audit.exchange import export_findings
from studio.operations.audit.inbox import Triage
from studio.task.manifest import MANIFEST

_FINDINGS_FILES = "Audit findings (*.json)"


class AuditActions:
    def __init__(self, controller: Controller, panes: Panes, on_task: TaskActions) -> None:
        self._controller = controller
        self._panes = panes
        self._on_task = on_task
        self._page = panes.audit
        self._auditor = panes.audit.auditor

    def commands(self) -> list[Command]:
        general = partial(Command, menu="&Audit", enabled=self._can_import)
        chosen = partial(Command, menu="&Audit", enabled=self._has_chosen)
        return [
            general("import_runs", "&Import Runs…", self._ask_for_runs, "Ctrl+I"),
            general("import_findings", "Import Findings…", self._import_findings),
            general("export_findings", "&Export Findings…", self._export_findings),
            general("recheck", "&Recheck Findings", self._recheck),
            chosen("triage_fix_spec", "Fix the &Spec", partial(self._fix, Triage.FIX_SPEC, "spec"), starts_group=True),
            chosen("triage_fix_reference", "Fix the Re&ference", partial(self._fix, Triage.FIX_REFERENCE, "reference")),
            chosen("triage_intended", "It Is Intended…", partial(self._dismiss, Triage.INTENDED)),
            chosen("triage_rejected", "Reject the Finding…", partial(self._dismiss, Triage.REJECTED)),
            chosen("triage_undecided", "Take the Decision Back", partial(self._try_to_decide, Triage.UNDECIDED)),
            chosen("comment", "&Comment…", self._comment),
            general("trial", "Start a &Trial Run", self._start_trial, enabled=self._can_try, starts_group=True),
        ]

    def _can_import(self) -> bool:
        return self._auditor.root is not None and not self._auditor.imports.busy

    def _has_chosen(self) -> bool:
        return self._page.inbox.isVisible() and self._page.inbox.chosen is not None

    def _can_try(self) -> bool:
        return self._on_task.can_change() and not self._page.trial.runner.busy

    def _show(self, page: QWidget) -> None:
        self._panes.show_stage(Stage.AUDIT)
        self._page.setCurrentWidget(page)

    def _ask_for_runs(self) -> None:
        folder = dialogs.FolderField("A run, or a folder of runs")
        solver = QLineEdit(placeholderText="By default, each run's own files name it")

        def submit() -> None:
            if folder.path is None or not folder.path.exists():
                raise StudioError("name a folder that exists")
            self._show(self._page.inbox)
            self._auditor.import_runs([folder.path], solver.text().strip() or None)

        note = (
            "Every report.json in it is read, with its artifact.json. Runs that are already here are left as they are."
        )
        dialogs.Form(self._panes, "Import Runs", note, {"Folder": folder, "Solver": solver}, submit).open()

    def _import_findings(self) -> None:
        if file := QFileDialog.getOpenFileName(self._panes, "Import Findings", "", _FINDINGS_FILES)[0]:
            self._show(self._page.inbox)
            self._auditor.import_runs([Path(file)], None)

    def _export_findings(self) -> None:
        file = QFileDialog.getSaveFileName(self._panes, "Export Findings", "findings.json", _FINDINGS_FILES)[0]
        if file and (root := self._auditor.root):
            self._show(self._page.inbox)
            self._auditor.imports.start(
                "Writing the findings",
                lambda _: export_findings(root, Path(file)),
                lambda count: self._page.inbox.say(f"Wrote {counted(count, 'finding')} to {file}"),
            )

    def _recheck(self) -> None:
        folders = {entry.folder for entry in self._auditor.entries if (entry.folder / MANIFEST).exists()}
        if self._on_task.may_run_code(sorted(folders)):
            self._auditor.recheck()

    def _decide(self, decision: Triage, comment: str = "") -> None:
        if entry := self._page.inbox.chosen:
            inbox.triage(entry.id, decision, comment)
            self._auditor.reload_entries()

    def _try_to_decide(self, decision: Triage) -> None:
        try:
            self._decide(decision)
        except StudioError as error:
            self._controller.failed.emit(error)

    def _fix(self, decision: Triage, role: str) -> None:
        self._try_to_decide(decision)
        self._page.inbox.go_to(role)

    def _dismiss(self, decision: Triage) -> None:
        note = f"A finding that is {decision} does not stop an export. That lapses if its specs or their code change."
        dialogs.ask_text(self._panes, decision.title(), note, "Reason", partial(self._decide, decision))

    def _comment(self) -> None:
        def add(text: str) -> None:
            if entry := self._page.inbox.chosen:
                inbox.comment(entry.id, text)
                self._auditor.reload_entries()

        dialogs.ask_text(self._panes, "Comment", "It goes into the finding's history.", "Comment", add)

    def _start_trial(self) -> None:
        page = self._page.trial
        if not page.isVisible():
            self._show(page)
            page.command.setFocus()
        elif self._on_task.may_run_code() and self._controller.save() and (task := self._controller.task):
            try:
                page.start(task)
            except StudioError as error:
                page.runner.failed.emit(error)
