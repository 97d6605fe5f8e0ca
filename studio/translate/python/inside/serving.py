"""The protocol: one JSON request on each line in, and one reply on each line out."""

from __future__ import annotations

import json
import os
import resource
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from .bridging import Bridge
from .budget import OverBudgetError, budget, is_limit
from .loading import SourceFinder
from .objects import Objects
from .reach import Reach
from .snapshots import Snapshots, bound
from .tracing import Tracer
from .wire import GLOBAL, TooLargeError, decode

_MEMORY_BYTES = 2**29
_ROOM = 20_000


class Server:
    def __init__(self, root: Path) -> None:
        source = SourceFinder(root)
        self._snapshots, self._reach = Snapshots(source), Reach(source)
        self._tracer, self._bridge = Tracer(source, self._snapshots), Bridge(self._reach)
        self._objects = Objects(source, self._snapshots)

    def bridge(self, text: str, apis: list[str]) -> Any:
        return self._bridge.load(text, apis)

    def sequences(self, table: list[Any], apis: list[Any], plans: list[Any], lines: int) -> Any:
        return self._bridge.run(table, apis, plans, lines)

    def trace(self, file: str, with_tests: bool) -> Any:
        self._tracer.calls = []
        self._tracer.run(file, with_tests)
        return self._tracer.calls

    def held_twice(self, file: str, name: str) -> Any:
        """The classes of which one object has been seen in two places inside an object of this class."""
        return sorted(pair[2:] for pair in self._snapshots.held_twice if pair[:2] == (file, name))

    def table(self, name: str) -> Any:
        from .unicode import table

        return table(name)

    def describe(self, path: list[str]) -> Any:
        return self._objects.describe(path)

    def is_subclass(self, kind: list[str] | str, classes: list[str]) -> Any:
        return self._objects.is_subclass(kind, classes)

    def members(self, path: list[str]) -> Any:
        return self._objects.members(path)

    def call(self, path: list[str], names: list[str], arguments: list[Any], lines: int, subject: str) -> Any:
        """With a `subject`, it tells what is new to that subject's calls. Without, it counts the lines that ran."""
        function, jumps = self._objects.callable(path), set()  # type: Any, set[Any]
        try:
            given = dict(zip(names, (decode(argument, self._snapshots.revived) for argument in arguments)))  # noqa: B905
        except Exception:  # an object that does not come back from its fields
            return {}
        getattr(function, "cache_clear", lambda: None)()
        try:
            with _with_globals(function, given) as read_back:
                positional, named = bound(function, given)
                with budget(lines, jumps=jumps):
                    result = function(*positional, **named)
                    result = list(result) if isinstance(result, Iterator) else result
                given.update(read_back())
            encode = self._snapshots.encoder(_ROOM, drains=True).encode if subject else self._roughly
            with budget(40 * _ROOM):
                outcome = {"result": encode(result), "after": [encode(value) for value in given.values()]}
        except (Exception, SystemExit, OverBudgetError) as error:
            if is_limit(error):
                return {}
            outcome = {"raised": [kind.__name__ for kind in type(error).__mro__[:-1]]}
        ran = sorted({line for _, _, line in jumps})
        return {**outcome, "reach": self._reach.news(subject, jumps) if subject else {"ran": ran}}

    def _roughly(self, value: Any) -> Any:
        """For a trial, which is of use even where an object links to itself."""
        try:
            return self._snapshots.encoder(_ROOM, drains=True).encode(value)
        except TooLargeError:
            return {"other": ["", "a value that is too large, or that links to itself"]}


@contextmanager
def _with_globals(function: Any, given: dict[str, Any]) -> Iterator[Callable[[], dict[str, Any]]]:
    """A module's variables are set for one call. What it yields reads them back."""
    names = {name: name[len(GLOBAL) :] for name in given if name.startswith(GLOBAL)}
    module = vars(sys.modules[function.__module__]) if names else {}
    before = {own: module[own] for own in names.values() if own in module}
    module.update({own: given[name] for name, own in names.items()})
    try:
        yield lambda: {name: module[own] for name, own in names.items()}
    finally:
        module.update(before)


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
