"""Follow a source upstream, and record what the curator has read of it."""

from collections.abc import Iterable
from dataclasses import replace

from studio.errors import InputError
from studio.lean.job import Job
from studio.operations.source.importing import place_of, with_provenance
from studio.sources.fetching import Origin, take_snapshot
from studio.task.curation import with_model_draft
from studio.task.edit import Edit
from studio.task.links import SNAPSHOTS, read_links, with_links
from studio.task.model import Task, curation_folder
from studio.task.places import fidelity_basis, lean_places
from studio.translate.catalogue import Catalogue


def move_upstream(task: Task, job: Job, commit: str = "", location: str = "") -> Edit:
    """Only the links and the manifest change. Each item whose source differs is flagged."""
    links, recorded = read_links(task), task.manifest.source.value["source"]
    if not links.snapshot:
        raise InputError("this task has no imported source")
    local = (task.folder / links.origin).resolve() if links.origin else None
    location = location or (str(local) if local and local.exists() else recorded.get("repo_url") or "")
    if not location:
        raise InputError("the source's folder has moved; say where it is")
    origin = Origin(location, commit)
    origin = replace(origin, path=recorded.get("path") or "") if origin.is_url else origin
    snapshot = take_snapshot(origin, curation_folder(task.folder) / SNAPSHOTS, job)
    catalogue = Catalogue.read(snapshot.folder, job)
    moved = []
    for link in links.items:
        item = catalogue.by_key.get(link.key)
        has_changed = item is None or catalogue.hash_of(item) != link.source_hash
        moved.append(replace(link, has_changed=has_changed, lines=(item.first_line, item.last_line) if item else ()))
    links = replace(links, snapshot=snapshot.folder.name, items=tuple(moved), origin=place_of(origin, task.folder))
    return task.edit_to(
        with_links(with_provenance(task, snapshot, catalogue), links), "Move to another upstream version"
    )


def acknowledge(task: Task, catalogue: Catalogue, keys: Iterable[str]) -> Edit:
    """The curator has read these items as they now are, in the source and in Lean."""
    links, wanted = read_links(task), set(keys)
    read = [
        replace(
            each,
            has_changed=False,
            source_hash=catalogue.hash_of(item) if (item := catalogue.by_key.get(each.key)) else "",
        )
        for each in links.items
        if each.key in wanted
    ]
    marked = with_links(task, links.updated(read))
    for each in read:
        marked = with_model_draft(marked, each.lean, None)
    return task.edit_to(marked, "Mark source items as reviewed")


def record_fidelity(task: Task, keys: Iterable[str], weaker_because: str = "") -> Edit:
    """These specs say what their source statements say; or less, for a reason."""
    links, wanted = read_links(task), set(keys)
    recorded = [
        replace(
            each,
            fidelity="weaker" if weaker_because else "equivalent",
            fidelity_reason=weaker_because,
            fidelity_basis=fidelity_basis(task, each),
        )
        for each in links.items
        if each.key in wanted and each.lean in lean_places(task)
    ]
    return task.edit_to(with_links(task, links.updated(recorded)), "Record a spec's fidelity")
