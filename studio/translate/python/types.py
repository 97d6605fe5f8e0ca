"""The types of Python's values, as far as a draft can follow them."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import reduce

from studio.translate import ir
from studio.translate.refusal import RefusalError


@dataclass(frozen=True)
class Ty:
    kind: str
    items: tuple[Ty, ...] = ()
    flavour: str = ""  # which class a list or dict is; for a record, the key of its class
    fields: tuple[str, ...] = ()
    lean_name: str = ""

    @property
    def item(self) -> Ty:
        return self.items[0]

    def __str__(self) -> str:
        inner = ", ".join(map(str, self.items))
        if self.kind == "optional":
            return f"{inner} | None"
        if self.kind == "record":
            return self.flavour.rpartition(":")[2]
        if self.flavour in ("bytes", "bytearray"):
            return self.flavour
        name = {"none": "None", "char": "str", "byte": "int"}.get(self.kind, self.flavour or self.kind)
        return f"{name}[{inner}{', ...' if self.flavour == 'tuple' else ''}]" if self.items else name


UNKNOWN, INT, BOOL, STR, NONE = map(Ty, ("?", "int", "bool", "str", "none"))
CHAR, BYTE = Ty("char"), Ty("byte")  # a `str` of one character, and an `int` out of `bytes`
BYTES = Ty("list", (BYTE,), "bytes")
ITERATOR, UNORDERED = "Iterator", "unordered"  # a list that can be read once, and one in the order of a set
_WIDER = {"char": STR, "byte": INT, "bool": INT}
_SIMPLE = {"int": ir.INT, "?": ir.INT, "bool": ir.BOOL, "str": ir.STRING, "char": ir.CHAR, "none": ir.UNIT}


def list_of(item: Ty, flavour: str = "") -> Ty:
    return Ty("list", (item,), flavour)


def tuple_of(items: Iterable[Ty]) -> Ty:
    parts = tuple(items)
    return Ty("tuple", parts) if len(parts) > 1 else list_of(joined(parts), "tuple")


def optional(inner: Ty) -> Ty:
    return inner if inner.kind in ("optional", "none") else Ty("optional", (inner,))


def join(first: Ty, second: Ty) -> Ty:
    """The narrowest type that holds both."""
    if first == second or UNKNOWN in (first, second):
        return second if first == UNKNOWN else first
    kinds = {first.kind, second.kind}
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
        return Ty(first.kind, tuple(map(join, first.items, second.items)), flavour)
    raise RefusalError(f"one value would have to be both `{first}` and `{second}`")


def joined(types: Iterable[Ty]) -> Ty:
    return reduce(join, types, UNKNOWN)


def fits(narrow: Ty, wide: Ty) -> bool:
    try:
        return lean_type(join(wide, narrow)) == lean_type(wide)
    except RefusalError:
        return False


def parts_of(type_: Ty) -> Iterator[Ty]:
    yield type_
    for item in type_.items:
        yield from parts_of(item)


def is_known(type_: Ty) -> bool:
    return UNKNOWN not in parts_of(type_)


def widened(type_: Ty, unknown: Ty = UNKNOWN) -> Ty:
    """As Python would name it."""
    if type_.kind == "record" or type_.flavour in ("bytes", "bytearray"):
        return type_
    simple = {CHAR: STR, BYTE: INT, UNKNOWN: unknown}
    return simple.get(type_) or replace(type_, items=tuple(widened(item, unknown) for item in type_.items))


def is_mutable(type_: Ty) -> bool:
    return type_.kind in ("list", "set", "dict", "record") and type_.flavour not in ("tuple", "bytes")


def lean_type(type_: Ty) -> ir.LeanType:
    inner = [lean_type(item) for item in type_.items]
    match type_.kind:
        case "list" | "set" | "dict":
            return ir.list_of(ir.product(inner))
        case "tuple":
            return ir.product(inner)
        case "optional":
            return ir.LeanType("Option", tuple(inner))
        case "record":
            return ir.LeanType(type_.lean_name)
    return _SIMPLE.get(type_.kind, ir.LeanType("UInt8"))
