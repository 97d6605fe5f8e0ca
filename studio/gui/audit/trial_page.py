"""Run a solver's command on the open task, and watch it."""

import shlex
from collections import deque
from collections.abc import Callable
from pathlib import Path

from PySide6.QtWidgets import QComboBox, QLineEdit, QPlainTextEdit, QSpinBox, QWidget

from studio.checks.findings import counted
from studio.errors import StudioError
from studio.gui.audit.auditor import Auditor
from studio.gui.commands import CommandButton
from studio.gui.jobs import JobQueue, Lane
from studio.gui.theme import code_font
from studio.gui.widgets import button, column, form, plain_label, row, timer
from studio.lean.job import Job
from studio.operations.audit.trial import DEFAULT_MINUTES, Trial, TrialPlan
from studio.task.manifest import Mode

_LINES_SHOWN, _LINES_AT_ONCE, _LONGEST_LINE = 5000, 300, 2000
_NOTE = (
    "The command starts in a fresh solver's copy of the open task, with your rights and with Lean on its path."
    " What it leaves is graded, and goes to the inbox and the scores."
)


class TrialPage(QWidget):
    def __init__(self, auditor: Auditor, jobs: JobQueue) -> None:
        super().__init__()
        self._auditor, self._jobs = auditor, jobs
        self.command = QLineEdit(placeholderText="A shell command, such as: my-agent --prompt-file INSTRUCTION.md")
        self.solver = QLineEdit(placeholderText="By default, the program's name")
        self.mode = QComboBox()
        self.mode.addItems(list(Mode))
        self.minutes = QSpinBox(minimum=1, maximum=10_000, value=DEFAULT_MINUTES, suffix=" minutes")
        self.start_button, self.stop_button = CommandButton("trial", "Start"), button("Stop", self._stop)
        self.outcome = plain_label(wrap=True)
        self.log = QPlainTextEdit(readOnly=True, maximumBlockCount=_LINES_SHOWN, placeholderText="Its output.")
        self.log.setFont(code_font())
        self.log.setAccessibleName("The command's output")
        # A command may print faster than the window can draw. The run's log.txt has every line.
        self.unshown: deque[str] = deque(maxlen=_LINES_AT_ONCE)
        self._timer = timer(self, 100, self._show_lines, repeats=True)
        fields = {"C&ommand": self.command, "&Solver": self.solver, "Mo&de": self.mode, "&Limit": self.minutes}
        for narrow in (self.mode, self.minutes):
            narrow.setMaximumWidth(200)
        buttons = row(self.start_button, self.stop_button, self.outcome, stretch=2)
        self.setLayout(column(plain_label(_NOTE, wrap=True), form(fields), buttons, self.log, margin=14, spacing=10))
        self.command.returnPressed.connect(self.start_button.click)
        jobs.watch(self._show_progress, Lane.TRIAL)
        self._show_progress()

    def plan(self) -> TrialPlan:
        try:
            words = shlex.split(self.command.text())
        except ValueError as error:
            raise StudioError(f"the command cannot be read: {str(error).lower()}") from error
        if not words:
            raise StudioError("name a command to run")
        solver = self.solver.text().strip() or Path(words[0]).name
        command = ["/bin/sh", "-c", self.command.text()]
        return TrialPlan(command, Mode(self.mode.currentText()), self.minutes.value(), solver)

    def start(self, work: Callable[[Job], Trial]) -> None:
        self.log.clear()
        self._jobs.start(Lane.TRIAL, "Starting", work, self._finish, lambda error: self.outcome.setText(f"✗ {error}"))

    def _stop(self) -> None:
        self._jobs.cancel(Lane.TRIAL)
        self.outcome.setText("Stopped. Nothing was graded.")

    def _finish(self, trial: Trial) -> None:
        passed = f"{trial.grade.passed} of {counted(len(trial.grade.specs), 'spec')} passed"
        self.outcome.setText(f"{passed}. The command {trial.ending}. The run is in {trial.folder}")
        self._auditor.reload()

    def _show_progress(self) -> None:
        progress = self._jobs.progress(Lane.TRIAL)
        self.stop_button.setEnabled(progress is not None)
        self._show_lines()
        if progress:
            self.outcome.setText(f"{progress.label}…")
            self._timer.start()
        else:
            self._timer.stop()

    def _show_lines(self) -> None:
        if lines := [self.unshown.popleft()[:_LONGEST_LINE] for _ in range(len(self.unshown))]:
            self.log.appendPlainText("\n".join(lines))
