"""`doctor`, `tutorial`, and opening the window."""

import gc
import os
import sys
from pathlib import Path
from typing import Annotated

import typer

from studio.cli.options import JsonOption, TaskArgument, WorkspaceOption
from studio.cli.session import TerminalTask
from studio.cli.terminal import print_json, say, terminal_job
from studio.errors import StudioError
from studio.operations.setup.desktop import install_desktop_entry
from studio.operations.setup.doctor import diagnose, prepare_lean
from studio.operations.setup.packages import FETCH_PACKAGES
from studio.operations.setup.system_libraries import install_command, missing_libraries
from studio.operations.setup.tutorial import make_tutorial

commands = typer.Typer()


@commands.command("open")
def open_window(path: Annotated[Path | None, typer.Argument(help="A task or a folder of tasks.")] = None) -> None:
    """Open the window, on the bundled example if no path is given. `studio PATH` does the same."""
    if path and not path.exists():
        raise StudioError(f"{path}: no such folder or command; see `studio --help`")
    if sys.platform == "linux" and not os.environ.get("QT_QPA_PLATFORM"):
        if not (os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")):
            raise StudioError("there is no display to open the window on; `studio --help` lists what works without one")
        if missing := missing_libraries():
            raise StudioError(f"the window needs system libraries; run: {install_command(missing)}")
    gc.disable()  # until the window is made: collections take a fifth of the time to start, and find nothing
    # The other commands must work where Qt cannot be loaded.
    from studio.gui.application import run_window

    raise typer.Exit(run_window(path))


@commands.command()
def tutorial(folder: Annotated[Path, typer.Argument(metavar="DIR", help="A new or empty folder.")]) -> None:
    """Make the tutorial's faulty task, with audit findings to work through."""
    say(f"Made {make_tutorial(folder)}. Open it with: studio {folder}")


@commands.command()
def doctor(
    install: Annotated[
        bool, typer.Option("--install", help="Install Lean and compile the checker now, if need be.")
    ] = False,
    desktop: Annotated[bool, typer.Option("--desktop", help="Add the studio to the desktop's menu.")] = False,
    as_json: JsonOption = False,
) -> None:
    """Show the toolchain, libraries, sandbox and folders in use, and how to fix what is missing."""
    if install:
        with terminal_job() as job:
            prepare_lean(job)
    if desktop:
        say(f"Wrote {install_desktop_entry()}", error=True)
    diagnoses = list(diagnose())
    if as_json:
        print_json({"diagnoses": [vars(diagnosis) for diagnosis in diagnoses]})
    for diagnosis in () if as_json else diagnoses:
        mark = ("! ", "yellow") if diagnosis.remedy else ("✓ ", "green")
        say(mark, (f"{diagnosis.topic:10}", "bold"), diagnosis.state)
        if diagnosis.remedy:
            say(f"{'':12}to fix: {diagnosis.remedy}")
    raise typer.Exit(2 if any(diagnosis.essential for diagnosis in diagnoses) else 0)


@commands.command()
def packages(path: TaskArgument, workspace: WorkspaceOption = None) -> None:
    """Download and build the packages that a task requires, for every task that pins the same ones."""
    names = TerminalTask(path, workspace).run(FETCH_PACKAGES)
    say(f"Ready: {', '.join(names)}" if names else "The task requires no package.")
