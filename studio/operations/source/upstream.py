"""Follow a source upstream, and record what the curator has read of it."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace

from studio.errors import InputError
from studio.lean.job import Job
from studio.operations.operation import NothingToDoError, Operation, instant
from studio.operations.source.importing import catalogue_of, place_of, require_source, with_provenance
from studio.sources.fetching import Origin, take_snapshot
from studio.sources.stored_keys import keyed_as_stored, without_stubs
from studio.task.curation import RECORD, model_drafts, with_model_draft
from studio.task.edit import Edit
from studio.task.links import SNAPSHOTS, Link, read_links, with_links
from studio.task.model import Task, curation_folder
from studio.task.places import fidelity_basis, lean_places
from studio.translate.catalogue import Catalogue


def move_upstream(task: Task, job: Job, commit: str = "", location: str = "") -> Edit:
    """Fetch another version of the source, and flag the items that differ. Only the links and the manifest change."""
    require_source(task)
    links, recorded = read_links(task), task.manifest.source.value["source"]
    local = (task.folder / links.origin).resolve() if links.origin else None
    location = location or (str(local) if local and local.exists() else recorded.get("repo_url") or "")
    if not location:
        raise InputError("the source's folder has moved; say where it is")
    origin = Origin(location, commit)
    origin = replace(origin, path=recorded.get("path") or "") if origin.is_url else origin
    snapshot = take_snapshot(origin, curation_folder(task.folder) / SNAPSHOTS, job)
    catalogue = keyed_as_stored(Catalogue.read(snapshot.folder, job), links)
    moved = []
    for link in without_stubs(links, catalogue).items:
        item = catalogue.by_key.get(link.key)
        has_changed = item is None or catalogue.hash_of(item) != link.source_hash
        moved.append(replace(link, has_changed=has_changed, lines=(item.first_line, item.last_line) if item else ()))
    links = replace(links, snapshot=snapshot.folder.name, items=tuple(moved), origin=place_of(origin, task.folder))
    moved_task = with_links(with_provenance(task, snapshot, catalogue), links)
    return task.edit_to(moved_task, "Move to another upstream version")


def acknowledge(task: Task, catalogue: Catalogue, keys: Iterable[str]) -> Edit:
    """Record that the curator has read these items as they now are, in the source and in Lean."""
    links, wanted = read_links(task), set(keys)
    read = []
    for link in links.items:
        if link.key in wanted:
            item = catalogue.by_key.get(link.key)
            read.append(replace(link, has_changed=False, source_hash=catalogue.hash_of(item) if item else ""))
    marked = with_links(task, links.updated(read))
    for link in read:
        marked = with_model_draft(marked, link.lean, None)
    return task.edit_to(marked, "Mark source items as reviewed")


def find_keys(task: Task, names: Sequence[str]) -> list[str]:
    """Find source items by key, by name or by Lean name."""
    links = read_links(task).items
    for name in names:
        if not any(name in (link.key, link.name, link.lean) for link in links):
            raise InputError(f"no chosen item of the source is called `{name}`")
    return [link.key for link in links if {link.key, link.name, link.lean} & set(names)]


def is_model_drafted(link: Link, task: Task) -> bool:
    with suppress(InputError):
        return RECORD in task.documents and "model_drafted" in task.text(RECORD) and link.lean in model_drafts(task)
    return False


def _acknowledge(task: Task, job: Job, keys: Sequence[str]) -> Edit:
    return acknowledge(task, catalogue_of(task, job), keys)


def _require_flagged(task: Task, keys: Sequence[str]) -> None:
    links = [link for link in read_links(task).items if link.key in keys]
    if not any(link.has_changed or is_model_drafted(link, task) for link in links):
        raise NothingToDoError("none of these items has changed upstream or was drafted by a model")


def _written_specs(task: Task, keys: Sequence[str]) -> list[Link]:
    links = [link for link in read_links(task).items if link.key in keys]
    if specs := [link for link in links if link.statement and link.lean in lean_places(task)]:
        return specs
    raise InputError("none of these items is a statement that has a spec yet")


def record_fidelity(task: Task, keys: Sequence[str], weaker_because: str | None = None) -> Edit:
    """Record that these specs say what their source statements say; or less, for a reason."""
    if weaker_because == "":
        raise InputError("a weaker spec needs a reason")
    fidelity, reason = "weaker" if weaker_because else "equivalent", weaker_because or ""
    recorded = [
        replace(link, fidelity=fidelity, fidelity_reason=reason, fidelity_basis=fidelity_basis(task, link))
        for link in _written_specs(task, keys)
    ]
    return task.edit_to(with_links(task, read_links(task).updated(recorded)), "Record a spec's fidelity")


MOVE = Operation("upstream", "Move to Another Upstream Version", move_upstream, is_slow=True, require=require_source)
ACKNOWLEDGE = Operation("acknowledge", "Mark as Reviewed", _acknowledge, is_slow=True, require=_require_flagged)
EQUIVALENT = Operation("equivalent", "Spec Is Equivalent", instant(record_fidelity), require=_written_specs)
WEAKER = replace(EQUIVALENT, name="weaker", title="Spec Is Weaker")
