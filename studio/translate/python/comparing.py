"""Run a Python function and its Lean counterpart on the same inputs."""

import ast
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

from studio.lean.protocol import CallReply
from studio.lean.worker import RequestError
from studio.sources.declarations import SourceItem
from studio.translate.python import types as t
from studio.translate.python.inputs import generated, hints_in, smaller
from studio.translate.python.interpreter import CallOutcome, PythonError
from studio.translate.python.observing import Observer
from studio.translate.python.shapes import MisfitError, Shapes, as_argument
from studio.translate.python.signatures import Signatures
from studio.translate.python.types import Ty
from studio.translate.refusal import RefusalError

WANTED_INPUTS = 200
LINES_PER_CALL = 20_000
_ROUNDS, _DRAWN_PER_ROUND = 5, 330
_MOST_SHRINKS, _TRIED_PER_SHRINK = 60, 40
_MOST_GUARDS, _LONGEST_GUARD = 8, 400
Arguments = tuple[Any, ...]


@dataclass(frozen=True)
class Mismatch:
    input: str
    source: str
    lean: str
    guard: str = ""  # holds once the Lean does what the source does
    calls: tuple[str, ...] = ()  # in Lean; the last is the one that differs


@dataclass(frozen=True)
class Comparison:
    name: str
    inputs: int = 0
    mismatches: tuple[Mismatch, ...] = ()
    skipped: int = 0  # inputs on which the source passed a limit
    reason: str = ""  # why nothing, or too little, could be compared
    unrun: tuple[str, ...] = ()  # lines of the source that no input reached

    @property
    def agrees(self) -> bool:
        return self.inputs > 0 and not self.mismatches and not self.reason


def unfit_reason(compared: int, skipped: int) -> str:
    """A comparison that skipped most of its inputs is no agreement."""
    if skipped > compared:
        return f"{skipped} of {skipped + compared} inputs passed a limit, such as {LINES_PER_CALL:,} lines of Python"
    return ""


@dataclass(frozen=True)
class _PairedRun:
    arguments: Arguments
    outcome: CallOutcome
    result: Any = None
    loss: str = ""


