"""From a source to a task: import it, choose among its items, and draft them.

The drafters are imported where they are used, since the window would start slowly with them.
"""

import os
import shutil
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from studio.errors import InputError, StudioError
from studio.lean.job import Job
from studio.lean.managed import MANAGED_VERSION
from studio.lean.reaper import scratch_folder
from studio.operations.operation import Operation, instant
from studio.operations.source.comparison import compare_task, pin_mismatch
from studio.sources.declarations import SourceItem
from studio.sources.fetching import Origin, Snapshot, take_snapshot
from studio.sources.licences import licence_notice
from studio.sources.stored_keys import keyed_as_stored, without_stubs
from studio.task.curation import source_folder
from studio.task.edit import Edit
from studio.task.links import BRIDGE, SNAPSHOTS, Link, Links, Role, read_links, snapshot_folder, with_links
from studio.task.manifest import MANIFEST
from studio.task.model import CURATION, Task, curation_folder
from studio.task.reading import read_task
from studio.task.saving import PENDING_SUFFIX, new_folder, require_unused, write_files
from studio.task.scaffold import new_task, require_module_name
from studio.translate.catalogue import Catalogue
from studio.translate.roles import default_roles
from studio.workspace.tasks import trust

if TYPE_CHECKING:
    from studio.translate.translation import Translation

_UNFINISHED = f".import{PENDING_SUFFIX}"
_catalogues: dict[Path, Catalogue] = {}


def import_source(
    origin: Origin,
    folder: Path,
    job: Job,
    *,
    select: Sequence[str] | None = None,
    python: str | None = None,
    trusts: bool = True,
) -> "Translation":
    """Make a task from a source, or nothing. `select` is what to draft: None is the library, and [] nothing yet.

    Without `trusts`, the window will ask before it runs the task's code.
    """
    folder, beside = folder.resolve(), curation_folder(folder.resolve())
    require_unused(folder)
    _clear_unfinished(beside)
    if beside.exists():
        raise StudioError(f"{beside} is left from another task; move it, or choose another name")
    if not origin.is_url and folder.is_relative_to(Path(origin.location).resolve()):
        raise StudioError(f"{folder} is inside the source; choose another folder")
    try:
        with new_folder(folder) as draft:
            private = draft.with_name("curation")
            result = _first_draft(origin, folder, take_snapshot(origin, private / SNAPSHOTS, job), select, job, python)
            job.report("Writing the task")
            files = {path: document.data for path, document in result.task.documents.items()}
            write_files(draft, {path: files[path] for path in result.task.files})
            curated = {path.removeprefix(CURATION): data for path, data in files.items() if path.startswith(CURATION)}
            write_files(private, {_UNFINISHED: b""} | curated)
            private.rename(beside)
    except BaseException:
        _clear_unfinished(beside)
        raise
    with suppress(OSError):  # the task is whole; at worst, the window asks before it runs its code
        (beside / _UNFINISHED).unlink()
        if trusts:
            trust(folder)
    return replace(result, task=read_task(folder))


def preview_import(origin: Origin, folder: Path, job: Job, *, select: Sequence[str] | None = None) -> "Translation":
    """What an import would make. Nothing of it stays on the disk."""
    require_unused(folder)
    with scratch_folder() as scratch:
        return import_source(origin, Path(scratch, folder.name), job, select=select, trusts=False)


def _clear_unfinished(curation: Path) -> None:
    """Remove the curation folder of an import that died. It is written just before its task."""
    if (curation / _UNFINISHED).exists():
        shutil.rmtree(curation, ignore_errors=True)


def _first_draft(
    origin: Origin, folder: Path, snapshot: Snapshot, select: Sequence[str] | None, job: Job, python: str | None
) -> "Translation":
    from studio.translate.translation import Translation, remember_as_drafted, translate

    catalogue = Catalogue.read(snapshot.folder, job)
    chosen = catalogue.library() if select is None else catalogue.select(select)
    items = tuple(_linked(catalogue, item, role) for item, role in default_roles(catalogue, chosen).items())
    task = remember_as_drafted(with_provenance(new_task(folder, lean_version=MANAGED_VERSION), snapshot, catalogue))
    task = with_links(task, Links(snapshot.folder.name, items, place_of(origin, folder)))
    return translate(task, catalogue, job, python) if chosen else Translation(task, ())


def place_of(origin: Origin, task: Path) -> str:
    """Give a source folder's path relative to the task. A URL has none."""
    return "" if origin.is_url else os.path.relpath((Path(origin.location) / origin.path).resolve(), task)


def _linked(catalogue: Catalogue, item: SourceItem, role: Role) -> Link:
    lines = (item.first_line, item.last_line)
    return Link(catalogue.keys[item], role, lines=lines, source_hash=catalogue.hash_of(item))


