"""The types of Python's values, as far as a draft can follow them."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import reduce

from studio.task.source_text import unused_name
from studio.translate import ir
from studio.translate.python.inside.wire import BASE
from studio.translate.python.meanings import Meaning, unmangled
from studio.translate.quoting import field_name
from studio.translate.refusal import RefusalError


class Layout:
    """The fields of a class. They start as its objects show them, and widen as drafts assign them."""

    def __init__(self, meaning: Meaning, placeholder: str, seed: Callable[[Layout], None]) -> None:
        self.meaning, self.placeholder, self._seed = meaning, placeholder, [seed]
        self.known: dict[str, Ty] = {}
        self.fixed: dict[str, Ty] = {}  # those that hold the same function or class in every object
        self.held_twice: set[Meaning] = set()  # the classes of objects that it may hold in two places at once
        self.left_out: dict[str, str] = {}  # each with why it has no type
        self.changes: list[tuple[str, Ty | None, Ty]] = []  # each widening: the field, and its old and new types
        self.is_frozen = False  # Lean has its structure
        self.is_plain = False  # two are equal if their fields are

    @property
    def fields(self) -> dict[str, Ty]:
        if self._seed:
            self._seed.pop()(self)
        return self.known

    @property
    def is_tuple(self) -> bool:
        return "tuple" in self.meaning.lineage

    def undo(self, kept: int) -> None:
        """All but the first few changes."""
        while len(self.changes) > kept:
            name, old, _ = self.changes.pop()
            self.known = {key: type_ for key, type_ in self.known.items() if key != name or old}
            self.known |= {name: old} if old else {}

    def label(self, name: str) -> str:
        """In Lean. The first of two that would be spelt alike has the plain one."""
        labels: list[str] = []
        for other in dict.fromkeys([*self.fields, name]):
            labels.append(unused_name(field_label(other), labels))
            if other == name:
                break
        return labels[-1]


def field_label(name: str) -> str:
    return "contents" if name == BASE else field_name(unmangled(name))


@dataclass(frozen=True)
class Ty:
    kind: str
    items: tuple[Ty, ...] = ()
    flavour: str = ""  # which class a list or dict is
    meaning: Meaning | None = None  # a record's class; or the one function, class or object that a `static` is
    is_lazy: bool = False  # an iterator that Python may never run as far as its error
    layout: Layout | None = field(default=None, compare=False)
    names: tuple[str, ...] = ()  # of a match: those of its pattern's groups

    @property
    def fields(self) -> dict[str, Ty]:
        return self.layout.fields if self.layout else {}

    @property
    def item(self) -> Ty:
        return self.items[0]

    def __str__(self) -> str:
        inner = ", ".join(map(str, self.items))
        if self.kind == "optional":
            return f"{inner} | None"
        if self.meaning:
            return "function" if self.meaning.kind == "function" else self.meaning.name
        if self.flavour == UNORDERED:
            return str(replace(self, flavour=""))
        if self.flavour in ("bytes", "bytearray"):
            return self.flavour
        name = {"any": "object", "none": "None", "char": "str", "byte": "int"}.get(self.kind, self.flavour or self.kind)
        return f"{name}[{inner}{', ...' if self.flavour == 'tuple' else ''}]" if self.items else name


UNKNOWN, INT, BOOL, STR, NONE = map(Ty, ("?", "int", "bool", "str", "none"))
CHAR, BYTE = Ty("char"), Ty("byte")  # a `str` of one character, and an `int` out of `bytes`
NEVER = Ty("never")  # of a call that always raises
TRUTH = Ty("truth")  # of `a and b` on values of two types: it may be tested, and nothing else
MIXED_TRUTH = "`and` or `or` gives values of two types, and the result is more than tested"
ANY = Ty("any")  # only a skeleton has it
BYTES = Ty("list", (BYTE,), "bytes")
ITERATOR, UNORDERED = "Iterator", "unordered"  # a list that can be read once, and one in the order of a set
_WIDER = {"char": STR, "byte": INT, "bool": INT}
_SIMPLE = {"int": ir.INT, "?": ir.INT, "bool": ir.BOOL, "str": ir.STRING, "char": ir.CHAR, "none": ir.UNIT}
_SIMPLE |= {"truth": ir.BOOL, "static": ir.UNIT, "never": ir.UNIT, "any": ir.LeanType("Py.Value")}


def list_of(item: Ty, flavour: str = "") -> Ty:
    return Ty("list", (item,), flavour)


def static(meaning: Meaning) -> Ty:
    return Ty("static", meaning=meaning)


def is_erased(type_: Ty) -> bool:
    """It has one value, so Lean need not be given it."""
    return type_.kind in ("none", "static")


def tuple_of(items: Iterable[Ty]) -> Ty:
    parts = tuple(items)
    return Ty("tuple", parts) if len(parts) > 1 else list_of(joined(parts), "tuple")


def optional(inner: Ty) -> Ty:
    return inner if inner.kind in ("optional", "none") else Ty("optional", (inner,))


def join(first: Ty, second: Ty) -> Ty:
    """The narrowest type that holds both."""
    if first == second or UNKNOWN in (first, second):
        return second if first == UNKNOWN else first
    if NEVER in (first, second):
        return second if first == NEVER else first
    kinds = {first.kind, second.kind}
    if kinds == {"truth", "bool"}:
        return TRUTH
    if "static" in kinds:
        raise RefusalError("which function, class or marker a value is depends on the input")
    if kinds & {"none", "optional"}:
        return optional(
            joined(side.item if side.kind == "optional" else side for side in (first, second) if side != NONE)
        )
    if not first.items and _WIDER.get(first.kind, first) == _WIDER.get(second.kind, second):
        return _WIDER.get(first.kind, first)
    if "tuple" in kinds and kinds <= {"tuple", "list"} and len(first.items) != len(second.items):
        return join(*(list_of(joined(side.items), side.flavour or "tuple") for side in (first, second)))
    flavours = {first.flavour, second.flavour}
    if len(kinds) == 1 and first.kind != "record" and (len(flavours) == 1 or not flavours & {"bytes", "bytearray"}):
        flavour = UNORDERED if UNORDERED in flavours else first.flavour if len(flavours) == 1 else ""
        return Ty(
            first.kind, tuple(map(join, first.items, second.items)), flavour, is_lazy=first.is_lazy or second.is_lazy
        )
    raise RefusalError(f"one value would have to be both `{first}` and `{second}`")


def joined(types: Iterable[Ty]) -> Ty:
    return reduce(join, types, UNKNOWN)


def common(types: Iterable[Ty]) -> Ty | None:
    try:
        return joined(types)
    except RefusalError:
        return None


def fits(narrow: Ty, wide: Ty) -> bool:
    try:
        return lean_type(join(wide, narrow)) == lean_type(wide) and (narrow == TRUTH) <= (wide == TRUTH)
    except RefusalError:
        return False


def accepts(wanted: Ty, given: Ty) -> bool:
    """Whether code that is drafted for the one does the same to the other."""
    special = {part.flavour for part in parts_of(given)} & {"defaultdict", "Counter", UNORDERED}
    is_same = special == {part.flavour for part in parts_of(wanted)} & {"defaultdict", "Counter", UNORDERED}
    return (
        is_same and wanted.is_lazy == given.is_lazy and fits(given, wanted) and is_erased(wanted) <= (given == wanted)
    )


def parts_of(type_: Ty) -> Iterator[Ty]:
    yield type_
    for item in type_.items:
        yield from parts_of(item)


def held_by(type_: Ty) -> list[Ty]:
    """Its parts, with those of the fields of the records among them."""
    found = list(dict.fromkeys(parts_of(type_)))
    for part in found:
        found += dict.fromkeys(it for own in part.fields.values() for it in parts_of(own) if it not in found)
    return found


def left_out_of(type_: Ty) -> list[str]:
    """Why some fields of the records in it have no type."""
    return [cause for part in held_by(type_) if part.layout for cause in part.layout.left_out.values()]


def has_plain_equality(type_: Ty) -> bool:
    return all(part.layout is None or part.layout.is_plain for part in held_by(type_))


def is_known(type_: Ty) -> bool:
    return UNKNOWN not in parts_of(type_)


def widened(type_: Ty, unknown: Ty = UNKNOWN) -> Ty:
    """As Python would name it."""
    if type_.kind == "record" or type_.flavour in ("bytes", "bytearray"):
        return type_
    simple = {CHAR: STR, BYTE: INT, UNKNOWN: unknown}
    return simple.get(type_) or replace(type_, items=tuple(widened(item, unknown) for item in type_.items))


def is_mutable(type_: Ty) -> bool:
    if type_.layout:
        return not type_.layout.is_tuple
    return type_.kind in ("list", "set", "dict") and type_.flavour not in ("tuple", "bytes")


def lean_type(type_: Ty) -> ir.LeanType:
    inner = [lean_type(item) for item in type_.items]
    match type_.kind:
        case "list" | "set" | "dict":
            return ir.list_of(ir.product(inner))
        case "tuple":
            return ir.product(inner)
        case "optional":
            return ir.LeanType("Option", tuple(inner))
        case "record" if type_.layout:
            return ir.LeanType(type_.layout.placeholder)
    return _SIMPLE.get(type_.kind, ir.LeanType("UInt8"))
