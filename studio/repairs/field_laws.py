"""Laws about the fields of a result: those that an API leaves as they were, and those that it is given."""

from collections.abc import Iterator

from studio.checks.conjectures import SUCCESSES, Call, Conjecture, Function
from studio.lean.environment import Environment
from studio.lean.evidence import Type

_MOST_LAWS = 40


def field_laws(api: Function, environment: Environment) -> list[Conjecture]:
    """The types of fields are not known here, so some laws will not elaborate."""
    call, laws = Call(api), []
    for premise, term, kind in _parts(call):
        sources = [name for _, name in call.positions(kind)]
        for field in _fields(kind, environment):
            values = [f"{name}.{field}" for name in sources] or call.arguments
            for value in values:
                text = f"It leaves `{field}` as it was." if sources else f"The result's `{field}` is `{value}`."
                laws.append(call.law(field.rstrip("_"), "invariant", text, f"{premise}{term}.{field} = {value}"))
    return laws[:_MOST_LAWS]


def _parts(call: Call) -> Iterator[tuple[str, str, Type]]:
    """Each with the premise under which there is such a part."""
    premise, term, kind = "", call.value, call.api.result
    if success := SUCCESSES.get(kind.head or ""):
        term = call.fresh(kind := kind.arguments[-1], "result")
        premise = f"{call.text} = {success} {term} → "
    if kind.head == "Prod":
        yield from ((premise, f"{term}.{number}", part) for number, part in enumerate(kind.arguments, 1))
    else:
        yield premise, term, kind


def _fields(kind: Type, environment: Environment) -> list[str]:
    named = (found.name.rpartition(".") for found in environment.declarations.values() if found.kind == "field")
    return [field for structure, _, field in named if structure == kind.head]
