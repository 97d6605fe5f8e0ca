"""Lean copies where Python shares. The two differ only if an object is changed by one name and then read by another."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass

from studio.translate.python.types import Ty, held_by, is_mutable, widened

# Objects of this type in a value may be reachable from this variable too. With no variable, twice from the value.
Shares = frozenset[tuple[str, Ty]]
TWICE = ""


def objects_in(type_: Ty) -> set[Ty]:
    return {object_kind(part) for part in held_by(type_) if is_mutable(part)}


def object_kind(type_: Ty) -> Ty:
    return widened(type_) if type_.kind == "record" else Ty(type_.kind, tuple(map(object_kind, widened(type_).items)))


def kept_in(shares: Shares, type_: Ty, *, is_new: bool = False) -> Shares:
    """Those that a value of this type can hold. A new container shares only what is in it."""
    inner = (*type_.items, *type_.fields.values())
    held = {kind for part in inner for kind in objects_in(part)} if is_new else objects_in(type_)
    return frozenset(share for share in shares if share[1] in held)


@dataclass(frozen=True)
class Sharing:
    links: frozenset[tuple[str, str, Ty]] = frozenset()
    stale: frozenset[str] = frozenset()  # variables whose Lean copy has missed a change

    def of(self, variable: str, type_: Ty) -> Shares:
        linked = {(TWICE if other == variable else other, kind) for one, other, kind in self.links if one == variable}
        return frozenset({(variable, kind) for kind in objects_in(type_)} | linked)

    def holding(self, variable: str, shares: Shares) -> Sharing:
        pairs = {(variable, other or variable, kind) for other, kind in shares}
        return Sharing(self.links | pairs | {(other, one, kind) for one, other, kind in pairs}, self.stale)

    def rebinding(self, variable: str, shares: Shares) -> Sharing:
        rest = Sharing(frozenset(link for link in self.links if variable not in link[:2]), self.stale - {variable})
        return rest.holding(variable, frozenset(share for share in shares if share[0] != variable))

    def changing(self, variable: str, changed: Ty) -> Sharing:
        others = {other for one, other, kind in self.links if one == variable and kind == object_kind(changed)}
        return Sharing(self.links, self.stale | others)

    def outdating(self, shares: Shares, changed: Ty) -> Sharing:
        """An object that is in no variable has changed."""
        return Sharing(self.links, self.stale | {key for key, kind in shares if key and kind == object_kind(changed)})

    def with_stale(self, variables: Iterable[str]) -> Sharing:
        return Sharing(self.links, self.stale.union(variables))

    def merged(self, other: Sharing) -> Sharing:
        return Sharing(self.links | other.links, self.stale | other.stale)
