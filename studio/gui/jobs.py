"""Run slow work off the window's thread, and deliver its results on that thread."""

import gc
import logging
import sys
import threading
from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum, auto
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
    """Make jobs yield the interpreter often: the window needs it back at each call from Qt."""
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


class Lane(Enum):
    """A lane runs one job at a time, and a new job supersedes the one before. Lanes run side by side."""

    OPERATION = auto()
    SET_UP = auto()  # apart from CHECK, so that typing does not restart a download
    CHECK = auto()
    PREVIEW = auto()
    DEEP_CHECK = auto()
    IMPORT = auto()
    RECHECK = auto()
    SUGGESTIONS = auto()
    REPAIRS = auto()
    DIFF = auto()
    SOURCE = auto()
    PLAYGROUND = auto()
    SIGNATURES = auto()
    LANGUAGE = auto()
    TRIAL = auto()
    INBOX = auto()
    FINDING = auto()
    SCORES = auto()
    LEMMAS = auto()
    READINESS = auto()
    TASK_LIST = auto()
    RECOVERY = auto()


_SEARCHES = (Lane.REPAIRS, Lane.DIFF)
# The status bar shows the first of these that is busy, and Cancel stops them all.
SHOWN = (Lane.OPERATION, Lane.SET_UP, *_SEARCHES, Lane.CHECK, Lane.IMPORT, Lane.RECHECK, Lane.SUGGESTIONS, Lane.SOURCE)
_CHECKS = (Lane.CHECK, Lane.PREVIEW, Lane.DEEP_CHECK)
_OF_PANES = (*_SEARCHES, Lane.SUGGESTIONS, Lane.SOURCE, Lane.PLAYGROUND, Lane.SIGNATURES)
OF_OPEN_TASK = (Lane.RECOVERY, Lane.OPERATION, Lane.SET_UP, *_CHECKS, *_OF_PANES, Lane.LANGUAGE)


@dataclass
class _Running:
    job: Job
    progress: Progress
    on_failure: Callable[[Exception], object]
    on_cancel: Callable[[], object] | None


class JobQueue(QObject):
    failed = Signal(object)  # of a job that does not show its own failure
    _changed = Signal(object)
    _posted = Signal(object)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._running: dict[Lane, _Running] = {}
        self._threads: dict[Lane, threading.Thread] = {}  # the last of each lane, which waits for the one before
        self._posted.connect(self._call, Qt.ConnectionType.QueuedConnection)

    def is_busy(self, *lanes: Lane) -> bool:
        return self.progress(*lanes) is not None

    def progress(self, *lanes: Lane) -> Progress | None:
        return next((self._running[lane].progress for lane in lanes if lane in self._running), None)

    def watch(self, action: Callable[[], object], *lanes: Lane) -> None:
        """Call `action` whenever a job of these lanes starts, makes progress or ends."""
        self._changed.connect(lambda lane: action() if lane in lanes else None)

    def start(
        self,
        lane: Lane,
        label: str,
        work: Callable[[Job], T],
        on_done: Callable[[T], object],
        on_failure: Callable[[Exception], object] | None = None,
        on_cancel: Callable[[], object] | None = None,
    ) -> None:
        """Start a job. Nothing more is heard from the lane's earlier one. `on_cancel` answers the curator's Cancel."""
        self.cancel(lane)
        job = Job(lambda progress: self.post(lane, job, partial(self._show, lane, progress)))
        self._running[lane] = _Running(job, Progress(label), on_failure or self.failed.emit, on_cancel)
        arguments = (lane, job, work, on_done, self._threads.get(lane))
        self._threads[lane] = threading.Thread(target=self._run, args=arguments, daemon=True)
        self._threads[lane].start()
        self._changed.emit(lane)

    def post(self, lane: Lane, job: Job, action: Callable[[], object]) -> None:
        """From the job's thread: do this on the window's thread, unless the job is cancelled by then."""
        self._posted.emit(lambda: action() if lane in self._running and self._running[lane].job is job else None)

    def cancel(self, *lanes: Lane) -> None:
        for lane in lanes:
            if running := self._running.pop(lane, None):
                running.job.cancel()
                self._changed.emit(lane)

    def cancel_shown(self) -> None:
        stopped = [self._running[lane] for lane in SHOWN if lane in self._running]
        self.cancel(*SHOWN)
        for running in stopped:
            if running.on_cancel:
                running.on_cancel()

    def shut_down(self, *lanes: Lane) -> None:
        """Cancel, and wait until the threads have ended."""
        self.cancel(*lanes)
        for lane in self._threads.keys() & lanes:
            self._threads.pop(lane).join()

    def _run(
        self,
        lane: Lane,
        job: Job,
        work: Callable[[Job], T],
        on_done: Callable[[T], object],
        earlier: threading.Thread | None,
    ) -> None:
        if earlier:
            earlier.join()
        try:
            job.check_cancelled()
            self.post(lane, job, partial(self._finish, lane, on_done, work(job)))
        except CancelledError:
            pass
        except Exception as error:
            if not isinstance(error, StudioError | OSError):
                _log.exception("A bug in the studio stopped this job")
            self.post(lane, job, partial(self._finish, lane, None, error))

    def _call(self, action: Callable[[], object]) -> None:
        action()

    def _finish(self, lane: Lane, on_done: Callable[[Any], object] | None, outcome: Any) -> None:
        on_failure = self._running.pop(lane).on_failure
        self._changed.emit(lane)
        try:
            (on_done or on_failure)(outcome)
        except StudioError as error:
            on_failure(error)

    def _show(self, lane: Lane, progress: Progress) -> None:
        self._running[lane].progress = progress
        self._changed.emit(lane)
