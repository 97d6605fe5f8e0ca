"""What Lean knows at one place in a file: its goals, its expected type and the messages on its line."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from studio.lean.client.passage import Passage, goal_passage, message_passage
from studio.lean.client.rpc import Reply, RpcCall, RpcSession
from studio.lean.lsp import ERROR, Message, Position, Range

if TYPE_CHECKING:
    from studio.lean.client.documents import Documents, OpenFile

OnReply = Callable[[Reply | None], object]


class _Question(NamedTuple):
    session: RpcSession
    version: int
    at: Position
    progress: object  # what else the answer depends on


class _Answer:
    """The last reply to a question that is asked again whenever it changes."""

    def __init__(self, on_change: Callable[[], object]) -> None:
        self.reply: Reply | None = None
        self.answered: _Question | None = None
        self.passages: dict[int, Passage] = {}  # made from the reply, and kept while it stands
        self._asked: _Question | None = None
        self._call: RpcCall | None = None
        self._on_change = on_change

    def ask(self, question: _Question, call: Callable[[OnReply], RpcCall]) -> None:
        if question != self._asked:
            self._cancel()
            self._asked = question
            self._call = call(partial(self._take, question))

    def is_for(self, version: int, at: Position) -> bool:
        return self.answered is not None and (self.answered.version, self.answered.at) == (version, at)

    def clear(self) -> None:
        self._cancel()
        if self.reply:
            self.reply.release()
        self.reply, self.answered, self.passages = None, None, {}

    def _cancel(self) -> None:
        if self._call:
            self._call.cancel()
        self._call = self._asked = None

    def _take(self, question: _Question, reply: Reply | None) -> None:
        """After a failure the last reply stays, out of date, and the next `ask` tries again."""
        self._call = None
        if reply is None:
            self._asked = None
            return
        if self.reply:
            self.reply.release()
        self.reply, self.answered, self.passages = reply, question, {}
        self._on_change()


class PlaceInfo:
    def __init__(self, on_change: Callable[[], object]) -> None:
        self.name, self.at = "", Position(0, 0)
        self._file: OpenFile | None = None
        self._goals, self._expected, self._messages = (_Answer(on_change) for _ in range(3))

    def update(self, documents: "Documents | None", name: str, at: Position) -> None:
        """Ask for whatever may have changed. The old answers stay until the new ones come."""
        if name != self.name:
            self.clear()
        self.name, self.at = name, at
        file = self._file = documents.files.get(name) if documents else None
        if documents is None or file is None:
            return
        session = documents.session(name)
        is_unfinished = any(first <= at.line + 1 <= last for first, last in file.unfinished)
        question = _Question(session, file.version, at, is_unfinished)
        self._goals.ask(question, partial(session.call_about, "Lean.Widget.getInteractiveGoals", at))
        self._expected.ask(question, partial(session.call_about, "Lean.Widget.getInteractiveTermGoal", at))
        if not (on_line := self._on_line()):
            self._messages.clear()
        elif file.published_for == file.version:
            lines = {"start": min(message.range.start.line for message in on_line), "end": at.line + 1}
            call = partial(session.call, "Lean.Widget.getInteractiveDiagnostics", {"lineRange": lines})
            self._messages.ask(_Question(session, file.version, Position(at.line, 0), on_line), call)

    def clear(self) -> None:
        self._file = None
        for answer in (self._goals, self._expected, self._messages):
            answer.clear()

    @property
    def is_current(self) -> bool:
        """Whether the goals are those of this place, in the text as it is now."""
        file = self._file
        return file is not None and all(part.is_for(file.version, self.at) for part in (self._goals, self._expected))

    @property
    def is_in_proof(self) -> bool:
        return self._goals.reply is not None and self._goals.reply.value is not None

    @property
    def has_messages(self) -> bool:
        return bool(self._on_line())

    @property
    def goal_count(self) -> int:
        reply = self._goals.reply
        return len(reply.value["goals"]) if reply and reply.value else 0

    def goal(self, index: int) -> Passage:
        reply, passages = self._goals.reply, self._goals.passages
        assert reply
        if index not in passages:
            passages[index] = goal_passage(reply, reply.value["goals"][index])
        return passages[index]

    def expected_type(self) -> Passage | None:
        """In a proof the hypotheses are left out, as the goals show them."""
        reply = self._expected.reply
        if reply is None or reply.value is None:
            return None
        return goal_passage(reply, reply.value | {"hyps": []} if self.goal_count else reply.value)

    def messages(self, most: int) -> list[tuple[Message, Passage]]:
        """Give the line's messages. Each is plain text until its interactive form has come."""
        reply, answered = self._messages.reply, self._messages.answered
        interactive = list(reply.value) if reply else []
        passages = []
        for message in self._on_line()[:most]:
            passage = Passage(message.text[:6000].rstrip())
            for index, other in enumerate(interactive):
                is_same = (Range.of(other["range"]), other.get("severity", ERROR)) == (message.range, message.severity)
                if is_same and reply and answered:
                    passage = message_passage(reply, interactive.pop(index)["message"], self.name, answered.version)
                    break
            passages.append((message, passage))
        return passages

    def _on_line(self) -> list[Message]:
        messages = self._file.messages if self._file else []
        return [message for message in messages if message.range.start.line <= self.at.line <= message.last_line]
