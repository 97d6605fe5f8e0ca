"""The one queue in which all of Lean's work on a version of a task waits, most urgent first."""

import asyncio
import logging
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from enum import Enum
from typing import NamedTuple, TypeVar

from studio.analysis.pool import WorkerPool
from studio.checks.findings import Finding
from studio.checks.reference import interruption_finding
from studio.errors import CancelledError
from studio.lean import protocol
from studio.lean.build import Build
from studio.lean.job import Job
from studio.lean.process import Interrupted
from studio.lean.protocol import Answer, R, Request
from studio.lean.session import Lean
from studio.lean.worker import Worker, WorkerLostError

T = TypeVar("T")
_log = logging.getLogger(__name__)


class Priority(Enum):
    """Most urgent first, each with the words that show its progress."""

    DECLARATIONS = "Reading the declarations"
    TESTS = "Testing specs"
    KERNEL = "Checking proofs"
    FAULTS = "Looking for faults"
    COPIES = "Building the solver's copies"
    SOURCE = "Comparing with the source"
    MUTANTS = "Trying wrong implementations"
    PROOFS = "Proving specs"


_RANKS = {priority: rank for rank, priority in enumerate(Priority)}
_REQUESTS = {
    Priority.TESTS: (protocol.Cover, protocol.Sample, protocol.Refute),
    Priority.KERNEL: (protocol.CheckProof, protocol.Recheck),
    Priority.FAULTS: (protocol.ProveVacuous, protocol.ProveConflict, protocol.ProveInconsistent),
    Priority.MUTANTS: (protocol.Mutate, protocol.ProveTrivial, protocol.FindDeadClause, protocol.FindDefaults),
    Priority.PROOFS: (protocol.FindProof, protocol.ProveFromLemmas, protocol.Discover),
}
_SEARCHES = (Priority.TESTS, Priority.FAULTS, Priority.MUTANTS, Priority.PROOFS)
_OVER_BUDGET = Interrupted("the time budget ran out")


class _Waiting(NamedTuple):
    priority: Priority
    subject: str
    turn: asyncio.Future[None]


class Scheduler:
    """When its job is cancelled, what is waiting is dropped."""

    def __init__(self, lean: Lean, build: Build, pool: WorkerPool, focus: Callable[[], str | None]) -> None:
        """`focus` names the spec or API that the curator is looking at, whose work goes first."""
        self.lean = lean
        self.interruptions: list[Finding] = []
        self.ran_over_budget = False
        self._build, self._pool, self._focus = build, pool, focus
        self._whole_task = lean.worker(build).identity
        self._search = lean.job.part()
        self._waiting: list[_Waiting] = []
        self._free = lean.job.parallelism
        self._asked, self._done = Counter[Priority](), Counter[Priority]()

    def stop_searching_after(self, seconds: float) -> None:
        if seconds > 0:
            asyncio.get_running_loop().call_later(seconds, self._search.cancel)
        else:
            self._search.cancel()

    async def ask(self, request: Request[R], key: str | None = None, subject: str = "") -> Answer[R]:
        key = key or self._whole_task
        if stored := self.lean.stored_answer(request, key):
            return stored
        kinds = (priority for priority, requests in _REQUESTS.items() if isinstance(request, requests))
        priority = next(kinds, Priority.DECLARATIONS)
        lean = replace(self.lean, job=self._search) if priority in _SEARCHES else self.lean
        _log.debug("%s %s", type(request).__name__, subject)
        try:
            return await self.with_worker(priority, subject, lambda worker: lean.ask(worker, request, key))
        except CancelledError:
            self.lean.job.check_cancelled()
            self.ran_over_budget = True
            return _OVER_BUDGET

    async def with_worker(
        self, priority: Priority, subject: str, work: Callable[[Worker], T | Interrupted]
    ) -> T | Interrupted:
        def leasing(_: Job) -> T | Interrupted:
            with self._pool.lease(self.lean.worker(self._build)) as worker:
                try:
                    return work(worker)
                except WorkerLostError as error:
                    return error.interruption

        result = await self.run(priority, subject, leasing)
        if isinstance(result, Interrupted):
            self.interruptions.append(interruption_finding(subject, priority.value.lower(), result))
        return result

    async def run(self, priority: Priority, subject: str, work: Callable[[Job], T]) -> T:
        """Wait for a turn, and then do blocking work that runs one Lean process at a time."""
        loop, job = asyncio.get_running_loop(), self.lean.job
        self._waiting.append(waiting := _Waiting(priority, subject, loop.create_future()))
        self._asked[priority] += 1
        loop.call_soon(self._give_turns)
        await waiting.turn
        try:
            job.report(priority.value, self._done[priority], self._asked[priority])
            return await asyncio.to_thread(work, replace(job.part(), on_progress=lambda _: None, parallelism=1))
        finally:
            self._free += 1
            self._done[priority] += 1
            loop.call_soon(self._give_turns)

    def _give_turns(self) -> None:
        focus = self._focus()
        self._waiting.sort(key=lambda waiting: (waiting.subject != focus, _RANKS[waiting.priority]))
        while self._free and self._waiting:
            if not (turn := self._waiting.pop(0).turn).cancelled():
                self._free -= 1
                turn.set_result(None)
