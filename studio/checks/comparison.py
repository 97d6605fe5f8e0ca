"""Each API against the Python that it stands for."""

import os
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from functools import cached_property, partial
from pathlib import Path

from studio import __version__
from studio.checks.elaborated import ElaboratedTask
from studio.checks.findings import Code, Finding, listed
from studio.checks.vacuity import about_api
from studio.errors import InputError
from studio.lean.bindings import BoundApi
from studio.lean.job import Job
from studio.lean.protocol import CallFunction
from studio.lean.sandbox import UnconfinedError, require_consent
from studio.lean.session import Lean
from studio.lean.worker import RequestError, Worker
from studio.sources.declarations import ItemKind, SourceItem
from studio.sources.inventory import walk_source
from studio.sources.stored_keys import keyed_as_stored
from studio.task.curation import source_folder
from studio.task.document import digest
from studio.task.links import BRIDGE, Link, is_as_drafted, read_links
from studio.task.model import Task
from studio.task.skeletons import awaited
from studio.translate.bridge.comparing import compare_through_bridge
from studio.translate.catalogue import Catalogue
from studio.translate.python.comparing import Comparison, Mismatch, Pairing, compared
from studio.translate.python.inside.bridging import python_name
from studio.translate.python.interpreter import Interpreter, PythonError, installation
from studio.translate.python.observing import Observer
from studio.translate.python.signatures import Signatures

_WAITS = "it waits for"


def _plain(name: str) -> str:
    return re.sub(r"[^a-z0-9]", "", name.rpartition(".")[2].lower())


class _Source:
    """Read and run only if some comparison is not in the cache."""

    def __init__(self, task: Task, job: Job, folder: Path, stack: ExitStack, python: str | None) -> None:
        self._task, self._job, self._folder, self._stack, self._python = task, job, folder, stack, python

    @cached_property
    def observer(self) -> Observer:
        links = read_links(self._task)
        catalogue = keyed_as_stored(Catalogue.read(self._folder, self._job), links)
        return Observer(catalogue, self._interpreter(), {link.file for link in links.items if link.is_chosen})

    def _interpreter(self) -> Interpreter:
        return self._stack.enter_context(Interpreter(self._folder, self._job, self._python))

    def compare_bridged(
        self, declarations: Mapping[str, str], worker: Worker, seed: int, *, is_whole: bool
    ) -> list[Comparison]:
        text, ask_lean = self._task.text(BRIDGE), partial(worker.call, self._job)
        try:
            return compare_through_bridge(text, declarations, self._interpreter(), ask_lean, self._job, seed, is_whole)
        except (RequestError, PythonError) as error:
            raise InputError(str(error), BRIDGE, 1) from error

    @cached_property
    def signatures(self) -> Signatures:
        corrections = {link.key: link.types for link in read_links(self._task).items if link.types}
        return Signatures(self.observer, corrections)

    def item_for(self, bound: BoundApi, link: Link | None) -> SourceItem | None:
        """An API without a link stands for the one function that has its name."""
        catalogue = self.observer.catalogue
        if link:
            return catalogue.by_key.get(link.key)
        functions = (item for item in catalogue.keys if item.kind is ItemKind.FUNCTION)
        named = [item for item in functions if _plain(item.name) == _plain(bound.api.name)]
        return named[0] if len(named) == 1 and named[0].file.endswith(".py") else None

    def compare(self, bound: BoundApi, link: Link | None, worker: Worker, seed: int) -> list[Comparison]:
        item, declaration = self.item_for(bound, link), bound.declaration
        if item is None or declaration is None:
            return [Comparison(bound.api.name, reason="its source is gone, or its Lean does not build")] if link else []

        def pairing() -> Pairing:
            name = declaration.name
            return Pairing(
                self.signatures, item, link, name, lambda inputs: worker.call(self._job, CallFunction(name, inputs))
            )

        return [compared(pairing, bound.api.name, seed)]


