"""`source.json` in the curation folder: which item of the source each Lean item stands for."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, fields, replace
from enum import StrEnum
from functools import lru_cache
from pathlib import Path
from typing import Any

from studio.task.json_text import dump
from studio.task.model import CURATION, Task, curation_folder
from studio.task.schema import read_valid

LINKS = CURATION + "source.json"
BRIDGE = CURATION + "bridge.py"
# Each file as it was last drafted. What differs from these in the task is the curator's.
DRAFTED = CURATION + "drafted/"
PRIVATE = "curation folder/"  # in `DRAFTED`, for the files that are not in the task itself
SNAPSHOTS = "upstream_source"
TODO = "-- !curation @todo"


class Role(StrEnum):
    API = "api"
    SPEC = "spec"
    HELPER = "helper"
    TEST = "test"
    DROPPED = "dropped"


@dataclass(frozen=True)
class Link:
    key: str  # `file:name`, with `#2` for the second of that name
    role: Role
    is_chosen: bool = True  # or else it came with an item that needs it
    reason: str = ""  # why it is dropped
    module: str = ""
    types: str = ""  # the curator's correction, as `(int, list[str]) -> bool`
    lean: str = ""
    refusal: str = ""
    lines: tuple[int, ...] = ()
    source_hash: str = ""  # of the source text that the Lean follows
    has_changed: bool = False  # upstream, since then
    drafted_types: str = ""
    parameters: tuple[str, ...] = ()  # those of the source that the Lean takes, or `global NAME`
    assumed: tuple[str, ...] = ()  # what the draft takes for granted
    is_skeleton: bool = False  # it was refused, and its signature was written
    waits_for: tuple[str, ...] = ()  # the keys of the skeletons that its draft calls
    changed_arguments: tuple[int, ...] = ()  # the Lean returns these, after the result
    statement: str = ""  # of a spec, as the source has it
    is_assumed: bool = False  # the source states it without a proof
    fidelity: str = ""  # `equivalent` or `weaker`
    fidelity_reason: str = ""
    fidelity_basis: str = ""

    @property
    def file(self) -> str:
        return self.key.rpartition(":")[0]

    @property
    def name(self) -> str:
        return self.key.rpartition(":")[2].partition("#")[0]

    @property
    def place(self) -> str:
        return f"{self.file}:{self.lines[0]}" if self.lines else self.file

    @property
    def is_wanted(self) -> bool:
        return self.role not in (Role.TEST, Role.DROPPED)


@dataclass(frozen=True)
class Links:
    snapshot: str = ""
    items: tuple[Link, ...] = ()
    origin: str = ""  # where a folder was imported from, relative to the task

    def of_lean(self, name: str) -> Link | None:
        return next((link for link in self.items if link.lean == name and link.is_wanted), None)

    def updated(self, changed: Iterable[Link]) -> "Links":
        return replace(self, items=tuple({link.key: link for link in (*self.items, *changed)}.values()))


def read_links(task: Task) -> Links:
    return _parsed(task.text(LINKS)) if LINKS in task.documents else Links()


@lru_cache(maxsize=8)
def _parsed(text: str) -> Links:
    data = read_valid("source", text, LINKS)
    return Links(data["snapshot"], tuple(map(_link, data["items"])), data.get("origin", ""))


def _link(entry: dict[str, Any]) -> Link:
    known = {field.name: entry[field.name] for field in fields(Link) if field.name in entry}
    typed: dict[str, Any] = {key: tuple(value) if isinstance(value, list) else value for key, value in known.items()}
    return replace(Link(**typed), role=Role(entry["role"]))


def with_links(task: Task, links: Links) -> Task:
    items = [
        {field.name: value for field in fields(Link) if (value := getattr(link, field.name)) != field.default}
        for link in links.items
    ]
    return task.with_texts(
        {LINKS: dump({"format": 1, "snapshot": links.snapshot, "origin": links.origin, "items": items})}
    )


def with_links_renamed(task: Task, names: Mapping[str, str]) -> Task:
    """Make the links follow a rename. `names` covers APIs, specs and files."""
    if LINKS not in task.documents:
        return task
    modules = {_module(old): _module(new) for old, new in names.items() if "/Impl/" in old}
    links = read_links(task)
    renamed = (
        replace(link, lean=names.get(link.lean, link.lean), module=modules.get(link.module, link.module))
        for link in links.items
    )
    moves = {
        f"{DRAFTED}{old}.txt": f"{DRAFTED}{new}.txt"
        for old, new in names.items()
        if f"{DRAFTED}{old}.txt" in task.documents
    }
    moved = task.with_documents(dict.fromkeys(moves) | {new: task.documents[old] for old, new in moves.items()})
    return with_links(moved, links.updated(renamed))


def _module(impl: str) -> str:
    return impl.partition("/Impl/")[2].removesuffix(".lean").replace("/", ".")


def snapshot_folder(task: Task) -> Path | None:
    """The copy of the source that the links refer to."""
    name = read_links(task).snapshot
    return curation_folder(task.folder) / SNAPSHOTS / name if name else None


def drafted_path(path: str) -> str:
    return f"{DRAFTED}{path.replace(CURATION, PRIVATE)}.txt"


def is_as_drafted(task: Task, path: str) -> bool:
    return drafted_path(path) in task.documents and task.text(drafted_path(path)) == task.text(path)
