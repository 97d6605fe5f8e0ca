"""`diff`, `threads` and `answer`."""

from dataclasses import asdict
from typing import Annotated

import typer

from studio.checks.causes import by_cause
from studio.checks.findings import listed
from studio.cli.options import JsonOption, PathsArgument, TaskArgument, WorkspaceOption
from studio.cli.session import TerminalTask
from studio.cli.terminal import print_json, say, terminal_job
from studio.operations.validate.review import ANSWER, changes_since, find_threads
from studio.review.changes import TaskChanges
from studio.review.markdown import changes_markdown
from studio.task.reading import read_task
from studio.task.threads import threads
from studio.workspace.tasks import locate_tasks, open_one

commands = typer.Typer()


def _show(task: TaskChanges) -> None:
    say((task.id, "bold"), f": {task.headline}")
    for change in task.changes:
        say(f"  {change.kind} {change.name}: ", (change.summary, "yellow"))
        for line in change.evidence:
            say((f"      {line}.", "dim"))
    for word, colour, findings in (("gained", "red", task.gained), ("lost", "green", task.lost)):
        for group in by_cause(findings):
            subjects = listed([finding.subject for finding in group if finding.subject])
            say("  ", (word, colour), f" {group[0].code}: {subjects}: {group[0].message}")


@commands.command()
def diff(
    paths: PathsArgument,
    since: Annotated[str, typer.Option(metavar="REF", help="A git revision, or a release's folder or archive.")],
    as_json: JsonOption = False,
    markdown: Annotated[bool, typer.Option("--markdown", help="Print Markdown for a pull request.")] = False,
    workspace: WorkspaceOption = None,
) -> None:
    """Show what changed in meaning, and in the findings."""
    with terminal_job() as job:
        tasks = [changes_since(read_task(folder), job, since) for folder in locate_tasks(paths, workspace)]
    if as_json:
        print_json({"since": since, "tasks": [task.to_json() for task in tasks]})
    elif markdown:
        say(changes_markdown(tasks, since).rstrip())
    else:
        for task in tasks:
            _show(task)


@commands.command("threads")
def list_threads(path: TaskArgument, as_json: JsonOption = False, workspace: WorkspaceOption = None) -> None:
    """List a task's questions, notes and held items. An open one blocks export."""
    found = threads(open_one(path, workspace))
    if as_json:
        print_json({"threads": [asdict(it) | {"line": it.line, "open": it.is_open} for it in found]})
        return
    for thread in found:
        say(
            f"{thread.file}:{thread.line}: ",
            ("open", "yellow") if thread.is_open else ("closed", "dim"),
            f" {thread.subject}",
        )
        for note in thread.notes:
            say(f"    {note.kind}: {note.text}")


@commands.command()
def answer(
    path: TaskArgument,
    thread: Annotated[str, typer.Argument(help="Its subject, or its FILE:LINE.")],
    text: Annotated[str, typer.Argument(help="The answer. A review's box is ticked without one.")] = "",
    workspace: WorkspaceOption = None,
) -> None:
    """Close a thread."""
    opened = TerminalTask(path, workspace)
    opened.change(ANSWER, find_threads(opened.task, thread), text)
