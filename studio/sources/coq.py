"""Coq's declarations, sentence by sentence."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from studio.sources.declarations import ItemKind, Reading, SourceItem, one_line
from studio.sources.scanning import Scanner, SourceToken, Syntax, doc_of

SYNTAX = Syntax(
    comment_opener=r"\(\*",
    comment_closer=r"\*\)",
    line_comment=r"(?!)",
    string=r""""(?:[^"]|"")*+"|:=|\.\.+""",
    word=r"[^\W\d][\w']*",
)
_KINDS = {
    **dict.fromkeys(("Inductive", "CoInductive", "Variant", "Record", "Structure", "Class"), ItemKind.TYPE),
    **dict.fromkeys(
        ("Definition", "Fixpoint", "CoFixpoint", "Function", "Equations", "Let", "Instance"), ItemKind.FUNCTION
    ),
    **dict.fromkeys(
        ("Theorem", "Lemma", "Fact", "Remark", "Corollary", "Proposition", "Property", "Axiom"), ItemKind.LEMMA
    ),
    **dict.fromkeys(("Parameter", "Conjecture"), ItemKind.CONSTANT),
    "Example": ItemKind.TEST,
}
_PREFIXES = {"Local", "Global", "Program", "Polymorphic", "Monomorphic", "Cumulative", "Canonical", "Private"}
_PROOF_ENDS = ("Qed", "Defined", "Admitted", "Abort")
_OPENERS, _CLOSERS = ("(", "[", "{", "match"), (")", "]", "}", "end")


def read_coq(file: str, text: str) -> Reading:
    scanner, reading = Scanner(text, SYNTAX), Reading()
    found, scopes, proof_words = reading.declarations, list[tuple[str, bool]](), set[str]()
    for sentence in sentences(scanner):
        at = command_at(sentence)
        words = [token.text for token in sentence[at:] if token.is_word] or [""]
        if words[0] in _KINDS:
            scope = "".join(f"{name}." for name, is_module in scopes if is_module)
            found += _declared(scanner, file, sentence, at, scope)
            proof_words = set()
        elif words[0] in ("Require", "From", "Import", "Export"):
            reading.imports.update(words)
        elif words[0] in ("Section", "Module") and all(token.text != ":=" for token in sentence):
            name = next((word for word in words[1:] if word not in ("Type", "Import", "Export")), "")
            scopes.append((name, words[0] == "Module"))
        elif words[0] == "End" and scopes:
            scopes.pop()
        elif words[0] in _PROOF_ENDS and found:
            found[-1] = replace(found[-1], last_line=sentence[-1].line, mentions=found[-1].mentions | proof_words)
        else:
            proof_words.update(words)
    reading.problem = scanner.problem
    return reading


def sentences(scanner: Scanner) -> Iterator[list[SourceToken]]:
    sentence: list[SourceToken] = []
    for token in scanner.tokens():
        sentence.append(token)
        # The dots of a qualified name have text straight after them.
        if token.text == "." and not scanner.text[token.end : token.end + 1].strip():
            yield sentence
            sentence = []
    if sentence:
        scanner.problem = scanner.problem or f"line {sentence[0].line}: a sentence has no full stop"
        yield sentence


def command_at(sentence: Sequence[SourceToken]) -> int:
    """Past bullets, braces, attributes and words such as `Local`."""
    in_attribute = False
    for index, token in enumerate(sentence):
        in_attribute = token.text == "#" or (in_attribute and sentence[index - 1].text != "]")
        if token.is_word and not in_attribute and token.text not in _PREFIXES:
            return index
    return 0


def _declared(
    scanner: Scanner, file: str, sentence: Sequence[SourceToken], at: int, scope: str
) -> Iterator[SourceItem]:
    """One for each part of a mutual definition."""
    starts, depth = [0], 0
    for index, token in enumerate(sentence):
        depth = max(depth + (token.text in _OPENERS) - (token.text in _CLOSERS), 0)
        if token.text == "with" and depth == 0:
            starts.append(index)
    for start, end in zip(starts, [*starts[1:], len(sentence)], strict=True):
        part, keyword = sentence[start:end], max(start, at)
        name = next((token for token in sentence[keyword + 1 : keyword + 3] if token.text not in _KINDS), None)
        if name and name.is_word:
            head = part[: next((index for index, token in enumerate(part) if token.text == ":="), len(part))]
            yield SourceItem(
                name=scope + name.text,
                kind=_KINDS[sentence[at].text],
                file=file,
                line=name.line,
                first_line=part[0].line,
                last_line=part[-1].line,
                signature=one_line(scanner.source(head)).removesuffix("."),
                doc=doc_of(part[0]),
                span=(sentence[at].start, sentence[-1].end),
                mentions=frozenset(token.text for token in part if token.is_word),
            )
