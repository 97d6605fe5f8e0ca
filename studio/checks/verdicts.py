"""What is known about one spec."""

import difflib
from dataclasses import dataclass
from enum import StrEnum

from studio.checks.findings import Code, Finding, counted
from studio.lean.environment import Meaning
from studio.lean.evidence import Assignment, Fact, Lemma

# The worker's name for the choice between the two sides of an outer conjunction.
CONJUNCT = "∧"
KEPT = "-- kept in Proofs.lean"
_OPENINGS = ("intro", "try simp only", "simp only", "unfold", "refine ⟨?_, ?_⟩")
_STOCK_TACTICS = {"rfl", "decide", "simp_all", "omega", "grind"}


class Verdict(StrEnum):
    PROVED = "proved"
    TESTED = "tested"
    REFUTED = "refuted"
    UNSATISFIABLE = "unsatisfiable"
    VACUOUS = "vacuous"
    UNKNOWN = "unknown"


THEOREM_KINDS = {Verdict.PROVED: "prove", Verdict.REFUTED: "disprove", Verdict.UNSATISFIABLE: "unsat"}


def claim(verdict: Verdict, spec: str, canonical: str = "canonical", repo_impl: str = "RepoImpl") -> str:
    if verdict is Verdict.UNSATISFIABLE:
        return f"¬ ∃ impl : {repo_impl}, {spec} impl"
    return f"{'¬ ' if verdict is Verdict.REFUTED else ''}{spec} {canonical}"


def show_assignment(assignment: Assignment) -> str:
    return ", ".join(f"{name} = {value}" for name, value in assignment if name != CONJUNCT)


@dataclass(frozen=True)
class Counterexample:
    assignment: Assignment
    facts: tuple[Fact, ...] = ()

    def describe(self) -> str:
        lines = [f"{name} = {value}" for name, value in self.assignment if name != CONJUNCT]
        for fact in self.facts:
            lines += ["", f"{'true' if fact.holds else 'false'}:  {fact.text}"]
            lines += [f"    {term}  is  {value}" for term, value in fact.values]
        return "\n".join(lines).strip()


@dataclass(frozen=True)
class SpecResult:
    name: str
    verdict: Verdict
    file: str | None = None
    line: int | None = None
    samples: int = 0
    reason: str = ""
    counterexample: Counterexample | None = None
    proof: str | None = None  # the tactics that the kernel accepted for this verdict
    rests_on: str = ""  # a digest of its meaning at the reference; empty if it was not checked
    blame: str = ""  # for a refuted spec: whether the spec or the reference is wrong
    witness: str = ""  # another implementation that meets it, as Lean text
    cut_short: bool = False  # its test was interrupted, so another run may get further
    weak_hash: str = ""  # what `rests_on` was in format 1
    lemmas: tuple[Lemma, ...] = ()  # those that its proof or its sketch may use, each after those that it uses
    sketch: str = ""  # how far a search that failed got: tactics, with `sorry` for each goal that is left

    @property
    def stock_tactic(self) -> str | None:
        """The one tactic that proves it once its definitions are unfolded. Such a spec tells no solvers apart."""
        if self.verdict is not Verdict.PROVED or self.proof is None or self.lemmas:
            return None
        steps = [step.strip("· ") for line in self.proof.splitlines() for step in line.split("; ")]
        tactics = {step.split()[0] for step in steps if not step.startswith(_OPENINGS)}
        return tactics.pop() if len(tactics) == 1 and tactics <= _STOCK_TACTICS else None

    @property
    def certified(self) -> bool:
        return self.proof is not None

    @property
    def summary(self) -> str:
        if self.verdict is Verdict.TESTED:
            return f"tested on {counted(self.samples, 'input')}"
        return f"{self.verdict}, kernel-checked" if self.certified else self.verdict

    def finding(self) -> Finding | None:
        example = self.counterexample
        values = show_assignment(example.assignment) if example else ""
        at = f" at {values}" if values else ""
        match self.verdict:
            case Verdict.REFUTED:
                code, message = Code.SPEC_REFUTED, "; ".join(filter(None, [f"the reference breaks it{at}", self.blame]))
            case Verdict.UNSATISFIABLE:
                code, message = Code.SPEC_UNSATISFIABLE, f"no implementation can meet it; the reference breaks it{at}"
            case Verdict.VACUOUS:
                code, message = Code.SPEC_VACUOUS, "no input meets its premises, so it says nothing"
            case Verdict.UNKNOWN:
                code, message = Code.SPEC_UNKNOWN, self.reason
            case _:
                return None
        evidence = "\n\n".join(filter(None, [example.describe() if example else "", self.witness]))
        return Finding(code, self.name, message, self.file, self.line, evidence).about(
            Meaning(self.rests_on, self.weak_hash)
        )


