"""Which lines of the source a comparison has run, and the constants in the functions that it entered."""

from collections.abc import Mapping
from itertools import groupby
from typing import Any


class Coverage:
    def __init__(self) -> None:
        self.numbers: list[int] = []
        self.texts: list[str] = []
        self._lines: dict[str, set[tuple[str, int]]] = {}  # of the functions that each API entered
        self._run: set[tuple[str, int]] = set()

    def add(self, api: str, news: Mapping[str, Any]) -> bool:
        """Whether the call took a way that was new."""
        for file, lines, constants in news.get("functions", ()):
            self._lines.setdefault(api, set()).update((file, line) for line in lines)
            self.numbers += [it for it in constants if isinstance(it, int) and it not in self.numbers]
            self.texts += [it for it in constants if isinstance(it, str) and it not in self.texts]
        self._run.update((file, line) for file, line in news.get("lines", ()))
        return bool(news.get("lines"))

    def unrun(self, api: str) -> tuple[str, ...]:
        """Such as `tree.py:12-15`."""
        found = []
        places = enumerate(sorted(self._lines.get(api, set()) - self._run))
        for (file, _), run in groupby(places, lambda pair: (pair[1][0], pair[1][1] - pair[0])):
            first, *rest = (line for _, (_, line) in run)
            found.append(f"{file}:{first}-{rest[-1]}" if rest else f"{file}:{first}")
        return tuple(found)
