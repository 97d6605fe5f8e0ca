"""Bound a run by the lines that it executes, so that it stops at the same place on every machine."""

from __future__ import annotations

import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import CodeType, FrameType
from typing import Any

from .wire import TooLargeError

_SAFETY_SECONDS = 5


class OverBudgetError(BaseException):
    """Not an `Exception`, so that the source does not catch it."""


def is_limit(error: BaseException) -> bool:
    """Whether it comes from a limit of this run or of the interpreter, and is no part of what the code means."""
    is_size = isinstance(error, OverflowError) and "to convert" not in str(error).replace("to convert to C", "")
    limits = (OverBudgetError, TooLargeError, RecursionError, MemoryError)
    return is_size or isinstance(error, limits) or (type(error) is ValueError and "integer string conv" in str(error))


@contextmanager
def budget(
    lines: int,
    observe: Callable[[FrameType, str, Any], None] | None = None,
    jumps: set[tuple[CodeType, int, int]] | None = None,
) -> Iterator[None]:
    """`observe` sees each call and each return. `jumps` gets each line that runs, after the one before it."""
    previous = 0

    def stop(*_: object) -> None:
        raise OverBudgetError

    def trace(frame: FrameType, event: str, argument: Any) -> Any:
        nonlocal lines, previous
        lines -= 1
        if lines < 0:
            stop()
        if jumps is not None and event == "line":
            jumps.add((frame.f_code, previous, frame.f_lineno))
            previous = frame.f_lineno
        elif observe and event in ("call", "return"):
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
