"""The `studio` command. Exit status: 0 all is well, 1 the input has errors, 2 the job could not be done."""

import io
import logging
import sys
from typing import Annotated

import typer

from studio import __version__
from studio.cli import audit, author, grade, machine, publish, validate
from studio.cli.terminal import say
from studio.errors import InputError, StudioError

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
for _module in (machine, author, validate, grade, audit, publish):
    app.add_typer(_module.commands)


def _print_version(wanted: bool) -> None:
    if wanted:
        say(f"studio {__version__}")
        raise typer.Exit


@app.callback()
def _studio(
    version: Annotated[bool, typer.Option("--version", callback=_print_version, help="Show the version.")] = False,
) -> None:
    """Curate Lean 4 benchmark tasks: mark them, validate them, audit them, export them."""


def main(arguments: list[str] | None = None) -> None:
    arguments = sys.argv[1:] if arguments is None else arguments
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
