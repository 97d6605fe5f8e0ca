"""The share of a repository's doctested functions that are drafted, build, and agree with Python.

Usage: python benchmarks/python_drafts.py REPOSITORY OUT [COUNT] [SKIP]

It samples, with a fixed seed, the module-level functions that have a doctest, and that use no floats, no input or
output, and no package outside the standard library: neither themselves, nor through what they call in their file.
"""

import ast
import json
import random
import sys
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from studio.errors import StudioError
from studio.lean.job import Job
from studio.operations.source.comparison import compare_task
from studio.operations.source.importing import import_source
from studio.sources.fetching import Origin
from studio.translate.python.inside.loading import parse

FLOATS = {"float", "complex", "Decimal", "Fraction", "sqrt", "log", "log2", "log10", "exp", "sin", "cos", "pi", "inf"}
OUTSIDE = {"print", "input", "open", "os", "sys", "time", "timeit", "datetime", "Path", "random", "secrets", "logging"}
GROUP = 25


def is_excluded(function, functions, foreign):
    pending, seen = [function], {function.name}
    for tree in pending:
        for node in ast.walk(tree):
            word = getattr(node, "id", None) or getattr(node, "attr", None)
            is_float = isinstance(node, ast.Div) or isinstance(getattr(node, "value", None), float | complex)
            if is_float or word in FLOATS | OUTSIDE | foreign:
                return True
            if word in functions and word not in seen:
                seen.add(word)
                pending.append(functions[word])
    return False


def eligible(root):
    own = {path.stem for path in root.iterdir()} | sys.stdlib_module_names - OUTSIDE
    for file in sorted(root.rglob("*.py")):
        try:
            tree = parse(file.read_text("utf-8"), file.name)
        except (SyntaxError, ValueError):
            continue
        foreign = {
            (alias.asname or alias.name).partition(".")[0]
            for node in ast.walk(tree)
            if isinstance(node, ast.Import | ast.ImportFrom) and not getattr(node, "level", 0)
            for alias in node.names
            if getattr(node, "module", alias.name).partition(".")[0] not in own
        }
        functions = {node.name: node for node in tree.body if isinstance(node, ast.FunctionDef)}
        for name, node in functions.items():
            is_test = name.startswith("test") or name == "main"
            if ">>>" in (ast.get_docstring(node) or "") and not is_test and not is_excluded(node, functions, foreign):
                yield f"{file.relative_to(root).as_posix()}:{name}"


def run_group(root, out, keys):
    job = Job(parallelism=1)
    result = import_source(Origin(str(root)), out, job, select=keys)
    chosen = [link for link in result.links if link.is_chosen]
    rows = {link.key: ["skeleton" if link.is_skeleton else "refused", link.refusal] for link in chosen}
    try:
        compared = {api.comparison.name: api.comparison for api in compare_task(result.task, job)}
    except StudioError as error:
        return rows | {link.key: ["broken", str(error)] for link in chosen if not link.refusal}
    for link in (link for link in chosen if not link.refusal and link.lean in compared):
        found = compared[link.lean]
        state = "agrees" if found.agrees else "differs" if found.mismatches else "not compared"
        state = "drafted around a skeleton" if link.waits_for else state
        rows[link.key] = [state, found.reason or [vars(mismatch) for mismatch in found.mismatches] or found.inputs]
    return rows


def main(root, out, count="300", skip="0"):
    keys = list(eligible(Path(root)))
    random.Random(0).shuffle(keys)
    sample = sorted(keys[int(skip) : int(skip) + int(count)])
    with ProcessPoolExecutor(2) as pool:
        starts = range(0, len(sample), GROUP)
        groups = [pool.submit(run_group, root, Path(out, f"group{at}"), sample[at : at + GROUP]) for at in starts]
        rows = {}
        for at, group in zip(starts, groups, strict=True):
            failure = group.exception()
            rows |= dict.fromkeys(sample[at : at + GROUP], ("broken", repr(failure))) if failure else group.result()
    Path(out, "results.json").write_text(json.dumps(rows, indent=1))
    print(f"{len(sample)} of {len(keys)} functions")
    for state, number in Counter(state for state, _ in rows.values()).most_common():
        print(f"{state}: {number} ({number / len(rows):.0%})")


if __name__ == "__main__":
    main(*sys.argv[1:])
