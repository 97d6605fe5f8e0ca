"""The declarations of a Lean source, read from its tokens: it need not build here."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from studio.sources.declarations import ItemKind, Reading, SourceItem, one_line
from studio.task import tokens as lean
from studio.task.tokens import Token

_KINDS = {
    **dict.fromkeys(("structure", "inductive", "class"), ItemKind.TYPE),
    **dict.fromkeys(("def", "abbrev", "instance", "opaque", "irreducible_def"), ItemKind.FUNCTION),
    **dict.fromkeys(("theorem", "lemma", "axiom"), ItemKind.LEMMA),
    **dict.fromkeys(("example", "#guard"), ItemKind.TEST),
}
_SCOPES = ("namespace", "section", "mutual")
_OTHER_COMMANDS = {"end", "open", "variable", "universe", "attribute", "set_option", "macro", "macro_rules", "syntax"}
_OTHER_COMMANDS |= {"notation", "elab", "export", "infixl", "infixr", "infix", "#eval", "#check", "#print", *_SCOPES}
_MODIFIERS = {
    "private",
    "protected",
    "public",
    "noncomputable",
    "partial",
    "unsafe",
    "nonrec",
    "local",
    "scoped",
    "meta",
}
_OPENERS, _CLOSERS = ("(", "[", "{", "⟨", "⦃"), (")", "]", "}", "⟩", "⦄")


def read_lean(file: str, text: str) -> Reading:
    *tokens, last = lean.tokenize_once(text + "\nend")
    reading = Reading(imports={part for token in lean.imports(text) for part in lean.name_parts(token.text)})
    if last.kind is not lean.Kind.WORD:
        reading.problem = f"line {last.line}: a {last.kind.name.lower()} is never closed"
    code = [token for token in tokens if token.kind is not lean.Kind.COMMENT or token.text.startswith("/--")]
    scopes: list[str] = []
    for (start, at), (end, _) in pairwise([*_commands(code), (len(code), 0)]):
        keyword, after = code[at], code[at + 1 : end]
        if keyword.text in _KINDS:
            reading.declarations.append(_declaration(file, text, code[start:end], at - start, "".join(scopes)))
        elif keyword.text in _SCOPES:
            scopes.append(f"{after[0].text}." if keyword.text == "namespace" and after else "")
        elif keyword.text == "end":
            del scopes[-1:]
    return reading


def _commands(code: Sequence[Token]) -> Iterator[tuple[int, int]]:
    """Where each starts, with its doc comment and modifiers, and where its keyword is."""
    openers: list[int] = []
    opener_of = {}
    for index, token in enumerate(code):
        before = code[index - 1].text if index else ""
        if token.text in _OPENERS:
            openers.append(index)
        elif token.text in _CLOSERS and openers:
            opener_of[index] = openers.pop()
        is_declaring = token.text in _KINDS and before not in ("deriving", "class", ".", "`")
        if (is_declaring and (not openers or token.column == 0)) or (
            token.text in _OTHER_COMMANDS and _leads_line(code, index)
        ):
            start, openers = index, []
            while start:
                attribute = opener_of.get(start - 1, 0) - 1
                if attribute >= 0 and code[attribute].text == "@":
                    start = attribute
                elif code[start - 1].text in _MODIFIERS or code[start - 1].kind is lean.Kind.COMMENT:
                    start -= 1
                else:
                    break
            yield start, index


def _leads_line(code: Sequence[Token], index: int) -> bool:
    """`open` and `set_option` are tactics too, where they are indented."""
    token = code[index]
    if token.text in ("open", "set_option"):
        return token.column == 0
    return index == 0 or code[index - 1].line < token.line or token.text == "section"


def _declaration(file: str, text: str, command: Sequence[Token], at: int, scope: str) -> SourceItem:
    keyword, rest = command[at], [token for token in command[at + 1 :] if token.text not in ("inductive", "abbrev")]
    if keyword.text == "instance" and [token.text for token in rest[:2]] == ["(", "priority"]:
        rest = rest[next((index for index, token in enumerate(rest) if token.text == ")"), 0) + 1 :]
    is_named = keyword.text not in ("example", "#guard") and bool(rest) and rest[0].kind is lean.Kind.WORD
    name = rest[0].text if is_named else f"{keyword.text.lstrip('#')}@{keyword.line}"
    depth, head_end = 0, command[-1].end
    for token in command[at:]:
        depth += (token.text in _OPENERS) - (token.text in _CLOSERS)
        starts_case = token.text == "|" and not text[token.start - token.column : token.start].strip()
        if depth == 0 and (token.text in (":=", "where") or starts_case):
            head_end = token.start
            break
    doc = command[0].text[3:-2].strip() if command[0].kind is lean.Kind.COMMENT else ""
    return SourceItem(
        name=name.removeprefix("_root_.") if name.startswith("_root_.") else scope + name,
        kind=_KINDS[keyword.text],
        file=file,
        line=rest[0].line if is_named else keyword.line,
        first_line=command[0].line,
        last_line=command[-1].line + command[-1].text.count("\n"),
        signature=one_line(text[keyword.start : head_end]),
        doc=doc,
        span=(command[0].start, command[-1].end),
        mentions=frozenset(part for token in command if token.kind is lean.Kind.WORD for part in token.text.split(".")),
    )
