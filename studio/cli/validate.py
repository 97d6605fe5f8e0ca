"""`waive`, `unwaive`, `keep`, `pin` and `history`."""

from typing import Annotated

import typer

from studio.analysis.checking import check_task
from studio.checks.findings import Code
from studio.checks.report import Report
from studio.checks.verdicts import SpecResult, Verdict
from studio.cli.author import change_task
from studio.cli.options import JsonOption, TaskArgument, WorkspaceOption
from studio.cli.terminal import print_json, say, terminal_job
from studio.errors import InputError
from studio.lean.job import Job
from studio.operations.validate import saved_proofs, waivers
from studio.operations.validate.history import task_history
from studio.task.curation import remove_waivers, set_pinned_inputs
from studio.task.edit import Edit
from studio.task.model import Task
from studio.task.saving import save_edit
from studio.workspace.tasks import open_one

commands = typer.Typer()


@commands.command()
def waive(
    path: TaskArgument,
    code: Annotated[Code, typer.Argument(metavar="CODE", help="The finding's code, such as spec.unknown.")],
    reason: Annotated[str, typer.Option(help="Why it may be released. This is published in release.json.")],
    subject: Annotated[
        str | None, typer.Argument(help="The finding's subject. Without it, all with that code.")
    ] = None,
    workspace: WorkspaceOption = None,
) -> None:
    """Let a current finding through to a release. The waiver lapses when its cause changes."""
    task = open_one(path, workspace)
    with terminal_job() as job:
        report = check_task(task, job)
    findings = [each for each in report.findings if each.code is code and subject in (None, each.subject)]
    if not findings:
        raise InputError(f"{task.id} has no finding {code}" + (f" about `{subject}`" if subject else ""))
    save_edit(task.folder, waivers.waive(task, findings, reason))
    for finding in findings:
        say(f"Waived {finding.code} {finding.subject}")


@commands.command()
def unwaive(
    path: TaskArgument, code: str, subject: Annotated[str, typer.Argument()] = "", workspace: WorkspaceOption = None
) -> None:
    """Withdraw a waiver."""
    task = open_one(path, workspace)
    save_edit(task.folder, remove_waivers(task, code, subject))
    say(f"Withdrew the waiver of {code} {subject}")


@commands.command()
def keep(
    path: TaskArgument,
    specs: Annotated[list[str] | None, typer.Argument(help="By default, every proved spec.")] = None,
    workspace: WorkspaceOption = None,
) -> None:
    """Keep the proofs that were found in the curation folder, where they are rechecked."""

    def prepare(task: Task, job: Job) -> Edit:
        report = check_task(task, job)
        for name in specs or ():
            if not _result_of(report, name).certified:
                raise InputError(f"no proof was found about `{name}`")
        return saved_proofs.keep_proofs(
            task, report, specs or [each.name for each in report.specs if each.verdict is Verdict.PROVED]
        )

    change_task(path, workspace, False, prepare)


@commands.command()
def pin(
    path: TaskArgument,
    spec: str,
    clear: Annotated[bool, typer.Option("--clear", help="Remove the spec's pinned inputs instead.")] = False,
    workspace: WorkspaceOption = None,
) -> None:
    """Pin a spec's counterexample, so that every later check tries it first."""

    def prepare(task: Task, job: Job) -> Edit:
        return (
            set_pinned_inputs(task, spec, [])
            if clear
            else saved_proofs.pin_counterexample(task, _result_of(check_task(task, job), spec))
        )

    change_task(path, workspace, False, prepare)


def _result_of(report: Report, spec: str) -> SpecResult:
    result = report.spec(spec)
    if result is None:
        raise InputError(f"{report.task_id} has no spec `{spec}`")
    return result


@commands.command()
def history(path: TaskArgument, as_json: JsonOption = False, workspace: WorkspaceOption = None) -> None:
    """List a task's checks and exports, newest first."""
    entries = task_history(open_one(path, workspace).folder)
    if as_json:
        print_json({"runs": [vars(entry) | {"when": entry.when.isoformat(timespec="seconds")} for entry in entries]})
        return
    for entry in entries:
        say(f"{entry.when:%Y-%m-%d %H:%M}  {entry.action:13}  {entry.outcome}")
