"""The declarations of Rust, inside and outside `verus!`."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from studio.sources.declarations import ItemKind, Reading, SourceItem
from studio.sources.items import body_of, declare
from studio.sources.scanning import Scanner, SourceToken, Syntax, words_in

SYNTAX = Syntax(
    comment_opener=r"/\*",
    comment_closer=r"\*/",
    line_comment=r"//[^\n]*",
    string=r"""b?r(?P<hashes>\#*)".*?"(?P=hashes)|b?"(?:\\.|[^"\\])*+"|b?'(?:\\.[^'\n]{0,9}|[^'\\\n])'|'\w+|->""",
    word=r"(?:r\#)?[^\W\d]\w*",
)
_KINDS = {
    **dict.fromkeys(("struct", "enum", "union", "trait", "type"), ItemKind.TYPE),
    **dict.fromkeys(("const", "static"), ItemKind.CONSTANT),
    "fn": ItemKind.FUNCTION,
}
_KEYWORDS = {*_KINDS, "impl", "mod", "use", "macro_rules"}
_MODIFIERS = {"pub", "open", "closed", "uninterp", "spec", "proof", "exec", "axiom", "broadcast", "tracked", "ghost"}
_MODIFIERS |= {"unsafe", "async", "extern", "default", "#", "!", "[", "("}
_CLAUSES = {"requires", "ensures", "recommends", "decreases", "opens_invariants", "returns"}


def read_verus(file: str, text: str) -> Reading:
    scanner, reading = Scanner(text, SYNTAX), Reading()
    reading.declarations = list(_members(scanner, file, scanner.groups(), "", reading.imports))
    reading.problem = scanner.problem
    return reading


def _keyword_at(tokens: Sequence[SourceToken], index: int) -> int | None:
    """Where the keyword is, if an item or a macro's call starts here."""

    def text(at: int) -> str:
        return tokens[at].text if at < len(tokens) else ""

    while (
        text(index) in _MODIFIERS
        or text(index).startswith('"')
        or (text(index) == "const" and text(index + 1) in (*_MODIFIERS, "fn"))
    ):
        index += 1
    if text(index) == text(index + 1) == ":":
        index += 2
    while text(index + 1) == text(index + 2) == ":":
        index += 3
    is_call = text(index + 1) == "!" and text(index + 2) in ("{", "(")
    return index if text(index) in _KEYWORDS or is_call else None


def _items(tokens: Sequence[SourceToken]) -> Iterator[tuple[Sequence[SourceToken], int]]:
    """Each with the position of its keyword. It ends at a `;`, or at braces that nothing but an item follows."""
    start = 0
    while start < len(tokens):
        at = _keyword_at(tokens, start)
        end = start if at is None else at
        while end + 1 < len(tokens) and tokens[end].text != ";":
            if tokens[end].text == "{" and (at is None or not _goes_on(tokens, end, at)):
                break
            end += 1
        if at is not None:
            yield tokens[start : end + 1], at - start
        start = end + 1


def _goes_on(tokens: Sequence[SourceToken], braces: int, keyword: int) -> bool:
    """Braces in a function's clauses, or in a constant's value, are not its end."""
    may_hold_braces = tokens[keyword].text in ("const", "static", "use") or any(
        word.text in _CLAUSES for word in tokens[keyword:braces]
    )
    return may_hold_braces and _keyword_at(tokens, braces + 1) is None


def _members(
    scanner: Scanner, file: str, tokens: Sequence[SourceToken], scope: str, imports: set[str]
) -> Iterator[SourceItem]:
    for item, at in _items(tokens):
        keyword, body = item[at].text, body_of(item)
        name = next((token for token in item[at + 1 :] if token.is_word and token.text != "mut"), item[at])
        if keyword == "use":
            imports.update(words_in(item))
        elif keyword in _KINDS:
            yield from declare(scanner, file, item, name, scope, _kind(item, at), _CLAUSES, _verus_spec(item[:at]))
        if body and keyword in ("impl", "mod", "trait", "fn"):
            owner = _implementing_type(item[at + 1 : -1]) if keyword == "impl" else name.text
            header = scanner.source(item[at:-1])
            for member in _members(scanner, file, body.children, f"{scope}{owner}.", imports):
                yield replace(member, container=member.container or header)
        elif body and keyword == "macro_rules":
            for expansion in (token for token in body.children if token.text == "{"):
                yield from _members(scanner, file, expansion.children, f"{scope}{name.text}.", imports)
        elif keyword not in _KEYWORDS:
            for group in (token for token in item[at:] if token.text in ("{", "(")):
                yield from _members(scanner, file, group.children, scope, imports)


def _verus_spec(attributes: Sequence[SourceToken]) -> Sequence[SourceToken]:
    """What `#[verus_spec(…)]` holds. It may stand inside a `cfg_attr`."""
    for name, group in pairwise(attributes):
        if found := group.children if name.text == "verus_spec" else _verus_spec(group.children):
            return found
    return ()


def _kind(item: Sequence[SourceToken], at: int) -> ItemKind:
    if any([child.text for child in token.children] == ["test"] for token in item[:at]):
        return ItemKind.TEST
    return ItemKind.LEMMA if any(token.text in ("proof", "axiom") for token in item[:at]) else _KINDS[item[at].text]


def _implementing_type(header: Sequence[SourceToken]) -> str:
    """The `Vec` of `impl<T> View for Vec<T> where …`."""
    depth, name = 0, "impl"
    for token in header:
        depth += (token.text == "<") - (token.text == ">")
        if token.text == "where":
            break
        if depth == 0 and (token.is_word or token.text in ("(", "[")):
            name = token.text if token.is_word else {"(": "tuple", "[": "slice"}[token.text]
    return name
