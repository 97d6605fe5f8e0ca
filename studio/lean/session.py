"""Lean, ready for one task: its toolchain, builds, workers and stored answers."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import msgspec

from studio.lean.build import Build
from studio.lean.build_plan import Unit
from studio.lean.cache import Cache
from studio.lean.environment import Description, Environment
from studio.lean.job import Job
from studio.lean.packages import Packages
from studio.lean.process import Ending, Interrupted
from studio.lean.program import Program, ready_program
from studio.lean.protocol import Answer, Describe, Done, R, Refused, Request
from studio.lean.sandboxed_build import SandboxedBuild
from studio.lean.toolchain import Toolchain, toolchain_for
from studio.lean.worker import Worker, reply_of
from studio.task.document import digest
from studio.task.model import Task


@dataclass(frozen=True)
class Lean:
    toolchain: Toolchain
    job: Job
    cache: Cache

    @classmethod
    def for_task(cls, task: Task, job: Job, cache: Cache | None = None) -> "Lean":
        return cls(toolchain_for(task.pinned_lean, job), job, cache or Cache())

    @cached_property
    def program(self) -> Program:
        return ready_program(self.toolchain, self.job)

    def for_workers(self) -> "Lean":
        """The same, or the managed Lean where our programs do not compile under this one."""
        toolchain = self.program.toolchain
        return self if toolchain == self.toolchain else Lean(toolchain, self.job, self.cache)

    def provide_packages(self, task: Task) -> None:
        Packages(task, self.toolchain).provide(self.job)

    def build(self, task: Task, files: Iterable[str], label: str) -> Build:
        self.provide_packages(task)
        if scratch := self.job.confined_in:
            return SandboxedBuild(task, files, self.program, self.cache, scratch).run(self.job, label)
        return Build(task, files, self.toolchain, self.cache).run(self.job, label)

    def worker(self, build: Build) -> Worker:
        return Worker(self.program, build, task_units(build))

    def stored_answer(self, request: Request[R], key: str) -> Done[R] | Refused | None:
        """`key` is a digest of all that the answer reads, other than the request itself."""
        kind: Any = tuple[request.reply_type() | None, str | None]  # type: ignore[misc]
        stored = self.cache.read(self._entry(request, key), kind)
        if stored is None:
            return None
        reply, refusal = stored
        return Done(reply) if refusal is None else Refused(refusal)

    def ask(self, worker: Worker, request: Request[R], key: str | None = None) -> Answer[R]:
        """Get an answer from the cache or the worker. Without a key, it is taken to read all that the worker has."""
        key = key or worker.identity
        if stored := self.stored_answer(request, key):
            return stored
        self.job.check_cancelled()
        answer = worker.ask(self.job, request)
        if isinstance(answer, Interrupted) and answer.ending is Ending.CRASHED:
            answer = worker.ask(self.job, request)
        if not isinstance(answer, Interrupted):
            value = (answer.reply, None) if isinstance(answer, Done) else (None, answer.message)
            self.cache.write(self._entry(request, key), value)
        return answer

    def describe(self, build: Build) -> Environment:
        self.job.report("Reading the declarations")
        with self.worker(build) as worker:
            return environment_of(build, reply_of(self.ask(worker, Describe())))

    def _entry(self, request: Request[R], key: str) -> str:
        # Code that needs confining could forge its worker's answers, so those are kept apart.
        key += "confined" if self.job.confined_in else ""
        return digest(self.program.identity, key, msgspec.json.encode(request))


def task_units(build: Build) -> list[Unit]:
    """What has been built of the code and specs. The tests and the hub are no part of what a solver imports."""
    manifest = build.task.manifest
    files = [file for file in manifest.lean_files if file not in (manifest.test, manifest.hub) and file in build.units]
    return [unit for unit in build.closure(build.units[file] for file in files) if unit.built]


def environment_of(build: Build, description: Description) -> Environment:
    return Environment.of(description, {unit.module: unit.file for unit in task_units(build)})
