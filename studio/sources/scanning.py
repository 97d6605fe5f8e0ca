"""Tokens of Dafny, Rust and Coq, and the groups that their brackets make."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from textwrap import dedent

_CLOSERS = {"(": ")", "[": "]", "{": "}"}
MAX_NESTING = 200


@dataclass(frozen=True)
class Syntax:
    """Regular expressions. Block comments nest, in all three languages."""

    comment_opener: str
    comment_closer: str
    line_comment: str
    string: str
    word: str


@dataclass
class SourceToken:
    text: str
    start: int
    end: int
    line: int
    last_line: int
    is_word: bool = False
    comments: str = ""  # those just above it, with their markers
    children: list["SourceToken"] = field(default_factory=list)  # of a bracket, which then spans its whole group


class Scanner:
    """It goes on after a fault, and keeps the first as `problem`."""

    def __init__(self, text: str, syntax: Syntax) -> None:
        self.text = text
        self.problem = ""
        self._edges = re.compile(f"({syntax.comment_opener})|{syntax.comment_closer}")
        self._pattern = re.compile(
            rf"(?P<block>{syntax.comment_opener})|(?P<line>{syntax.line_comment})|{syntax.string}|(?P<word>{syntax.word})|\S",
            re.DOTALL,
        )

    def tokens(self) -> Iterator[SourceToken]:
        text, offset, line = self.text, 0, 1
        comments: list[str] = []
        while found := self._pattern.search(text, offset):
            gap = text.count("\n", offset, found.start())
            is_trailing, line = offset > 0 and gap == 0 and not comments, line + gap
            offset = self._comment_end(found.end(), line) if found.lastgroup == "block" else found.end()
            piece = text[found.start() : offset]
            last_line, comments = line + piece.count("\n"), [] if gap > 1 else comments
            if found.lastgroup not in ("block", "line"):
                yield SourceToken(
                    piece, found.start(), offset, line, last_line, found.lastgroup == "word", "\n".join(comments)
                )
                comments = []
            elif not is_trailing:
                comments.append(piece)
            line = last_line

    def groups(self) -> list[SourceToken]:
        outermost: list[SourceToken] = []
        opened: list[SourceToken] = []
        for token in self.tokens():
            if token.text in _CLOSERS.values() and opened and _CLOSERS[opened[-1].text] == token.text:
                group = opened.pop()
                group.end, group.last_line = token.end, token.line
                continue
            if token.text in _CLOSERS.values():
                self._note(token.line, f"`{token.text}` closes nothing")
            (opened[-1].children if opened else outermost).append(token)
            if token.text in _CLOSERS:
                opened.append(token)
            if len(opened) > MAX_NESTING:
                self._note(token.line, f"brackets are nested over {MAX_NESTING} deep")
                break
        for group in opened:
            self._note(group.line, f"`{group.text}` is never closed")
        return outermost

    def source(self, tokens: Sequence[SourceToken]) -> str:
        return self.text[tokens[0].start : tokens[-1].end] if tokens else ""

    def _comment_end(self, offset: int, line: int) -> int:
        depth = 1
        for edge in self._edges.finditer(self.text, offset):
            depth += 1 if edge[1] else -1
            if depth == 0:
                return edge.end()
        self._note(line, "a comment is never closed")
        return len(self.text)

    def _note(self, line: int, problem: str) -> None:
        self.problem = self.problem or f"line {line}: {problem}"


def words_in(tokens: Iterable[SourceToken]) -> frozenset[str]:
    pending, found = list(tokens), set()
    for token in pending:
        pending += token.children
        if token.is_word:
            found.add(token.text)
    return frozenset(found)


def doc_of(token: SourceToken) -> str:
    bare = re.sub(r"^[ \t]*(?://[/!]?|/\*+|\(\*+|\*(?![/)]))|\*+[/)][ \t]*$", "", token.comments, flags=re.MULTILINE)
    return dedent(bare).strip()


def split_before(tokens: Sequence[SourceToken], starts: Iterable[int]) -> Iterator[Sequence[SourceToken]]:
    edges = [*starts, len(tokens)]
    return (tokens[start:end] for start, end in pairwise(edges))
