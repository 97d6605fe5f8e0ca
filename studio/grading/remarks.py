"""Notes on an implementation that its proofs say nothing about. They never change a status."""

from pathlib import Path

from studio.grading.confined_build import ConfinedBuild
from studio.grading.trusted import Trusted
from studio.lean.bindings import BoundApi
from studio.lean.session import task_units
from studio.lean.worker import RequestError, Worker, WorkerLostError
from studio.task.document import digest
from studio.task.model import Task

_TEST_SECONDS = 60
_PACE_SECONDS = 20
_SIZES = [*(2**power for power in range(3, 14)), *(4**power for power in range(8, 16))]
# In microseconds. The reference stops growing once it is measurably busy.
_BUSY, _TOO_SLOW_TO_COMPARE, _NOTICEABLE = 3_000, 25_000, 40_000
_FAR_SLOWER = 20


def failed_tests(copy: Task, trusted: Trusted, scratch: Path) -> list[str]:
    test = copy.manifest.test
    build = ConfinedBuild(copy, [test], trusted, scratch, _TEST_SECONDS).run(trusted.lean.job, "Running the tests")
    errors = build.units[test].errors if test in build.units else []
    if not errors or not trusted.lean.build(trusted.build.task, [test], "Running the tests").is_built(test):
        return []
    lines = sorted({error.line for error in errors})
    more = f" and {len(lines) - 1} more" if len(lines) > 1 else ""
    return [f"the implementation fails {test}, at line {lines[0]}{more}: {' '.join(errors[0].message.split())[:200]}"]


def slow_apis(build: ConfinedBuild, trusted: Trusted) -> list[str]:
    lean, remarks = trusted.lean, []
    harness = build.units[build.task.manifest.harness]
    with lean.worker(trusted.build) as reference, Worker(lean.program, build, [harness]) as submitted:
        for bound in trusted.apis:
            if not bound.field or not bound.module.impl or not _was_written(build.task, bound):
                continue
            times = _reference_times(trusted, reference, bound.field.projection)
            limits = {size: max(_NOTICEABLE, _FAR_SLOWER * time) for size, time in times.items()}
            try:
                size, time = _pace(trusted, submitted, bound.field.projection, limits)[-1]
                outcome = f"takes {time / 1000:.0f} ms" if time > limits[size] else ""
            except WorkerLostError as loss:
                size, outcome = loss.last_event, str(loss)
            except (RequestError, LookupError, TypeError, ValueError):
                continue
            if outcome and isinstance(size, int) and size in times:
                remarks.append(
                    f"`{bound.api.name}` is far slower than the reference as inputs grow: at size {size:,} it"
                    f" {outcome}, and the reference takes {times[size] / 1000:.2f} ms"
                )
    return remarks


def _was_written(copy: Task, bound: BoundApi) -> bool:
    file = bound.module.impl or ""
    slot = copy.markup(file).find("code", bound.api.name)
    return slot is not None and slot.body(copy.text(file)).strip() != "sorry"


def _reference_times(trusted: Trusted, worker: Worker, projection: str) -> dict[int, int]:
    lean = trusted.lean
    key = digest("pace", lean.program.identity, projection, *(unit.key for unit in task_units(trusted.build)))
    times = lean.cache.read(key)
    if times is None:
        times = _reference_pace(trusted, worker, projection, _SIZES)
        lean.cache.write(key, times)
    return {size: time for size, time in times if time <= _TOO_SLOW_TO_COMPARE}


def _reference_pace(trusted: Trusted, worker: Worker, projection: str, sizes: list[int]) -> list[list[int]]:
    try:
        return _pace(trusted, worker, projection, dict.fromkeys(sizes, _BUSY))
    except RequestError:
        return []
    except WorkerLostError as loss:
        smaller = [size for size in sizes[:-1] if size < (loss.last_event or 0)]
        return _reference_pace(trusted, worker, projection, smaller)


def _pace(trusted: Trusted, worker: Worker, projection: str, limits: dict[int, int]) -> list[list[int]]:
    if not limits:
        return []
    steps = list(limits.items())
    return list(worker.call(trusted.lean.job, "pace", seconds=_PACE_SECONDS, projection=projection, steps=steps))
