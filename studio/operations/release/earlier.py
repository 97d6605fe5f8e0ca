"""Make an earlier release's hashes of meaning comparable with today's digests."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from studio.analysis.queries import Queries
from studio.analysis.task_analysis import ask_about
from studio.checks.items import Item
from studio.checks.reading import items_of
from studio.checks.report import Report
from studio.errors import InputError
from studio.lean.job import Job
from studio.lean.worker import RequestError
from studio.release.changes import with_digests
from studio.release.index import INDEX
from studio.release.verifying import read_release
from studio.task.document import Document
from studio.task.model import Task


def with_current_digests(
    index: Mapping[str, Any], release: Path, checked: Sequence[tuple[Task, Report]], job: Job
) -> dict[str, Any]:
    """Weak hashes can miss a change, so a task that differs is read again from the release, if that has its files."""
    now, entries = {task.id: (task, report) for task, report in checked}, []
    for entry in index["tasks"]:
        if entry["id"] in now and "apis" in entry and "axioms" not in entry:
            task, report = now[entry["id"]]
            items, axioms = list(report.items), report.axioms
            if entry["content_hash"] != task.content_hash:
                with suppress(KeyError, InputError, RequestError):
                    files = read_release(release.parent if release.name == INDEX else release)
                    documents = {path: Document(files[f"{entry['path']}/{path}"]) for path in entry["files"]}
                    items, axioms = ask_about(Task(task.folder, documents), job, _read)
            entry = with_digests(entry, items, axioms)
        entries.append(entry)
    return {**index, "tasks": entries}


async def _read(queries: Queries) -> tuple[list[Item], str]:
    return items_of(queries.elaborated, await queries.statements()), queries.elaborated.environment.axioms_digest
