"""`render`, `export`, `ready`, `verify` and `regrade`."""

import os
from pathlib import Path
from typing import Annotated

import typer

from studio.checks.findings import counted
from studio.cli.options import (
    JsonOption,
    ModeOption,
    OutOption,
    PathsArgument,
    PythonOption,
    SchedulerOption,
    TaskArgument,
    WorkspaceOption,
)
from studio.cli.session import TerminalTask
from studio.cli.terminal import print_finding, print_json, print_skipped, say, terminal_job
from studio.errors import InputError
from studio.operations.release.export import WRITE_SOLVER_COPY, export_release
from studio.operations.release.readiness import RULES, gather_policy, survey
from studio.operations.validate.suite import regrade_runs
from studio.release.bundle import ExportRefusedError
from studio.release.verifying import verify_release
from studio.task.leftovers import leftovers_note
from studio.task.model import Task
from studio.task.reading import read_task
from studio.workspace.tasks import locate_tasks

commands = typer.Typer()
RequireOption = Annotated[list[str] | None, typer.Option(metavar="RULE,...", help=f"Any of: {', '.join(RULES)}.")]


def _name_leftovers(tasks: list[Task]) -> None:
    for task in tasks:
        if task.leftovers:
            say(f"{task.id}: {leftovers_note(task.leftovers)}")


@commands.command()
def render(path: TaskArgument, mode: ModeOption, out: OutOption, workspace: WorkspaceOption = None) -> None:
    """Write the copy of a task that a solver gets."""
    opened = TerminalTask(path, workspace)
    opened.run(WRITE_SOLVER_COPY, mode, out)
    _name_leftovers([opened.task])
    say(f"Wrote the {mode} copy to {out}")


@commands.command()
def export(
    paths: PathsArgument,
    out: OutOption,
    version: Annotated[str, typer.Option(metavar="V", help="The release's version.")],
    workspace: WorkspaceOption = None,
    require: RequireOption = None,
    since: Annotated[Path | None, typer.Option(metavar="RELEASE", help="List the changes since this one.")] = None,
    python: PythonOption = None,
) -> None:
    """Check tasks and write a release. An error or unknown spec that is not waived stops it."""
    tasks = [read_task(folder) for folder in locate_tasks(paths, workspace)]
    try:
        with terminal_job() as job:
            policy = gather_policy([workspace] if workspace else paths, require or ())
            export_release(tasks, version, out, job, policy=policy, since=since, python=python)
    except ExportRefusedError as refusal:
        for task_id, findings in refusal.blockers.items():
            say((task_id, "bold"), error=True)
            for finding in findings:
                print_finding(finding, error=True)
        raise
    _name_leftovers(tasks)
    say(f"Exported {counted(len(tasks), 'task')} as version {version} to {out}")


@commands.command()
def ready(
    paths: PathsArgument, require: RequireOption = None, as_json: JsonOption = False, workspace: WorkspaceOption = None
) -> None:
    """Show how near each task is to a release, from its last check."""
    folders = locate_tasks(paths, workspace)
    policy = gather_policy([workspace] if workspace else paths, require or ())
    with terminal_job() as job:
        rows = survey(Path(os.path.commonpath([folder.resolve() for folder in folders])), folders, policy, job)
    if as_json:
        print_json({"policy": sorted(policy), "tasks": [task.to_json() for task in rows]})
    else:
        for task in rows:
            counts = {key.replace("_", " "): value for key, value in vars(task).items() if isinstance(value, int)}
            notes = [f"{count} {what}" for what, count in counts.items() if count]
            notes += [f"fails `{rule}`" for rule in task.unmet]
            colour = "green" if task.state == "ready" else "yellow"
            say((f"{task.state:11}", colour), f"{task.id}  ", (", ".join(notes), "dim"))
    raise typer.Exit(0 if all(task.state == "ready" for task in rows) else 1)


@commands.command()
def verify(
    release: Annotated[Path, typer.Argument(metavar="RELEASE", help="A release's folder, or its archive.")],
    hashes_only: Annotated[
        bool, typer.Option("--hashes-only", help="Do not build it, and so run none of its code.")
    ] = False,
) -> None:
    """Check a release's hashes, and rebuild it from nothing."""
    with terminal_job() as job:
        problems = verify_release(release, job, rebuilds=not hashes_only)
    for problem in problems:
        say(("  error ", "red"), str(problem))
    if problems:
        raise InputError(f"it does not verify: {counted(len(problems), 'problem')}", str(release))
    say(f"{release}: every hash is right" + ("" if hashes_only else ", and every task builds"))


@commands.command()
def regrade(
    paths: Annotated[list[Path], typer.Argument(metavar="PATH...", help="Reports, or folders of runs.")],
    workspace: Annotated[Path, typer.Option(metavar="DIR", help="The tasks, as they are now.")],
    out: Annotated[Path, typer.Option(metavar="DIR", help="The new reports go here.")],
    scheduler: SchedulerOption = None,
) -> None:
    """Grade the artifacts of earlier runs again."""
    tasks = [read_task(folder) for folder in locate_tasks([workspace])]
    with terminal_job() as job:
        results = list(regrade_runs(paths, tasks, out, job, scheduler))
    print_skipped(skipped := [result for result in results if isinstance(result, InputError)])
    say(f"Regraded {counted(len(results) - len(skipped), 'run')} into {out}")
    raise typer.Exit(1 if skipped else 0)
