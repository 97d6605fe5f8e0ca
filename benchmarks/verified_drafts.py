"""The share of a Dafny, Verus or Coq repository that is drafted and builds, and what testing says of its specs.

Usage: python benchmarks/verified_drafts.py REPOSITORY OUT
"""

import asyncio
import re
import sys
from collections import Counter
from pathlib import Path

from studio.analysis.task_analysis import ask_about
from studio.checks.verdicts import Verdict
from studio.lean.job import Job
from studio.lean.session import Lean
from studio.operations.source.importing import catalogue_of, import_source
from studio.sources.dafny import SYNTAX
from studio.sources.fetching import Origin
from studio.sources.scanning import Scanner
from studio.task.links import Role


def dafny_words(catalogue, item):
    return [token.text for token in Scanner(catalogue.text(item.file)[slice(*item.span)], SYNTAX).tokens()]


def kind_of(catalogue, item):
    words = re.findall(r"\w+", item.signature.partition(item.short_name + "(")[0])
    if item.kind == "function" and item.file.endswith(".rs"):
        return "spec function" if "spec" in words[: words.index("fn")] else "exec function"
    if item.kind != "function" or not item.file.endswith(".dfy"):
        return item.kind
    if not {"function", "predicate"} & set(words):
        return "method"
    return "function by method" if " by method " in " ".join(dafny_words(catalogue, item)) else "function"


def obstacle(catalogue, method):
    """Why a Dafny method is left out of the figure. It is read from the source alone, and not from any refusal."""
    reached = [method]
    for item in reached:
        reached += [other for other in catalogue.inventory.depends_on[item] if other not in reached]
    owners = [catalogue.by_key.get(f"{item.file}:{item.name.rpartition('.')[0]}") for item in reached]
    if any({"class", "trait"} & set(item.signature.split()) for item in [*reached, *owners] if item):
        return "heap objects"
    if any({"print", "extern"} & set(dafny_words(catalogue, item)) for item in reached if item.kind == "function"):
        return "I/O"
    words = dafny_words(catalogue, method)
    if words[-1] != "}":
        return "no body"
    return "" if {"returns", "modifies", "function", "predicate"} & set(words) else "no result"


def report_methods(catalogue, result, verdicts):
    """A `function … by method` counts as drafted only if its draft is the method."""
    links, outcomes = {link.key: link for link in result.links}, Counter()
    for key, link in links.items():
        item, contract = catalogue.by_key[key], links.get(f"{key}.contract")
        if (kind := kind_of(catalogue, item)) not in ("method", "function by method"):
            continue
        if reason := obstacle(catalogue, item):
            outcome = f"left out: {reason}"
        elif link.refusal:
            outcome = "refused"
        elif kind != "method" and link.role is not Role.API:
            outcome = "drafted from its function"
        elif contract is None or contract.role is not Role.SPEC:
            outcome = "drafted, and ensures nothing"
        else:
            outcome = f"drafted, contract {'refused' if contract.refusal else verdicts[contract.lean]}"
        outcomes[kind, outcome] += 1
    for (kind, outcome), count in sorted(outcomes.items()):
        print(f"{kind}, {outcome}: {count}")


def main(repository, out):
    job = Job()
    result = import_source(Origin(repository), Path(out), job)
    task, catalogue = result.task, catalogue_of(result.task, job)
    kinds = {link.key: kind_of(catalogue, catalogue.by_key[link.key]) for link in result.links}
    drafted = Counter(kinds[link.key] for link in result.links if not link.refusal)
    for kind, total in Counter(kinds.values()).items():
        print(f"{kind}: {drafted[kind]} of {total} ({drafted[kind] / total:.0%})", flush=True)
    lean = Lean.for_task(task, job)
    build = lean.build(task, task.manifest.lean_files, "Building")
    print(f"{len(build.errors)} errors in the build of the whole task", *build.errors[:10], sep="\n", flush=True)
    tested = ask_about(task, job, lambda queries: asyncio.gather(*map(queries.tested, queries.elaborated.specs)))
    verdicts = {spec.name: str(spec.verdict) for spec, _ in tested}
    print(dict(Counter(verdicts.values())))
    for spec, _ in tested:
        if spec.verdict is Verdict.REFUTED:
            print("refuted:", spec.name, spec.counterexample.assignment)
    report_methods(catalogue, result, verdicts)


if __name__ == "__main__":
    main(*sys.argv[1:])
