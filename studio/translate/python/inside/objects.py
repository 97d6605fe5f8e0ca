"""Say what the source's names mean. An object is known by a path to it: a file, and then steps.

A step is an attribute; `^name` for a name as a function sees it; `=name` for a parameter's default; `@fget` or `@fset`;
or `>name>key` for a class's member as `super()` finds it, after the class with that key.
"""

from __future__ import annotations

import builtins
import collections
import functools
import importlib
import inspect
import re
import types
from collections.abc import Sequence
from typing import Any

from . import stand_ins
from .generated import generated_text
from .loading import Absent, SourceFinder
from .snapshots import Snapshots, container_of
from .wire import IMPORTED, TooLargeError

_ROOM = 20_000
_BUILT_IN = {**vars(builtins), **vars(collections), "None": type(None), "Iterator": types.GeneratorType}
_ORDERINGS = re.compile(r"_[lg][te]_from_[lg][te]")


def class_key(kind: type) -> str:
    return f"{kind.__module__}:{kind.__qualname__}"


def standard_name(found: Any) -> str:
    owner = getattr(found, "__objclass__", None) or getattr(found, "__self__", None)
    module = str(getattr(found, "__module__", None) or getattr(owner, "__module__", "")).lstrip("_")
    return found.__qualname__ if module in ("builtins", "") else f"{module}.{found.__qualname__}"


class Objects:
    def __init__(self, source: SourceFinder, snapshots: Snapshots) -> None:
        self._source, self._snapshots = source, snapshots

    def find(self, path: Sequence[str]) -> Any:
        found: Any = self._source.module(path[0]) if path[0] else stand_ins
        for step in path[1:]:
            found = _stepped(found, step)
        return found

    def describe(self, path: Sequence[str]) -> dict[str, Any]:
        try:
            found = self.find(path)
        except (AttributeError, KeyError, ImportError):
            failures = getattr(self._source.module(path[0]), "__failures__", []) if path[0] else []
            return {"kind": "missing", "text": "".join(failures[:1])}
        if isinstance(found, Absent):
            return {"kind": "missing", "text": found.cause}
        binding = {staticmethod: "static", classmethod: "class"}.get(type(found), "")
        found = _unwrapped(found)
        if inspect.ismodule(found):
            file = self._source.relative(getattr(found, "__file__", None)) or ""
            return {"kind": "module", "key": found.__name__, "name": found.__name__, "file": file}
        if inspect.isclass(found):
            return self._class(found)
        if isinstance(found, (property, functools.cached_property)):
            return {"kind": "property" if isinstance(found, property) else "object", "name": "cached_property"}
        if isinstance(found, re.Pattern) and isinstance(found.pattern, str):
            return {"kind": "pattern", "key": repr(found), "text": found.pattern, "line": found.flags & ~re.UNICODE}
        if isinstance(found, types.MemberDescriptorType) or type(found).__name__ == "_tuplegetter":
            return {"kind": "missing"}  # a field of each object
        if inspect.isfunction(found) and (function := self._function(found, path)):
            return {"kind": "function", "name": found.__qualname__, "binding": binding, **function}
        is_bound = not isinstance(getattr(found, "__self__", None), (type(None), type, types.ModuleType))
        if callable(found) and hasattr(found, "__qualname__") and not is_bound and not inspect.ismethod(found):
            return {"kind": "builtin", "key": standard_name(found), "name": standard_name(found)}
        try:
            value = self._snapshots.encoder(_ROOM).encode(found)
        except TooLargeError:
            value = {"other": ["", "a value that is too large"]}
        is_opaque = isinstance(value, dict) and value.get("other", [""])[0] not in ("", "float", "complex")
        name = standard_name(type(found))
        return {"kind": "object" if is_opaque else "value", "key": f"#{id(found)}", "name": name, "value": value}

    def _class(self, found: type) -> dict[str, Any]:
        file, base = self._source.file_of(found), container_of(found)
        is_own = file or found.__module__ == "collections.abc"
        return {
            "kind": "class" if is_own else "builtin",
            "key": class_key(found),
            "name": found.__qualname__ if is_own else standard_name(found),
            "file": file or "",
            "lineage": [kind.__name__ for kind in found.__mro__[:-1]],
            "text": base.__name__ if base else "",
        }

    def _function(self, found: Any, path: Sequence[str]) -> dict[str, Any] | None:
        """Of one whose code may be drafted: the source's, the mixins of `collections.abc`, and the stand-ins."""
        code, module = found.__code__, found.__globals__
        owner = self.find(path[:-1]) if len(path) > 2 else None
        if inspect.isclass(owner) and (text := generated_text(owner, found)):
            return {"key": f"{class_key(owner)}.{found.__name__}", "text": text, "file": self._source.file_of(owner)}
        is_borrowed = module.get("__name__") in ("collections.abc", stand_ins.__name__)
        is_borrowed |= module.get("__name__") == "functools" and bool(_ORDERINGS.fullmatch(code.co_name))
        file = self._source.relative(code.co_filename) or (is_borrowed and module.get("__file__"))
        key = f"{file}:{code.co_firstlineno}"
        is_closure = bool({*code.co_freevars} - {"__class__"})
        return (
            {"key": f"{key}#{id(found)}" if is_closure else key, "file": file, "line": code.co_firstlineno}
            if file
            else None
        )

    def is_subclass(self, kind: Sequence[str] | str, classes: Sequence[str]) -> bool:
        return issubclass(_BUILT_IN[kind] if isinstance(kind, str) else self.find(kind), self.find(classes))

    def members(self, path: Sequence[str]) -> list[str]:
        """The methods of a class that are written in Python."""
        kind = self.find(path)
        return [name for name in dir(kind) if inspect.isfunction(inspect.getattr_static(kind, name, None))]

    def callable(self, path: Sequence[str]) -> Any:
        found = self.find(path)
        if isinstance(found, (classmethod, staticmethod)):
            return found.__get__(None, self.find(path[:-1]))
        return found


def _unwrapped(found: Any) -> Any:
    found = found.__func__ if isinstance(found, (staticmethod, classmethod)) else found
    return found.__wrapped__ if hasattr(found, "cache_info") and hasattr(found, "__wrapped__") else found


def _stepped(found: Any, step: str) -> Any:
    sign, name = step[0], step[1:]
    if sign == "^" and name.startswith(IMPORTED):
        return importlib.import_module(name[len(IMPORTED) :])
    if sign == "^":
        function = _unwrapped(found)
        cells = dict(zip(function.__code__.co_freevars, function.__closure__ or ()))  # noqa: B905
        return cells[name].cell_contents if name in cells else {**vars(builtins), **function.__globals__}[name]
    if sign == "=":
        return inspect.signature(_unwrapped(found), follow_wrapped=False).parameters[name].default
    if sign == "@":
        return getattr(found, name)
    if inspect.isclass(found):
        name, _, after = name.partition(">") if sign == ">" else (step, "", "")
        keys = [class_key(kind) for kind in found.__mro__]
        for kind in found.__mro__[keys.index(after) + 1 if after in keys else 0 :]:
            if name in vars(kind):
                return vars(kind)[name]
        if name != "__name__":
            raise AttributeError(name)
    return getattr(found if hasattr(found, step) or not inspect.ismodule(found) else builtins, step)
