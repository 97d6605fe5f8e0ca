"""Choose the types of what a container holds, where its objects show several."""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any

from studio.translate.python import types as t
from studio.translate.python.inside.wire import Instance, Reference
from studio.translate.python.types import Ty
from studio.translate.refusal import RefusalError

Typing = tuple[tuple[str, Ty], ...]  # of the fields that are collections or functions
_MIXED = Ty("mixed")
_COSTS = {"int": 0, "str": 1, "mixed": 100}


def typing_of(instance: Instance, type_of: Callable[[Any], Ty]) -> Typing:
    def own(value: Any) -> Ty:
        try:
            return t.widened(type_of(value))
        except RefusalError:
            return _MIXED

    return tuple(
        (name, Ty("static", flavour=repr(value)) if isinstance(value, Reference) else own(value))
        for name, value in instance.fields
        if isinstance(value, list | dict | set | Reference)
    )


def agree(usual: Typing, own: Typing) -> bool:
    types, functions = dict(usual), [{pair for pair in it if pair[1].kind == "static"} for it in (usual, own)]
    is_fitting = all(types.get(name, _MIXED) == _MIXED or t.fits(type_, types[name]) for name, type_ in own)
    return not usual or (is_fitting and functions[0] == functions[1])


def plainest(typings: Sequence[Typing]) -> Typing:
    """Numbers before strings, and those before the rest; and then the most common."""
    counts = Counter(typing for typing in typings if all(t.is_known(type_) for _, type_ in typing))
    return min((typing for typing, _ in counts.most_common()), key=_cost, default=())


def _cost(typing: Typing) -> int:
    return sum(_COSTS.get(part.kind, 2) for _, type_ in typing for part in t.parts_of(type_))
