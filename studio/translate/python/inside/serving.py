"""The protocol: one JSON request on each line in, and one reply on each line out."""

from __future__ import annotations

import inspect
import json
import os
import resource
import sys
from pathlib import Path
from typing import Any

from .bridging import Bridge
from .budget import OverBudgetError, budget, is_limit
from .loading import SourceFinder
from .reach import Reach
from .tracing import Tracer
from .wire import Encoder, Instance, TooLargeError, decode

_MEMORY_BYTES = 2**29
_ROOM = 20_000


class Server:
    def __init__(self, root: Path) -> None:
        self._source = SourceFinder(root)
        self._tracer = Tracer(self._source)
        self._reach = Reach(self._source)
        self._bridge = Bridge(self._reach)

    def bridge(self, text: str, apis: list[str]) -> Any:
        return self._bridge.load(text, apis)

    def sequences(self, table: list[Any], apis: list[Any], plans: list[Any], lines: int) -> Any:
        return self._bridge.run(table, apis, plans, lines)

    def trace(self, file: str, with_tests: bool) -> Any:
        self._tracer.calls = []
        self._tracer.run(file, with_tests)
        return self._tracer.calls

    def table(self, name: str) -> Any:
        from .unicode import table

        return table(name)

    def resolve(self, file: str, name: str) -> Any:
        try:
            found = self._source.find(file, name)
        except AttributeError:
            return {"missing": getattr(self._source.module(file), "__failures__", [])[:1]}
        if inspect.isclass(found) and issubclass(found, BaseException):
            return {"exception": _lineage(found)}
        if inspect.ismodule(found):
            return {"module": found.__name__}
        if callable(found) and hasattr(found, "__qualname__"):
            return {"file": self._source.file_of(found), "name": found.__qualname__, "of": _module_of(found)}
        try:
            return {"value": Encoder(_ROOM, self._source.file_of).encode(found)}
        except TooLargeError:
            return {"value": {"other": ["", "a value that is too large"]}}

    def call(self, file: str, name: str, arguments: list[Any], lines: int) -> Any:
        function = self._source.find(file, name)
        function = function.fget if isinstance(function, property) else function
        if name.endswith(".__init__"):
            function = self._source.find(file, name[: -len(".__init__")])
        values = [decode(argument, self._revived) for argument in arguments]
        positional, named = _bound(function, values)
        encoder = Encoder(_ROOM, self._source.file_of, drains=True)
        getattr(function, "cache_clear", lambda: None)()
        try:
            with budget(lines):
                result = function(*positional, **named)
                result = list(result) if inspect.isgenerator(result) else result
            with budget(40 * _ROOM):
                return {"result": encoder.encode(result), "after": [encoder.encode(value) for value in values]}
        except (Exception, SystemExit, OverBudgetError) as error:
            return {} if is_limit(error) else {"raised": _lineage(type(error))}

    def _revived(self, instance: Instance) -> Any:
        made = object.__new__(self._source.find(instance.file, instance.name))
        vars(made).update(instance.fields)
        return made


def _module_of(found: Any) -> str:
    owner = getattr(found, "__objclass__", None) or getattr(found, "__self__", None)
    return str(getattr(found, "__module__", None) or getattr(owner, "__module__", "")).lstrip("_")


def _lineage(kind: type) -> list[str]:
    return [base.__name__ for base in kind.__mro__[:-1]]


def _bound(function: Any, values: list[Any]) -> tuple[list[Any], dict[str, Any]]:
    positional, named = [], {}
    for parameter, value in zip(inspect.signature(function).parameters.values(), values):  # noqa: B905
        if parameter.kind is parameter.KEYWORD_ONLY:
            named[parameter.name] = value
        else:
            positional += list(value) if parameter.kind is parameter.VAR_POSITIONAL else [value]
    return positional, named


def serve(root: str) -> None:
    # The source may read and print as it likes.
    requests, replies = os.fdopen(os.dup(0), encoding="utf-8"), os.fdopen(os.dup(1), "w")
    for stream in (0, 1):
        os.dup2(os.open(os.devnull, os.O_RDWR), stream)
    resource.setrlimit(resource.RLIMIT_DATA, (_MEMORY_BYTES, _MEMORY_BYTES))
    server = Server(Path(root))
    sys.argv[1:] = []
    for line in requests:
        request = json.loads(line)
        try:
            reply = {"result": getattr(server, request.pop("method"))(**request)}
        except (Exception, OverBudgetError) as error:
            reply = {"error": f"{type(error).__name__}: {error}"[:300]}
        print(json.dumps(reply), file=replies, flush=True)
