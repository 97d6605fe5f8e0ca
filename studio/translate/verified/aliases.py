"""Dafny's arrays are drafted as values, which is right only while no changed array has a second name."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from studio.translate.refusal import RefusalError


class Aliases:
    def __init__(self) -> None:
        self._shared: set[str] = set()
        self._changes: list[str] = []

    def note_copy(self, target: str, sources: Iterable[str]) -> None:
        if others := set(sources) - {target}:
            self._shared |= {target, *others}

    def note_change(self, name: str) -> None:
        self._changes.append(name)
        self._require_unshared([name])

    @contextmanager
    def loop(self) -> Iterator[None]:
        """A copy late in one round comes before the changes of the next."""
        start = len(self._changes)
        yield
        self._require_unshared(self._changes[start:])

    def _require_unshared(self, names: Iterable[str]) -> None:
        if shared := sorted(self._shared.intersection(names)):
            raise RefusalError(f"the array `{shared[0]}` is changed while another variable may hold it too")
