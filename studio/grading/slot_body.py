"""What the text of one slot shows, before Lean reads it."""

from studio.task.markers import read_markup
from studio.task.render import STUB
from studio.task.tokens import Kind, tokenize_once

_CLOSERS = {"(": ")", "[": "]", "{": "}", "⟨": "⟩"}
_FROZEN = "\nfrozen"


def words(body: str) -> set[str]:
    """The words of a body, outside comments and strings."""
    return {token.text for token in tokenize_once(body) if token.kind is Kind.WORD}


def is_empty(body: str) -> bool:
    return all(not line.strip() or line.lstrip().startswith("--") for line in body.split("\n"))


def is_filled(body: str) -> bool:
    return not is_empty(body) and ("sorry" not in body or (body != STUB and "sorry" not in words(body)))


def incompleteness(body: str) -> str | None:
    """Why a body could run on into the frozen text after it, or end the file."""
    if read_markup(body).markers:
        return "it holds a slot marker"
    *tokens, last = tokenize_once(body + _FROZEN)
    if last.kind is not Kind.WORD:
        return f"a {last.kind.name.lower()} is never closed"
    awaited: list[str] = []
    for token in tokens:
        if token.text == "#exit":
            return "`#exit` would end the file"
        if token.text in _CLOSERS:
            awaited.append(_CLOSERS[token.text])
        elif token.text in _CLOSERS.values() and (not awaited or awaited.pop() != token.text):
            return f"`{token.text}` closes nothing"
    return f"a `{awaited[-1]}` is missing" if awaited else None
