"""Lean copies where Python shares. The two differ only if an object is changed by one name and then read by another."""

from __future__ import annotations

from dataclasses import dataclass

from studio.translate.python.types import Ty, is_mutable, parts_of, widened

# Objects of this type in a value may be reachable from this variable too. With no variable, twice from the value.
Shares = frozenset[tuple[str, Ty]]
TWICE = ""


def objects_in(type_: Ty) -> set[Ty]:
    return {_plain(part) for part in parts_of(type_) if is_mutable(part)}


def _plain(type_: Ty) -> Ty:
    return widened(type_) if type_.kind == "record" else Ty(type_.kind, tuple(map(_plain, widened(type_).items)))


def kept_in(shares: Shares, type_: Ty, *, is_new: bool = False) -> Shares:
    """Those that a value of this type can hold. A new container shares only what is in it."""
    held = objects_in(type_) - ({_plain(type_)} if is_new else set())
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
        others = {other for one, other, kind in self.links if one == variable and kind == _plain(changed)}
        return Sharing(self.links, self.stale | others)

    def outdating(self, shares: Shares, changed: Ty) -> Sharing:
        """An object that is in no variable has changed."""
        return Sharing(self.links, self.stale | {key for key, kind in shares if key and kind == _plain(changed)})

    def merged(self, other: Sharing) -> Sharing:
        return Sharing(self.links | other.links, self.stale | other.stale)
