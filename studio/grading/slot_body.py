"""What the text of one slot shows, before Lean reads it."""

from studio.task.markers import read_markup
from studio.task.render import STUB
from studio.task.tokens import Kind, tokenize_once

_FROZEN = "\nfrozen"


def words(body: str) -> set[str]:
    """The words of a body, outside comments and strings."""
    return {token.text for token in tokenize_once(body) if token.kind is Kind.WORD}


def is_empty(body: str) -> bool:
    return all(not line.strip() or line.lstrip().startswith("--") for line in body.split("\n"))


def is_filled(body: str) -> bool:
    return not is_empty(body) and ("sorry" not in body or (body != STUB and "sorry" not in words(body)))


def incompleteness(body: str) -> str | None:
    """Why a body would hide the frozen text after it from Lean.

    Brackets are left to Lean's parser, since a notation need not pair them. The judge misses whatever one swallows.
    """
    if read_markup(body).markers:
        return "it holds a slot marker"
    *tokens, last = tokenize_once(body + _FROZEN)
    if last.kind is not Kind.WORD:
        return f"a {last.kind.name.lower()} is never closed"
    return "`#exit` would end the file" if any(token.text == "#exit" for token in tokens) else None
