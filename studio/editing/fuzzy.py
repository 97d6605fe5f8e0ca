"""Rank names against a few typed letters."""

import re
from collections.abc import Callable, Iterable
from typing import TypeVar

T = TypeVar("T")


def best_first(typed: str, items: Iterable[T], title: Callable[[T], str]) -> list[T]:
    """Those that hold the letters in order: the whole name first, then its start, then whole words, then any."""
    wanted = typed.lower().strip()
    scattered = re.compile(
        "".join(f"[^{re.escape(letter)}]*+{re.escape(letter)}" for letter in wanted if letter != " ")
    )

    def rank(item: T) -> tuple[bool, bool, bool, bool, int]:
        name = title(item).lower()
        has_words = all(word in name for word in wanted.split())
        return name != wanted, not name.startswith(wanted), wanted not in name, not has_words, len(name)

    return sorted((item for item in items if scattered.match(title(item).lower())), key=rank) if wanted else list(items)
