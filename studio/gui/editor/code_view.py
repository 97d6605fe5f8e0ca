"""A text view with colours, a gutter, notes beside the code, and shading behind the editable regions."""

from collections.abc import Iterator, Sequence

from PySide6.QtCore import QEvent, QPoint, QRect, QRectF, Qt, Signal
from PySide6.QtGui import (
    QContextMenuEvent,
    QHelpEvent,
    QIcon,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QResizeEvent,
    QTextBlock,
    QTextCharFormat,
    QTextCursor,
)
from PySide6.QtWidgets import QFrame, QMenu, QPlainTextEdit, QTextEdit

from studio.editing.line_states import LineStates
from studio.editing.structure import matching_bracket
from studio.gui.editor.colouring import Colouring
from studio.gui.editor.folding import Folding
from studio.gui.editor.gutter import Gutter
from studio.gui.editor.notes import Note, NoteLayer, Notes
from studio.gui.theme import code_font, current_theme
from studio.task.markers import Slot, read_markup
from studio.task.positions import code_points, utf16_length

# Qt would turn these into line breaks, so private characters stand in for them on screen.
_BREAKING, _STAND_INS = "\r\u2029\ufdd0\ufdd1", "\U0010fff0\U0010fff1\U0010fff2\U0010fff3"
_TO_SCREEN = str.maketrans(_BREAKING, _STAND_INS)
_FROM_SCREEN = str.maketrans(_STAND_INS + "\u2029", _BREAKING + "\n")


def on_screen(text: str) -> str:
    return text.translate(_TO_SCREEN) if any(character in text for character in _BREAKING) else text


def tinted(role: str, opacity: float, *, to_the_edge: bool = False) -> QTextCharFormat:
    colour, made = current_theme().colour(role), QTextCharFormat()
    made.setProperty(QTextCharFormat.Property.FullWidthSelection, to_the_edge)
    colour.setAlphaF(opacity)
    made.setBackground(colour)
    return made


