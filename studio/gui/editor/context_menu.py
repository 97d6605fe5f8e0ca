"""The window's commands in an editor's context menu."""

from collections.abc import Mapping, Sequence

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMenu

_ABOUT_CODE = ("definition", "references", "hover", "pin_goals")
_ABOUT_TEXT = ("toggle_comment", "split", "soft_wrap")


def add_commands(menu: QMenu, actions: Mapping[str, QAction], about_task: Sequence[str]) -> None:
    """Put the commands that are enabled around those of the clipboard, which the menu has already."""

    def enabled(commands: Sequence[str]) -> list[QAction]:
        return [actions[command] for command in commands if actions[command].isEnabled()]

    clipboard = [action for action in menu.actions() if not action.isSeparator()]
    for action in menu.actions():
        menu.removeAction(action)
    for group in (enabled(_ABOUT_CODE), enabled(about_task), clipboard, enabled(_ABOUT_TEXT)):
        menu.addSeparator()
        menu.addActions(group)
