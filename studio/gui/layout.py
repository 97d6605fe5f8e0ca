"""How each stage of the work arranges the panes."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QSizePolicy, QSplitter, QStackedWidget, QWidget

from studio.gui.navigation import Stage
from studio.gui.widgets import column, named_panel, splitter

# How each splitter divides its room, until the curator moves it. The side and the inspector are in pixels.
_SHARES = {
    "source_columns": [290, 900, 0],
    "source_editors": [50, 50],
    "author_columns": [245, 615, 340],
    "author_rows": [78, 22],
    "validate_columns": [245, 615, 340],
}


class StageLayout(QWidget):
    """Places and hides the widgets that it is given, and does nothing else with them."""

    def __init__(
        self,
        *,
        task_side: QWidget,
        source_side: QWidget,
        search: QWidget,
        source_view: QWidget,
        editor: QWidget,
        bottom: QWidget,
        overview: QWidget,
        inspector: QWidget,
        start: QWidget,
        pages: dict[int, QWidget],
    ) -> None:
        super().__init__()
        self.shares = dict(_SHARES)
        self._task_side, self._source_side, self._search = task_side, source_side, search
        self._source_view, self._bottom, self._overview, self._inspector = source_view, bottom, overview, inspector
        self._start, self._own_pages = start, pages
        self._shown: dict[str, QSplitter] = {}
        self._stage, self.has_bottom, self.has_side = Stage.AUTHOR, True, True
        across, down = Qt.Orientation.Horizontal, Qt.Orientation.Vertical
        self._editors = splitter(across, (source_view, 1), (editor, 1))
        self._rows = splitter(down, (self._editors, 1), (bottom, 1))
        self._sides, self._middle = _stack(task_side, source_side, search), _stack(self._rows, overview)
        self._side = named_panel("side", column(self._sides))
        self._columns = splitter(across, (self._side, 1), (self._middle, 1), (inspector, 1))
        self._pages = _stack(self._columns, start, *pages.values())
        self.setLayout(column(self._pages))
        for divider in (self._columns, self._rows, self._editors):
            divider.splitterMoved.connect(self._note_shares)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if self._pages.currentWidget() is self._columns:
            self._columns.setSizes(self._sizes(f"{self._stage.name.lower()}_columns"))

    def show_start(self) -> None:
        self._pages.setCurrentWidget(self._start)

    def show_search(self, is_shown: bool) -> None:
        usual = self._source_side if self._stage is Stage.SOURCE else self._task_side
        self._sides.setCurrentWidget(self._search if is_shown else usual)
        self._side.setVisible(is_shown or self.has_side)

    def show_parts(self, *, bottom: bool, side: bool) -> None:
        if (bottom, side) != (self.has_bottom, self.has_side):
            self.has_bottom, self.has_side = bottom, side
            self.arrange(self._stage)

    def arrange(self, stage: int) -> None:
        self._stage = Stage(stage)
        self._pages.setCurrentWidget(self._own_pages.get(stage, self._columns))
        if stage in self._own_pages:
            return
        self.show_search(self._sides.currentWidget() is self._search and stage == Stage.AUTHOR)
        self._middle.setCurrentWidget(self._overview if stage == Stage.VALIDATE else self._rows)
        self._source_view.setVisible(stage == Stage.SOURCE)
        self._bottom.setVisible(stage == Stage.AUTHOR and self.has_bottom)
        self._inspector.setVisible(stage != Stage.SOURCE)
        dividers = {"columns": self._columns, "rows": self._rows, "editors": self._editors}
        keyed = {f"{self._stage.name.lower()}_{part}": divider for part, divider in dividers.items()}
        self._shown = {key: divider for key, divider in keyed.items() if key in self.shares}
        for key, divider in self._shown.items():
            divider.refresh()
            divider.setSizes(self._sizes(key) if divider is self._columns else [it * 100 for it in self.shares[key]])

    def _sizes(self, key: str) -> list[int]:
        """On a wide screen the code gets most of the added room."""
        side, middle, inspector = self.shares[key]
        more = max(self.width() - side - middle - inspector, 0)
        return [
            side + more // 10,
            middle + more * (6 if inspector else 9) // 10,
            inspector and inspector + more * 3 // 10,
        ]

    def _note_shares(self) -> None:
        is_whole = self.has_bottom and self.has_side
        self.shares |= {key: divider.sizes() for key, divider in self._shown.items() if is_whole}


def _stack(*pages: QWidget) -> QStackedWidget:
    """A page that is hidden asks for no room."""
    stack = QStackedWidget()

    def follow(current: int) -> None:
        for index, page in enumerate(pages):
            policy = QSizePolicy.Policy.Preferred if index == current else QSizePolicy.Policy.Ignored
            page.setSizePolicy(policy, policy)

    for page in pages:
        stack.addWidget(page)
    stack.currentChanged.connect(follow)
    follow(0)
    return stack
