"""What `release.json` says of a task. Nothing in it depends on the clock or on where the task lies."""

import hashlib
from collections.abc import Mapping
from typing import Any

from studio.checks.pending import fidelity_of
from studio.checks.report import Report
from studio.checks.verdicts import SpecResult, Verdict
from studio.task.curation import model_drafts
from studio.task.links import Role, read_links
from studio.task.model import Task

INDEX = "release.json"
_PROVENANCE = ("language", "repo_url", "commit_hash", "path", "license", "license_notice")


def sha256(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def task_entry(task: Task, report: Report, folder: str, contents: Mapping[str, bytes]) -> dict[str, Any]:
    waived = [(found.code, found.subject, found.waiver) for found in report.findings if found.waiver]
    links, source = read_links(task), task.manifest.source.value["source"]
    return {
        "id": task.id,
        "path": folder,
        "description": task.manifest.source.value.get("description") or "",
        "content_hash": task.content_hash,
        "lean_pinned": task.manifest.lean_version,
        "lean_checked": report.lean,
        "modes": list(task.manifest.modes),
        "trusted_axioms": list(task.manifest.trusted_axioms),
        "axioms": report.axioms,
        "source": {key: source.get(key) for key in _PROVENANCE},
        "dropped": [
            {"name": link.name, "file": link.file, "reason": link.reason}
            for link in links.items
            if link.role is Role.DROPPED
        ],
        "model_drafted": model_drafts(task),
        "apis": [_api(report, api.name, api.type) for _, api in task.manifest.apis],
        "specs": [_spec(task, report, result) for result in report.specs],
        "waivers": [
            {"code": code, "subject": subject, "reason": reason} for code, subject, reason in sorted(waived, key=str)
        ],
        "files": {path: sha256(data) for path, data in contents.items()},
    }


def _api(report: Report, name: str, type_: str | None) -> dict[str, Any]:
    item = next((item for item in report.items if (item.kind, item.name) == ("api", name)), None)
    matrix = next((matrix for matrix in report.grids if matrix.api == name), None)
    return {
        "name": name,
        "type": type_,
        "signature": item and item.signature_meaning,
        "reference": item and item.meaning,
        "mutants": matrix and len(matrix.mutants),
        "surviving": matrix and sum(mutant.survives for mutant in matrix.mutants),
    }


def _spec(task: Task, report: Report, result: SpecResult) -> dict[str, Any]:
    item, link = report.item(result.name), read_links(task).of_lean(result.name)
    return {
        "name": result.name,
        "verdict": result.verdict,
        "certified": result.certified,
        "samples": result.samples if result.verdict is Verdict.TESTED else None,
        "meaning": item and item.meaning,
        "apis": list(item.apis if item else ()),
        "fidelity": fidelity_of(link, task) if link and link.statement else None,
    }
