"""Which declarations an edit touches, judged from the text alone while Lean has yet to read it.

This only decides what the window goes on showing meanwhile. The check that follows asks Lean about everything.
"""

import re
from difflib import SequenceMatcher
from functools import lru_cache

from studio.checks.dependency_keys import MODIFIERS, PLAIN_KEYWORDS
from studio.checks.elaborated import ElaboratedTask
from studio.task.curation import TESTING
from studio.task.model import TOOLCHAIN, Task

_HARMLESS_STARTS = (*MODIFIERS, *PLAIN_KEYWORDS, "--", "/-", "-/", "|", " ", "termination_by", "decreasing_by", "where")
_OTHER_LINE = re.compile(rf"\n(?!{'|'.join(map(re.escape, _HARMLESS_STARTS))}|(?:d|de|.*-/)?$)", re.MULTILINE)
_MOST_LINES_COMPARED = 1000

# The old lines from the first up to the second, counted from 0, with the lines that replace them.
_Hunk = tuple[int, int, list[str]]


@lru_cache(maxsize=8)
def touched_declarations(before: ElaboratedTask, task: Task) -> frozenset[str] | None:
    """None if the edit may have changed anything."""
    old = before.task
    if task.manifest_violations or task.manifest.trusted_axioms != old.manifest.trusted_axioms:
        return None
    if any(task.documents.get(file) != old.documents.get(file) for file in (old.manifest.lakefile, TOOLCHAIN, TESTING)):
        return None
    touched: set[str] = set()
    for file in before.build.units.keys() - {old.manifest.test, old.manifest.hub}:
        if file not in task.documents:
            return None
        for first, last, lines in _hunks(old.text(file), task.text(file)):
            # An indented line that is added goes with what stands above it.
            lowest = first if first == last and "".join(lines).startswith((" ", "|")) else first + 1
            inside = [d for d in before.environment.in_file(file) if d.first_line <= last and lowest <= d.last_line]
            spans = [range(d.first_line - 1, d.last_line) for d in inside if d in before.keys.plain]
            is_within = any(first > span.start and last < span.stop for span in spans)
            replaced = old.text(file).split("\n")[first:last]
            outside = [line for at, line in enumerate(replaced, first) if not any(at in span for span in spans)]
            if not (is_within or _are_harmless(lines)) or any(line.strip()[:2] not in ("", "--") for line in outside):
                return None
            touched.update(declaration.name for declaration in inside)
    return frozenset(touched)


def _are_harmless(lines: list[str]) -> bool:
    """Whether these lines can only be comments and plain definitions, or the start of one."""
    return not _OTHER_LINE.search("\n" + "\n".join(lines))


def moved_line(before: Task, task: Task, file: str | None, line: int | None) -> int | None:
    """Where a line of an earlier version is now."""
    if line is None or file is None or file not in before.documents or file not in task.documents:
        return line
    hunks = _hunks(before.text(file), task.text(file))
    return line + sum(len(lines) - (last - first) for first, last, lines in hunks if last < line)


@lru_cache(maxsize=32)
def _hunks(before: str, after: str) -> list[_Hunk]:
    if before == after:
        return []
    old, new = before.split("\n"), after.split("\n")
    shortest = min(len(old), len(new))
    head = next((at for at in range(shortest) if old[at] != new[at]), shortest)
    tail = next((at for at in range(shortest - head) if old[-1 - at] != new[-1 - at]), shortest - head)
    old, new = old[head : len(old) - tail], new[head : len(new) - tail]
    if len(old) + len(new) > _MOST_LINES_COMPARED:
        return [(head, head + len(old), new)]
    changes = SequenceMatcher(None, old, new).get_opcodes()
    return [(head + first, head + last, new[start:end]) for tag, first, last, start, end in changes if tag != "equal"]
