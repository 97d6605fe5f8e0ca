"""The clauses of a statement, and where in one a premise can go."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass

from studio.repairs.syntax import ARROWS, Node, bound_names
from studio.task.edit import Splice
from studio.task.source_text import line_start
from studio.task.tokens import code_tokens

_LOOSE = {"∀", "∃", "→", "↔", "let", "match", "if"}


@dataclass(frozen=True)
class Clause:
    path: tuple[Node, ...]  # from the whole statement, through quantifiers, premises and `∧`, to a conclusion
    isolation: tuple[Splice, ...]  # edits that leave this clause as all of the statement

    def with_premises(self, texts: Collection[str], variables: Collection[str]) -> tuple[Splice, ...]:
        """Put premises in as early as their variables allow, and after the quantifiers that follow those."""
        start = 0
        for index, node in enumerate(self.path):
            if node.operator == "∧" or not set(_introduced(node)).isdisjoint(variables):
                start = min(index + 1, len(self.path) - 1)
        rest = self.path[start:]
        node = next(
            (node for node in rest if node.keyword != "∀" and not (node.kind == "paren" and node is not rest[-1])),
            rest[-1],
        )
        before = node.source[line_start(node.source, node.start) : node.start]
        gap = " " if before.strip() else f"\n{before}"
        added = "".join(f"{_as_premise(text)} →{gap}" for text in texts)
        is_conjunct = node in self.path[1:] and self.path[self.path.index(node) - 1].operator == "∧"
        opening, closing = ("(" if is_conjunct else "") + added, ")" if is_conjunct else ""
        if node.operator == "↔":
            opening, closing = f"{opening}(", f"){closing}"
        return (Splice(node.start, node.start, opening), *([Splice(node.end, node.end, closing)] if closing else []))


def _introduced(node: Node) -> list[str]:
    return bound_names(node.children[1:-2]) if node.keyword in ("∀", "forall") else []


def _as_premise(text: str) -> str:
    return f"({text})" if any(token.text in _LOOSE for token in code_tokens(text)) else text


def clauses(node: Node, path: tuple[Node, ...] = (), isolation: tuple[Splice, ...] = ()) -> Iterator[Clause]:
    """A conjunction is taken apart only where a side has variables or premises of its own."""
    path = (*path, node)
    if node.bare is not node and (node.bare.body or node.bare.operator == "∧"):
        yield from clauses(node.bare, path, isolation)
    elif node.body:
        yield from clauses(node.body, path, isolation)
    elif node.operator == "∧" and any(part.keyword == "∀" or part.operator in ARROWS for part in node.walk()):
        left, _, right = node.children
        yield from clauses(left, path, (*isolation, Splice(left.end, right.end, "")))
        yield from clauses(right, path, (*isolation, Splice(left.start, right.start, "")))
    else:
        yield Clause(path, isolation)
