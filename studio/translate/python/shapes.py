"""Values between Python and a Lean function whose types are known by their shapes."""

import re
from collections import Counter, deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from studio.task.source_text import unused_name
from studio.translate.python import types as t
from studio.translate.python.inside.forms import plain
from studio.translate.python.inside.wire import Instance
from studio.translate.python.interpreter import CallOutcome
from studio.translate.python.types import Ty
from studio.translate.quoting import quoted


class MisfitError(Exception):
    """The value is not one of the Lean type."""


class _AnyOrder(list[Any]):
    def __eq__(self, other: object) -> bool:
        return isinstance(other, list) and Counter(map(repr, self)) == Counter(map(repr, other))


def _node(constructor: int, *fields: Any) -> dict[str, Any]:
    return {"constructor": constructor, "fields": list(fields)}


@dataclass(frozen=True)
class Shapes:
    table: Sequence[dict[str, Any]]
    parameters: Sequence[int]
    result: int

    def kind(self, shape: int) -> str:
        if self.table[shape]["kind"] != "data":
            return "list" if self.table[shape]["kind"] == "array" else str(self.table[shape]["kind"])
        constructors = self.table[shape]["constructors"]
        heads = [constructor["template"].partition(" §")[0].rpartition(".")[2] for constructor in constructors]
        known = {"false true": "bool", "none some": "optional", "error ok": "except", "()": "none", "(§,": "pair"}
        return known.get(" ".join(heads), "record" if len(heads) == 1 else "choice")

    def fields(self, shape: int, constructor: int = -1) -> list[int]:
        return list(self.table[shape]["constructors"][constructor]["fields"])

    def parts(self, shape: int, count: int | None = None) -> list[int]:
        """Of a product, as far as `count` parts go."""
        if self.kind(shape) != "pair" or count == 1:
            return [shape]
        first, rest = self.fields(shape)
        return [first, *self.parts(rest, count and count - 1)]

    def python_type(self, shape: int, hint: Ty, depth: int = 0) -> Ty:
        """The type of the Python values that stand for a shape's. `hint` is what the source takes."""
        kind, entry = self.kind(shape), self.table[shape]
        if depth > 10:
            raise MisfitError

        def inner(shapes: Sequence[int], hints: Sequence[Ty]) -> tuple[Ty, ...]:
            padded = hints if len(hints) == len(shapes) else [hints[0] if len(hints) == 1 else t.UNKNOWN] * len(shapes)
            return tuple(self.python_type(part, its, depth + 1) for part, its in zip(shapes, padded, strict=True))

        if kind != "optional" and hint.kind == "optional":
            hint = hint.item
        match kind:
            case "number":
                return t.BYTE if (entry.get("low"), entry.get("high")) == (0, 255) else t.INT
            case "char" | "string" | "bool" | "none":
                return {"char": t.CHAR, "string": t.STR, "bool": t.BOOL, "none": t.NONE}[kind]
            case "optional":
                return t.optional(inner(self.fields(shape), hint.items if hint.kind == kind else [hint])[0])
            case "pair":
                return t.tuple_of(
                    inner(self.parts(shape, len(hint.items) if hint.kind == "tuple" else None), hint.items)
                )
            case "list" if hint == t.STR and self.kind(entry["item"]) == "char":
                return t.STR
            case "list" if hint.kind == "dict" and self.kind(entry["item"]) == "pair":
                return Ty("dict", inner(self.fields(entry["item"]), hint.items), hint.flavour)
            case "list":
                items = inner([entry["item"]], hint.items)
                if hint == t.UNKNOWN and items == (t.BYTE,):
                    return t.BYTES
                if hint.kind == "set":
                    return Ty("set", items)
                return t.list_of(items[0], hint.flavour if hint.kind == "list" else "")
            case "record" if hint.kind == "record":
                return hint
        raise MisfitError

    def encode(self, value: Any, shape: int) -> Any:
        entry = self.table[shape]
        match self.kind(shape), value:
            case "number", int() if entry.get("low", value) <= value <= entry.get("high", value):
                return int(value)
            case "bool", bool():
                return _node(int(value))
            case "string" | "char" as kind, str() if not re.search("[\ud800-\udfff]", value) and (
                kind == "string" or len(value) == 1
            ):
                return value if kind == "string" else ord(value)
            case "none" | "optional", None:
                return _node(0)
            case "optional" | "except", _:
                return _node(1, self.encode(value, self.fields(shape)[0]))
            case "pair", tuple() | list() if len(value) > 1:
                first, rest = self.fields(shape)
                return _node(
                    0, self.encode(value[0], first), self.encode(value[1] if len(value) == 2 else value[1:], rest)
                )
            case "list", set() | frozenset():
                return _AnyOrder(self.encode(item, entry["item"]) for item in sorted(value, key=repr))
            case "list", dict() | list() | tuple() | deque() | bytes() | bytearray() | str():
                if not isinstance(value, str) or self.kind(entry["item"]) == "char":
                    return [
                        self.encode(item, entry["item"])
                        for item in (value.items() if isinstance(value, dict) else value)
                    ]
            case "pair", Instance(fields=fields):
                return self.encode(tuple(part for _, part in fields), shape)
            case "record", Instance():
                return _node(0, *map(self.encode, self._in_order(shape, value), self.fields(shape)))
        raise MisfitError

    def _in_order(self, shape: int, instance: Instance) -> list[Any]:
        """By name if that can be, and then the fields that Lean has no use for are left out."""
        labels, given = self.table[shape]["constructors"][0]["labels"], dict[str, Any]()
        for name, part in instance.fields:
            given[unused_name(plain(t.field_label(name)), given)] = part
        # Only a module's constant has the field that marks it.
        marks = {
            plain(it): False
            for it, its in zip(labels, self.fields(shape), strict=True)
            if it[:2] == "is" and self.kind(its) == "bool"
        }
        if all(plain(label) in given or plain(label) in marks for label in labels):
            return [(marks | given)[plain(label)] for label in labels]
        if len(given) != len(labels):
            raise MisfitError
        return list(given.values())

    def is_out_of_range(self, result: Any) -> bool:
        """Whether a draft says that it no longer follows Python."""
        return self._has_python_errors and result["constructor"] == 0 and "outOfRange" in self.text(result, self.result)

    def expectations(self, outcome: CallOutcome, changed: Sequence[int]) -> Iterator[Any]:
        """The Lean results that mean the same as a call that returned."""
        after = [outcome.after[at] for at in changed if at < len(outcome.after)]
        is_implied = bool(after) and (outcome.result is None or outcome.result in after)
        for parts in [[outcome.result, *after], *([after] if is_implied else [])]:
            try:
                yield self.encode(parts[0] if len(parts) == 1 else tuple(parts), self.result)
            except MisfitError:
                continue

    def agrees(self, outcome: CallOutcome, changed: Sequence[int], result: Any) -> bool:
        if not outcome.raised:
            return any(expected == result for expected in self.expectations(outcome, changed))
        if self.kind(self.result) not in ("except", "optional") or result["constructor"] != 0:
            return False
        # Where the error is not a `Py.Error`, any will do.
        error = self.text(result, self.result)
        name = "ValueError" if outcome.raised[0].startswith("Unicode") else outcome.raised[0]
        return not self._has_python_errors or bool(re.search(rf'[."]{re.escape(name)}\b', error, re.IGNORECASE))

    @property
    def _has_python_errors(self) -> bool:
        if self.kind(self.result) != "except":
            return False
        error = self.table[self.fields(self.result, 0)[0]]
        return any(constructor["template"].endswith(".outOfFuel") for constructor in error.get("constructors", ()))

    def text(self, value: Any, shape: int, special: Callable[[Any, int], str | None] = lambda *_: None) -> str:
        """As Lean would have it written, but for the parts that `special` has a text for."""
        entry = self.table[shape]
        if own := special(value, shape):
            return own
        if value is None:
            return "…"
        match entry["kind"]:
            case "char" | "string":
                return quoted(chr(value), "'") if entry["kind"] == "char" else quoted(value)
            case "list" | "array":
                items = ", ".join(self.text(item, entry["item"], special) for item in value)
                return f"#[{items}]" if entry["kind"] == "array" else f"[{items}]"
            case "data":
                constructor = entry["constructors"][value["constructor"]]
                done, *pieces = constructor["template"].split("§")
                for piece, field, its in zip(pieces, value["fields"], constructor["fields"], strict=True):
                    inner = self.text(field, its, special)
                    is_argument = done.endswith(" ") and not done.endswith((", ", ":= "))
                    is_tail = self.kind(shape) == self.kind(its) == "pair" and piece == ")" and inner[0] == "("
                    done += (as_argument(inner) if is_argument else inner[1:-1] if is_tail else inner) + piece
                return str(done)
        return str(value)


def as_argument(text: str) -> str:
    if text.startswith(("[", "#[", "(", "⟨", "{", '"', "'")) or not re.search(r"^-| ", text):
        return text
    return f"({text})"
