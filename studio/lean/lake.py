"""Ask Lake what a lakefile means, and run it for packages."""

import re
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

from studio.errors import InputError
from studio.lean import process
from studio.lean.cache import Cache
from studio.lean.job import Job
from studio.lean.managed import LeanUnavailableError
from studio.lean.reaper import scratch_folder
from studio.lean.toolchain import Toolchain
from studio.task.document import digest
from studio.task.lakefile import Lakefile, parse_lakefile
from studio.task.model import Task
from studio.task.saving import write_files

LAKEFILES = ("lakefile.lean", "lakefile.toml")  # Lake takes the first that there is
_SECONDS = 12 * 3600
_STEP = re.compile(r"\[(\d+)/(\d+)\]")
_PLACED_ERROR = re.compile(r"error: \S*lakefile\.\w+:(\d+):\d+: (?:error: )?(.*)")


class LakeError(InputError):
    """`lake build` would fail before it came to the task's own modules."""


def lakefile_name(task: Task) -> str:
    return next((name for name in LAKEFILES if name in task.documents), None) or task.manifest.lakefile


def lakefile_of(task: Task, toolchain: Toolchain) -> Lakefile:
    """This runs the code of a `lakefile.lean`."""
    name = lakefile_name(task)
    return read_by_lake(name, task.text(name), toolchain)


@lru_cache(maxsize=64)
def read_by_lake(file: str, text: str, toolchain: Toolchain) -> Lakefile:
    """Lake loads the package, and writes what it came to as plain TOML."""
    cache, name = Cache(), Path(file).name
    key = digest("lakefile", toolchain.identity, name, text)
    if (translated := cache.read(key, str)) is None:
        with scratch_folder() as scratch:
            write_files(Path(scratch), {name: text.encode()})
            run_lake(["translate-config", "-f", name, "toml", "answer.toml"], Path(scratch), toolchain, Job(), file)
            cache.write(key, translated := Path(scratch, "answer.toml").read_text("utf-8"))
    return parse_lakefile(translated, file)


def run_lake(
    arguments: Sequence[str], folder: Path, toolchain: Toolchain, job: Job, lakefile: str, label: str = ""
) -> list[str]:
    """Returns what it printed. `lakefile` is the task's, which a failure is laid to."""
    lines: list[str] = []

    def on_line(line: str) -> None:
        lines.append(line)
        if step := _STEP.search(line):
            job.report(label, int(step[1]), int(step[2]))

    job.report(label)
    command: list[str | Path] = [toolchain.tool("lake"), "--no-ansi", "--keep-toolchain", *arguments]
    env = toolchain.environment() | {"LEAN_NUM_THREADS": str(job.parallelism), "GIT_TERMINAL_PROMPT": "0"}
    outcome = process.run(command, job=job, seconds=_SECONDS, on_line=on_line, env=env, cwd=folder)
    if outcome.ending is not process.Ending.EXITED:
        raise LeanUnavailableError(f"Lake {outcome.ending.value}")
    if not outcome.ok:
        errors = [line for line in (*lines, *outcome.errors.split("\n")) if line.startswith("error: ")]
        if placed := next(filter(None, map(_PLACED_ERROR.match, errors)), None):
            raise LakeError(placed[2], lakefile, int(placed[1]))
        raise LakeError(f"Lake says: {errors[0].removeprefix('error: ') if errors else outcome.errors}", lakefile, 1)
    return lines
