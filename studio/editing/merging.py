"""Join two sets of changes to one text: the curator's, and a new draft or what another program wrote."""

from collections.abc import Sequence
from difflib import SequenceMatcher
from typing import Any, NamedTuple

from studio.task.document import split_lines


class _Hunk(NamedTuple):
    start: int
    end: int
    lines: Sequence[str]


def _hunks(old: Sequence[str], new: Sequence[str]) -> list[_Hunk]:
    steps = SequenceMatcher(None, old, new, autojunk=len(old) > 2000).get_opcodes()
    return [_Hunk(start, end, new[first:last]) for tag, start, end, first, last in steps if tag != "equal"]


def merged_text(base: str, edited: str, drafted: str) -> tuple[str, bool]:
    """Where both changed a line, the edited one stays. Also says whether some of the draft was left out for that."""
    if base in (edited, drafted) or edited == drafted:
        return drafted if base == edited else edited, False
    old = split_lines(base)
    own, new = _hunks(old, split_lines(edited)), _hunks(old, split_lines(drafted))
    new = [line for line in new if line not in own]
    # Two insertions at one place are both kept.
    free = [line for line in new if not any(other.start < line.end and line.start < other.end for other in own)]
    lines, at = list[str](), 0
    for hunk in sorted([*free, *own], key=lambda splice: (splice.start, splice.end)):
        lines += [*old[at : hunk.start], *hunk.lines]
        at = hunk.end
    return "".join([*lines, *old[at:]]), len(free) < len(new)


def changes_touch(base: str, first: str, second: str) -> bool:
    """Whether two versions differ at or beside the same lines, so that joining them takes a decision."""
    ones, others = (_hunks(split_lines(base), split_lines(text)) for text in (first, second))
    return any(one.start <= it.end and it.start <= one.end for one in ones for it in others if one != it)


def merged_json(base: Any, edited: Any, drafted: Any) -> Any:
    """Lists are merged by their entries' names."""
    if all(isinstance(text, list) for text in (base, edited, drafted)):
        named = (
            {entry["name"] if isinstance(entry, dict) else entry: entry for entry in entries}
            for entries in (base, edited, drafted)
        )
        return list(merged_json(*named).values())
    if all(isinstance(text, dict) for text in (base, edited, drafted)):
        kept = {key: value for key, value in edited.items() if key in drafted or key not in base or value != base[key]}
        added = {key: value for key, value in drafted.items() if key not in base and key not in edited}
        return {
            key: merged_json(base[key], value, drafted[key]) if key in base and key in drafted else value
            for key, value in kept.items()
        } | added
    return drafted if edited == base else edited
