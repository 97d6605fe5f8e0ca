"""One tree for the expressions, patterns and types of Dafny, Verus and Coq, and a cursor over their tokens."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import TypeVar

from studio.sources.scanning import Scanner, SourceToken, Syntax
from studio.translate.refusal import RefusalError

T = TypeVar("T")
CLOSERS = {"(": ")", "[": "]", "{": "}"}


@dataclass(frozen=True, eq=False)
class Expr:
    op: str
    args: tuple[Expr, ...] = ()
    text: str = ""
    line: int = 0

    def walk(self) -> Iterator[Expr]:
        pending = [self]
        for node in pending:
            yield node
            pending += node.args

    @property
    def names(self) -> set[str]:
        return {node.text for node in self.walk() if node.op == "name"}


ABSENT = Expr("absent")


class Cursor:
    def __init__(self, text: str, syntax: Syntax, symbols: str, first_line: int = 1) -> None:
        """`symbols` is a regular expression for the numbers, and the operators of several characters."""
        scanner = Scanner(text, replace(syntax, string=f"{syntax.string}|{symbols}"))
        self.tokens = [replace(token, line=token.line + first_line - 1) for token in scanner.tokens()]
        self._end = SourceToken("", len(text), len(text), self.tokens[-1].line if self.tokens else first_line, 0)
        self.at = 0

    def token(self, ahead: int = 0) -> SourceToken:
        return self.tokens[self.at + ahead] if 0 <= self.at + ahead < len(self.tokens) else self._end

    def peek(self, ahead: int = 0) -> str:
        return self.token(ahead).text

    def mentions(self, *texts: str) -> bool:
        return any(token.text in texts for token in self.tokens)

    def next(self) -> str:
        if not self.peek():
            raise self.refusal("it ends too soon")
        self.at += 1
        return self.peek(-1)

    def take(self, *texts: str) -> str:
        return self.next() if self.peek() in texts else ""

    def expect(self, text: str) -> None:
        if text == ">" and self.peek().startswith(">") and len(self.peek()) > 1:  # it ends a list of types
            token = self.token()
            self.tokens[self.at : self.at + 1] = [replace(token, text=">"), replace(token, text=token.text[1:])]
        if not self.take(text):
            raise self.unexpected()

    def word(self) -> str:
        if not self.token().is_word:
            raise self.unexpected()
        return self.next()

    def skip(self) -> None:
        """One token, or a whole group in brackets."""
        closer = CLOSERS.get(self.next())
        while closer and not self.take(closer):
            self.skip()

    def skip_to(self, *texts: str) -> None:
        while self.peek() not in texts:
            self.skip()

    def listed(self, item: Callable[[], T], closer: str, separator: str = ",") -> list[T]:
        found = []
        while not self.peek().startswith(closer) if closer == ">" else self.peek() != closer:
            found.append(item())
            if not self.take(separator):
                break
        self.expect(closer)
        return found

    def attempt(self, parse: Callable[[], T]) -> T | None:
        at, tokens = self.at, list(self.tokens)
        try:
            return parse()
        except RefusalError:
            self.at, self.tokens = at, tokens
            return None

    def node(self, op: str, *args: Expr, text: str = "") -> Expr:
        return Expr(op, args, text, args[0].line if args and args[0].line else self.token(-1).line)

    def binary(self, operator: str, left: Expr, right: Expr) -> Expr:
        return self.node("binary", left, right, text=operator)

    def parenthesised(self, item: Callable[[], Expr]) -> Expr:
        """What follows a `(`: one item, or a tuple."""
        parts = self.listed(item, ")")
        return parts[0] if len(parts) == 1 else self.node("tuple", *parts)

    def refused(self, reason: str) -> Expr:
        return self.node("refused", text=reason)

    def refusal(self, reason: str) -> RefusalError:
        return RefusalError(reason, self.token().line)

    def unexpected(self) -> RefusalError:
        return self.refusal(f"the syntax at `{self.peek(-1)} {self.peek()}` cannot be translated yet")


def unescaped(literal: str) -> str:
    """The text of a string or character of Dafny or Rust, given with its quotes."""

    def meant(found: re.Match[str]) -> str:
        digits = found[1].strip("uUx{}").replace("_", "") if len(found[1]) > 1 else ""
        if digits and (0xD800 <= int(digits, 16) <= 0xDFFF or int(digits, 16) > 0x10FFFF):
            raise RefusalError("Lean's characters cannot hold a surrogate")
        return chr(int(digits, 16)) if digits else {"n": "\n", "r": "\r", "t": "\t", "0": "\0"}.get(found[1], found[1])

    if literal.startswith("@"):
        return literal[2:-1].replace('""', '"')
    return re.sub(r"\\([uU]\{[0-9a-fA-F][0-9a-fA-F_]*\}|u[0-9a-fA-F]{4}|x[0-9a-fA-F]{2}|.)", meant, literal[1:-1])


def integer(text: str) -> int:
    try:
        return int(text.replace("_", ""), 0 if text[:2] in ("0x", "0b", "0o") else 10)
    except ValueError:
        raise RefusalError(f"`{text[:40]}` is not a whole number") from None
