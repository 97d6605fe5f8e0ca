"""The files that are open in one server, and what it has said of them.

A file's name is its path in the task, or the whole path of a library's file.
"""

import os
from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from typing import Any

from lsprotocol import types

from studio.lean.client.endpoint import Endpoint
from studio.lean.client.rpc import RpcSession
from studio.lean.client.schema import decoded, encoded, prepare
from studio.lean.lsp import ERROR, WARNING, Message, Position, Range, is_library, path_of
from studio.lean.mirror import Imports, Mirror

_MOST_OPEN = 3  # each has a process of its own
_FATAL = 2
_FILE_PROGRESS = "$/lean/fileProgress"
_CRASHED_TWICE = "Lean crashed on this file twice. It may have run out of memory or stack. An edit starts it again."
_COMPLETION = types.CompletionClientCapabilities(
    completion_item=types.ClientCompletionItemOptions(insert_replace_support=True)
)
_INITIALIZE = encoded(
    types.InitializeParams(
        types.ClientCapabilities(text_document=types.TextDocumentClientCapabilities(completion=_COMPLETION)),
        process_id=os.getpid(),
        initialization_options={"hasWidgets": True},  # so that messages keep their subterms and suggestions
    )
)
_versions = count(1)  # shared by all servers, so that a version names one text
prepare(
    types.DidOpenTextDocumentParams,
    types.DidChangeTextDocumentParams,
    types.DidCloseTextDocumentParams,
    types.SemanticTokensLegend,
)


@dataclass
class OpenFile:
    imports: Imports
    text: str
    version: int
    published: list[Message] = field(default_factory=list)
    published_for: int = 0  # a version
    unfinished: list[tuple[int, int]] = field(default_factory=lambda: [(1, 1)])  # lines, from 1
    restarted_at: int = 0  # the version at which its worker was last started again
    session: RpcSession | None = None

    @property
    def messages(self) -> list[Message]:
        if not self.imports.problem:
            return self.published
        header = Range(Position(0, 0), Position(0, len("import")))
        return [Message(header, 0, WARNING, self.imports.problem), *self.published]


class Documents:
    def __init__(
        self,
        endpoint: Endpoint,
        mirror: Mirror,
        *,
        on_ready: Callable[[], object],
        on_messages: Callable[[str], object],
        on_progress: Callable[[str], object],
    ) -> None:
        self.endpoint, self.mirror = endpoint, mirror
        self.files: dict[str, OpenFile] = {}  # the one used last is last
        self.token_types: list[str] = []
        self.is_ready = False
        self._on_ready, self._on_messages, self._on_progress = on_ready, on_messages, on_progress
        endpoint.on_notification = self._on_notification
        endpoint.request(types.INITIALIZE, _INITIALIZE, self._on_initialized)

    def uri_of(self, name: str) -> str:
        return (Path(name) if is_library(name) else self.mirror.file_of(name)).as_uri()

    def name_of(self, file: Path) -> str:
        return self.mirror.path_of(file) or str(file)

    def use(self, name: str, text: str, imports: Imports) -> None:
        """Have a file open, and open it anew if its imports have changed."""
        if name not in self.files or self.files[name].imports.key != imports.key:
            self._open(name, text, imports)
        file = self.files[name] = self.files.pop(name)
        if file.imports != imports:
            file.imports = imports
            self._on_messages(name)

    def change(self, name: str, text: str) -> None:
        file = self.files[name]
        file.text, file.version, file.unfinished = text, next(_versions), file.unfinished or [(0, 0)]
        document = types.VersionedTextDocumentIdentifier(version=file.version, uri=self.uri_of(name))
        change = types.DidChangeTextDocumentParams(document, [types.TextDocumentContentChangeWholeDocument(text)])
        self.endpoint.notify(types.TEXT_DOCUMENT_DID_CHANGE, encoded(change))

    def close(self, name: str) -> None:
        if session := self.files.pop(name).session:
            session.is_lost = True
        closing = types.DidCloseTextDocumentParams(types.TextDocumentIdentifier(self.uri_of(name)))
        self.endpoint.notify(types.TEXT_DOCUMENT_DID_CLOSE, encoded(closing))
        self._on_messages(name)
        self._on_progress(name)

    def session(self, name: str) -> RpcSession:
        """Give the file's RPC session, which is a new one if the last was lost."""
        file = self.files[name]
        if file.session is None or file.session.is_lost:
            file.session = RpcSession(self.endpoint, self.uri_of(name), lambda: self._on_progress(name))
        return file.session

    def keep_alive(self) -> None:
        for file in self.files.values():
            if file.session:
                file.session.keep_alive()

    def _open(self, name: str, text: str, imports: Imports) -> None:
        for opened in [name] if name in self.files else list(self.files)[: 1 - _MOST_OPEN]:
            self.close(opened)
        file = self.files[name] = OpenFile(imports, text, next(_versions))
        opening = types.DidOpenTextDocumentParams(
            types.TextDocumentItem(self.uri_of(name), "lean4", file.version, text)
        )
        self.endpoint.notify(types.TEXT_DOCUMENT_DID_OPEN, encoded(opening) | {"dependencyBuildMode": "never"})
        self._on_progress(name)

    def _on_initialized(self, reply: Any) -> None:
        if legend := (reply or {}).get("capabilities", {}).get("semanticTokensProvider", {}).get("legend"):
            self.token_types = list(decoded(legend, types.SemanticTokensLegend).token_types)
        self.is_ready = True
        self.endpoint.notify(types.INITIALIZED, {})
        self._on_ready()

    def _on_notification(self, method: str, parameters: Any) -> None:
        """Both notifications carry fields of Lean's own, which lsprotocol's types would drop."""
        if method not in (types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS, _FILE_PROGRESS):
            return
        about = parameters.get("textDocument", parameters)
        name = self.name_of(path_of(about["uri"]))
        file = self.files.get(name)
        if file is None or about.get("version") != file.version:
            return
        if method == _FILE_PROGRESS:
            self._take_progress(name, file, parameters["processing"])
        elif not is_library(name):  # a library is built with options of its own, so its errors here are not real
            file.published = [Message.of(diagnostic) for diagnostic in parameters["diagnostics"]]
            file.published_for = file.version
            self._on_messages(name)

    def _take_progress(self, name: str, file: OpenFile, processing: list[Any]) -> None:
        spans = [Range.of(part["range"]) for part in processing if part.get("kind") != _FATAL]
        file.unfinished = [(span.start.line + 1, span.end.line + 1) for span in spans]
        if len(spans) < len(processing) and not is_library(name):
            self._on_worker_crash(name, file)
        self._on_progress(name)

    def _on_worker_crash(self, name: str, file: OpenFile) -> None:
        """Restart a file's worker once. A failed import looks the same, but has an error on the first line."""
        if any(message.severity == ERROR and message.range.start.line == 0 for message in file.published):
            return
        if file.restarted_at != file.version:
            self._open(name, file.text, file.imports)
            self.files[name].restarted_at = self.files[name].version
            return
        file.published = [*file.published, Message(Range(Position(0, 0), Position(0, 1)), 0, ERROR, _CRASHED_TWICE)]
        self._on_messages(name)
