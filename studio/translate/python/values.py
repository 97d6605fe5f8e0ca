"""A Python expression as a Lean term, with what is known of it."""

import ast
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from studio.translate import ir
from studio.translate.python import types as t
from studio.translate.python.facts import Linear, atom
from studio.translate.python.inside.wire import IDENTITY, Instance
from studio.translate.python.meanings import Meaning
from studio.translate.python.sharing import Shares, kept_in
from studio.translate.python.types import Ty
from studio.translate.refusal import RefusalError

_ITEM = ir.Name("item")


@dataclass(frozen=True)
class Value:
    term: ir.Term
    type: Ty
    linear: Linear | None = None  # of a number its value, and of a collection its length
    path: str = ""  # the variable or field that it was read from
    shares: Shares = frozenset()
    node: ast.expr | None = field(default=None, compare=False)  # where a method that changes it puts it back
    constant: str = ""  # the name of the module's object that it is


NONE = Value(ir.NOTHING, t.NONE)


def static(meaning: Meaning) -> Value:
    return Value(ir.NOTHING, t.static(meaning))


def at_path(term: ir.Term, type_: Ty, path: str, shares: Shares = frozenset()) -> Value:
    is_sized = type_.kind in ("list", "set", "dict", "str")
    linear = None if not path else atom(path) if type_ == t.INT else atom(f"#{path}") if is_sized else None
    return Value(term, type_, linear, path, kept_in(shares, type_))


def built_from(term: ir.Term, type_: Ty, parts: Iterable[Value], linear: Linear | None = None) -> Value:
    return Value(
        term, type_, linear, "", kept_in(frozenset().union(*(part.shares for part in parts)), type_, is_new=True)
    )


def number(value: int) -> Value:
    return Value(ir.Number(value), t.INT, Linear((), value))


def text(value: str) -> Value:
    if any(0xD800 <= ord(item) <= 0xDFFF for item in value):
        raise RefusalError("Lean's strings cannot hold a surrogate")
    return Value(ir.Text(value, len(value) == 1), t.CHAR if len(value) == 1 else t.STR, Linear((), len(value)))


def anchored(value: Value) -> ir.Term:
    return value.term if ir.is_anchored(value.term) else ir.Ascribed(value.term, t.lean_type(value.type))


def boolean(condition: ir.Term) -> Value:
    match condition:
        case ir.Name("True" | "False" as word):
            return Value(ir.Name(word.lower()), t.BOOL)
        case ir.Infix("=", inner, ir.Name("true")):
            return Value(inner, t.BOOL)
        case ir.Infix() | ir.Prefix("¬"):
            return Value(ir.applied("decide", condition), t.BOOL)
    return Value(condition, t.BOOL)


def proposition(term: ir.Term) -> ir.Term:
    """Lean takes a `Bool` wherever it wants a proposition."""
    match term:
        case ir.Apply(ir.Name("decide"), (inner,)):
            return inner
        case ir.Name("true" | "false" as word):
            return ir.Name(word.title())
    return term


def as_natural(value: Value) -> ir.Term:
    match value.term:
        case ir.Number(count):
            return ir.Number(max(count, 0))
        case ir.Ascribed(ir.Idiom() as natural, ir.INT):
            return natural
    return ir.idiom("$0.toNat", anchored(value))


def present(value: Value, error: str = ".typeError") -> Value:
    """For a use that Python refuses None."""
    if value.type.kind != "optional":
        return value
    term = ir.Lifted(ir.applied("Py.orRaise", anchored(value), ir.Name(error)))
    return replace(at_path(term, value.type.item, value.path, value.shares), node=value.node)


def coerced(value: Value, wanted: Ty) -> Value:
    if value.type.kind == "static" and value.type != wanted:
        raise RefusalError(f"a `{value.type}` is used as a `{wanted}`")
    if t.lean_type(value.type) == t.lean_type(wanted) and (value.type.kind == wanted.kind or not wanted.items):
        return replace(value, type=wanted)
    if wanted.kind != "optional":
        value = present(value)
    linear = value.linear if wanted.kind != "optional" else None
    return replace(value, term=_coerced(value.term, value.type, wanted), type=wanted, linear=linear)


