"""Compile a submission's modules without waiting for the frozen ones that they import.

The bundle and the specs often compile to the very bytes that they have in the task, whatever the solver's code is.
So their importers start on the task's bytes, and their work counts only if the guess proves right.
"""

from collections.abc import Iterable, Sequence
from pathlib import Path

from studio.errors import CancelledError
from studio.grading.confined_build import ConfinedBuild
from studio.grading.trusted import Trusted
from studio.lean.build_plan import Unit
from studio.lean.cache import file_digest
from studio.lean.job import Job
from studio.task.model import Task


def build_ahead(
    task: Task, files: Sequence[str], trusted: Trusted, scratch: Path, seconds: float, label: str
) -> ConfinedBuild:
    job, build = trusted.lean.job, _GuessingBuild(task, files, trusted, scratch, seconds)
    try:
        build.run(job.part(), label)
    except CancelledError:
        job.check_cancelled()
    if not build.has_guessed_wrong:
        return build
    build.forget_guesswork()
    plain = ConfinedBuild(task, files, trusted, scratch, seconds)
    plain.run(job, label)
    return plain


class _GuessingBuild(ConfinedBuild):
    def __init__(self, task: Task, files: Iterable[str], trusted: Trusted, scratch: Path, seconds: float) -> None:
        super().__init__(task, files, trusted, scratch, seconds)
        self._confirmed: set[str] = set()
        with_code = {task.manifest.harness, *task.manifest.impl_files}
        self._guesses = {
            file: trusted.build.outputs(trusted.build.units[file])
            for file, unit in self.units.items()
            if file not in with_code
            and not unit.errors
            and trusted.build.is_built(file)
            and trusted.build.task.text(file) == task.text(file)
            and not self._restore(unit)
        }

    @property
    def has_guessed_wrong(self) -> bool:
        return any(self._is_in_doubt(unit) and self._can_be_imported(unit) for unit in self.units.values())

    def outputs(self, unit: Unit) -> Path:
        return self._guesses.get(unit.file) or super().outputs(unit)

    def forget_guesswork(self) -> None:
        for unit in self.units.values():
            if any(map(self._is_in_doubt, self.closure(unit.imports))):
                self.cache.forget(unit.key)

    def _is_in_doubt(self, unit: Unit) -> bool:
        return unit.file in self._guesses and unit.file not in self._confirmed

    def _can_be_imported(self, unit: Unit) -> bool:
        return unit.built or (unit.file in self._guesses and all(map(self._can_be_imported, unit.imports)))

    def _compile_once(self, unit: Unit, job: Job) -> None:
        super()._compile_once(unit, job)
        if (guess := self._guesses.get(unit.file)) is None:
            return
        if unit.built and _compiled_files(super().outputs(unit)) == _compiled_files(guess):
            self._confirmed.add(unit.file)
        else:
            job.cancel()


def _compiled_files(folder: Path) -> dict[str, str]:
    """Without the editor's index, which a submission does not get."""
    return {file.name: file_digest(file) for file in folder.iterdir() if file.suffix != ".ilean"}
