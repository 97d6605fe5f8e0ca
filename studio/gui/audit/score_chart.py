"""Bars for the share of specs passed, beside bars for full solves."""

from collections.abc import Sequence

from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from studio.grading.scores import Group
from studio.gui.theme import current_theme

_MARGIN = 12
_LEFT = Qt.AlignmentFlag.AlignVCenter | Qt.AlignmentFlag.AlignLeft


class ScoreChart(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Scores by mode and solver")
        self.groups: Sequence[Group] = ()

    @property
    def _row_height(self) -> int:
        return self.fontMetrics().height() + 12

    def show_groups(self, groups: Sequence[Group]) -> None:
        self.groups = groups
        bars = [f"{_label(group)}: specs {group.specs_text}, full solves {group.solves_text}" for group in groups]
        self.setAccessibleDescription("; ".join(bars))
        self.setMinimumHeight((len(groups) + 1) * self._row_height + 2 * _MARGIN)
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        theme, metrics, height = current_theme(), self.fontMetrics(), self._row_height
        widest = max((metrics.horizontalAdvance(_label(group)) for group in self.groups), default=0)
        label_width = min(widest + 2 * _MARGIN, self.width() // 3)
        half = (self.width() - label_width - _MARGIN) // 2
        texts = [text for group in self.groups for text in (group.specs_text, group.solves_text)]
        bar_width = max(half - max(map(metrics.horizontalAdvance, texts), default=0) - 2 * _MARGIN, 20)
        with QPainter(self) as painter:
            painter.fillRect(event.rect(), theme.colour("base"))
            painter.setPen(theme.colour("muted"))
            for side, title in enumerate(("Specs passed", "Full solves")):
                painter.drawText(QRect(_MARGIN + label_width + side * half, _MARGIN, half, height), _LEFT, title)
            painter.setPen(theme.colour("text"))
            for index, group in enumerate(self.groups, 1):
                top = _MARGIN + index * height
                label = metrics.elidedText(_label(group), Qt.TextElideMode.ElideRight, label_width - _MARGIN)
                painter.drawText(QRect(_MARGIN, top, label_width, height), _LEFT, label)
                bars = ((group.pass_rate, group.specs_text, "tested"), (group.solve_rate, group.solves_text, "good"))
                for side, (rate, text, role) in enumerate(bars):
                    left = _MARGIN + label_width + side * half
                    painter.fillRect(left, top + 6, bar_width, height - 12, theme.colour("border"))
                    painter.fillRect(left, top + 6, int(bar_width * rate), height - 12, theme.colour(role))
                    painter.drawText(QRect(left + bar_width + 8, top, half - bar_width, height), _LEFT, text)


def _label(group: Group) -> str:
    return f"{group.mode} · {group.solver}"
