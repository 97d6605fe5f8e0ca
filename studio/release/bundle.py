"""Write a release. The same tasks, evidence and version always give the same bytes."""

import os
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from studio.checks.findings import Finding, counted
from studio.checks.report import Report
from studio.errors import InputError, StudioError
from studio.release.archive import ARCHIVE_SUFFIX, FIXED_TIME, SUMS, checksums, packed
from studio.release.changes import change_lines, changes_since
from studio.release.index import INDEX, task_entry
from studio.release.page import report_page
from studio.release.tables import inventory_csv, vero_entry
from studio.sources.licences import licence_files
from studio.task.curation import source_folder
from studio.task.document import Document
from studio.task.json_text import dump
from studio.task.links import snapshot_folder
from studio.task.model import Task
from studio.task.saving import new_folder, write_files


class ExportRefusedError(InputError):
    def __init__(self, blockers: dict[str, list[Finding]]) -> None:
        self.blockers = blockers
        count = sum(map(len, blockers.values()))
        super().__init__(f"nothing was exported: mend or waive {counted(count, 'finding')} in {', '.join(blockers)}")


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


def write_release(
    checked: Sequence[tuple[Task, Report]],
    version: str,
    destination: Path,
    *,
    earlier: Mapping[str, Any] | None = None,
    policy: Iterable[str] = (),
) -> None:
    """Write checked tasks, held to `policy`, as a release. `earlier` is the index to list the changes since."""
    require_exportable_names([task for task, _ in checked], version)
    if blockers := {task.id: report.blockers for task, report in checked if report.blockers}:
        raise ExportRefusedError(blockers)
    files: dict[str, bytes] = {}
    entries = []
    for task, report in sorted(checked, key=lambda pair: pair[0].id):
        if report.revision != task.revision or not report.complete or task.manifest_violations:
            raise InputError(f"nothing was exported: {task.id} has not been fully checked as it is now")
        name = bundle_name(task.id)
        contents = {path: document.clean_data for path, document in task.files.items()}
        entries.append(task_entry(task, report, f"benchmarks/{name}", contents))
        files |= {f"benchmarks/{name}/{path}": data for path, data in contents.items()}
        files |= {f"licenses/{name}/{file}": data for file, data in _licences(task).items()}
        files[f"conf/benchmark/{name}.yaml"] = vero_entry(entries[-1]).encode()
    index = {"format": 1, "version": version, "policy": sorted(policy), "tasks": entries}
    texts = {"inventory.csv": inventory_csv(entries)}
    if earlier:
        index["changes"] = changes = changes_since(earlier, entries)
        texts["CHANGES.txt"] = "\n".join([f"Since {earlier['version']}", "", *change_lines(changes), ""])
    texts |= {INDEX: dump(index), "report.html": report_page(index)}
    files |= {path: text.encode("utf-8", "replace") for path, text in texts.items()}
    _write(files, "release-" + re.sub(r"[^A-Za-z0-9._-]", "_", version)[:100], destination)


def _licences(task: Task) -> dict[str, bytes]:
    folder = source_folder(task)
    if snapshot_folder(task) and not (folder and folder.is_dir()):
        raise InputError(f"nothing was exported: the copy of {task.id}'s source is missing, and its licence with it")
    if folder and folder.is_dir():
        return {file.name: Document(file.read_bytes()).clean_data for file in licence_files(folder)}
    return {}


def _write(files: dict[str, bytes], name: str, destination: Path) -> None:
    files = files | {SUMS: checksums(files)}
    archive = {name + ARCHIVE_SUFFIX: packed(name, files)}
    with new_folder(destination) as draft:
        write_files(draft, files | archive | {f"{name}{ARCHIVE_SUFFIX}.sha256": checksums(archive)})
        for path in [draft, *draft.rglob("*")]:
            path.chmod(0o755 if path.is_dir() else 0o644)
            os.utime(path, (FIXED_TIME, FIXED_TIME))
