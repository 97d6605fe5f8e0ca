"""The worker's requests that only repairs and reviews make."""

from typing import ClassVar

from studio.lean.evidence import Assignment
from studio.lean.protocol import Calls, Examples, Message, Mutate, Request, SamplingOptions


class SyntaxTree(Message, frozen=True):
    kind: str
    span: tuple[int, int]  # in bytes
    children: list["SyntaxTree"]


class Parse(Request[list[SyntaxTree]], frozen=True, tag="parse"):
    text: str
    lines: list[int]  # the commands that hold none of these come without their parts


class Premise(Message, frozen=True):
    texts: tuple[str, ...]  # one claim, or two that are needed together
    origin: str  # the spec or API that it comes from
    variables: tuple[str, ...]
    kept: int


class FindPremises(Request[list[Premise]], frozen=True, tag="premises"):
    spec: str
    options: SamplingOptions
    failing: list[Assignment]
    states: Examples
    siblings: list[str] | None  # where to look, with the declared preconditions; or else in `predicates` and bounds
    predicates: list[str]


class Reach(Message, frozen=True):
    met: int  # inputs that met the old premises
    lost: int  # those of them that do not meet the new ones
    input: Assignment | None  # the smallest of those


class CompareReach(Request[Reach | None], frozen=True, tag="reach"):
    old: str
    new: str
    options: SamplingOptions
    states: Examples


class VariantRow(Message, frozen=True):
    name: str
    input: Assignment | None  # on which it differs from the reference
    results: tuple[str, ...]  # its own there, and the reference's


class TryVariants(Request[list[VariantRow]], frozen=True, tag="variants"):
    seconds: ClassVar[float] = 180
    tests: Mutate
    variants: list[tuple[str, str]]  # names, each with the text that declares it


class Precondition(Message, frozen=True):
    binders: str
    claim: str
    tried: int
    lost: int
    is_of_specs: bool  # what was added to it is a premise of some spec


class FindPrecondition(Request[Precondition | None], frozen=True, tag="precondition"):
    projection: str
    specs: list[str]
    guarded: Calls
    options: SamplingOptions
    excluded: Calls  # where survivors differ from the reference
    given: str | None  # a precondition to add to
    predicates: list[str] | None  # with None, only the specs' premises that bound a domain are tried
    tries_bounds: bool


class ObservedLaw(Message, frozen=True):
    name: str  # a word for the kind of argument that it speaks of
    case: str  # that kind, in prose
    statement: str


class FindLaws(Request[list[ObservedLaw]], frozen=True, tag="laws"):
    projection: str
    helpers: list[str]