def _coerced(term: ir.Term, given: Ty, wanted: Ty) -> ir.Term:
    whole = anchored(Value(term, given))
    if given == t.UNKNOWN or (given.kind == wanted.kind and t.lean_type(given) == t.lean_type(wanted)):
        return term
    match given.kind, wanted.kind, term:
        case "never", _, _:
            return ir.applied("Function.const Unit", ir.Name("default"), term)
        case "none", "optional", _:
            return ir.Name("none")
        case "optional", "optional", _:
            return ir.idiom("$0.map $1", whole, ir.Lambda((_ITEM,), _coerced(_ITEM, given.item, wanted.item)))
        case _, "optional", _:
            return ir.applied("some", _coerced(term, given, wanted.item))
        case "char", "str", _:
            return ir.Text(term.value) if isinstance(term, ir.Text) else ir.idiom("$0.toString", term)
        case "byte", "int", _:
            return ir.Ascribed(ir.idiom("$0.toNat", whole), ir.INT)
        case "bool", "int", _:
            return ir.If(proposition(term), ir.Number(1), ir.Number(0))
        case "tuple", "tuple" | "list", _ if wanted.kind == "list" or len(given.items) == len(wanted.items):
            count = len(given.items)
            types = wanted.items if wanted.kind == "tuple" else wanted.items * count
            if isinstance(term, ir.Bracketed):
                parts = term.items
            else:
                parts = tuple(ir.projection(term, at, count) for at in range(count))
            brackets = "()" if wanted.kind == "tuple" else "[]"
            return ir.Bracketed(brackets, tuple(map(_coerced, parts, given.items, types)))
        case ("list" | "set" | "dict") as kind, _, _ if kind == wanted.kind:
            old, new = (side.item if kind != "dict" else t.tuple_of(side.items) for side in (given, wanted))
            if isinstance(term, ir.Bracketed):
                return ir.Bracketed("[]", tuple(_coerced(item, old, new) for item in term.items))
            if not t.is_known(old) and t.fits(old, new):  # it is empty, or is a guess that a later pass corrects
                return _untyped(term)
            return ir.idiom("$0.map $1", whole, ir.Lambda((_ITEM,), _coerced(_ITEM, old, new)))
    raise RefusalError(f"a `{given}` is used as a `{wanted}`")


def _untyped(term: ir.Term) -> ir.Term:
    """A collection of empty ones takes its type from where it is used."""
    empty = ir.Bracketed("[]", ())
    return ir.rewritten(term, lambda node: node.term if isinstance(node, ir.Ascribed) and node.term == empty else node)


def as_tuple(value: Value) -> Value:
    """A named tuple as a plain one. Any other value stays as it is."""
    layout = value.type.layout
    if not (layout and layout.is_tuple):
        return value
    parts = [ir.idiom(f"$0.{layout.label(name)}", ir.Name("named")) for name in layout.fields]
    term = ir.tuple_of(parts) if len(parts) > 1 else ir.Bracketed("[]", tuple(parts))
    if ir.has_effects(value.term):
        term = ir.applied(ir.Lambda((ir.Ascribed(ir.Name("named"), t.lean_type(value.type)),), term), value.term)
    else:
        term = ir.rewritten(term, lambda node: anchored(value) if node == ir.Name("named") else node)
    return built_from(term, t.tuple_of(layout.fields.values()), [value])


def iterated(value: Value, *, in_any_order: bool = False) -> Value:
    """The list of what a `for` over it gives."""
    value = present(value)
    type_, flavour = value.type, t.UNORDERED if value.type.kind == "set" or value.type.flavour == t.UNORDERED else ""
    if flavour and not in_any_order:
        raise RefusalError("it depends on the order of a set, which Python leaves open")
    match type_.kind:
        case "list" | "set":
            return replace(value, type=replace(t.list_of(type_.item, flavour), is_lazy=type_.is_lazy))
        case "str":
            return Value(ir.idiom("$0.toList", value.term), t.list_of(t.CHAR), value.linear)
        case "char":
            return Value(ir.Bracketed("[]", (value.term,)), t.list_of(t.CHAR), Linear((), 1))
        case "dict":
            return Value(ir.idiom("$0.map (·.1)", anchored(value)), t.list_of(type_.item, flavour), value.linear)
        case "tuple":
            return replace(coerced(value, t.list_of(t.joined(type_.items))), linear=Linear((), len(type_.items)))
    raise RefusalError(f"a `{type_}` is iterated")


def literal(value: Any, type_: Ty) -> ir.Term:
    match type_.kind:
        case "optional":
            return ir.Name("none") if value is None else ir.applied("some", literal(value, type_.item))
        case "bool":
            return ir.Name(str(value).lower())
        case "int" | "byte":
            return ir.Number(int(value))
        case "str":
            return coerced(text(value), t.STR).term
        case "tuple":
            return ir.tuple_of(list(map(literal, value, type_.items)))
        case "dict":
            return literal(list(value.items()), t.list_of(t.tuple_of(type_.items)))
        case "list" | "set":
            items = sorted(value, key=repr) if type_.kind == "set" else value
            return ir.Bracketed("[]", tuple(literal(item, type_.item) for item in items))
        case "record" if isinstance(value, Instance) and type_.layout:
            given = {name: False for name in type_.fields if name.startswith(IDENTITY)} | dict(value.fields)
            if type_.fields.keys() <= given.keys():
                label = type_.layout.label
                return ir.Record(tuple((label(name), literal(given[name], its)) for name, its in type_.fields.items()))
        case "none":
            return ir.NOTHING
    raise RefusalError(f"`{value!r}` is not a `{type_}`")


def listed(items: Sequence[Value]) -> Value:
    type_ = t.joined(item.type for item in items)
    if type_.flavour == t.ITERATOR:
        raise RefusalError("an iterator is put in a list, and may be read more than once")
    if type_.kind == "static":
        raise RefusalError("a function or a class is put in a collection")
    terms = tuple(coerced(item, type_).term for item in items)
    return built_from(ir.Bracketed("[]", terms), t.list_of(type_), items, Linear((), len(items)))
