"""Objects of the source's classes as their fields, and back."""

from __future__ import annotations

import builtins
import enum
import inspect
import sys
from collections import OrderedDict, deque
from contextlib import suppress
from functools import lru_cache
from types import BuiltinFunctionType, FunctionType, MemberDescriptorType
from typing import Any

from .loading import SourceFinder
from .wire import BASE, GLOBAL, IDENTITY, Encoder, Instance, Reference

CONTAINERS = (OrderedDict, dict, list, set, deque)


@lru_cache(None)
def container_of(kind: Any) -> Any:
    """The built-in container that a class derives from."""
    return next((base for base in CONTAINERS if issubclass(kind, base)), None)


@lru_cache(None)
def _slots_of(kind: Any) -> list[str]:
    members = (pair for owner in reversed(kind.__mro__) for pair in vars(owner).items())
    return [name for name, member in members if isinstance(member, MemberDescriptorType)]


class Snapshots:
    def __init__(self, source: SourceFinder) -> None:
        self._source = source
        self.held_twice: set[tuple[str, str, str, str]] = set()
        self._constants: dict[str, dict[int, str]] = {}

    def encoder(self, room: int, drains: bool = False) -> Encoder:
        encoder = Encoder(room, self._instance_of, drains)
        encoder.held_twice = self.held_twice
        return encoder

    def _reference_to(self, value: Any) -> Reference | None:
        file = self._source.file_of(value) or ("" if value.__module__ == "builtins" else None)
        with suppress(AttributeError):
            if file is not None and self._found(file, value.__qualname__) is value:
                return Reference((file, *value.__qualname__.split(".")))
        return None

    def _found(self, file: str, name: str) -> Any:
        return self._source.find(file, name) if file else getattr(builtins, name)

    def _instance_of(self, value: Any) -> Instance | Reference | None:
        kind: Any = type(value)
        if isinstance(value, (type, FunctionType, BuiltinFunctionType)):
            return self._reference_to(value)
        file = self._source.file_of(kind)
        if not file or isinstance(value, (enum.Enum, BaseException)) or "<" in kind.__qualname__:
            return None
        fields = dict(zip(getattr(kind, "_fields", ()), tuple.__iter__(value))) if isinstance(value, tuple) else {}  # noqa: B905
        base = container_of(kind)
        if base:
            fields[BASE] = base(_items(value, base))
        elif not fields and isinstance(value, (tuple, int, str, bytes, frozenset)):
            return None
        fields.update({name: getattr(value, name) for name in _slots_of(kind) if hasattr(value, name)})
        fields.update(getattr(value, "__dict__", {}))
        fields.pop("__orig_class__", None)
        name = self._constants_of(kind.__module__).get(id(value))
        return Instance(file, kind.__qualname__, (*fields.items(), *([(IDENTITY + name, True)] if name else ())))

    def _constants_of(self, module: str) -> dict[int, str]:
        if module not in self._constants:
            self._constants[module] = {id(value): name for name, value in vars(sys.modules[module]).items()}
        return self._constants[module]

    def revived(self, instance: Instance | Reference) -> Any:
        if isinstance(instance, Reference):
            return self._found(instance.path[0], ".".join(instance.path[1:]))
        kind, fields = self._source.find(instance.file, instance.name), dict(instance.fields)
        if instance.recipe is not None:
            positional, named = bound(kind, dict(instance.recipe))
            return kind(*positional, **named)
        for name in (name for name in fields if name.startswith(IDENTITY)):
            return self._source.find(instance.file, name[len(IDENTITY) :])
        base = container_of(kind)
        if issubclass(kind, tuple):
            made = tuple.__new__(kind, [fields.pop(name) for name in kind._fields])
        else:
            made = (base or object).__new__(kind)
        if base and issubclass(base, dict):
            for item in fields.pop(BASE).items():
                base.__setitem__(made, *item)
        elif base:
            base.__init__(made, fields.pop(BASE))
        for field in fields.items():
            object.__setattr__(made, *field)
        return made


def _items(value: Any, base: Any) -> list[Any]:
    """Without a call of any method that the class overrides."""
    keys = list(base.__iter__(value))
    return [(key, dict.__getitem__(value, key)) for key in keys] if issubclass(base, dict) else keys


def bound(function: Any, given: dict[str, Any]) -> tuple[list[Any], dict[str, Any]]:
    """Arguments go by position, up to the first that is left at its default."""
    named = {name: value for name, value in given.items() if not name.startswith(GLOBAL)}
    is_class = inspect.isclass(function)
    is_new = is_class and (issubclass(function, tuple) or function.__init__ is object.__init__)
    target = function if not is_class else function.__new__ if is_new else function.__init__
    positional = []
    for parameter in list(inspect.signature(target).parameters.values())[is_class:]:
        if parameter.name not in named or parameter.kind is parameter.KEYWORD_ONLY:
            break
        value = named.pop(parameter.name)
        positional += list(value) if parameter.kind is parameter.VAR_POSITIONAL else [value]
    return positional, named
