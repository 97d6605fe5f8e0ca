"""`render` and `export`."""

from typing import Annotated

import typer

from studio.checks.findings import counted
from studio.cli.options import ModeOption, OutOption, PathsArgument, TaskArgument, WorkspaceOption
from studio.cli.terminal import print_finding, say, terminal_job
from studio.release.bundle import ExportRefusedError
from studio.task.reading import read_task
from studio.workspace.exporting import export_release, write_solver_copy
from studio.workspace.tasks import locate_tasks, open_one

commands = typer.Typer()


@commands.command()
def render(path: TaskArgument, mode: ModeOption, out: OutOption, workspace: WorkspaceOption = None) -> None:
    """Write the copy of a task that a solver gets."""
    write_solver_copy(open_one(path, workspace), mode, out)
    say(f"Wrote the {mode} copy to {out}")


@commands.command()
def export(
    paths: PathsArgument,
    out: OutOption,
    version: Annotated[str, typer.Option(metavar="V", help="The release's version.")],
    workspace: WorkspaceOption = None,
) -> None:
    """Check tasks and write a release. An error or unknown spec that is not waived stops it."""
    tasks = [read_task(folder) for folder in locate_tasks(paths, workspace)]
    try:
        with terminal_job() as job:
            export_release(tasks, version, out, job)
    except ExportRefusedError as refusal:
        for task_id, findings in refusal.blockers.items():
            say((task_id, "bold"), error=True)
            for finding in findings:
                print_finding(finding, error=True)
        raise
    say(f"Exported {counted(len(tasks), 'task')} as version {version} to {out}")
