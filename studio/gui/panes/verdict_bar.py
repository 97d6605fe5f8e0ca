"""The share of some specs that each verdict has, as one bar."""

from collections import Counter
from collections.abc import Sequence

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from studio.checks.verdicts import Verdict
from studio.gui.theme import current_theme, verdict_mark


def verdict_counts(verdicts: Sequence[Verdict]) -> str:
    counts = Counter(verdicts)
    return "  ".join(f"{verdict_mark(it).shape} {counts[it]} {it}" for it in Verdict if counts[it]) or "No specs"


class VerdictBar(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.setFixedHeight(6)
        self.setMinimumWidth(60)
        self._verdicts: Sequence[Verdict] = ()

    def show_verdicts(self, verdicts: Sequence[Verdict]) -> None:
        self._verdicts = verdicts
        self.setAccessibleName(verdict_counts(verdicts))
        self.setToolTip(verdict_counts(verdicts))
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        counts, theme, left = Counter(self._verdicts), current_theme(), 0.0
        parts = [(verdict_mark(it).role, counts[it] / counts.total()) for it in Verdict if counts[it]]
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            for role, share in parts or [("border", 1.0)]:
                painter.setBrush(theme.colour(role))
                painter.drawRoundedRect(QRectF(left, 0, max(share * self.width() - 2, 2), self.height()), 3, 3)
                left += share * self.width()
