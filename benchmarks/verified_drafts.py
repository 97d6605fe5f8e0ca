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
from studio.sources.fetching import Origin


def kind_of(item):
    words = re.findall(r"\w+", item.signature.partition(item.short_name + "(")[0])
    if item.kind == "function" and item.file.endswith(".rs"):
        return "spec function" if "spec" in words[: words.index("fn")] else "exec function"
    is_method = item.file.endswith(".dfy") and item.kind == "function" and not {"function", "predicate"} & set(words)
    return "method" if is_method else item.kind


def main(repository, out):
    job = Job()
    result = import_source(Origin(repository), Path(out), job)
    task, items = result.task, catalogue_of(result.task, job).by_key
    drafted = Counter(kind_of(items[link.key]) for link in result.links if not link.refusal)
    for kind, total in Counter(kind_of(items[link.key]) for link in result.links).items():
        print(f"{kind}: {drafted[kind]} of {total} ({drafted[kind] / total:.0%})", flush=True)
    lean = Lean.for_task(task, job)
    build = lean.build(task, task.manifest.lean_files, "Building")
    print(f"{len(build.errors)} errors in the build of the whole task", *build.errors[:10], sep="\n", flush=True)
    tested = ask_about(task, job, lambda queries: asyncio.gather(*map(queries.tested, queries.elaborated.specs)))
    print(dict(Counter(str(result.verdict) for result, _ in tested)))
    for result, _ in tested:
        if result.verdict is Verdict.REFUTED:
            print("refuted:", result.name, result.counterexample.assignment)


if __name__ == "__main__":
    main(*sys.argv[1:])
