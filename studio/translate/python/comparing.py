"""Run a Python function and its Lean counterpart on the same inputs."""

import ast
import reprlib
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice
from random import Random
from typing import Any

from studio.lean.protocol import CallReply
from studio.lean.worker import RequestError
from studio.sources.declarations import SourceItem
from studio.task.links import Link
from studio.translate.python import types as t
from studio.translate.python.coverage import Coverage
from studio.translate.python.inputs import Hints, generated, hints_in, size_of, smaller
from studio.translate.python.inside.wire import GLOBAL, Instance, decode
from studio.translate.python.interpreter import CallOutcome, PythonError
from studio.translate.python.meanings import Meaning
from studio.translate.python.population import is_whole
from studio.translate.python.probing import Types
from studio.translate.python.routines import Routine, chosen_routine
from studio.translate.python.samples import sample
from studio.translate.python.shapes import MisfitError, Shapes, as_argument
from studio.translate.python.signatures import Signatures, call_path, parse_correction
from studio.translate.python.types import Ty
from studio.translate.python.variables import defaults_of
from studio.translate.refusal import RefusalError

WANTED_INPUTS = 200
LINES_PER_CALL = 20_000
_ROUNDS, _DRAWN_PER_ROUND = 5, 330
_MOST_SHRINKS, _TRIED_PER_SHRINK = 60, 40
_MOST_UNFINISHED = 12
_SMALL = 20  # Lean that is too slow on an input of this size is of no use, and counts as a mismatch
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
    too_slow: str = ""  # a large input on which the Lean did not finish; those after it were skipped

    @property
    def gaps(self) -> list[str]:
        """What the comparison did not reach."""
        lines: dict[str, list[str]] = {}
        for file, _, numbers in (place.rpartition(":") for place in self.unrun):
            lines.setdefault(file, []).append(numbers)
        places = (f"{file}:{', '.join(own[:12])}{', …' * (len(own) > 12)}" for file, own in lines.items())
        found = [f"no input ran {'; '.join(places)}"] if lines else []
        return found + [f"the Lean was too slow on ({self.too_slow})"] * bool(self.too_slow)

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
        signatures: Signatures,
        item: SourceItem,
        link: Link | None,
        lean: str,
        call: Callable[[list[Any]], CallReply],
    ) -> None:
        """`call` makes the worker's request about the Lean function."""
        self._observer, self._population = signatures.observer, signatures.population
        self._item, self._lean, self._call, self._changed = item, lean, call, link.changed_arguments if link else ()
        self._routine, owner = chosen_routine(self._observer, item, to_call=True)
        reply = call([])
        self._shapes = Shapes(reply.shapes, reply.parameters, reply.result)
        self._taken = taken_by(signatures, self._routine, owner, link, len(reply.parameters))
        self._outcomes: dict[str, CallOutcome | None] = {}
        self._coverage, self._leads = Coverage(), list[Arguments]()  # the inputs that reached new lines
        self._largest: int | None = None  # past this size, the source does not finish

    def guards(self) -> list[str]:
        """From the calls that the source's tests make, where both sides agree."""
        agreed = [run for run in self._tried(self._short_examples()) if self._kind(run) is None]
        texts = ((run.arguments, self._shapes.text(run.result, self._shapes.result)) for run in agreed)
        return _readable(self._guard(*pair) for pair in texts)

    def expected_guards(self) -> list[str]:
        """From the same calls, for a function that Lean cannot run yet."""
        if any(entry["kind"] == "data" and _is_unwritten(entry) for entry in self._shapes.table):
            return []
        outcomes = ((arguments, self._outcome(arguments)) for arguments in self._short_examples())
        return _readable(self._expected_guard(arguments, outcome) for arguments, outcome in outcomes if outcome)

    def _short_examples(self) -> list[Arguments]:
        return [example for example in self._examples() if len(repr(example)) < _LONGEST_GUARD // 2][: 2 * _MOST_GUARDS]

    def compare(self, name: str, seed: int) -> Comparison:
        types, examples = self._types(), self._examples()
        runs = self._tried(examples)
        for record in (part for type_ in types for part in t.parts_of(type_) if part.layout):
            self._population.vary(record, lambda own, count: generated(own, self._hints([]), (), count, seed))
        for turn in range(_ROUNDS if types else 1):
            leads = len(self._leads)
            drawn = (
                generated(
                    types, self._hints(examples), [*examples, *self._leads], _DRAWN_PER_ROUND, seed * _ROUNDS + turn
                )
                if types
                else [()]
            )
            new = {repr(arguments): arguments for arguments in drawn if repr(arguments) not in self._outcomes}
            runs += self._tried(sorted(new.values(), key=size_of), in_order=True)
            is_enough = len(runs) >= WANTED_INPUTS + len(examples) and not (
                len(self._leads) > leads and self._coverage.unrun(self._lean)
            )
            if not new or is_enough or any(run.loss for run in runs):
                break
        slow = [run for run in runs if run.loss and size_of(run.arguments) > _SMALL]
        runs = [run for run in runs if run not in slow]
        skipped, unrun = len(self._outcomes) - len(runs), self._coverage.unrun(self._lean)
        wrong = {self._kind(tried): tried for tried in sorted(runs, key=lambda run: -len(repr(run.arguments)))}
        mismatches = tuple(self._mismatch(self._shrunk(run, types)) for kind, run in wrong.items() if kind)
        reason = unfit_reason(len(runs), skipped) if self._outcomes else "no arguments could be made for it"
        too_slow = ", ".join(map(reprlib.repr, slow[0].arguments)) if slow else ""
        return Comparison(name, len(runs), mismatches, skipped, "" if mismatches else reason, unrun, too_slow)

    def _hints(self, examples: Sequence[Arguments]) -> Hints:
        constants = [node.value for node in ast.walk(self._routine.node) if isinstance(node, ast.Constant)]
        found = hints_in([*examples, *constants, *self._coverage.numbers, *self._coverage.texts])
        return replace(found, objects=self._population.of)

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
        if any(t.is_mutable(part) and not part.layout for key in keys for part in t.parts_of(key)):
            raise RefusalError("it takes a set or a dict whose keys are objects or collections")
        return types

    def _examples(self) -> list[Arguments]:
        calls = [dict(call.before) for call in self._observer.calls_of(self._item) if not call.is_inner]
        if any(name.startswith(GLOBAL) for name in self._taken):
            calls = [call | self._globals() for call in calls] or [self._globals()]
        blank = {
            name: sample(it, Random(0), self._population.of)
            for name, it in self._taken.items()
            if calls and name not in calls[0]
        }
        examples = (tuple((blank | call).get(name) for name in self._taken) for call in calls)
        given = {repr(arguments): arguments for arguments in examples}
        types = self._types()
        return [args for args in given.values() if all(map(_is_of, args, types)) and self._encoded(args) is not None]

    def _globals(self) -> dict[str, Any]:
        """As the source's tests have left them."""
        names = (name for name in self._taken if name.startswith(GLOBAL))
        paths = {name: (*self._routine.meaning.path, f"^{name.removeprefix(GLOBAL)}") for name in names}
        return {
            name: decode(self._observer.interpreter.ask("describe", path=path).get("value"))
            for name, path in paths.items()
        }

    def _encoded(self, arguments: Arguments) -> list[Any] | None:
        with suppress(MisfitError):
            return list(map(self._shapes.encode, arguments, self._shapes.parameters))
        return None

    def _tried(self, inputs: Sequence[Arguments], *, in_order: bool = False) -> list[_PairedRun]:
        """Lean runs only where Python has finished. After an input on which Lean does not finish, the rest are left.

        Of inputs `in_order` of size, so are those after a long run on which Python does not finish.
        """
        ready, unfinished = [], 0
        for arguments in (arguments for arguments in inputs if self._encoded(arguments) is not None):
            if in_order and self._largest is not None and size_of(arguments) > self._largest:
                break
            outcome = self._outcome(arguments)
            ready += [_PairedRun(arguments, outcome)] if outcome else []
            unfinished = 0 if outcome else unfinished + 1
            if in_order and unfinished >= _MOST_UNFINISHED:
                self._largest = size_of(arguments)
        results = self._call([self._encoded(run.arguments) for run in ready]).results
        pairs = (
            pair
            for pair in zip(ready, results, strict=False)
            if pair[1] and not self._shapes.is_out_of_range(pair[1].value)
        )
        finished = [replace(run, result=result.value) for run, result in pairs if result]
        return finished + [replace(run, loss="did not finish in time") for run in ready[len(results) :][:1]]

    def _outcome(self, arguments: Arguments) -> CallOutcome | None:
        if repr(arguments) not in self._outcomes:
            given = dict(zip(self._taken, arguments, strict=True))
            outcome = self._observer.interpreter.call(call_path(self._routine), given, LINES_PER_CALL, self._lean)
            self._outcomes[repr(arguments)] = outcome
            self._leads += [arguments] if outcome and self._coverage.add(self._lean, outcome.reach) else []
        return self._outcomes[repr(arguments)]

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
        guard = self._expected_guard(run.arguments, outcome)
        lean = run.loss or shapes.text(run.result, shapes.result)
        given = (".".join(it.history) if isinstance(it, Instance) and it.history else repr(it) for it in run.arguments)
        return Mismatch(", ".join(given), source, lean, guard, (self._call_text(run.arguments),))

    def _expected_guard(self, arguments: Arguments, outcome: CallOutcome) -> str:
        """Empty where the Lean type cannot hold what the source gives."""
        shapes = self._shapes
        if outcome.raised:
            pattern = {"except": ".error _", "optional": "none"}.get(shapes.kind(shapes.result))
            return self._guard(arguments, pattern, "matches") if pattern else ""
        expected = list(shapes.expectations(outcome, self._changed))
        return self._guard(arguments, shapes.text(expected[0], shapes.result)) if expected else ""

    def _guard(self, arguments: Arguments, expected: str, test: str = "==") -> str:
        return f"#guard {self._call_text(arguments)} {test} {expected}"

    def _call_text(self, arguments: Arguments) -> str:
        texts = map(self._shapes.text, self._encoded(arguments) or (), self._shapes.parameters)
        return " ".join([self._lean, *map(as_argument, texts)])


def _is_unwritten(data: dict[str, Any]) -> bool:
    """A structure without fields, or `Py.Value`."""
    first, *others = data["constructors"]
    return not others and not first["fields"] and first["template"] != "()"


def _readable(guards: Iterable[str]) -> list[str]:
    return [line for line in guards if 0 < len(line) <= _LONGEST_GUARD and "…" not in line][:_MOST_GUARDS]


def taken_by(signatures: Signatures, routine: Routine, owner: Meaning | None, link: Link | None, count: int) -> Types:
    """The source's parameters that a Lean function of `count` stands for, with what is known of their types."""
    if link and link.parameters and len(link.parameters) == count:
        written = parse_correction(link.drafted_types)
        return {
            name: signatures.annotated(link.file, hint) for name, hint in zip(link.parameters, written, strict=True)
        }
    stated = signatures.stated(routine, owner)[0]
    with suppress(RefusalError):
        stated |= next(signatures.candidates(routine, owner))
    optional = [name for name in stated if name in defaults_of(routine.node.args)]
    left = (
        optional[len(optional) - (len(stated) - count) :] if len(stated) - len(optional) <= count < len(stated) else ()
    )
    return {name: type_ for name, type_ in stated.items() if name not in left}


def _is_of(value: Any, type_: Ty) -> bool:
    """Tests pass wrong types on purpose, and Lean cannot be given those."""
    if type_.kind == "optional":
        return value is None or _is_of(value, type_.item)
    if type_.meaning:
        return isinstance(value, Instance) and value.name == type_.meaning.name and is_whole(value)
    name = {"char": "str", "byte": "int", "none": "NoneType"}.get(type_.kind, type_.flavour or type_.kind)
    if {"frozenset": "set", "OrderedDict": "dict"}.get(type(value).__name__, type(value).__name__) != name:
        return False
    match type_.kind:
        case "tuple":
            return len(value) == len(type_.items) and all(map(_is_of, value, type_.items))
        case "list" | "set" | "dict":
            item = t.tuple_of(type_.items) if type_.kind == "dict" else type_.item
            return all(_is_of(entry, item) for entry in (value.items() if type_.kind == "dict" else value))
    return True


def compared(make: Callable[[], Pairing], name: str, seed: int) -> Comparison:
    try:
        return make().compare(name, seed)
    except (RefusalError, RequestError, PythonError) as error:
        return Comparison(name, reason=str(error))
