"""Run jobs on the workers of a Dask scheduler. A job carries all that it needs, and its result is JSON."""

import json
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from importlib import import_module
from typing import Any

from studio import __version__
from studio.errors import StudioError
from studio.folders import cache_dir
from studio.lean.job import Job
from studio.task.document import digest
from studio.task.saving import write_atomically

Work = Callable[[Any, Job], Any]
_CONNECT_SECONDS = 15
_RETRIES = 2
_POLL_SECONDS = 0.1
_IN_FLIGHT_PER_THREAD = 2


def run_resumably(
    work: Work, parcels: Mapping[str, Callable[[], Any]], job: Job, scheduler: str | None
) -> Iterator[tuple[str, Any]]:
    """Run parcels on a cluster, by keys that stand for their content. Results are kept, so a stopped run resumes."""
    journal = cache_dir() / "unfinished" / digest(__version__, work.__name__)[:16]
    left = dict(parcels)
    for key in parcels:
        with suppress(OSError, ValueError):
            result = json.loads((journal / key).read_bytes())
            del left[key]
            yield key, result
    for key, result in (
        _on_cluster(work, left, job, scheduler)
        if scheduler and left
        else ((key, work(make(), job)) for key, make in left.items())
    ):
        with suppress(OSError):
            write_atomically(journal / key, json.dumps(result).encode())
        yield key, result
    for key in parcels:
        with suppress(OSError):
            (journal / key).unlink()


def _on_worker(version: str, work: Work, parcel: Any) -> tuple[Any, str]:
    """Do one parcel's work. A failure that another try would only repeat is given as its message."""
    if version != __version__:
        return None, f"a worker has studio {__version__}, and this is {version}"
    try:
        return work(parcel, Job(parallelism=1)), ""
    except StudioError as error:
        return None, f"on a worker: {error}"


def _on_cluster(
    work: Work, parcels: Mapping[str, Callable[[], Any]], job: Job, scheduler: str
) -> Iterator[tuple[str, Any]]:
    try:
        dask = import_module("distributed")
    except ImportError as error:
        raise StudioError("a scheduler needs Dask: pip install 'lean-task-studio[cluster]'") from error
    job.report(f"Connecting to {scheduler}")
    try:
        client = dask.Client(scheduler, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise StudioError(f"no Dask scheduler answers at {scheduler}") from error
    waiting, running = list(reversed(list(parcels))), dict[str, Any]()
    with client:
        while waiting or running:
            try:
                threads = sum(client.nthreads().values())
            except (OSError, RuntimeError) as error:
                raise StudioError(f"the scheduler at {scheduler} was lost; run this again to resume") from error
            while waiting and len(running) < threads * _IN_FLIGHT_PER_THREAD:
                key = waiting.pop()
                parcel = parcels[key]()
                running[key] = client.submit(_on_worker, __version__, work, parcel, retries=_RETRIES, pure=False)
            done = len(parcels) - len(waiting) - len(running)
            job.report("Running on the cluster" if threads else "Waiting for a worker", done, len(parcels))
            time.sleep(_POLL_SECONDS)
            for key in [key for key, future in running.items() if future.done()]:
                yield key, _result(running.pop(key))


def _result(future: Any) -> Any:
    try:
        result, problem = future.result()
    except Exception as error:
        raise StudioError(f"a job failed on every try: {error!r}; run this again to resume") from error
    if problem:
        raise StudioError(problem)
    return result
