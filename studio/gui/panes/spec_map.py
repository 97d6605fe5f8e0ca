"""Which specs constrain which APIs, and which of them the curator has reviewed."""

from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter, QPainterPath, QPaintEvent, QPen
from PySide6.QtWidgets import QFrame, QScrollArea, QWidget

from studio.checks.findings import Code
from studio.checks.items import Item
from studio.gui.controller import Controller
from studio.gui.theme import PENDING, Mark, current_theme, review_mark, verdict_mark
from studio.operations.author.reviews import review_of, reviews

_MARGIN, _WIDEST = 10, 330
_HINT = "When the task has been checked, its APIs are drawn here with the specs that constrain them."


class SpecMap(QScrollArea):
    def __init__(self, controller: Controller) -> None:
        super().__init__(widgetResizable=True)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.drawing = _Drawing(controller)
        self.setWidget(self.drawing)
        self.setFocusProxy(self.drawing)
        self.drawing.item_chosen.connect(lambda item: self.ensureVisible(0, int(self.drawing.box(item).center().y())))


class _Drawing(QWidget):
    item_chosen = Signal(object)

    def __init__(self, controller: Controller) -> None:
        super().__init__()
        self.setAccessibleName("APIs and the specs that constrain them")
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self._controller = controller
        self._rows: dict[Item, float] = {}
        self.links: list[tuple[Item, Item]] = []  # API, spec
        self._items: tuple[Item, ...] = ()
        self._chosen = ""
        controller.reported.connect(self._refresh)

    def box(self, item: Item) -> QRectF:
        height, width = self.fontMetrics().height() + 8, min(_WIDEST, self.width() * 0.4)
        left = _MARGIN if item.kind == "api" else min(self.width() - width - _MARGIN, 2.2 * width)
        return QRectF(left, _MARGIN + self._rows[item] * (height + 4), width, height)

    def paintEvent(self, event: QPaintEvent) -> None:
        theme = current_theme()
        marks = reviews(self._controller.task) if self._controller.task else {}
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.fillRect(event.rect(), theme.colour("base"))
            painter.setPen(theme.colour("muted"))
            painter.drawText(self.rect(), Qt.AlignmentFlag.AlignCenter, "" if self._rows else _HINT)
            for api, spec in sorted(self.links, key=self._is_chosen):
                start, end = self.box(api), self.box(spec)
                path = QPainterPath(QPointF(start.right(), start.center().y()))
                middle = (start.right() + end.left()) / 2
                path.cubicTo(middle, start.center().y(), middle, end.center().y(), end.left(), end.center().y())
                is_chosen = self._is_chosen((api, spec))
                pen = QPen(theme.colour("accent" if is_chosen else "muted"), 2 if is_chosen else 0.7)
                painter.strokePath(path, pen)
            for item in self._rows:
                if self.box(item).intersects(QRectF(event.rect())):
                    self._paint_item(painter, item, review_mark(review_of(marks, item)))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        for item in self._rows:
            if self.box(item).contains(event.position()):
                self.choose(item)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        steps: dict[int, int] = {Qt.Key.Key_Down: 1, Qt.Key.Key_Up: -1}
        items = list(self._rows)
        if event.key() not in steps or not items:
            super().keyPressEvent(event)
            return
        current = next((index for index, item in enumerate(items) if item.lean_name == self._chosen), -1)
        self.choose(items[(current + steps[event.key()]) % len(items)])

    def choose(self, item: Item) -> None:
        self._chosen = item.lean_name
        self.update()
        self.item_chosen.emit(item)

    def _is_chosen(self, link: tuple[Item, Item]) -> bool:
        return any(item.lean_name == self._chosen for item in link)

    def _paint_item(self, painter: QPainter, item: Item, review: Mark) -> None:
        theme, box = current_theme(), self.box(item)
        mark, remark = self._state(item)
        painter.setPen(theme.colour("accent" if item.lean_name == self._chosen else "border"))
        painter.setBrush(theme.colour("window"))
        painter.drawRoundedRect(box, 4, 4)
        title = self.fontMetrics().elidedText(item.name + remark, Qt.TextElideMode.ElideRight, int(box.width()) - 50)
        left, right = Qt.AlignmentFlag.AlignLeft, Qt.AlignmentFlag.AlignRight
        for text, role, indent, side in (
            (mark.shape, mark.role, 6, left),
            (title, "text", 24, left),
            (review.shape, review.role, 0, right),
        ):
            painter.setPen(theme.colour(role))
            painter.drawText(box.adjusted(indent, 0, -6, 0), side | Qt.AlignmentFlag.AlignVCenter, text)

    def _state(self, item: Item) -> tuple[Mark, str]:
        report = self._controller.report
        if item.kind == "spec":
            result = report.spec(item.name) if report else None
            mark = verdict_mark(result.verdict, stale=self._controller.is_outdated(result)) if result else PENDING
            return mark, "" if item.apis else " (no API)"
        findings = report.findings if report else ()
        is_weak = any((finding.code, finding.subject) == (Code.API_WEAK, item.name) for finding in findings)
        remark = " (no spec)" if all(api != item for api, _ in self.links) else " (weak)" if is_weak else ""
        return Mark("▲", "caution") if remark else Mark("ƒ", "keyword"), remark

    def _refresh(self) -> None:
        """Specs keep their order. An API sits level with the middle of its specs, where there is room."""
        self.update()
        if self._controller.items == self._items:
            return
        items = self._items = self._controller.items
        specs, apis = ([item for item in items if item.kind == kind] for kind in ("spec", "api"))
        self.links = [(api, spec) for spec in specs for api in apis if api.name in spec.apis]
        rows: dict[Item, float] = {spec: index for index, spec in enumerate(specs)}
        levels: dict[Item, list[float]] = {api: [] for api in apis}
        for api, spec in self.links:
            levels[api].append(rows[spec])
        wanted = {api: sum(found) / len(found) if found else len(specs) for api, found in levels.items()}
        self._rows, free = {}, 0.0
        for api in sorted(apis, key=wanted.__getitem__):
            self._rows[api] = max(free, wanted[api])
            free = self._rows[api] + 1
        self._rows |= rows
        self.setMinimumHeight(int(max((self.box(item).bottom() for item in self._rows), default=0)) + _MARGIN)
