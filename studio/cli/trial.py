"""`trial`."""

from pathlib import Path
from typing import Annotated

import typer

from studio.cli.grade import print_grade
from studio.cli.options import JsonOption, ModeOption, SolverOption, TaskArgument, WorkspaceOption
from studio.cli.session import TerminalTask
from studio.cli.terminal import say
from studio.operations.audit.trial import DEFAULT_MINUTES, TRIAL, TrialPlan

commands = typer.Typer()


@commands.command()
def trial(
    path: TaskArgument,
    command: Annotated[list[str], typer.Argument(metavar="-- COMMAND...", help="It starts in the solver's copy.")],
    mode: ModeOption,
    minutes: Annotated[float, typer.Option(min=0, help="The command is stopped after this long.")] = DEFAULT_MINUTES,
    solver: SolverOption = None,
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="A new or empty folder for the run.")] = None,
    as_json: JsonOption = False,
    workspace: WorkspaceOption = None,
) -> None:
    """Run a command in a solver's copy, grade what it leaves, and put its findings in the inbox."""
    plan = TrialPlan(command, mode, minutes, solver or "", out)
    done = TerminalTask(path, workspace).run(TRIAL, plan, lambda line: say(line, error=True))
    say(f"The command {done.ending}. The run is in {done.folder}", error=True)
    print_grade(done.grade, as_json)
