"""The types of Dafny and Verus, and their inference."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from studio.translate import ir
from studio.translate.quoting import lean_word
from studio.translate.refusal import RefusalError
from studio.translate.verified.syntax import Symbol


class UnresolvedError(RefusalError):
    """A later pass may know the type."""

    def __init__(self) -> None:
        super().__init__("a type cannot be inferred")


@dataclass(eq=False)
class Data:
    item: Symbol | None
    name: str
    variables: list[str]
    constructors: dict[str, dict[str, Sort]] = field(default_factory=dict)
    has_equality: bool = True

    @property
    def is_structure(self) -> bool:
        return len(self.constructors) == 1 and self.item is not None


@dataclass(eq=False)
class Subset:
    item: Symbol | None
    variables: list[str]
    base: Sort
    is_new: bool
    predicate: str = ""
    limits: tuple[int, int] | None = None  # in place of a predicate


@dataclass(eq=False)
class Cell:
    """What is known of a type that the source leaves out."""

    bound: Sort | None = None
    hint: Sort | None = None  # to be taken if nothing else is learnt


@dataclass(frozen=True)
class Sort:
    name: str
    args: tuple[Sort, ...] = ()
    of: Data | Subset | Cell | None = None
    is_array: bool = False  # a `seq` that Dafny has on the heap

    def __str__(self) -> str:
        known = resolved(self)
        return known.name + (f"<{', '.join(map(str, known.args))}>" if known.args else "")


INT, NAT, BOOL, CHAR, LITERAL = map(Sort, ("int", "nat", "bool", "char", "literal"))
UNIT = Sort("tuple")
OPTION = Data(None, "Option", ["T"], {"None": {}, "Some": {"0": Sort("'T")}})
RESULT = Data(None, "Source.Result", ["T", "E"], {"Ok": {"0": Sort("'T")}, "Err": {"0": Sort("'E")}})
# Lean has no such words. Verus has shown that nothing overflows, so whole numbers do as well.
WIDE = {
    "u128": Sort("u128", (), Subset(None, [], NAT, True, limits=(0, 2**128 - 1))),
    "i128": Sort("i128", (), Subset(None, [], INT, True, limits=(-(2**127), 2**127 - 1))),
}
FINITE = ("set", "map", "multiset")  # these are lists, whose order means nothing
_MACHINE = re.compile(r"([ui])(8|16|32|64)|(bv)(\d+)")


def variable(name: str) -> Sort:
    return Sort(f"'{name}")


def product(sorts: Sequence[Sort]) -> Sort:
    return sorts[0] if len(sorts) == 1 else Sort("tuple", tuple(sorts))


def unknown() -> Sort:
    return Sort("?", (), Cell())


def resolved(sort: Sort) -> Sort:
    while isinstance(sort.of, Cell) and sort.of.bound:
        sort = sort.of.bound
    return sort


def is_stated(sort: Sort) -> bool:
    """Whether the source wrote all of it, so that none of it can be widened."""
    return not isinstance(sort.of, Cell) and all(map(is_stated, sort.args))


def substituted(sort: Sort, values: Mapping[str, Sort]) -> Sort:
    sort = resolved(sort)
    if sort.name[0] == "'":
        return values.get(sort.name[1:], sort)
    return replace(sort, args=tuple(substituted(arg, values) for arg in sort.args))


def base_of(sort: Sort) -> Sort:
    assert isinstance(sort.of, Subset)
    return substituted(sort.of.base, dict(zip(sort.of.variables, sort.args, strict=True)))


def carrier(sort: Sort) -> Sort:
    """The type that Lean holds its values in."""
    sort = resolved(sort)
    return carrier(base_of(sort)) if isinstance(sort.of, Subset) else sort


def unconstrained(sort: Sort) -> Sort:
    sort = resolved(sort)
    if isinstance(sort.of, Subset) and not sort.of.is_new:
        return unconstrained(base_of(sort))
    return INT if sort in (NAT, LITERAL) else sort


def fields_of(sort: Sort) -> dict[str, dict[str, Sort]]:
    assert isinstance(sort.of, Data)
    values = dict(zip(sort.of.variables, sort.args, strict=True))
    return {
        name: {key: substituted(part, values) for key, part in fields.items()}
        for name, fields in sort.of.constructors.items()
    }


def parts(sort: Sort, seen: set[Data] | None = None) -> Iterator[Sort]:
    """With a `seen`, it goes into the fields of data types too."""
    yield (sort := carrier(sort))
    inner = list(sort.args)
    if seen is not None and isinstance(sort.of, Data) and sort.of not in seen:
        seen.add(sort.of)
        inner += [part for fields in fields_of(sort).values() for part in fields.values()]
    for part in inner:
        yield from parts(part, seen)


def variables_in(sort: Sort) -> set[str]:
    return {part.name[1:] for part in parts(sort) if part.name[0] == "'"}


def machine(sort: Sort) -> tuple[str, int] | None:
    """`u`, `i` or `bv`, and the width."""
    found = _MACHINE.fullmatch(carrier(sort).name)
    return (found[1] or found[3], int(found[2] or found[4])) if found and carrier(sort).of is None else None


def limits(sort: Sort) -> tuple[int, int] | None:
    """The least and the greatest value of a machine number."""
    if not (word := machine(sort)):
        return None
    low = -(2 ** (word[1] - 1)) if word[0] == "i" else 0
    return low, low + 2 ** word[1] - 1


def wide_limits(sort: Sort) -> tuple[int, int] | None:
    subset = resolved(sort).of
    return subset.limits if isinstance(subset, Subset) else None


def holds_array(sort: Sort) -> bool:
    return any(part.is_array for part in parts(sort, set()))


def is_number(sort: Sort) -> bool:
    return carrier(sort) in (INT, NAT, LITERAL) or machine(sort) is not None


def flow(given: Sort, wanted: Sort, *, may_widen: bool = True) -> None:
    """Learn from a value's being used as a `wanted`. A type that was inferred too narrow is widened."""
    cell = None
    while isinstance(wanted.of, Cell) and wanted.of.bound:
        cell, wanted = wanted.of, wanted.of.bound
    given = resolved(given)
    if given == wanted:
        return
    for open_, other in ((wanted, given), (given, wanted)):
        if isinstance(open_.of, Cell):
            if other == LITERAL:
                open_.of.hint = open_.of.hint or INT
            elif open_ not in parts(other):
                open_.of.bound = other if open_ is given or isinstance(other.of, Cell) else _loosened(other)
            return
    if (
        cell
        and may_widen
        and given != LITERAL
        and (given.name, given.of) != (wanted.name, wanted.of)
        and unconstrained(wanted) != wanted
    ):
        cell.bound = wanted = _loosened(unconstrained(wanted))
    given, wanted = carrier(given), carrier(wanted)
    if given.name == wanted.name and len(given.args) == len(wanted.args):
        for index, (inner, other) in enumerate(zip(given.args, wanted.args, strict=True)):
            flow(inner, other, may_widen=may_widen and not (given.name == "fn" and index < len(given.args) - 1))


