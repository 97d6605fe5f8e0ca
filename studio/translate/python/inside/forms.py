"""The Python form of each Lean value, for a bridge. `docs/bridge.md` states it for curators."""

from __future__ import annotations

import re
from collections import namedtuple
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import islice
from typing import Any

from .wire import MOST_BITS, TooLargeError

_MOST_ITEMS = 20_000
_TAGS = ("error", "ok")


class WrongFormError(Exception):
    """The bridge gave something that is no value of the Lean type."""


def node(constructor: int, *fields: Any) -> dict[str, Any]:
    return {"constructor": constructor, "fields": list(fields)}


def plain(name: str) -> str:
    """So that `max_size` and `maxSize` are one name."""
    return re.sub(r"[^a-z0-9]", "", name.lower())


class Forms:
    def __init__(self, table: Sequence[dict[str, Any]]) -> None:
        self._table = table

    def to_python(self, value: Any, shape: int, state: Callable[[Any, int], Any]) -> Any:
        entry = self._table[shape]
        kind = entry["kind"]
        if kind == "state":
            return state(value, shape)
        if kind == "list":
            return [self.to_python(item, entry["item"], state) for item in value]
        if "constructors" not in entry:
            return chr(value) if kind == "char" else value
        constructor = entry["constructors"][value["constructor"]]
        fields = [self.to_python(*pair, state) for pair in zip(value["fields"], constructor["fields"])]  # noqa: B905
        name = constructor["name"].rpartition(".")[2]
        if kind == "pair":
            return (fields[0], *fields[1]) if self._table[constructor["fields"][1]]["kind"] == kind else tuple(fields)
        if kind in ("map", "set"):
            return dict(fields[0]) if kind == "map" else set(fields[0])
        if kind == "record":
            return namedtuple("Record", constructor["labels"], rename=True)(*fields)
        if kind == "optional":
            return fields[0] if fields else None
        return name == "true" if kind == "bool" else () if kind == "none" else (name, *fields) if fields else name

    def from_python(self, value: Any, shape: int, states: list[tuple[int, Any]]) -> Any:
        """`states` gets each state in the value, with its shape."""
        entry = self._table[shape]
        kind = entry["kind"]
        if kind == "state":
            states.append((shape, value))
            return node(0, 0)
        if kind == "number" and isinstance(value, int) and entry.get("low", value) <= value <= entry.get("high", value):
            if value.bit_length() >= MOST_BITS:
                raise TooLargeError
            return int(value)
        if isinstance(value, str) and (kind == "string" or (kind == "char" and len(value) == 1)):
            return value if kind == "string" else ord(value)
        if kind == "list" and isinstance(value, Iterable) and not isinstance(value, (set, frozenset)):
            items = list(islice(value.items() if isinstance(value, dict) else value, _MOST_ITEMS + 1))
            if len(items) > _MOST_ITEMS:
                raise TooLargeError
            return [self.from_python(item, entry["item"], states) for item in items]
        if "constructors" not in entry:
            raise WrongFormError
        if kind == "except":
            return self._from_result(value, entry, states)
        index, fields = self._taken_apart(value, entry)
        shapes = entry["constructors"][index]["fields"]
        if len(fields) != len(shapes):
            raise WrongFormError
        return node(index, *(self.from_python(*pair, states) for pair in zip(fields, shapes)))  # noqa: B905

    def _from_result(self, value: Any, entry: dict[str, Any], states: list[tuple[int, Any]]) -> Any:
        """A value is `.ok` as it stands. `("ok", x)` and `("error", x)` are tags where they are no such value."""
        shapes, count = [constructor["fields"][0] for constructor in entry["constructors"]], len(states)
        is_tagged = isinstance(value, tuple) and len(value) == 2 and value[0] in _TAGS
        if not (is_tagged and self._table[shapes[1]]["kind"] == "state"):
            try:
                return node(1, self.from_python(value, shapes[1], states))
            except WrongFormError:
                del states[count:]
        if not is_tagged:
            raise WrongFormError
        index = _TAGS.index(value[0])
        return node(index, self.from_python(value[1], shapes[index], states))

    def _taken_apart(self, value: Any, entry: dict[str, Any]) -> tuple[int, Sequence[Any]]:
        """Its constructor and fields."""
        kind, constructors, is_row = entry["kind"], entry["constructors"], isinstance(value, (tuple, list))
        if kind == "bool" and isinstance(value, bool):
            return int(value), ()
        if kind in ("none", "optional") and (value is None or (kind == "none" and value == ())):
            return 0, ()
        if kind == "optional":
            return 1, [value]
        if kind in ("map", "set") and isinstance(value, Iterable):
            return 0, [list(value.items() if isinstance(value, Mapping) and kind == "map" else value)]
        if kind == "pair" and is_row and len(value) > 1:
            first, rest = constructors[0]["fields"]
            # A product on the left may be flat too.
            count = self._width(first) if len(value) == self._width(first) + self._width(rest) else 1
            return 0, [part[0] if len(part) == 1 else part for part in (value[:count], value[count:])]
        if kind == "record":
            return 0, _fields_of(value, constructors[0]["labels"])
        name, *fields = value if is_row and value else [value]
        names = [constructor["name"].rpartition(".")[2] for constructor in constructors]
        if kind == "choice" and isinstance(name, str) and name in names:
            return names.index(name), fields
        raise WrongFormError

    def _width(self, shape: int) -> int:
        entry = self._table[shape]
        return sum(map(self._width, entry["constructors"][0]["fields"])) if entry["kind"] == "pair" else 1


def _fields_of(value: Any, labels: Sequence[str]) -> Sequence[Any]:
    is_dict = isinstance(value, dict)
    names = {plain(name): name for name in (map(str, value) if is_dict else dir(value))}
    if type(value) not in (tuple, list) and all(plain(label) in names for label in labels):
        return [value[names[plain(label)]] if is_dict else getattr(value, names[plain(label)]) for label in labels]
    if isinstance(value, (tuple, list)):
        return value
    raise WrongFormError
