"""Write a release. The same tasks, evidence and version always give the same bytes."""

import hashlib
import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from studio.checks.findings import Finding
from studio.checks.report import Report
from studio.errors import InputError, StudioError
from studio.task.json_text import dump
from studio.task.model import Task
from studio.task.saving import new_folder, write_files

INDEX = "release.json"
_FIXED_TIME = 946684800  # 2000-01-01, late enough for zip files


class ExportRefusedError(InputError):
    def __init__(self, blockers: dict[str, list[Finding]]) -> None:
        self.blockers = blockers
        count = sum(map(len, blockers.values()))
        super().__init__(
            f"nothing was exported: mend or waive {count} finding{'s' * (count != 1)} in {', '.join(blockers)}"
        )


def bundle_name(task_id: str) -> str:
    return re.sub(r"[^A-Za-z0-9_-]", "_", task_id)


def require_exportable_names(tasks: Sequence[Task], version: str) -> None:
    if not version.strip():
        raise StudioError("a release needs a version")
    claimed: dict[str, Task] = {}
    for task in tasks:
        # Names that differ only in case collide on other people's file systems.
        other = claimed.setdefault(bundle_name(task.id).lower(), task)
        if other is not task:
            raise InputError(f"{other.folder} and {task.folder} would both be exported as `{bundle_name(task.id)}`")


def write_release(checked: Sequence[tuple[Task, Report]], version: str, destination: Path) -> None:
    require_exportable_names([task for task, _ in checked], version)
    if blockers := {task.id: report.blockers for task, report in checked if report.blockers}:
        raise ExportRefusedError(blockers)
    files: dict[str, bytes] = {}
    entries = []
    for task, report in sorted(checked, key=lambda pair: pair[0].id):
        if report.revision != task.revision or not report.complete or task.manifest_violations:
            raise InputError(f"nothing was exported: {task.id} has not been fully checked as it is now")
        folder = f"benchmarks/{bundle_name(task.id)}"
        contents = {path: document.clean_data for path, document in task.files.items()}
        files |= {f"{folder}/{path}": data for path, data in contents.items()}
        entries.append(_entry(task, report, folder, contents))
    files[INDEX] = dump({"format": 1, "version": version, "tasks": entries}).encode()
    with new_folder(destination) as draft:
        write_files(draft, files)
        for path in [draft, *draft.rglob("*")]:
            path.chmod(0o755 if path.is_dir() else 0o644)
            os.utime(path, (_FIXED_TIME, _FIXED_TIME))


def _entry(task: Task, report: Report, folder: str, contents: dict[str, bytes]) -> dict[str, Any]:
    waived = [finding for finding in report.findings if finding.waiver]
    return {
        "id": task.id,
        "path": folder,
        "content_hash": task.content_hash,
        "lean_pinned": task.manifest.lean_version,
        "lean_checked": report.lean,
        "specs": [{"name": spec.name, "verdict": spec.verdict, "certified": spec.certified} for spec in report.specs],
        "waivers": [{"code": each.code, "subject": each.subject, "reason": each.waiver} for each in waived],
        "files": {path: hashlib.sha256(data).hexdigest() for path, data in contents.items()},
    }
