"""The worker's requests and replies. `resources/lean/StudioWorker/Server.lean` has the other side of each."""

from dataclasses import dataclass
from typing import Any, ClassVar, Generic, TypeVar, get_args

from msgspec import Struct, field

from studio.lean.environment import Declaration, Description
from studio.lean.evidence import Assignment, Fact, Lemma, Signature
from studio.lean.process import Interrupted

R = TypeVar("R")
R_co = TypeVar("R_co", covariant=True)


@dataclass(frozen=True)
class Done(Generic[R_co]):
    reply: R_co


@dataclass(frozen=True)
class Refused:
    """Lean said no, and would again."""

    message: str


Answer = Done[R] | Refused | Interrupted


class Message(Struct, frozen=True, rename="camel"):
    pass


class Request(Message, Generic[R], frozen=True, kw_only=True, tag_field="method"):
    # Work is bounded by counts. This limit is only for a worker that has stalled.
    seconds: ClassVar[float] = 90
    prelude: str | None = None  # Lean text to elaborate first

    @classmethod
    def reply_type(cls) -> Any:
        return get_args(cls.__orig_bases__[0])[0]  # type: ignore[attr-defined]


class Load(Request[None], frozen=True, tag="load"):
    seconds: ClassVar[float] = 300
    imports: list[str]
    modules: list[str]  # those of the imported modules, direct or not, that belong to the task
    harness: str
    options: tuple[tuple[str, str], ...]


class Describe(Request[Description], frozen=True, tag="describe"):
    seconds: ClassVar[float] = 300


class Problem(Message, frozen=True):
    line: int
    message: str


class TextDescription(Message, frozen=True):
    problems: list[Problem]
    declarations: list[Declaration]  # none, if there are problems


class DescribeText(Request[TextDescription], frozen=True, tag="describeText"):
    text: str


class Resemblance(Message, frozen=True):
    code: str | None = None  # a hash of a function's code, unless that is too plain to matter
    hands_to: str | None = None


class FindResemblances(Request[dict[str, Resemblance]], frozen=True, tag="resemblance"):
    pass


class SameType(Request[bool | None], frozen=True, tag="sameType"):
    signature: str
    text: str


class ApiEquation(Message, frozen=True):
    """A spec's claim that an API is equal to some code over its arguments."""

    projection: str
    code: str
    is_total: bool  # it has no premises, so it leaves the API no freedom
    is_slight: bool  # the code is a variable, a constant or one arithmetic operation
    is_reference: bool = False  # the code is the reference's, once definitions are unfolded


class SpecReading(Message, frozen=True):
    statement: str = ""
    pitfalls: tuple[tuple[str, str], ...] = ()
    same_as: str | None = None  # an earlier spec that says the same
    equations: tuple[ApiEquation, ...] = ()
    may_use_default: bool = False
    asks_for_witness: bool = False


class ReadReply(Message, frozen=True):
    specs: dict[str, SpecReading]
    apis: dict[str, Signature]  # by projection
    helpers: dict[str, Signature]


class Read(Request[ReadReply], frozen=True, tag="read"):
    specs: list[str]
    helpers: list[str]


class AddDeclarations(Request[list[Problem]], frozen=True, tag="declare"):
    """The one request that changes a worker: a text without errors stays. No pooled worker is given it."""

    seconds: ClassVar[float] = 300
    text: str


class InferSignature(Request[list[Any]], frozen=True, tag="signature"):
    name: str
    arity: int


class RecheckReply(Message, frozen=True):
    problems: list[Problem]
    proved: list[tuple[str, list[str]]]  # each theorem with its axioms


class Recheck(Request[RecheckReply], frozen=True, tag="recheck"):
    seconds: ClassVar[float] = 600
    text: str
    claims: list[tuple[str, str]]  # each theorem with the statement that it must have


class Evaluated(Message, frozen=True):
    value: str
    type: str


class Evaluate(Request[Evaluated], frozen=True, tag="evaluate"):
    text: str
    namespaces: list[str]


class CallResult(Message, frozen=True):
    value: Any


class CallReply(Message, frozen=True):
    shapes: list[dict[str, Any]]
    parameters: list[int]
    result: int
    results: list[CallResult | None]  # they end before the first call that passes the limit on steps


class CallFunction(Request[CallReply], frozen=True, tag="call"):
    function: str
    inputs: list[Any]


class StateSource(Message, frozen=True):
    step: int
    position: int  # among the states of this shape in that step's result
    shape: int


class SequenceStep(Message, frozen=True):
    function: int
    arguments: list[Any]  # a state in them is a position in `states`
    states: list[StateSource]


class FunctionShapes(Message, frozen=True):
    parameters: list[int]
    result: int
    type_parameters: list[str]
    problem: str  # why it cannot be called


class SequenceRun(Message, frozen=True):
    results: list[Any]  # they end before a call that cannot be made, or that is too slow
    is_too_slow: bool


class SequenceReply(Message, frozen=True):
    shapes: list[dict[str, Any]]
    functions: list[FunctionShapes]
    states: list[tuple[int, str]]  # each state's shape, with its name in the request
    runs: list[SequenceRun]


class RunSequences(Request[SequenceReply], frozen=True, tag="sequences"):
    seconds: ClassVar[float] = 300
    functions: list[str]
    states: list[str]
    sequences: list[list[SequenceStep]]


class CountSteps(Request[list[tuple[int, int]]], frozen=True, tag="pace"):
    seconds: ClassVar[float] = 20
    projection: str
    limits: list[tuple[int, int]]  # sizes of input, each with the steps at which its call is aborted


Examples = list[tuple[str, list[Any]]]  # values by the text of their type, which only the worker reads
Calls = list[list[Any]]  # the arguments of some calls of one API, likewise