def compare_apis(
    elaborated: ElaboratedTask, lean: Lean, worker: Worker, seed: int, python: str | None, folder: Path | None = None
) -> list[tuple[BoundApi, Comparison]]:
    task, job = elaborated.task, lean.job
    folder, links = folder or source_folder(task), read_links(task)
    apis = [(bound, links.of_lean(bound.api.name)) for bound in elaborated.apis]
    apis = [(bound, link) for bound, link in apis if link is None or link.file.endswith(".py")]
    if folder is None or not folder.is_dir():
        reason = "the copy of the source is missing"
        return [(bound, Comparison(bound.api.name, reason=reason)) for bound, link in apis if link]
    files = sorted(file for file in walk_source(folder, lambda _: None, job) if file.endswith(".py"))
    if not files:
        return []
    try:
        require_consent("its Python")
    except UnconfinedError as error:
        return [(bound, Comparison(bound.api.name, reason=str(error))) for bound, _ in apis]
    stamps = (f"{folder / file} {os.lstat(folder / file).st_ctime_ns}" for file in files)
    settings = repr([__version__, lean.program.identity, installation(python), seed])
    unwritten = {link.lean: names for link in links.items if (names := awaited(link, task))}
    shared, found = digest(settings, *stamps, *(link.types for link in links.items)), []

    def cached(compare: Callable[[], list[Comparison]], *parts: str) -> list[Comparison]:
        key = digest("comparison", shared, *parts)
        if (stored := lean.cache.read(key, list[Comparison])) is None:
            stored = compare()
            if not any(result.reason for result in stored):  # its cause may pass, as a missing package may come
                lean.cache.write(key, stored)
        return stored

    with ExitStack() as stack:
        source, bridged = _Source(task, job, folder, stack, python), {}
        declarations = {bound.api.name: bound.declaration.name for bound, _ in apis if bound.declaration}
        written = {api: name for api, name in declarations.items() if api not in unwritten}
        is_first = BRIDGE in task.documents and is_as_drafted(task, BRIDGE)
        drafted = {link.lean for link in links.items if is_first and not link.refusal}
        if BRIDGE in task.documents and written.keys() - drafted:
            code = elaborated.keys.of(list(written.values()))
            compare = partial(source.compare_bridged, written, worker, seed, is_whole=not unwritten)
            results = cached(compare, task.text(BRIDGE), code, *written)
            bridged = {result.name: result for result in results}
        for done, (bound, link) in enumerate(apis):
            name = bound.api.name
            job.report(f"Comparing {name} with its source", done, len(apis))
            if name in unwritten:
                own = [Comparison(name, reason=f"{_WAITS} {listed(unwritten[name])} to be written")]
            elif name in bridged and name not in drafted:
                own = [bridged[name]]
            else:
                code = elaborated.keys.of([bound.declaration.name] if bound.declaration else [])
                about = repr(link and (link.key, link.changed_arguments, link.parameters, link.drafted_types))
                own = cached(partial(source.compare, bound, link, worker, seed), name, code, about)
            if BRIDGE in task.documents and not (link or name in bridged) and all(result.reason for result in own):
                own = [Comparison(name, reason=f"bridge.py has no function `{python_name(name)}`")]
            found += [(bound, result) for result in own]
    return found


def mismatch_finding(bound: BoundApi, mismatch: Mismatch) -> Finding:
    where = f"on the last of {len(mismatch.calls)} calls," if len(mismatch.calls) > 1 else "on"
    message = f"{where} ({mismatch.input}) the source {_gives(mismatch.source)}, and the Lean {_gives(mismatch.lean)}"
    return about_api(Code.SOURCE_MISMATCH, bound, message, mismatch.guard)


def _gives(outcome: str) -> str:
    return outcome if outcome.startswith(("raises ", "did not ")) else f"gives {outcome}"


def comparison_findings(comparisons: Sequence[tuple[BoundApi, Comparison]]) -> Iterator[Finding]:
    for bound, comparison in comparisons:
        yield from (mismatch_finding(bound, mismatch) for mismatch in comparison.mismatches)
        if comparison.reason and not comparison.reason.startswith(_WAITS):  # a skeleton has a finding of its own
            yield about_api(
                Code.SOURCE_UNCOMPARED, bound, f"it could not be compared with its source: {comparison.reason}"
            )


def source_findings(compare: Callable[[], Sequence[tuple[BoundApi, Comparison]]]) -> list[Finding]:
    try:
        return list(comparison_findings(compare()))
    except InputError as error:
        return [Finding(Code.CURATION_INVALID, "bridge.py", error.cause, BRIDGE, error.line)]
