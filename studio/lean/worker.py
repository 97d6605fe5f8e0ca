"""A running worker: a Lean process that has imported some of a task's modules and answers requests about them."""

import json
import time
from collections.abc import Sequence
from typing import Any, Self

from studio.errors import StudioError
from studio.lean.build import Build
from studio.lean.build_plan import Unit
from studio.lean.job import Job
from studio.lean.process import Child, Ending, Outcome
from studio.lean.program import Program

SAMPLE_PATIENCE_MS = 1000
_LOAD_SECONDS = 300


class RequestError(StudioError):
    """Lean answered that it could not do this."""


class WorkerLostError(StudioError):
    """The worker died or was stopped. The next request starts another."""

    def __init__(self, cause: str, last_event: Any = None, stuck_on: Any = None) -> None:
        super().__init__(cause)
        self.last_event = last_event
        self.stuck_on = stuck_on  # the input that never finished, when the worker could still say


class Worker:
    def __init__(self, program: Program, build: Build, units: Sequence[Unit], libraries: Sequence[str] = ()) -> None:
        self._program = program
        self._build = build
        self._units = units
        self._libraries = libraries
        self._child: Child | None = None
        self._extensions: dict[str, Any] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        if self._child:
            self._child.stop()
        self._child = None
        self._extensions = {}

    def call(self, job: Job, method: str, *, seconds: float, **parameters: Any) -> Any:
        self.start(job)
        return self._exchange(job, {"method": method, **parameters}, seconds)

    def extend(self, job: Job, text: str, *, seconds: float) -> Any:
        """Add a text's declarations, once for each process. Returns its errors."""
        if text not in self._extensions:
            problems = self.call(job, "extend", seconds=seconds, text=text)
            self._extensions[text] = problems
        return self._extensions[text]

    def start(self, job: Job) -> None:
        """Does nothing if it is running."""
        if self._child:
            return
        harness = self._build.units.get(self._build.task.manifest.harness)
        root = self._build.task.lakefile.library_of(self._build.task.manifest.root_package)
        request = {
            "imports": [*self._libraries, *(unit.module for unit in self._units)],
            "modules": [unit.module for unit in self._build.closure(self._units)],
            "harness": harness.module if harness else "Harness",
            "options": root.options if root else [],
            "patienceMs": SAMPLE_PATIENCE_MS,
        }
        with self._build.search_path(self._units) as search_path:
            env = self._program.environment([*search_path, self._program.library])
            self._child = self._build.spawn([self._program.executable], env, self._program.folder)
            try:
                self._exchange(job, request, _LOAD_SECONDS)
            except RequestError:
                self.close()
                raise

    def _exchange(self, job: Job, request: dict[str, Any], seconds: float) -> Any:
        assert self._child
        self._child.send(json.dumps(request, ensure_ascii=False))
        deadline = time.monotonic() + seconds
        last_event = None
        try:
            while isinstance(line := self._child.read_line(job, deadline), str):
                match _parse(line):
                    case {"result": result}:
                        return result
                    case {"error": message}:
                        raise RequestError(message)
                    case {"event": event}:
                        last_event = event
                    case {"stuck": report}:
                        cause = f"did not finish within {SAMPLE_PATIENCE_MS / 1000:g} s"
                        raise WorkerLostError(cause, report["progress"], report["input"])
            raise WorkerLostError(cause_of_loss(line), last_event)
        except RequestError:
            raise
        except BaseException:
            self.close()
            raise


def _parse(line: str) -> Any:
    """A task's code may print too."""
    try:
        return json.loads(line)
    except ValueError:
        return None


def cause_of_loss(outcome: Outcome) -> str:
    errors = outcome.errors.lower()
    if "stack overflow" in errors or "deep recursion" in errors or "stack_space" in errors:
        return "overflowed the stack"
    if "out of memory" in errors or "too big" in errors:
        return Ending.OUT_OF_MEMORY.value
    return Ending.CRASHED.value if outcome.ending is Ending.EXITED else outcome.ending.value
