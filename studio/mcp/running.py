"""Run a tool's work in a thread, with progress, cancellation and a time limit."""

import asyncio
import threading
from collections.abc import Callable, Hashable
from concurrent.futures import Future
from contextlib import suppress
from itertools import count
from math import inf
from pathlib import Path
from typing import Any, Generic, TypeVar

from mcp.server.mcpserver import Context

from studio.lean.job import Job, Progress
from studio.mcp.answers import Answer

A = TypeVar("A", bound=Answer)
T = TypeVar("T")
_PROGRESS_SECONDS = 0.25

# Takes a function that gives the answer so far, which is called only if the time runs out.
Publish = Callable[[Callable[[], A]], None]


class _Work(Generic[T]):
    def __init__(self, work: Callable[[Job, Callable[[Callable[[], T]], None]], T], scratch: Path | None) -> None:
        self.progress = Progress("Starting")
        self.so_far: Callable[[], T] | None = None
        self.job = Job(lambda progress: setattr(self, "progress", progress), confined_in=scratch)
        self.outcome: Future[T] = Future()
        threading.Thread(target=self._run, args=[work], daemon=True).start()

    def _run(self, work: Callable[[Job, Callable[[Callable[[], T]], None]], T]) -> None:
        try:
            self.outcome.set_result(work(self.job, lambda so_far: setattr(self, "so_far", so_far)))
        except Exception as error:
            self.outcome.set_exception(error)

    @property
    def doing(self) -> str:
        now = self.progress
        return f"{now.label} {now.done} of {now.total}" if now.total else now.label

    async def attend(self, context: Context, seconds: float) -> bool:
        """Report progress until the work ends, or the time runs out. Says whether it ended."""
        loop, ended = asyncio.get_running_loop(), asyncio.Event()
        self.outcome.add_done_callback(lambda _: loop.is_closed() or loop.call_soon_threadsafe(ended.set))
        deadline, told, steps = loop.time() + seconds, "", count(1)
        try:
            while not self.outcome.done() and (left := deadline - loop.time()) > 0:
                with suppress(TimeoutError):
                    await asyncio.wait_for(ended.wait(), min(left, _PROGRESS_SECONDS))
                if not self.outcome.done() and told != self.doing:
                    # The protocol wants a number that only grows, and each stage counts from nothing.
                    await context.report_progress(next(steps), message=(told := self.doing))
        except BaseException:
            self.job.cancel()
            raise
        return self.outcome.done()


class Runner:
    def __init__(self, scratch: Path | None) -> None:
        """With a `scratch` folder, Lean runs in the sandbox."""
        self._scratch = scratch
        # By task or source: work that outlasted its call, with what was asked.
        self._unfinished: dict[Path, tuple[Hashable, _Work[Any]]] = {}

    def close(self) -> None:
        for place in list(self._unfinished):
            self._resume(place, None)

    async def finish(self, context: Context, place: Path, work: Callable[[Job], T]) -> T:
        self._resume(place, None)
        running = _Work[T](lambda job, _: work(job), self._scratch)
        await running.attend(context, inf)
        return running.outcome.result()

    async def answer_within(
        self,
        context: Context,
        seconds: float,
        place: Path,
        question: Hashable,
        work: Callable[[Job, Publish[A]], A],
        nothing_yet: A,
    ) -> A:
        """When the time runs out, give what there is. The work goes on, and the same question joins it again."""
        running = self._resume(place, question) or _Work[A](work, self._scratch)
        if await running.attend(context, seconds):
            return running.outcome.result()
        self._resume(place, None)
        self._unfinished[place] = (question, running)
        advice = f"Still working ({running.doing}). Call this again with the same arguments to wait for the rest."
        so_far = running.so_far() if running.so_far else nothing_yet
        return so_far.model_copy(update={"partial": True, "next": advice})

    def _resume(self, place: Path, question: Hashable) -> _Work[Any] | None:
        """Take up the unfinished work on this question. Any other work on the same place stops."""
        asked, running = self._unfinished.pop(place, (None, None))
        if running and asked != question:
            running.job.cancel()
            return None
        return running
