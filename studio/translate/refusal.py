"""Why an item cannot be drafted."""


class RefusalError(Exception):
    def __init__(self, reason: str, line: int | None = None) -> None:
        super().__init__(reason)
        self.reason = reason
        self.line = line  # in the item's own file
        self.others: list[RefusalError] = []  # the item's further obstacles

    def at(self, line: int) -> "RefusalError":
        """The innermost place stays."""
        self.line = self.line or line
        return self

    def __str__(self) -> str:
        own = f"line {self.line}: {self.reason}" if self.line else self.reason
        return "; ".join([own, *map(str, self.others)])


class MissingNeedError(RefusalError):
    """It rests on an item that was refused."""

    def __init__(self, name: str, cause: RefusalError, needed: object = None) -> None:
        self.cause, self.needed = cause, needed
        self.root: str = cause.root if isinstance(cause, MissingNeedError) else cause.reason
        super().__init__(f"it needs `{name}`, which is not drafted: {self.root}")


class SupersededError(RefusalError):
    """The source defines the name again, so there is nothing to draft."""
