"""Where evidence is gathered: warm workers, the time budget, and answers cached by what they rest on."""

import json
import logging
import math
import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any, Self, TypeVar

from studio.lean.build import Build
from studio.lean.session import Lean
from studio.lean.worker import RequestError, Worker, WorkerLostError
from studio.task.document import digest

_log = logging.getLogger(__name__)
T = TypeVar("T")
R = TypeVar("R")


@dataclass(frozen=True)
class Answer:
    """A result, or why there is none."""

    result: Any = None
    refusal: str | None = None  # Lean could not do it
    loss: str | None = None  # the worker died or was stopped
    last_event: Any = None
    stuck_on: Any = None
    over_budget: bool = False


class Lab:
    def __init__(self, lean: Lean, build: Build, budget_seconds: float | None = None) -> None:
        self.lean = lean
        self.build = build
        self.task = build.task
        self.ran_over_budget = False
        self._budget_left = math.inf if budget_seconds is None else budget_seconds
        self._deadline = math.inf
        self._idle: list[Worker] = []
        self._lock = threading.Lock()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for worker in self._idle:
            worker.close()

    def with_worker(self, use: Callable[[Worker], R]) -> R:
        with self._lock:
            worker = self._idle.pop() if self._idle else self.lean.worker(self.build)
        try:
            return use(worker)
        finally:
            with self._lock:
                self._idle.append(worker)

    def each(self, label: str, items: Sequence[T], work: Callable[[T], R]) -> list[R]:
        """Work through items on all workers. Only time spent here counts against the budget."""
        done = 0

        def tracked(item: T) -> R:
            nonlocal done
            self.lean.job.report(label, done, len(items))
            result = work(item)
            done += 1
            return result

        self._deadline = time.monotonic() + self._budget_left
        try:
            with ThreadPoolExecutor(self.lean.job.parallelism) as pool:
                return list(pool.map(tracked, items))
        finally:
            self._budget_left, self._deadline = self._deadline - time.monotonic(), math.inf

    def ask(self, method: str, rests_on: str, *, seconds: float, prelude: str = "", **parameters: Any) -> Answer:
        """`rests_on` must change whenever something that the answer depends on does, other than the request itself.

        `prelude` is Lean text that the worker elaborates first.
        """
        key = digest(self.lean.program.identity, method, rests_on, prelude, json.dumps(parameters, sort_keys=True))
        if stored := self.lean.cache.read(key):
            return Answer(**stored)

        def call(worker: Worker) -> Any:
            if prelude:
                worker.extend(self.lean.job, prelude, seconds=seconds)
            return worker.call(
                self.lean.job, method, seconds=min(seconds, self._deadline - time.monotonic()), **parameters
            )

        answer, started = Answer(over_budget=True), time.monotonic()
        try:
            if time.monotonic() < self._deadline:
                answer = Answer(self.with_worker(call))
        except RequestError as error:
            answer = Answer(refusal=str(error))
        except WorkerLostError as error:
            over_budget = time.monotonic() >= self._deadline
            answer = Answer(
                loss=str(error), last_event=error.last_event, stuck_on=error.stuck_on, over_budget=over_budget
            )
        _log.debug(
            "%s %s: %.2f s %s", method, parameters.get("spec", ""), time.monotonic() - started, answer.loss or ""
        )
        if answer.over_budget:
            self.ran_over_budget = True
        else:
            self.lean.cache.write(key, vars(answer))
        return answer
