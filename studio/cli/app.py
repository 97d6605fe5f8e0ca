"""The `studio` command. Exit status: 0 all is well, 1 the input has errors, 2 the job could not be done."""

import io
import logging
import sys
from collections.abc import Iterable
from importlib import import_module
from typing import Annotated

import typer

from studio import __version__
from studio.cli.terminal import say
from studio.errors import InputError, StudioError

_MODULES = (
    "machine",
    "source",
    "assist",
    "author",
    "check",
    "validate",
    "explore",
    "grade",
    "audit",
    "trial",
    "publish",
)
# Scripts call these in loops. They need no database, whose libraries take most of the time to start.
_ALONE = {"grade": "grade", "scores": "grade"}


def _print_version(wanted: bool) -> None:
    if wanted:
        say(f"studio {__version__}")
        raise typer.Exit


def _studio(
    version: Annotated[bool, typer.Option("--version", callback=_print_version, help="Show the version.")] = False,
) -> None:
    """Curate Lean 4 benchmark tasks: mark them, validate them, audit them, export them."""


def _application(modules: Iterable[str]) -> typer.Typer:
    made = typer.Typer(callback=_studio, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
    for module in modules:
        made.add_typer(import_module(f"studio.cli.{module}").commands)
    return made


def __getattr__(name: str) -> typer.Typer:
    """`app` has every command, and is made only when it is asked for."""
    if name != "app":
        raise AttributeError(name)
    return _application(_MODULES)


def main(arguments: list[str] | None = None) -> None:
    arguments = sys.argv[1:] if arguments is None else arguments
    app = _application([_ALONE[arguments[0]]] if arguments and arguments[0] in _ALONE else _MODULES)
    names = getattr(typer.main.get_command(app), "commands", {})
    if not arguments or not (arguments[0] in names or arguments[0].startswith("-")):
        arguments = ["open", *arguments]
    logging.basicConfig(format="studio: %(message)s", level=logging.WARNING)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        app(arguments, prog_name="studio")
    except (StudioError, OSError) as error:
        say(("studio: ", "red"), str(error), error=True)
        sys.exit(1 if isinstance(error, InputError) else 2)
