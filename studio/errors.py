"""Failures that the curator is told about in plain words."""


class StudioError(Exception):
    """The job could not be done: a bad call, an unreadable path, no Lean."""


class InputError(StudioError):
    """The input has an error, at a known place where there is one."""

    def __init__(self, cause: str, file: str | None = None, line: int | None = None) -> None:
        self.cause = cause
        self.file = file
        self.line = line
        place = f"{file}:{line}" if file and line else file
        super().__init__(f"{place}: {cause}" if place else cause)


class CancelledError(StudioError):
    """The curator stopped the job."""

    def __init__(self) -> None:
        super().__init__("cancelled")
