"""Where a built module names some constants, from the index that Lean wrote beside it."""

import json
from collections.abc import Callable, Iterator

from studio.lean.build import OUTPUT_STEM, Build
from studio.lean.build_plan import Unit
from studio.task.positions import offset_at


def mentions(build: Build, unit: Unit, is_wanted: Callable[[str], bool]) -> Iterator[tuple[str, int, int]]:
    """Each constant, with the offsets of a place that names it. Its definition is one."""
    text = build.task.text(unit.file)
    index = json.loads((build.outputs(unit) / f"{OUTPUT_STEM}.ilean").read_bytes())
    for key, places in index["references"].items():
        name = json.loads(key).get("c", {}).get("n")
        if name and is_wanted(name):
            for first_line, first, last_line, last, *_ in filter(None, [places["definition"], *places["usages"]]):
                yield name, offset_at(text, first_line, first), offset_at(text, last_line, last)
