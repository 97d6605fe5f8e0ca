"""The commands of the Release stage."""

from functools import partial
from pathlib import Path

from studio.analysis.checking import CheckOptions
from studio.checks.findings import counted
from studio.errors import InputError, StudioError
from studio.gui import dialogs
from studio.gui.actions import TaskActions
from studio.gui.controller import Controller
from studio.gui.layout import Panes, Stage
from studio.operations.release.export import export_release
from studio.operations.release.readiness import policy_folder, read_policy
from studio.operations.validate.suite import check_suite
from studio.release.verifying import verify_release
from studio.task.reading import read_task


class ReleaseActions:
    def __init__(self, controller: Controller, panes: Panes, do: TaskActions) -> None:
        self._controller, self._panes, self._do = controller, panes, do

    def export(self) -> None:
        page, task = self._panes.release, self._controller.task
        if not page.isVisible():
            self._panes.show_stage(Stage.RELEASE)
            return
        destination, version = page.folder, page.version.text()
        if task is None or destination is None:
            self._controller.failed.emit(StudioError("name the folder to export to"))
            return
        folders = self._panes.workspace.folders if page.whole_workspace.isChecked() else [task.folder]
        if not self._do.may_run_code(folders) or not self._controller.save():
            return
        page.outcome.clear()
        try:
            policy = page.readiness.policy | read_policy(policy_folder(self._panes.workspace.root))
        except StudioError as error:
            self._controller.failed.emit(error)
            return
        export = partial(export_release, policy=policy, since=page.earlier.path, python=self._controller.python)
        self._controller.operations.start(
            "Exporting",
            lambda job: export([read_task(folder) for folder in folders], version, destination, job),
            lambda _: page.outcome.setText(f"✓ Exported {counted(len(folders), 'task')} to {destination}"),
        )

    def check_all(self) -> None:
        controller, folders = self._controller, list(self._panes.workspace.folders)
        if self._do.may_run_code(folders) and controller.save():
            options, scheduler = CheckOptions(python=controller.python), controller.scheduler
            self._panes.show_stage(Stage.RELEASE)
            controller.operations.start(
                "Checking every task",
                lambda job: list(check_suite(folders, job, options, scheduler)),
                lambda _: self._panes.release.readiness.refresh(),
            )

    def verify(self) -> None:
        page = self._panes.release

        def show(problems: list[InputError]) -> None:
            more = f" (and {len(problems) - 1} more)" if len(problems) > 1 else ""
            page.outcome.setText(
                f"✗ {problems[0]}{more}" if problems else "✓ Every hash is right, and every task builds"
            )

        def start(folder: Path) -> None:
            self._panes.show_stage(Stage.RELEASE)
            self._controller.operations.start("Verifying", partial(verify_release, folder), show)

        note = "Its hashes are checked, and then it is built, which runs its code with your rights."
        dialogs.ask_folder(self._panes, "Verify a Release", note, page.folder, start)
