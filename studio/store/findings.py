"""Audit findings, each with its counter-proofs, sources and history."""

import json
import time
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from sqlalchemy import func
from sqlalchemy.dialects.sqlite import insert
from sqlmodel import Session, col, select

from studio.errors import InputError
from studio.grading.counterproofs import CounterProof, Fault, slots_from_json, slots_to_json
from studio.store.runs import is_within
from studio.store.tables import AuditEvent, AuditFinding, AuditProof, AuditSource

STUDIO = "studio"


class FindingSource(NamedTuple):
    finding_id: int
    run: str
    solver: str


def findings_within(session: Session, root: Path) -> list[AuditFinding]:
    return list(
        session.exec(select(AuditFinding).where(is_within(AuditFinding.folder, root)).order_by(col(AuditFinding.id)))
    )


def finding_by_id(session: Session, finding_id: int) -> AuditFinding:
    finding = session.get(AuditFinding, finding_id)
    if finding is None:
        raise InputError(f"there is no finding {finding_id}")
    return finding


def find_or_add(
    session: Session, folder: Path, task_id: str, kind: Fault, specs: Iterable[str], reporter: str | None
) -> AuditFinding:
    """One finding stands for every report of the same fault."""
    identity: dict[str, Any] = {
        "folder": str(folder),
        "task_id": task_id,
        "kind": kind,
        "specs": json.dumps(sorted(set(specs))),
    }
    finding = session.exec(select(AuditFinding).filter_by(**identity)).first()
    if finding is None:
        finding = AuditFinding(**identity)
        session.add(finding)
        session.flush()
        if reporter:
            add_event(session, finding, reporter, "reported")
    return finding


def add_sources(session: Session, sources: Sequence[FindingSource]) -> None:
    statement = insert(AuditSource)
    upsert = statement.on_conflict_do_update(["finding_id", "run"], set_={"solver": statement.excluded.solver})
    if sources:
        session.connection().execute(upsert, [source._asdict() for source in sources])


def credit_studio(session: Session, finding: AuditFinding) -> None:
    add_sources(session, [FindingSource(finding.id, STUDIO, STUDIO)])


def add_proof(
    session: Session, finding: AuditFinding, proof: CounterProof, made_for: str, has_held: bool = False
) -> None:
    if session.exec(select(AuditProof.id).filter_by(finding_id=finding.id, identity=proof.identity)).first() is None:
        row = AuditProof(
            finding_id=finding.id,
            identity=proof.identity,
            specs=json.dumps(proof.specs),
            slots=json.dumps(slots_to_json(proof.bodies)),
            made_for=made_for,
            has_held=has_held,
        )
        session.add(row)
        finding.checked_revision = ""


def add_event(session: Session, finding: AuditFinding, author: str, action: str, text: str = "") -> None:
    session.add(AuditEvent(finding_id=finding.id, at=time.time(), author=author, action=action, text=text))


def proofs_of(session: Session, finding: AuditFinding) -> list[AuditProof]:
    """Those that have held first, then the newest."""
    order = (col(AuditProof.has_held).desc(), col(AuditProof.id).desc())
    return list(session.exec(select(AuditProof).filter_by(finding_id=finding.id).order_by(*order)))


def counter_proof(finding: AuditFinding, row: AuditProof) -> CounterProof:
    return CounterProof(Fault(finding.kind), tuple(json.loads(row.specs)), slots_from_json(json.loads(row.slots)))


def events_of(session: Session, finding: AuditFinding) -> list[AuditEvent]:
    order = (col(AuditEvent.at), col(AuditEvent.id))
    return list(session.exec(select(AuditEvent).filter_by(finding_id=finding.id).order_by(*order)))


def sources_of(session: Session, finding: AuditFinding) -> list[AuditSource]:
    return list(session.exec(select(AuditSource).filter_by(finding_id=finding.id)))


def source_counts(session: Session, root: Path) -> dict[int, dict[str, int]]:
    """For each finding, how many runs of each solver reported it."""
    query = (
        select(AuditSource.finding_id, AuditSource.solver, func.count())
        .join(AuditFinding)
        .where(is_within(AuditFinding.folder, root))
        .group_by(col(AuditSource.finding_id), col(AuditSource.solver))
    )
    counts: dict[int, dict[str, int]] = {}
    for finding_id, solver, count in session.exec(query):
        counts.setdefault(finding_id, {})[solver] = count
    return counts
