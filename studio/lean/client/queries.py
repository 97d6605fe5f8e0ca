"""What an editor asks the server about an open file. A question cancels the last of its kind about that file."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from lsprotocol import types

from studio.lean.client.documents import Documents
from studio.lean.client.endpoint import OnResult
from studio.lean.client.schema import decoded, encoded, from_range, prepare, to_position, to_range
from studio.lean.lsp import FileEdit, Location, Position, Range, Replacement, locations, path_of, semantic_runs

Completion = dict[str, Any]  # there are often thousands, and decoding them all would stall the window
prepare(
    types.HoverParams,
    types.Hover,
    types.DefinitionParams,
    types.ReferenceParams,
    types.CompletionParams,
    types.CodeActionParams,
    types.CodeAction,
    types.TextDocumentEdit,
    types.SemanticTokensRangeParams,
    types.InlayHintParams,
    types.InlayHint,
    types.DidChangeWatchedFilesParams,
)


@dataclass(frozen=True)
class CodeAction:
    title: str
    name: str  # of the file that it was asked about
    version: int
    data: dict[str, Any]  # as it came, since the server wants it back unchanged


class Queries:
    def __init__(self, documents: Documents) -> None:
        self._documents, self._endpoint = documents, documents.endpoint
        self._latest: dict[tuple[str, str], int] = {}

    def hover(self, name: str, at: Position, on_markdown: Callable[[str], object]) -> None:
        def take(reply: Any) -> None:
            contents = decoded(reply, types.Hover).contents if reply else None
            on_markdown(contents.value if isinstance(contents, types.MarkupContent) else "")

        self._ask(name, types.TEXT_DOCUMENT_HOVER, types.HoverParams(self._identify(name), to_position(at)), take)

    def definitions(self, name: str, at: Position, on_found: Callable[[list[Location]], object]) -> None:
        question = types.DefinitionParams(self._identify(name), to_position(at))
        self._ask(name, types.TEXT_DOCUMENT_DEFINITION, question, lambda reply: on_found(locations(reply)))

    def references(self, name: str, at: Position, on_found: Callable[[list[Location]], object]) -> None:
        """The server finds references in the indexes of built files, so it is told to read those again."""
        indexes = self._documents.mirror.indexes
        changes = [types.FileEvent(index.as_uri(), types.FileChangeType.Changed) for index in indexes]
        self._endpoint.notify(
            types.WORKSPACE_DID_CHANGE_WATCHED_FILES, encoded(types.DidChangeWatchedFilesParams(changes))
        )
        context = types.ReferenceContext(include_declaration=True)
        question = types.ReferenceParams(context, self._identify(name), to_position(at))
        self._ask(name, types.TEXT_DOCUMENT_REFERENCES, question, lambda reply: on_found(locations(reply)))

    def completions(self, name: str, at: Position, on_found: Callable[[list[Completion]], object]) -> None:
        question = types.CompletionParams(self._identify(name), to_position(at))
        self._ask(name, types.TEXT_DOCUMENT_COMPLETION, question, lambda reply: reply and on_found(reply["items"]))

    def describe(self, name: str, item: Completion, on_detail: Callable[[str], object]) -> None:
        self._ask(name, types.COMPLETION_ITEM_RESOLVE, item, lambda reply: reply and on_detail(reply.get("detail", "")))

    def semantic_tokens(
        self, name: str, span: Range, on_runs: Callable[[dict[int, list[tuple[int, int, str]]]], object]
    ) -> None:
        def take(reply: Any) -> None:
            if reply:
                on_runs(semantic_runs(reply["data"], self._documents.token_types))

        question = types.SemanticTokensRangeParams(self._identify(name), to_range(span))
        self._ask(name, types.TEXT_DOCUMENT_SEMANTIC_TOKENS_RANGE, question, self._if_unchanged(name, take))

    def inlay_hints(self, name: str, span: Range, on_hints: Callable[[list[tuple[int, str]]], object]) -> None:
        """Each hint is a line and a label."""

        def take(reply: Any) -> None:
            if reply is not None:
                hints = [decoded(hint, types.InlayHint) for hint in reply]
                on_hints([(hint.position.line, hint.label) for hint in hints if isinstance(hint.label, str)])

        question = types.InlayHintParams(self._identify(name), to_range(span))
        self._ask(name, types.TEXT_DOCUMENT_INLAY_HINT, question, self._if_unchanged(name, take))

    def code_actions(self, name: str, span: Range, on_found: Callable[[list[CodeAction]], object]) -> None:
        if file := self._documents.files.get(name):
            version = file.version

            def take(reply: Any) -> None:
                on_found([CodeAction(action["title"], name, version, action) for action in reply or ()])

            question = types.CodeActionParams(self._identify(name), to_range(span), types.CodeActionContext([]))
            self._ask(name, types.TEXT_DOCUMENT_CODE_ACTION, question, take)

    def resolve(self, action: CodeAction, on_edit: Callable[[FileEdit], object]) -> None:
        """Find what an action does to its file. The server works some of them out only when asked."""

        def take(reply: Any) -> None:
            edit = decoded(reply, types.CodeAction).edit if reply else None
            replacements = self._replacements(action.name, edit) if edit else ()
            on_edit(FileEdit(action.name, action.version, replacements))

        if "edit" in action.data:
            take(action.data)
        else:
            self._ask(action.name, types.CODE_ACTION_RESOLVE, action.data, take)

    def _replacements(self, name: str, edit: types.WorkspaceEdit) -> tuple[Replacement, ...]:
        """None, unless all are in the one file: half of an action would be worse."""
        by_uri: list[tuple[str, Any]] = list((edit.changes or {}).items())
        for change in edit.document_changes or ():
            if not isinstance(change, types.TextDocumentEdit):
                return ()
            by_uri.append((change.text_document.uri, change.edits))
        if any(self._documents.name_of(path_of(uri)) != name for uri, _ in by_uri):
            return ()
        return tuple(Replacement(from_range(part.range), part.new_text) for _, parts in by_uri for part in parts)

    def _identify(self, name: str) -> types.TextDocumentIdentifier:
        return types.TextDocumentIdentifier(self._documents.uri_of(name))

    def _if_unchanged(self, name: str, on_result: OnResult) -> OnResult:
        def version() -> int | None:
            file = self._documents.files.get(name)
            return file.version if file else None

        asked_at = version()
        return lambda reply: version() == asked_at and on_result(reply)

    def _ask(self, name: str, method: str, question: object, on_result: OnResult) -> None:
        """Nothing is heard if the file is not open."""
        self._endpoint.cancel(self._latest.pop((name, method), 0))
        if name in self._documents.files:
            parameters = question if isinstance(question, dict) else encoded(question)
            self._latest[name, method] = self._endpoint.request(method, parameters, on_result)
