"""Compile the files of a submission, and have the judge check each."""

from collections.abc import Mapping, Sequence
from concurrent.futures import Executor, Future
from pathlib import Path

from studio.grading.confined_build import ConfinedBuild
from studio.grading.judge import Judge, ModuleCheck
from studio.grading.lookahead import build_ahead
from studio.grading.trusted import Trusted
from studio.task.model import Task

_ERRORS_KEPT = 20


class SubmissionChecker:
    def __init__(
        self, copy: Task, trusted: Trusted, judge: Judge, scratch: Path, pool: Executor, seconds: float
    ) -> None:
        self.errors: dict[str, None] = {}  # what Lean said, in order and without repeats
        self.strays: dict[str, str] = {}
        self._copy = copy
        self._trusted = trusted
        self._judge = judge
        self._scratch = scratch
        self._pool = pool
        self._seconds = seconds
        self._transcripts: dict[str, Future[Path | None]] = {}

    def compile(self, files: Sequence[str], label: str) -> ConfinedBuild:
        job = self._trusted.lean.job
        build = build_ahead(self._copy, files, self._trusted, self._scratch, self._seconds, label)
        errors = (error for unit in build.units.values() for error in unit.errors[:_ERRORS_KEPT])
        self.errors |= dict.fromkeys(map(str, errors))
        self.strays |= build.strays
        for unit in build.submitted:
            if unit.key not in self._transcripts:
                self._transcripts[unit.key] = self._pool.submit(build.transcribe, unit, job)
        return build

    def check_module(
        self, build: ConfinedBuild, file: str, claims: Mapping[str, Sequence[str]], *, is_code: bool = False
    ) -> ModuleCheck:
        if not build.is_built(file):
            return ModuleCheck(why_not_built(build, file))
        units = build.closure([build.units[file]])
        transcripts = []
        for unit in units:
            if not self._trusted.has_built(unit):
                transcript = self._transcripts[unit.key].result()
                if transcript is None:
                    return ModuleCheck(f"{unit.file}: what Lean made of it cannot be read")
                transcripts.append(transcript)
        return self._judge.check_module(units, transcripts, claims, is_code=is_code)


def why_not_built(build: ConfinedBuild, file: str) -> str:
    for unit in build.closure([build.units[file]]):
        if unit.errors:
            return str(unit.errors[0])[:600]
        if token := next(iter(unit.missing_packages), None):
            return f"{unit.file}:{token.line}: `{token.text}` is not available"
    return f"{file} was not built"
