"""Read a task's APIs and specs as Lean elaborated them, with hints where text and meaning tend to part."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from textwrap import dedent

from studio.checks.elaborated import ElaboratedTask
from studio.checks.items import Item
from studio.lean.environment import Declaration
from studio.lean.protocol import Read, ReadReply, SpecReading
from studio.task.document import digest, split_lines
from studio.task.tokens import Kind, tokenize_once

_HINTS = {
    "iff": "`a → b ↔ c` is read as `(a → b) ↔ c`. If the first part is a premise, write `a → (b ↔ c)`.",
    "subtraction": "`{}` subtracts in `Nat`, where the result stops at 0.",
    "division": "`{}` divides in `Nat`, which rounds down, and gives 0 for a divisor of 0.",
}
_MOST_HINTS = 4
_DIGEST_LENGTH, _WEAK_LENGTH = 32, 16
_SEPARATORS = (",", ":=", "=>", "↦", ":")


async def read_statements(elaborated: ElaboratedTask) -> ReadReply:
    request = Read([spec.lean_name for spec in elaborated.specs], [])
    return (elaborated.environment.harness and await elaborated.reply(request)) or ReadReply({}, {}, {})


def items_of(elaborated: ElaboratedTask, reply: ReadReply) -> list[Item]:
    environment = elaborated.environment
    if environment.harness is None:
        return []
    files = {declaration.file for declaration in environment.declarations.values()}
    lines = {file: split_lines(elaborated.task.text(file)) for file in files}

    def source(declaration: Declaration) -> str:
        return "".join(lines[declaration.file][declaration.first_line - 1 : declaration.last_line])

    def item(kind: str, name: str, declaration: Declaration, projection: str | None = None) -> Item:
        description, meaning = _description(source(declaration)), environment.meaning_of([declaration.name])
        basis = [digest(description, version) for version in meaning]
        signature = environment.meaning_of([projection]) if projection else ("", "")
        digests = [pair[0][:_DIGEST_LENGTH] for pair in (basis, meaning, signature)]
        weak = [pair[1][:_WEAK_LENGTH] for pair in (basis, meaning, signature)]
        return Item(
            *(kind, name, declaration.name, declaration.file, declaration.line, description, digests[0]),
            signature=reply.apis.get(projection or ""),
            meaning=digests[1],
            signature_meaning=digests[2],
            weak_hashes=dict(zip(digests, weak, strict=True)),
        )

    items = [
        item("api", bound.api.name, bound.declaration, bound.field.projection if bound.field else None)
        for bound in elaborated.apis
        if bound.declaration
    ]
    for spec in elaborated.specs:
        reading = reply.specs.get(spec.lean_name, SpecReading())
        used = tuple(bound.api.name for bound in elaborated.apis if bound.field in spec.fields)
        hints = tuple(dict.fromkeys(_hints(reading.pitfalls, source(spec.declaration))))[:_MOST_HINTS]
        items.append(
            replace(item("spec", spec.name, spec.declaration), apis=used, statement=reading.statement, hints=hints)
        )
    return items


def _description(source: str) -> str:
    first = next(tokenize_once(source), None)
    if first is None or not first.text.startswith("/--"):
        return ""
    head, _, rest = first.text[3:].removesuffix("-/").partition("\n")
    return f"{head}\n{dedent(rest)}".strip()


def _hints(pitfalls: Iterable[tuple[str, str]], source: str) -> Iterator[str]:
    for kind, term in pitfalls:
        if kind != "iff" or _has_bare_arrow_before_iff(source):
            yield _HINTS[kind].format(term[:80])


def _has_bare_arrow_before_iff(source: str) -> bool:
    """Brackets around the implication show that it is meant."""
    after_arrow = [False]  # for each bracket that is open
    for token in tokenize_once(source):
        text = token.text if token.kind is Kind.SYMBOL else ""
        around = source[max(token.start - 2, 0) : token.end]
        if text == "↔" or (text == ">" and around == "<->"):
            if after_arrow[-1]:
                return True
        elif text == "→" or (text == ">" and around.endswith("->")):
            after_arrow[-1] = True
        elif text in ("(", "[", "{", "⟨"):
            after_arrow.append(False)
        elif text in (")", "]", "}", "⟩") and after_arrow[1:]:
            after_arrow.pop()
        elif text in _SEPARATORS:
            after_arrow[-1] = False
    return False
