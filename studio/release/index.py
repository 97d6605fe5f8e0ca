"""What `release.json` says of a task. Nothing in it depends on the clock or on where the task lies."""

import hashlib
from collections.abc import Mapping
from typing import Any

from studio.checks.findings import Code
from studio.checks.pending import fidelity_of
from studio.checks.report import Report
from studio.checks.verdicts import SpecResult, Verdict
from studio.task.curation import model_drafts, waivers
from studio.task.links import Role, read_links
from studio.task.model import Task

INDEX = "release.json"
_PROVENANCE = ("language", "repo_url", "commit_hash", "path", "license", "license_notice")


def sha256(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def task_entry(task: Task, report: Report, folder: str, contents: Mapping[str, bytes]) -> dict[str, Any]:
    # Whether the clock cuts a search short differs from run to run, so what is waived for it is left out either way.
    slow = [each for each in waivers(task) if each.code == Code.CHECK_CLOCK]
    waived: list[tuple[str, str, str]] = [
        (each.code, each.subject, each.waiver)
        for each in report.findings
        if each.waiver and each.code is not Code.CHECK_CLOCK
    ]
    waived += [(Code.CHECK_CLOCK, each.subject, each.reason) for each in slow]
    uncounted, links, source = {each.subject for each in slow}, read_links(task), task.manifest.source.value["source"]
    return {
        "id": task.id,
        "path": folder,
        "description": task.manifest.source.value.get("description") or "",
        "content_hash": task.content_hash,
        "lean_pinned": task.manifest.lean_version,
        "lean_checked": report.lean,
        "modes": list(task.manifest.modes),
        "trusted_axioms": list(task.manifest.trusted_axioms),
        "source": {key: source.get(key) for key in _PROVENANCE},
        "dropped": [
            {"name": each.name, "file": each.file, "reason": each.reason}
            for each in links.items
            if each.role is Role.DROPPED
        ],
        "model_drafted": model_drafts(task),
        "apis": [
            _api(report, api.name, api.type, is_counted=api.name not in uncounted) for _, api in task.manifest.apis
        ],
        "specs": [_spec(task, report, each, is_counted=each.name not in uncounted) for each in report.specs],
        "waivers": [
            {"code": code, "subject": subject, "reason": reason} for code, subject, reason in sorted(waived, key=str)
        ],
        "files": {path: sha256(data) for path, data in contents.items()},
    }


def _api(report: Report, name: str, type_: str | None, *, is_counted: bool) -> dict[str, Any]:
    item = next((each for each in report.items if (each.kind, each.name) == ("api", name)), None)
    grid = next((each for each in report.grids if each.api == name and is_counted), None)
    return {
        "name": name,
        "type": type_,
        "signature": item and item.signature_meaning,
        "reference": item and item.meaning,
        "mutants": grid and len(grid.mutants),
        "surviving": grid and sum(each.survives for each in grid.mutants),
    }


def _spec(task: Task, report: Report, result: SpecResult, *, is_counted: bool) -> dict[str, Any]:
    item, link = report.item(result.name), read_links(task).of_lean(result.name)
    return {
        "name": result.name,
        "verdict": result.verdict,
        "certified": result.certified,
        "samples": result.samples if result.verdict is Verdict.TESTED and is_counted else None,
        "meaning": item and item.meaning,
        "apis": list(item.apis if item else ()),
        "fidelity": fidelity_of(link, task) if link and link.statement else None,
    }
