"""One pass over a function: the steps so far, the variables in scope, and what is known at this point.

Passes are repeated until one learns nothing new. Only the last pass's steps are kept.
"""

from __future__ import annotations

import ast
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from copy import copy
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Protocol

from studio.task.source_text import unused_name
from studio.translate import ir
from studio.translate.python import types as t
from studio.translate.python.facts import Linear, PathFacts, atom
from studio.translate.python.lifting import Inner
from studio.translate.python.meanings import Meaning
from studio.translate.python.observing import Observer
from studio.translate.python.routines import Routine
from studio.translate.python.sharing import Sharing
from studio.translate.python.signatures import Signatures
from studio.translate.python.simplifying import own_nodes
from studio.translate.python.types import Ty
from studio.translate.python.values import Value, anchored
from studio.translate.python.variables import Variable
from studio.translate.quoting import lean_word, reserved_names
from studio.translate.refusal import RefusalError

Wish = tuple[str | int | bool, ...]


class WishError(Exception):
    """The function has to be prepared again, in another way. `preparing.py` has the ways."""

    def __init__(self, *wish: str | int | bool) -> None:
        self.wish: Wish = wish


@dataclass(frozen=True)
class PythonFunction:
    """A function that is ready for its passes."""

    routine: Routine
    node: ast.FunctionDef
    variables: Mapping[str, Variable]
    inner: Mapping[str, Inner]
    shared: frozenset[str]  # its `nonlocal` names, and the module's variables that it takes
    globals: tuple[str, ...]
    wishes: frozenset[Wish]
    cursors: frozenset[str]

    @cached_property
    def may_recurse(self) -> bool:
        words = (getattr(node, "id", None) or getattr(node, "attr", "") for node in ast.walk(self.node))
        return self.node.name in words or self.node.name.startswith("__")

    @cached_property
    def is_generator(self) -> bool:
        return any(isinstance(node, ast.Yield | ast.YieldFrom) for node in own_nodes(self.routine.node))


@dataclass(frozen=True)
class Callee:
    name: str
    parameters: Mapping[str, Ty] = field(hash=False)
    result: Ty
    raises: bool
    changed: tuple[str, ...]  # parameters, whose new values it returns after its result
    returned: str = ""  # the changed parameter that is its result
    lends: frozenset[str] = frozenset()  # parameters whose objects its result may hold
    globals: tuple[str, ...] = ()  # the parameters that are variables of its module
    spoils: frozenset[str] = frozenset()  # parameters that it changes in a way that it does not return
    changed_kinds: frozenset[Ty] = frozenset()
    rebinds: frozenset[str] = frozenset()  # the fields that it assigns
    changed_fields: frozenset[str] = frozenset()  # the fields whose collections it changes
    raises_late: bool = False  # it may raise once it has changed a parameter
    callers: tuple[tuple[str, ir.LeanType], ...] = ()  # those that it calls back, and so takes as arguments
    assumed: frozenset[str] = frozenset()
    linked: frozenset[tuple[str, str]] = frozenset()  # parameters that it may leave holding the same object

    @property
    def lean_result(self) -> ir.LeanType:
        result = ir.product([t.lean_type(output) for output in self.outputs])
        return fallible(result) if self.raises else result

    @property
    def lean_type(self) -> ir.LeanType:
        taken = [t.lean_type(type_) for type_ in self.parameters.values() if not t.is_erased(type_)]
        return ir.function_type(taken, self.lean_result)

    @property
    def outputs(self) -> list[Ty]:
        own = [] if self.returned or (self.result == t.NONE and self.changed) else [self.result]
        return own + [self.parameters[name] for name in self.changed]


class PythonWorld(Protocol):
    observer: Observer
    signatures: Signatures
    lineages: dict[str, Sequence[str]]  # of the exceptions that drafts raise

    def callee(self, routine: Routine, given: Mapping[str, Ty]) -> Callee: ...
    def is_open(self, callee: Callee) -> bool: ...
    def constant(self, meaning: Meaning) -> Value: ...
    def constant_text(self, term: ir.Term) -> str | None: ...


def fallible(result: ir.LeanType) -> ir.LeanType:
    return ir.LeanType("Except", (ir.LeanType("Py.Error"), result))


