"""The share of a Dafny, Verus or Coq repository that is drafted and builds, and what testing says of its specs.

Usage: python benchmarks/verified_drafts.py REPOSITORY OUT
"""

import asyncio
import re
import sys
from collections import Counter
from collections.abc import Mapping
from pathlib import Path

from studio.analysis.task_analysis import ask_about
from studio.checks.verdicts import Verdict
from studio.lean.job import Job
from studio.lean.session import Lean
from studio.operations.source.importing import catalogue_of, import_source
from studio.sources.dafny import SYNTAX
from studio.sources.declarations import SourceItem
from studio.sources.fetching import Origin
from studio.sources.scanning import Scanner
from studio.task.links import Link, Role
from studio.translate.catalogue import Catalogue


def dafny_words(catalogue: Catalogue, item: SourceItem) -> list[str]:
    return [token.text for token in Scanner(catalogue.text(item.file)[slice(*item.span)], SYNTAX).tokens()]


def kind_of(catalogue: Catalogue, item: SourceItem) -> str:
    words = re.findall(r"\w+", item.signature)
    if item.kind == "function" and item.file.endswith(".rs"):
        return "spec function" if "spec" in words[: words.index("fn")] else "exec function"
    if item.kind != "function" or not item.file.endswith(".dfy"):
        return item.kind
    if not {"function", "predicate"} & set(words):
        return "method"
    return "function by method" if " by method " in " ".join(dafny_words(catalogue, item)) else "function"


def is_class(item: SourceItem | None) -> bool:
    return item is not None and bool({"class", "trait"} & set(item.signature.split()))


def is_in_class(catalogue: Catalogue, item: SourceItem) -> bool:
    return is_class(catalogue.by_key.get(f"{item.file}:{item.name.rpartition('.')[0]}"))


def exclusion(catalogue: Catalogue, method: SourceItem) -> str:
    """Why a Dafny method is left out of the figure. It is read from the source alone, and not from any refusal."""
    reached = [method]
    for item in reached:
        # Dependencies go by name, so a variable `a` may seem to be the field `a` of a class that nothing names.
        needs = catalogue.inventory.depends_on[item]
        reached += [need for need in needs if need not in reached and not is_in_class(catalogue, need)]
    if is_in_class(catalogue, method) or any(map(is_class, reached)):
        return "classes"
    if any({"print", "extern"} & set(dafny_words(catalogue, item)) for item in reached if item.kind == "function"):
        return "I/O"
    words = dafny_words(catalogue, method)
    if words[-1] != "}":
        return "no body"
    return "" if {"returns", "modifies", "function", "predicate"} & set(words) else "no result"


def is_drafted(link: Link) -> bool:
    return not link.refusal and not link.waits_for


def progress(link: Link) -> str:
    if link.refusal:
        return "skeleton" if link.is_skeleton else "refused"
    return "waits for a skeleton" if link.waits_for else "drafted"


def report_methods(catalogue: Catalogue, links: Mapping[str, Link], verdicts: Mapping[str, str]) -> None:
    """A `function … by method` counts as drafted only if its draft is the method."""
    outcomes = Counter[tuple[str, str]]()
    for key, link in links.items():
        item, contract = catalogue.by_key[key], links.get(f"{key}.contract")
        if (kind := kind_of(catalogue, item)) not in ("method", "function by method"):
            continue
        if reason := exclusion(catalogue, item):
            outcome = f"left out: {reason}"
        elif not is_drafted(link):
            outcome = progress(link)
        elif kind != "method" and (link.role is not Role.API or link.assumed):
            outcome = "drafted from its function"
        elif contract is None or contract.role is not Role.SPEC:
            outcome = "drafted, and ensures nothing"
        else:
            outcome = f"drafted, contract {verdicts[contract.lean] if is_drafted(contract) else progress(contract)}"
        if not reason:
            print(f"  {item.name}: {outcome}", link.refusal)
        outcomes[kind, outcome] += 1
    for (kind, outcome), count in sorted(outcomes.items()):
        print(f"{kind}, {outcome}: {count}")


def main(repository: str, out: str) -> None:
    job = Job()
    result = import_source(Origin(repository), Path(out), job)
    task, catalogue = result.task, catalogue_of(result.task, job)
    kinds = {link.key: kind_of(catalogue, catalogue.by_key[link.key]) for link in result.links}
    for kind, total in Counter(kinds.values()).items():
        counts = Counter(progress(link) for link in result.links if kinds[link.key] == kind)
        drafted = counts.pop("drafted", 0)
        print(f"{kind}: {drafted} of {total} ({drafted / total:.0%})", dict(counts), flush=True)
    lean = Lean.for_task(task, job)
    build = lean.build(task, task.manifest.lean_files, "Building")
    print(f"{len(build.errors)} errors in the build of the whole task", *build.errors[:10], sep="\n", flush=True)
    tested = ask_about(task, job, lambda queries: asyncio.gather(*map(queries.tested, queries.elaborated.specs)))
    specs = [outcome.result for outcome in tested]
    verdicts = {spec.name: str(spec.verdict) for spec in specs}
    waiting = {link.lean for link in result.links if link.waits_for}
    print(dict(Counter(f"{verdict}, waiting" if name in waiting else verdict for name, verdict in verdicts.items())))
    for spec in specs:
        if spec.verdict is Verdict.REFUTED and spec.counterexample:
            print("refuted:", spec.name, spec.counterexample.assignment)
    report_methods(catalogue, {link.key: link for link in result.links}, verdicts)


if __name__ == "__main__":
    main(*sys.argv[1:])
