"""What a second person does before signing off: see what changed, and close the open threads."""

from collections.abc import Sequence

from studio.checks.findings import Code, Finding
from studio.errors import InputError
from studio.lean.job import Job
from studio.operations.operation import Operation, instant
from studio.review.changes import TaskChanges
from studio.review.comparing import compare_versions
from studio.review.versions import earlier_version
from studio.task.model import Task
from studio.task.threads import Thread, answered, threads


def changes_since(task: Task, job: Job, since: str) -> TaskChanges:
    """`since` is a git revision, or the path of a release."""
    return compare_versions(earlier_version(task, since, job), task, job)


def threads_of(task: Task, findings: Sequence[Finding]) -> list[Thread]:
    places = {(finding.file, finding.line) for finding in findings if finding.code is Code.THREAD_OPEN}
    return [thread for thread in threads(task) if thread.is_open and (thread.file, thread.line) in places]


def find_threads(task: Task, name: str) -> list[Thread]:
    """The open threads on a subject, or the one at FILE:LINE."""
    open_threads = (thread for thread in threads(task) if thread.is_open)
    if found := [thread for thread in open_threads if name in (thread.subject, f"{thread.file}:{thread.line}")]:
        return found
    raise InputError(f"{task.id} has no open thread on `{name}`; `studio threads` lists them")


def _require_open(task: Task, chosen: Sequence[Thread]) -> None:
    if not all(thread.is_open and thread in threads(task) for thread in chosen):
        raise InputError("this thread is closed, or has changed")


DIFF = Operation("diff", "Review Changes", changes_since, runs_code=True)
ANSWER = Operation("answer", "Answer", instant(answered), require=_require_open)
