"""Arguments and options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

from studio.task.manifest import Mode

TaskArgument = Annotated[Path, typer.Argument(metavar="TASK", help="A task's folder, or its id in the workspace.")]
PathsArgument = Annotated[list[Path], typer.Argument(metavar="PATH...", help="Tasks, or folders of tasks.")]
WorkspaceOption = Annotated[Path | None, typer.Option("--workspace", metavar="DIR", help="Find tasks here by id.")]
ModeOption = Annotated[Mode, typer.Option()]
SolverOption = Annotated[str | None, typer.Option(metavar="NAME", help="By default, a run's own files name it.")]
JsonOption = Annotated[bool, typer.Option("--json", help="Print one JSON document.")]
DryRunOption = Annotated[bool, typer.Option("--dry-run", help="Show the change, and do not make it.")]
PythonOption = Annotated[str | None, typer.Option(metavar="PROGRAM", help="The interpreter that runs a Python source.")]
SchedulerOption = Annotated[str | None, typer.Option(metavar="ADDRESS", help="Run on this Dask scheduler's workers.")]
OutOption = Annotated[Path, typer.Option("--out", metavar="DIR", help="A new or empty folder.")]
