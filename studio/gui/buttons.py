"""The buttons that stand for commands: in the toolbar, on the pages, and under the evidence."""

from PySide6.QtCore import QObject, QSize, Qt
from PySide6.QtWidgets import QMainWindow, QPushButton, QSizePolicy, QToolBar, QWidget

from studio.gui.commands import CommandSet
from studio.gui.layout import Panes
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
_ONLY_WHEN_ENABLED = ("equivalent", "weaker", "acknowledge")
_UNDER_EVIDENCE = {
    "fix": "Fix…",
    "pin": "Pin Input",
    "keep": "Keep Proof",
    "write_proof": "Write a Proof",
    "waive": "Waive…",
    "withdraw": "Withdraw Waiver",
    "review": "Review",
}


class CommandButtons(QObject):
    def __init__(self, window: QMainWindow, commands: CommandSet, panes: Panes) -> None:
        super().__init__(window)
        self._actions = commands.actions
        self._on_pages = {
            "waive": panes.release.waive_button,
            "withdraw": panes.release.withdraw_button,
            "export": panes.release.export_button,
            **panes.source.buttons,
            **panes.comparison.buttons,
            "verify": panes.release.verify_button,
            "check_all": panes.release.readiness.check_button,
            "trial": panes.audit.trial.start_button,
            **panes.audit.inbox.buttons,
        }
        self._under_evidence = {command: QPushButton(title) for command, title in _UNDER_EVIDENCE.items()}
        for command, button in self._under_evidence.items():
            button.setCheckable(self._actions[command].isCheckable())
            panes.inspector.add_button(button)
        for command, button in (*self._on_pages.items(), *self._under_evidence.items()):
            button.clicked.connect(self._actions[command].trigger)
        self._fill(window.addToolBar("Stages and commands"), panes.stages)

    def refresh(self) -> None:
        for command, button in self._on_pages.items():
            button.setEnabled(self._actions[command].isEnabled())
        for command in _ONLY_WHEN_ENABLED:
            self._on_pages[command].setVisible(self._actions[command].isEnabled())
        for command, button in self._under_evidence.items():
            button.setVisible(self._actions[command].isEnabled())
            button.setChecked(self._actions[command].isChecked())

    def draw_icons(self) -> None:
        for command, (_, mark) in _TOOLS.items():
            self._actions[command].setIcon(mark.icon())

    def _fill(self, bar: QToolBar, stages: QWidget) -> None:
        bar.setMovable(False)
        bar.setContextMenuPolicy(Qt.ContextMenuPolicy.PreventContextMenu)
        bar.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        bar.setIconSize(QSize(16, 16))
        bar.addWidget(stages)
        gap = QWidget()
        gap.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        for command, (caption, _) in _TOOLS.items():
            if command in ("mark_api", "check"):
                bar.addSeparator()
            if command == "quick_open":
                bar.addWidget(gap)
            action = self._actions[command]
            action.setIconText(caption)
            action.setIconVisibleInMenu(False)
            action.setToolTip(f"{action.text().replace('&', '')} ({action.shortcut().toString()})")
            bar.addAction(action)
