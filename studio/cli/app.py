"""The `studio` command. Exit status: 0 all is well, 1 the input has errors, 2 the job could not be done."""

import io
import logging
import sys
from collections.abc import Iterable
from importlib import import_module
from typing import Annotated

import typer

from studio import __version__
from studio.errors import InputError, StudioError

# Each command's module and summary. Only the module of the command that is run is imported.
COMMANDS = {
    "open": ("machine", "Open the window. `studio PATH` does the same."),
    "tutorial": ("machine", "Make the tutorial's faulty task."),
    "doctor": ("machine", "Show what is in use, and how to fix what is missing."),
    "packages": ("machine", "Download and build the packages that a task requires."),
    "mcp": ("serve", "Serve agents' tools on standard input and output."),
    "inventory": ("source", "List the declarations of a source."),
    "import": ("source", "Draft a task from a source."),
    "draft": ("source", "Choose items of an imported source, and draft again."),
    "upstream": ("source", "Move to another version of the source."),
    "bridge": ("source", "Write a first bridge between a model and its source."),
    "compare": ("source", "Run a Python source beside the Lean reference."),
    "assistant": ("assist", "Set up the model assistant."),
    "assist": ("assist", "Ask the assistant for a draft."),
    "new": ("author", "Start an empty task."),
    "module": ("author", "Add an Impl file and a Spec file."),
    "properties": ("author", "Show or change a task's properties."),
    "mark": ("author", "Mark ordinary Lean as an API, a spec or a region."),
    "unmark": ("author", "Turn an API, spec or helper back into ordinary Lean."),
    "fix": ("author", "Apply the fixes that need no judgement."),
    "rename": ("author", "Rename an API or a spec everywhere."),
    "check": ("check", "Validate tasks, with evidence for each spec."),
    "repair": ("repair", "List checked repairs of findings, and apply them."),
    "waive": ("validate", "Let a finding through to a release."),
    "unwaive": ("validate", "Withdraw a waiver."),
    "keep": ("validate", "Keep the proofs that were found."),
    "pin": ("validate", "Pin a spec's counterexample."),
    "history": ("validate", "List a task's checks and exports."),
    "diff": ("review", "Show what changed in meaning since a revision or a release."),
    "threads": ("review", "List a task's questions, notes and held items."),
    "answer": ("review", "Close a thread."),
    "call": ("explore", "Call an API of the reference."),
    "suggest": ("explore", "Suggest specs for an API."),
    "review": ("explore", "Show which APIs and specs are reviewed."),
    "grade": ("grade", "Grade a submission."),
    "scores": ("grade", "Show the scores of graded runs."),
    "audit": ("audit", "Work through the faults that were found in tasks."),
    "trial": ("trial", "Run a solver on a task, and grade it."),
    "render": ("publish", "Write the copy of a task that a solver gets."),
    "export": ("publish", "Check tasks and write a release."),
    "ready": ("publish", "Show how near each task is to a release."),
    "verify": ("publish", "Check a release's hashes, and rebuild it."),
    "regrade": ("publish", "Grade the artifacts of earlier runs again."),
}


_NO_SANDBOX = "--no-sandbox"


def _print_version(wanted: bool) -> None:
    if wanted:
        typer.echo(f"studio {__version__}")
        raise typer.Exit


def _studio(
    version: Annotated[bool, typer.Option("--version", callback=_print_version, help="Show the version.")] = False,
    no_sandbox: Annotated[
        bool, typer.Option(_NO_SANDBOX, help="Where bubblewrap cannot run, run sources and models' replies anyway.")
    ] = False,
) -> None:
    """Curate Lean 4 benchmark tasks: mark them, validate them, audit them, export them."""
    if no_sandbox:
        import_module("studio.lean.sandbox").allow_unconfined()


def _application(modules: Iterable[str]) -> typer.Typer:
    made = typer.Typer(callback=_studio, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
    for module in modules:
        made.add_typer(import_module(f"studio.cli.{module}").commands)
    return made


def _summaries() -> typer.Typer:
    made = _application([])
    for name, (_, summary) in COMMANDS.items():
        made.command(name, help=summary)(lambda: None)
    return made


def __getattr__(name: str) -> typer.Typer:
    """`app` has every command, and is made only when it is asked for."""
    if name != "app":
        raise AttributeError(name)
    return _application(dict.fromkeys(module for module, _ in COMMANDS.values()))


def main(arguments: list[str] | None = None) -> None:
    arguments = sys.argv[1:] if arguments is None else arguments
    if not arguments or not (arguments[0] in COMMANDS or arguments[0].startswith("-")):
        arguments = ["open", *arguments]
    if _NO_SANDBOX in arguments:  # it serves every command, and people put it last
        arguments = [_NO_SANDBOX, *(word for word in arguments if word != _NO_SANDBOX)]
    named = next((word for word in arguments if not word.startswith("-")), "")
    app = _application([COMMANDS[named][0]]) if named in COMMANDS else _summaries()
    logging.basicConfig(format="studio: %(message)s", level=logging.WARNING)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        app(arguments, prog_name="studio")
    except (StudioError, OSError) as error:
        import_module("studio.cli.terminal").say(("studio: ", "red"), str(error), error=True)
        sys.exit(1 if isinstance(error, InputError) else 2)
