"""A card beside a piece of code that explains it. Unlike a tooltip, it can be scrolled and copied from."""

from PySide6.QtCore import QEvent, QObject, QPoint, QRect, Qt
from PySide6.QtGui import QKeyEvent, QKeySequence, QMouseEvent
from PySide6.QtWidgets import QAbstractSlider, QApplication, QFrame, QWidget

from studio.gui.theme import current_theme
from studio.gui.widgets import HtmlView, column

_WIDEST, _TALLEST, _BORDER, _SLACK = 520, 300, 3, 12
_STYLE = "p, ul, ol { margin-top: 5px; margin-bottom: 5px } hr { background-color: %s }"
_SCROLLING: dict[int, QAbstractSlider.SliderAction] = {
    Qt.Key.Key_PageDown: QAbstractSlider.SliderAction.SliderPageStepAdd,
    Qt.Key.Key_PageUp: QAbstractSlider.SliderAction.SliderPageStepSub,
}
_INTERRUPTING = (QEvent.Type.MouseButtonPress, QEvent.Type.Wheel)


class HoverCard(QFrame):
    """It goes at the next key or click, or when the mouse leaves it and its subject."""

    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("hover")
        self.text = HtmlView("Explanation")
        self.text.document().setDocumentMargin(6)
        self.text.document().setIndentWidth(18)
        self.text.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.text.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setLayout(column(self.text, margin=_BORDER - 1))
        self._subject: QRect | None = None  # in the window; None when nothing is being explained
        self._follows_mouse = False
        self._request = 0
        self.hide()

    def begin(self, widget: QWidget, subject: QRect, *, by_mouse: bool) -> int:
        """Start to explain something in a widget, and give a number for `fill`, which may come much later."""
        self.dismiss()
        if self.parentWidget() is not widget.window():
            self.setParent(widget.window())
        self._subject, self._follows_mouse = subject.translated(widget.mapTo(widget.window(), QPoint())), by_mouse
        if application := QApplication.instance():
            application.installEventFilter(self)
        return self._request

    def fill(self, request: int, html: str) -> None:
        """Show an explanation, unless the curator has moved on since asking for it."""
        if request == self._request and self._subject and html:
            self.text.show_html(f"<style>{_STYLE % current_theme().border}</style>{html}")
            self._place(self._subject)
            self.show()
            self.raise_()

    def dismiss(self) -> None:
        self._request += 1
        self._subject = None
        self.hide()
        if application := QApplication.instance():
            application.removeEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if not isinstance(watched, QWidget) or self._subject is None:
            return False
        if isinstance(event, QKeyEvent):
            return self._take_key(event)
        is_left = event.type() == QEvent.Type.WindowDeactivate
        is_interrupted = event.type() in _INTERRUPTING and watched is not self and not self.isAncestorOf(watched)
        if is_left or (is_interrupted and not self.underMouse()):
            self.dismiss()
        elif isinstance(event, QMouseEvent) and self._follows_mouse and not event.buttons():
            at = self.window().mapFromGlobal(event.globalPosition().toPoint())
            near = self._subject.adjusted(-_SLACK, -4, _SLACK, 4).contains(at)
            if not near and not (self.isVisible() and self.geometry().contains(at)):
                self.dismiss()
        return False

    def _take_key(self, event: QKeyEvent) -> bool:
        is_ours = self.isVisible() and (event.key() in _SCROLLING or event.key() == Qt.Key.Key_Escape)
        if event.type() == QEvent.Type.ShortcutOverride and is_ours:
            event.accept()
        elif event.type() == QEvent.Type.KeyRelease or event.key() == Qt.Key.Key_Control:
            return False
        elif self.text.textCursor().hasSelection() and event.matches(QKeySequence.StandardKey.Copy):
            self.text.copy()
            return True
        elif is_ours and event.key() in _SCROLLING:
            self.text.verticalScrollBar().triggerAction(_SCROLLING[event.key()])
        else:
            self.dismiss()
        return is_ours

    def _place(self, subject: QRect) -> None:
        room, page = self.window().rect().adjusted(4, 4, -4, -4), self.text.document().clone()
        page.setTextWidth(min(_WIDEST, room.width()) - 2 * _BORDER)
        width, height = int(page.idealWidth()) + 2 * _BORDER + 2, int(page.size().height()) + 2 * _BORDER + 2
        below, above = room.bottom() - subject.bottom(), subject.top() - room.top()
        is_below = below >= min(height, _TALLEST) or below >= above
        if height > (tallest := min(_TALLEST, below if is_below else above)):
            width, height = width + self.text.verticalScrollBar().sizeHint().width(), tallest
        left = max(min(subject.left(), room.right() - width), 0)
        self.setGeometry(left, subject.bottom() + 1 if is_below else subject.top() - height, width, height)
