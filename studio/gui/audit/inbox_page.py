"""The list of findings, beside all that is known of the chosen one."""

from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QCheckBox, QLineEdit, QWidget

from studio.errors import InputError
from studio.gui.audit.auditor import Auditor
from studio.gui.audit.finding_view import FindingView, state_mark
from studio.gui.commands import CommandButton
from studio.gui.controller import Controller
from studio.gui.jobs import Lane
from studio.gui.theme import FAILED
from studio.gui.widgets import Row, Table, column, flow, panel, plain_label, row, splitter
from studio.operations.audit.importing import Imported
from studio.operations.audit.inbox import NEEDS_ATTENTION, Entry, dossier

_HINT = (
    "Import graded runs, or start a trial run. Each disproof, unsat proof and joint claim becomes a finding here,"
    " and so does each fault that a check shows."
)
_ABOVE = {"import_runs": "Import Runs…", "recheck": "Recheck"}
_BELOW = {
    "repair_entry": "Find Repairs",
    "triage_fix_spec": "Fix the Spec",
    "triage_fix_reference": "Fix the Reference",
    "triage_intended": "Intended…",
    "triage_rejected": "Reject…",
    "comment": "Comment…",
}


class InboxPage(QWidget):
    place_wanted = Signal(Path, str, int)

    def __init__(self, auditor: Auditor, controller: Controller) -> None:
        super().__init__()
        self._auditor = auditor
        self._controller = controller
        self.filter = QLineEdit(placeholderText="Filter", clearButtonEnabled=True)
        self.filter.setAccessibleName("Filter the findings")
        self.only_waiting = QCheckBox("Only those to deal with")
        self.table = Table("Audit findings", ["State", "Specs", "Kind", "Task", "Reported by"])
        self.outcome = plain_label(wrap=True)
        self.skipped = Table("Files that were skipped", ["Skipped", "File"])
        self.skipped.setMaximumHeight(110)
        self.details = FindingView()
        for widget in (self.outcome, self.skipped):
            widget.hide()
        above = row(*map(CommandButton, _ABOVE, _ABOVE.values()), self.filter, self.only_waiting, margin=6)
        below = flow(*map(CommandButton, _BELOW, _BELOW.values()), margin=4)
        self.outcome.setMargin(6)
        listing = panel(column(above, self.table, self.outcome, self.skipped))
        chosen = panel(column(self.details, below, stretch=0))
        self.setLayout(column(splitter(Qt.Orientation.Horizontal, (listing, 52), (chosen, 48))))
        filters = (self.filter.textChanged, self.only_waiting.toggled)
        for signal in (auditor.entries_changed, controller.reported, *filters):
            signal.connect(self._list)
        auditor.entries_changed.connect(self._show_chosen)
        auditor.imported.connect(self._show_outcome)
        self.table.selectionModel().selectionChanged.connect(self._show_chosen)
        self.table.entered.connect(lambda _: controller.attempt(lambda: self.go_to("spec")))
        self.details.excerpt_wanted.connect(self._want)

    @property
    def chosen(self) -> Entry | None:
        ids = self.table.selected_values
        return next((entry for entry in self._auditor.entries if entry.id in ids), None)

    def go_to(self, role: str) -> None:
        """Go to the chosen finding's spec, or its reference."""
        for excerpt in self.details.excerpts:
            if excerpt.role == role:
                self._want(excerpt.file, excerpt.line)
                return
        raise InputError(f"the place of this finding's {role} is not known until it is rechecked")

    def say(self, text: str) -> None:
        self.outcome.setText(text)
        self.outcome.show()

    def _want(self, file: str, line: int) -> None:
        if entry := self.chosen:
            self.place_wanted.emit(entry.folder, file, line)

    def _is_stale(self, entry: Entry) -> bool:
        task = self._controller.task
        return task is not None and task.folder == entry.folder and entry.checked_revision not in ("", task.revision)

    def _list(self) -> None:
        words = self.filter.text().lower().split()
        rows = []
        for entry in self._auditor.entries:
            stale = self._is_stale(entry)
            state = f"{entry.state} (stale)" if stale else entry.state
            cells = (state, ", ".join(entry.specs), entry.kind, entry.task, entry.reporters)
            is_wanted = entry.state in NEEDS_ATTENTION or not self.only_waiting.isChecked()
            if is_wanted and all(word in " ".join(cells).lower() for word in words):
                rows.append(Row(cells, state_mark(entry.state), entry.id, muted=stale))
        self.table.set_rows(rows, "No finding matches." if self._auditor.entries else _HINT)
        if rows and not self.table.selected_values:
            self.table.select(rows[0].value)

    def _show_chosen(self) -> None:
        jobs, show = self._controller.jobs, self.details.show_details
        if entry := self.chosen:
            jobs.start(Lane.FINDING, "Reading the finding", lambda _: (entry, dossier(entry.id)), show)
        else:
            jobs.cancel(Lane.FINDING)
            show(None)

    def _show_outcome(self, outcome: Imported) -> None:
        self.say(outcome.summary if outcome != Imported() else "There is no report.json there.")
        places = (f"{error.file}:{error.line}" if error.line else error.file or "" for error in outcome.skipped)
        rows = [Row((error.cause, place), FAILED) for error, place in zip(outcome.skipped, places, strict=True)]
        self.skipped.set_rows(rows)
        self.skipped.setVisible(bool(outcome.skipped))
