"""Notes on an implementation that its proofs say nothing about. They never change a status."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

from studio.grading.confined_build import ConfinedBuild
from studio.grading.report import Grade, SpecGrade, Status
from studio.grading.trusted import Trusted
from studio.lean.bindings import BoundApi
from studio.lean.protocol import CountSteps, Done
from studio.lean.worker import Worker
from studio.task.model import Task

_TEST_SECONDS = 60
_SIZES = [*(2**power for power in range(3, 14)), *(4**power for power in range(8, 16))]
# In steps. Inputs grow until the reference is busy.
_BUSY, _NOTICEABLE = 40_000, 150_000
_FAR_SLOWER = 20


def is_about_code(spec: SpecGrade) -> bool:
    return spec.status is Status.PASSED and spec.attempts[0].filled


def remarked(graded: Grade, copy: Task, code: ConfinedBuild, trusted: Trusted, scratch: Path) -> Grade:
    with ThreadPoolExecutor(1) as pool:
        failed = pool.submit(failed_tests, copy, trusted, scratch)
        slow = slow_apis(code, trusted)
    remarks = [*failed.result(), *slow]
    specs = tuple(replace(spec, notes="; ".join(remarks)) if is_about_code(spec) else spec for spec in graded.specs)
    return replace(graded, specs=specs, notes=(*graded.notes, *remarks))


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
            known = lean.ask(reference, CountSteps(bound.field.projection, [(size, _BUSY) for size in _SIZES]))
            steps = {size: count for size, count in known.reply if count <= _BUSY} if isinstance(known, Done) else {}
            limits = {size: max(_NOTICEABLE, _FAR_SLOWER * count) for size, count in steps.items()}
            found = (
                submitted.ask(lean.job, CountSteps(bound.field.projection, list(limits.items()))) if limits else None
            )
            size, count = found.reply[-1] if isinstance(found, Done) and found.reply else (0, 0)
            if count > limits.get(size, count):
                remarks.append(
                    f"`{bound.api.name}` is far slower than the reference as inputs grow: at size {size:,} it"
                    f" takes over {limits[size]:,} steps, and the reference takes {steps[size]:,}"
                )
    return remarks


def _was_written(copy: Task, bound: BoundApi) -> bool:
    file = bound.module.impl or ""
    slot = copy.markup(file).find("code", bound.api.name)
    return slot is not None and slot.body(copy.text(file)).strip() != "sorry"
