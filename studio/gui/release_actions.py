"""The commands of the Release stage."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path

from studio.analysis.options import CheckOptions
from studio.checks.findings import counted
from studio.errors import InputError, StudioError
from studio.gui import dialogs
from studio.gui.commands import MenuCommand
from studio.gui.controller import Controller
from studio.gui.navigation import Navigator, Stage
from studio.gui.panes.release import ReleasePage
from studio.gui.panes.solver_view import SolverView
from studio.gui.panes.workspace import WorkspaceList
from studio.gui.performer import Performer
from studio.operations.release.export import WRITE_SOLVER_COPY, export_release
from studio.operations.release.readiness import gather_policy
from studio.operations.validate.suite import check_suite
from studio.release.verifying import verify_release
from studio.task.reading import read_task


@dataclass
class ReleaseActions:
    controller: Controller
    do: Performer
    navigator: Navigator
    page: ReleasePage
    workspace: WorkspaceList
    solver_view: SolverView

    def commands(self) -> list[MenuCommand]:
        task = partial(MenuCommand, menu="&Release", enabled=lambda: self.do.is_available(WRITE_SOLVER_COPY))
        return [
            task("solver_view", "Show the &Solver's View", partial(self.navigator.show_result, self.solver_view)),
            self.do.command(WRITE_SOLVER_COPY, self._write_copy, menu="&Release", key="C", asks=True),
            task("export", "&Export…", self._export, "Ctrl+E"),
            task("verify", "&Verify a Release…", self._verify),
            task("check_all", "Check Every &Task", self._check_all, starts_group=True),
        ]

    def _write_copy(self) -> None:
        mode = self.solver_view.mode
        note = f"Write the {mode} copy into a new or empty folder. The mode is the one chosen under Solver's view."
        start = Path.home() / f"{self.controller.open_task.folder.name}-{mode}"

        def write(folder: Path) -> None:
            self.do.run(WRITE_SOLVER_COPY, lambda _: None, mode, folder)

        dialogs.ask_folder(self.page.window(), "Solver's Copy", note, start, write)

    def _export(self) -> None:
        page, controller = self.page, self.controller
        if not page.isVisible():
            self.navigator.show_stage(Stage.RELEASE)
            return
        destination, version = page.destination.path, page.version.text()
        if destination is None:
            raise StudioError("name the folder to export to")
        folders = self.workspace.folders if page.whole_workspace.isChecked() else [controller.open_task.folder]
        if self.do.may_run_code(folders):
            controller.open_task.save()
            page.outcome.clear()
            policy = gather_policy([self.workspace.root], page.readiness.policy)
            export = partial(export_release, policy=policy, since=page.earlier.path, python=controller.python)
            controller.start_operation(
                "Exporting",
                lambda job: export([read_task(folder) for folder in folders], version, destination, job),
                lambda _: page.outcome.setText(f"✓ Exported {counted(len(folders), 'task')} to {destination}"),
            )

    def _check_all(self) -> None:
        controller, folders = self.controller, list(self.workspace.folders)
        if self.do.may_run_code(folders):
            controller.open_task.save()
            options, scheduler = CheckOptions(python=controller.python), controller.scheduler
            self.navigator.show_stage(Stage.RELEASE)
            controller.start_operation(
                "Checking every task",
                lambda job: list(check_suite(folders, job, options, scheduler)),
                lambda _: self.page.readiness.refresh(),
            )

    def _verify(self) -> None:
        def show(problems: list[InputError]) -> None:
            more = f" (and {len(problems) - 1} more)" if len(problems) > 1 else ""
            outcome = f"✗ {problems[0]}{more}" if problems else "✓ Every hash is right, and every task builds"
            self.page.outcome.setText(outcome)

        def start(folder: Path) -> None:
            self.navigator.show_stage(Stage.RELEASE)
            self.controller.start_operation("Verifying", partial(verify_release, folder), show)

        note = "Its hashes are checked, and then it is built, which runs its code with your rights."
        dialogs.ask_folder(self.page.window(), "Verify a Release", note, self.page.destination.path, start)
