"""The theorems in `Proofs.lean`, by their words alone."""

from collections.abc import Iterable
from itertools import pairwise, takewhile

from studio.task.curation import PROOFS
from studio.task.edit import spliced
from studio.task.model import Task
from studio.task.source_text import line_end, removal
from studio.task.tokens import Kind, Token, code_tokens, tokenize_once

# These go on with a theorem, even at the start of a line.
_CONTINUATIONS = {"|", "termination_by", "decreasing_by", "where", "by", ":=", "·"}
_MODIFIERS = {"private", "protected", "noncomputable", "nonrec"}


def theorem_tokens(text: str, name: str) -> list[Token]:
    """Find a theorem, from its keyword to the next line that starts a command."""
    tokens = code_tokens(text)
    for index, (keyword, word) in enumerate(pairwise(tokens)):
        if keyword.text in ("theorem", "def") and word.text == name:
            rest = tokens[index + 1 :]
            return [keyword, *takewhile(lambda token: token.column > 0 or token.text in _CONTINUATIONS, rest)]
    return []


def without_theorems(task: Task, names: Iterable[str]) -> Task:
    for name in names if PROOFS in task.documents else ():
        if found := theorem_tokens(text := task.text(PROOFS), name):
            gone = removal(text, _start_of(text, found[0]), line_end(text, found[-1].end))
            task = task.with_texts({PROOFS: spliced(text, [gone])})
    return task


def _start_of(text: str, keyword: Token) -> int:
    """Its modifiers, attributes and doc comment would otherwise pass to the next declaration, or to none."""
    before, start = list(tokenize_once(text[: keyword.start])), keyword.start
    is_in_attribute = False
    for token in reversed(before):
        is_doc = token.kind is Kind.COMMENT and token.text.startswith("/--")
        is_attribute_end = token.text == "]" and _closes_attribute(before, token)
        if not (is_in_attribute or is_attribute_end or is_doc or token.text in _MODIFIERS):
            break
        is_in_attribute, start = (is_in_attribute or is_attribute_end) and token.text != "@", token.start
    return start


def _closes_attribute(tokens: Iterable[Token], bracket: Token) -> bool:
    return next(token for token in tokens if token.line == bracket.line).text == "@"
