"""Keeps Lean's language server running on the open task, and in step with its unsaved text."""

import logging
import os
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from itertools import count
from typing import Any

from PySide6.QtCore import QObject, Signal

from studio.errors import InputError
from studio.gui.controller import Controller
from studio.gui.jobs import Lane
from studio.gui.language.connection import Connection
from studio.gui.widgets import timer
from studio.lean.job import Job
from studio.lean.lsp import ERROR, Message, Position, Range, path_of
from studio.lean.mirror import Imports, Mirror
from studio.lean.session import Lean
from studio.task.edit import Edit

_log = logging.getLogger(__name__)
_MOST_OPEN = 3  # each has a process of its own
_PAUSE_MS = 400
_MOST_RESTARTS, _RESTART_WINDOW_SECONDS = 3, 60
_FATAL = 2
_CAPABILITIES = {"textDocument": {"completion": {"completionItem": {"insertReplaceSupport": True}}}}
Launch = tuple[list[str], dict[str, str]]


@dataclass
class OpenFile:
    imports: Imports
    version: int
    messages: list[Message] = field(default_factory=list)
    unfinished: list[tuple[int, int]] = field(default_factory=lambda: [(1, 1)])  # lines, from 1
    restarted_at: int = 0  # the version at which its worker was last started again


class LanguageService(QObject):
    messages_changed = Signal(str)
    progress_changed = Signal(str)
    state_changed = Signal()

    def __init__(self, controller: Controller) -> None:
        super().__init__(controller.parent())
        self.is_wanted = True
        self.problem = ""
        self.files: dict[str, OpenFile] = {}  # the one used last is last
        self.token_types: list[str] = []
        self.mirror: Mirror | None = None
        self.connection: Connection | None = None
        self._jobs = controller.jobs
        self._controller = controller
        self._path: str | None = None
        self._started_with: object = None
        self._is_initialized = False
        self._when_open: list[Callable[[], object]] = []
        self._versions = count(1)
        self._crashes: list[float] = []
        self._timer = timer(self, _PAUSE_MS, self.sync)
        controller.closing.connect(self.shut_down)
        controller.edited.connect(self._on_edit)
        controller.lean_ready.connect(self.sync)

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
        if not (self.is_wanted and task and path and path in task.documents and not task.manifest_violations):
            return
        if self.problem or not self._controller.has_lean():
            return
        mirror = self.mirror = self.mirror or Mirror()

        def work(job: Job) -> tuple[Launch, Imports] | None:
            try:
                lean = Lean.for_task(task, job)
                return mirror.launch(task, lean), mirror.sync(task, path, lean, everything=everything)
            except InputError:  # the lakefile is being edited, and the check says what is wrong
                return None

        self._when_open += [then] if then else []
        self._jobs.start(Lane.LANGUAGE, "Building imports", work, partial(self._synced, path), self._give_up)

    def request(self, path: str, method: str, parameters: dict[str, Any], on_result: Callable[[Any], object]) -> int:
        """Send a request, and give a number to cancel it by. Nothing is heard if the file is not open."""
        if not (self.connection and self.mirror and path in self.files):
            return 0
        return self.connection.request(method, self._identity(path) | parameters, on_result)

    def request_at(self, path: str, method: str, at: Position, on_result: Callable[[Any], object], **more: Any) -> int:
        return self.request(path, method, {"position": at._asdict(), **more}, on_result)

    def cancel(self, number: int) -> None:
        if self.connection:
            self.connection.cancel(number)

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
        self.connection, self._is_initialized = None, False
        for path in list(self.files):
            self._close(path)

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
            self._connect(Connection(self, *launch, self.mirror.root))
        if not self._is_initialized or path not in task.documents:
            return
        if path not in self.files or self.files[path].imports.key != imports.key:
            self._open(path, imports)
        self.files[path] = self.files.pop(path)
        if self.files[path].imports != imports:
            self.files[path].imports = imports
            self.messages_changed.emit(path)
        while self._when_open:
            self._when_open.pop(0)()

    def _connect(self, connection: Connection) -> None:
        def initialized(reply: Any) -> None:
            legend = (reply or {}).get("capabilities", {}).get("semanticTokensProvider", {}).get("legend", {})
            self.token_types, self._is_initialized = legend.get("tokenTypes", []), True
            connection.notify("initialized", {})
            self.sync()

        self.connection = connection
        connection.notified.connect(self._on_notification)
        connection.ended.connect(self._on_crash)
        connection.request("initialize", {"processId": os.getpid(), "capabilities": _CAPABILITIES}, initialized)

    def _identity(self, path: str, **more: Any) -> dict[str, Any]:
        assert self.mirror
        return {"textDocument": {"uri": self.mirror.file_of(path).as_uri(), **more}}

    def _open(self, path: str, imports: Imports) -> None:
        assert self.connection and self._controller.task
        for opened in [path] if path in self.files else list(self.files)[: 1 - _MOST_OPEN]:
            self._close(opened)
        self.files[path] = OpenFile(imports, next(self._versions))
        text = self._controller.task.text(path)
        document = self._identity(path, languageId="lean4", version=self.files[path].version, text=text)
        self.connection.notify("textDocument/didOpen", document | {"dependencyBuildMode": "never"})
        self.progress_changed.emit(path)

    def _close(self, path: str) -> None:
        del self.files[path]
        if self.connection:
            self.connection.notify("textDocument/didClose", self._identity(path))
        self.messages_changed.emit(path)
        self.progress_changed.emit(path)

    def _on_edit(self, edit: Edit) -> None:
        for change in edit.changes:
            if change.path in self.files and change.after is None:
                self._close(change.path)
            elif change.path in self.files and change.after and self.connection:
                file = self.files[change.path]
                file.version, file.unfinished = next(self._versions), file.unfinished or [(0, 0)]
                changes = {"contentChanges": [{"text": change.after.text}]}
                document = self._identity(change.path, version=file.version)
                self.connection.notify("textDocument/didChange", document | changes)
        if edit.changes:
            self._timer.start()

    def _on_notification(self, method: str, parameters: Any) -> None:
        if method not in ("textDocument/publishDiagnostics", "$/lean/fileProgress") or self.mirror is None:
            return
        about = parameters.get("textDocument", parameters)
        path = self.mirror.path_of(path_of(about["uri"])) or ""
        file = self.files.get(path)
        if file is None or about.get("version") != file.version:
            return
        if "diagnostics" in parameters:
            file.messages = [Message.of(diagnostic) for diagnostic in parameters["diagnostics"]]
            self.messages_changed.emit(path)
            return
        spans = [Range.of(part["range"]) for part in parameters["processing"] if part.get("kind") != _FATAL]
        file.unfinished = [(span.start.line + 1, span.end.line + 1) for span in spans]
        if len(spans) < len(parameters["processing"]):
            self._on_worker_crash(path, file)
        self.progress_changed.emit(path)

    def _on_worker_crash(self, path: str, file: OpenFile) -> None:
        """Restart a file's worker once. A failed import looks the same, but has an error on the first line."""
        if any(message.severity == ERROR and message.range.start.line == 0 for message in file.messages):
            return
        if file.restarted_at != file.version:
            self._open(path, file.imports)
            self.files[path].restarted_at = self.files[path].version
            return
        text = "Lean crashed on this file twice. It may have run out of memory or stack. An edit starts it again."
        file.messages = [*file.messages, Message(Range(Position(0, 0), Position(0, 1)), 0, ERROR, text)]
        self.messages_changed.emit(path)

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
