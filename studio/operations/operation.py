"""How to declare a thing that a curator can do to a task, once for every front."""

from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass
from enum import Enum, auto
from typing import Any, Concatenate, Generic, ParamSpec, TypeVar

from studio.errors import InputError
from studio.lean.job import Job
from studio.task.model import Task
from studio.workspace.open_task import OpenTask

P = ParamSpec("P")
R_co = TypeVar("R_co", covariant=True)


class NothingToDoError(InputError):
    """The task is already as the operation would leave it."""


class Needs(Enum):
    FILES = auto()
    MANIFEST = auto()
    REPORT = auto()  # in which its subject is not stale


@dataclass(frozen=True)
class Operation(Generic[P, R_co]):
    """The arguments and the result are those of `work`. It changes the task only by returning an edit."""

    name: str
    title: str
    work: Callable[Concatenate[Task, Job, P], R_co]
    _: KW_ONLY
    runs_code: bool = False  # the task's or its source's, so the folder must be trusted
    is_slow: bool = False  # though it runs none of that code
    needs: Needs = Needs.MANIFEST
    # Raises if the operation does not apply to its subject, which is its first argument.
    require: Callable[[Task, Any], object] = lambda task, subject: None

    def refusal(self, opened: OpenTask, subject: object = None) -> InputError | None:
        """Say why the operation is not available, if it is not. This is quick, and starts no Lean."""
        try:
            if self.needs is not Needs.FILES:
                _ = opened.task.manifest  # raises if it is not valid
            subjects = subject if isinstance(subject, list) else [subject]
            if self.needs is Needs.REPORT and (opened.report is None or any(map(opened.report.is_stale, subjects))):
                raise InputError("the task has changed since it was checked; check it again")
            self.require(opened.task, subject)
        except InputError as error:
            return error
        return None

    def prepare(self, opened: OpenTask, /, *args: P.args, **kwargs: P.kwargs) -> Callable[[Job], R_co]:
        """Bind the work to the task as it is now, so that any thread may run it. Raises the refusal, if any."""
        if refusal := self.refusal(opened, *args[:1]):
            raise refusal
        task = opened.task
        return lambda job: self.work(task, job, *args, **kwargs)


def instant(work: Callable[Concatenate[Task, P], R_co]) -> Callable[Concatenate[Task, Job, P], R_co]:
    """Adapt work that needs no job."""
    return lambda task, _, /, *args, **kwargs: work(task, *args, **kwargs)
