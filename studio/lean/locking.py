"""One process at a time installs or compiles a shared thing; the others wait, and can be cancelled meanwhile."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from studio.lean.job import Job


@contextmanager
def exclusive(target: Path, job: Job, waiting_label: str) -> Iterator[None]:
    lock = FileLock(target.with_name(target.name + ".lock"))
    while not lock.is_locked:
        with suppress(Timeout):
            lock.acquire(timeout=0.2)
            break
        job.report(waiting_label)
    try:
        yield
    finally:
        lock.release()
