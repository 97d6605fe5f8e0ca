"""The strip at the window's edge: the stages, and the ways to the start page, the manual and the settings."""

from collections.abc import Mapping

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QFrame, QSizePolicy, QToolButton

from studio.gui.navigation import Stage
from studio.gui.theme import icon
from studio.gui.widgets import column

_STAGE_ICONS = dict(zip(Stage, ("repo-clone", "edit", "checklist", "inbox", "package"), strict=True))
_ABOVE = {"start_page": ("Start", "home")}
_ABOVE |= {f"stage_{stage.name.lower()}": (stage.name.title(), name) for stage, name in _STAGE_ICONS.items()}
_BELOW = {"manual": ("Manual", "book"), "settings": ("Settings", "settings-gear")}


class Rail(QFrame):
    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("rail")
        self.buttons = {command: _button(title) for command, (title, _) in (_ABOVE | _BELOW).items()}
        self.setLayout(column(*map(self.buttons.get, _ABOVE), None, *map(self.buttons.get, _BELOW)))
        self.setFixedWidth(self.fontMetrics().horizontalAdvance("Validate 99") + 6)
        self._current = ""

    def connect_to(self, actions: Mapping[str, QAction]) -> None:
        for command, button in self.buttons.items():
            button.clicked.connect(actions[command].trigger)
            button.clicked.connect(self.draw)
            button.setToolTip(actions[command].shortcut().toString())

    def show_current(self, stage: int | None) -> None:
        """None is the start page."""
        self._current = "start_page" if stage is None else f"stage_{Stage(stage).name.lower()}"
        self.draw()

    def show_count(self, stage: Stage, count: int) -> None:
        """Of what waits for the curator there."""
        title = stage.name.title()
        self.buttons[f"stage_{title.lower()}"].setText(f"{title} {min(count, 99)}" if count else title)

    def draw(self) -> None:
        for command, (_, name) in (_ABOVE | _BELOW).items():
            self.buttons[command].setChecked(command == self._current)
            self.buttons[command].setIcon(icon(name, "accent" if command == self._current else "muted"))


def _button(title: str) -> QToolButton:
    button = QToolButton(toolButtonStyle=Qt.ToolButtonStyle.ToolButtonTextUnderIcon)
    button.setText(title)
    button.setAccessibleName(title)
    button.setCheckable(True)
    button.setIconSize(QSize(22, 22))
    button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    button.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
    font = button.font()
    font.setPointSizeF(font.pointSizeF() * 0.88)
    button.setFont(font)
    return button
