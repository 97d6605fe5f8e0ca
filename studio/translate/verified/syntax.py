"""Declarations as the parsers give them, and what each language has to say about its names."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field, replace
from typing import Protocol

from studio.sources.declarations import SourceItem
from studio.translate.parsing import ABSENT, Cursor, Expr
from studio.translate.refusal import RefusalError

MUTABLE = Expr("mutable")  # under a name in a pattern, whose variable may be assigned
FRESH = Expr("fresh")  # under the `true` that stands for Dafny's `fresh(…)`
NO_STATEMENTS = Expr("block")
RESULT = "result'"  # the name of a result that the source does not name


def body_or_refusal(parser: Cursor, parse: Callable[[], Expr]) -> Expr:
    """Of the braces that come next. A body that cannot be read must not cost its signature and contract."""
    at, tokens = parser.at, list(parser.tokens)
    try:
        return parse()
    except RefusalError as error:
        parser.at, parser.tokens = at, tokens
        parser.skip()
        return Expr("refused", text=error.reason, line=error.line or 0)


@dataclass(frozen=True)
class ParameterSyntax:
    name: str
    type: Expr
    default: Expr = ABSENT
    is_ghost: bool = False
    is_mutable: bool = False  # the body may assign it
    is_changed: bool = False  # and the caller sees that


@dataclass
class FunctionSyntax:
    """A function, a constant or a lemma. A method's first parameter is its receiver."""

    variables: list[str] = field(default_factory=list)
    bounds: list[tuple[str, Expr]] = field(default_factory=list)  # a type variable, and a trait that it has
    parameters: list[ParameterSyntax] = field(default_factory=list)
    results: list[ParameterSyntax] = field(default_factory=list)
    requires: list[Expr] = field(default_factory=list)
    ensures: list[Expr] = field(default_factory=list)
    decreases: list[Expr] = field(default_factory=list)
    body: Expr = ABSENT
    receiver: Expr = ABSENT  # the type that `Self` or `this` has
    is_constant: bool = False
    is_proved: bool = True
    is_machine_code: bool = False  # its arithmetic stays in the operands' types
    is_method: bool = False  # its results are variables, which its body assigns
    definition: Expr = ABSENT  # of a `function … by method`: the expression that the method computes
    assumes: bool = False  # its body has an `assume`

    @property
    def real_results(self) -> list[ParameterSyntax]:
        return [result for result in self.results if not result.is_ghost]

    @property
    def changed(self) -> list[int]:
        """The positions of the parameters that the Lean returns, after the results."""
        return [at for at, parameter in enumerate(self.parameters) if parameter.is_changed]

    @property
    def as_function(self) -> "FunctionSyntax":
        """Without its `by method`."""
        return self if self.definition is ABSENT else replace(self, body=self.definition, is_method=False)

    def clauses(self, keyword: str) -> list[Expr]:
        """The list that a clause with this keyword goes into. Other clauses are dropped."""
        return {"requires": self.requires, "ensures": self.ensures, "decreases": self.decreases}.get(keyword, [])


@dataclass(frozen=True)
class DataSyntax:
    variables: Sequence[str]
    constructors: Sequence[tuple[str, Sequence[ParameterSyntax]]]


@dataclass(frozen=True)
class AliasSyntax:
    """With a constraint, it holds only some of its base's values."""

    variables: Sequence[str]
    base: Expr
    bound: str = ""
    constraint: Expr = ABSENT
    is_new: bool = False
    witness: Expr = ABSENT  # a value that meets the constraint


@dataclass(frozen=True)
class TraitSyntax:
    functions: Sequence["Symbol"]
    has_laws: bool


Syntax = FunctionSyntax | DataSyntax | AliasSyntax | TraitSyntax


@dataclass(frozen=True)
class Symbol:
    declaration: SourceItem
    context: Hashable = None  # the module that inherits it, where that is not its own


class Names(Protocol):
    receiver: str  # `this` or `self`
    is_rust: bool

    def syntax(self, item: Symbol) -> Syntax: ...

    def remark(self, item: Symbol) -> str:
        """What the draft's doc must say of how the item was read."""

    def type_named(self, path: Sequence[str], user: Symbol) -> Symbol | None: ...

    def value_named(self, path: Sequence[str], user: Symbol) -> Symbol | tuple[Symbol, str] | None:
        """A function, or a type with the name of one of its constructors."""

    def members(self, owner: Symbol | str, name: str) -> list[Symbol]:
        """Of a type of the source, or of one of the language's by its name."""
