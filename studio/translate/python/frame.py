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

from studio.sources.declarations import SourceItem
from studio.task.source_text import unused_name
from studio.translate import ir
from studio.translate.python import types as t
from studio.translate.python.facts import Linear, PathFacts, atom
from studio.translate.python.lifting import Inner
from studio.translate.python.observing import Observer
from studio.translate.python.sharing import Sharing
from studio.translate.python.signatures import Signatures
from studio.translate.python.types import Ty
from studio.translate.python.values import Value, anchored
from studio.translate.python.variables import Variable
from studio.translate.quoting import lean_word, reserved_names
from studio.translate.refusal import RefusalError


@dataclass(frozen=True)
class PythonFunction:
    """A function that is ready for its passes."""

    item: SourceItem
    node: ast.FunctionDef
    variables: Mapping[str, Variable]
    inner: Mapping[str, Inner]
    shared: frozenset[str]  # its `nonlocal` names
    owner: Ty | None = None  # the record that it constructs

    @cached_property
    def may_recurse(self) -> bool:
        words = (getattr(node, "id", None) or getattr(node, "attr", None) for node in ast.walk(self.node))
        return self.node.name in words


@dataclass(frozen=True)
class Callee:
    name: str
    parameters: Mapping[str, Ty]
    result: Ty
    raises: bool
    changed: tuple[str, ...]  # parameters, whose new values it returns after its result
    returned: str = ""  # the changed parameter that is its result
    lends: frozenset[str] = frozenset()  # parameters whose objects its result may hold

    @property
    def outputs(self) -> list[Ty]:
        own = [] if self.returned or (self.result == t.NONE and self.changed) else [self.result]
        return own + [self.parameters[name] for name in self.changed]


class PythonWorld(Protocol):
    observer: Observer
    signatures: Signatures
    lineages: dict[str, Sequence[str]]  # of the exceptions that drafts raise

    def callee(self, item: SourceItem, given: Mapping[str, Ty], inner: Mapping[str, Inner]) -> Callee: ...
    def constant(self, file: str, name: str) -> Value: ...
    def loop_names(self, function: str) -> Iterator[str]: ...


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
    ) -> None:
        self.world, self.function, self.inferred, self.own = world, function, inferred, own
        self.steps: list[ir.Step] = []
        self.facts, self.sharing = PathFacts(), Sharing()
        self.is_reachable = True
        self.scope: dict[str, str] = {}  # each variable's Lean name
        self.loops: list[Loop] = []
        self.refusal: RefusalError | None = None
        self.changes: list[str] = []  # the variables that have been changed or assigned again, in order
        self.recursions: list[tuple[PathFacts, Mapping[str, Value]]] = []
        self.changing: ast.AST | None = None  # the place that the current statement changes
        self._evaluate = evaluate
        self._count = 0
        words = {node.id for node in ast.walk(function.node) if isinstance(node, ast.Name)} - function.variables.keys()
        self._taken = {*reserved_names(), "fuel", "error", own.name, *map(lean_word, words - {"item"})}

    @property
    def file(self) -> str:
        return self.function.item.file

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
            return self._evaluate(self, node)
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
        if isinstance(value.term, ir.Number | ir.Text) or (isinstance(value.term, ir.Name) and not always):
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
        for other, name in self.scope.items() if may_shadow else ():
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
