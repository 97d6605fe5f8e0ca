"""`call`, `suggest` and `review`."""

from dataclasses import asdict
from typing import Annotated

import typer

from studio.checks.findings import counted
from studio.cli.options import JsonOption, TaskArgument, WorkspaceOption
from studio.cli.session import TerminalTask
from studio.cli.terminal import print_json, say
from studio.errors import InputError
from studio.operations.author.editing import ADD_SUGGESTION, CALL_BY_NAME, PIN_CALL, SUGGEST
from studio.operations.author.reviews import REVIEW, review_of, reviews
from studio.operations.lookup import find_item

commands = typer.Typer()


@commands.command(context_settings={"ignore_unknown_options": True})
def call(
    path: TaskArgument,
    api: str,
    arguments: Annotated[list[str] | None, typer.Argument(help="Each is a Lean term.")] = None,
    pin: Annotated[bool, typer.Option("--pin", help="Add the call to the tests, as a #guard.")] = False,
    workspace: WorkspaceOption = None,
) -> None:
    """Call an API of the reference, and show the value."""
    opened = TerminalTask(path, workspace)
    called = opened.run(CALL_BY_NAME, api, arguments or [])
    if pin:
        opened.commit(opened.run(PIN_CALL, called))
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
    opened = TerminalTask(path, workspace)
    report = opened.check()
    found = opened.run(SUGGEST, find_item(report, api, "api"), report)
    if add and add > len(found):
        raise InputError(f"there are only {counted(len(found), 'suggestion')}")
    if add:
        opened.commit(opened.run(ADD_SUGGESTION, found[add - 1]))
    if as_json:
        figures = ("samples", "survivors_killed", "mutants_killed")
        laws = [asdict(suggestion.law) | {key: getattr(suggestion, key) for key in figures} for suggestion in found]
        print_json({"suggestions": laws})
        return
    for number, suggestion in enumerate(found, 1):
        if add in (None, number):
            law, survivors = suggestion.law, counted(len(suggestion.survivors_killed), "survivor")
            kills = f"kills {survivors}; tested on {suggestion.samples:,} inputs"
            say("Added" if add else f"{number:3}", f"  {law.description}  ", (kills, "dim"), f"\n     {law.statement}")
    if not found:
        say("No law that was tried both passes testing and rejects a wrong implementation.")


@commands.command()
def review(
    path: TaskArgument,
    names: Annotated[list[str] | None, typer.Argument(help="Mark these as reviewed, or take the mark back.")] = None,
    workspace: WorkspaceOption = None,
) -> None:
    """Show which APIs and specs are reviewed, and which have changed since."""
    opened = TerminalTask(path, workspace)
    report = opened.check(budget_seconds=0)
    for name in names or ():
        opened.apply(opened.run(REVIEW, find_item(report, name)))
    opened.save()
    marks = reviews(opened.task)
    for item in report.items:
        say(f"{item.kind:5}{item.name}  ", (review_of(marks, item), "dim"))
