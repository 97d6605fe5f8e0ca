"""The share of the items chosen from real libraries that are drafted and agree with Python, with no types given.

Usage: python benchmarks/python_libraries.py CHOICES SOURCES OUT [LIBRARY...]

CHOICES is JSON, `{"library": {"select": ["function", "Class.method"]}}`, and SOURCES has a folder for each library.
"""

import json
import sys
import time
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from python_drafts import run_group

BEST_FIRST = ["agrees", "differs", "not compared", "drafted around a skeleton", "skeleton", "refused", "broken"]


def run_library(source, out, names):
    """A name that the source defines more than once counts by the best of them."""
    started = time.monotonic()
    rows = run_group(source, out, names)
    print(f"{source.name} took {time.monotonic() - started:.0f} s", file=sys.stderr)
    found = {
        name: [row for key, row in rows.items() if f":{key}".partition("#")[0].endswith((f":{name}", f".{name}"))]
        for name in names
    }
    return {name: min(own, key=lambda row: BEST_FIRST.index(row[0])) for name, own in found.items()}


def main(choices, sources, out, *only):
    libraries = {
        name: entry for name, entry in json.loads(Path(choices).read_text()).items() if name in only or not only
    }
    states = Counter()
    with ProcessPoolExecutor(2) as pool:
        runs = {
            name: pool.submit(run_library, Path(sources, name), Path(out, name), entry["select"])
            for name, entry in libraries.items()
        }
        for library, run in runs.items():
            failure = run.exception()
            rows = dict.fromkeys(libraries[library]["select"], ("broken", repr(failure))) if failure else run.result()
            for name, (state, detail) in rows.items():
                print(f"{library} {name}: {state}: {detail}", flush=True)
                states[state] += 1
    for state, number in states.most_common():
        print(f"{state}: {number} of {states.total()} ({number / states.total():.0%})")


if __name__ == "__main__":
    main(*sys.argv[1:])
