"""Carry out operations on the task that a command names."""

from pathlib import Path
from typing import Any

from studio.analysis.checking import check_task
from studio.analysis.options import CheckOptions
from studio.checks.report import Report
from studio.cli.terminal import say, terminal_job
from studio.operations.operation import NothingToDoError, Operation, P, R_co
from studio.task.edit import Edit
from studio.workspace.open_task import OpenTask
from studio.workspace.tasks import locate_one


class TerminalTask(OpenTask):
    def __init__(self, path: Path, workspace: Path | None, dry_run: bool = False) -> None:
        super().__init__(locate_one(path, workspace), recovers=False)
        self._dry_run = dry_run

    def check(self, **options: Any) -> Report:
        with terminal_job() as job:
            self.report = check_task(self.task, job, CheckOptions(**options))
        return self.report

    def run(self, operation: Operation[P, R_co], /, *args: P.args, **kwargs: P.kwargs) -> R_co:
        with terminal_job() as job:
            return operation.prepare(self, *args, **kwargs)(job)

    def change(self, operation: Operation[P, Edit], /, *args: P.args, **kwargs: P.kwargs) -> None:
        """Run an operation, save its edit, and say what changed."""
        try:
            self.conclude(self.run(operation, *args, **kwargs))
        except NothingToDoError as reason:
            say(f"{operation.title}: nothing to change: {reason}")

    def conclude(self, edit: Edit) -> None:
        if self._dry_run and edit.changes:
            say(edit.diff().rstrip("\n"))
        else:
            self.commit(edit)
            say(f"{edit.label}: {', '.join(edit.paths) or 'nothing to change'}", error=self._dry_run)

    def commit(self, edit: Edit) -> None:
        self.apply(edit)
        self.save()
