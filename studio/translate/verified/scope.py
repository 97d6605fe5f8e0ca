"""The state of elaborating one declaration."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Protocol

from studio.sources.declarations import SourceItem
from studio.task.source_text import unused_name
from studio.translate import ir
from studio.translate.compiler import DraftCompiler
from studio.translate.parsing import Expr
from studio.translate.quoting import lean_word, reserved_names
from studio.translate.refusal import RefusalError
from studio.translate.verified import sorts as s
from studio.translate.verified.aliases import Aliases
from studio.translate.verified.sorts import Sort
from studio.translate.verified.syntax import FunctionSyntax, Names, Symbol

EQUALITY, DEFAULT = "DecidableEq", "Inhabited"
_AS_BOOL: dict[ir.Term, ir.Term] = {ir.TRUE: ir.Name("true"), ir.FALSE: ir.Name("false")}
_AS_PROP = {truth: claim for claim, truth in _AS_BOOL.items()}
# The names that the library's lines bind.
_BOUND_BY_LIBRARY = {"member", "key", "value", "image", "position", "fuel", "item"}


@dataclass(frozen=True)
class Typed:
    term: ir.Term
    sort: Sort
    is_prop: bool = False  # a `bool` that Lean has as a `Prop`
    is_decidable: bool = True
    is_mutable: bool = False  # of a variable
    is_fresh: bool = False  # no variable holds the arrays in it
    place: Expr | None = None  # of a receiver, which its method may change


GHOST = Typed(ir.WILDCARD, s.UNIT)  # what a variable is bound to if it is left out of the draft


class EffectError(RefusalError):
    """A step is needed where there can only be a term."""

    def __init__(self) -> None:
        super().__init__("a statement or a change stands where only a value can")


class LemmaCallError(RefusalError):
    def __init__(self) -> None:
        super().__init__("a lemma is called for its result")


@dataclass
class Prototype:
    item: Symbol
    name: str
    syntax: FunctionSyntax
    parameters: list[Sort]
    result: Sort  # with the changed parameters, after the source's results
    traits: list[tuple[str, Symbol]]  # it takes a record of each trait's functions for that type variable
    needs: set[tuple[str, str]] = field(default_factory=set)  # a class, and the type variable that must have it
    is_prop: bool = False
    is_classical: bool = False

    @property
    def output_count(self) -> int:
        return len(self.syntax.real_results) + len(self.syntax.changed)


class VerifiedWorld(Protocol):
    names: Names
    compiler: DraftCompiler

    def sort_of(self, written: Expr, scope: Scope) -> Sort: ...
    def named_sort(self, item: Symbol, arguments: Sequence[Sort]) -> Sort: ...
    def signature(self, item: Symbol) -> Prototype: ...
    def header(self, item: Symbol) -> Prototype: ...
    def trait_name(self, trait: Symbol) -> str: ...
    def accessor(self, sort: Sort, field: str, constructor: str) -> ir.Term: ...
    def is_accessor(self, function: ir.Term) -> bool: ...
    def size_function(self, data: s.Data) -> ir.Term | None: ...
    def rank(self, term: ir.Term, sort: Sort, user: SourceItem) -> ir.Term: ...
    def validity(self, sort: Sort) -> Prototype | None: ...
    def predicate(self, subset: s.Subset) -> Prototype: ...


class Scope:
    def __init__(
        self,
        world: VerifiedWorld,
        item: Symbol,
        variables: Sequence[str],
        elaborate: Callable[[Scope, Expr, Sort | None], Typed],
    ) -> None:
        self.world, self.item = world, item
        self.types: dict[str, Sort] = {name: s.variable(name) for name in variables}
        self.locals: dict[str, Typed] = {}
        self.traits: dict[tuple[str, Symbol], ir.Term] = {}
        self.needs: set[tuple[str, str]] = set()
        self.own: Prototype | None = None
        self.peers: Mapping[Symbol, Prototype] = {}  # what it calls in place of the functions that call it back
        self.signature: Callable[[Symbol], Prototype] = world.signature  # of any other function
        self.validities: Mapping[Sort, Prototype] = {}  # those that are being defined together
        self.obstacles: list[RefusalError] | None = None  # where refusals are listed, and the reading goes on
        self.is_classical = self.is_final = self.is_machine_code = self.in_premise = False
        self.wants_bool = True  # or else a quantifier may stay as it is written
        self.recursions: list[Sequence[ir.Term]] = []
        self.cells: dict[tuple[Expr, str], Sort] = {}
        self.entry: dict[str, Typed] = {}  # in a contract: the parameters as the call found them
        self.exit: dict[str, Typed] = {}  # and the results, and the parameters that it changed
        self.aliases = Aliases()
        self.steps: list[ir.Step] | None = None  # of the block being written, where there may be any
        self.reads: set[str] = set()  # the variables that the statement has read so far
        self.statement_value: Callable[[Expr, Sort | None], Typed] | None = None
        self._elaborate = elaborate

    def callee(self, item: Symbol) -> Prototype:
        return self.peers.get(item) or (self.own if self.own and self.own.item == item else self.signature(item))

    def unknown(self, node: Expr, label: str = "") -> Sort:
        """The same one in every pass."""
        return self.cells.setdefault((node, label), s.unknown())

    def typed(self, node: Expr, expected: Sort | None = None, *, as_claim: bool = False) -> Typed:
        outer, self.wants_bool = self.wants_bool, self.wants_bool if as_claim else True
        try:
            return self._elaborate(self, node, expected)
        except s.UnresolvedError as error:
            if self.is_final:
                raise error.at(node.line) from None
            return Typed(ir.WILDCARD, expected or s.unknown())
        except RefusalError as error:
            if self.obstacles is None or isinstance(error, EffectError | LemmaCallError):
                raise error.at(node.line) from None
            self.obstacles.append(error.at(node.line))
            return Typed(ir.WILDCARD, expected or s.unknown())
        finally:
            self.wants_bool = outer

    def claim(self, node: Expr) -> Typed:
        found = self.typed(node, s.BOOL, as_claim=True)
        s.flow(found.sort, s.BOOL)
        return _as_test(found)

    def lean_type(self, sort: Sort) -> ir.LeanType:
        return s.lean_type(sort) if self.is_final else ir.HOLE

    def bind(self, name: str, sort: Sort) -> ir.Name:
        """Call it inside `nested`."""
        if name == "_":
            return ir.WILDCARD
        self.locals[name] = Typed(term := self.fresh(name), sort)
        return term

    def fresh(self, name: str) -> ir.Name:
        """A Lean name that stays taken until `nested` ends, even if the source's name is shadowed."""
        wanted, compiler = lean_word(name.rstrip("'")) + "'" * (len(name) - len(name.rstrip("'"))), self.world.compiler
        while wanted in reserved_names() or wanted in _BOUND_BY_LIBRARY or compiler.is_taken(wanted):
            wanted += "'"
        taken = {local.term.text for local in self.locals.values() if isinstance(local.term, ir.Name)}
        term = ir.Name(unused_name(wanted, taken))
        self.locals[f" {term.text}"] = Typed(term, s.UNIT)
        return term

    @contextmanager
    def nested(self, locals_: Mapping[str, Typed] | None = None, *, keeps_names: bool = False) -> Iterator[None]:
        """`keeps_names` is for a block whose steps join those around it, where its variables must hide nothing."""
        outer, self.locals = self.locals, {**self.locals, **(locals_ or {})}
        try:
            yield
        finally:
            taken = {key: local for key, local in self.locals.items() if keeps_names and key.startswith(" ")}
            self.locals = outer | taken

    @contextmanager
    def collecting(self, *, allows_steps: bool = True) -> Iterator[list[ir.Step]]:
        outer, steps = self.steps, list[ir.Step]()
        self.steps = steps if allows_steps else None
        try:
            yield steps
        finally:
            self.steps = outer

    def emit(self, *steps: ir.Step) -> None:
        if self.steps is None:
            raise EffectError
        for step in steps:
            if not _leaves(tuple(self.steps)):  # Lean refuses a step that cannot be reached
                self.steps.append(step)

    @contextmanager
    def specification(self) -> Iterator[None]:
        """For what the source writes inside its code, but does not run. Nothing overflows there."""
        outer = self.is_machine_code, self.obstacles
        self.is_machine_code, self.obstacles = False, None  # a loop may do without a measure that is refused
        try:
            with self.collecting(allows_steps=False):
                yield
        finally:
            self.is_machine_code, self.obstacles = outer

    def need(self, kind: str, sort: Sort) -> None:
        if kind == EQUALITY and any(part.name in s.FINITE for part in s.parts(sort, set())):
            raise RefusalError(f"values of type `{sort}` are compared, and the lists that stand for sets would differ")
        if kind == EQUALITY and s.holds_array(sort):
            raise RefusalError("arrays are compared by their place on the heap, which a list does not have")
        if kind == DEFAULT or s.has_equality(sort):
            self.needs |= {(kind, name) for name in s.variables_in(sort)}

    def as_bool(self, value: Typed) -> ir.Term:
        if not value.is_prop:
            return value.term
        self.is_classical |= not value.is_decidable
        literal = _AS_BOOL.get(value.term)
        return literal or ir.applied("decide" if value.is_decidable else "Source.holds", value.term)

    def as_condition(self, value: Typed) -> ir.Term:
        return _as_test(value).term if value.is_decidable else self.as_bool(value)

    def anchored(self, term: ir.Term, sort: Sort) -> ir.Term:
        if ir.is_anchored(term) and not isinstance(term, ir.Lambda):
            return term
        return ir.Ascribed(term, self.lean_type(sort))


def _leaves(steps: ir.Block) -> bool:
    match steps[-1:]:
        case (ir.Branch(_, then, otherwise),):
            return _leaves(then) and _leaves(otherwise)
        case (last,):
            return isinstance(last, ir.Return) or last in (ir.BREAK, ir.CONTINUE)
    return False


def _as_test(value: Typed) -> Typed:
    """Lean would turn each branch of these into a `Prop`, and then not see how to decide the whole."""
    is_branching = not value.is_prop and isinstance(value.term, ir.Match | ir.Let | ir.If)
    return proposition(as_prop(value)) if is_branching else value


def as_prop(value: Typed) -> ir.Term:
    literal = _AS_PROP.get(value.term)
    return value.term if value.is_prop else literal or ir.Infix("=", value.term, ir.Name("true"))


def proposition(term: ir.Term, *parts: Typed) -> Typed:
    return Typed(term, s.BOOL, True, all(part.is_decidable for part in parts))
