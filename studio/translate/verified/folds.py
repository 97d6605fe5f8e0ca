"""Functions that walk a value by its constructors. Lean sees that they end if each type on the way has its own."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

from studio.sources.declarations import SourceItem
from studio.translate import ir
from studio.translate.compiler import DraftCompiler
from studio.translate.quoting import lean_word
from studio.translate.verified import sorts as s
from studio.translate.verified.matching import constructor_word, field_word
from studio.translate.verified.sorts import Sort


@dataclass(frozen=True)
class Case:
    fields: Sequence[tuple[str, Sort]]  # each after a name for it
    pattern: Callable[..., ir.Term]  # of a pattern for each field


def shape_of(sort: Sort) -> Sort:
    """The carrier, in a form that can be a key."""
    return s.substituted(s.carrier(sort), {})


def cases_of(sort: Sort) -> list[Case]:
    """None for a value without parts."""
    kind = shape_of(sort)
    if isinstance(kind.of, s.Data):
        return [
            Case(
                [(field_word(key), field) for key, field in fields.items()],
                partial(ir.applied, f".{constructor_word(kind.of, name)}"),
            )
            for name, fields in s.fields_of(kind).items()
        ]
    if kind.name in ("seq", *s.FINITE):
        fields = [("first", s.product(kind.args)), ("rest", kind)]
        return [Case((), lambda: ir.Bracketed("[]", ())), Case(fields, partial(ir.Infix, "::"))]
    if kind.name in ("tuple", "ghost") and kind.args:
        return [Case([("part", part) for part in kind.args], lambda *parts: ir.tuple_of(parts))]
    return []


def inner_shapes(sort: Sort) -> list[Sort]:
    return [shape_of(field) for case in cases_of(sort) for _, field in case.fields]


def type_word(sort: Sort) -> str:
    """For the name of a function on it: the outermost type, and the first of the source's inside that."""
    names = [part.name for part in s.parts(sort) if isinstance(part.of, s.Data)]
    outer = [] if isinstance(s.carrier(sort).of, s.Data) else [s.carrier(sort).name]
    return "".join(lean_word(name, capital=True) for name in [*outer, *names][:2])


def home_of(compiler: DraftCompiler, definitions: Sequence[ir.Def], user: SourceItem) -> SourceItem:
    """That of their latest need. A generic type's module must not come to import those of its arguments."""
    needs = {name for definition in definitions for name in ir.mentioned(definition)}
    return next((unit.source for name, unit in reversed(compiler.units.items()) if name in needs), user)
