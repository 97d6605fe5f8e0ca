"""Python values as JSON, within a size limit."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

MOST_BITS = 14_000  # Python refuses to read longer numbers
_DEEPEST = 12
_COLLECTIONS: dict[str, Any] = {kind.__name__: kind for kind in (tuple, set, frozenset, deque, bytes, bytearray, list)}


class TooLargeError(Exception):
    pass


@dataclass(frozen=True)
class Instance:
    """An object of one of the source's classes."""

    file: str
    name: str
    fields: tuple[tuple[str, Any], ...]

    def __repr__(self) -> str:
        return f"{self.name}({', '.join(f'{name}={value!r}' for name, value in self.fields)})"


@dataclass(frozen=True)
class Other:
    """A value that no draft can hold."""

    kind: str
    text: str

    def __repr__(self) -> str:
        return self.text


class Encoder:
    def __init__(self, room: int, file_of: Callable[[type], str | None] = lambda _: None, drains: bool = False) -> None:
        """`drains` lets it use up iterators."""
        self._room, self._file_of, self._drains = room, file_of, drains

    def encode(self, value: Any, depth: int = 0) -> Any:
        self._room -= 1 + (len(value) // 8 if isinstance(value, str) else 0)
        if self._room < 0 or depth > _DEEPEST or (type(value) is int and value.bit_length() > MOST_BITS):
            raise TooLargeError
        if value is None or type(value) in (bool, int, str):
            return value
        if isinstance(value, dict):
            return {"dict": [[self.encode(part, depth + 1) for part in item] for item in value.items()]}
        kind = next((name for name, class_ in _COLLECTIONS.items() if isinstance(value, class_)), None)
        if kind or isinstance(value, range) or (self._drains and isinstance(value, Iterator)):
            items = [self.encode(item, depth + 1) for item in value]
            return {kind or "list": sorted(items, key=repr) if kind in ("set", "frozenset") else items}
        if isinstance(value, Instance):
            return self._instance(value.file, value.name, dict(value.fields), depth)
        file = self._file_of(type(value))
        if file and hasattr(value, "__dict__"):
            return self._instance(file, type(value).__qualname__, vars(value), depth)
        name = type(value).__name__
        return {"other": [name, repr(value) if isinstance(value, (float, complex)) else f"<{name}>"]}

    def _instance(self, file: str, name: str, fields: dict[str, Any], depth: int) -> Any:
        return {"instance": [file, name, [[key, self.encode(field, depth + 1)] for key, field in fields.items()]]}


def decode(data: Any, revive: Callable[[Instance], Any] = lambda instance: instance) -> Any:
    if not isinstance(data, dict):
        return data
    ((kind, content),) = data.items()
    if kind == "other":
        return Other(*content)
    if kind == "instance":
        file, name, fields = content
        return revive(Instance(file, name, tuple((key, decode(field, revive)) for key, field in fields)))
    if kind == "dict":
        return {decode(key, revive): decode(item, revive) for key, item in content}
    return _COLLECTIONS[kind](decode(item, revive) for item in content)
