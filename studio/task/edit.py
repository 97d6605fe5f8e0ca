"""An edit is a value: it can be previewed, applied to all its files or none, and undone as one step."""

import difflib
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from studio.task.document import Document, split_lines


@dataclass(frozen=True)
class Change:
    path: str
    before: Document | None  # None where the file does not exist
    after: Document | None


@dataclass(frozen=True)
class Edit:
    label: str
    changes: tuple[Change, ...]

    @property
    def paths(self) -> list[str]:
        return [change.path for change in self.changes]

    def inverse(self) -> "Edit":
        return Edit(self.label, tuple(Change(change.path, change.after, change.before) for change in self.changes))

    def then(self, later: "Edit") -> "Edit":
        """Both as one edit: each file from before the first change to it, to after the last."""
        before = {change.path: change.before for change in (*later.changes, *self.changes)}
        after = {change.path: change.after for change in (*self.changes, *later.changes)}
        changes = (Change(path, before[path], after[path]) for path in sorted(after))
        return Edit(self.label, tuple(change for change in changes if change.before != change.after))

    def diff(self, *, public: bool = False) -> str:
        """Show the edit as a unified diff. `public` leaves out the curation folder."""
        return "".join(
            line if line.endswith("\n") else line + "\n"
            for change in self.changes
            if not (public and change.path.startswith("../"))
            for line in difflib.unified_diff(_lines(change.before), _lines(change.after), change.path, change.path)
        )


class Splice(NamedTuple):
    start: int
    end: int
    text: str


def spliced(text: str, splices: Iterable[Splice]) -> str:
    """Apply replacements that do not overlap. Insertions at one place keep their order."""
    parts = []
    offset = 0
    for splice in sorted(splices, key=lambda splice: (splice.start, splice.end)):
        if splice.start < offset:
            raise ValueError("replacements overlap")
        parts += [text[offset : splice.start], splice.text]
        offset = splice.end
    return "".join([*parts, text[offset:]])


def _lines(document: Document | None) -> list[str]:
    return split_lines(document.text) if document else []
