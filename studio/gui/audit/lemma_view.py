"""A run's proofs on the left, and the helper lemmas that they rest on to their right."""

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter, QPainterPath, QPen
from PySide6.QtWidgets import QFrame, QGraphicsScene, QGraphicsView

from studio.checks.findings import counted
from studio.grading.lemmas import LemmaGraph, Theorem
from studio.gui.theme import current_theme
from studio.gui.widgets import plain_tooltip

MOST_DRAWN = 250
_WIDTH, _GAP, _PADDING = 160, 40, 5


class LemmaView(QGraphicsView):
    def __init__(self, graph: LemmaGraph) -> None:
        super().__init__()
        self.setAccessibleName("The graph of helper lemmas")
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setRenderHint(QPainter.RenderHint.Antialiasing)
        self.setAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignTop)
        self.setDragMode(QGraphicsView.DragMode.ScrollHandDrag)
        self._scene = QGraphicsScene(self)
        self.setScene(self._scene)
        linked = [index for index, theorem in enumerate(graph.theorems) if theorem.is_helper or theorem.uses]
        drawn = sorted(sorted(linked, key=lambda index: -graph.theorems[index].reuse)[:MOST_DRAWN])
        boxes = self._lay_out(graph, drawn)
        for index in drawn:
            for used in graph.theorems[index].uses:
                if used in boxes:
                    self._draw_use(boxes[index], boxes[used])
        for index in drawn:
            self._draw_theorem(graph.theorems[index], boxes[index])
        self.setSceneRect(self._scene.itemsBoundingRect().adjusted(-10, -10, 10, 10))

    def _lay_out(self, graph: LemmaGraph, drawn: list[int]) -> dict[int, QRectF]:
        """Place the theorems in a column for each depth, a lemma level with its first user where there is room."""
        height = 2 * (self.fontMetrics().height() + _PADDING)
        boxes: dict[int, QRectF] = {}
        wanted: dict[int, float] = {}
        for depth in sorted({graph.theorems[index].depth for index in drawn}):
            free = 0.0
            level = [index for index in drawn if graph.theorems[index].depth == depth]
            for index in sorted(level, key=lambda index: wanted.get(index, 0)):
                top = max(free, wanted.get(index, 0))
                boxes[index] = QRectF(depth * (_WIDTH + _GAP), top, _WIDTH, height)
                free = top + height + 10
                for used in graph.theorems[index].uses:
                    wanted.setdefault(used, top)
        return boxes

    def _draw_use(self, user: QRectF, used: QRectF) -> None:
        start, end = QPointF(user.right(), user.center().y()), QPointF(used.left(), used.center().y())
        path, bend = QPainterPath(start), QPointF(_GAP / 2, 0)
        path.cubicTo(start + bend, end - bend, end)
        self._scene.addPath(path, QPen(current_theme().colour("muted")))

    def _draw_theorem(self, theorem: Theorem, box: QRectF) -> None:
        theme, metrics = current_theme(), self.fontMetrics()
        pen = QPen(theme.colour("accent" if theorem.is_helper else "good"), min(theorem.reuse, 3))
        frame = self._scene.addRect(box, pen, theme.colour("window" if theorem.is_helper else "region"))
        frame.setToolTip(plain_tooltip(f"{theorem.name}\n{theorem.file}"))
        facts = counted(theorem.lines, "line")
        if theorem.is_helper:
            facts += f", in {counted(theorem.reuse, 'proof')}"
        for line, (text, role) in enumerate(((theorem.name, "text"), (facts, "muted"))):
            shortened = metrics.elidedText(text, Qt.TextElideMode.ElideMiddle, _WIDTH - 2 * _PADDING)
            item = self._scene.addSimpleText(shortened)
            item.setBrush(theme.colour(role))
            item.setPos(box.left() + _PADDING, box.top() + _PADDING + line * metrics.height())
