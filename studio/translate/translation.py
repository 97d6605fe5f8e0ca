"""Draft all that the curator has chosen, and bring it into the task."""

import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass, replace
from functools import partial

from studio.lean.job import Job
from studio.lean.worker import RequestError, WorkerLostError
from studio.sources.declarations import ItemKind, SourceItem
from studio.task.json_text import dump
from studio.task.links import DRAFTED, PRIVATE, Link, Links, Role, drafted_path, read_links, with_links
from studio.task.manifest import MANIFEST
from studio.task.model import CURATION, Task
from studio.task.places import lean_places
from studio.task.scaffold import new_task
from studio.translate.assembly import Assembly
from studio.translate.catalogue import Catalogue, language_of
from studio.translate.compiler import open_compiler
from studio.translate.coq.drafting import CoqDrafter
from studio.translate.dafny.modules import DafnyNames
from studio.translate.drafts import Drafts
from studio.translate.lean.adopting import adopt_lean
from studio.translate.merging import merged_json, merged_text
from studio.translate.python.comparing import Pairing
from studio.translate.python.drafting import PythonDrafter
from studio.translate.python.interpreter import Interpreter, PythonError
from studio.translate.python.observing import Observer
from studio.translate.refusal import RefusalError
from studio.translate.roles import module_name, todo_line, usual_name
from studio.translate.verified.drafting import VerifiedDrafter
from studio.translate.verus.crate import VerusNames


@dataclass(frozen=True)
class Translation:
    task: Task
    links: Sequence[Link]  # of the items that the curator chose for the task
    kept: Sequence[str] = ()  # files in which an edit of the curator's stands against the new draft


def translate(task: Task, catalogue: Catalogue, job: Job, python: str | None = None) -> Translation:
    links, root = read_links(task), task.manifest.root_package
    wanted = [
        catalogue.by_key[link.key]
        for link in links.items
        if link.is_chosen and link.is_wanted and link.key in catalogue.by_key
    ]
    names = {
        catalogue.by_key[link.key]: link.lean for link in links.items if link.lean and link.key in catalogue.by_key
    }
    if any(language_of(source.file) == "lean" for source in wanted):
        texts, updated = adopt_lean(_frame(task), catalogue, links, job)
        return _brought_in(task, texts, updated)
    with open_compiler(job, root, names) as compiler, ExitStack() as stack:
        drafts = Drafts(catalogue, links, compiler)
        drafters: dict[str, Callable[[SourceItem], object]] = {}
        for done, item in enumerate(wanted):
            job.report(f"Drafting {item.name}", done, len(wanted))
            if (language := language_of(item.file)) not in drafters:
                drafters[language] = _drafter(language, drafts, wanted, stack, python)
            with suppress(RefusalError):
                drafters[language](item)
        updated = _updated(links, drafts, wanted)
        return _brought_in(task, _texts(task, drafts, updated), updated)


def _frame(task: Task) -> Task:
    return new_task(task.folder, lean_version=task.manifest.lean_version, package=task.manifest.root_package)


def _brought_in(task: Task, texts: Mapping[str, str], updated: Links) -> Translation:
    merged, kept = _merged(task, texts)
    chosen = [link for link in updated.items if link.is_chosen and link.is_wanted]
    return Translation(with_links(merged, updated), chosen, kept)


def _drafter(
    language: str, drafts: Drafts, wanted: Sequence[SourceItem], stack: ExitStack, python: str | None
) -> Callable[[SourceItem], object]:
    if language in ("dafny", "verus"):
        return VerifiedDrafter(drafts, (DafnyNames if language == "dafny" else VerusNames)(drafts.catalogue)).draft
    if language == "coq":
        return CoqDrafter(drafts).draft
    interpreter = stack.enter_context(Interpreter(drafts.catalogue.root, drafts.compiler.job, python))
    return partial(_draft_python, drafts, PythonDrafter(drafts, Observer(drafts.catalogue, interpreter), wanted))


def _draft_python(drafts: Drafts, drafter: PythonDrafter, item: SourceItem) -> None:
    drafter.draft(item)
    if item.kind is ItemKind.FUNCTION and drafts.role_of(item) is Role.API and (link := drafts.link_of(item)):
        compiler, name = drafts.compiler, drafts.compiler.name_of(item, "")
        with suppress(RequestError, WorkerLostError, PythonError, RefusalError):
            link = replace(link, **drafts.notes[item])
            pairing = Pairing(drafter.signatures, item, link, f"{compiler.root}.{name}", partial(compiler.call, name))
            guards = pairing.guards()
            if guards and not compiler.problem_with("\n".join(guards)):
                drafts.guards[name] = guards


def _updated(links: Links, drafts: Drafts, wanted: Sequence[SourceItem]) -> Links:
    catalogue, old = drafts.catalogue, {entry.key: entry for entry in links.items}
    found = {key: entry for key, entry in old.items() if entry.is_chosen}
    for item in dict.fromkeys([*wanted, *(unit.source for unit in drafts.compiler.units.values())]):
        key = catalogue.keys[item]
        link = old.get(key) or Link(key, Role.HELPER, is_chosen=False)
        refusal = drafts.refusals.get(item)
        found[key] = replace(
            link,
            lean=drafts.compiler.name_of(item, usual_name(item)),
            module=link.module or module_name(link.file),
            refusal=str(refusal) if refusal else "",
            lines=(item.first_line, item.last_line),
            source_hash=link.source_hash if link.has_changed else catalogue.hash_of(item),
            **drafts.notes.get(item, {}),
        )
    return replace(links, items=tuple(found.values()))


def _texts(task: Task, drafts: Drafts, links: Links) -> dict[str, str]:
    keys, compiler = drafts.catalogue.keys, drafts.compiler
    modules = {entry.key: entry.module or module_name(entry.file) for entry in links.items}
    spelt = {module.lower(): module for module in modules.values()}  # some file systems ignore case
    modules = {key: spelt[module.lower()] for key, module in modules.items()}
    todos: dict[str, list[str]] = {}
    for link in links.items:
        if link.is_chosen and link.is_wanted and link.refusal and link.lean not in lean_places(task):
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
