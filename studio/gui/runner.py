"""Run slow work off the window's thread, one job at a time, and deliver its results on that thread."""

import gc
import logging
import sys
import threading
from collections.abc import Callable
from functools import cache, partial
from typing import Any, TypeVar

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtGui import QGuiApplication

from studio.errors import CancelledError, StudioError
from studio.lean.job import Job, Progress
from studio.lean.process import put_children_last

T = TypeVar("T")
_log = logging.getLogger(__name__)
_SWITCH_SECONDS = 0.0002
_COLLECTIONS_BEFORE_A_FULL_ONE = 20_000


@cache
def keep_window_responsive() -> None:
    """Jobs share the interpreter with the window, which needs it back at each call from Qt."""
    sys.setswitchinterval(_SWITCH_SECONDS)
    put_children_last()
    # A full collection stops every thread. So it passes over the libraries, and waits until the curator looks away.
    gc.freeze()
    gc.set_threshold(*gc.get_threshold()[:2], _COLLECTIONS_BEFORE_A_FULL_ONE)
    application = QGuiApplication.instance()
    if isinstance(application, QGuiApplication):
        application.applicationStateChanged.connect(_collect_if_inactive)


def _collect_if_inactive(state: Qt.ApplicationState) -> None:
    if state != Qt.ApplicationState.ApplicationActive:
        gc.collect()


class Runner(QObject):
    changed = Signal()
    failed = Signal(object)
    _posted = Signal(object)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.progress: Progress | None = None
        self._job: Job | None = None
        self._threads: list[threading.Thread] = []
        self._posted.connect(self._call, Qt.ConnectionType.QueuedConnection)

    @property
    def busy(self) -> bool:
        return self._job is not None

    def start(self, label: str, work: Callable[[Job], T], on_done: Callable[[T], object]) -> None:
        """A job that is still running is cancelled, and nothing more is heard from it."""
        self.cancel()
        job = self._job = Job(lambda progress: self.post(job, partial(self._show, progress)))
        self._threads = [thread for thread in self._threads if thread.is_alive()]
        self._threads.append(
            threading.Thread(target=self._run, args=(job, work, on_done, self._threads[-1:]), daemon=True)
        )
        self._threads[-1].start()
        self._show(Progress(label))

    def post(self, job: Job, action: Callable[[], object]) -> None:
        """From the job's thread: do this on the window's thread, unless the job is cancelled by then."""
        self._posted.emit(lambda: action() if job is self._job else None)

    def cancel(self) -> None:
        if self._job:
            self._job.cancel()
            self._job = None
            self._show(None)

    def shut_down(self) -> None:
        self.cancel()
        for thread in self._threads:
            thread.join()

    def _run(
        self, job: Job, work: Callable[[Job], T], on_done: Callable[[T], object], earlier: list[threading.Thread]
    ) -> None:
        for thread in earlier:
            thread.join()
        try:
            job.check_cancelled()
            self.post(job, partial(self._finish, on_done, work(job)))
        except CancelledError:
            pass
        except Exception as error:
            if not isinstance(error, StudioError | OSError):
                _log.exception("A bug in the studio stopped this job")
            self.post(job, partial(self._finish, self.failed.emit, error))

    def _call(self, action: Callable[[], object]) -> None:
        action()

    def _finish(self, deliver: Callable[[Any], object], outcome: object) -> None:
        self._job = None
        self._show(None)
        try:
            deliver(outcome)
        except StudioError as error:
            self.failed.emit(error)

    def _show(self, progress: Progress | None) -> None:
        self.progress = progress
        self.changed.emit()
