"""Where two pieces of Lean differ, and where a line has gone."""

import re
from difflib import SequenceMatcher

Spans = list[tuple[int, int]]
_WORD = re.compile(r"\w+|\S")
_MOST_WORDS = 2000


def differing_spans(first: str, second: str) -> tuple[Spans, Spans]:
    """The stretches of each that the other lacks. Spacing does not count."""
    words = [list(_WORD.finditer(text))[:_MOST_WORDS] for text in (first, second)]
    matcher = SequenceMatcher(None, [it[0] for it in words[0]], [it[0] for it in words[1]], autojunk=False)
    spans: tuple[Spans, Spans] = ([], [])
    for tag, *ends in matcher.get_opcodes():
        for side, (start, stop) in enumerate((ends[:2], ends[2:])):
            if tag != "equal" and start < stop:
                spans[side].append((words[side][start].start(), words[side][stop - 1].end()))
    return spans


def line_after_change(old: str, new: str, line: int) -> int | None:
    """Where a line, counted from 1, stands in the new text. None if it was changed."""
    blocks = SequenceMatcher(None, old.split("\n"), new.split("\n")).get_matching_blocks()
    return next((line + moved - start for start, moved, size in blocks if start < line <= start + size), None)