class CodeView(QPlainTextEdit):
    scrolled = Signal(int)  # the line that is now at the top
    hovered = Signal(QPoint)  # in the viewport
    definition_wanted = Signal()
    menu_opening = Signal(QMenu)

    def __init__(self, path: str, text: str, *, read_only: bool = True) -> None:
        super().__init__()
        self.path = path
        self.regions: tuple[Slot, ...] = ()
        self.unfinished: Sequence[tuple[int, int]] = ()  # the lines that Lean is still working on
        self.text = LineStates()
        self.gutter = Gutter(self)
        self._layers: dict[str, list[QTextEdit.ExtraSelection]] = {}
        self._announced_top = 1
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
        self.take_in(text)
        self.colouring = Colouring(path, self.text, is_fixed=read_only)
        self.notes, self.folding = Notes(self.document()), Folding(self, self.text)
        self.blockCountChanged.connect(self._place_gutter)
        self.updateRequest.connect(self._update_gutter)
        self.cursorPositionChanged.connect(self._show_brackets)
        self.verticalScrollBar().valueChanged.connect(self._announce_scrolling)
        self._place_gutter()

    def exact_text(self) -> str:
        """Give the text as it is: `toPlainText` would change no-break spaces and line separators."""
        raw = self.document().toRawText()
        if any(character in raw for character in _STAND_INS):
            return raw.translate(_FROM_SCREEN)
        return raw.replace("\u2029", "\n")

    @property
    def line(self) -> int:
        return self.textCursor().blockNumber() + 1

    @property
    def place(self) -> tuple[int, int]:
        """The cursor's line and column, from 0 and in code points."""
        cursor = self.textCursor()
        return cursor.blockNumber(), code_points(cursor.block().text(), cursor.positionInBlock())

    @property
    def top_line(self) -> int:
        """The scroll bar counts rows on screen, which wrapping and folding make differ from lines."""
        return self.document().findBlockByLineNumber(self.verticalScrollBar().value()).blockNumber() + 1

    def scroll_to_line(self, line: int) -> None:
        """Put a line at the top."""
        block = self.document().findBlockByNumber(min(max(line, 1), self.blockCount()) - 1)
        self.verticalScrollBar().setValue(block.firstLineNumber())

    @property
    def wraps(self) -> bool:
        return self.lineWrapMode() != QPlainTextEdit.LineWrapMode.NoWrap

    def set_wrapping(self, wraps: bool) -> None:
        if wraps != self.wraps:
            modes, top = QPlainTextEdit.LineWrapMode, self.top_line
            showed_cursor = self.isVisible() and self.viewport().rect().intersects(self.cursorRect())
            self.setLineWrapMode(modes.WidgetWidth if wraps else modes.NoWrap)
            self.scroll_to_line(top)
            if showed_cursor:
                self.ensureCursorVisible()

    def cursor_at(self, start: tuple[int, int], end: tuple[int, int] | None = None) -> QTextCursor:
        """Lines count from 0, and columns in UTF-16 units."""
        cursor = QTextCursor(self.document())
        for (line, column), mode in zip((start, end or start), QTextCursor.MoveMode, strict=True):
            block = self.document().findBlockByNumber(min(max(line, 0), self.blockCount() - 1))
            cursor.setPosition(block.position() + min(column, block.length() - 1), mode)
        return cursor

    def go_to_line(self, line: int, column: int = 0, length: int = 0) -> None:
        self.setTextCursor(self.cursor_at((line - 1, column), (line - 1, column + length)))
        self.centerCursor()

    def take_in(self, text: str) -> None:
        """Take in a new text."""
        self.text.update(on_screen(text))
        self.regions = read_markup(text).slots if self.path.endswith(".lean") and "-- !" in text else ()
        self.viewport().update()

    def in_region(self, line: int) -> bool:
        return any(slot.start_line <= line <= slot.end_line for slot in self.regions)

    def set_notes(self, source: NoteLayer, notes: Sequence[Note]) -> None:
        if notes or self.notes.of(source):
            self.notes.replace(source, notes)
            self.gutter.update()
            self.viewport().update()

    def set_layer(self, name: str, marked: Sequence[tuple[QTextCursor, QTextCharFormat]]) -> None:
        """Formats over stretches of text, which move with it."""
        if not marked and not self._layers.get(name):
            return
        self._layers[name] = [QTextEdit.ExtraSelection() for _ in marked]
        for selection, (cursor, look) in zip(self._layers[name], marked, strict=True):
            selection.cursor, selection.format = cursor, look
        self.setExtraSelections([selection for layer in self._layers.values() for selection in layer])

    def layer(self, name: str) -> list[QTextCursor]:
        return [selection.cursor for selection in self._layers.get(name, ())]

    def bracket_pair(self) -> list[tuple[int, int]]:
        """Find the bracket beside the cursor and its partner, if there is one."""
        line, column = self.place
        for at in (column, column - 1) if line < len(self.text.lines) else ():
            if at >= 0 and (other := matching_bracket(self.text, line, at)):
                return [(row, utf16_length(self.text.lines[row][:index])) for row, index in ((line, at), other)]
        return []

    def visible_blocks(self, within: QRect | None = None) -> Iterator[tuple[QTextBlock, QRectF]]:
        within = within or self.viewport().rect()
        block, width, first, last = self.firstVisibleBlock(), self.viewport().width(), within.top(), within.bottom()
        top = self.blockBoundingGeometry(block).translated(self.contentOffset()).top()
        while block.isValid() and top <= last:
            if block.isVisible():
                height = self.blockBoundingRect(block).height()
                if top + height > first:
                    yield block, QRectF(0, top, width, height)
                top += height
            block = block.next()

    def paintEvent(self, event: QPaintEvent) -> None:
        theme, blocks, current = current_theme(), list(self.visible_blocks(event.rect())), self.line
        with QPainter(self.viewport()) as painter:
            for block, area in blocks:
                self.colouring.apply(block, theme)
                if self.in_region(block.blockNumber() + 1):
                    painter.fillRect(area, theme.colour("region"))
                if block.blockNumber() + 1 == current and not self.isReadOnly():
                    painter.fillRect(area, theme.colour("current_line"))
        super().paintEvent(event)
        with QPainter(self.viewport()) as painter:
            for block, area in blocks:
                self._paint_beside(painter, block, area)

    def viewportEvent(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent):
            self.hovered.emit(event.pos())
            return True
        return super().viewportEvent(event)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        super().mousePressEvent(event)
        if event.button() == Qt.MouseButton.LeftButton and event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            self.definition_wanted.emit()

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        """A click outside the selection moves the cursor, so that the commands act on what was clicked."""
        is_clicked, cursor = event.reason() == QContextMenuEvent.Reason.Mouse, self.textCursor()
        clicked = self.cursorForPosition(event.pos())
        if is_clicked and not cursor.selectionStart() <= clicked.position() <= cursor.selectionEnd():
            self.setTextCursor(clicked)
        self.setFocus()
        menu = self.createStandardContextMenu()
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        menu.setAccessibleName("Editor menu")
        for action in menu.actions():
            action.setIcon(QIcon())
            if action.objectName() in ("edit-undo", "edit-redo", "edit-delete"):
                menu.removeAction(action)
        self.menu_opening.emit(menu)
        menu.popup(event.globalPos() if is_clicked else self.viewport().mapToGlobal(self.cursorRect().bottomLeft()))

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._place_gutter()

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.FontChange and hasattr(self, "folding"):
            self._place_gutter()

    def _paint_beside(self, painter: QPainter, block: QTextBlock, area: QRectF) -> None:
        note = next((note for note in self.notes.at(block.blockNumber() + 1) if note.inline), None)
        words = " ".join(filter(None, ["⋯" if self.folding.is_folded(block) else "", note.inline if note else ""]))
        if words and block.layout().lineCount():
            last_row = block.layout().lineAt(block.layout().lineCount() - 1)
            end = self.contentOffset().x() + last_row.naturalTextRect().right()
            area = QRectF(0, area.top() + last_row.y(), area.width(), last_row.height())
            area.setLeft(end + 2 * self.fontMetrics().horizontalAdvance(" "))
            painter.setPen(current_theme().colour(note.mark.role if note else "muted"))
            words = self.fontMetrics().elidedText(words, Qt.TextElideMode.ElideRight, int(area.width()) - 8)
            area.setWidth(self.fontMetrics().horizontalAdvance(words) + 8 * bool(words))
            painter.fillRect(area, tinted(note.mark.role if note else "muted", 0.12).background())
            painter.drawText(area, Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextSingleLine, words)

    def _announce_scrolling(self) -> None:
        if self.top_line != self._announced_top:
            self._announced_top = self.top_line
            self.scrolled.emit(self.top_line)

    def _show_brackets(self) -> None:
        pair = self.bracket_pair()
        brackets = [self.cursor_at((row, at), (row, at + 1)) for row, at in pair]
        self.set_layer("brackets", [(bracket, tinted("accent", 0.25)) for bracket in brackets])
        self.viewport().update()

    def _update_gutter(self, area: QRect, scrolled: int) -> None:
        self.gutter.update(self.gutter.rect() if scrolled else QRect(0, area.top(), self.gutter.width(), area.height()))

    def _place_gutter(self) -> None:
        width = self.gutter.wanted_width()
        self.setViewportMargins(width, 0, 0, 0)
        self.gutter.setGeometry(0, self.contentsRect().top(), width, self.contentsRect().height())
