"""Lean's interactive goals and messages, as text with stretches that have a look or can be acted on."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any, NamedTuple

from studio.lean.client.rpc import Reply, RpcSession
from studio.lean.lsp import FileEdit, Location, Range, Replacement, locations

_POPUP = "Lean.Widget.InteractiveDiagnostics.infoToInteractive"
_LONGEST = 6000  # characters, after which a passage is cut


class Look(Enum):
    CODE = auto()
    LABEL = auto()  # `case`, the turnstile, a trace's class
    LOCAL = auto()
    INACCESSIBLE = auto()
    ADDED = auto()  # by the tactic before the cursor
    REMOVED = auto()  # by the tactic after the cursor


_DIFFS = dict.fromkeys(("wasChanged", "wasInserted", "willInsert"), Look.ADDED)
_DIFFS |= dict.fromkeys(("willChange", "willDelete", "wasDeleted"), Look.REMOVED)


@dataclass(frozen=True, eq=False)
class Subterm:
    session: RpcSession
    reference: Any

    def explain(self, on_markdown: Callable[[str], object]) -> None:
        """Ask for the term in full, its type and its documentation, in the form of a hover."""

        def take(popup: Reply | None) -> None:
            if popup is None:
                return
            term, doc = popup.value.get("exprExplicit"), popup.value.get("doc")
            signature = " : ".join(plain_text(part) for part in (term, popup.value.get("type")) if part)

            def finish(head: Reply | None) -> None:
                text = head.value.get("doc") if head else doc
                for reply in filter(None, (popup, head)):
                    reply.release()
                on_markdown("\n***\n".join(filter(None, [signature and f"````lean\n{signature}\n````", text])))

            # An application has no documentation of its own, but its function may.
            if term and not doc and (function := _function_of(term)):
                self.session.call(_POPUP, function, finish)
            else:
                finish(None)

        self.session.call(_POPUP, self.reference, take)

    def definitions(self, on_found: Callable[[list[Location]], object]) -> None:
        arguments = {"kind": "definition", "info": self.reference}
        self.session.call(
            "Lean.Widget.getGoToLocation", arguments, lambda reply: on_found(locations(reply.value if reply else None))
        )


@dataclass(frozen=True, eq=False)
class Trace:
    """A node of a trace. Opening it changes the reply that it is part of, which so releases its children too."""

    reply: Reply
    node: dict[str, Any]

    def toggle(self, on_done: Callable[[], object]) -> None:
        def take(children: Reply | None) -> None:
            if children and (self.reply.value is None or "strict" in self.node["children"]):
                children.release()
            elif children:
                self.node["children"]["strict"] = children.value
                self.toggle(on_done)

        if "strict" in self.node["children"]:
            self.node["collapsed"] = not self.node["collapsed"]
            on_done()
        else:
            self.reply.session.call("Lean.Widget.lazyTraceChildrenToInteractive", self.node["children"]["lazy"], take)


class Span(NamedTuple):
    start: int
    end: int
    meaning: Look | Subterm | Trace | FileEdit


class Passage(NamedTuple):
    text: str
    spans: tuple[Span, ...] = ()


def plain_text(tagged: Any) -> str:
    return "".join(node["text"] for node in _walk(tagged) if node and "text" in node)


def goal_passage(reply: Reply, goal: dict[str, Any]) -> Passage:
    writer = _Writer(reply)
    writer.goal(goal)
    return writer.passage()


def message_passage(reply: Reply, message: Any, name: str, version: int) -> Passage:
    """`name` and `version` say which text the message's suggestions are for."""
    writer = _Writer(reply, name, version)
    writer.message(message)
    return writer.passage()


def _function_of(term: Any) -> Any:
    """Give the reference of the function that a term applies, if the term is written with it first."""
    for node in _walk(term):
        if node and "tag" in node and "text" in (name := node["tag"][1]):
            is_head = set(node["tag"][0]["subexprPos"]) == {"/", "0"}  # as is the domain of an arrow
            return node["tag"][0]["info"] if is_head and not plain_text(term).startswith(f"{name['text']} →") else None
        if node and node.get("text", "") not in ("", "@"):
            break
    return None


def _walk(tagged: Any) -> Iterator[dict[str, Any] | None]:
    """Give texts and tags in order, and None where a tag ends. Terms can be deeper than Python's stack."""
    pending = [tagged]
    while pending:
        node = pending.pop()
        if node and "append" in node:
            pending += reversed(node["append"])
            continue
        yield node
        if node and "tag" in node:
            pending += [None, node["tag"][1]]


