"""Follow links from when each `@overload` stub was an item, and the implementation had a key such as `name#3`."""

from copy import copy
from dataclasses import replace
from typing import Protocol, TypeVar

from studio.sources.declarations import SourceItem
from studio.task.links import Links


class _Keyed(Protocol):
    keys: dict[SourceItem, str]
    by_key: dict[str, SourceItem]


K = TypeVar("K", bound=_Keyed)


def keyed_as_stored(catalogue: K, links: Links) -> K:
    """The catalogue with each overloaded function under the key that its link has."""
    overloaded = {(item.file, item.name) for item in catalogue.keys if item.overloads}
    stored: dict[tuple[str, str], list[int]] = {}
    for link in links.items:
        if (link.file, link.name) in overloaded:
            stored.setdefault((link.file, link.name), []).append(_ordinal(link.key))
    changed = {}
    for (file, name), ordinals in stored.items():
        namesakes = [item for item in catalogue.keys if (item.file, item.name) == (file, name)]
        if max(ordinals) <= len(namesakes):
            continue
        last = 0
        for item in namesakes:
            first, last = last + 1, last + item.overloads + 1
            own = [number for number in ordinals if first <= number and (number <= last or item is namesakes[-1])]
            ordinal = max(own, default=last)
            changed[item] = f"{file}:{name}#{ordinal}" if ordinal > 1 else f"{file}:{name}"
    if not changed:
        return catalogue
    keyed = copy(catalogue)
    keyed.keys = catalogue.keys | changed
    keyed.by_key = {key: item for item, key in keyed.keys.items()}
    return keyed


def without_stubs(links: Links, catalogue: _Keyed) -> Links:
    """Leave out the links of stubs, for which their implementation's now stands."""
    overloaded = {(item.file, item.name) for item in catalogue.keys if item.overloads}
    kept = (link for link in links.items if link.key in catalogue.by_key or (link.file, link.name) not in overloaded)
    return replace(links, items=tuple(kept))


def _ordinal(key: str) -> int:
    number = key.rpartition(":")[2].partition("#")[2]
    return int(number) if number.isdecimal() else 1
