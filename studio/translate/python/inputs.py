"""Inputs for a comparison, from Hypothesis, and smaller ones for a mismatch."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from threading import Lock
from typing import Any

import hypothesis
from hypothesis import strategies as st
from hypothesis.configuration import set_hypothesis_home_dir

from studio.folders import cache_dir
from studio.translate.python.inside.wire import Instance
from studio.translate.python.types import Ty

_ODD_CHARACTERS = " \t\n\x00\x1c\x85\xa0-_+'\"\\éßİıǅΣς²½٣Ⅷ中😀"
_CONTAINERS: dict[str, Any] = {"tuple": tuple, "deque": deque, "bytes": bytes, "bytearray": bytearray}
_ONE_AT_A_TIME = Lock()  # Hypothesis seeds the global random generator


@dataclass(frozen=True)
class Hints:
    """Numbers and strings from the source and its tests, near which its behaviour is likely to change."""

    numbers: Sequence[int]
    texts: Sequence[str]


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
            return st.one_of(
                *texts, known, st.builds(str.__add__, known, character), st.builds(str.__add__, known, known)
            )
        case "list":
            lists = st.lists(inner[0], max_size=7)
            if type_.item.kind == "list":  # a square, as a matrix often must be
                cell = _strategy(type_.item.item, hints)
                row = _CONTAINERS.get(type_.item.flavour, list)
                lists |= st.integers(1, 4).flatmap(
                    lambda n: st.lists(st.lists(cell, min_size=n, max_size=n).map(row), min_size=n, max_size=n)
                )
            elif type_.item.kind == "int":
                lists = st.one_of(lists, st.lists(st.integers(0, 9), max_size=8), lists.map(sorted))
            return lists.map(_CONTAINERS.get(type_.flavour, list))
        case "set":
            return st.lists(inner[0], max_size=6).map(set)
        case "dict":
            return st.lists(st.tuples(*inner), max_size=5).map(dict)
        case "record":
            file, _, name = type_.flavour.rpartition(":")
            return st.tuples(*inner).map(
                lambda values: Instance(file, name, tuple(zip(type_.fields, values, strict=True)))
            )
        case "tuple":
            return st.tuples(*inner)
        case "optional":
            return st.none() | inner[0]
    return {"bool": st.booleans(), "char": character, "byte": st.integers(0, 255)}.get(type_.kind, st.none())


def generated(
    types: Sequence[Ty], hints: Hints, examples: Sequence[Sequence[Any]], count: int, seed: int
) -> list[tuple[Any, ...]]:
    """Some keep part of an example, since arguments often have to suit each other."""
    set_hypothesis_home_dir(cache_dir() / "hypothesis")
    fresh = [_strategy(type_, hints) for type_ in types]
    inputs = st.tuples(*fresh)
    if examples and len(types) > 1:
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

    with _ONE_AT_A_TIME:
        collect()
    return found


def smaller(value: Any, type_: Ty) -> Iterator[Any]:
    """The boldest first."""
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
        case "tuple" | "record":
            parts = list(value) if type_.kind == "tuple" else [dict(value.fields)[name] for name in type_.fields]
            for at, (part, its) in enumerate(zip(parts, type_.items, strict=True)):
                for changed in ((*parts[:at], less, *parts[at + 1 :]) for less in smaller(part, its)):
                    if type_.kind == "tuple":
                        yield changed
                    else:
                        yield replace(value, fields=tuple(zip(type_.fields, changed, strict=True)))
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
            yield from map(type(value), shorter)
            for at, part in enumerate(items):
                yield from (type(value)([*items[:at], less, *items[at + 1 :]]) for less in smaller(part, item))
