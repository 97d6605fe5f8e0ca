"""`mcp`."""

from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

import typer

from studio.errors import StudioError

commands = typer.Typer()


@commands.command()
def mcp(
    workspace: Annotated[
        Path, typer.Option(metavar="DIR", help="The folder of tasks and sources. By default, the current one.")
    ] = Path(),
) -> None:
    """Serve agents' tools on standard input and output."""
    if find_spec("mcp") is None:
        raise StudioError("the server needs the `mcp` extra; install the studio as 'lean-task-studio[mcp]'")
    from studio.mcp.server import serve

    serve(workspace)