def _loosened(sort: Sort) -> Sort:
    """The same type, whose items can be widened too."""
    if sort.args:
        return replace(sort, args=tuple(Sort("?", (), Cell(_loosened(resolved(arg)))) for arg in sort.args))
    return sort


def lean_type(sort: Sort) -> ir.LeanType:
    sort = carrier(sort)
    inner = [lean_type(arg) for arg in sort.args]
    if isinstance(sort.of, Data):
        return ir.LeanType(sort.of.name, tuple(inner))
    if word := machine(sort):
        if word[0] == "bv":
            return ir.LeanType("BitVec", (ir.LeanType(str(word[1])),))
        return ir.LeanType(f"{'U' if word[0] == 'u' else ''}Int{word[1]}")
    match sort.name:
        case "seq" | "set" | "multiset" | "map":
            return ir.list_of(ir.product(inner))
        case "tuple" | "ghost":
            return ir.product(inner)
        case "fn":
            return ir.function_type(inner[:-1] or [ir.UNIT], inner[-1])
        case "iset":
            return ir.function_type(inner, ir.PROP)
        case "imap":
            return ir.function_type(inner[:1], ir.LeanType("Option", (inner[1],)))
        case "?":
            raise UnresolvedError
    return {"nat": ir.NAT, "bool": ir.BOOL, "char": ir.CHAR}.get(sort.name) or (
        ir.LeanType(type_variable(sort.name[1:])) if sort.name[0] == "'" else ir.INT
    )


def type_variable(name: str) -> str:
    """One capital is no drafted type's name. Others get a prime, to the same end."""
    return name if re.fullmatch(r"[A-Z]\d?", name) else lean_word(name, capital=True) + "'"


def has_equality(sort: Sort) -> bool:
    return all(
        part.name not in ("fn", "iset", "imap") and getattr(part.of, "has_equality", True) for part in parts(sort)
    )
