"""What the tools answer with. Lists and texts are cut short, and say so."""

from typing import Any

from pydantic import BaseModel, Field

from studio.checks.findings import Code, Severity, counted
from studio.checks.verdicts import Verdict

LONGEST_EVIDENCE, LONGEST_DIFF = 700, 20_000


def _optional(description: str | None = None, default: Any = "") -> Any:
    """A field that is left out of the answer while it is empty."""
    return Field(default=default, description=description, exclude_if=lambda value: not value)


def cut(text: str, longest: int = LONGEST_EVIDENCE) -> str:
    return text if len(text) <= longest else f"{text[:longest]}… ({len(text) - longest:,} more characters)"


def left_out(total: int, most: int, noun: str, advice: str = "") -> str:
    return "; ".join(filter(None, [counted(total - most, f"more {noun}"), advice])) if total > most else ""


class Answer(BaseModel):
    partial: bool = Field(default=False, description="The time ran out, and this is what was known by then")
    next: str = Field(default="", description="What to do now")


class FindingRecord(BaseModel):
    code: Code
    severity: Severity
    subject: str
    message: str
    file: str = _optional("From the task's folder")
    line: int = _optional("From 1", 0)
    evidence: str = _optional()
    also: list[str] = _optional("Other subjects with the same cause", [])
    waived: bool = _optional(default=False)


class SpecRecord(BaseModel):
    name: str = ""
    verdict: Verdict = Verdict.UNKNOWN
    certified: bool = Field(default=False, description="The kernel accepted a proof of the verdict")
    samples: int = Field(default=0, description="Distinct inputs that met the premises")
    reason: str = _optional()


class CounterexampleRecord(BaseModel):
    input: dict[str, str]
    facts: str = Field(description="How each part of the spec came out")


class SurvivorRecord(BaseModel):
    api: str
    label: str
    code: str = _optional("Its text, or the lines in which it differs from the reference")
    difference: str = _optional()
    cause: str = _optional("Why the specs accept it")


class CheckAnswer(Answer):
    id: str = ""
    ok: bool = Field(default=False, description="The check is whole, and no error stands. Warnings may")
    summary: str = ""
    findings: list[FindingRecord] = Field(default=[], description="In the order in which to mend them")
    specs: list[SpecRecord] = []
    apis: list[str] = Field(default=[], description="Each as a spec reaches it, with its type")
    omitted: str = _optional()


class TrySpecAnswer(Answer, SpecRecord):
    counterexample: CounterexampleRecord | None = None
    kills: list[SurvivorRecord] = Field(default=[], description="Survivors that this spec would reject")
    survivors: list[SurvivorRecord] = Field(default=[], description="Those of its APIs that it would accept too")
    findings: list[FindingRecord] = []
    omitted: str = _optional()


class RejectionRecord(BaseModel):
    spec: str
    counterexample: CounterexampleRecord | None = _optional(default=None)


class TryImplementationAnswer(Answer):
    survives: bool = Field(default=False, description="It differs from the reference, and every spec accepts it")
    difference: str = Field(default="", description="From the reference. Empty if none was found")
    rejected_by: list[RejectionRecord] = []
    untested: list[str] = _optional("Specs of the API that could not be run", [])


class CallAnswer(Answer):
    value: str = ""
    type: str = ""


class SurvivorsAnswer(Answer):
    survivors: list[SurvivorRecord] = []
    unconstrained: list[str] = Field(default=[], description="APIs that no spec speaks of, so that any code survives")
    untried: list[str] = _optional("APIs for which no wrong implementation could be run", [])
    omitted: str = _optional()


class SuggestionRecord(BaseModel):
    name: str
    description: str
    statement: str
    samples: int
    kills: list[str] = Field(description="Labels of the survivors that it rejects")


class SuggestAnswer(Answer):
    suggestions: list[SuggestionRecord] = []
    omitted: str = _optional()


class RepairRecord(BaseModel):
    number: int
    code: Code
    subject: str
    title: str
    changes: str = Field(description="`reference` or `specs`")
    diff: str
    evidence: str


class RepairsAnswer(Answer):
    repairs: list[RepairRecord] = []
    omitted: str = _optional()


class MismatchRecord(BaseModel):
    input: str
    source: str
    lean: str
    calls: list[str] = _optional("The shortest sequence found, as Lean", [])


class ComparisonRecord(BaseModel):
    name: str
    agrees: bool
    inputs: int
    mismatches: list[MismatchRecord] = []
    reason: str = _optional("Why it was not compared")
    gaps: list[str] = _optional(default=[])


class CompareAnswer(Answer):
    apis: list[ComparisonRecord] = []


class DeclarationRecord(BaseModel):
    name: str
    kind: str
    file: str
    line: int
    signature: str
    depends_on: list[str] = _optional(default=[])


class InventoryAnswer(Answer):
    declarations: list[DeclarationRecord] = []
    unparsed: list[str] = _optional("Files that were not read in full, with why", [])
    omitted: str = _optional()


class EditAnswer(Answer):
    title: str = ""
    written: bool = False
    files: list[str] = Field(default=[], description="From the task's folder")
    diff: str = _optional("Given for a dry run")


class RefusalRecord(BaseModel):
    name: str
    reason: str


class DraftAnswer(EditAnswer):
    drafted: list[str] = []
    refused: list[RefusalRecord] = []
    skeletons: list[str] = Field(default=[], description="Refused items that have a signature, and `sorry` for a body")
    assumed: list[str] = _optional("What drafts take for granted", [])
    omitted: str = _optional()


class ReadinessRecord(BaseModel):
    id: str
    path: str
    state: str = Field(description="ready, blocked, stale, unchecked or unreadable")
    errors: int = _optional(default=0)
    unreviewed: int = _optional("APIs and specs that a person has yet to review", 0)
    open_findings: int = _optional("From solvers", 0)
    unmet: list[str] = _optional("Rules of the release policy", [])


class ReadinessAnswer(Answer):
    tasks: list[ReadinessRecord] = []
    blockers: list[FindingRecord] = _optional("What would stop an export, if one task was named", [])
    omitted: str = _optional()
