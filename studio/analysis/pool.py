"""Workers that are kept warm between requests, and between versions of a task that load the same modules."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

from studio.lean.worker import Worker


class WorkerPool:
    def __init__(self) -> None:
        self._idle: list[Worker] = []
        self._lock = threading.Lock()
        self._is_closed = False

    @contextmanager
    def lease(self, fresh: Worker) -> Iterator[Worker]:
        """Lend an idle worker that is like this one, or else this one. Workers of other versions are ended."""
        with self._lock:
            outdated = [worker for worker in self._idle if worker.identity != fresh.identity]
            self._idle = [worker for worker in self._idle if worker not in outdated]
            leased = self._idle.pop() if self._idle else fresh
        for worker in outdated:
            worker.close()
        try:
            yield leased
        finally:
            with self._lock:
                self._idle.append(leased)
            if self._is_closed:
                self.close()

    def close(self) -> None:
        """A worker that is on loan ends when it comes back."""
        with self._lock:
            self._is_closed = True
            while self._idle:
                self._idle.pop().close()
