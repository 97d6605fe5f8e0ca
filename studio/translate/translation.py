"""Draft all that the curator has chosen, and bring it into the task."""

import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, replace
from functools import cache
from typing import Protocol

from studio.editing.merging import merged_json, merged_text
from studio.lean.job import Job
from studio.sources.declarations import ItemKind, SourceItem
from studio.task.json_text import dump
from studio.task.links import BRIDGE, DRAFTED, PRIVATE, Link, Links, Role, drafted_path, read_links, with_links
from studio.task.manifest import MANIFEST
from studio.task.model import CURATION, Task
from studio.task.places import lean_places
from studio.task.scaffold import new_task
from studio.task.skeletons import settled
from studio.translate.assembly import Assembly
from studio.translate.bridge.first import first_bridge, needs_bridge
from studio.translate.catalogue import Catalogue, language_of
from studio.translate.compiler import open_compiler
from studio.translate.coq.drafting import CoqDrafter
from studio.translate.dafny.modules import DafnyNames
from studio.translate.drafts import Drafts
from studio.translate.lean.adopting import adopt_lean
from studio.translate.python.drafting import PythonDrafter
from studio.translate.python.guards import guards_of
from studio.translate.python.interpreter import Interpreter
from studio.translate.python.observing import Observer
from studio.translate.refusal import RefusalError, SupersededError
from studio.translate.roles import module_name, todo_line, usual_name
from studio.translate.verified.drafting import VerifiedDrafter
from studio.translate.verus.crate import VerusNames


@dataclass(frozen=True)
class Translation:
    task: Task
    links: Sequence[Link]  # of the items that the curator chose for the task
    kept: Sequence[str] = ()  # files in which an edit of the curator's stands against the new draft


def translate(task: Task, catalogue: Catalogue, job: Job, python: str | None = None) -> Translation:
    links = read_links(task)
    wanted = [
        catalogue.by_key[link.key]
        for link in links.items
        if link.is_chosen and link.is_wanted and link.key in catalogue.by_key
    ]
    if any(language_of(source.file) == "lean" for source in wanted):
        texts, updated = adopt_lean(_frame(task), catalogue, links, job)
        return _brought_in(task, texts, updated)
    with _drafting(task, catalogue, wanted, job, python) as (drafts, draft):
        for done, item in enumerate(wanted):
            job.report(f"Drafting {item.name}", done, len(wanted))
            draft(item, with_guards=True)
        updated = _updated(links, drafts, wanted)
        texts = _texts(task, drafts, updated)
        if needs_bridge(updated) or drafted_path(BRIDGE) in task.documents:
            apis = [api for _, api in task.with_texts(texts).manifest.apis]
            texts[BRIDGE] = first_bridge(apis, updated, catalogue)
        return _brought_in(task, texts, updated)


def survey(
    task: Task, catalogue: Catalogue, items: Sequence[SourceItem], job: Job, python: str | None
) -> Iterator[Link]:
    """What a draft would make of some of the chosen items, each as soon as it is known."""
    if any(language_of(source.file) == "lean" for source in items):
        yield from translate(task, catalogue, job).links
        return
    with _drafting(task, catalogue, items, job, python) as (drafts, draft):
        for done, item in enumerate(items):
            job.report(f"Trying {item.name}", done, len(items))
            if (link := drafts.link_of(item)) and link.is_wanted:
                draft(item, with_guards=False)
                yield _as_drafted(link, item, drafts)


class _Draft(Protocol):
    def __call__(self, item: SourceItem, *, with_guards: bool) -> None: ...


@contextmanager
def _drafting(
    task: Task, catalogue: Catalogue, wanted: Sequence[SourceItem], job: Job, python: str | None
) -> Iterator[tuple[Drafts, _Draft]]:
    links, items = read_links(task), catalogue.by_key
    names = {items[link.key]: link.lean for link in links.items if link.lean and link.key in items}
    with open_compiler(job, task.manifest.root_package, names) as compiler, ExitStack() as stack:
        drafts = Drafts(catalogue, links, compiler)

        @cache
        def drafter_for(language: str) -> VerifiedDrafter | CoqDrafter | PythonDrafter:
            if language in ("dafny", "verus"):
                return VerifiedDrafter(drafts, (DafnyNames if language == "dafny" else VerusNames)(catalogue))
            if language == "coq":
                return CoqDrafter(drafts)
            interpreter = stack.enter_context(Interpreter(catalogue.root, job, python))
            return PythonDrafter(drafts, Observer(catalogue, interpreter, {item.file for item in wanted}), wanted)

        def draft(item: SourceItem, *, with_guards: bool) -> None:
            drafter, link = drafter_for(language_of(item.file)), drafts.link_of(item)
            with suppress(RefusalError):
                drafter.draft(item)
            has_guards = with_guards and item.kind is ItemKind.FUNCTION and "parameters" in drafts.notes.get(item, ())
            if has_guards and isinstance(drafter, PythonDrafter) and link and link.role is Role.API:
                link = _as_drafted(link, item, drafts)
                drafts.guards[link.lean] = guards_of(item, link, drafter.signatures, compiler)

        yield drafts, draft


