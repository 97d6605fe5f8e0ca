"""Lean, ready for one task: its toolchain, builds, workers and declarations."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from studio.lean.build import Build
from studio.lean.build_plan import Unit
from studio.lean.cache import Cache
from studio.lean.environment import Environment, parse_environment
from studio.lean.job import Job
from studio.lean.program import Program, ready_program
from studio.lean.toolchain import Toolchain, toolchain_for
from studio.lean.worker import Worker
from studio.task.document import digest
from studio.task.model import Task

_DESCRIBE_SECONDS = 300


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

    def build(self, task: Task, files: Iterable[str], label: str) -> Build:
        return Build(task, files, self.toolchain, self.cache).run(self.job, label)

    def describe(self, build: Build, worker: Worker) -> Environment:
        """`worker` must have imported `task_units(build)`."""
        units = build.closure(task_units(build))
        key = digest("describe", self.program.identity, build.task.manifest.harness, *(unit.key for unit in units))
        reply = self.cache.read(key)
        if reply is None:
            self.job.report("Reading the declarations")
            reply = worker.call(self.job, "describe", seconds=_DESCRIBE_SECONDS)
            self.cache.write(key, reply)
        return parse_environment(reply, {unit.module: unit.file for unit in units})

    def worker(self, build: Build) -> Worker:
        """It starts on its first request."""
        return Worker(self.program, build, task_units(build))


def task_units(build: Build) -> list[Unit]:
    """What has been built of the code and specs. The tests and the hub are no part of what a solver imports."""
    manifest = build.task.manifest
    files = [file for file in manifest.lean_files if file not in (manifest.test, manifest.hub) and file in build.units]
    return [unit for unit in build.closure(build.units[file] for file in files) if unit.built]
