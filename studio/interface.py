"""What programs are offered: a thin front on the operations. Import its names from `studio`."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from enum import StrEnum
from os import PathLike
from pathlib import Path
from typing import Literal, Self, TypeVar

from studio.analysis.options import CheckOptions, Effort
from studio.checks.report import Report
from studio.errors import StudioError
from studio.grading.report import Grade
from studio.lean.job import Job, Progress
from studio.operations.audit.grading import grade_submission
from studio.operations.author.fixes import FIX
from studio.operations.release.export import WRITE_SOLVER_COPY, export_release
from studio.operations.release.readiness import gather_policy
from studio.operations.session import TaskSession
from studio.operations.trying.specs import TRY_SPEC, TriedSpec
from studio.operations.validate.repairs import REPAIR, REPAIR_BEST, Wanted
from studio.repairs.search import Repair
from studio.task.manifest import Mode
from studio.task.reading import read_task
from studio.workspace.tasks import locate_one, locate_tasks

StrPath = str | PathLike[str]
OnProgress = Callable[[Progress], None]
E = TypeVar("E", bound=StrEnum)


class CuratedTask:
    """An open task. Each call sees its files as they are then, and Lean stays warm until `close`."""

    def __init__(self, folder: Path, on_progress: OnProgress | None = None) -> None:
        self._session, self._on_progress = TaskSession(folder), on_progress

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<CuratedTask {self.folder}>"

    def close(self) -> None:
        self._session.close()

    @property
    def folder(self) -> Path:
        return self._session.folder

    @property
    def id(self) -> str:
        return self._session.current().id

    def check(
        self,
        *,
        effort: Literal["standard", "deep"] = "standard",
        seed: int = 0,
        budget: float | None = None,
        quick: bool = False,
    ) -> Report:
        """As `studio check`. A fault of the task is a finding in the report, and no exception."""
        options = CheckOptions(quick, budget, seed, effort=_one_of(Effort, effort))
        with _job(self._on_progress) as job:
            return self._session.check(job, options)

    def try_spec(self, statement: str, *, helpers: str = "", prove: bool = False) -> TriedSpec:
        """Test a proposition over `impl`, and see which survivors it kills. Nothing is saved."""
        with _job(self._on_progress) as job:
            return self._session.run(job, TRY_SPEC, statement, self._session.analysis, helpers, proves=prove)

    def fix(self) -> list[str]:
        """Apply and save the fixes that need no judgement. Returns their titles."""
        with _job(self._on_progress) as job:
            fixes = self._session.run(job, FIX)
        self._session.save(fixes.edit)
        return list(fixes.done)

    def repairs(self, *, code: str | None = None, subject: str | None = None) -> list[Repair]:
        """Find checked repairs, the best of each finding first. Nothing is saved."""
        with _job(self._on_progress) as job:
            return self._session.run(job, REPAIR, Wanted.named(code, subject))

    def apply(self, repair: Repair) -> None:
        """Save a repair. It is refused if a file that it edits has changed since it was found."""
        self._session.save(repair.edit)

    def repair(self, *, code: str | None = None, subject: str | None = None) -> list[Repair]:
        """Save the best repair of each finding that has one, as `studio repair --apply best`. Returns them."""
        with _job(self._on_progress) as job:
            applied = self._session.run(job, REPAIR_BEST, Wanted.named(code, subject))
        self._session.save(applied.edit)
        return list(applied.repairs)

    def render(self, out: StrPath, *, mode: Literal["proof", "codeproof"]) -> None:
        """Write the solver's copy to a new or empty folder."""
        self._session.run(Job(), WRITE_SOLVER_COPY, _one_of(Mode, mode), Path(out))

    def grade(self, submission: StrPath, *, mode: Literal["proof", "codeproof"], out: StrPath | None = None) -> Grade:
        """Grade an edited solver's copy or an `artifact.json`. `out` gets the reports."""
        with _job(self._on_progress) as job:
            task, folder = self._session.current(), None if out is None else Path(out)
            return grade_submission(task, Path(submission), _one_of(Mode, mode), job, folder)

    def export(self, out: StrPath, *, version: str, require: Iterable[str] = ()) -> None:
        """Write a release of this task alone."""
        export([self.folder], out, version=version, require=require, on_progress=self._on_progress)


def open_task(task: StrPath, *, workspace: StrPath = ".", on_progress: OnProgress | None = None) -> CuratedTask:
    """Open a task by its folder, or by its id in a workspace. `on_progress` may be called from any thread."""
    return CuratedTask(locate_one(Path(task), Path(workspace)), on_progress)


def find_tasks(path: StrPath) -> list[Path]:
    """The folders of the tasks at or below a path."""
    return locate_tasks([Path(path)])


def export(
    paths: StrPath | Iterable[StrPath],
    out: StrPath,
    *,
    version: str,
    require: Iterable[str] = (),
    since: StrPath | None = None,
    on_progress: OnProgress | None = None,
) -> None:
    """As `studio export`. Raises `ExportRefusedError`, and writes nothing, if a finding or the policy blocks it."""
    places = [Path(paths)] if isinstance(paths, str | PathLike) else list(map(Path, paths))
    tasks = [read_task(folder) for folder in locate_tasks(places)]
    policy = gather_policy(places, [require] if isinstance(require, str) else require)
    with _job(on_progress) as job:
        export_release(tasks, version, Path(out), job, policy=policy, since=None if since is None else Path(since))


@contextmanager
def _job(on_progress: OnProgress | None) -> Iterator[Job]:
    job = Job(on_progress) if on_progress else Job()
    try:
        yield job
    finally:
        job.cancel()  # after Ctrl+C, Lean would work on


def _one_of(choices: type[E], given: str) -> E:
    try:
        return choices(given)
    except ValueError:
        raise StudioError(f"there is no {choices.__name__.lower()} `{given}`; there are {', '.join(choices)}") from None
