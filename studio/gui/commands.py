"""A command is declared once, for its menu, its shortcut and the palette."""

from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, dataclass

from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMainWindow, QMenu

from studio.gui.picker import Choice

_MENUS = ("&File", "&Edit", "&Go", "&Source", "&Mark", "&Task", "&Check", "&Audit", "&View", "&Help")


@dataclass(frozen=True)
class Command:
    id: str
    title: str
    run: Callable[[], object]
    shortcut: str = ""
    _: KW_ONLY
    menu: str
    enabled: Callable[[], bool] = lambda: True
    checked: Callable[[], bool] | None = None
    starts_group: bool = False


class CommandSet:
    def __init__(self, window: QMainWindow, commands: Sequence[Command]) -> None:
        self._commands = commands
        self.actions: dict[str, QAction] = {}
        menus: dict[str, QMenu] = {title: window.menuBar().addMenu(title) for title in _MENUS}
        for command in commands:
            if command.starts_group:
                menus[command.menu].addSeparator()
            action = self.actions[command.id] = QAction(command.title, window)
            action.setShortcuts(QKeySequence.listFromString(command.shortcut) if command.shortcut else [])
            action.setCheckable(command.checked is not None)
            action.triggered.connect(lambda _=False, run=command.run: run())
            menus[command.menu].addAction(action)

    def refresh(self) -> None:
        for command in self._commands:
            self.actions[command.id].setEnabled(command.enabled())
            if command.checked:
                self.actions[command.id].setChecked(command.checked())

    def choices(self) -> list[Choice]:
        """For the palette."""
        self.refresh()
        return [
            Choice(action.text().replace("&", ""), action.shortcut().toString(), action.trigger)
            for action in self.actions.values()
            if action.isEnabled()
        ]
