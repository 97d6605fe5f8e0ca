"""A build whose compiler and workers run in the sandbox."""

import tempfile
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from studio.lean.build import Build
from studio.lean.cache import Cache
from studio.lean.process import Child
from studio.lean.program import Program
from studio.lean.sandbox import Sandbox
from studio.task.model import Task


class SandboxedBuild(Build):
    """It shares the cache, where a module's output is only ever found by that module's own text."""

    def __init__(self, task: Task, files: Iterable[str], program: Program, cache: Cache, scratch: Path) -> None:
        super().__init__(task, files, program.toolchain, cache)
        self._program, self._scratch = program, scratch

    def spawn(self, command: Sequence[str | Path], env: Mapping[str, str], cwd: Path) -> Child:
        search_path = [Path(folder) for folder in env["LEAN_PATH"].split(":") if folder]
        modules = [self.outputs(unit) for unit in self.units.values() if unit.built]
        # The compiler writes beside its sources. A worker has nothing to write.
        writable = Path(tempfile.mkdtemp(dir=self._scratch)) if cwd == self._program.folder else cwd.parent
        readable = [self.toolchain.prefix, self._program.folder, *search_path, *modules]
        return Sandbox(writable, readable).spawn(command, env, cwd)
