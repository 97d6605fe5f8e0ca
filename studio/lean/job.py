"""What a long job shares with whoever started it: progress, a way to cancel, and a limit on parallel work."""

import os
import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from studio.errors import CancelledError


@dataclass(frozen=True)
class Progress:
    label: str
    done: int = 0
    total: int = 0  # 0 when it is not known


def default_parallelism() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min(cores, 8)


@dataclass(frozen=True)
class Job:
    """The callback may be called from any thread."""

    on_progress: Callable[[Progress], None] = lambda _: None
    parallelism: int = field(default_factory=default_parallelism)
    _cancelled: threading.Event = field(default_factory=threading.Event)
    _whole: "Job | None" = None
    # If the task holds text that nobody has vouched for: a scratch folder, so that Lean runs in the sandbox.
    confined_in: Path | None = None

    def cancel(self) -> None:
        self._cancelled.set()

    def part(self) -> "Job":
        """A job that is cancelled with this one, and can be cancelled by itself."""
        return Job(self.on_progress, self.parallelism, _whole=self, confined_in=self.confined_in)

    def check_cancelled(self) -> None:
        if self._whole:
            self._whole.check_cancelled()
        if self._cancelled.is_set():
            raise CancelledError

    def report(self, label: str, done: int = 0, total: int = 0) -> None:
        self.check_cancelled()
        self.on_progress(Progress(label, done, total))
