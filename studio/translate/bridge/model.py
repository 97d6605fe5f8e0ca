"""The APIs of a model, with the shapes of what they take and give."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from studio.lean.protocol import FunctionShapes, SequenceReply
from studio.translate.python.shapes import Shapes


@dataclass(frozen=True)
class ModelApi:
    name: str
    lean: str  # with its namespace
    shapes: FunctionShapes


class Model:
    def __init__(self, names: Mapping[str, str], reply: SequenceReply) -> None:
        self.apis = [ModelApi(*pair, shapes) for pair, shapes in zip(names.items(), reply.functions, strict=True)]
        self.states = dict(reply.states)
        self.shapes = Shapes(reply.shapes, (), 0)

    @cached_property
    def table(self) -> list[dict[str, Any]]:
        """The worker's, with the kinds that have a Python form of their own told apart."""
        return [entry | {"kind": self._kind(shape)} for shape, entry in enumerate(self.shapes.table)]

    def _kind(self, shape: int) -> str:
        if shape in self.states:
            return "state"
        kind = self.shapes.kind(shape)
        head = self.shapes.table[shape]["constructors"][0]["template"].partition(" ")[0] if kind == "record" else ""
        return "map" if head.endswith("Map.ofList") else "set" if head.endswith("Set.ofList") else kind

    def kind(self, shape: int) -> str:
        return str(self.table[shape]["kind"])

    def within(self, shapes: Sequence[int]) -> set[int]:
        """These, and all the shapes that their values may hold."""
        return set().union(*(self._closures[shape] for shape in shapes))

    @cached_property
    def _closures(self) -> list[set[int]]:
        return [self._closure(shape) for shape in range(len(self.table))]

    def _closure(self, start: int) -> set[int]:
        found = [start]
        for shape in found:
            entry = {} if shape in self.states else self.table[shape]
            inner = [field for constructor in entry.get("constructors", ()) for field in constructor["fields"]]
            found += {*inner, *([entry["item"]] if "item" in entry else [])} - {*found}
        return set(found)

    def states_in(self, shapes: Sequence[int]) -> set[int]:
        return self.within(shapes) & self.states.keys()

    def shows_something(self, api: ModelApi) -> bool:
        """Whether its result has more to it than states."""
        return any(self.kind(shape) not in ("state", "pair", "none") for shape in self.within([api.shapes.result]))

    def parts(self, value: Any, shape: int) -> list[tuple[Any, int]]:
        entry = self.table[shape]
        if value is None or shape in self.states:
            return []
        if entry["kind"] == "list":
            return [(item, entry["item"]) for item in value]
        if "constructors" not in entry:
            return []
        return list(zip(value["fields"], entry["constructors"][value["constructor"]]["fields"], strict=True))

    def with_parts(self, value: Any, parts: list[Any]) -> Any:
        return value if not parts else parts if isinstance(value, list) else value | {"fields": parts}

    def walk(self, value: Any, shape: int) -> Iterator[tuple[Any, int]]:
        yield value, shape
        for part in self.parts(value, shape):
            yield from self.walk(*part)

    def canonical(self, value: Any, shape: int) -> Any:
        """The items of a hash map or a set come in no fixed order."""
        parts = [self.canonical(*part) for part in self.parts(value, shape)]
        if self.kind(shape) in ("map", "set") and parts:
            return [sorted(parts[0], key=repr)]
        return [value["constructor"], *parts] if isinstance(value, dict) else parts or value
