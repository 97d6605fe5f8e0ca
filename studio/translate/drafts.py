"""The state of one round of drafting: what the curator wants, what is done, and what was refused."""

from collections.abc import Callable, Hashable
from typing import Any, TypeVar

from studio.sources.declarations import Declaration
from studio.task.links import Link, Links, Role
from studio.translate.bench import Bench
from studio.translate.catalogue import Catalogue
from studio.translate.refusal import MissingNeedError, RefusalError

T = TypeVar("T")


class Drafts:
    def __init__(self, catalogue: Catalogue, links: Links, bench: Bench) -> None:
        self.catalogue, self.bench = catalogue, bench
        self.corrections = {each.key: each.types for each in links.items if each.types}
        self.refusals: dict[Declaration, RefusalError] = {}
        self.notes: dict[Declaration, dict[str, Any]] = {}  # fields of its link
        self.guards: dict[str, list[str]] = {}  # by API
        self._chosen = {each.key: each for each in links.items if each.is_chosen}
        self._done: dict[Declaration, Any] = {}
        self._failed: dict[tuple[Declaration, Hashable], RefusalError] = {}
        self._open: list[Declaration] = []

    def link_of(self, item: Declaration) -> Link | None:
        return self._chosen.get(self.catalogue.keys[item])

    def role_of(self, item: Declaration, otherwise: Role = Role.HELPER) -> Role:
        link = self.link_of(item)
        return link.role if link and link.is_wanted else otherwise

    def note(self, item: Declaration, **fields: Any) -> None:
        self.notes.setdefault(item, {}).update(fields)

    def once(self, item: Declaration, draft: Callable[[], T], attempt: Hashable = None) -> T:
        """A refused item is tried again only under another `attempt`."""
        self.bench.job.check_cancelled()
        if item not in self._done and (item, attempt) not in self._failed:
            if item in self._open:
                raise RefusalError(f"it and `{item.name}` call each other")
            self._open.append(item)
            try:
                if (link := self.link_of(item)) and link.role is Role.DROPPED:
                    raise RefusalError("the curator dropped it")
                self._done[item] = draft()
                self.refusals.pop(item, None)
            except (RefusalError, RecursionError) as error:
                refusal = error if isinstance(error, RefusalError) else RefusalError("it is nested too deeply")
                self._failed[item, attempt] = self.refusals[item] = refusal.at(item.line)
            finally:
                self._open.pop()
        if item in self._done:
            result: T = self._done[item]
            return result
        raise MissingNeedError(item.name, self._failed[item, attempt])