class SamplingOptions(Message, frozen=True):
    seed: int
    examples: Examples
    stages: int
    effort: int  # steps for each stage
    sample_steps: tuple[int, int]  # for the first sample, and for each of the others


class BuiltStates(Message, frozen=True):
    type: str
    values: list[Any]
    apis: list[str]  # the projections of those that take the type


class Seeds(Message, frozen=True):
    examples: Examples
    calls: list[tuple[str, Calls]]  # in the guards, by projection
    states: list[BuiltStates]


class FindSeeds(Request[Seeds], frozen=True, tag="seeds"):
    text: str  # of the test file
    options: SamplingOptions


class CoverReply(Message, frozen=True):
    branches: int
    unreached: list[tuple[str, str]]  # each with its definition and its condition
    rare: Calls


class Cover(Request[CoverReply], frozen=True, tag="cover"):
    projection: str
    options: SamplingOptions
    guarded: Calls
    states: Examples


class SizeLimit(Message, frozen=True):
    stages: int
    number: int
    length: int


class SampleReply(Message, frozen=True):
    samples: int
    tried: int
    exhaustive: bool
    size_limit: SizeLimit | None  # where larger inputs take too many steps
    unfinished: Assignment | None  # the first input on which the code passed the limit on steps
    counterexample: Assignment | None
    suspect: Assignment | None
    facts: tuple[Fact, ...]
    has_idle_clause: bool  # no sample met the premises of one of its clauses


class Sample(Request[SampleReply], frozen=True, tag="test"):
    spec: str
    options: SamplingOptions
    pinned: list[Assignment]
    states: Examples = field(default_factory=list)
    rare: list[tuple[str, Calls]] = field(default_factory=list)  # calls that take rare branches, by projection
    instead: tuple[str, str] | None = None  # an API's projection, with a term to test in place of its reference


class Preview(Request[SampleReply], frozen=True, tag="preview"):
    seconds: ClassVar[float] = 10
    text: str
    skip: list[str]
    test: Sample


class Cause(Message, frozen=True):
    is_uncovered: bool  # no spec calls the API there
    words: str  # where that is, if it could be put in words; or else what the specs leave open


class MutantRow(Message, frozen=True):
    key: str
    label: str
    is_degenerate: bool
    passes: list[bool | None]
    passes_plain_tests: bool  # it differs on small inputs, and passes the tests that are not aimed at a call
    is_within_room: bool
    text: str | None
    reference: str
    input: Assignment
    results: tuple[str, ...]
    cause: Cause | None
    arguments: list[Any]  # the input, as only the worker reads it
    result: Any = None  # likewise, for another result at one input


class MutateReply(Message, frozen=True):
    rows: list[MutantRow]
    cut_short: bool
    assumed: tuple[str, ...]


class Mutate(Request[MutateReply], frozen=True, tag="mutate"):
    seconds: ClassVar[float] = 180
    projection: str
    specs: list[str]
    stages: list[int]
    refuted: list[tuple[str, Assignment]]
    options: SamplingOptions
    steps: int
    output_steps: int
    guarded: Calls
    rare: Calls
    states: Examples
    only: list[str] | None = None  # the keys of the mutants to run, if not all
    planted: Calls = field(default_factory=list)  # earlier survivors' arguments, each with its result last


class Certificate(Message, frozen=True):
    """A proof that the kernel accepted."""

    script: str
    axioms: list[str]


class FindProof(Request[str | None], frozen=True, tag="findProof"):
    spec: str
    effort: int  # here and below, in thousands of heartbeats
    thrifty: bool  # spend more where a proof is likely, and less where it is not


class CheckProof(Request[Certificate | None], frozen=True, tag="checkProof"):
    seconds: ClassVar[float] = 300
    spec: str
    script: str
    lemmas: str = ""  # the theorems that it uses, as a file would have them


class Discovery(Message, frozen=True):
    script: str | None
    sketch: str  # failing that, a script with `sorry` for each goal that is left
    lemmas: tuple[Lemma, ...]  # proved on the way, whether or not they helped
    triggers: tuple[tuple[str, ...], ...]  # for each, the functions that a goal must lead to for it to help


class Discover(Request[Discovery], frozen=True, tag="discover"):
    seconds: ClassVar[float] = 300
    spec: str
    suffix: str  # the names of new lemmas end in this
    pool: tuple[Lemma, ...]
    options: SamplingOptions
    effort: int


class ProveFromLemmas(Request[Certificate | None], frozen=True, tag="fromLemmas"):
    spec: str
    lemmas: list[tuple[str, str]]  # proved specs, each with the name of its theorem
    effort: int


class Refute(Request[Certificate | None], frozen=True, tag="refute"):
    spec: str
    assignment: Assignment


class ProveTrivial(Request[Certificate | None], frozen=True, tag="trivial"):
    spec: str
    effort: int


class ProveVacuous(Request[Certificate | None], frozen=True, tag="vacuous"):
    spec: str
    effort: int


class DeadClause(Message, frozen=True):
    premises: str
    certificate: Certificate


class FindDeadClause(Request[DeadClause | None], frozen=True, tag="deadClause"):
    spec: str
    options: SamplingOptions


class DefaultUse(Message, frozen=True):
    is_division: bool
    term: str
    input: Assignment


class FindDefaults(Request[DefaultUse | None], frozen=True, tag="defaults"):
    spec: str
    options: SamplingOptions


class ProveConflict(Request[Certificate | None], frozen=True, tag="conflict"):
    specs: list[str]
    assignment: Assignment
    effort: int


class ProveInconsistent(Request[Certificate | None], frozen=True, tag="inconsistent"):
    axioms: list[str]
    options: SamplingOptions
    effort: int
