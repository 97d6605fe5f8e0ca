"""Shows the infoview's paragraphs, and lets the mouse and the keyboard reach each subterm and link in them."""

from collections.abc import Sequence

from PySide6.QtCore import QEvent, QPoint, QRect, Qt, Signal
from PySide6.QtGui import QContextMenuEvent, QKeyEvent, QMouseEvent, QTextCursor
from PySide6.QtWidgets import QFrame, QMenu, QTextEdit

from studio.gui.editor.code_view import tinted
from studio.gui.infoview.paragraphs import Paragraph
from studio.gui.infoview.typesetting import Target, appearance_of, targets_of, typeset
from studio.gui.theme import code_font, current_theme
from studio.gui.widgets import timer
from studio.lean.client.passage import Subterm, Trace
from studio.lean.lsp import FileEdit

_HOVER_AFTER_MS = 350
_ENTER = (Qt.Key.Key_Return, Qt.Key.Key_Enter)
_STEPS: dict[int, int] = {Qt.Key.Key_Right: 1, Qt.Key.Key_Down: 1, Qt.Key.Key_Left: -1, Qt.Key.Key_Up: -1}
_KEYS = (
    "Arrow keys choose a term or a link. Enter explains or follows it, F12 goes to its definition, and Escape leaves."
)


