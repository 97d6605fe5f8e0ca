"""What is pinned to a line: a mark in the gutter, and some words after the code. It moves with the text."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum

from PySide6.QtGui import QTextCursor, QTextDocument

from studio.gui.theme import Mark


class NoteLayer(IntEnum):
    """Where notes come from. A later layer covers an earlier one's mark."""

    HINTS = 0
    CHECK = 1
    LEAN = 2


@dataclass(frozen=True)
class Note:
    line: int  # from 1
    mark: Mark
    inline: str = ""
    detail: str = ""
    subject: str = ""


class Notes:
    def __init__(self, document: QTextDocument) -> None:
        self._document = document
        self._anchored: dict[NoteLayer, list[tuple[QTextCursor, Note]]] = {}
        self._by_line: dict[int, list[Note]] | None = None
        document.blockCountChanged.connect(self._forget_lines)

    def replace(self, source: NoteLayer, notes: Sequence[Note]) -> None:
        blocks = ((self._document.findBlockByNumber(note.line - 1), note) for note in notes)
        self._anchored[source] = [(QTextCursor(block), note) for block, note in blocks if block.isValid()]
        self._by_line = None

    def of(self, source: NoteLayer) -> list[tuple[int, Note]]:
        """List a layer's notes, each with the line that it has moved to."""
        return [(anchor.blockNumber() + 1, note) for anchor, note in self._anchored.get(source, ())]

    def at(self, line: int) -> list[Note]:
        """List a line's notes, the most important first."""
        if self._by_line is None:
            self._by_line = {}
            for source in sorted(self._anchored, reverse=True):
                for now, note in self.of(source):
                    self._by_line.setdefault(now, []).append(note)
        return self._by_line.get(line, [])

    def _forget_lines(self) -> None:
        self._by_line = None
