"""Child processes with a time and memory limit, which can be cancelled and die with the studio."""

import os
import selectors
import signal
import subprocess
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from enum import Enum
from pathlib import Path

from studio.errors import StudioError
from studio.lean import reaper
from studio.lean.job import Job

MEMORY_LIMIT_MB = 3500
_MAPPED_LIBRARIES_MB = 6000
_POLL_SECONDS = 0.05
_GUARD_SECONDS = 0.25
_niceness = 0
_MAX_OUTPUT_BYTES = 64 * 2**20
_KEPT_ERROR_BYTES = 4000


class Ending(Enum):
    EXITED = "exited"
    CRASHED = "crashed"
    TIMED_OUT = "ran out of time"
    OUT_OF_MEMORY = "ran out of memory"
    FLOODED = "printed too much"
    WROTE_TOO_MUCH = "wrote too much"
    TOO_MANY_PROCESSES = "started too many processes"


@dataclass(frozen=True)
class Interrupted:
    """Lean gave no answer, and another try may give one. It is never stored."""

    cause: str
    ending: Ending | None = None  # None where no process was lost

    def __str__(self) -> str:
        return f"Lean {self.cause}" if self.ending else self.cause


@dataclass(frozen=True)
class Outcome:
    ending: Ending
    status: int
    errors: str  # the end of its standard error

    @property
    def ok(self) -> bool:
        return self.ending is Ending.EXITED and self.status == 0

    @property
    def interruption(self) -> Interrupted:
        """Why a Lean process ended before it had answered."""
        errors = self.errors.lower()
        if "stack overflow" in errors or "deep recursion" in errors or "stack_space" in errors:
            return Interrupted("overflowed the stack", Ending.EXITED)
        if "out of memory" in errors or "too big" in errors or "cannot allocate" in errors:
            return Interrupted(Ending.OUT_OF_MEMORY.value, Ending.OUT_OF_MEMORY)
        if self.ending is Ending.CRASHED and self.status == -signal.SIGKILL:
            return Interrupted("was killed, perhaps because the machine ran out of memory", self.ending)
        ending = Ending.CRASHED if self.ending is Ending.EXITED else self.ending
        return Interrupted(ending.value, ending)