def with_provenance(task: Task, snapshot: Snapshot, catalogue: Catalogue) -> Task:
    source = task.manifest.source
    facts = {
        "kind": "translated",
        "language": source.value["source"].get("language") or catalogue.language,
        "repo_url": snapshot.url,
        "commit_hash": snapshot.commit,
        "path": snapshot.path,
        "license": snapshot.licence,
        "license_notice": licence_notice(snapshot.licence) or None,
    }
    for key, value in facts.items():
        source = source.set(["source", key], value)
    return task.with_texts({MANIFEST: source.text})


def require_source(task: Task, _: object = None) -> Path:
    if folder := snapshot_folder(task):
        return folder
    raise InputError("this task has no imported source")


def catalogue_of(task: Task, job: Job) -> Catalogue:
    folder = require_source(task)
    if not folder.is_dir():
        remedy = "`studio upstream --commit`, with its commit, restores it"
        raise StudioError(f"{folder}: the copy of the source is missing; {remedy}")
    if folder not in _catalogues:
        _catalogues.clear()
        _catalogues[folder] = Catalogue.read(folder, job)
    return keyed_as_stored(_catalogues[folder], read_links(task))


def choose(
    task: Task, catalogue: Catalogue, items: Iterable[SourceItem], role: Role | None = None, **changes: Any
) -> Edit:
    """Give items a role, a `module`, `types` or a `reason`. An item that has no role gets the usual one."""
    if role is Role.DROPPED and not changes.get("reason", "").strip():
        raise InputError("dropping an item needs a reason")
    if changes.get("module"):
        require_module_name(changes["module"].split("."))
    if changes.get("types"):
        from studio.translate.python.signatures import parse_correction

        parse_correction(changes["types"])
    links, chosen = read_links(task), []
    known = {link.key: link for link in links.items}
    for item, usual in default_roles(catalogue, list(items)).items():
        link = known.get(catalogue.keys[item]) or _linked(catalogue, item, usual)
        chosen.append(replace(link, role=role or link.role, is_chosen=True, **changes))
    return task.edit_to(with_links(task, links.updated(chosen)), "Choose source items")


def draft(task: Task, job: Job, python: str | None = None) -> "Translation":
    from studio.translate.translation import translate

    catalogue = catalogue_of(task, job)
    return translate(with_links(task, without_stubs(read_links(task), catalogue)), catalogue, job, python)


def draft_items(
    task: Task, job: Job, /, names: Sequence[str], role: Role | None = None, python: str | None = None, **changes: str
) -> "Translation":
    """Choose items by name, and draft again."""
    catalogue = catalogue_of(task, job)
    return draft(task.apply(choose(task, catalogue, catalogue.select(names), role, **changes)), job, python)


def _choose(
    task: Task, _: Job, /, catalogue: Catalogue, items: Sequence[SourceItem], role: Role | None, **changes: str
) -> Edit:
    return choose(task, catalogue, items, role, **changes)


def _survey(
    task: Task,
    job: Job,
    items: Sequence[SourceItem],
    python: str | None = None,
    on_tried: Callable[[Link], None] = lambda _: None,
) -> Sequence[Link]:
    """Try drafting these items, to see which can be drafted. `on_tried` is told of each at once, from any thread."""
    from studio.translate.translation import survey

    catalogue, found = catalogue_of(task, job), []
    for link in survey(task.apply(choose(task, catalogue, items)), catalogue, list(dict.fromkeys(items)), job, python):
        found.append(link)
        on_tried(link)
    return found


def write_bridge(task: Task, job: Job) -> Edit:
    """Write a first `bridge.py`, or add the APIs that it lacks."""
    from studio.translate.bridge.first import completed_bridge, first_bridge

    links, apis = read_links(task), [api for _, api in task.manifest.apis]
    catalogue = catalogue_of(task, job) if links.snapshot else None
    if BRIDGE not in task.documents:
        return task.edit_to(task.with_texts({BRIDGE: first_bridge(apis, links, catalogue)}), "Write a Bridge")
    text = completed_bridge(task.text(BRIDGE), apis, links, catalogue)
    return task.edit_to(task.with_texts({BRIDGE: text}), "Complete the Bridge")


def _require_source_folder(task: Task, _: object) -> None:
    if source_folder(task) is None:
        raise InputError("this task has no source; import one, or set its source folder")


CHOOSE = Operation("choose_role", "Role, Module and Types", _choose, require=require_source)
SURVEY = Operation("survey", "What Can Be Drafted?", _survey, runs_code=True, require=require_source)
DRAFT = Operation("draft", "Draft", draft, runs_code=True, require=require_source)
DRAFT_ITEMS = Operation("draft_items", "Draft", draft_items, runs_code=True, require=require_source)
WRITE_BRIDGE = Operation("bridge", "Write a Bridge", write_bridge, is_slow=True, require=_require_source_folder)
COMPARE = Operation("compare", "Compare with the Source", compare_task, runs_code=True)
PIN_MISMATCH = Operation("pin_mismatch", "Pin the Mismatch as a Guard", instant(pin_mismatch))