class Held(ast.expr):
    """A value that is worked out already, where an expression is needed."""

    def __init__(self, value: Value) -> None:
        super().__init__()
        self.held = value

    def __deepcopy__(self, _: object) -> Held:
        return self


@dataclass(frozen=True)
class FlowState:
    facts: PathFacts = field(default_factory=PathFacts)
    sharing: Sharing = field(default_factory=Sharing)


@dataclass
class Inferred:
    """What one pass over a function finds out, and the next one starts from."""

    types: dict[str, Ty]
    result: Ty = t.UNKNOWN
    raises: bool = False
    reassigned: set[str] = field(default_factory=set)
    changed: set[str] = field(default_factory=set)
    returned: set[str] = field(default_factory=set)  # the variable that each `return` gives, or ""
    lends: set[str] = field(default_factory=set)
    spoils: set[str] = field(default_factory=set)
    changed_kinds: set[Ty] = field(default_factory=set)
    rebinds: set[str] = field(default_factory=set)
    changed_fields: set[str] = field(default_factory=set)
    raises_late: bool = False
    callers: dict[str, ir.LeanType] = field(default_factory=dict)
    assumed: set[str] = field(default_factory=set)
    linked: set[tuple[str, str]] = field(default_factory=set)
    broken: set[tuple[int, Linear | str]] = field(default_factory=set)  # what a loop turned out not to keep
    carried: dict[int, Sharing] = field(default_factory=dict)  # from a loop's end to its start

    def copy(self) -> Inferred:
        return Inferred(**{name: copy(value) for name, value in vars(self).items()})


@dataclass
class Loop:
    hoped: list[Linear] = field(default_factory=list)
    repeats: list[FlowState] = field(default_factory=list)
    breaks: list[FlowState] = field(default_factory=list)


