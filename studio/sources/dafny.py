"""Dafny's declarations."""

from collections.abc import Iterator, Sequence

from studio.sources.declarations import ItemKind, Reading, SourceItem
from studio.sources.items import body_of, declare
from studio.sources.scanning import Scanner, SourceToken, Syntax, split_before, words_in

SYNTAX = Syntax(
    comment_opener=r"/\*",
    comment_closer=r"\*/",
    line_comment=r"//[^\n]*",
    string=r"""@"(?:[^"]|"")*+"|"(?:\\.|[^"\\\n])*+"|'(?:\\(?:u[0-9a-fA-F]{4}|U\{[0-9a-fA-F_]+\}|.)|[^'\\\n])'""",
    word=r"[^\W\d][\w'?]*",
)
_KINDS = {
    **dict.fromkeys(("datatype", "codatatype", "newtype", "type", "class", "trait", "iterator"), ItemKind.TYPE),
    **dict.fromkeys(("function", "predicate", "copredicate", "method", "constructor"), ItemKind.FUNCTION),
    **dict.fromkeys(("lemma", "colemma"), ItemKind.LEMMA),
    "const": ItemKind.CONSTANT,
}
_KEYWORDS = {*_KINDS, "module", "import", "include", "export"}
_MODIFIERS = {"abstract", "replaceable", "ghost", "static", "opaque", "twostate", "least", "greatest", "inductive"}
_CLAUSES = {"requires", "ensures", "reads", "modifies", "decreases", "by"}


def read_dafny(file: str, text: str) -> Reading:
    scanner, reading = Scanner(text, SYNTAX), Reading()
    reading.declarations = list(_members(scanner, file, scanner.groups(), "", reading.imports))
    reading.problem = scanner.problem
    return reading


def module_outline(text: str) -> Iterator[tuple[str, list[str]]]:
    """The words of each `module`, `import` and `include`, after the dotted name of the module around it.

    Those of an abstract module start with `abstract` in place of `module`.
    """

    def within(tokens: Sequence[SourceToken], scope: str) -> Iterator[tuple[str, list[str]]]:
        for item in split_before(tokens, _starts(tokens)):
            words = [token.text for token in item if token.text not in ("{", ";", *_MODIFIERS)]
            if words and words[0] in ("module", "import", "include"):
                yield scope, ["abstract", *words[1:]] if item[0].text == "abstract" else words
            if words[:1] == ["module"] and (body := body_of(item)):
                yield from within(body.children, f"{scope}.{''.join(words[1:]).partition('refines')[0]}".lstrip("."))

    return within(Scanner(text, SYNTAX).groups(), "")


def _starts(tokens: Sequence[SourceToken]) -> Iterator[int]:
    for index, token in enumerate(tokens):
        # In `function method` and `by method`, the second word starts nothing.
        continues = token.text == "method" and index and tokens[index - 1].text in ("function", "predicate", "by")
        if token.text in _KEYWORDS and not continues:
            while index and tokens[index - 1].text in _MODIFIERS:
                index -= 1
            yield index


def _members(
    scanner: Scanner, file: str, tokens: Sequence[SourceToken], scope: str, imports: set[str]
) -> Iterator[SourceItem]:
    for item in split_before(tokens, _starts(tokens)):
        at = next(index for index, token in enumerate(item) if token.text in _KEYWORDS)
        keyword, body = item[at], body_of(item)
        after = [token for token in item[at + 1 :] if token.text not in ("{", "[", "method")]
        name = after[0] if after and after[0].is_word else keyword
        if keyword.text in ("import", "module"):
            imports.update(words_in(item[:-1] if body else item))
        if keyword.text in _KINDS:
            is_test = any([child.text for child in token.children[:2]] == [":", "test"] for token in item)
            yield from declare(
                scanner, file, item, name, scope, ItemKind.TEST if is_test else _KINDS[keyword.text], _CLAUSES
            )
        if body and (keyword.text == "module" or _KINDS.get(keyword.text) is ItemKind.TYPE):
            yield from _members(scanner, file, body.children, f"{scope}{_dotted(after)}.", imports)


def _dotted(tokens: Sequence[SourceToken]) -> str:
    end = 1
    while [token.text for token in tokens[end : end + 1]] == ["."]:
        end += 2
    return "".join(token.text for token in tokens[:end])
