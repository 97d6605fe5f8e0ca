"""A command is declared once, for its menu, its shortcut and the search box."""

from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, dataclass

from PySide6.QtCore import QStringListModel, Qt
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QCompleter, QLineEdit, QMainWindow, QMenu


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
        menus: dict[str, QMenu] = {}
        for command in commands:
            if command.menu not in menus:
                menus[command.menu] = window.menuBar().addMenu(command.menu)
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


class CommandSearch(QLineEdit):
    def __init__(self, commands: CommandSet) -> None:
        super().__init__(placeholderText="Search commands (Ctrl+Shift+P)")
        self.setAccessibleName("Search commands")
        self.setMaximumWidth(260)
        self._commands = commands
        self._titles = QStringListModel(self)
        completer = QCompleter(self._titles, self)
        completer.setCaseSensitivity(Qt.CaseSensitivity.CaseInsensitive)
        completer.setFilterMode(Qt.MatchFlag.MatchContains)
        completer.activated.connect(self._run, Qt.ConnectionType.QueuedConnection)
        self.setCompleter(completer)
        self.textEdited.connect(lambda _: self._titles.setStringList(list(self._available())))
        self.returnPressed.connect(lambda: self._run(self.text()))

    def _available(self) -> dict[str, QAction]:
        return {
            action.text().replace("&", ""): action for action in self._commands.actions.values() if action.isEnabled()
        }

    def _run(self, typed: str) -> None:
        matches = [action for title, action in self._available().items() if typed.lower() in title.lower()]
        if matches and self.text():
            self.clear()
            matches[0].trigger()
