"""`waive`, `unwaive`, `keep`, `pin` and `history`."""

from typing import Annotated

import typer

from studio.analysis.options import Effort
from studio.checks.findings import Code
from studio.cli.options import JsonOption, TaskArgument, WorkspaceOption
from studio.cli.session import TerminalTask
from studio.cli.terminal import print_json, say
from studio.operations.lookup import find_findings, find_spec
from studio.operations.validate import saved_proofs, waivers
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
    same_cause: Annotated[bool, typer.Option("--same-cause", help="Also all others with its cause.")] = False,
    workspace: WorkspaceOption = None,
) -> None:
    """Let a current finding through to a release. The waiver lapses when its cause changes."""
    opened = TerminalTask(path, workspace)
    findings = find_findings(opened.check(), code, subject, same_cause=same_cause)
    opened.commit(opened.run(waivers.WAIVE, findings, reason))
    for finding in findings:
        say(f"Waived {finding.code} {finding.subject}")


@commands.command()
def unwaive(
    path: TaskArgument, code: str, subject: Annotated[str, typer.Argument()] = "", workspace: WorkspaceOption = None
) -> None:
    """Withdraw a waiver."""
    opened = TerminalTask(path, workspace)
    opened.commit(opened.run(waivers.UNWAIVE, code, subject))
    say(f"Withdrew the waiver of {code} {subject}")


@commands.command()
def keep(
    path: TaskArgument,
    specs: Annotated[list[str] | None, typer.Argument(help="By default, every proved spec.")] = None,
    workspace: WorkspaceOption = None,
) -> None:
    """Keep the proofs that were found in the curation folder, where they are rechecked."""
    opened = TerminalTask(path, workspace)
    report = opened.check(effort=Effort.DEEP)
    if specs:
        opened.change(saved_proofs.KEEP, [find_spec(report, name) for name in specs], report)
    else:
        opened.change(saved_proofs.KEEP_ALL, report)


@commands.command()
def pin(
    path: TaskArgument,
    spec: str,
    clear: Annotated[bool, typer.Option("--clear", help="Remove the spec's pinned inputs instead.")] = False,
    workspace: WorkspaceOption = None,
) -> None:
    """Pin a spec's counterexample, so that every later check tries it first."""
    opened = TerminalTask(path, workspace)
    if clear:
        opened.change(saved_proofs.UNPIN, spec)
    else:
        opened.change(saved_proofs.PIN, find_spec(opened.check(), spec))


@commands.command()
def history(path: TaskArgument, as_json: JsonOption = False, workspace: WorkspaceOption = None) -> None:
    """List a task's checks and exports, newest first."""
    from studio.operations.validate.history import task_history

    entries = task_history(open_one(path, workspace).folder)
    if as_json:
        print_json({"runs": [vars(entry) | {"when": entry.when.isoformat(timespec="seconds")} for entry in entries]})
        return
    for entry in entries:
        say(f"{entry.when:%Y-%m-%d %H:%M}  {entry.action:13}  {entry.outcome}")