def _frame(task: Task) -> Task:
    return new_task(task.folder, lean_version=task.manifest.lean_version, package=task.manifest.root_package)


def _brought_in(task: Task, texts: Mapping[str, str], updated: Links) -> Translation:
    merged, kept = _merged(task, texts)
    chosen = [link for link in updated.items if (link.is_chosen or link.is_skeleton) and link.is_wanted]
    return Translation(settled(with_links(merged, updated)), chosen, kept)


def _updated(links: Links, drafts: Drafts, wanted: Sequence[SourceItem]) -> Links:
    old = {entry.key: entry for entry in links.items}
    found = {key: entry for key, entry in old.items() if entry.is_chosen}
    for item in dict.fromkeys([*wanted, *(unit.source for unit in drafts.compiler.units.values())]):
        key = drafts.catalogue.keys[item]
        found[key] = _as_drafted(old.get(key) or Link(key, Role.HELPER, is_chosen=False), item, drafts)
    return replace(links, items=tuple(found.values()))


def _as_drafted(link: Link, item: SourceItem, drafts: Drafts) -> Link:
    refusal = drafts.refusals.get(item)
    if isinstance(refusal, SupersededError):
        return replace(link, role=Role.DROPPED, reason=refusal.reason, lean="", refusal="")
    link = replace(
        link,
        lean=drafts.compiler.name_of(item, usual_name(item)),
        module=link.module or module_name(link.file),
        refusal=str(refusal) if refusal else "",
        lines=(item.first_line, item.last_line),
        source_hash=link.source_hash if link.has_changed else drafts.catalogue.hash_of(item),
        is_skeleton=False,
        waits_for=(),
        assumed=(),
    )
    return replace(link, **drafts.notes.get(item, {}))


def _texts(task: Task, drafts: Drafts, links: Links) -> dict[str, str]:
    keys, compiler = drafts.catalogue.keys, drafts.compiler
    modules = {entry.key: entry.module or module_name(entry.file) for entry in links.items}
    spelt = {module.lower(): module for module in modules.values()}  # some file systems ignore case
    modules = {key: spelt[module.lower()] for key, module in modules.items()}
    todos: dict[str, list[str]] = {}
    for link in links.items:
        is_missing = link.refusal and not link.is_skeleton and link.lean not in lean_places(task)
        if link.is_chosen and link.is_wanted and is_missing:
            todos.setdefault(modules[link.key], []).append(todo_line(link))
    units = compiler.needed_units(
        lambda unit: bool((link := drafts.link_of(unit.source)) and link.is_wanted), drafts.kept
    )
    assembly = Assembly(
        compiler.root,
        units,
        {name: modules[keys[unit.source]] for name, unit in units.items()},
        todos or ({} if units else {"Core": []}),
    )
    return assembly.texts(_frame(task), compiler.prelude, drafts.guards)


def remember_as_drafted(task: Task) -> Task:
    """For a task that has just been made, whose files the first draft may replace."""
    return task.with_texts(
        dict(
            _bases(
                {path: task.text(path) for path in task.files if path.endswith((".lean", ".toml")) or path == MANIFEST}
            )
        )
    )


def _bases(texts: Mapping[str, str]) -> Iterator[tuple[str, str]]:
    for path, text in texts.items():
        yield drafted_path(path), dump(json.loads(text)["packages"]) if path == MANIFEST else text


def _merged(task: Task, texts: Mapping[str, str]) -> tuple[Task, list[str]]:
    bases = {
        path.removeprefix(DRAFTED).removesuffix(".txt").replace(PRIVATE, CURATION): task.text(path)
        for path in task.documents
        if path.startswith(DRAFTED)
    }
    changes: dict[str, str | None] = {drafted_path(path): None for path in bases} | dict(_bases(texts))
    kept = []
    for path in sorted({*bases, *texts} - {MANIFEST}):
        own = task.text(path) if path in task.documents else None
        if own is None or own == bases.get(path):
            changes[path] = texts.get(path)
        elif path in texts and path in bases:
            changes[path], is_partial = merged_text(bases[path], own, texts[path])
            if is_partial:
                kept.append(path)
        else:
            kept.append(path)
    source = task.manifest.source
    packages = merged_json(
        json.loads(bases.get(MANIFEST, "[]")), source.value["packages"], json.loads(texts[MANIFEST])["packages"]
    )
    changes[MANIFEST] = source.text if packages == source.value["packages"] else source.set(["packages"], packages).text
    return task.with_texts(changes), kept
