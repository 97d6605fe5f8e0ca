"""Types from annotations, and from the values that a run has shown."""

import ast
from collections import Counter, defaultdict, deque
from collections.abc import Callable
from typing import Any

from studio.translate.python import types as t
from studio.translate.python.inside.wire import Instance
from studio.translate.python.types import Ty
from studio.translate.refusal import RefusalError

_SIMPLE = {"int": t.INT, "bool": t.BOOL, "str": t.STR, "bytes": t.BYTES, "bytearray": t.list_of(t.BYTE, "bytearray")}
_LISTS = {"list", "sequence", "mutablesequence", "iterable", "collection", "iterator", "generator"}
_DICTS = {"dict", "mapping", "mutablemapping", "ordereddict"}
_SETS = {"set", "frozenset", "abstractset"}


def annotated_type(node: ast.expr | None, named: Callable[[str], Ty]) -> Ty:
    """What the annotation leaves open is `UNKNOWN`. `named` gives the type that any other name stands for."""
    match node:
        case ast.Constant(None):
            return t.NONE
        case ast.Constant(str(text)):
            try:
                return annotated_type(ast.parse(text.strip(), mode="eval").body, named)
            except (SyntaxError, ValueError):
                return t.UNKNOWN
        case ast.BinOp(left, ast.BitOr(), right):
            return _union([left, right], named)
        case ast.Subscript(base, inner):
            return _generic(ast.unparse(base), inner.elts if isinstance(inner, ast.Tuple) else [inner], named)
        case ast.Name() | ast.Attribute():
            return _generic(ast.unparse(node), [], named)
    return t.UNKNOWN


def _union(options: list[ast.expr], named: Callable[[str], Ty]) -> Ty:
    """Of several types, a run has to choose."""
    words = {word for option in options for word in ast.unparse(option).split(" | ")}
    try:
        parts = [annotated_type(option, named) for option in options]
        return t.joined(parts) if t.UNKNOWN not in parts else t.optional(t.UNKNOWN) if "None" in words else t.UNKNOWN
    except RefusalError:
        if len(words - {"None"}) == 1:
            raise
        return t.UNKNOWN


def _generic(written: str, arguments: list[ast.expr], named: Callable[[str], Ty]) -> Ty:
    name = written.rpartition(".")[2].lower()

    def argument(index: int) -> Ty:
        return annotated_type(arguments[index], named) if index < len(arguments) else t.UNKNOWN

    if written in _SIMPLE:
        return _SIMPLE[written]
    if name in ("float", "complex", "decimal", "fraction", "callable"):
        raise RefusalError(f"it takes a `{written}`")
    if name in _LISTS or name == "deque":
        return t.list_of(argument(0), "deque" if name == "deque" else "")
    if name in ("defaultdict", "counter"):
        flavour, held = ("Counter", t.INT) if name == "counter" else (name, argument(1))
        return Ty("dict", (argument(0), held), flavour)
    if name in _SETS | _DICTS:
        return Ty("set", (argument(0),)) if name in _SETS else Ty("dict", (argument(0), argument(1)))
    if name == "tuple":
        is_open = len(arguments) < 2 or ast.unparse(arguments[1]) == "..."
        return t.list_of(argument(0), "tuple") if is_open else t.tuple_of(map(argument, range(len(arguments))))
    if name == "literal":
        return t.joined(type_of(arg.value) for arg in arguments if isinstance(arg, ast.Constant))
    if name in ("optional", "union"):
        return t.optional(argument(0)) if name == "optional" else _union(arguments, named)
    return named(written)


def _no_record(instance: Instance) -> Ty:
    raise RefusalError(f"it needs a `{instance.name}`")


def type_of(value: Any, record: Callable[[Instance], Ty] = _no_record) -> Ty:
    def common(values: Any) -> Ty:
        return t.joined(type_of(item, record) for item in values)

    match value:
        case None:
            return t.NONE
        case bool() | int() | str() | bytes() | bytearray():
            return _SIMPLE[type(value).__name__]
        case tuple() if len(value) <= 5:
            return t.tuple_of(type_of(item, record) for item in value)
        case list() | tuple() | deque():
            return t.list_of(common(value), "" if isinstance(value, list) else type(value).__name__)
        case set() | frozenset():
            return Ty("set", (common(value),))
        case dict():
            flavour = type(value).__name__ if isinstance(value, defaultdict | Counter) else ""
            made = [value.default_factory()] if isinstance(value, defaultdict) and value.default_factory else []
            return Ty("dict", (common(value), common([*value.values(), *made])), flavour)
        case Instance():
            return record(value)
    kind = getattr(value, "kind", type(value).__name__)
    raise RefusalError(f"it uses a `{kind}`" if kind else f"it uses {value!r}")
