"""Our Lean program, the worker, compiled once for each toolchain."""

import os
import re
import shutil
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from studio.folders import bundled, cache_dir
from studio.lean import process
from studio.lean.job import Job
from studio.lean.locking import exclusive
from studio.lean.managed import MANAGED_VERSION, LeanUnavailableError
from studio.lean.toolchain import Toolchain, installed_toolchains, managed_toolchain
from studio.task.document import digest
from studio.task.saving import write_files

_BUILD_SECONDS = 1800
_REFUSAL_SECONDS = 24 * 3600
_LEAN_ERROR = re.compile(r"^error: \S+\.lean:\d+:\d+:", re.MULTILINE)
_LAKE_STEP = re.compile(r"\[(\d+)/(\d+)\]")


@dataclass(frozen=True)
class Program:
    toolchain: Toolchain
    folder: Path

    @property
    def executable(self) -> Path:
        return self.folder / ".lake" / "build" / "bin" / "studio-worker"

    @property
    def library(self) -> Path:
        return self.folder / ".lake" / "build" / "lib" / "lean"

    @property
    def identity(self) -> str:
        return self.folder.name

    @property
    def is_ready(self) -> bool:
        """Whether it has been compiled, and none of its files has been cut or lost since."""
        with suppress(OSError):
            return (self.folder / "ready").read_bytes() == self.file_sizes()
        return False

    def file_sizes(self) -> bytes:
        files = [self.executable, *(self.library / "StudioWorker" / f"{name}.olean" for name in ("Formula", "Steps"))]
        return repr([file.stat().st_size for file in files]).encode()

    def environment(self, search_path: Sequence[Path] = ()) -> dict[str, str]:
        env = self.toolchain.environment(search_path)
        for variable in ("LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH"):
            env[variable] = os.pathsep.join(filter(None, [str(self.toolchain.library), env.get(variable)]))
        # Conda-forge's Lean takes each small object from glibc, whose cache of them is otherwise tiny.
        env.setdefault("GLIBC_TUNABLES", "glibc.malloc.tcache_count=2048")
        return env


def program_for(toolchain: Toolchain) -> Program:
    parts = (part for path, data in _sources().items() for part in (path, data))
    return Program(toolchain, cache_dir() / "workers" / digest(toolchain.identity, *parts)[:16])


def ready_program(toolchain: Toolchain, job: Job) -> Program:
    """The worker for a toolchain, or for the managed version if it does not compile under that one."""
    try:
        return _compiled(toolchain, job)
    except LeanUnavailableError:
        if toolchain.origin == "managed":
            raise
        others = [other for other in installed_toolchains() if other.version == MANAGED_VERSION and other != toolchain]
        return _compiled(others[0] if others else managed_toolchain(job), job)


def _compiled(toolchain: Toolchain, job: Job) -> Program:
    program = program_for(toolchain)
    if program.is_ready:
        return program
    label = f"Preparing the checker for Lean {toolchain.version} (once)"
    refusal = program.folder / "refused"
    with exclusive(program.folder, job, label):
        if program.is_ready:
            return program
        if refusal.exists() and time.time() - refusal.stat().st_mtime < _REFUSAL_SECONDS:
            raise LeanUnavailableError(refusal.read_text("utf-8", "replace"))
        # Lake would take damaged output for up to date.
        shutil.rmtree(program.folder, ignore_errors=True)
        if failure := _lake_build(program, job, label):
            message = f"the studio's Lean programs do not compile under Lean {toolchain.version}:\n{failure}"
            # A killed compiler or a full disk passes. Errors in the source do not, and take minutes to meet again.
            if toolchain.version != MANAGED_VERSION and _LEAN_ERROR.search(failure):
                refusal.write_text(message, "utf-8")
            raise LeanUnavailableError(message)
        (program.folder / "ready").write_bytes(program.file_sizes())
    return program


def _lake_build(program: Program, job: Job, label: str) -> str | None:
    """What went wrong, if anything did."""
    lines: list[str] = []

    def on_line(line: str) -> None:
        lines.append(line)
        if step := _LAKE_STEP.search(line):
            job.report(label, int(step[1]), int(step[2]))

    job.report(label)
    write_files(program.folder, _sources())
    env = program.toolchain.environment() | {"LEAN_NUM_THREADS": str(job.parallelism)}
    command = [str(program.toolchain.tool("lake")), "build", "--no-ansi"]
    outcome = process.run(command, job=job, seconds=_BUILD_SECONDS, on_line=on_line, env=env, cwd=program.folder)
    errors = [line for line in lines if line.startswith("error")]
    return None if outcome.ok else "\n".join(errors[:5]) or outcome.errors or f"lake {outcome.ending.value}"


@cache
def _sources() -> dict[str, bytes]:
    root = bundled("resources") / "lean"
    files = sorted(
        file
        for file in root.rglob("*")
        if file.suffix in (".lean", ".toml") and ".lake" not in file.parts[len(root.parts) :]
    )
    return {file.relative_to(root).as_posix(): file.read_bytes() for file in files}
