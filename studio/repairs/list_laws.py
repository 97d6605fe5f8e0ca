"""Laws that pin down a list item by item: what stands where, how often, and in what order."""

from collections.abc import Iterator

from studio.checks.conjectures import Call, Conjecture, Function
from studio.lean.evidence import Type

_Law = tuple[str, str, str]  # a suffix for its name, its description, and its claim
_NUMBERS = ("Nat", "Int")


def list_laws(api: Function) -> list[Conjecture]:
    call = Call(api)
    if api.result.head != "List":
        return []
    laws = [("empty", "The result is empty.", f"{call.value}.length = 0"), *_order(call, api.result, "", "")]
    lists = [name for name in call.arguments if call.variables[name].head == "List"]
    for source in lists:
        laws += _by_position(call, source)
    same = [name for name in lists if call.variables[name].arguments == api.result.arguments]
    for source in same:
        laws += _by_content(call, source)
    if len(same) == 2:
        both = " ++ ".join(same)
        laws += [("perm", f"The result is a rearrangement of `{both}`.", f"{call.value}.Perm ({both})")]
    return [call.law(suffix, "membership", description, claim) for suffix, description, claim in laws]


def _ascending(kind: Type, term: str) -> str | None:
    """Strictly, and for pairs by their keys."""
    item = kind.arguments[0]
    if item.head == "Prod" and item.arguments[0].head in _NUMBERS:
        return f"{term}.Pairwise (·.1 < ·.1)"
    return f"{term}.Pairwise (· < ·)" if item.head in _NUMBERS else None


def _order(call: Call, kind: Type, premise: str, when: str) -> Iterator[_Law]:
    if claim := _ascending(kind, call.value):
        yield "ascending", f"The result ascends strictly{when}.", premise + claim


def _by_position(call: Call, source: str) -> Iterator[_Law]:
    given, made = call.variables[source].arguments[0], call.api.result.arguments[0]
    index = call.fresh(Type("Nat", "Nat"), "i")
    own, theirs = f"{call.value}[{index}]?", f"{source}[{index}]?"
    if given == made:
        yield "items", f"Each item is the one of `{source}` at that place.", f"{own} = {theirs}"
    for number, part in enumerate(given.arguments if given.head == "Prod" else (), 1):
        if part == made:
            text = f"Each item is the {('first', 'second')[number - 1]} part of the pair at that place."
            yield "items", text, f"{own} = {theirs}.map (·.{number})"
    if given.head == made.head == "List":
        text = f"Each row is as long as that of `{source}`."
        yield "shape", text, f"{own}.map List.length = {theirs}.map List.length"


def _by_content(call: Call, source: str) -> Iterator[_Law]:
    kind = call.variables[source]
    item_kind, result = kind.arguments[0], call.value
    yield "sublist", f"The result is `{source}` with items left out.", f"{result}.Sublist {source}"
    yield "extends", f"The result keeps the items of `{source}` in their order.", f"{source}.Sublist {result}"
    for _, value in call.positions(item_kind):
        yield "perm", f"The result has `{value}` once more.", f"{result}.Perm ({value} :: {source})"
        yield "perm", f"The result has `{value}` once less.", f"{result}.Perm ({source}.erase {value})"
    if not (ascends := _ascending(kind, source)):
        return
    premise, when = f"{ascends} → ", f", if `{source}` does"
    yield from _order(call, kind, premise, when)
    if item_kind.head == "Prod":
        item = call.fresh(item_kind, "item")
        for _, key in call.positions(item_kind.arguments[0]):
            others, has = f"{item} ∈ {source} ∧ {item}.1 ≠ {key}", f"{premise}({item} ∈ {call.text} ↔"
            yield "removes", f"It removes the entry for `{key}`, and no other.", f"{has} {others})"
            for value in (name for _, name in call.positions(item_kind.arguments[1]) if name != key):
                text = f"It sets the entry for `{key}`, and no other."
                yield "sets", text, f"{has} {item} = ({key}, {value}) ∨ {others})"
