"""The stages, and the commands that are used most."""

from collections.abc import Mapping

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QSizePolicy, QTabBar, QToolBar, QWidget

from studio.gui.navigation import Navigator, Stage
from studio.gui.theme import Mark

_TOOLS = {
    "mark_api": ("Mark API", Mark("ƒ", "keyword")),
    "mark_region": ("Mark Region", Mark("▤", "good")),
    "mark_spec": ("Mark Spec", Mark("∀", "tested")),
    "unmark": ("Unmark", Mark("⊘", "muted")),
    "check": ("Check", Mark("▶", "good")),
    "quick_open": ("Open", Mark("↗", "muted")),
    "search": ("Commands", Mark("≡", "muted")),
}


class ToolBar(QToolBar):
    def __init__(self, navigator: Navigator, actions: Mapping[str, QAction]) -> None:
        super().__init__("Stages and commands", movable=False, iconSize=QSize(16, 16))
        self._actions = actions
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.PreventContextMenu)
        self.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        stages, gap = QTabBar(documentMode=True, drawBase=False), QWidget()
        stages.setAccessibleName("Stages")
        for stage in Stage:
            stages.addTab(stage.name.title())
        stages.currentChanged.connect(navigator.show_stage)
        navigator.stage_changed.connect(stages.setCurrentIndex)
        self.addWidget(stages)
        gap.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        for command, (caption, _) in _TOOLS.items():
            if command in ("mark_api", "check"):
                self.addSeparator()
            if command == "quick_open":
                self.addWidget(gap)
            action = actions[command]
            action.setIconText(caption)
            action.setIconVisibleInMenu(False)
            action.setToolTip(f"{action.text().replace('&', '')} ({action.shortcut().toString()})")
            self.addAction(action)

    def draw_icons(self) -> None:
        for command, (_, mark) in _TOOLS.items():
            self._actions[command].setIcon(mark.icon())
