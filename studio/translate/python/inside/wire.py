"""Python values as JSON, within a size limit."""

from __future__ import annotations

from collections import Counter, OrderedDict, defaultdict, deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

MOST_BITS = 14_000  # Python refuses to read longer numbers
BASE = "__base__"  # the field for what an object holds as a `dict` or a `list`
GLOBAL = "global "  # starts the name of a parameter that stands for a module's variable
IMPORTED = "__imported_"  # starts the name of a standard module that a function imports for itself
IDENTITY = "is "  # starts the field that marks an object as a module's constant
_DEEPEST = 60
_COLLECTIONS: dict[str, Any] = {kind.__name__: kind for kind in (tuple, set, frozenset, deque, bytes, bytearray, list)}
_MAPPINGS: dict[str, Any] = {kind.__name__: kind for kind in (OrderedDict, Counter, dict)}
FACTORIES: dict[str, Any] = {kind.__name__: kind for kind in (int, list, set, str, dict)}


class TooLargeError(Exception):
    pass


@dataclass(frozen=True)
class Instance:
    """An object of one of the source's classes."""

    file: str
    name: str
    fields: tuple[tuple[str, Any], ...]
    history: tuple[str, ...] = field(default=(), compare=False)  # the calls that made it
    # The constructor's arguments by name, for one that cannot be put together from its fields.
    recipe: tuple[tuple[str, Any], ...] | None = field(default=None, compare=False)

    def __repr__(self) -> str:
        return f"{self.name}({', '.join(f'{name}={value!r}' for name, value in self.fields)})"


@dataclass(frozen=True)
class Other:
    """A value that no draft can hold."""

    kind: str
    text: str

    def __repr__(self) -> str:
        return self.text


@dataclass(frozen=True)
class Reference:
    """A function or a class that can be found again by its name."""

    path: tuple[str, ...]
    kind = "function"

    def __repr__(self) -> str:
        return ".".join(self.path[1:])


class Encoder:
    def __init__(
        self,
        room: int,
        instance_of: Callable[[Any], Instance | Reference | None] = lambda _: None,
        drains: bool = False,
    ) -> None:
        """`drains` lets it use up iterators."""
        self._room, self._instance_of, self._drains = room, instance_of, drains
        self._holders: list[Instance] = []
        self._met: set[int] = set()  # inside the outermost holder
        self.held_twice: set[tuple[str, str, str, str]] = set()  # the file and class of a holder, and of what it holds

    def _note(self, value: Any, instance: Instance) -> None:
        if not self._holders:
            self._met = set()
        elif id(value) in self._met:
            self.held_twice.add((self._holders[0].file, self._holders[0].name, instance.file, instance.name))
        self._met.add(id(value))
        self._holders.append(instance)

    def encode(self, value: Any, depth: int = 0) -> Any:
        self._room -= 1 + (len(value) // 8 if isinstance(value, str) else 0)
        if self._room < 0 or depth > _DEEPEST or (type(value) is int and value.bit_length() > MOST_BITS):
            raise TooLargeError
        if value is None or type(value) in (bool, int, str):
            return value
        if type(value) is list:
            return {"list": [self.encode(item, depth + 1) for item in value]}
        instance = value if isinstance(value, (Instance, Reference)) else self._instance_of(value)
        if isinstance(instance, Reference):
            return {"reference": instance.path}
        if instance:
            self._note(value, instance)
            fields = [[key, self.encode(part, depth + 1)] for key, part in instance.fields]
            self._holders.pop()
            recipe = [] if instance.recipe is None else [self.encode(dict(instance.recipe))]
            return {"instance": [instance.file, instance.name, fields, *recipe]}
        kind = _kind_of(value, self._drains)
        if kind and isinstance(value, dict):
            return {kind: [[self.encode(part, depth + 1) for part in item] for item in value.items()]}
        if kind:
            items = [self.encode(item, depth + 1) for item in value]
            return {kind: sorted(items, key=repr) if kind in ("set", "frozenset") else items}
        if isinstance(value, Other):
            return {"other": [value.kind, value.text]}
        name = type(value).__name__
        return {"other": [name, repr(value) if isinstance(value, (float, complex)) else f"<{name}>"]}


def _kind_of(value: Any, drains: bool) -> str | None:
    if isinstance(value, defaultdict):
        return next((f"defaultdict {name}" for name, it in FACTORIES.items() if it is value.default_factory), None)
    if isinstance(value, deque) and value.maxlen is not None:
        return None
    is_view = type(value).__name__.endswith(("dict_keys", "dict_values", "dict_items"))
    if isinstance(value, range) or (drains and (is_view or isinstance(value, Iterator))):
        return "list"
    return next((name for name, kind in {**_MAPPINGS, **_COLLECTIONS}.items() if isinstance(value, kind)), None)


def decode(data: Any, revive: Callable[[Instance | Reference], Any] = lambda instance: instance) -> Any:
    if not isinstance(data, dict):
        return data
    ((kind, content),) = data.items()
    if kind == "other":
        return Other(*content)
    if kind == "reference":
        return revive(Reference(tuple(content)))
    if kind == "instance":
        file, name, fields, *recipe = content
        parts = tuple((key, decode(part, revive)) for key, part in fields)
        return revive(Instance(file, name, parts, (), tuple(decode(recipe[0], revive).items()) if recipe else None))
    if kind in _COLLECTIONS:
        return _COLLECTIONS[kind](decode(item, revive) for item in content)
    items = {decode(key, revive): decode(item, revive) for key, item in content}
    return _MAPPINGS[kind](items) if kind in _MAPPINGS else defaultdict(FACTORIES[kind.split()[1]], items)
