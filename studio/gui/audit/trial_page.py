"""Run a solver's command on the open task, and watch it."""

import shlex
from collections import deque
from pathlib import Path

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QComboBox, QFormLayout, QLineEdit, QPlainTextEdit, QPushButton, QSpinBox, QWidget

from studio.checks.findings import counted
from studio.errors import StudioError
from studio.gui.audit.auditor import Auditor
from studio.gui.runner import Runner
from studio.gui.theme import code_font
from studio.gui.widgets import button, column, plain_label, row
from studio.operations.audit.trial import DEFAULT_MINUTES, Trial, TrialPlan, run_trial
from studio.task.manifest import Mode
from studio.task.model import Task

_LINES_SHOWN, _LINES_AT_ONCE, _LONGEST_LINE = 5000, 300, 2000
_NOTE = (
    "The command starts in a fresh solver's copy of the open task, with your rights and with Lean on its path."
    " What it leaves is graded, and goes to the inbox and the scores."
)


class TrialPage(QWidget):
    def __init__(self, auditor: Auditor) -> None:
        super().__init__()
        self._auditor = auditor
        self.runner = Runner(self)
        self.command = QLineEdit(placeholderText="A shell command, such as: my-agent --prompt-file INSTRUCTION.md")
        self.solver = QLineEdit(placeholderText="By default, the program's name")
        self.mode = QComboBox()
        self.mode.addItems(list(Mode))
        self.minutes = QSpinBox(minimum=1, maximum=10_000, value=DEFAULT_MINUTES, suffix=" minutes")
        self.start_button, self.stop_button = QPushButton("Start"), button("Stop", self._stop)
        self.outcome = plain_label(wrap=True)
        self.log = QPlainTextEdit(
            readOnly=True, maximumBlockCount=_LINES_SHOWN, placeholderText="Its output shows here."
        )
        self.log.setFont(code_font())
        self.log.setAccessibleName("The command's output")
        # A command may print faster than the window can draw. The run's log.txt has every line.
        self._unshown: deque[str] = deque(maxlen=_LINES_AT_ONCE)
        self._timer = QTimer(self, interval=100)
        self._timer.timeout.connect(self._show_lines)
        form = QFormLayout()
        form.setSpacing(8)
        fields = {"C&ommand": self.command, "&Solver": self.solver, "Mo&de": self.mode, "&Limit": self.minutes}
        for label, field in fields.items():
            form.addRow(label, field)
        for narrow in (self.mode, self.minutes):
            narrow.setMaximumWidth(200)
        buttons = row(self.start_button, self.stop_button, self.outcome)
        buttons.setStretch(2, 1)
        self.setLayout(column(plain_label(_NOTE, wrap=True), form, buttons, self.log, margin=14, spacing=10))
        self.command.returnPressed.connect(self.start_button.click)
        self.runner.changed.connect(self._show_progress)
        self.runner.failed.connect(lambda error: self.outcome.setText(f"✗ {error}"))
        self._show_progress()

    def start(self, task: Task) -> None:
        try:
            words = shlex.split(self.command.text())
        except ValueError as error:
            raise StudioError(f"the command cannot be read: {str(error).lower()}") from error
        if not words:
            raise StudioError("name a command to run")
        solver = self.solver.text().strip() or Path(words[0]).name
        plan = TrialPlan(
            ["/bin/sh", "-c", self.command.text()], Mode(self.mode.currentText()), self.minutes.value(), solver
        )
        self.log.clear()
        self.runner.start("Starting", lambda job: run_trial(task, plan, job, self._unshown.append), self._finish)

    def _stop(self) -> None:
        self.runner.cancel()
        self.outcome.setText("Stopped. Nothing was graded.")

    def _finish(self, trial: Trial) -> None:
        passed = f"{trial.grade.passed} of {counted(len(trial.grade.specs), 'spec')} passed"
        self.outcome.setText(f"{passed}. The command {trial.ending}. The run is in {trial.folder}")
        self._auditor.reload()

    def _show_progress(self) -> None:
        self.stop_button.setEnabled(self.runner.busy)
        self._show_lines()
        if self.runner.progress:
            self.outcome.setText(f"{self.runner.progress.label}…")
            self._timer.start()
        else:
            self._timer.stop()

    def _show_lines(self) -> None:
        if lines := [self._unshown.popleft()[:_LONGEST_LINE] for _ in range(len(self._unshown))]:
            self.log.appendPlainText("\n".join(lines))
