"""Inputs for a comparison, from Hypothesis, and smaller ones for a mismatch."""

from collections import Counter, defaultdict, deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from threading import Lock
from typing import Any

import hypothesis
from hypothesis import strategies as st
from hypothesis.configuration import set_hypothesis_home_dir
from hypothesis.errors import Unsatisfiable

from studio.folders import cache_dir
from studio.translate.python.inside.wire import FACTORIES, Instance
from studio.translate.python.types import Ty

_ODD_CHARACTERS = " \t\n\x00\x1c\x85\xa0-_+'\"\\éßİıǅΣς²½٣Ⅷ中😀"
CONTAINERS: dict[str, Any] = {"tuple": tuple, "deque": deque, "bytes": bytes, "bytearray": bytearray}
_LONGEST = 130
_ONE_AT_A_TIME = Lock()  # Hypothesis seeds the global random generator


@dataclass(frozen=True)
class Hints:
    """Numbers and strings from the source and its tests, near which its behaviour is likely to change."""

    numbers: Sequence[int]
    texts: Sequence[str]
    objects: Callable[[Ty], Sequence[Instance]] = lambda _: ()


def hints_in(values: Iterable[Any]) -> Hints:
    pending, found = list(values), set()
    for value in pending:
        if isinstance(value, int | str):
            found.add(value)
        elif isinstance(value, Instance):
            pending += [field for _, field in value.fields]
        elif isinstance(value, Iterable):
            pending += [*value, *(value.values() if isinstance(value, dict) else ())]
    numbers = sorted(int(item) for item in found if isinstance(item, int))
    return Hints(numbers, sorted(item for item in found if isinstance(item, str) and len(item) <= 60))


def _strategy(type_: Ty, hints: Hints) -> st.SearchStrategy[Any]:
    inner = [_strategy(item, hints) for item in type_.items]
    lengths = [number + more for number in hints.numbers if 6 < number <= _LONGEST for more in (0, 1)]
    familiar = st.sampled_from(sorted({*"".join(hints.texts)} or "ab"))
    character = st.one_of(
        familiar, st.characters(codec="ascii"), st.sampled_from(_ODD_CHARACTERS), st.characters(codec="utf-8")
    )
    match type_.kind:
        case "int":
            near = st.builds(int.__add__, st.sampled_from(hints.numbers or [0]), st.integers(-1, 1))
            return st.one_of(
                st.integers(-3, 12), st.integers(0, 6), near, st.integers(-40, 400), st.integers(-(2**70), 2**70)
            )
        case "str":
            known = st.sampled_from(hints.texts or [""])
            texts = [st.text(source, max_size=10) for source in (familiar, st.sampled_from("ab01 "), character)]
            texts += [_repeated(texts[0], lengths)] if lengths else []
            return st.one_of(
                *texts, known, st.builds(str.__add__, known, character), st.builds(str.__add__, known, known)
            )
        case "list":
            lists = st.lists(inner[0], max_size=7)
            if type_.item.kind == "list":  # a square, as a matrix often must be
                cell = _strategy(type_.item.item, hints)
                row = CONTAINERS.get(type_.item.flavour, list)
                lists |= st.integers(1, 4).flatmap(
                    lambda n: st.lists(st.lists(cell, min_size=n, max_size=n).map(row), min_size=n, max_size=n)
                )
            elif type_.item.kind == "int":
                lists = st.one_of(lists, st.lists(st.integers(0, 9), max_size=8), lists.map(sorted))
            lists |= _repeated(lists, lengths) if lengths and not type_.item.items else st.nothing()
            return lists.map(CONTAINERS.get(type_.flavour, list))
        case "set":
            return st.lists(inner[0], max_size=6).map(set)
        case "dict":
            return st.lists(st.tuples(*inner), max_size=5).map(partial(mapping, type_))
        case "record":
            objects = hints.objects(type_)
            return st.sampled_from(objects) if objects else st.nothing()
        case "tuple":
            return st.tuples(*inner)
        case "optional":
            return st.none() | inner[0]
    return {"bool": st.booleans(), "char": character, "byte": st.integers(0, 255)}.get(type_.kind, st.none())