class TermView(QTextEdit):
    explanation_wanted = Signal(object, QRect, bool)  # a subterm, its place in the viewport, and whether by the mouse
    definition_wanted = Signal(object)
    edit_chosen = Signal(object)
    trace_chosen = Signal(object)
    left = Signal()

    def __init__(self, name: str) -> None:
        super().__init__(readOnly=True, undoRedoEnabled=False)
        self.setAccessibleName(name)
        self.setAccessibleDescription(_KEYS)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.document().setDocumentMargin(12)
        self.viewport().setMouseTracking(True)
        self.targets: list[Target] = []
        self._shown: object = None
        self._appearance: object = None
        self._pointer: QPoint | None = None
        self._pointed: Target | None = None
        self._hover_timer = timer(self, _HOVER_AFTER_MS, self._explain_pointed)

    def show_paragraphs(self, paragraphs: Sequence[Paragraph]) -> None:
        """A page that looks like the last one keeps the selection, and only its references are new."""
        if (shown := (paragraphs, current_theme(), code_font())) == self._shown:
            return
        self._shown, self.targets = shown, targets_of(paragraphs)
        if (appearance := appearance_of(paragraphs)) != self._appearance:
            self._appearance, scrolled = appearance, self.verticalScrollBar().value()
            chosen = self.textCursor().selectionStart()
            typeset(self.document(), paragraphs)
            self.setTextCursor(QTextCursor(self.document()))
            if self.hasFocus():
                self._select(next((target for target in self.targets if target.start >= chosen), None))
            self.verticalScrollBar().setValue(scrolled)
            self._point_at(None)

    @property
    def chosen(self) -> Target | None:
        """The target that is selected, or else the smallest one at the cursor."""
        cursor = self.textCursor()
        return self._smallest_around(cursor.selectionStart(), max(cursor.selectionEnd(), cursor.selectionStart() + 1))

    def choose_first(self) -> None:
        self._select(next(iter(self.targets), None))

    def event(self, event: QEvent) -> bool:
        """F1 and F12 are the window's keys too, where they mean the editor's cursor."""
        is_override = isinstance(event, QKeyEvent) and event.type() == QEvent.Type.ShortcutOverride
        if (
            is_override
            and isinstance(event, QKeyEvent)
            and _is_plain(event, Qt.Key.Key_F1, Qt.Key.Key_F12, Qt.Key.Key_Escape)
        ):
            event.accept()
            return True
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        chosen = self.chosen
        if _is_plain(event, *_STEPS) and self.targets:
            self._step(_STEPS[event.key()], by_line=event.key() in (Qt.Key.Key_Up, Qt.Key.Key_Down))
        elif _is_plain(event, Qt.Key.Key_Escape):
            self.left.emit()
        elif chosen and isinstance(chosen.meaning, Subterm) and _is_plain(event, Qt.Key.Key_F1, *_ENTER):
            self._explain(chosen)
        elif chosen and isinstance(chosen.meaning, Subterm) and _is_plain(event, Qt.Key.Key_F12):
            self.definition_wanted.emit(chosen.meaning)
        elif chosen and _is_plain(event, *_ENTER):
            self._follow(chosen)
        else:
            super().keyPressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        super().mouseMoveEvent(event)
        self._pointer = event.position().toPoint()
        self._point_at(None if event.buttons() else self._target_at(self._pointer))

    def leaveEvent(self, event: QEvent) -> None:
        super().leaveEvent(event)
        self._point_at(None)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        target = self._target_at(event.position().toPoint())
        if target is None or event.button() != Qt.MouseButton.LeftButton or self.textCursor().hasSelection():
            return
        if not isinstance(target.meaning, Subterm):
            self._follow(target)
        elif event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            self.definition_wanted.emit(target.meaning)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        if event.reason() == QContextMenuEvent.Reason.Mouse and not self.textCursor().hasSelection():
            self._select(self._target_at(event.pos()))
        menu, chosen = QMenu(self), self.chosen
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        menu.setAccessibleName("Goal menu")
        if chosen and isinstance(subterm := chosen.meaning, Subterm):
            menu.addAction("Go to Definition\tF12", lambda: self.definition_wanted.emit(subterm))
            menu.addAction("Explain\tF1", lambda: self._explain(chosen))
        menu.addAction("Copy\tCtrl+C", self.copy).setEnabled(self.textCursor().hasSelection())
        menu.addAction("Select All\tCtrl+A", self.selectAll)
        menu.popup(event.globalPos())

    def _step(self, step: int, *, by_line: bool) -> None:
        chosen = self.chosen if self.textCursor().hasSelection() else None
        if chosen is None:
            here = self.textCursor().position()
            self._select(self.chosen or next((target for target in self.targets if target.start >= here), None))
            return
        stops = self.targets
        if by_line:
            firsts = {self._line_of(target): target for target in reversed(self.targets)}
            stops, chosen = list(reversed(firsts.values())), firsts[self._line_of(chosen)]
        if 0 <= (index := stops.index(chosen) + step) < len(stops):
            self._select(stops[index])
        elif by_line:  # to reach the text beyond the last target
            bar = self.verticalScrollBar()
            bar.setValue(bar.value() + step * bar.singleStep())

    def _follow(self, link: Target) -> None:
        if isinstance(link.meaning, FileEdit):
            self.edit_chosen.emit(link.meaning)
        elif isinstance(link.meaning, Trace):
            self.trace_chosen.emit(link.meaning)
        elif callable(link.meaning):
            link.meaning()

    def _point_at(self, target: Target | None) -> None:
        if (target and target[:2]) == (self._pointed and self._pointed[:2]):
            return
        self._pointed, tint = target, QTextEdit.ExtraSelection()
        is_link = target is not None and not isinstance(target.meaning, Subterm)
        self.viewport().setCursor(Qt.CursorShape.PointingHandCursor if is_link else Qt.CursorShape.IBeamCursor)
        self._hover_timer.stop()
        if target:
            tint.cursor, tint.format = self._cursor_on(target.start, target.end), tinted("accent", 0.18)
            self._hover_timer.start()
        self.setExtraSelections([tint] if target else [])

    def _explain_pointed(self) -> None:
        if self._pointer and (target := self._target_at(self._pointer)) and isinstance(target.meaning, Subterm):
            row = self.cursorRect(self.cursorForPosition(self._pointer))
            whole = row.united(self._rows_of(target))  # a term of a few rows is left uncovered
            self.explanation_wanted.emit(target.meaning, whole if whole.height() < 4 * row.height() else row, True)

    def _explain(self, target: Target) -> None:
        self.explanation_wanted.emit(target.meaning, self._rows_of(target) & self.viewport().rect(), False)

    def _rows_of(self, target: Target) -> QRect:
        start, end = (self.cursorRect(self._cursor_on(at, at)) for at in target[:2])
        return start.united(end)

    def _target_at(self, point: QPoint) -> Target | None:
        in_page = point + QPoint(self.horizontalScrollBar().value(), self.verticalScrollBar().value())
        at = self.document().documentLayout().hitTest(in_page, Qt.HitTestAccuracy.ExactHit)
        return self._smallest_around(at, at + 1)

    def _smallest_around(self, start: int, end: int) -> Target | None:
        around = [target for target in self.targets if target.start <= start and end <= target.end]
        return min(around, key=lambda target: target.end - target.start, default=None)

    def _line_of(self, target: Target) -> int:
        return self.document().findBlock(target.start).blockNumber()

    def _select(self, target: Target | None) -> None:
        if target:
            self.setTextCursor(self._cursor_on(target.end, target.start))

    def _cursor_on(self, anchor: int, position: int) -> QTextCursor:
        cursor = QTextCursor(self.document())
        cursor.setPosition(anchor)
        cursor.setPosition(position, QTextCursor.MoveMode.KeepAnchor)
        return cursor


def _is_plain(event: QKeyEvent, *keys: int) -> bool:
    return event.key() in keys and not event.modifiers() & ~Qt.KeyboardModifier.KeypadModifier
