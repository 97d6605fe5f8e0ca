"""Run a curator's `bridge.py` over sequences of calls."""

from __future__ import annotations

import inspect
import keyword
import reprlib
import sys
import traceback
from collections.abc import Callable, Sequence
from types import CodeType, ModuleType
from typing import Any

from .budget import OverBudgetError, budget, is_limit
from .forms import Forms, WrongFormError
from .reach import Reach
from .wire import TooLargeError

FILE = "bridge.py"
_LINES_TO_LOAD = 50_000_000
_MOST_REPLAYS = 300


class _NoStateError(Exception):
    """No earlier call gave a state of the type that is needed."""


def python_name(api: str) -> str:
    name = api.rpartition(".")[2].replace("?", "_").replace("!", "_").replace("'", "_")
    return f"{name}_" if keyword.iskeyword(name) else name


def states_line(text: str) -> int:
    return next((at for at, line in enumerate(text.split("\n"), 1) if line.startswith("STATES")), 1)


def _place(error: BaseException) -> int:
    lines = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == FILE]
    return (lines[-1] if lines else getattr(error, "lineno", 0)) or 1


def _origin(error: BaseException) -> str:
    frame = traceback.extract_tb(error.__traceback__)[-1]
    return f"{frame.filename}:{frame.lineno}"


def _described(error: BaseException) -> str:
    return f"{type(error).__name__}: {getattr(error, 'msg', error)}".rstrip(": ")[:200]


def _fault(error: BaseException) -> str:
    """A name is often undefined because its module could not import a package, so say that too."""
    *_, (frame, _) = traceback.walk_tb(error.__traceback__)
    failures = frame.f_globals.get("__failures__") if isinstance(error, NameError) else None
    cause = f" ({frame.f_globals['__name__']} failed at {failures[0]})" if failures else ""
    return f"{FILE}:{_place(error)}: {_described(error)}{cause}"


def _is_own_fault(error: BaseException) -> bool:
    """A slip in the bridge, or a package that is missing, must not pass for a `none`."""
    is_in_bridge = traceback.extract_tb(error.__traceback__)[-1].filename == FILE
    is_missing = isinstance(error, (NameError, ImportError)) and not isinstance(error, UnboundLocalError)
    return is_missing or (is_in_bridge and isinstance(error, (AttributeError, TypeError, NotImplementedError)))


class Bridge:
    def __init__(self, reach: Reach) -> None:
        self._reach, self._names = reach, vars(ModuleType("bridge"))

    def load(self, text: str, apis: Sequence[str]) -> dict[str, Any]:
        module = sys.modules["bridge"] = ModuleType("bridge")
        self._names = vars(module)
        try:
            with budget(_LINES_TO_LOAD):
                exec(compile(text, FILE, "exec", dont_inherit=True), self._names)
        except (Exception, SystemExit, OverBudgetError) as error:
            return {"problem": _described(error), "line": _place(error)}
        states = self._names.get("STATES", [])
        if not isinstance(states, (list, tuple, set)) or not all(isinstance(name, str) for name in states):
            return {"problem": '`STATES` must be a list of names, such as `["Cache"]`', "line": states_line(text)}
        functions = {api: self._names[python_name(api)] for api in apis if self._is_own(python_name(api))}
        return {"states": sorted(states), "arities": {api: _arities(found) for api, found in functions.items()}}

    def _is_own(self, name: str) -> bool:
        return callable(self._names.get(name))

    def run(self, table: list[Any], apis: list[Any], plans: list[list[Any]], lines: int) -> list[list[Any]]:
        forms = Forms(table)
        return [_Sequence(self._names, forms, apis, self._reach, lines).run(plan) for plan in plans]


def _arities(function: Callable[..., Any]) -> list[int]:
    """The least and the most arguments that it takes."""
    try:
        parameters = inspect.signature(function).parameters.values()
    except ValueError:
        return [0, sys.maxsize]
    positional = [it for it in parameters if it.kind in (it.POSITIONAL_ONLY, it.POSITIONAL_OR_KEYWORD)]
    is_open = any(it.kind is it.VAR_POSITIONAL for it in parameters)
    return [sum(it.default is it.empty for it in positional), sys.maxsize if is_open else len(positional)]


