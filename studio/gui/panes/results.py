"""Tables of what the checks found: findings, specs and earlier runs."""

import logging

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtGui import QResizeEvent, QShowEvent
from PySide6.QtWidgets import QAbstractItemView, QFrame, QPlainTextEdit

from studio.checks.findings import Finding
from studio.checks.verdicts import show_assignment
from studio.errors import StudioError
from studio.gui.controller import Controller
from studio.gui.jobs import Lane
from studio.gui.theme import finding_mark, verdict_mark
from studio.gui.widgets import Row, Table
from studio.operations.validate.history import task_history

FINDING_COLUMNS = ("Finding", "Subject", "Where", "Message")
_WIDTH_FOR_PLACES = 900


def finding_row(finding: Finding, *, stale: bool = False) -> Row:
    message = f"waived: {finding.waiver}" if finding.waiver else finding.message
    place = "/".join(finding.place.split("/")[-2:])
    subject = "" if finding.subject == finding.file else finding.subject
    cells = (finding.code, subject, place, " ".join(message.replace("`", "").split()))
    return Row(cells, finding_mark(finding), finding, stale or bool(finding.waiver))


def _empty_hint(controller: Controller, when_checked: str) -> str:
    if controller.task is None:
        return "Open a task to check it."
    if controller.jobs.is_busy(Lane.CHECK, Lane.SET_UP):
        return "Checking…"
    is_current = controller.report and controller.report.complete and not controller.is_stale
    return when_checked if is_current else "Press F5 to check the task."


class FindingsTable(Table):
    def __init__(self, controller: Controller) -> None:
        super().__init__("Findings", FINDING_COLUMNS)
        self.setSelectionMode(QAbstractItemView.SelectionMode.ExtendedSelection)
        self._controller = controller
        controller.jobs.watch(lambda: None if self.rows else self.refresh(), Lane.CHECK)
        controller.reported.connect(self.refresh)

    def refresh(self) -> None:
        report, is_outdated = self._controller.report, self._controller.is_outdated
        rows = [finding_row(finding, stale=is_outdated(finding)) for finding in report.findings] if report else []
        self.set_rows(rows, _empty_hint(self._controller, "No findings. Export the task from the Release stage."))

    def resizeEvent(self, event: QResizeEvent) -> None:
        """The message matters more than the place, which a click goes to."""
        self.setColumnHidden(FINDING_COLUMNS.index("Where"), self.width() < _WIDTH_FOR_PLACES)
        super().resizeEvent(event)

    def select_next(self) -> Finding:
        findings: list[Finding] = [row.value for row in self.rows]
        if not findings:
            raise StudioError("there are no findings")
        chosen = self.selected_values
        finding = findings[(findings.index(chosen[0]) + 1) % len(findings) if chosen else 0]
        self.select(finding)
        return finding


class SpecsTable(Table):
    def __init__(self, controller: Controller) -> None:
        super().__init__("Specs", ["Spec", "Verdict", "Evidence"])
        self._controller = controller
        controller.reported.connect(self.refresh)

    def refresh(self) -> None:
        report, rows = self._controller.report, []
        for spec in report.specs if report else ():
            stale = self._controller.is_outdated(spec)
            example = show_assignment(spec.counterexample.assignment) if spec.counterexample else ""
            evidence = spec.reason or example or "; ".join(line.strip() for line in (spec.proof or "").splitlines())
            verdict = f"{spec.summary} (stale)" if stale else spec.summary
            rows.append(Row((spec.name, verdict, evidence), verdict_mark(spec.verdict, stale=stale), spec, stale))
        self.set_rows(rows, _empty_hint(self._controller, "No specs yet. Write a theorem, then choose Mark as Spec."))


class HistoryTable(Table):
    def __init__(self, controller: Controller) -> None:
        super().__init__("History", ["When", "What", "Outcome"])
        self._controller = controller
        controller.reported.connect(self.refresh)

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self.refresh()

    def refresh(self) -> None:
        task = self._controller.task
        if not self.isVisible() or (self._controller.jobs.is_busy(Lane.CHECK) and self.rows):
            return
        try:
            entries = task_history(task.folder) if task else []
            hint = "Checks of the saved task, and its exports, are listed here."
        except StudioError as error:
            entries, hint = [], str(error)
        rows = [Row((f"{entry.when:%Y-%m-%d %H:%M:%S}", entry.action, entry.outcome)) for entry in entries]
        self.set_rows(rows, hint)


class _Relay(QObject):
    line = Signal(str)


class LogView(QPlainTextEdit):
    """What the studio logs, from any thread."""

    def __init__(self) -> None:
        super().__init__(readOnly=True, maximumBlockCount=2000, placeholderText="What the studio does is noted here.")
        self.setAccessibleName("Log")
        self.setFrameShape(QFrame.Shape.NoFrame)
        relay = _Relay(self)
        relay.line.connect(self.appendPlainText, Qt.ConnectionType.QueuedConnection)

        class Handler(logging.Handler):
            def emit(self, record: logging.LogRecord) -> None:
                relay.line.emit(self.format(record))

        self._handler = Handler()
        self._handler.setFormatter(logging.Formatter("%(asctime)s  %(message)s", "%H:%M:%S"))
        logging.getLogger("studio").addHandler(self._handler)
        logging.getLogger("studio").setLevel(logging.INFO)

    def stop(self) -> None:
        logging.getLogger("studio").removeHandler(self._handler)
