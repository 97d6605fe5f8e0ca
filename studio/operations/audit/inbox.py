"""The findings of a workspace as the curator sees them, and their triage."""

import getpass
import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from datetime import datetime
from enum import StrEnum
from pathlib import Path
from typing import Any

from studio.errors import InputError
from studio.grading.counterproofs import Fault
from studio.store import findings
from studio.store.database import open_database
from studio.store.tables import AuditFinding

_PROOFS_SHOWN = 3


class State(StrEnum):
    OPEN = "open"  # the fault is there now
    UNSETTLED = "unsettled"  # it was there, and nothing shows that it is gone
    UNCHECKED = "unchecked"
    INTENDED = "intended"
    REJECTED = "rejected"
    OUTDATED = "outdated"
    BOGUS = "bogus"
    FIXED = "fixed"


class Triage(StrEnum):
    UNDECIDED = "undecided"
    FIX_SPEC = "fix-spec"
    FIX_REFERENCE = "fix-reference"
    INTENDED = "intended"
    REJECTED = "rejected"


NEEDS_ATTENTION = (State.OPEN, State.UNSETTLED, State.UNCHECKED)
DISMISSALS = (Triage.INTENDED, Triage.REJECTED)


@dataclass(frozen=True)
class Excerpt:
    role: str  # spec or reference
    name: str
    file: str
    line: int
    text: str


@dataclass(frozen=True)
class Evidence:
    excerpts: tuple[Excerpt, ...] = ()
    counterexample: str = ""
    inputs: tuple[tuple[str, list[list[str]]], ...] = ()  # a spec with an input that broke it; tried again each time
    own_proof: str = ""

    def to_json(self) -> str:
        return json.dumps(asdict(self))

    @classmethod
    def from_json(cls, text: str) -> "Evidence":
        data = json.loads(text)
        return cls(
            tuple(Excerpt(**excerpt) for excerpt in data.get("excerpts", ())),
            data.get("counterexample", ""),
            tuple(map(tuple, data.get("inputs", ()))),
            data.get("own_proof", ""),
        )


@dataclass(frozen=True)
class Entry:
    id: int
    folder: Path
    task: str
    kind: Fault
    specs: tuple[str, ...]
    state: State
    detail: str
    triage: Triage
    sources: Mapping[str, int]  # the number of runs, by solver
    checked_revision: str

    @property
    def reporters(self) -> str:
        return ", ".join(solver if count == 1 else f"{solver} ×{count:,}" for solver, count in self.sources.items())


@dataclass(frozen=True)
class Event:
    when: datetime
    author: str
    action: str
    text: str


@dataclass(frozen=True)
class ShownProof:
    text: str
    standing: str  # empty until it is rechecked
    reason: str


@dataclass(frozen=True)
class FindingDetails:
    evidence: Evidence
    proofs: tuple[ShownProof, ...]
    proof_count: int
    history: tuple[Event, ...]


def entries(workspace: Path) -> list[Entry]:
    """List a workspace's findings, with those that need attention first."""
    root = workspace.resolve()
    with open_database() as session:
        counts = findings.source_counts(session, root)
        found = [_entry(row, counts.get(row.id, {})) for row in findings.findings_within(session, root)]
    rank = {state: index for index, state in enumerate(State)}
    return sorted(found, key=lambda entry: (rank[entry.state], entry.task, entry.specs, entry.kind))


def find_entry(workspace: Path, number: int) -> Entry:
    for entry in entries(workspace):
        if entry.id == number:
            return entry
    raise InputError(f"there is no finding {number} in {workspace.resolve()}")


def dossier(finding_id: int) -> FindingDetails:
    with open_database() as session:
        row = findings.finding_by_id(session, finding_id)
        proofs = findings.proofs_of(session, row)
        shown = sorted(proofs, key=lambda proof: not proof.standing)[:_PROOFS_SHOWN]
        kept = [ShownProof(findings.counter_proof(row, proof).text, proof.standing, proof.reason) for proof in shown]
        history = tuple(
            Event(datetime.fromtimestamp(event.at).astimezone(), event.author, event.action, event.text)
            for event in findings.events_of(session, row)
        )
        return FindingDetails(Evidence.from_json(row.evidence), tuple(kept), len(proofs), history)


def triage(finding_id: int, decision: Triage, comment: str = "") -> None:
    if decision in DISMISSALS and not comment.strip():
        raise InputError(f"say why it is {decision}: this lets the task be exported with it")
    with open_database() as session:
        row = findings.finding_by_id(session, finding_id)
        row.triage = decision
        findings.add_event(session, row, _curator(), f"triaged: {decision}", comment.strip())


def comment(finding_id: int, text: str) -> None:
    if not text.strip():
        raise InputError("the comment is empty")
    with open_database() as session:
        findings.add_event(session, findings.finding_by_id(session, finding_id), _curator(), "commented", text.strip())


def entry_to_json(entry: Entry) -> dict[str, Any]:
    keys = ("id", "task", "specs", "kind", "state", "detail", "triage", "sources")
    return {key: getattr(entry, key) for key in keys}


def _entry(row: AuditFinding, sources: Mapping[str, int]) -> Entry:
    is_dismissed = row.triage in DISMISSALS and row.state != State.FIXED
    return Entry(
        id=row.id,
        folder=Path(row.folder),
        task=row.task_id,
        kind=Fault(row.kind),
        specs=tuple(json.loads(row.specs)),
        state=State(row.triage if is_dismissed else row.state),
        detail=row.detail,
        triage=Triage(row.triage),
        sources=sources,
        checked_revision=row.checked_revision,
    )


def _curator() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):
        return "curator"
