"""Seeded values of a model's types, and smaller ones."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache
from random import Random
from typing import Any

from studio.translate.bridge.model import Model
from studio.translate.python.coverage import Coverage
from studio.translate.python.inside.forms import node

_ALPHABETS = ("ab", "abc", "ab01", "aZ09-._/ ", "".join(map(chr, range(32, 127))), "a \t\néß²中😀")
_DEEPEST, _WIDEST = 5, 1000
_MOST_KEPT, _LONGEST_KEPT = 200, 1500


class Familiar:
    """Values by shape: those that the source gave, that reached new lines of it, or that a `requires_` let through."""

    def __init__(self, model: Model, random: Random) -> None:
        self._model, self._random = model, random
        self._seen: set[tuple[int, str]] = set()
        self.values: dict[int, list[Any]] = {}

    def add(self, value: Any, shape: int) -> None:
        for part, its in self._model.walk(value, shape):
            text = repr(part)
            if self._model.states_in([its]) or len(text) > _LONGEST_KEPT or (its, text) in self._seen:
                continue
            self._seen.add((its, text))
            kept = self.values.setdefault(its, [])
            if len(kept) < _MOST_KEPT:
                kept.append(part)
            else:  # the first values to pass a precondition are the trivial ones
                kept[self._random.randrange(_MOST_KEPT)] = part


class Drawer:
    """For one sequence. Its values are few and recur, so that keys meet and limits are reached."""

    def __init__(
        self, model: Model, random: Random, familiar: Familiar, coverage: Coverage, *, is_wide: bool, is_modest: bool
    ) -> None:
        """A wide one is for an API whose small inputs are used up. A modest one draws no huge numbers."""
        self._is_modest = is_modest
        self._model, self._random, self._familiar, self._coverage = model, random, familiar, coverage
        self._largest = _WIDEST if is_wide else random.choice((2, 2, 3, 3, 4, 5, 8, 12, 40))
        self._alphabet = random.choice(_ALPHABETS[:3] * 2 + _ALPHABETS)
        self._is_signed, self._daring = random.random() < 0.5, random.choice((0, 0, 0.1, 0.4))
        self._recalling = self._daring
        self._in_sequence: dict[int, list[Any]] = {}
        self._in_call: dict[int, list[Any]] = {}
        self._is_recursive = cache(lambda shape, field: shape in model.within([field]))

    def arguments(self, shapes: Sequence[int], state: Callable[[int], Any], is_picky: bool) -> tuple[Any, ...]:
        """An API is picky if its `requires_` refuses most fresh values. It gets variations of familiar ones."""
        self._recalling = self._random.choice((0.3, 0.7, 0.9)) if is_picky else self._daring
        self._in_call = {}
        return tuple(self._value(shape, state, 0) for shape in shapes)

    def _value(self, shape: int, state: Callable[[int], Any], depth: int) -> Any:
        if shape in self._model.states:
            return state(shape)
        if self._model.states_in([shape]):
            return self._fresh(shape, state, depth)
        known = self._recalled(shape)
        value = self._varied(self._random.choice(known), shape, state, depth) if known else None
        if value is None or self._is_too_large(value, shape):
            value = self._fresh(shape, state, depth)
        self._in_sequence.setdefault(shape, []).append(value)
        for part, its in self._model.walk(value, shape):
            self._in_call.setdefault(its, []).append(part)
        return value

    def _is_too_large(self, value: Any, shape: int) -> bool:
        numbers = (part for part, its in self._model.walk(value, shape) if self._model.kind(its) == "number")
        return len(repr(value)) > _LONGEST_KEPT or (self._is_modest and any(abs(it) > _WIDEST for it in numbers))

    def _recalled(self, shape: int) -> list[Any]:
        """Values to vary, or none. Two records of one call seldom come close by chance, and edge cases lie there."""
        closeness = 0.4 if self._model.kind(shape) in ("record", "choice", "pair", "string") else 0.1
        pools = ((self._in_call, closeness), (self._familiar.values, self._recalling), (self._in_sequence, 0.3))
        return next((pool[shape] for pool, odds in pools if pool.get(shape) and self._random.random() < odds), [])

    def _varied(self, value: Any, shape: int, state: Callable[[int], Any], depth: int) -> Any:
        """The same, or with one part changed."""
        random, parts = self._random, self._model.parts(value, shape)
        if depth > _DEEPEST or random.random() < 0.3:
            return value
        if isinstance(value, str):
            at = random.randint(0, len(value))
            return random.choice((value, value[:at], value[:at] + random.choice(self._alphabet) + value[at:]))
        if isinstance(value, list) and (not value or random.random() < 0.5):
            at, item = random.randint(0, len(value)), self._value(self._model.table[shape]["item"], state, depth + 1)
            return random.choice((value[:at], value[:at] + value[at + 1 :], [*value[:at], item, *value[at:]]))
        if not parts:
            return value
        changed, at = [part for part, _ in parts], random.randrange(len(parts))
        is_deep = bool(self._model.parts(*parts[at])) and random.random() < 0.6
        part, its = parts[at]
        changed[at] = self._varied(part, its, state, depth + 1) if is_deep else self._fresh(its, state, depth + 1)
        return self._model.with_parts(value, changed)

    def _fresh(self, shape: int, state: Callable[[int], Any], depth: int) -> Any:
        random, entry = self._random, self._model.table[shape]
        match entry["kind"]:
            case "number":
                return self._number(entry.get("low"), entry.get("high"))
            case "char":
                return ord(random.choice(self._alphabet))
            case "string":
                words = self._coverage.texts if random.random() < self._daring else []
                pieces = [*self._alphabet, *random.sample(words, min(len(words), 4))]
                return "".join(random.choices(pieces, k=random.randint(0, min(self._largest, 10))))
            case "list":
                longest = 0 if depth > _DEEPEST else min(self._largest + 1, 12) >> min(depth, 2) or 1
                return [self._value(entry["item"], state, depth + 1) for _ in range(random.randint(0, longest))]
        options = list(enumerate(entry["constructors"]))
        ending = [it for it in options if not any(self._is_recursive(shape, field) for field in it[1]["fields"])]
        index, constructor = random.choice(ending if ending and depth >= _DEEPEST else options)
        return node(index, *(self._value(field, state, depth + 1) for field in constructor["fields"]))

    def _number(self, low: int | None, high: int | None) -> int:
        random = self._random
        number = random.randint(-self._largest // 2 if self._is_signed and low != 0 else 0, self._largest)
        if random.random() < self._daring:
            aims = [*self._coverage.numbers, number * 2 ** random.randint(1, 66), high or 0]
            aims = [aim for aim in aims if abs(aim) <= _WIDEST or not self._is_modest] or [number]
            number = random.choice(aims) + random.randint(-1, 1)
        number = abs(number) if low == 0 else number
        return number if low is None or high is None else low + (number - low) % (high - low + 1)


def smaller(model: Model, value: Any, shape: int) -> Iterator[Any]:
    """The boldest first."""
    entry, parts = model.table[shape], model.parts(value, shape)
    match entry["kind"]:
        case "state":
            return
        case "number":
            nearer = dict.fromkeys((0, 1, 2, abs(value), value // 2, value - 1 if value > 0 else value + 1))
            fitting = (it for it in nearer if entry.get("low", it) <= it <= entry.get("high", it))
            yield from (it for it in fitting if (abs(it), it < 0) < (abs(value), value < 0))
        case "char":
            yield from [ord("a")] if value != ord("a") else []
        case "string":
            yield from _shorter(value)
            yield from (value.replace(letter, "a") for letter in sorted({*value} - {"a"}))
        case "list":
            yield from _shorter(value)
        case _:
            bare = (at for at, constructor in enumerate(entry["constructors"]) if not constructor["fields"])
            yield from (node(at) for at in bare if parts or at < value["constructor"])
            yield from (part for part, its in parts if its == shape)
    items = [part for part, _ in parts]
    for at, part in enumerate(parts):
        yield from (model.with_parts(value, [*items[:at], less, *items[at + 1 :]]) for less in smaller(model, *part))


def _shorter(items: Any) -> Iterator[Any]:
    half = len(items) // 2
    yield from (items[:half], items[half:]) if half > 1 else ()
    yield from (items[:at] + items[at + 1 :] for at in range(len(items)))
