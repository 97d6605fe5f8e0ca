"""`assistant` and `assist`."""

import sys
from enum import StrEnum
from typing import Annotated

import typer

from studio.cli.options import PythonOption, TaskArgument, WorkspaceOption
from studio.cli.session import TerminalTask
from studio.cli.terminal import say
from studio.errors import StudioError
from studio.operations.assistant import configuration as settings
from studio.operations.assistant.configuration import Configuration, Provider
from studio.operations.assistant.loop import ASK_ASSISTANT, WRITE_PROMPT

commands = typer.Typer()


class Work(StrEnum):
    ITEM = "item"
    SPEC = "spec"
    PROOF = "proof"


@commands.command()
def assistant(
    provider: Annotated[Provider | None, typer.Argument(help="Without one, show the settings.")] = None,
    model: str = "",
    url: Annotated[str, typer.Option(help="Of another endpoint than the provider's own.")] = "",
    command: Annotated[str, typer.Option(help="An agent that reads a prompt and prints a reply.")] = "",
    rounds: Annotated[int, typer.Option(help="The most replies to try for one piece of work.")] = Configuration.rounds,
    seconds: Annotated[int, typer.Option(help="The longest wait for a reply.")] = Configuration.seconds,
    max_tokens: int = Configuration.max_tokens,
    store_key: Annotated[bool, typer.Option("--store-key", help="Ask for the key, for the system keyring.")] = False,
    off: Annotated[bool, typer.Option("--off")] = False,
) -> None:
    """Set up the model assistant, which is off until then."""
    if provider or off:
        chosen = Configuration(provider, model, url, command, rounds, seconds, max_tokens) if provider else None
        settings.configure(None if off else chosen)
    if store_key:
        settings.store_key(settings.required_configuration(), typer.prompt("Key", hide_input=True))
    found = settings.stored_configuration()
    state = f"asks {found.destination}, in up to {found.rounds} rounds" if found else "is off"
    say(f"The assistant {state}.")


@commands.command()
def assist(
    work: Annotated[Work, typer.Argument(help="A refused item of the source, a spec of an API, or a spec's proof.")],
    task: TaskArgument,
    name: Annotated[str, typer.Argument(metavar="NAME")],
    send: Annotated[bool, typer.Option("--send", help="Do not ask before sending.")] = False,
    apply: Annotated[bool, typer.Option("--apply", help="Do not ask before saving a draft that passed.")] = False,
    workspace: WorkspaceOption = None,
    python: PythonOption = None,
) -> None:
    """Ask the assistant for a draft. It shows what will be sent, and then the edit with its evidence."""
    configuration, opened = settings.required_configuration(), TerminalTask(task, workspace)
    assignment = opened.run(WRITE_PROMPT, work, name, python)
    note = f"This goes to {configuration.destination}, followed by Lean's complaints about each reply:\n"
    say((note, "bold"), assignment.prompt)
    if not (send or _agrees("Send it?")):
        raise StudioError("nothing was sent; add --send to send it")
    proposal = opened.run(ASK_ASSISTANT, assignment, configuration)
    for number, attempt in enumerate(proposal.attempts, 1):
        say((f"Reply {number} was refused: ", "yellow"), attempt.objection)
    if proposal.edit is None:
        raise typer.Exit(1)
    say(proposal.edit.diff(), (proposal.evidence, "bold"))
    if apply or _agrees("Save this edit?"):
        opened.commit(proposal.edit)
    else:
        say("Nothing was saved.")


def _agrees(question: str) -> bool:
    return sys.stdin.isatty() and typer.confirm(question)
