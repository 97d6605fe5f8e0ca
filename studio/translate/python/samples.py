"""A few small, seeded values of a type, with which to try a function."""

from collections.abc import Callable, Sequence
from random import Random
from typing import Any

from studio.translate.python.inputs import CONTAINERS, mapping
from studio.translate.python.inside.wire import Instance
from studio.translate.python.types import Ty

Objects = Callable[[Ty], Sequence[Instance]]
_WORDS = ("a", "b", "ab", "abc", "ba", "", "a b", "12", "A/b")


class NoSampleError(Exception):
    """No object of the class has been made."""


def sample(type_: Ty, random: Random, objects: Objects) -> Any:
    def some(count: int) -> list[Any]:
        return [sample(type_.item, random, objects) for _ in range(count)]

    size = random.choice((0, 1, 2, 3, 3, 3, 4))
    match type_.kind:
        case "int" | "?" | "byte":
            return random.choice((0, 1, 1, 2, 2, 3, 3, 4, 5, 7))
        case "bool":
            return random.random() < 0.5
        case "str" | "char":
            return random.choice(_WORDS if type_.kind == "str" else "abc")
        case "optional":
            is_missing = type_.item.kind == "record" and not objects(type_.item)
            return None if is_missing or random.random() < 0.3 else some(1)[0]
        case "tuple":
            return tuple(sample(item, random, objects) for item in type_.items)
        case "list" if type_.item.kind == "list" and type_.item.item.kind == "int":
            return [[random.randrange(size) for _ in range(size)] for _ in range(size)]
        case "list":
            return CONTAINERS.get(type_.flavour, list)(some(size))
        case "set":
            return set(some(size))
        case "dict":
            return mapping(type_, [(key, sample(type_.items[1], random, objects)) for key in some(size)])
        case "record":
            if not (made := objects(type_)):
                raise NoSampleError
            return random.choice(made)
    return None