class Pairing:
    def __init__(
        self,
        observer: Observer,
        signatures: Signatures,
        item: SourceItem,
        lean: str,
        changed: Sequence[int],
        call: Callable[[list[Any]], CallReply],
    ) -> None:
        """`call` makes the worker's request about the Lean function."""
        self._observer, self._item, self._lean, self._changed, self._call = observer, item, lean, changed, call
        self._node = observer.node_of(item)
        if not isinstance(self._node, ast.FunctionDef):
            raise RefusalError("its source is not a function")
        reply = call([])
        self._shapes = Shapes(reply.shapes, reply.parameters, reply.result)
        self._taken = signatures.parameters(item, self._node, is_lenient=True)
        self._outcomes: dict[str, CallOutcome | None] = {}

    def guards(self) -> list[str]:
        """From the calls that the source's tests make, where both sides agree."""
        short = [example for example in self._examples() if len(repr(example)) < _LONGEST_GUARD // 2]
        agreed = [run for run in self._tried(short[: 2 * _MOST_GUARDS]) if self._kind(run) is None]
        lines = (self._guard(run.arguments, self._shapes.text(run.result, self._shapes.result)) for run in agreed)
        return [line for line in lines if len(line) <= _LONGEST_GUARD and "…" not in line][:_MOST_GUARDS]

    def compare(self, name: str, seed: int) -> Comparison:
        types, examples = self._types(), self._examples()
        constants = [node.value for node in ast.walk(self._node or ast.Pass()) if isinstance(node, ast.Constant)]
        hints, runs = hints_in([*examples, *constants]), self._tried(examples)
        for turn in range(_ROUNDS if types else 1):
            if len(runs) < WANTED_INPUTS + len(examples) and not any(run.loss for run in runs):
                drawn = generated(types, hints, examples, _DRAWN_PER_ROUND, seed * _ROUNDS + turn) if types else [()]
                new = {repr(arguments): arguments for arguments in drawn if repr(arguments) not in self._outcomes}
                runs += self._tried(list(new.values()))
                if not new:
                    break
        wrong = {self._kind(tried): tried for tried in sorted(runs, key=lambda run: -len(repr(run.arguments)))}
        mismatches = tuple(self._mismatch(self._shrunk(run, types)) for kind, run in wrong.items() if kind)
        skipped = sum(outcome is None for outcome in self._outcomes.values())
        reason = "" if runs else f"the source finished on no input within {LINES_PER_CALL:,} lines"
        return Comparison(name, len(runs), mismatches, skipped, reason)

    def _types(self) -> list[Ty]:
        if len(self._taken) != len(self._shapes.parameters):
            raise RefusalError(
                f"the source takes {len(self._taken)} arguments, and the Lean {len(self._shapes.parameters)}"
            )
        try:
            types = list(map(self._shapes.python_type, self._shapes.parameters, self._taken.values()))
        except MisfitError:
            raise RefusalError("the Lean takes a type for which Python has no values") from None
        keys = (part.item for type_ in types for part in t.parts_of(type_) if part.kind in ("set", "dict"))
        if any(t.is_mutable(part) for key in keys for part in t.parts_of(key)):
            raise RefusalError("it takes a set or a dict whose keys are objects or collections")
        return types

    def _examples(self) -> list[Arguments]:
        calls = [call.before for call in self._observer.calls_of(self._item) if not call.is_inner]
        examples = (tuple(call.get(name) for name in self._taken) for call in calls)
        given = {repr(arguments): arguments for arguments in examples}
        types = self._types()
        return [args for args in given.values() if all(map(_is_of, args, types)) and self._encoded(args) is not None]

    def _encoded(self, arguments: Arguments) -> list[Any] | None:
        with suppress(MisfitError):
            return list(map(self._shapes.encode, arguments, self._shapes.parameters))
        return None

    def _tried(self, inputs: Sequence[Arguments]) -> list[_PairedRun]:
        """Lean runs only where Python has finished. After an input on which Lean does not finish, the rest are left."""
        ready = []
        for arguments in (arguments for arguments in inputs if self._encoded(arguments) is not None):
            if repr(arguments) not in self._outcomes:
                self._outcomes[repr(arguments)] = self._observer.interpreter.call(
                    self._item.file, self._item.name, arguments, LINES_PER_CALL
                )
            if outcome := self._outcomes[repr(arguments)]:
                ready.append(_PairedRun(arguments, outcome))
        results = self._call([self._encoded(run.arguments) for run in ready]).results
        finished = [replace(run, result=result.value) for run, result in zip(ready, results, strict=False) if result]
        return finished + [replace(run, loss="did not finish in time") for run in ready[len(results) :][:1]]

    def _kind(self, run: _PairedRun) -> str | None:
        """The kind of mismatch, if there is one. The smallest of each kind is shown."""
        if not run.loss and self._shapes.agrees(run.outcome, self._changed, run.result):
            return None
        return run.loss or next(iter(run.outcome.raised), "value")

    def _shrunk(self, run: _PairedRun, types: Sequence[Ty]) -> _PairedRun:
        kind = self._kind(run)
        for _ in range(0 if run.loss else _MOST_SHRINKS):
            candidates = list(islice(smaller(run.arguments, Ty("tuple", tuple(types))), _TRIED_PER_SHRINK))
            better = next((run for run in self._tried(candidates) if self._kind(run) == kind), None)
            if better is None:
                break
            run = better
        return run

    def _mismatch(self, run: _PairedRun) -> Mismatch:
        outcome, shapes = run.outcome, self._shapes
        source = f"raises {outcome.raised[0]}" if outcome.raised else repr(outcome.result)
        source += "".join(f", and leaves {outcome.after[at]!r}" for at in self._changed if at < len(outcome.after))
        expected = [] if outcome.raised else list(shapes.expectations(outcome, self._changed))
        guard = self._guard(run.arguments, shapes.text(expected[0], shapes.result)) if expected else ""
        if outcome.raised and shapes.kind(shapes.result) in ("except", "optional"):
            guard = self._guard(
                run.arguments, ".error _" if shapes.kind(shapes.result) == "except" else "none", "matches"
            )
        lean = run.loss or shapes.text(run.result, shapes.result)
        return Mismatch(", ".join(map(repr, run.arguments)), source, lean, guard)

    def _guard(self, arguments: Arguments, expected: str, test: str = "==") -> str:
        texts = map(self._shapes.text, self._encoded(arguments) or (), self._shapes.parameters)
        return " ".join(["#guard", self._lean, *map(as_argument, texts), test, expected])


def _is_of(value: Any, type_: Ty) -> bool:
    """Tests pass wrong types on purpose, and Lean cannot be given those."""
    if type_.kind == "optional":
        return value is None or _is_of(value, type_.item)
    name = {"char": "str", "byte": "int", "none": "NoneType", "record": "Instance"}.get(type_.kind, type_.kind)
    if type(value).__name__.removeprefix("frozen") != (type_.flavour or name if type_.kind == "list" else name):
        return False
    match type_.kind:
        case "tuple":
            return len(value) == len(type_.items) and all(map(_is_of, value, type_.items))
        case "record":
            given = dict(value.fields)
            return set(given) == set(type_.fields) and all(map(_is_of, map(given.get, type_.fields), type_.items))
        case "list" | "set" | "dict":
            item = t.tuple_of(type_.items) if type_.kind == "dict" else type_.item
            return all(_is_of(entry, item) for entry in (value.items() if type_.kind == "dict" else value))
    return True


def compared(make: Callable[[], Pairing], name: str, seed: int) -> Comparison:
    try:
        return make().compare(name, seed)
    except (RefusalError, RequestError, PythonError) as error:
        return Comparison(name, reason=str(error))
