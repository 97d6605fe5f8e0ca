"""Findings as a text file, to pass between curators. Whoever imports it rechecks them on their own tasks."""

import json
from operator import itemgetter
from pathlib import Path
from typing import Any

from sqlmodel import Session

from studio.errors import InputError
from studio.grading.archives import is_archive
from studio.grading.artifact import ARTIFACT
from studio.grading.counterproofs import CounterProof, Fault, slots_from_json
from studio.grading.report import REPORT
from studio.operations.audit.catalogue import TaskIndex
from studio.store import findings
from studio.store.database import open_database
from studio.store.tables import AuditEvent, AuditFinding
from studio.task.json_text import dump
from studio.task.saving import write_atomically
from studio.task.schema import read_json_file

_FORMAT = 1
_HEAD_BYTES = 400
_EVENT_KEYS = ("at", "author", "action", "text")


def export_findings(workspace: Path, file: Path) -> int:
    with open_database() as session:
        listed = [_to_json(session, row) for row in findings.findings_within(session, workspace.resolve())]
    write_atomically(file, dump({"audit_findings_format": _FORMAT, "findings": listed}).encode())
    return len(listed)


def is_findings_file(path: Path) -> bool:
    if not path.is_file() or path.name in (REPORT, ARTIFACT) or is_archive(path):
        return False
    with path.open("rb") as stream:
        return b"benchmark_id" not in stream.read(_HEAD_BYTES)


def import_findings(index: TaskIndex, file: Path) -> tuple[int, list[InputError]]:
    """How many were merged into the inbox, and why any were not."""
    try:
        listed = _with_valid_text(read_json_file("findings", file))["findings"]
    except InputError as error:
        return 0, [error]
    skipped = []
    with open_database() as session:
        for data in listed:
            try:
                _merge(session, index.folder_for(data["task"], file), data)
            except InputError as error:
                skipped.append(error)
    return len(listed) - len(skipped), list({str(error): error for error in skipped}.values())


def _to_json(session: Session, row: AuditFinding) -> dict[str, Any]:
    return {
        "task": row.task_id,
        "kind": row.kind,
        "specs": json.loads(row.specs),
        **{key: getattr(row, key) for key in ("state", "triage", "confirmed", "tests_missed_it", "basis")},
        "sources": [{"run": source.run, "solver": source.solver} for source in findings.sources_of(session, row)],
        "proofs": [
            {
                "specs": json.loads(proof.specs),
                "made_for": proof.made_for,
                "has_held": proof.has_held,
                "slots": json.loads(proof.slots),
            }
            for proof in reversed(findings.proofs_of(session, row))
        ],
        "history": [{key: getattr(event, key) for key in _EVENT_KEYS} for event in findings.events_of(session, row)],
    }


def _merge(session: Session, folder: Path, data: dict[str, Any]) -> None:
    kind = Fault(data["kind"])
    row = findings.find_or_add(session, folder, data["task"], kind, data["specs"], reporter=None)
    sources = [findings.FindingSource(row.id, source["run"], source["solver"]) for source in data["sources"]]
    findings.add_sources(session, sources)
    for stored in data["proofs"]:
        if set(stored["specs"]) == set(data["specs"]):
            proof = CounterProof(kind, tuple(stored["specs"]), slots_from_json(stored["slots"]))
            findings.add_proof(session, row, proof, stored["made_for"], stored["has_held"])
    ours = findings.events_of(session, row)
    known = {(event.at, event.author, event.action, event.text) for event in ours}
    identity = itemgetter(*_EVENT_KEYS)
    new = [event for event in data["history"] if identity(event) not in known]
    for event in new:
        session.add(AuditEvent(finding_id=row.id, **{key: event[key] for key in _EVENT_KEYS}))
    decided = max((event.at for event in ours if event.action.startswith("triaged")), default=0)
    if any(event["action"].startswith("triaged") and event["at"] > decided for event in new):
        row.triage, row.basis, row.checked_revision = data["triage"], data["basis"], ""
    if data["confirmed"] and not row.confirmed:
        row.confirmed, row.tests_missed_it, row.checked_revision = True, data["tests_missed_it"], ""


def _with_valid_text(data: Any) -> Any:
    return json.loads(json.dumps(data, ensure_ascii=False).encode("utf-8", "replace"))
