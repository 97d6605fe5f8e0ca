"""The strip beside the text: marks, line numbers, Lean's progress, folds, and the editable regions."""

from typing import TYPE_CHECKING

from PySide6.QtCore import QEvent, QPoint, QRect, Qt
from PySide6.QtGui import QHelpEvent, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QToolTip, QWidget

from studio.editing.structure import can_fold
from studio.gui.theme import current_theme
from studio.gui.widgets import plain_tooltip

if TYPE_CHECKING:
    from studio.gui.editor.code_view import CodeView

_MARK, _FOLD, _BAR = 18, 14, 3


class Gutter(QWidget):
    def __init__(self, view: "CodeView") -> None:
        super().__init__(view)
        self._view = view

    def wanted_width(self) -> int:
        digits = "9" * max(2, len(str(self._view.blockCount())))
        return _MARK + self._view.fontMetrics().horizontalAdvance(digits) + _FOLD + _BAR + 2

    def paintEvent(self, event: QPaintEvent) -> None:
        view, theme, right = self._view, current_theme(), self.width() - _BAR
        with QPainter(self) as painter:
            painter.setFont(view.font())
            painter.fillRect(self.rect(), theme.colour("base"))
            for block, area in view.visible_blocks(event.rect()):
                line, top, height = block.blockNumber() + 1, int(area.top()), int(area.height()) + 1
                painter.setPen(theme.colour("muted"))
                painter.drawText(QRect(0, top, right - _FOLD, height), Qt.AlignmentFlag.AlignRight, str(line))
                is_folded = view.folding.is_folded(block)
                if is_folded or (self.underMouse() and can_fold(view.text, line - 1)):
                    arrow = "▸" if is_folded else "▾"
                    painter.drawText(QRect(right - _FOLD, top, _FOLD, height), Qt.AlignmentFlag.AlignHCenter, arrow)
                if view.in_region(line):
                    painter.fillRect(right, top, _BAR, height, theme.colour("good"))
                if any(first <= line <= last for first, last in view.unfinished):
                    painter.fillRect(0, top, _BAR, height, theme.colour("caution"))
                if note := next(iter(view.notes.at(line)), None):
                    painter.setPen(theme.colour(note.mark.role))
                    box = QRect(_BAR, top, _MARK - _BAR, height)
                    painter.drawText(box, Qt.AlignmentFlag.AlignHCenter, note.mark.shape)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        cursor = self._view.cursorForPosition(QPoint(0, int(event.position().y())))
        if event.position().x() > self.width() - _FOLD - _BAR - 4:
            self._view.folding.toggle(cursor.block())
        else:
            self._view.setTextCursor(cursor)

    def event(self, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.Enter, QEvent.Type.Leave):
            self.update()
        if isinstance(event, QHelpEvent):
            line = self._view.cursorForPosition(QPoint(0, event.y())).blockNumber() + 1
            text = "\n\n".join(filter(None, (note.detail for note in self._view.notes.at(line))))
            QToolTip.showText(event.globalPos(), plain_tooltip(text) if text else "", self)
            return True
        return super().event(event)
