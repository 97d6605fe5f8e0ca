"""What is known about one spec."""

from dataclasses import dataclass
from enum import StrEnum

from studio.checks.findings import Code, Finding, counted

# The worker's name for the choice between the two sides of an outer conjunction.
CONJUNCT = "∧"
Assignment = tuple[tuple[str, str], ...]


class Verdict(StrEnum):
    PROVED = "proved"
    TESTED = "tested"
    REFUTED = "refuted"
    UNSATISFIABLE = "unsatisfiable"
    VACUOUS = "vacuous"
    UNKNOWN = "unknown"


def show_assignment(assignment: Assignment) -> str:
    return ", ".join(f"{name} = {value}" for name, value in assignment if name != CONJUNCT)


@dataclass(frozen=True)
class Fact:
    """A comparison inside a spec, as it came out on a counterexample."""

    text: str
    holds: bool
    values: Assignment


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
    rests_on: str = ""
    cut_short: bool = False  # by the clock, so another run may get further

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
        if self.verdict is Verdict.REFUTED and example:
            values = show_assignment(example.assignment)
            code, message = Code.SPEC_REFUTED, f"the reference breaks it{' at ' if values else ''}{values}"
        elif self.verdict is Verdict.UNKNOWN:
            code, message = Code.SPEC_UNKNOWN, self.reason
        else:
            return None
        return Finding(
            code, self.name, message, self.file, self.line, example.describe() if example else "", self.rests_on
        )
