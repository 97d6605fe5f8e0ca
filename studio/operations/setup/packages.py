"""Download and build the packages that a task requires."""

from studio.lean.job import Job
from studio.lean.lake import lakefile_of
from studio.lean.packages import Packages
from studio.lean.session import Lean
from studio.operations.operation import Operation
from studio.task.model import Task


def fetch_packages(task: Task, job: Job) -> tuple[str, ...]:
    """Returns their names."""
    toolchain = Lean.for_task(task, job).toolchain
    Packages(task, toolchain).fetch(job)
    return lakefile_of(task, toolchain).requires


FETCH_PACKAGES = Operation("packages", "Fetch Packages", fetch_packages, runs_code=True)
