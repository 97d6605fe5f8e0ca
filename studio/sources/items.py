"""What the Dafny and Verus readers share: an item's tokens as a declaration, and its contract as another."""

from collections.abc import Container, Iterator, Sequence
from dataclasses import replace

from studio.sources.declarations import ItemKind, SourceItem, one_line
from studio.sources.scanning import Scanner, SourceToken, doc_of, words_in

_CONTRACT_WORDS = ("requires", "ensures", "recommends", "returns", "by")


def body_of(item: Sequence[SourceToken]) -> SourceToken | None:
    """The braces that end it. Those of a Dafny attribute are no body."""
    last = item[-1]
    return last if last.text == "{" and [child.text for child in last.children[:1]] != [":"] else None


def declare(
    scanner: Scanner,
    file: str,
    item: Sequence[SourceToken],
    name: SourceToken,
    scope: str,
    kind: ItemKind,
    clauses: Container[str],
    attribute: Sequence[SourceToken] = (),
) -> Iterator[SourceItem]:
    """`clauses` are the words that end a signature. A lemma's clauses are its statement, so they stay in it.

    `attribute` is a contract that stands before the item.
    """
    head = item[:-1] if body_of(item) else item
    end = next((index for index, token in enumerate(head) if token.text in clauses), len(head))
    if end < len(head) and head[end].text == "by":  # a Dafny function's body is the contract of its `by method`
        end -= 1
    own = head if kind is ItemKind.TYPE else item
    declaration = SourceItem(
        name=scope + name.text,
        kind=kind,
        file=file,
        line=name.line,
        first_line=item[0].line,
        last_line=item[-1].last_line,
        signature=one_line(scanner.source(head if kind is ItemKind.LEMMA else head[:end])).rstrip(";"),
        doc=doc_of(item[0]),
        span=(item[0].start, item[-1].end),
        mentions=words_in(own) | (_field_words(item[-1]) if own is not item and body_of(item) else frozenset()),
    )
    yield declaration
    contract = head[end:] or attribute
    if kind is ItemKind.FUNCTION and any(token.text in _CONTRACT_WORDS for token in contract):
        yield replace(
            declaration,
            name=f"{declaration.name}.contract",
            kind=ItemKind.CONTRACT,
            line=contract[0].line,
            first_line=contract[0].line,
            last_line=contract[-1].last_line,
            signature=one_line(scanner.source(contract)).rstrip(";"),
            doc="",
            mentions=words_in(contract) | {name.text},
        )


def _field_words(body: SourceToken) -> frozenset[str]:
    """A type rests on its fields, and not on the members that are declared after them."""
    members = ("fn", "function", "predicate", "method", "lemma", "constructor")
    end = next((index for index, token in enumerate(body.children) if token.text in members), len(body.children))
    return words_in(body.children[:end])