@dataclass(frozen=True)
class Mutant:
    """An implementation that differs from the reference."""

    label: str
    passes: tuple[bool | None, ...]  # for each spec of its matrix; None where the spec could not be run
    text: str = ""  # given for those that pass every spec, or one that the reference breaks
    difference: str = ""
    reference: str = ""  # the reference, printed as `text` is, where it is that with one change
    input: Assignment = ()  # on which the two differ
    results: tuple[str, ...] = ()  # its own on that input, and the reference's
    key: str = ""  # what waivers know it by, however its label is worded
    is_degenerate: bool = False  # it gives a constant, or hands back an argument
    is_within_room: bool = False  # it differs only outside the assumed precondition, or in a state's layout
    cause: str = ""  # for a survivor, why the specs accept it
    is_uncovered: bool = False  # no spec calls the API on `input`

    @property
    def survives(self) -> bool:
        return all(self.passes) and not self.is_within_room

    @property
    def excerpt(self) -> str:
        """Its text, or the lines in which that differs from the reference's."""
        if not self.reference:
            return self.text
        old, new = self.reference.split("\n"), self.text.split("\n")
        changed = [line for line in difflib.unified_diff(old, new, n=0, lineterm="") if not line.startswith("@@")][2:]
        header = [f"  {new[0]}"] if old[0] == new[0] else []
        return "\n".join([*header, *(f"{line[0]} {line[1:]}" for line in changed)])


@dataclass(frozen=True)
class Branch:
    definition: str
    condition: str  # under which it is taken
    file: str
    line: int  # of the definition


@dataclass(frozen=True)
class Coverage:
    """Which branches of an API's reference, and of its helpers, generated inputs have taken."""

    branches: int
    unreached: tuple[Branch, ...]


@dataclass(frozen=True)
class KillMatrix:
    """The specs that use one API, against its mutants."""

    api: str
    specs: tuple[str, ...]
    mutants: tuple[Mutant, ...]
    cut_short: bool = False  # the steps ran out before the mutants did
    assumed: tuple[str, ...] = ()  # the premises that were taken for the API's precondition
    coverage: Coverage | None = None
    basis: str = ""  # a digest of the survivors, by which a waiver holds

    @property
    def survivors_by_cause(self) -> list[list[Mutant]]:
        """Inputs that no spec covers come first."""
        groups: dict[str, list[Mutant]] = {}
        for mutant in self.mutants:
            if mutant.survives:
                groups.setdefault(mutant.cause, []).append(mutant)
        return sorted(groups.values(), key=lambda group: not group[0].is_uncovered)

    def column(self, spec: str) -> list[tuple[Mutant, bool | None]]:
        """Each mutant, with whether it passes a spec. Empty for a spec that does not use the API."""
        if spec not in self.specs:
            return []
        return [(mutant, mutant.passes[self.specs.index(spec)]) for mutant in self.mutants]


class Satisfiability(StrEnum):
    """Whether some one implementation meets all of a task's specs."""

    PROVED = "proved"
    TESTED = "tested"
    IMPOSSIBLE = "impossible"
    UNKNOWN = "unknown"

    @property
    def sentence(self) -> str:
        return {
            Satisfiability.PROVED: "The specs can be met together, by proof.",
            Satisfiability.TESTED: "That the specs can be met together is supported by tests only.",
            Satisfiability.IMPOSSIBLE: "The specs cannot be met together.",
            Satisfiability.UNKNOWN: "Nothing shows that the specs can be met together.",
        }[self]
