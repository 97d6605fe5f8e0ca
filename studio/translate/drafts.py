"""The state of one round of drafting: what the curator wants, what is done, and what was refused."""

import logging
from collections.abc import Callable, Hashable
from typing import Any, TypeVar

from studio.sources.declarations import SourceItem
from studio.task.links import Link, Links, Role
from studio.translate.catalogue import Catalogue
from studio.translate.compiler import DraftCompiler
from studio.translate.cycles import reached
from studio.translate.refusal import MissingNeedError, RefusalError

T = TypeVar("T")
_Key = tuple[SourceItem, Hashable]
_FAULTS = (AssertionError, AttributeError, LookupError, StopIteration, TypeError, ValueError)
_log = logging.getLogger(__name__)


def _as_refusal(error: BaseException, item: SourceItem) -> RefusalError:
    """A fault of the drafter's costs one item, and not the whole import."""
    if isinstance(error, RefusalError):
        return error
    if isinstance(error, RecursionError):
        return RefusalError("it is nested too deeply")
    _log.warning("A bug in the studio stopped the draft of %s", item.name, exc_info=error)
    return RefusalError(f"a bug in the studio stopped its draft ({type(error).__name__})")


class Drafts:
    def __init__(self, catalogue: Catalogue, links: Links, compiler: DraftCompiler) -> None:
        self.catalogue, self.compiler = catalogue, compiler
        self.corrections = {link.key: link.types for link in links.items if link.types}
        self.refusals: dict[SourceItem, RefusalError] = {}
        self.notes: dict[SourceItem, dict[str, Any]] = {}  # fields of its link
        self.guards: dict[str, list[str]] = {}  # by API
        self.kept: set[str] = set()  # units that belong in the task though nothing uses them
        self.skeletons: dict[str, RefusalError] = {}  # why each of these units has no body
        self._chosen = {link.key: link for link in links.items if link.is_chosen}
        self._done: dict[_Key, Any] = {}
        self._failed: dict[tuple[_Key, Hashable], RefusalError] = {}
        self._open: list[_Key] = []

    def link_of(self, item: SourceItem) -> Link | None:
        return self._chosen.get(self.catalogue.keys[item])

    def role_of(self, item: SourceItem, otherwise: Role = Role.HELPER) -> Role:
        link = self.link_of(item)
        return link.role if link and link.is_wanted else otherwise

    def note(self, item: SourceItem, **fields: Any) -> None:
        self.notes.setdefault(item, {}).update(fields)

    def note_skeleton(self, item: SourceItem, obstacle: RefusalError) -> None:
        self.note(item, is_skeleton=True, refusal=str(obstacle.at(item.line)))

    def note_waits(self, item: SourceItem) -> None:
        """Notes which of `skeletons` the item's draft is, or rests on."""
        units, own = self.compiler.units, self.compiler.unit_of(item)
        needs = reached(own.name, lambda name: units[name].needs) if own else []
        sources = {units[name].source: self.skeletons[name] for name in needs if name in self.skeletons}
        for source, obstacle in sources.items():
            self.note_skeleton(source, obstacle)
        if keys := tuple(self.catalogue.keys[source] for source in sources if source != item):
            self.note(item, waits_for=keys)

    def is_open(self, item: SourceItem) -> bool:
        return any(key[0] == item for key in self._open)

    def once(self, item: SourceItem, draft: Callable[[], T], attempt: Hashable = None, variant: Hashable = None) -> T:
        """A refused item is tried again only under another `attempt`. Each `variant` is drafted on its own."""
        self.compiler.job.check_cancelled()
        key = (item, variant)
        if key not in self._done and (key, attempt) not in self._failed:
            if key in self._open:
                raise RefusalError(f"it and `{item.name}` are defined by each other")
            self._open.append(key)
            try:
                if (link := self.link_of(item)) and link.role is Role.DROPPED:
                    raise RefusalError("the curator dropped it")
                self._done[key] = draft()
                if variant is None:
                    self.refusals.pop(item, None)
            except (RefusalError, RecursionError, *_FAULTS) as error:
                refusal = _as_refusal(error, item)
                self._failed[key, attempt] = refusal.at(item.line)
                if variant is None:
                    self.refusals[item] = refusal
            finally:
                self._open.pop()
        if key in self._done:
            result: T = self._done[key]
            return result
        raise MissingNeedError(item.name, self._failed[key, attempt])
