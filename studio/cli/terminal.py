"""Output. Results go to standard output; progress and errors go to standard error."""

import json
import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from rich.console import Console
from rich.progress import BarColumn, TextColumn, TimeElapsedColumn
from rich.progress import Progress as ProgressBar
from rich.text import Text

from studio.checks.findings import Finding, Severity
from studio.errors import InputError
from studio.lean.job import Job, Progress, default_parallelism

_COLOURS = {Severity.ERROR: "red", Severity.WARNING: "yellow", Severity.INFO: "dim"}
_PLAIN_PROGRESS_SECONDS = 5
# A task's text must not be able to drive the terminal.
_CONTROLS = dict.fromkeys((*range(9), *range(11, 32), *range(127, 160)), "�")


def say(*parts: str | tuple[str, str], error: bool = False) -> None:
    """Print text, or (text, style) pairs. Nothing in them is taken for markup."""
    safe = [(part, "") if isinstance(part, str) else part for part in parts]
    Console(stderr=error, soft_wrap=True).print(
        Text.assemble(*((text.translate(_CONTROLS), style) for text, style in safe))
    )


def print_json(value: Any) -> None:
    print(json.dumps(value, indent=2))


def print_finding(finding: Finding, *, error: bool = False) -> None:
    label, colour = ("waived", "dim") if finding.waiver else (finding.severity.value, _COLOURS[finding.severity])
    place = f"{finding.place}: " if finding.place else ""
    subject = f"{finding.subject}: " if finding.subject not in ("", finding.file) else ""
    say(f"  {place}", (label, colour), f" {finding.code}: {subject}{finding.message}", error=error)
    if note := finding.waiver or finding.evidence:
        say(("\n".join(f"      {line}".rstrip() for line in note.split("\n")), "dim"), error=error)


def print_skipped(errors: Iterable[InputError]) -> None:
    for error in errors:
        say(("skipped ", "yellow"), str(error), error=True)


@contextmanager
def terminal_job(parallelism: int | None = None) -> Iterator[Job]:
    """A job with a progress bar, or with a line every few seconds where there is no terminal."""
    columns = (
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        TextColumn("{task.fields[count]}"),
        TimeElapsedColumn(),
    )
    interactive = sys.stderr.isatty()
    with ProgressBar(
        *columns,
        console=Console(stderr=True),
        transient=True,
        disable=not interactive,
        redirect_stdout=sys.stdout.isatty(),
    ) as bar:
        row = bar.add_task("", total=None, count="")
        last_line = time.monotonic()

        def show(progress: Progress) -> None:
            nonlocal last_line
            count = f"{progress.done}/{progress.total}" if progress.total else ""
            bar.update(row, description=progress.label, completed=progress.done, total=progress.total or 1, count=count)
            if not interactive and time.monotonic() - last_line > _PLAIN_PROGRESS_SECONDS:
                last_line = time.monotonic()
                say(f"{progress.label} {count}".strip(), error=True)

        job = Job(show, parallelism or default_parallelism())
        try:
            yield job
        finally:
            job.cancel()
