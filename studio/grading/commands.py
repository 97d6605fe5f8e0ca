"""The commands in a submission's helper slots, told apart by their tokens, since they may no longer compile."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from studio.task.tokens import DECLARING_KEYWORDS, Kind, Token, last_part, name_parts, tokenize_once

_THEOREMS = ("theorem", "lemma")
_KEYWORDS = {*_THEOREMS, *DECLARING_KEYWORDS, "example", "namespace", "section", "end", "mutual", "variable"}
_KEYWORDS |= {"universe", "attribute", "include"}
_KEYWORDS |= {"omit", "export", "macro", "macro_rules", "syntax", "notation", "elab", "infix", "infixl", "infixr"}
_MODIFIERS = {"private", "protected", "noncomputable", "nonrec", "partial", "local", "scoped"}
# These occur inside proofs too, where they are indented.
_UNINDENTED = {"@", "open", "set_option"}


@dataclass(frozen=True)
class HelperCommand:
    text: str
    theorem: str | None = None
    acts_unnamed: bool = False  # a proof may need it without naming it: it has an attribute, or is in a `mutual`

    @property
    def short_name(self) -> str:
        return last_part(self.theorem or "")

    @cached_property
    def mentions(self) -> set[str]:
        """Each part of each name, since a lemma may be written with or without its namespace."""
        words = {token.text for token in tokenize_once(self.text) if token.kind is Kind.WORD}
        return {part for word in words for part in name_parts(word)}

    @cached_property
    def lines(self) -> int:
        return len({token.line for token in tokenize_once(self.text) if token.kind is not Kind.COMMENT})


def commands(body: str) -> list[HelperCommand]:
    """Split a slot's body into commands, whose texts add up to it."""
    groups = list(_groups(body))
    starts = [0, *(group[0].start - group[0].column for group in groups[1:]), len(body)]
    found, in_mutual = [], False
    for group, start, end in zip(groups, starts, starts[1:], strict=False):
        texts = [token.text for token in group]
        in_mutual = texts[0] == "mutual" or (in_mutual and texts[0] != "end")
        at = next((index for index, text in enumerate(texts[:-1]) if text in _KEYWORDS), None)
        name = texts[at + 1] if at is not None and texts[at] in _THEOREMS else None
        found.append(HelperCommand(body[start:end], name, in_mutual or "@" in texts[:at]))
    return found or [HelperCommand(body)]


def _groups(body: str) -> Iterator[list[Token]]:
    group: list[Token] = []
    only_leads_up = False  # so far it is a doc comment, an attribute, a modifier or a command with `in`
    previous_end = 0
    for token in tokenize_once(body):
        starts_line = previous_end <= token.start - token.column
        previous_end = token.end
        is_doc = token.text.startswith("/--")
        if token.kind is Kind.COMMENT and not is_doc:
            continue
        leads = is_doc or token.text in _MODIFIERS
        starts = leads or token.text in _KEYWORDS or (token.column == 0 and _starts_unindented(token))
        if starts and starts_line and group and not only_leads_up and group[-1].text != "in":
            yield group
            group = []
        if not group or group[-1].text == "in":
            only_leads_up = leads or token.text == "@"
        only_leads_up = only_leads_up and token.text not in _KEYWORDS
        group.append(token)
    if group:
        yield group


def _starts_unindented(token: Token) -> bool:
    return token.text in _UNINDENTED or (token.kind is Kind.WORD and token.text.startswith("#"))