class Frame:
    def __init__(
        self,
        world: PythonWorld,
        function: PythonFunction,
        inferred: Inferred,
        own: Callee,
        evaluate: Callable[[Frame, ast.expr], Value],
        special: Callable[[Frame, str, Sequence[Value]], Value | None],
    ) -> None:
        self.world, self.function, self.inferred, self.own = world, function, inferred, own
        self.steps: list[ir.Step] = []
        self.facts, self.sharing = PathFacts(), Sharing()
        self.is_reachable = True
        self.scope: dict[str, str] = {}  # each variable's Lean name
        self.loops: list[Loop] = []
        self.branches: list[ast.If] = []  # those around the current statement
        self.refusals: list[RefusalError] = []
        self.aliases: dict[str, ast.expr] = {}  # variables that stand for a place inside another
        self.fields_changed_by_calls: list[str] = []
        self.late_raises = 0  # how many calls may have changed an argument before they raised
        self.is_called_back = False
        self.may_have_left = False  # by way of a statement that was refused
        self.changes: list[str] = []  # the variables that have been changed or assigned again, in order
        self.recursions: list[tuple[PathFacts, Mapping[str, Value]]] = []
        self.changing: ast.AST | None = None  # the place that the current statement changes
        self.peeked: dict[ast.expr, Value] = {}  # or a chain of calls would be worked out exponentially often
        self._evaluate, self._special = evaluate, special
        self._count = 0
        self._taken = {*reserved_names(), "fuel", "error"}

    @property
    def file(self) -> str:
        return self.function.routine.meaning.file

    def special(self, name: str, *given: Value) -> Value | None:
        """Calls a method such as `__len__`, if the first value is an object that has it."""
        return self._special(self, name, given)

    def wish(self, *wish: str | int | bool) -> None:
        """It returns only if the wish has been granted already."""
        if wish not in self.function.wishes:
            raise WishError(*wish)

    def peek(self, node: ast.expr) -> Value:
        """For its type alone."""
        if node in self.peeked:
            return self.peeked[node]
        state, changes, recursions = self.state, list(self.changes), len(self.recursions)
        with self.nested():
            value = self.value(node)
        self.resume([state])
        self.changes, self.recursions[recursions:] = changes, []
        if isinstance(node, ast.Call):
            self.peeked[node] = value
        return value

    @property
    def state(self) -> FlowState:
        return FlowState(self.facts, self.sharing)

    def resume(self, ways: Sequence[FlowState]) -> None:
        """Go on from wherever these lead."""
        self.is_reachable = bool(ways)
        if ways:
            self.facts, self.sharing = ways[0].facts, ways[0].sharing
        for way in ways[1:]:
            self.facts = self.facts.merged(way.facts, [hope for loop in self.loops for hope in loop.hoped])
            self.sharing = self.sharing.merged(way.sharing)

    def is_changing(self, node: ast.expr) -> bool:
        return self.changing is not None and ast.unparse(self.changing).startswith(ast.unparse(node))

    def value(self, node: ast.expr) -> Value:
        try:
            return node.held if isinstance(node, Held) else replace(self._evaluate(self, node), node=node)
        except RefusalError as error:
            raise error.at(getattr(node, "lineno", 0)) from None

    def values(self, nodes: Sequence[ast.expr]) -> list[Value]:
        """From left to right: when one takes steps of its own, those before it are worked out first."""
        found: list[Value] = []
        for node in nodes:
            mark, changes = len(self.steps), len(self.changes)
            linears = [self.fixed(part.linear) if _may_change(node) else part.linear for part in found]
            value = self.value(node)
            later, self.steps[mark:] = self.steps[mark:], []
            for index, part in enumerate(found if later else ()):
                is_reference = isinstance(part.term, ir.Name) and t.is_mutable(part.type)
                if ir.has_effects(part.term) or (len(self.changes) > changes and not is_reference):
                    found[index] = replace(self.kept(part, "value", always=True), linear=linears[index], path="")
            self.steps += later
            found.append(value)
        return found

    def kept(self, value: Value, name: str, *, always: bool = False) -> Value:
        """Worked out now, and once."""
        if (
            isinstance(value.term, ir.Number | ir.Text)
            or value.term == ir.NOTHING
            or (isinstance(value.term, ir.Name) and not always)
        ):
            return value
        term = self.temporary(name)
        self.steps.append(ir.Declare(term, ir.HOLE, anchored(value)))
        return replace(value, term=term)

    def temporary(self, wanted: str, *, is_mutable: bool = False) -> ir.Name:
        self._count += 1
        self.scope[f"{self._count}"] = name = unused_name(wanted, {*self._taken, *self.scope.values()})
        self._taken |= {name} if is_mutable else set()  # Lean lets nothing shadow it
        return ir.Name(name)

    def name_for(self, key: str, *, may_shadow: bool) -> ir.Name:
        """A variable may take the name of an earlier one that its own name has stood for."""
        source = self.function.variables[key].name
        for other, name in (pair for pair in self.scope.items() if may_shadow and pair[1] != "_"):
            is_mutable = any(self.scope[local] == name for local in self.inferred.reassigned & self.scope.keys())
            if other in self.function.variables and self.function.variables[other].name == source and not is_mutable:
                self.scope[key] = name
                return ir.Name(name)
        wanted = lean_word(source) if source.strip("_") else "item"
        self.scope[key] = unused_name(
            wanted + "'" if wanted in self._taken else wanted, {*self._taken, *self.scope.values()}
        )
        return ir.Name(self.scope[key])

    def unknown(self) -> Linear:
        self._count += 1
        return atom(f"@@{self._count}")

    def fixed(self, linear: Linear | None) -> Linear | None:
        """The same number, whatever is assigned before this statement ends."""
        if linear is None or all(name.startswith("@") for name in linear.atoms):
            return linear
        self.facts = self.facts.equating(made := self.unknown(), linear)
        return made

    def proves(self, linear: Linear | None, least: int = 0) -> bool:
        return linear is not None and self.facts.proves(linear - least)

    @contextmanager
    def nested(self) -> Iterator[list[ir.Step]]:
        """Collects the steps that are taken inside, in a scope of their own."""
        outer, scope, self.steps = self.steps, dict(self.scope), []
        try:
            yield self.steps
        finally:
            self.steps, self.scope = outer, scope


def _may_change(node: ast.expr) -> bool:
    return any(isinstance(part, ast.Call | ast.NamedExpr) for part in ast.walk(node))