def _repeated(short: st.SearchStrategy[Any], lengths: Sequence[int]) -> st.SearchStrategy[Any]:
    """As long as a number in the source, which may be a threshold."""
    return st.builds(lambda items, length: (items * length)[:length], short, st.sampled_from(lengths))


def mapping(type_: Ty, items: Sequence[tuple[Any, Any]]) -> dict[Any, Any]:
    if type_.flavour == "defaultdict":
        return defaultdict(FACTORIES.get(type_.items[1].kind), items)
    return Counter(dict(items)) if type_.flavour == "Counter" else dict(items)


def size_of(value: Any) -> int:
    if isinstance(value, Instance):
        return len(value.history)
    if isinstance(value, str | bytes | bytearray):
        return len(value)
    parts = value.items() if isinstance(value, dict) else value if isinstance(value, Iterable) else None
    return abs(value) if isinstance(value, int) else sum(1 + size_of(part) for part in parts or ())


def generated(
    types: Sequence[Ty], hints: Hints, examples: Sequence[Sequence[Any]], count: int, seed: int
) -> list[tuple[Any, ...]]:
    """Some keep part of an example, since arguments often have to suit each other."""
    set_hypothesis_home_dir(cache_dir() / "hypothesis")
    fresh = [_strategy(type_, hints) for type_ in types]
    inputs = st.tuples(*fresh)
    if examples and len(types) > 1:
        columns = zip(fresh, zip(*examples, strict=True), strict=True)
        inputs |= st.tuples(*(st.sampled_from(column) | new for new, column in columns))
        varied = st.tuples(st.sampled_from(examples), st.integers(0, len(types) - 1), inputs)
        inputs |= varied.map(lambda swap: (*swap[0][: swap[1]], swap[2][swap[1]], *swap[0][swap[1] + 1 :]))
    found: list[tuple[Any, ...]] = []

    @hypothesis.seed(seed)
    @hypothesis.settings(
        max_examples=count,
        database=None,
        deadline=None,
        phases=[hypothesis.Phase.generate],
        suppress_health_check=list(hypothesis.HealthCheck),
    )
    @hypothesis.given(inputs)
    def collect(arguments: tuple[Any, ...]) -> None:
        found.append(arguments)

    with _ONE_AT_A_TIME, suppress(Unsatisfiable):
        collect()
    return found


def smaller(value: Any, type_: Ty) -> Iterator[Any]:
    """The boldest first. An object stays as it is, since a smaller one might not be reachable."""
    match type_.kind:
        case "optional" if value is not None:
            yield None
            yield from smaller(value, type_.item)
        case "int" | "byte" | "bool" if value:
            steps = (
                value - (abs(value) >> shift) * (1 if value > 0 else -1) for shift in range(abs(value).bit_length())
            )
            nearest = [
                number
                for number in (0, 1, -1, 2, -2, value - 2, value + 2)
                if abs(number) < abs(value) and (type_.kind == "int" or number >= 0)
            ]
            yield from map(type(value), dict.fromkeys([*nearest, *([-value] if value < 0 else []), *steps]))
        case "char":
            yield from (letter for letter in "a0" if letter < value and value != "a" and not value.isalnum())
        case "str":
            yield from map("".join, smaller(list(value), Ty("list", (Ty("char"),))))
        case "tuple":
            for at, (part, its) in enumerate(zip(value, type_.items, strict=True)):
                yield from ((*value[:at], less, *value[at + 1 :]) for less in smaller(part, its))
        case "list" | "set" | "dict":
            if isinstance(value, dict):
                items = list(value.items())
            elif type_.kind == "set":
                items = sorted(value, key=repr)
            else:
                items = list(value)
            half, item = len(items) // 2, Ty("tuple", type_.items) if type_.kind == "dict" else type_.item
            shorter = [
                *([items[:half], items[half:]] if half > 1 else []),
                *(items[:at] + items[at + 1 :] for at in range(len(items))),
            ]
            rebuilt: Any = partial(mapping, type_) if type_.kind == "dict" else type(value)
            yield from map(rebuilt, shorter)
            for at, part in enumerate(items):
                yield from (rebuilt([*items[:at], less, *items[at + 1 :]]) for less in smaller(part, item))
