"""Run the source's doctests and tests, and note what its functions are called with."""

from __future__ import annotations

import dis
import doctest
import inspect
import itertools
import sys
import traceback
import unittest
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from types import CodeType, FrameType, ModuleType, SimpleNamespace
from typing import Any

from .budget import OverBudgetError, budget
from .loading import SourceFinder
from .snapshots import Snapshots
from .wire import TooLargeError

_LINES_PER_TEST = 60_000
_EVENTS_PER_FILE = 40_000
_MOST_CALLS = 60
_MOST_PER_TEST = 12
_ROOM = 600


class Tracer:
    def __init__(self, source: SourceFinder, snapshots: Snapshots) -> None:
        self._source, self._snapshots = source, snapshots
        self._open: dict[FrameType, dict[str, Any]] = {}
        self._counts: dict[CodeType, int] = {}
        self._in_test: dict[CodeType, int] = {}
        self._events = 0
        self.calls: list[dict[str, Any]] = []

    def run(self, file: str, with_tests: bool) -> None:
        sys.modules.setdefault("pytest", _pytest())
        module, self._events = self._source.module(file), 0
        for test in itertools.chain(_doctests(module), _tests(module) if with_tests else ()):
            if self._events > _EVENTS_PER_FILE:
                return
            self._in_test, self._open = {}, {}
            with suppress(Exception, SystemExit, OverBudgetError), budget(_LINES_PER_TEST, self._observe):
                test()

    def _observe(self, frame: FrameType, event: str, result: Any) -> None:
        code, self._events = frame.f_code, self._events + 1
        if event == "return":
            if frame in self._open:
                returned = dis.opname[code.co_code[frame.f_lasti]].startswith(("RETURN", "YIELD"))
                self._open[frame].update(after=self._variables(frame), returned=returned, result=self._wire(result))
            return
        if self._counts.get(code, 0) >= _MOST_CALLS or self._in_test.get(code, 0) >= _MOST_PER_TEST:
            return
        file = self._source.relative(code.co_filename)
        if file and not code.co_name.startswith("<") and frame not in self._open:
            self._in_test[code] = self._in_test.get(code, 0) + 1
            is_inner = bool(frame.f_back and frame.f_back.f_code is code)
            self._counts[code] = self._counts.get(code, 0) + (not is_inner)
            callers = (caller.f_code.co_filename for caller, _ in traceback.walk_stack(frame.f_back))
            place = {"file": file, "line": code.co_firstlineno, "is_inner": is_inner}
            place["is_outermost"] = code.co_filename not in callers
            self._open[frame] = {**place, "before": self._variables(frame)}
            self.calls.append(self._open[frame])

    def _variables(self, frame: FrameType) -> dict[str, Any]:
        code, values = frame.f_code, frame.f_locals
        count = code.co_argcount + code.co_kwonlyargcount + bool(code.co_flags & inspect.CO_VARARGS)
        return {
            name: self._wire(values[name]) for name in (*code.co_varnames[:count], *code.co_freevars) if name in values
        }

    def _wire(self, value: Any) -> Any:
        try:
            return self._snapshots.encoder(_ROOM).encode(value)
        except TooLargeError:
            return {"other": ["", "<a large value>"]}


def _doctests(module: ModuleType) -> Iterator[Callable[[], object]]:
    with suppress(ValueError):  # a docstring that doctest cannot read
        for test in doctest.DocTestFinder().find(module):
            for example in test.examples:
                yield partial(_run_example, example.source, test.globs)


def _run_example(text: str, names: dict[str, Any]) -> None:
    exec(compile(text, "<doctest>", "single", dont_inherit=True), names)


def _tests(module: ModuleType) -> Iterator[Callable[[], object]]:
    for name, value in list(vars(module).items()):
        if inspect.isclass(value) and issubclass(value, unittest.TestCase):
            for method in unittest.TestLoader().getTestCaseNames(value):
                yield unittest.TestSuite([value(method)]).debug
        elif inspect.isclass(value) and name.startswith("Test"):
            with suppress(TypeError):
                for method in (attribute for attribute in dir(value) if attribute.startswith("test")):
                    yield from _cases(getattr(value(), method))
        elif inspect.isfunction(value) and name.startswith("test"):
            yield from _cases(value)


def _cases(test: Callable[..., object]) -> Iterator[Callable[[], object]]:
    for chosen in itertools.islice(itertools.product(*getattr(test, "choices", ())), _MOST_CALLS):
        yield partial(test, **{name: value for item in chosen for name, value in item.items()})


def _pytest() -> Any:
    """Enough of pytest to run plain and parametrized tests. Their outcome does not matter here."""

    def parametrize(names: Any, cases: Any, **_: Any) -> Any:
        names = names.replace(",", " ").split() if isinstance(names, str) else names
        choice = [dict(zip(names, case if len(names) > 1 else [case])) for case in cases]  # noqa: B905

        def marked(test: Any) -> Any:
            test.choices = [*getattr(test, "choices", ()), choice]
            return test

        return marked

    def unchanged(*given: Any, **_: Any) -> Any:
        return given[0] if len(given) == 1 and callable(given[0]) else unchanged

    marks = dict.fromkeys(("skip", "skipif", "slow", "xfail", "filterwarnings", "timeout"), unchanged)
    return SimpleNamespace(
        mark=SimpleNamespace(parametrize=parametrize, **marks),
        raises=lambda kind, **_: suppress(*(kind if isinstance(kind, tuple) else [kind])),
        param=lambda *values, **_: values if len(values) > 1 else values[0],
    )
