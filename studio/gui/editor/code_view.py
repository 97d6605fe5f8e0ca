"""A text view with line numbers, marks in the gutter, and shading behind the editable regions."""

from collections.abc import Iterator

from PySide6.QtCore import QEvent, QRect, QRectF, Qt
from PySide6.QtGui import QPainter, QPaintEvent, QResizeEvent, QTextBlock, QTextCursor
from PySide6.QtWidgets import QFrame, QPlainTextEdit, QWidget

from studio.gui.editor.highlighter import Highlighter
from studio.gui.theme import Mark, code_font, current_theme
from studio.task.markers import Slot, read_markup

_MARK_WIDTH = 18
# Qt would turn these into line breaks, so private characters stand in for them on screen.
_BREAKING, _STAND_INS = "\r\u2029\ufdd0\ufdd1", "\U0010fff0\U0010fff1\U0010fff2\U0010fff3"
_TO_SCREEN = str.maketrans(_BREAKING, _STAND_INS)
_FROM_SCREEN = str.maketrans(_STAND_INS + "\u2029", _BREAKING + "\n")


def on_screen(text: str) -> str:
    return text.translate(_TO_SCREEN) if any(character in text for character in _BREAKING) else text


class CodeView(QPlainTextEdit):
    def __init__(self, path: str, text: str, *, read_only: bool = True) -> None:
        super().__init__()
        self.path = path
        self.regions: tuple[Slot, ...] = ()
        self._marks: dict[int, Mark] = {}
        self._gutter = _Gutter(self)
        self.setAccessibleName(path)
        self.setFont(code_font())
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setLineWrapMode(QPlainTextEdit.LineWrapMode.NoWrap)
        self.setTabStopDistance(4 * self.fontMetrics().horizontalAdvance(" "))
        self.setUndoRedoEnabled(False)
        self.setReadOnly(read_only)
        if read_only:
            self.setTextInteractionFlags(self.textInteractionFlags() | Qt.TextInteractionFlag.TextSelectableByKeyboard)
        self.setPlainText(on_screen(text))
        self._highlighter = Highlighter(self.document(), path, text if read_only else None)
        self.find_regions(text)
        self.blockCountChanged.connect(self._place_gutter)
        self.updateRequest.connect(self._scroll_gutter)
        self.cursorPositionChanged.connect(self.viewport().update)
        self._place_gutter()

    def exact_text(self) -> str:
        """`toPlainText` would change no-break spaces and line separators."""
        raw = self.document().toRawText()
        return raw.translate(_FROM_SCREEN) if any(each in raw for each in _STAND_INS) else raw.replace("\u2029", "\n")

    @property
    def line(self) -> int:
        return self.textCursor().blockNumber() + 1

    def go_to_line(self, line: int) -> None:
        self.setTextCursor(QTextCursor(self.document().findBlockByNumber(min(max(line, 1), self.blockCount()) - 1)))
        self.centerCursor()

    def find_regions(self, text: str) -> None:
        self.regions = read_markup(text).slots if self.path.endswith(".lean") else ()
        self.viewport().update()

    def set_marks(self, marks: dict[int, Mark]) -> None:
        self._marks = marks
        self._gutter.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        theme = current_theme()
        with QPainter(self.viewport()) as painter:
            for line, area in self._visible_lines():
                area.setRight(self.viewport().width())
                if self._in_region(line):
                    painter.fillRect(area, theme.colour("region"))
                if line == self.line and not self.isReadOnly():
                    painter.fillRect(area, theme.colour("current_line"))
        super().paintEvent(event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._place_gutter()

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.PaletteChange and hasattr(self, "_highlighter"):
            self._highlighter.rehighlight()

    def paint_gutter(self) -> None:
        theme, width = current_theme(), self._gutter.width()
        with QPainter(self._gutter) as painter:
            painter.fillRect(self._gutter.rect(), theme.colour("base"))
            for line, area in self._visible_lines():
                top, height = int(area.top()), int(area.height()) + 1
                painter.setPen(theme.colour("muted"))
                painter.drawText(QRect(0, top, width - 9, height), Qt.AlignmentFlag.AlignRight, str(line))
                if self._in_region(line):
                    painter.fillRect(width - 3, top, 3, height, theme.colour("good"))
                if mark := self._marks.get(line):
                    painter.setPen(theme.colour(mark.role))
                    painter.drawText(QRect(0, top, _MARK_WIDTH, height), Qt.AlignmentFlag.AlignHCenter, mark.shape)

    def _in_region(self, line: int) -> bool:
        return any(slot.start_line <= line <= slot.end_line for slot in self.regions)

    def _visible_lines(self) -> Iterator[tuple[int, QRectF]]:
        block: QTextBlock = self.firstVisibleBlock()
        while block.isValid():
            area = self.blockBoundingGeometry(block).translated(self.contentOffset())
            if area.top() > self.viewport().height():
                return
            area.setLeft(0)
            yield block.blockNumber() + 1, area
            block = block.next()

    def _scroll_gutter(self) -> None:
        self._gutter.update()

    def _place_gutter(self) -> None:
        width = _MARK_WIDTH + 10 + self.fontMetrics().horizontalAdvance("9" * max(2, len(str(self.blockCount()))))
        self.setViewportMargins(width, 0, 0, 0)
        self._gutter.setGeometry(0, self.contentsRect().top(), width, self.contentsRect().height())


class _Gutter(QWidget):
    def paintEvent(self, event: QPaintEvent) -> None:
        view = self.parentWidget()
        if isinstance(view, CodeView):
            view.paint_gutter()
