"""A running worker: a Lean process that has imported some of a task's modules and answers requests about them."""

import time
from collections.abc import Sequence
from contextlib import suppress
from typing import Self

import msgspec

from studio.errors import StudioError
from studio.lean.build import Build
from studio.lean.build_plan import Unit
from studio.lean.job import Job
from studio.lean.process import Child, Interrupted
from studio.lean.program import Program
from studio.lean.protocol import Answer, Done, Load, R, Refused, Request


class RequestError(StudioError):
    """Lean answered that it could not do this."""


class WorkerLostError(StudioError):
    """The worker died or was stopped. The next request starts another."""

    def __init__(self, interruption: Interrupted) -> None:
        super().__init__(str(interruption))
        self.interruption = interruption


class _Line(msgspec.Struct, forbid_unknown_fields=True):
    result: msgspec.Raw = msgspec.Raw()
    error: str | None = None


class Worker:
    def __init__(self, program: Program, build: Build, units: Sequence[Unit], libraries: Sequence[str] = ()) -> None:
        """It starts on its first request."""
        self._program = program
        self._build = build
        self._units = units
        self._child: Child | None = None
        harness = build.units.get(build.task.manifest.harness)
        root = build.lakefile.library_of(build.task.manifest.root_package)
        self._load = Load(
            imports=[*libraries, *(unit.module for unit in units)],
            modules=[unit.module for unit in build.closure(units)],
            harness=harness.module if harness else "Harness",
            options=root.options if root else (),
        )
        # Workers with the same identity give the same answers.
        self.identity = repr((program.identity, self._load, [unit.key for unit in units]))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        if self._child:
            self._child.stop()
        self._child = None

    def call(self, job: Job, request: Request[R]) -> R:
        return reply_of(self.ask(job, request))

    def ask(self, job: Job, request: Request[R]) -> Answer[R]:
        return self.start(job) or self._exchange(job, request)

    def start(self, job: Job) -> Interrupted | None:
        """Start the process unless it is running. Returns why it could not be."""
        if self._child:
            return None
        with self._build.search_path(self._units) as search_path:
            env = self._program.environment([*search_path, self._program.library])
            self._child = self._build.spawn([self._program.executable], env, self._program.folder)
            answer = self._exchange(job, self._load)
        if isinstance(answer, Done):
            return None
        self.close()
        # The cause may be a file of the cache that has gone, so this is no refusal to remember.
        return Interrupted(answer.message) if isinstance(answer, Refused) else answer

    def _exchange(self, job: Job, request: Request[R]) -> Answer[R]:
        assert self._child
        self._child.send(msgspec.json.encode(request).decode())
        deadline = time.monotonic() + request.seconds
        try:
            while isinstance(text := self._child.read_line(job, deadline), str):
                with suppress(msgspec.DecodeError):  # a task's code may print too
                    line = msgspec.json.decode(text, type=_Line)
                    if line.error is not None:
                        return Refused(line.error)
                    return Done(msgspec.json.decode(line.result, type=request.reply_type()))
        except BaseException:
            self.close()
            raise
        self.close()
        return text.interruption


def reply_of(answer: Answer[R]) -> R:
    if isinstance(answer, Interrupted):
        raise WorkerLostError(answer) if answer.ending else RequestError(answer.cause)
    if isinstance(answer, Refused):
        raise RequestError(answer.message)
    return answer.reply