class _Writer:
    def __init__(self, reply: Reply, name: str = "", version: int = 0) -> None:
        self._reply, self._name, self._version = reply, name, version
        self._text = ""
        self._spans: list[Span] = []
        self._locals: set[str] = set()

    def passage(self) -> Passage:
        text = self._text.rstrip()
        end = min(len(text), _LONGEST)
        spans = (span._replace(end=min(span.end, end)) for span in self._spans if span.start < min(span.end, end))
        return Passage(text if len(text) == end else f"{text[:end]} …", tuple(spans))

    def goal(self, goal: dict[str, Any]) -> None:
        self._locals = {name for hypothesis in goal["hyps"] for name in hypothesis["names"]}
        if case := goal.get("userName"):
            self._write(f"case {case}", Look.LABEL)
            self._write("\n")
        for hypothesis in goal["hyps"]:
            self._hypothesis(hypothesis)
        self._write(goal.get("goalPrefix", "⊢ "), Look.LABEL)
        self._code(goal["type"], indent=2)

    def message(self, tagged: Any) -> None:
        for node in _walk(tagged):
            if node and "text" in node:
                self._write(node["text"])
            elif node:
                self._embed(node["tag"][0])

    def _hypothesis(self, hypothesis: dict[str, Any]) -> None:
        change = Look.ADDED if hypothesis.get("isInserted") else Look.REMOVED if hypothesis.get("isRemoved") else None
        for name in hypothesis["names"]:
            if name != "[anonymous]":
                with self._marked(change):
                    self._write(name, _look_of_local(name))
                self._write(" ")
        self._write(": ")
        self._code(hypothesis["type"], indent=2)
        if value := hypothesis.get("val"):
            self._write(" := ")
            self._code(value, indent=2)
        self._write("\n")

    def _code(self, tagged: Any, indent: int = 0) -> None:
        opened: list[tuple[int, dict[str, Any]]] = []
        with self._marked(Look.CODE):
            for node in _walk(tagged):
                if node is None:
                    self._end_subterm(*opened.pop())
                elif "text" in node:
                    self._write(node["text"].replace("\n", "\n" + " " * indent))
                else:
                    opened.append((len(self._text), node["tag"][0]))

    def _end_subterm(self, start: int, tag: dict[str, Any]) -> None:
        if start >= _LONGEST:
            return
        end, text = len(self._text), self._text[start:]
        self._spans.append(Span(start, end, Subterm(self._reply.session, tag["info"])))
        if text in self._locals:
            self._spans.append(Span(start, end, _look_of_local(text)))
        if change := _DIFFS.get(tag.get("diffStatus", "")):
            self._spans.append(Span(start, end, change))

    def _embed(self, embed: dict[str, Any]) -> None:
        if "expr" in embed and "text" in embed["expr"]:  # a message's own words come this way too
            self._write(embed["expr"]["text"])
        elif "expr" in embed:
            self._code(embed["expr"])
        elif "goal" in embed:
            self.goal(embed["goal"])
        elif "widget" in embed:
            with self._marked(self._suggestion(embed["widget"]["wi"].get("props"))):
                self.message(embed["widget"]["alt"])
        elif "trace" in embed:
            self._trace(embed["trace"])

    def _suggestion(self, props: Any) -> FileEdit | None:
        """Widgets are JavaScript, which we do not run. Those of "Try this" hold a range and its new text."""
        if not (isinstance(props, dict) and isinstance(props.get("suggestion"), str) and "range" in props):
            return None
        return FileEdit(self._name, self._version, (Replacement(Range.of(props["range"]), props["suggestion"]),))

    def _trace(self, node: dict[str, Any], depth: int = 0) -> None:
        children = node["children"].get("strict")
        is_open = bool(children) and not node["collapsed"]
        if self._text and not self._text.endswith("\n"):
            self._write("\n")
        self._write("  " * depth)
        if children == []:
            self._write(f"[{node['cls']}]", Look.LABEL)
        else:
            self._write(f"{'▾' if is_open else '▸'} [{node['cls']}]", Trace(self._reply, node))
        self._write(" ")
        self.message(node["msg"])
        for child in children if is_open else ():
            if "tag" in child and "trace" in child["tag"][0]:
                self._trace(child["tag"][0]["trace"], depth + 1)
            else:
                self._write("\n" + "  " * (depth + 1))
                self.message(child)

    def _write(self, text: str, meaning: Look | Trace | None = None) -> None:
        if meaning:
            self._spans.append(Span(len(self._text), len(self._text) + len(text), meaning))
        if len(self._text) <= _LONGEST:
            self._text += text

    @contextmanager
    def _marked(self, meaning: Look | FileEdit | None) -> Iterator[None]:
        start = len(self._text)
        yield
        if meaning:
            self._spans.append(Span(start, len(self._text), meaning))


def _look_of_local(name: str) -> Look:
    return Look.INACCESSIBLE if "✝" in name else Look.LOCAL