class _Sequence:
    """A function may change the state that it is given. So a state serves once, and is made anew for a second use."""

    def __init__(self, names: dict[str, Any], forms: Forms, apis: list[Any], reach: Reach, lines: int) -> None:
        self._names, self._forms, self._apis, self._reach, self._lines = names, forms, apis, reach, lines
        self._plan: list[Any] = []
        self._shapes: dict[int, list[int]] = {}  # of the states that each step gave
        self._unused: dict[int, list[tuple[int, Any]]] = {}
        self._given: dict[int, list[tuple[int, list[int]]]] = {}  # the states that each step was given
        self._replays = 0

    def run(self, plan: list[Any]) -> list[Any]:
        self._plan = plan
        return [self._step(at) for at in range(len(plan))]

    def _step(self, at: int) -> dict[str, Any] | None:
        """None where no earlier call gave a state that it takes."""
        api, jumps = self._apis[self._plan[at]["api"]], set()  # type: Any, set[tuple[CodeType, int, int]]
        requires = self._names.get(f"requires_{python_name(api['name'])}")
        requires = requires or self._names.get(f"requires_{api['name']}")
        self._replays = 0
        try:
            self._given[at] = []
            self._arguments(at, lambda pick, shape: self._given[at].append((shape, self._source(pick, shape))))
            if requires:
                arguments = self._arguments(at, self._state)
                with budget(self._lines):
                    if not requires(*arguments):
                        return {"refused": True}
            arguments = self._arguments(at, self._state)
        except _NoStateError:
            return None
        except (Exception, SystemExit, OverBudgetError) as error:
            return {"skipped": "" if is_limit(error) else _fault(error)}
        outcome = self._outcome(at, arguments, jumps)
        if "skipped" not in outcome:
            outcome.update(sources=[pick for _, pick in self._given[at]], **self._reach.news(api["name"], jumps))
        return outcome

    def _outcome(self, at: int, arguments: list[Any], jumps: set[tuple[CodeType, int, int]]) -> dict[str, Any]:
        api = self._apis[self._plan[at]["api"]]
        states: list[tuple[int, Any]] = []
        try:
            with budget(self._lines, jumps=jumps):
                result = self._names[python_name(api["name"])](*arguments)
                result = list(result) if inspect.isgenerator(result) else result
            with budget(100 * self._lines):
                value = self._forms.from_python(result, api["result"], states)
        except WrongFormError:
            return {"misfit": reprlib.repr(result)}
        except (Exception, SystemExit, OverBudgetError) as error:
            if _is_own_fault(error):
                return {"skipped": _fault(error)}
            return {"skipped": ""} if is_limit(error) else {"raised": _described(error), "place": _origin(error)}
        self._shapes[at], self._unused[at] = [shape for shape, _ in states], states
        return {"value": value}

    def _arguments(self, at: int, state: Callable[[Any, int], Any]) -> list[Any]:
        call = self._plan[at]
        pairs = zip(call["arguments"], self._apis[call["api"]]["parameters"])  # noqa: B905
        return [self._forms.to_python(value, shape, state) for value, shape in pairs]

    def _source(self, pick: dict[str, int], shape: int) -> list[int]:
        """A step that gave no such state hands on the one that it was given."""
        step = pick["step"]
        count = self._shapes.get(step, []).count(shape)
        handed = [source for its, source in self._given.get(step, ()) if its == shape]
        if not (count or handed):
            raise _NoStateError
        return [step, pick["position"] % count] if count else handed[pick["position"] % len(handed)]

    def _state(self, pick: dict[str, int], shape: int) -> Any:
        step, position = self._source(pick, shape)
        states = self._unused.pop(step, None)
        if states is None:
            self._replays += 1
            if self._replays > _MOST_REPLAYS:
                raise TooLargeError
            api, arguments, states = self._apis[self._plan[step]["api"]], self._arguments(step, self._state), []
            self._forms.from_python(self._names[python_name(api["name"])](*arguments), api["result"], states)
        return [state for its, state in states if its == shape][position]
