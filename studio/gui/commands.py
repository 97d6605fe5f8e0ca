"""A command of the window is declared once, for its menu, its shortcut, its buttons and the palette."""

from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, dataclass

from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QAction, QKeyEvent, QKeySequence
from PySide6.QtWidgets import QMainWindow, QMenu, QPushButton, QWidget

from studio.errors import StudioError
from studio.gui.picker import Choice

_MENUS = ("&File", "&Edit", "&View", "&Go", "&Task", "&Help")
_OF_TASK = ("&Mark", "&Findings", "&Source", "A&ssistant", "&Audit", "&Release")


@dataclass(frozen=True)
class MenuCommand:
    id: str
    title: str
    run: Callable[[], object]
    shortcut: str = ""
    _: KW_ONLY
    menu: str
    enabled: Callable[[], object] = lambda: True
    checked: Callable[[], bool] | None = None
    starts_group: bool = False
    within: QWidget | None = None  # where the focus must be for the shortcut, if other panes use those keys


class CommandButton(QPushButton):
    """A button that stands for a command. If it `hides`, it is shown only while the command is enabled."""

    def __init__(self, command: str, title: str, *, hides: bool = False) -> None:
        super().__init__(title)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)  # a click leaves the focus on what the command acts on
        self.command, self.hides = command, hides
        self._is_offered = True

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.click()
        else:
            super().keyPressEvent(event)

    def offer(self, is_offered: bool | None = None) -> None:
        """One that hides is shown if it is enabled, and its pane has not said otherwise."""
        self._is_offered = self._is_offered if is_offered is None else is_offered
        if self.hides:
            self.setVisible(self._is_offered and self.isEnabled())


class CommandSet:
    def __init__(
        self, window: QMainWindow, commands: Sequence[MenuCommand], on_failure: Callable[[StudioError], object]
    ) -> None:
        self._window, self._commands, self._on_failure = window, commands, on_failure
        self.actions: dict[str, QAction] = {}
        menus = {title: window.menuBar().addMenu(title) for title in _MENUS}
        menus |= {title: QMenu(title, window) for title in _OF_TASK}
        for command in commands:
            if command.starts_group:
                menus[command.menu].addSeparator()
            action = self.actions[command.id] = QAction(command.title, window)
            action.setShortcuts(QKeySequence.listFromString(command.shortcut) if command.shortcut else [])
            if command.within:
                action.setShortcutContext(Qt.ShortcutContext.WidgetWithChildrenShortcut)
                command.within.addAction(action)
            action.setCheckable(command.checked is not None)
            action.triggered.connect(lambda _=False, command=command: self._run(command))
            menus[command.menu].addAction(action)
        menus["&Task"].addSeparator()
        for title in _OF_TASK:
            menus["&Task"].addMenu(menus[title])
        self._buttons = window.findChildren(CommandButton)
        for button in self._buttons:
            button.setCheckable(self.actions[button.command].isCheckable())
            button.clicked.connect(self.actions[button.command].trigger)

    def refresh(self, *only: str) -> None:
        for command in (command for command in self._commands if not only or command.id in only):
            self.actions[command.id].setEnabled(bool(command.enabled()))
            if command.checked:
                self.actions[command.id].setChecked(command.checked())
        for button in self._buttons:
            action = self.actions[button.command]
            button.setEnabled(action.isEnabled())
            button.setChecked(action.isChecked())
            button.setToolTip(action.shortcut().toString())
            button.offer()

    def pop_up(self, commands: Sequence[str], place: QPoint) -> None:
        """Show those of some commands that are enabled, as a context menu."""
        self.refresh()
        if actions := [self.actions[command] for command in commands if self.actions[command].isEnabled()]:
            menu = QMenu(self._window)
            menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
            menu.addActions(actions)
            menu.popup(place)

    def choices(self) -> list[Choice]:
        """List the enabled commands, for the palette."""
        self.refresh()
        enabled = [action for action in self.actions.values() if action.isEnabled()]
        return [Choice(item.text().replace("&", ""), item.shortcut().toString(), item.trigger) for item in enabled]

    def _run(self, command: MenuCommand) -> None:
        try:
            command.run()
        except StudioError as error:
            self._on_failure(error)
