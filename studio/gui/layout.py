"""How each stage of the work arranges the panes."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QSplitter, QStackedWidget, QWidget

from studio.gui.navigation import Stage
from studio.gui.widgets import column, panel, splitter

# How each splitter divides its room, until the curator moves it.
_SHARES = {
    "side": [21, 79],
    "beside_editor": [42, 58],
    "source_across": [45, 55, 0],
    "source_down": [80, 20],
    "author_across": [0, 66, 34],
    "author_down": [75, 25],
    "validate_across": [0, 66, 34],
    "validate_down": [52, 48],
}


class StageLayout(QWidget):
    """Places and hides the widgets that it is given, and does nothing else with them."""

    def __init__(
        self,
        *,
        side: QWidget,
        notices: QWidget,
        source: QWidget,
        editor: QWidget,
        goals: QWidget,
        inspector: QWidget,
        results: QWidget,
        pages: dict[int, QWidget],
    ) -> None:
        super().__init__()
        self.shares = dict(_SHARES)
        self._source, self._goals, self._own_pages = source, goals, pages
        self._shown: dict[str, QSplitter] = {}
        across, down = Qt.Orientation.Horizontal, Qt.Orientation.Vertical
        self._beside_editor = splitter(down, (goals, 1), (inspector, 1))
        self._top = splitter(across, (source, 1), (editor, 1), (self._beside_editor, 1))
        self._work = splitter(down, (self._top, 1), (results, 1))
        self._pages = QStackedWidget()
        for page in (self._work, *pages.values()):
            self._pages.addWidget(page)
        self._side = splitter(across, (side, 1), (panel(column(notices, self._pages, stretch=1)), 1))
        self.setLayout(column(self._side))
        for divider in (self._side, self._top, self._work, self._beside_editor):
            divider.splitterMoved.connect(self._note_shares)

    def arrange(self, stage: int) -> None:
        self._pages.setCurrentWidget(self._own_pages.get(stage, self._work))
        self._source.setVisible(stage == Stage.SOURCE)
        self._beside_editor.setVisible(stage != Stage.SOURCE)
        self._goals.setVisible(stage == Stage.AUTHOR)
        self._shown, name = {"side": self._side}, Stage(stage).name.lower()
        if stage not in self._own_pages:
            self._shown |= {f"{name}_across": self._top, f"{name}_down": self._work}
        if stage == Stage.AUTHOR:
            self._shown["beside_editor"] = self._beside_editor
        for key, divider in self._shown.items():
            divider.setSizes([share * 100 for share in self.shares[key]])

    def _note_shares(self) -> None:
        self.shares |= {key: divider.sizes() for key, divider in self._shown.items()}
