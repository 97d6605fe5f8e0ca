"""Read a task's APIs and specs as Lean elaborated them, with hints where text and meaning tend to part."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from textwrap import dedent
from typing import Any

from studio.checks.items import Item, signature_from_json
from studio.checks.lab import Lab
from studio.checks.resolved_spec import ResolvedSpec
from studio.lean.bindings import BoundApi
from studio.lean.environment import Declaration, Environment, meaning_hash
from studio.lean.session import task_units
from studio.task.document import digest, split_lines
from studio.task.tokens import Kind, tokenize_once

_HINTS = {
    "iff": "`a → b ↔ c` is read as `(a → b) ↔ c`. If the first part is a premise, write `a → (b ↔ c)`.",
    "subtraction": "`{}` subtracts in `Nat`, where the result stops at 0.",
    "division": "`{}` divides in `Nat`, which rounds down, and gives 0 for a divisor of 0.",
}
_MOST_HINTS = 4
_SEPARATORS = (",", ":=", "=>", "↦", ":")


def ask_reading(lab: Lab, specs: Sequence[str], helpers: Sequence[str] = ()) -> dict[str, Any]:
    rests_on = digest(*(unit.key for unit in task_units(lab.build)))
    answer = lab.ask("read", rests_on, seconds=60, specs=specs, helpers=helpers)
    return dict(answer.result or {"specs": {}, "apis": {}, "helpers": {}})


def read_items(
    lab: Lab, environment: Environment, apis: Sequence[BoundApi], subjects: Sequence[ResolvedSpec]
) -> list[Item]:
    reading = ask_reading(lab, [subject.declaration.name for subject in subjects])
    lines = {
        file: split_lines(lab.task.text(file)) for file in {each.file for each in environment.declarations.values()}
    }

    def source(declaration: Declaration) -> str:
        return "".join(lines[declaration.file][declaration.first_line - 1 : declaration.last_line])

    def meaning_of(names: Iterable[str]) -> str:
        return meaning_hash(environment.declarations[each] for each in environment.reach(names))

    def item(kind: str, name: str, declaration: Declaration, **details: Any) -> Item:
        description = _description(source(declaration))
        meaning = meaning_of([declaration.name])
        place, basis = (declaration.file, declaration.line), digest(description, meaning)[:16]
        return Item(kind, name, declaration.name, *place, description, basis, meaning=meaning[:16], **details)

    items = []
    for bound in apis:
        if bound.declaration:
            signature = reading["apis"].get(bound.field.projection) if bound.field else None
            made = item(
                "api", bound.api.name, bound.declaration, signature=signature and signature_from_json(signature)
            )
            items.append(
                replace(made, signature_meaning=meaning_of([bound.field.projection])[:16] if bound.field else "")
            )
    for subject in subjects:
        read = reading["specs"].get(subject.declaration.name, {"statement": "", "pitfalls": []})
        used = tuple(bound.api.name for bound in apis if bound.field in subject.fields)
        hints = tuple(dict.fromkeys(_hints(read["pitfalls"], source(subject.declaration))))[:_MOST_HINTS]
        items.append(
            item("spec", subject.spec.name, subject.declaration, apis=used, statement=read["statement"], hints=hints)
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
