"""The analysis of one task, which outlives its edits."""

import asyncio
import threading
from collections.abc import Awaitable, Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import replace
from typing import Self, TypeVar

from studio.analysis.options import CheckOptions
from studio.analysis.pool import WorkerPool
from studio.analysis.preview import SpecPreview
from studio.analysis.queries import Queries
from studio.analysis.report_builder import ReportBuilder
from studio.analysis.scheduler import Priority, Scheduler
from studio.analysis.standing import StandingResults
from studio.analysis.topics import Topics, check_by_text, check_without_lean, leave_unchecked
from studio.checks.elaborated import ElaboratedTask
from studio.checks.findings import Code, Finding
from studio.checks.reference import check_reference, missing_targets
from studio.checks.report import Report
from studio.checks.solver_view import check_solver_view
from studio.errors import InputError, StudioError
from studio.lean.cache import Cache
from studio.lean.environment import Environment
from studio.lean.job import Job
from studio.lean.lake import LakeError, lakefile_of
from studio.lean.managed import LeanUnavailableError
from studio.lean.process import Interrupted
from studio.lean.protocol import Describe, Done, Refused
from studio.lean.session import Lean, environment_of
from studio.lean.worker import reply_of
from studio.task.manifest import Mode
from studio.task.model import TOOLCHAIN, Task
from studio.task.render import graded_copy
from studio.task.skeletons import with_guards_released

T = TypeVar("T")
_NOTHING_ELABORATED = Environment({}, None, "the task could not be loaded")
_BUILDING = "Building the reference"


