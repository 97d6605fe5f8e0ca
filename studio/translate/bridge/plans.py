"""Sequences of calls: new ones, and shorter ones. A state in a call's arguments names the call that gave it."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import combinations
from random import Random
from typing import Any

from studio.translate.bridge.model import Model
from studio.translate.bridge.values import Drawer, smaller

Pick = dict[str, int]  # the `step` that gave a state, and its `position` among those of its type there


@dataclass(frozen=True)
class Call:
    api: int
    arguments: tuple[Any, ...]


Plan = tuple[Call, ...]


def reachable_apis(model: Model, usable: Sequence[int]) -> list[int]:
    """Those whose states some sequence can make."""
    found: list[int] = []
    while more := [at for at in usable if at not in found and _can_follow(model, found, at)]:
        found += more
    return sorted(found)


def _can_follow(model: Model, earlier: Sequence[int], api: int) -> bool:
    made = model.states_in([model.apis[at].shapes.result for at in earlier])
    return model.states_in(model.apis[api].shapes.parameters) <= made


def new_plan(
    model: Model, apis: Sequence[int], wanting: Sequence[int], picky: Sequence[int], random: Random, drawer: Drawer
) -> Plan:
    """`wanting` are the APIs that need more inputs, and `picky` those whose `requires_` refuses many."""
    weights = {at: random.choice((1, 2, 4)) * (2 if at in wanting else 1) for at in apis}
    calls: list[Call] = []
    givers: dict[int, list[int]] = {}

    def pick(shape: int) -> Pick:
        is_taken = shape in taken
        taken.add(shape)
        step = random.choice(givers[shape]) if is_taken or random.random() < 0.07 else givers[shape][-1]
        return {"step": step, "position": random.randrange(6)}

    for step in range(random.choice((6, 12, 20, 32))):
        possible = [at for at in apis if _can_follow(model, [call.api for call in calls], at)]
        # To start afresh too often would keep every state shallow.
        odds = [weights[at] / (10 if givers and _starts_afresh(model, at) else 1) for at in possible]
        (api,), taken = random.choices(possible, odds), set[int]()
        shapes = model.apis[api].shapes
        call = Call(api, drawer.arguments(shapes.parameters, pick, api in picky))
        calls.append(_with_ties(model, call, random) if random.random() < 0.2 else call)
        for shape in model.states_in([shapes.result]):
            givers.setdefault(shape, []).append(step)
    return tuple(calls)


def _with_ties(model: Model, call: Call, random: Random) -> Call:
    """Make the many numbers, or strings, of a call equal, so that what is left decides its result."""
    leaves = [pair for pair in values_in(model, call) if isinstance(pair[0], int | str)]
    if len(leaves) < 4:
        return call
    leaf, shape = random.choice(leaves)
    return changed(model, call, lambda _, its: leaf if its == shape else None)


def _starts_afresh(model: Model, api: int) -> bool:
    shapes = model.apis[api].shapes
    return bool(model.states_in([shapes.result])) and not model.states_in(shapes.parameters)


def changed(model: Model, call: Call, change: Callable[[Any, int], Any]) -> Call:
    """`change` gives what replaces a value of some shape, or None."""

    def visit(value: Any, shape: int) -> Any:
        new = change(value, shape)
        return model.with_parts(value, [visit(*part) for part in model.parts(value, shape)]) if new is None else new

    return replace(call, arguments=tuple(map(visit, call.arguments, model.apis[call.api].shapes.parameters)))


def values_in(model: Model, call: Call) -> list[tuple[Any, int]]:
    pairs = zip(call.arguments, model.apis[call.api].shapes.parameters, strict=True)
    return [found for pair in pairs for found in model.walk(*pair)]


def picks_in(model: Model, call: Call) -> list[tuple[Pick, int]]:
    return [(value, shape) for value, shape in values_in(model, call) if shape in model.states]


def ancestors(model: Model, plan: Plan, step: int) -> list[int]:
    """The calls that lead to this one, and itself."""
    found = {step}
    for at in range(step, -1, -1):
        found |= {pick["step"] for pick, _ in picks_in(model, plan[at])} if at in found else set()
    return sorted(found)


def leading_to(model: Model, plan: Plan, step: int) -> Plan:
    kept = ancestors(model, plan, step)

    def renumbered(value: Any, shape: int) -> Pick | None:
        return value | {"step": kept.index(value["step"])} if shape in model.states else None

    return tuple(changed(model, plan[at], renumbered) for at in kept)


def _without(model: Model, plan: Plan, gone: Sequence[int]) -> Plan:
    """Who took a state from a call that is gone takes the one that it was given."""

    def bypassed(value: Any, shape: int) -> Pick | None:
        while shape in model.states and value["step"] in gone:
            given = [pick for pick, its in picks_in(model, plan[value["step"]]) if its == shape]
            if not given:
                break
            value = given[0]
        return value if shape in model.states else None

    return leading_to(model, tuple(changed(model, call, bypassed) for call in plan), len(plan) - 1)


def _swapped(old: tuple[Any, int], new: Any, value: Any, shape: int) -> Any:
    return new if (value, shape) == old else None


def _with_item(items: tuple[Any, ...], at: int, new: Any) -> tuple[Any, ...]:
    return (*items[:at], new, *items[at + 1 :])


def shorter_plans(model: Model, plan: Plan) -> Iterator[Plan]:
    """The boldest first. The last call stays the last."""
    steps = range(len(plan) - 1)
    cuts = [range(at, at + size) for size in (8, 4, 2, 1) for at in steps if at + size < len(plan)]
    yield from (cut for gone in cuts if (cut := _without(model, plan, gone)) != plan)
    lessened = [
        _with_item(plan, at, replace(call, arguments=_with_item(call.arguments, index, less)))
        for at, call in enumerate(plan)
        for index, shape in enumerate(model.apis[call.api].shapes.parameters)
        for less in smaller(model, call.arguments[index], shape)
    ]
    # A key must often change in all its places at once.
    values = [pair for call in plan for pair in values_in(model, call)]
    counts = Counter(map(repr, values))
    for old in {repr(pair): pair for pair in values if counts[repr(pair)] > 1}.values():
        for less in smaller(model, *old):
            yield tuple(changed(model, call, partial(_swapped, old, less)) for call in plan)
    yield from lessened
    yield from (cut for gone in combinations(steps, 2) if (cut := _without(model, plan, gone)) != plan)
    # With less room, fewer calls fill it.
    for other in (other for other in lessened if other[0] != plan[0]):
        yield from (_without(model, other, [at]) for at in steps[1:])
