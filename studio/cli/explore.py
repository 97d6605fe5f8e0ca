"""`call`, `suggest` and `review`."""

from dataclasses import asdict
from typing import Annotated

import typer

from studio.analysis.checking import CheckOptions, check_task
from studio.checks.findings import counted
from studio.checks.items import Item
from studio.checks.report import Report
from studio.cli.options import JsonOption, TaskArgument, WorkspaceOption
from studio.cli.terminal import print_json, say, terminal_job
from studio.errors import InputError
from studio.operations.author.playground import call_api, pin_call
from studio.operations.author.reviews import review_of, reviews, toggle_review
from studio.operations.author.suggestions import add_suggestion, suggest_specs
from studio.task.saving import save_edit
from studio.workspace.tasks import open_one

commands = typer.Typer()
_WITHOUT_SEARCH = CheckOptions(budget_seconds=0)


def _item(report: Report, name: str, kind: str | None = None) -> Item:
    for item in report.items:
        if name in (item.name, item.lean_name) and kind in (None, item.kind):
            return item
    raise InputError(f"{report.task_id} has no {'API' if kind else 'API or spec'} `{name}` that builds")


@commands.command(context_settings={"ignore_unknown_options": True})
def call(
    path: TaskArgument,
    api: str,
    arguments: Annotated[list[str] | None, typer.Argument(help="Each is a Lean term.")] = None,
    pin: Annotated[bool, typer.Option("--pin", help="Add the call to the tests, as a #guard.")] = False,
    workspace: WorkspaceOption = None,
) -> None:
    """Call an API of the reference, and show the value."""
    task = open_one(path, workspace)
    with terminal_job() as job:
        called = call_api(task, job, _item(check_task(task, job, _WITHOUT_SEARCH), api, "api"), arguments or [])
        if pin:
            save_edit(task.folder, pin_call(task, job, called))
    say(called.value)


@commands.command()
def suggest(
    path: TaskArgument,
    api: str,
    add: Annotated[int | None, typer.Option(min=1, metavar="N", help="Add the Nth suggestion to the task.")] = None,
    as_json: JsonOption = False,
    workspace: WorkspaceOption = None,
) -> None:
    """Suggest specs for an API. They pass testing, and those that kill most surviving mutants come first."""
    task = open_one(path, workspace)
    with terminal_job() as job:
        report = check_task(task, job)
        found = suggest_specs(task, report, _item(report, api, "api"), job)
        if add and add > len(found):
            raise InputError(f"there are only {counted(len(found), 'suggestion')}")
        if add:
            save_edit(task.folder, add_suggestion(task, job, found[add - 1]))
    if as_json:
        figures = ("samples", "survivors_killed", "mutants_killed")
        print_json({"suggestions": [asdict(each.law) | {key: getattr(each, key) for key in figures} for each in found]})
        return
    for number, each in enumerate(found, 1):
        if add in (None, number):
            kills = f"kills {counted(len(each.survivors_killed), 'survivor')}; tested on {each.samples:,} inputs"
            say(
                "Added" if add else f"{number:3}",
                f"  {each.law.description}  ",
                (kills, "dim"),
                f"\n     {each.law.statement}",
            )
    if not found:
        say("No law that was tried both passes testing and rejects a wrong implementation.")


@commands.command()
def review(
    path: TaskArgument,
    names: Annotated[list[str] | None, typer.Argument(help="Mark these as reviewed, or take the mark back.")] = None,
    workspace: WorkspaceOption = None,
) -> None:
    """Show which APIs and specs are reviewed, and which have changed since."""
    saved = task = open_one(path, workspace)
    with terminal_job() as job:
        report = check_task(task, job, _WITHOUT_SEARCH)
    for name in names or ():
        task = task.apply(toggle_review(task, _item(report, name)))
    save_edit(task.folder, saved.edit_to(task, "Review"))
    marks = reviews(task)
    for item in report.items:
        say(f"{item.kind:5}{item.name}  ", (review_of(marks, item), "dim"))