class Child:
    def __init__(
        self,
        command: Sequence[str | Path],
        env: Mapping[str, str],
        cwd: Path | None = None,
        guard: Callable[[int], Ending | None] | None = None,
    ) -> None:
        """`guard` gets the process id now and then, and may name a reason to stop it. It replaces the memory limit."""
        self._guard, self._guard_seconds = (guard, _GUARD_SECONDS) if guard else (_memory_guard, _POLL_SECONDS)
        pipe = subprocess.PIPE
        try:
            self._process = subprocess.Popen(
                command, cwd=cwd, env=env, stdin=pipe, stdout=pipe, stderr=pipe, bufsize=0, start_new_session=True
            )
        except OSError as error:
            raise StudioError(f"cannot start {command[0]}: {error.strerror}") from error
        reaper.watch(self._process.pid)
        lower_priority(self._process.pid)
        assert self._process.stdin and self._process.stdout and self._process.stderr
        self._input = self._process.stdin
        self._output, self._errors, self._unsent = bytearray(), bytearray(), b""
        self._selector = selectors.DefaultSelector()
        self._selector.register(self._process.stdout, selectors.EVENT_READ, self._output)
        self._selector.register(self._process.stderr, selectors.EVENT_READ, self._errors)
        self._outcome: Outcome | None = None
        self._next_guard = time.monotonic() + self._guard_seconds
        os.set_blocking(self._input.fileno(), False)

    def send(self, line: str) -> None:
        """Queue a line; `read_line` writes it as the child takes it."""
        if not self._unsent:
            self._selector.register(self._input, selectors.EVENT_WRITE)
        self._unsent += line.encode() + b"\n"

    def flush(self) -> None:
        """Write what the pipe takes now, for a child that should begin before its output is read."""
        if self._unsent:
            self._write()

    def close_input(self) -> None:
        self._input.close()

    def read_line(self, job: Job, deadline: float) -> str | Outcome:
        """The next line of output, or how the child ended."""
        searched = 0
        while (end := self._output.find(b"\n", searched)) < 0:
            searched = len(self._output)
            if self._outcome:
                return self._outcome
            job.check_cancelled()
            self._pump(deadline)
        line = self._output[:end].decode("utf-8", "replace")
        del self._output[: end + 1]
        return line

    def finish(self, job: Job, seconds: float, on_line: Callable[[str], object]) -> Outcome:
        """Let it run to its end, with no input."""
        deadline = time.monotonic() + seconds
        try:
            self.close_input()
            while isinstance(line := self.read_line(job, deadline), str):
                on_line(line)
            if self._output and line.ending is not Ending.FLOODED:
                on_line(self._output.decode("utf-8", "replace"))
            return line
        finally:
            self.stop()

    def stop(self, ending: Ending = Ending.CRASHED) -> Outcome:
        if self._outcome is None:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self._process.pid, signal.SIGKILL)
            self._selector.close()
            with self._process:
                reaper.forget(self._process.pid)
            self._outcome = Outcome(ending, self._process.returncode, self._errors.decode("utf-8", "replace").strip())
        return self._outcome

    def _pump(self, deadline: float) -> None:
        for key, _ in self._selector.select(_POLL_SECONDS):
            if key.data is None:
                self._write()
            elif chunk := os.read(key.fd, 2**16):
                key.data.extend(chunk)
            else:
                self._selector.unregister(key.fileobj)
        del self._errors[:-_KEPT_ERROR_BYTES]
        if not self._selector.get_map():
            with suppress(subprocess.TimeoutExpired):
                self.stop(Ending.EXITED if self._process.wait(_POLL_SECONDS) >= 0 else Ending.CRASHED)
        if len(self._output) > _MAX_OUTPUT_BYTES:
            self.stop(Ending.FLOODED)
        elif time.monotonic() > deadline:
            self.stop(Ending.TIMED_OUT)
        elif time.monotonic() > self._next_guard:
            if excess := self._guard(self._process.pid):
                self.stop(excess)
            self._next_guard = time.monotonic() + self._guard_seconds

    def _write(self) -> None:
        try:
            self._unsent = self._unsent[self._input.write(self._unsent) or 0 :]
        except BrokenPipeError:
            self._unsent = b""
        if not self._unsent:
            self._selector.unregister(self._input)


def put_children_last() -> None:
    """For a process with a window, which must answer while Lean takes every core."""
    global _niceness
    _niceness = 10


def lower_priority(pid: int) -> None:
    """For a process that leads a session of its own."""
    if not _niceness:
        return
    with suppress(OSError):
        os.setpriority(os.PRIO_PROCESS, pid, os.getpriority(os.PRIO_PROCESS, 0) + _niceness)
        # Linux may share the processor between sessions first, and only then heed the processes within each.
        Path(f"/proc/{pid}/autogroup").write_text(str(_niceness))


def private_megabytes(pid: int) -> int:
    """Mapped libraries are shared between all Lean processes, so they do not count."""
    import psutil  # not at the top, since a re-check starts no process that needs watching

    try:
        memory = psutil.Process(pid).memory_info()
    except psutil.Error:
        return 0
    # Only Linux tells the shared part without special rights. Elsewhere, room is left for all of Mathlib.
    return max(0, int(memory.rss - getattr(memory, "shared", _MAPPED_LIBRARIES_MB << 20)) >> 20)


def _memory_guard(pid: int) -> Ending | None:
    return Ending.OUT_OF_MEMORY if private_megabytes(pid) > MEMORY_LIMIT_MB else None


def run(
    command: Sequence[str | Path],
    *,
    job: Job,
    seconds: float,
    on_line: Callable[[str], object],
    env: Mapping[str, str] = os.environ,
    cwd: Path | None = None,
) -> Outcome:
    return Child(command, env, cwd).finish(job, seconds, on_line)
