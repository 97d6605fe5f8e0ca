"""Join the curator's unsaved changes to a file with those that another program saved, losing neither."""

import json
from contextlib import suppress
from typing import Any

from studio.editing.merging import changes_touch, merged_json, merged_text
from studio.task.document import Document
from studio.task.json_text import dump
from studio.task.manifest import MANIFEST


def joined(
    path: str, base: Document | None, mine: Document | None, theirs: Document | None, *, only_if_apart: bool = False
) -> Document | None:
    """None if one side would have to give way, or, with `only_if_apart`, if both wrote at one place."""
    if base is None or mine is None or theirs is None:
        return None
    texts = (base.text, mine.text, theirs.text)
    if changes_touch(*texts):
        if path == MANIFEST:
            manifest = _joined_manifest(*texts)
            return theirs.with_text(manifest) if manifest else None
        if only_if_apart or path.endswith(".json"):
            return None
    text, has_left_out = merged_text(*texts)
    return None if has_left_out else theirs.with_text(text)


def _joined_manifest(*texts: str) -> str | None:
    """Two new specs are written at one place, and their order does not matter."""
    with suppress(ValueError, LookupError, TypeError):
        base, mine, theirs = map(json.loads, texts)
        merged = merged_json(base, mine, theirs)
        # Each order favours its first side, so the two differ where one had to give way.
        if _unordered(merged) == _unordered(merged_json(base, theirs, mine)):
            return dump(merged)
    return None


def _unordered(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _unordered(value[key]) for key in sorted(value)}
    return sorted(map(_unordered, value), key=repr) if isinstance(value, list) else value
