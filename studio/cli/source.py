"""`inventory`."""

from itertools import groupby
from pathlib import Path
from typing import Annotated

import typer

from studio.checks.findings import counted
from studio.cli.options import JsonOption
from studio.cli.terminal import print_json, say, terminal_job
from studio.sources.inventory import inventory_to_json, take_inventory

commands = typer.Typer()
_LONGEST_SIGNATURE = 100


@commands.command()
def inventory(
    source: Annotated[Path, typer.Argument(metavar="SOURCE", help="A folder, or one file.")],
    as_json: JsonOption = False,
) -> None:
    """List the declarations of a Python, Dafny, Verus, Coq or Lean source. None of its code is run."""
    with terminal_job() as job:
        found = take_inventory(source, job)
    if as_json:
        print_json(inventory_to_json(found))
        return
    for file, declarations in groupby(found.declarations, key=lambda each: each.file):
        rows = (
            part
            for each in declarations
            for part in (f"\n{each.line:6}  {each.kind:9}{each.name}  ", (each.signature[:_LONGEST_SIGNATURE], "dim"))
        )
        say((file, "bold"), *rows)
    for unparsed in found.unparsed:
        say(("not read in full ", "yellow"), f"{unparsed.file}: {unparsed.reason}")
    say(f"{counted(len(found.declarations), 'declaration')}; {counted(len(found.unparsed), 'file')} not read in full")
