"""Bound a run by the lines that it executes, so that it stops at the same place on every machine."""

from __future__ import annotations

import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import FrameType
from typing import Any

_SAFETY_SECONDS = 5


class OverBudgetError(BaseException):
    """Not an `Exception`, so that the source does not catch it."""


@contextmanager
def budget(lines: int, observe: Callable[[FrameType, str, Any], None] | None = None) -> Iterator[None]:
    """`observe` sees each call and each return."""

    def stop(*_: object) -> None:
        raise OverBudgetError

    def trace(frame: FrameType, event: str, argument: Any) -> Any:
        nonlocal lines
        lines -= 1
        if lines < 0:
            stop()
        if observe and event in ("call", "return"):
            observe(frame, event, argument)
        return trace

    outer = sys.gettrace()
    signal.signal(signal.SIGALRM, stop)
    left = signal.alarm(_SAFETY_SECONDS)
    sys.settrace(trace)
    try:
        yield
    finally:
        sys.settrace(outer)
        signal.alarm(left)
    if lines < 0:  # a bare `except` caught it
        stop()
