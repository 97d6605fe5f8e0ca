"""Compile a task's modules into the cache, never into its folder.

`lean` is called directly, not through Lake: each module is cached by content, so the reference and both solver's copies
share what they have in common, and errors arrive as data.
"""

import errno
import json
import os
import shutil
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple
from weakref import WeakValueDictionary

from studio.errors import StudioError
from studio.lean import process
from studio.lean.build_plan import BuildPlan, Diagnostic, Unit
from studio.lean.cache import Cache
from studio.lean.job import Job
from studio.lean.reaper import scratch_folder
from studio.lean.toolchain import Toolchain
from studio.task.model import Task
from studio.task.saving import write_files
from studio.task.tokens import name_parts

MODULE_SECONDS = 600
OUTPUT_STEM = "module"
_MOST_ERRORS = 2000
_TURNS: WeakValueDictionary[Path, threading.Lock] = WeakValueDictionary()
_LEAST_FREE_BYTES = 2**16
_Error = tuple[int, int, str, tuple[int, int] | None]  # a diagnostic without its file


class _Compiled(NamedTuple):
    errors: list[_Error]
    outputs: dict[str, str]  # the digest of each file


class Build(BuildPlan):
    def __init__(self, task: Task, files: Iterable[str], toolchain: Toolchain, cache: Cache) -> None:
        super().__init__(task, (file for file in files if file in task.documents), toolchain)
        self.cache = cache

    @property
    def errors(self) -> list[Diagnostic]:
        return [error for unit in self.units.values() for error in unit.errors]

    def is_built(self, file: str | None) -> bool:
        return file in self.units and self.units[file].built

    def run(self, job: Job, label: str) -> "Build":
        """Build all that can be built. A module whose import failed is left unbuilt, with no errors of its own."""
        waiting = [unit for unit in self.units.values() if not unit.errors and not unit.missing_packages]
        running: set[Future[None]] = set()
        with ThreadPoolExecutor(job.parallelism) as pool:
            while True:
                for unit in list(waiting):
                    if all(map(self._can_be_imported, unit.imports)):
                        waiting = [other for other in waiting if other is not unit]
                        if not self._restore(unit):
                            running.add(pool.submit(self._compile_once, unit, job))
                if not running:
                    return self
                job.report(label, len(self.units) - len(waiting) - len(running), len(self.units))
                finished, running = wait(running, return_when=FIRST_COMPLETED)
                for future in finished:
                    future.result()

    def outputs(self, unit: Unit) -> Path:
        """The folder that holds a built unit's compiled files."""
        return self.cache.entry(unit.key)

    def spawn(self, command: Sequence[str | Path], env: Mapping[str, str], cwd: Path) -> process.Child:
        """Start a program that will load these modules, and so run their code."""
        return process.Child(command, env, cwd)

    @contextmanager
    def search_path(self, units: Iterable[Unit]) -> Iterator[list[Path]]:
        """A `LEAN_PATH` on which just these modules and their imports can be found."""
        with scratch_folder() as scratch:
            for unit in self.closure(units):
                link_outputs(self, unit, Path(scratch))
            yield [Path(scratch), *self.package_paths]

    def _can_be_imported(self, unit: Unit) -> bool:
        return unit.built

    def _restore(self, unit: Unit) -> bool:
        stored = self.cache.read(unit.key, _Compiled)
        if stored is None or not self.cache.has_files(unit.key, stored.outputs):
            return False
        unit.errors = [Diagnostic(unit.file, *error) for error in stored.errors]
        unit.built = not stored.errors
        return True

    def _compile_once(self, unit: Unit, job: Job) -> None:
        """The editor and a check often want the same module at the same moment."""
        turn = _TURNS.setdefault(self.cache.entry(unit.key), threading.Lock())
        while not turn.acquire(timeout=0.05):
            job.check_cancelled()
        try:
            if not self._restore(unit) and self._compile(unit, job) is process.Ending.CRASHED:
                self._compile(unit, job)
        except OSError as error:
            raise StudioError(f"{unit.file} cannot be built in {self.cache.root}: {error.strerror}") from error
        finally:
            turn.release()

    def _compile(self, unit: Unit, job: Job) -> process.Ending:
        errors: list[_Error] = []

        def on_line(line: str) -> None:
            # The file's own code may print anything.
            with suppress(ValueError, KeyError, TypeError, OverflowError, RecursionError):
                message = json.loads(line)
                if message["severity"] == "error" and len(errors) < _MOST_ERRORS:
                    start, end = (_place(message.get(key) or message["pos"]) for key in ("pos", "endPos"))
                    errors.append((*start, str(message["data"]).strip(), end if end > start else None))

        with scratch_folder() as scratch, self.search_path(unit.imports) as search_path:
            sources, outputs = Path(scratch, "sources"), Path(scratch, "outputs")
            files = {path: self.task.documents[path].clean_data for path in unit.data_files}
            write_files(sources, files | {unit.source: self.task.documents[unit.file].clean_data})
            outputs.mkdir()
            options = [*unit.arguments, *(f"-D{name}={value}" for name, value in unit.options)]
            arguments = ["--json", *options, "-o", str(outputs / f"{OUTPUT_STEM}.olean"), f"./{unit.source}"]
            outcome = self._run_lean(unit, arguments, sources, outputs, search_path, job, on_line)
            # On a full disk, Lean leaves a cut file without a word.
            if shutil.disk_usage(scratch).free < _LEAST_FREE_BYTES:
                raise StudioError(f"{unit.file} cannot be built in {scratch}: {os.strerror(errno.ENOSPC)}")
            stored = self.cache.store_files(unit.key, outputs) if outcome.ok and not errors else {}
        has_answered = outcome.ok or (errors and outcome.ending is process.Ending.EXITED)
        unit.interruption = None if has_answered else outcome.interruption
        if unit.interruption:
            errors.append((1, 0, f"Lean {outcome.ending.value} on this file. {outcome.errors[-400:]}".strip(), None))
        else:
            self.cache.write(unit.key, _Compiled(errors, stored))
        unit.errors = [Diagnostic(unit.file, *error) for error in errors]
        unit.built = not errors
        return outcome.ending

    def _run_lean(
        self,
        unit: Unit,
        arguments: Sequence[str],
        sources: Path,
        outputs: Path,
        search_path: Sequence[Path],
        job: Job,
        on_line: Callable[[str], None],
    ) -> process.Outcome:
        command = [str(self.toolchain.tool("lean")), "-i", str(outputs / f"{OUTPUT_STEM}.ilean"), *arguments]
        return self.spawn(command, self.toolchain.environment(search_path), sources).finish(
            job, MODULE_SECONDS, on_line
        )


def _place(position: Mapping[str, int]) -> tuple[int, int]:
    return int(position["line"]), int(position["column"])


def link_outputs(build: Build, unit: Unit, folder: Path, *, with_index: bool = False) -> None:
    """Make a built module importable from a folder."""
    stem = folder.joinpath(*name_parts(unit.module))
    stem.parent.mkdir(parents=True, exist_ok=True)
    for output in build.outputs(unit).glob(f"{OUTPUT_STEM}.*"):
        link = stem.with_name(stem.name + output.name.removeprefix(OUTPUT_STEM))
        link.unlink(missing_ok=True)
        # The language server ignores an index whose real path is elsewhere.
        if output.suffix != ".ilean":
            link.symlink_to(output)
        elif with_index:
            shutil.copyfile(output, link)