class TaskAnalysis:
    """It keeps workers warm, and remembers which results an edit leaves standing.

    One thread at a time may `preview` and `prepare_for_edits`. Any thread may do the rest; checks take turns.
    """

    def __init__(self) -> None:
        self.focus: str | None = None  # the spec or API that the curator is looking at
        self.is_repeatable = False  # whether nothing was lost or missing in the last check
        self._pool = WorkerPool()
        self._preview = SpecPreview()
        self._standing = StandingResults()
        self._checking = threading.Lock()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._pool.close()
        self._preview.close()

    def current(self, task: Task) -> Report | None:
        """What is known of this version of the task, at once. `Report.stale` has what an edit may have changed."""
        return self._standing.report_for(task)

    def remember(self, task: Task, report: Report) -> None:
        """Start from a report that was stored, of this or an earlier version."""
        self._standing.start_from(task, report)

    def follow(self, task: Task, job: Job, options: CheckOptions, on_change: Callable[[], None]) -> Report:
        """Check a task that is being edited, and call `on_change` whenever `current` has more to say."""

        def take(builder: ReportBuilder) -> None:
            self._standing.take(builder, options.effort)
            on_change()

        with self._checking:
            return self._check(task, job, options, take)

    def preview(self, task: Task, job: Job) -> bool:
        """Give the spec that was edited a first verdict, without building anything. Says whether there was one."""
        edited = self._standing.edited_spec(task, self.focus)
        if result := edited and self._preview.result(task, edited, job):
            self._standing.take_preview(task, result)
        return bool(result)

    def prepare_for_edits(self, task: Task, job: Job) -> None:
        """Start the worker that gives an edited spec its first verdict."""
        specs = sorted(task.manifest.specs, key=lambda listed: listed[1].name != self.focus)
        with suppress(InputError):
            if specs and (file := specs[0][0].spec):
                self._preview.warm_up(task, file, job)

    def check(
        self, task: Task, job: Job, options: CheckOptions, on_update: Callable[[Report], None] | None = None
    ) -> Report:
        """Answer every query. `on_update` gets the report so far whenever there is more to it."""
        with self._checking:
            return self._check(task, job, options, lambda builder: on_update(builder.report()) if on_update else None)

    def ask(
        self,
        task: Task,
        job: Job,
        question: Callable[[Queries], Awaitable[T]],
        seed: int = 0,
        *,
        may_lose_work: bool = False,
    ) -> T:
        """Answer some of the queries about a task, without checking all of it.

        A request that is interrupted is an error, unless the question is a search that `may_lose_work`.
        """

        async def answer(job: Job) -> T:
            lean = Lean.for_task(task, job).for_workers()
            build = await asyncio.to_thread(lean.build, task, task.manifest.lean_files, _BUILDING)
            scheduler = Scheduler(lean, build, self._pool, lambda: None)
            environment = environment_of(build, reply_of(await scheduler.ask(Describe())))
            elaborated = ElaboratedTask(build, environment, scheduler.ask)
            result = await question(Queries(elaborated, CheckOptions(seed=seed), lambda _: None))
            for finding in () if may_lose_work else scheduler.interruptions:
                raise StudioError(finding.message.partition(", so ")[0] + "; try again")
            return result

        return _run(job, answer)

    def _check(self, task: Task, job: Job, options: CheckOptions, publish: Callable[[ReportBuilder], None]) -> Report:
        builder = ReportBuilder(task, _coalesced(publish))
        self.is_repeatable = False
        if options.preview:
            builder.record(options.preview)
        if not check_without_lean(builder):
            builder.header = replace(builder.header, complete=True)
        elif options.quick:
            builder.is_quick = True
            message = "a quick check starts no Lean: the build, the solver's view and the specs were not checked"
            builder.put(
                "quick", [*check_by_text(task, _NOTHING_ELABORATED, []), Finding(Code.CHECK_INCOMPLETE, "", message)]
            )
            leave_unchecked(builder, "this was a quick check")
        else:
            try:
                _run(job, lambda job: self._check_with_lean(builder, job, options))
            except LakeError as error:
                builder.put("lake", [Finding(Code.BUILD_FAILED, error.file or "", error.cause, error.file, error.line)])
                leave_unchecked(builder, "Lake cannot load the project")
            except LeanUnavailableError as error:
                message = f"the build, the solver's view and the specs were not checked: {error}"
                builder.put("lean", [Finding(Code.LEAN_UNAVAILABLE, "", message)])
                builder.header = replace(builder.header, lean=None)
                leave_unchecked(builder, "there is no usable Lean")
        builder.is_finished = True
        publish(builder)
        return builder.report()

    async def _check_with_lean(self, builder: ReportBuilder, job: Job, options: CheckOptions) -> None:
        task, files = with_guards_released(builder.task), builder.task.manifest.lean_files
        lean = Lean.for_task(task, job, Cache(fresh_keys=None if options.use_cache else set()))
        builder.header = replace(builder.header, lean=lean.toolchain.version)
        await asyncio.to_thread(lean.provide_packages, task)
        whole = [*files, *lakefile_of(task, lean.toolchain).default_files(task.files)]
        builder.put("lake", missing_targets(task, whole))
        # Nothing waits for the hub, so it is built while the first worker starts.
        with _building_copy_meanwhile(lean, task):
            first = [file for file in files if file != task.manifest.hub]
            build = await asyncio.to_thread(lean.build, task, first, _BUILDING)
        builder.put("build", check_reference(build))
        workers = await asyncio.to_thread(lean.for_workers)
        builder.put("lean", _version_remarks(task, lean, workers))
        loaded = build if workers is lean else await asyncio.to_thread(workers.build, task, files, _BUILDING)
        scheduler = Scheduler(workers, loaded, self._pool, lambda: self.focus)
        described, build = await asyncio.gather(
            scheduler.ask(Describe()),
            scheduler.run(Priority.DECLARATIONS, "", lambda job: replace(lean, job=job).build(task, whole, _BUILDING)),
        )
        builder.put("build", check_reference(build))
        environment = environment_of(loaded, described.reply) if isinstance(described, Done) else _NOTHING_ELABORATED
        if isinstance(described, Refused) or (isinstance(described, Interrupted) and not described.ending):
            cause = described.message if isinstance(described, Refused) else described.cause
            hub, message = task.manifest.hub, f"the listed files cannot be loaded together: {cause}"
            builder.put("loading", [Finding(Code.BUILD_FAILED, hub, message, hub, 1)])
            scheduler.interruptions.clear()
        if isinstance(described, Done):
            builder.elaborated = ElaboratedTask(loaded, environment, scheduler.ask)
            if options.budget_seconds is not None:
                scheduler.stop_searching_after(options.budget_seconds)

            def solver_copy(job: Job, mode: Mode) -> list[Finding]:
                return list(check_solver_view(replace(lean, job=job), build, environment, mode))

            await Topics(Queries(builder.elaborated, options, builder.record), scheduler, builder, options).check_all(
                solver_copy
            )
        else:
            leave_unchecked(builder, "the task could not be loaded")
        over_budget = Finding(Code.CHECK_INCOMPLETE, "", "the time budget ran out, so some searches were cut short")
        builder.put("lost work", [*scheduler.interruptions, over_budget if scheduler.ran_over_budget else None])
        builder.header = replace(builder.header, complete=not scheduler.ran_over_budget)
        passing = (Code.CHECK_CLOCK, Code.CHECK_INTERRUPTED, Code.LEAN_UNAVAILABLE)
        self.is_repeatable = (
            isinstance(described, Done)
            and workers is lean
            and builder.header.complete
            and not any(map(builder.has, passing))
        )
        lean.cache.prune()


