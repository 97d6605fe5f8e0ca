"""Hear at once when another program changes a task's files."""

from collections.abc import Callable

from PySide6.QtCore import QFileSystemWatcher, QObject

from studio.gui.widgets import timer
from studio.task.model import Task, location

_SETTLE_MS = 60  # for a writer to finish its file
_MOST_WATCHED = 500  # the system has few watches to give, and the controller's polling finds the rest


class TaskWatcher(QFileSystemWatcher):
    def __init__(self, parent: QObject, on_change: Callable[[], object]) -> None:
        super().__init__(parent)
        self._settling = timer(self, _SETTLE_MS, on_change)
        self.fileChanged.connect(lambda _: self._settling.start())
        self.directoryChanged.connect(lambda _: self._settling.start())

    def watch(self, task: Task | None) -> None:
        """Call it again after each change, since a file that is replaced is no longer watched."""
        files = [location(task.folder, path) for path in task.documents] if task else []
        wanted = [*dict.fromkeys(file.parent for file in files), *files][:_MOST_WATCHED]
        watched = {*self.files(), *self.directories()}
        if gone := watched.difference(map(str, wanted)):
            self.removePaths(list(gone))
        if new := [str(path) for path in wanted if str(path) not in watched and path.exists()]:
            self.addPaths(new)
