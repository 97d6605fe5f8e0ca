"""The page that the window opens on: the ways to begin, and the tasks that were open before."""

from pathlib import Path

from PySide6.QtCore import QSize, Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QFrame

from studio.gui.commands import CommandButton
from studio.gui.settings import Settings
from studio.gui.theme import Mark, icon
from studio.gui.widgets import Row, Table, column, panel, plain_label, row, styled

_ABOUT = "Turn code into Lean 4 benchmark tasks, and see within seconds which specs are false, empty or too weak."
_WAYS = {
    "import": ("Import a Source…", "Draft a task from Python, Dafny, Verus, Coq or Lean", "repo-clone"),
    "new_task": ("New Task…", "Start from ordinary Lean", "add"),
    "open": ("Open…", "A task, or a folder of tasks", "folder-opened"),
    "tutorial": ("Tutorial…", "Ten minutes from a faulty task to a release", "mortar-board"),
    "examples": ("Examples", "Finished tasks to look through", "book"),
}


class StartPage(QFrame):
    folder_chosen = Signal(Path)

    def __init__(self, settings: Settings) -> None:
        super().__init__()
        self.setObjectName("page")
        self._settings = settings
        self.ways = {
            command: CommandButton(command, f"  {title}\n  {note}") for command, (title, note, _) in _WAYS.items()
        }
        for command, button in self.ways.items():
            styled(button, "card").setIconSize(QSize(26, 26))
            button.setAccessibleName(_WAYS[command][0])
        self.recent = Table("Recent tasks", ["Name", "Folder"])
        self.recent.setHeaderHidden(True)
        self.recent.clicked.connect(lambda index: self.folder_chosen.emit(self.recent.rows[index.row()].value))
        self.recent.entered.connect(self.folder_chosen)
        begin = column(styled(plain_label("Begin"), "heading"), *self.ways.values(), None, spacing=8)
        recent = column(styled(plain_label("Recent"), "heading"), self.recent, spacing=8)
        title, about = (
            styled(plain_label("Lean Task Studio"), "headline"),
            styled(plain_label(_ABOUT, wrap=True), "muted"),
        )
        content = panel(column(column(title, about, spacing=6), row(begin, recent, spacing=40, stretch=1), spacing=28))
        content.setMaximumSize(940, 470)
        centred = row(None, content, None, margin=24)
        centred.setStretch(1, 20)
        self.setLayout(centred)

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self.refresh()
        (self.recent if self.recent.rows else self.ways["import"]).setFocus()

    def refresh(self) -> None:
        for command, button in self.ways.items():
            button.setIcon(icon(_WAYS[command][2], "accent"))
        folders = [folder for folder in self._settings.recent if folder.is_dir()]
        rows = [Row((folder.name, str(folder.parent)), Mark("▤", "muted"), folder) for folder in folders]
        self.recent.set_rows(rows, "The tasks that you open are listed here.")
        self.recent.select(next(iter(folders), None))