def ask_about(
    task: Task, job: Job, question: Callable[[Queries], Awaitable[T]], seed: int = 0, *, may_lose_work: bool = False
) -> T:
    """Answer some of the queries about a task that is not open."""
    with TaskAnalysis() as analysis:
        return analysis.ask(task, job, question, seed, may_lose_work=may_lose_work)


@contextmanager
def _building_copy_meanwhile(lean: Lean, task: Task) -> Iterator[None]:
    """A task's modules mostly form one chain, which leaves a core free to start on the codeproof copy's."""
    job = replace(lean.job.part(), on_progress=lambda _: None, parallelism=1)

    def build() -> None:
        with suppress(StudioError):  # the check of that copy will meet it again
            replace(lean, job=job).build(graded_copy(task, Mode.CODEPROOF), [task.manifest.harness], "")

    with ThreadPoolExecutor(1) as thread:
        if lean.job.parallelism > 1 and Mode.CODEPROOF in task.manifest.modes:
            thread.submit(build)
        try:
            yield
        finally:
            job.cancel()


def _run(job: Job, work: Callable[[Job], Awaitable[T]]) -> T:
    part = job.part()

    async def main() -> T:
        loop = asyncio.get_running_loop()
        loop.set_default_executor(ThreadPoolExecutor(job.parallelism))
        # A failure reaches every query that waits on it. It is raised once, and the rest would only repeat it.
        loop.set_exception_handler(lambda *_: None)
        try:
            return await work(part)
        finally:
            part.cancel()  # after a failure, the loop would wait for whatever is still running

    # In a thread of its own, since the caller's may have a loop already, as in a notebook.
    with ThreadPoolExecutor(1) as thread:
        try:
            return thread.submit(asyncio.run, main()).result()
        finally:
            part.cancel()


def _coalesced(publish: Callable[[ReportBuilder], None]) -> Callable[[ReportBuilder], None]:
    """Publish once for all the changes that come without a wait between them, as answers from the cache do."""
    is_due = False

    def flush(builder: ReportBuilder) -> None:
        nonlocal is_due
        is_due = False
        publish(builder)

    def on_change(builder: ReportBuilder) -> None:
        nonlocal is_due
        with suppress(RuntimeError):  # before Lean's part of the check, there is no loop
            if not is_due:
                asyncio.get_running_loop().call_later(0.01, flush, builder)
                is_due = True

    return on_change


def _version_remarks(task: Task, lean: Lean, workers: Lean) -> list[Finding]:
    used, other, remarks = lean.toolchain.version, workers.toolchain.version, []
    if used != task.pinned_lean:
        message = f"checked on Lean {used}; the task pins {task.pinned_lean}, which elan does not have here"
        remarks.append(Finding(Code.LEAN_VERSION, used, message, TOOLCHAIN, 1))
    if workers is not lean:
        message = f"the studio's programs do not compile under Lean {used}, so the specs were examined on {other}"
        remarks.append(Finding(Code.LEAN_VERSION, other, message, TOOLCHAIN, 1))
    return remarks
