"""Each API against the Python that it stands for."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import asdict
from functools import cached_property
from pathlib import Path
from typing import Any

from studio import __version__
from studio.checks.findings import Code, Finding
from studio.checks.lab import Lab
from studio.lean.bindings import BoundApi, bind_apis
from studio.lean.environment import Environment, meaning_hash
from studio.sources.declarations import ItemKind, SourceItem
from studio.sources.inventory import walk_source
from studio.task.curation import source_folder
from studio.task.document import digest
from studio.task.links import Link, read_links
from studio.translate.catalogue import Catalogue
from studio.translate.python.comparing import Comparison, Mismatch, Pairing, compared
from studio.translate.python.interpreter import Interpreter, installation
from studio.translate.python.observing import Observer
from studio.translate.python.signatures import Signatures

_SECONDS = 120


def _plain(name: str) -> str:
    return re.sub(r"[^a-z0-9]", "", name.rpartition(".")[2].lower())


class _Source:
    """Read and run only if some comparison is not in the cache."""

    def __init__(self, lab: Lab, folder: Path, stack: ExitStack, python: str | None) -> None:
        self._lab, self._folder, self._stack, self._python = lab, folder, stack, python

    @cached_property
    def observer(self) -> Observer:
        job = self._lab.lean.job
        catalogue = Catalogue.read(self._folder, job)
        return Observer(catalogue, self._stack.enter_context(Interpreter(self._folder, job, self._python)))

    @cached_property
    def signatures(self) -> Signatures:
        corrections = {each.key: each.types for each in read_links(self._lab.task).items if each.types}
        return Signatures(self.observer, corrections, lambda _, type_: type_)

    def item_for(self, bound: BoundApi, link: Link | None) -> SourceItem | None:
        """An API without a link stands for the one function that has its name."""
        catalogue = self.observer.catalogue
        if link:
            return catalogue.by_key.get(link.key)
        named = [
            each
            for each in catalogue.keys
            if each.kind is ItemKind.FUNCTION and _plain(each.name) == _plain(bound.api.name)
        ]
        return named[0] if len(named) == 1 and named[0].file.endswith(".py") else None

    def compare(self, bound: BoundApi, link: Link | None, seed: int) -> Comparison | None:
        item, declaration, lab = self.item_for(bound, link), bound.declaration, self._lab
        if item is None or declaration is None:
            return Comparison(bound.api.name, reason="its source is gone, or its Lean does not build") if link else None

        def call(**parameters: Any) -> Any:
            return lab.with_worker(
                lambda worker: worker.call(
                    lab.lean.job, "call", seconds=_SECONDS, function=declaration.name, **parameters
                )
            )

        changed = link.changed_arguments if link else ()
        return compared(
            lambda: Pairing(self.observer, self.signatures, item, declaration.name, changed, call), bound.api.name, seed
        )


def compare_apis(
    lab: Lab, environment: Environment, seed: int, python: str | None = None, folder: Path | None = None
) -> list[tuple[BoundApi, Comparison]]:
    folder, links, job = folder or source_folder(lab.task), read_links(lab.task), lab.lean.job
    apis = [(bound, links.of_lean(bound.api.name)) for bound in bind_apis(lab.task, environment)]
    apis = [(bound, link) for bound, link in apis if link is None or link.file.endswith(".py")]
    if folder is None or not folder.is_dir():
        return [
            (bound, Comparison(bound.api.name, reason="the copy of the source is missing"))
            for bound, link in apis
            if link
        ]
    files = sorted(each for each in walk_source(folder, lambda _: None, job) if each.endswith(".py"))
    if not files:
        return []
    stamps = digest(*(f"{each} {os.lstat(folder / each).st_ctime_ns}" for each in files), str(folder))
    shared = digest(
        __version__,
        lab.lean.program.identity,
        stamps,
        repr(installation(python)),
        str(seed),
        *(each.types for each in links.items),
    )
    found = []
    with ExitStack() as stack:
        source = _Source(lab, folder, stack, python)
        for done, (bound, link) in enumerate(apis):
            job.report(f"Comparing {bound.api.name} with its source", done, len(apis))
            meaning = meaning_hash(environment.support_of(bound.declaration.name)) if bound.declaration else ""
            key = digest("compare", shared, bound.api.name, meaning, repr(link and (link.key, link.changed_arguments)))
            if (stored := lab.lean.cache.read(key)) is None:
                result = source.compare(bound, link, seed)
                stored = asdict(result) if result else {}
                if not stored.get("reason"):  # its cause may pass, as a missing package may come
                    lab.lean.cache.write(key, stored)
            if stored:
                found.append(
                    (
                        bound,
                        Comparison(**stored | {"mismatches": tuple(Mismatch(**each) for each in stored["mismatches"])}),
                    )
                )
    return found


def mismatch_finding(bound: BoundApi, mismatch: Mismatch) -> Finding:
    message = f"on ({mismatch.input}) the source {_gives(mismatch.source)}, and the Lean {_gives(mismatch.lean)}"
    line = bound.declaration.line if bound.declaration else None
    return Finding(Code.SOURCE_MISMATCH, bound.api.name, message, bound.module.impl, line, mismatch.guard)


def _gives(outcome: str) -> str:
    return (
        outcome
        if outcome.startswith(("raises ", "did not ", "overflowed ", "ran out ", "crashed"))
        else f"gives {outcome}"
    )


def comparison_findings(comparisons: Sequence[tuple[BoundApi, Comparison]]) -> Iterator[Finding]:
    for bound, comparison in comparisons:
        yield from (mismatch_finding(bound, each) for each in comparison.mismatches)
        if comparison.reason:
            line = bound.declaration.line if bound.declaration else None
            message = f"it could not be compared with its source: {comparison.reason}"
            yield Finding(Code.SOURCE_UNCOMPARED, bound.api.name, message, bound.module.impl, line)
