"""Output. Results go to standard output; progress and errors go to standard error."""

import json
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any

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
    safe, stream = [(text.translate(_CONTROLS), style) for text, style in safe], sys.stderr if error else sys.stdout
    if not stream.isatty():
        print("".join(text for text, _ in safe), file=stream, flush=True)
        return
    # Rich is slow to import, and scripts do not need it.
    from rich.console import Console
    from rich.text import Text

    Console(stderr=error, soft_wrap=True).print(Text.assemble(*safe))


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
    with _progress_bar() if sys.stderr.isatty() else _progress_lines() as show:
        job = Job(show, parallelism or default_parallelism())
        try:
            yield job
        finally:
            job.cancel()


@contextmanager
def _progress_lines() -> Iterator[Callable[[Progress], None]]:
    last_line = time.monotonic()

    def show(progress: Progress) -> None:
        nonlocal last_line
        if time.monotonic() - last_line > _PLAIN_PROGRESS_SECONDS:
            last_line = time.monotonic()
            say(f"{progress.label} {_count(progress)}".strip(), error=True)

    yield show


@contextmanager
def _progress_bar() -> Iterator[Callable[[Progress], None]]:
    from rich.console import Console
    from rich.progress import BarColumn, TextColumn, TimeElapsedColumn
    from rich.progress import Progress as ProgressBar

    label, count = TextColumn("{task.description}", markup=False), TextColumn("{task.fields[count]}")
    columns = (label, BarColumn(), count, TimeElapsedColumn())
    with ProgressBar(
        *columns, console=Console(stderr=True), transient=True, redirect_stdout=sys.stdout.isatty()
    ) as bar:
        row = bar.add_task("", total=None, count="")
        yield lambda progress: bar.update(
            row, description=progress.label, completed=progress.done, total=progress.total or 1, count=_count(progress)
        )


def _count(progress: Progress) -> str:
    return f"{progress.done}/{progress.total}" if progress.total else ""
