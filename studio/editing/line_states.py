"""Which parts of one line of Lean are comments or strings, given the state in which the line begins."""

from collections.abc import Sequence
from functools import lru_cache

from studio.task.tokens import Kind, comment_depth, tokenize_once

IN_STRING = -1  # any other state is the number of block comments that are open
LONGEST_LINE = 5000
Span = tuple[int, int, Kind]


@lru_cache(maxsize=20_000)
def scan(line: str, state: int) -> tuple[tuple[Span, ...], int]:
    """The line's comments and strings, and the state after it."""
    if len(line) > LONGEST_LINE:
        return (), state
    carried = '"' if state == IN_STRING else "/- " * state
    spans, state = [], 0
    for token in tokenize_once(f"{carried}{line}\n"):
        if token.kind in (Kind.COMMENT, Kind.STRING):
            start, end = max(token.start - len(carried), 0), token.end - len(carried)
            spans.append((start, min(end, len(line)), token.kind))
            if end > len(line):
                state = comment_depth(token.text) if token.kind is Kind.COMMENT else IN_STRING
    return tuple(spans), state


def code_of(line: str, state: int) -> str:
    """The line with its comments and strings blanked."""
    for start, end, _ in scan(line, state)[0]:
        line = line[:start] + " " * (end - start) + line[end:]
    return line


class LineStates:
    """The lines of a text, scanned only as far as is asked."""

    def __init__(self, text: str = "") -> None:
        self.lines: Sequence[str] = text.split("\n")
        self._states = [0]

    def update(self, text: str) -> None:
        lines = text.split("\n")
        pairs = enumerate(zip(self.lines, lines, strict=False))
        same = next((index for index, (old, new) in pairs if old != new), min(len(lines), len(self.lines)))
        self.lines, self._states = lines, self._states[: same + 1]

    def state(self, index: int) -> int:
        for line in self.lines[len(self._states) - 1 : index]:
            state = self._states[-1]
            may_change = '"' in line or "/-" in line or "-/" in line
            self._states.append(scan(line, state)[1] if may_change else state)
        return self._states[min(index, len(self._states) - 1)]

    def code(self, index: int) -> str:
        return code_of(self.lines[index], self.state(index))

    def kind_at(self, index: int, column: int) -> Kind | None:
        """Whether the character before a column is in a comment or a string."""
        spans = scan(self.lines[index], self.state(index))[0]
        return next((kind for start, end, kind in spans if start < column <= end), None)
