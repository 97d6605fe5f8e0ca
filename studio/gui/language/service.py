"""Keeps Lean's language server running on the open task, and in step with its unsaved text."""

import logging
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal

from studio.errors import InputError
from studio.gui.controller import Controller
from studio.gui.jobs import Lane
from studio.gui.language.connection import Connection
from studio.gui.widgets import timer
from studio.lean.client.library import with_auto_implicit
from studio.lean.client.rpc import KEEP_ALIVE_SECONDS
from studio.lean.job import Job
from studio.lean.lsp import Message, is_library
from studio.lean.mirror import Imports, Mirror
from studio.lean.session import Lean
from studio.task.document import Document
from studio.task.edit import Edit

if TYPE_CHECKING:
    from studio.lean.client.documents import Documents, OpenFile
    from studio.lean.client.queries import Queries

_log = logging.getLogger(__name__)
_PAUSE_MS = 400
_MOST_RESTARTS, _RESTART_WINDOW_SECONDS = 3, 60
_SLOW_IMPORTS = ("studio.lean.client.queries", "markdown_it")  # loaded by the first job, not by the window's thread
Launch = tuple[list[str], dict[str, str]]


class LanguageService(QObject):
    messages_changed = Signal(str)
    progress_changed = Signal(str)
    file_opened = Signal()
    state_changed = Signal()

    def __init__(self, controller: Controller) -> None:
        super().__init__(controller.parent())
        self.is_wanted = True
        self.problem = ""
        self.documents: Documents | None = None
        self.queries: Queries | None = None
        self.mirror: Mirror | None = None
        self.connection: Connection | None = None
        self._jobs = controller.jobs
        self._controller = controller
        self._path: str | None = None
        self._started_with: object = None
        self._when_open: list[Callable[[], object]] = []
        self._crashes: list[float] = []
        self._timer = timer(self, _PAUSE_MS, self.sync)
        timer(self, KEEP_ALIVE_SECONDS * 1000, self._keep_alive, repeats=True).start()
        controller.closing.connect(self.shut_down)
        controller.edited.connect(self._on_edit)
        controller.lean_ready.connect(self.sync)

    @property
    def files(self) -> "dict[str, OpenFile]":
        return self.documents.files if self.documents else {}

    def messages_of(self, path: str) -> list[Message]:
        return self.files[path].messages if path in self.files else []

    def is_settled(self, path: str) -> bool:
        is_syncing = self._timer.isActive() or self._jobs.is_busy(Lane.LANGUAGE) or bool(self._when_open)
        return not is_syncing and path in self.files and not self.files[path].unfinished

    def attend(self, path: str | None) -> None:
        """Follow the file that the curator is looking at."""
        self._path = path if path and path.endswith(".lean") else None
        self._when_open.clear()
        self.sync()

    def sync(self, *, everything: bool = False, then: Callable[[], object] | None = None) -> None:
        """Bring the current file's imports up to date, and open it anew if they have changed."""
        self._timer.stop()
        task, path = self._controller.task, self._path
        if not (self.is_wanted and task and path) or task.manifest_violations:
            return
        if path not in task.documents and not is_library(path):
            return
        if self.problem or not self._controller.has_lean():
            return
        mirror = self.mirror = self.mirror or Mirror()

        def work(job: Job) -> tuple[Launch, Imports] | None:
            for module in _SLOW_IMPORTS:
                import_module(module)
            try:
                lean = Lean.for_task(task, job)
                launch = mirror.launch(task, lean)
                return launch, Imports("") if is_library(path) else mirror.sync(task, path, lean, everything=everything)
            except InputError:  # the lakefile is being edited, and the check says what is wrong
                return None

        self._when_open += [then] if then else []
        self._jobs.start(Lane.LANGUAGE, "Building imports", work, partial(self._synced, path), self._give_up)

    def restart(self) -> None:
        self.shut_down()
        self.sync()

    def shut_down(self) -> None:
        self._timer.stop()
        self._jobs.shut_down(Lane.LANGUAGE)
        self._disconnect()
        if self.mirror:
            self.mirror.close()
        self.mirror, self.problem, self._crashes, self._when_open = None, "", [], []
        self.state_changed.emit()

    def _disconnect(self) -> None:
        if self.connection:
            self.connection.stop()
        documents = self.documents
        self.connection = self.documents = self.queries = None
        while documents and documents.files:
            documents.close(next(iter(documents.files)))

    def _synced(self, path: str, synced: tuple[Launch, Imports] | None) -> None:
        task = self._controller.task
        if synced is None or task is None or self.mirror is None or task.manifest_violations:
            self._when_open.clear()
            return
        launch, imports = synced
        settings = (launch, task.documents.get(task.manifest.lakefile))
        if self.connection is None or settings != self._started_with:
            self._disconnect()
            self._started_with = settings
            self._connect(launch, self.mirror)
        if self.documents is None or not self.documents.is_ready:
            return
        is_new = path not in self.files
        if path in task.documents:
            self.documents.use(path, task.text(path), imports)
        elif is_library(path):
            with suppress(OSError):  # it has gone since it was shown
                self.documents.use(path, with_auto_implicit(Document(Path(path).read_bytes()).text), imports)
        if is_new:
            self.file_opened.emit()
        while self._when_open:
            self._when_open.pop(0)()

    def _connect(self, launch: Launch, mirror: Mirror) -> None:
        from studio.lean.client.documents import Documents
        from studio.lean.client.queries import Queries

        self.connection = Connection(self, *launch, mirror.root)
        self.connection.ended.connect(self._on_crash)
        self.documents = Documents(
            self.connection.endpoint,
            mirror,
            on_ready=self.sync,
            on_messages=self.messages_changed.emit,
            on_progress=self.progress_changed.emit,
        )
        self.queries = Queries(self.documents)

    def _keep_alive(self) -> None:
        if self.documents:
            self.documents.keep_alive()

    def _on_edit(self, edit: Edit) -> None:
        for change in edit.changes:
            if self.documents is None or change.path not in self.files:
                continue
            if change.after is None:
                self.documents.close(change.path)
            else:
                self.documents.change(change.path, change.after.text)
        if edit.changes:
            self._timer.start()

    def _on_crash(self, cause: str) -> None:
        _log.info("The language server stopped: %s", cause)
        self._disconnect()
        now = time.monotonic()
        self._crashes = [*(when for when in self._crashes if now - when < _RESTART_WINDOW_SECONDS), now]
        if len(self._crashes) > _MOST_RESTARTS:
            self._give_up(cause)
        else:
            self.sync()

    def _give_up(self, cause: object) -> None:
        self.problem = f"The language server is off: {cause}. To try again, choose Restart Lean Server."
        self._when_open.clear()
        self.state_changed.emit()
