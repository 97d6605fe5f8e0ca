"""Apply a line of `python-calls.txt`."""

import ast
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache

from studio.folders import bundled
from studio.translate import ir
from studio.translate.python import types as t
from studio.translate.python import values as v
from studio.translate.python.frame import Frame
from studio.translate.python.sharing import kept_in
from studio.translate.python.types import Ty
from studio.translate.python.values import Value
from studio.translate.refusal import MissingNeedError, RefusalError

_LINE = re.compile(r"([\w.]+)(\(.*?\))(?: -> (.+?))? (=|!|:=|:!) (.+)")
_PLAIN = {"char": t.CHAR, "bool": t.BOOL, "str": t.STR, "word": t.STR, "None": t.NONE, "prop": t.BOOL, "bytes": t.BYTES}
_PLAIN |= dict.fromkeys(("int", "nat", "pos", "nonzero", "count", "natural", "index", "radix"), t.INT)
_PLAIN["byte"] = t.BYTE
_PLAIN["bytearray"] = t.list_of(t.BYTE, "bytearray")
_GROWTH = dict.fromkeys(
    ("put", "mirror", "reversed", "sorted", "list", "tuple", "enumerate", ".reverse", ".sort", ".copy"), 0
)
_GROWTH |= {".append": 1, ".appendleft": 1, ".insert": 1, "delete": -1}
# How a source writes what the table has under a name of its own.
_SIGNS = {"Add": "+", "UAdd": "+", "Sub": "-", "USub": "-", "Mult": "*", "MatMult": "@", "FloorDiv": "//", "Mod": "%"}
_SIGNS |= {"Pow": "**", "BitAnd": "&", "BitOr": "|", "BitXor": "^", "Invert": "~", "LShift": "<<", "RShift": ">>"}
_SIGNS |= {"Eq": "==", "In": "in", "Lt": "<", "LtE": "<=", "Gt": ">", "GtE": ">=", "delete": "del", "get": "x[i]"}
_SIGNS |= {"put": "x[i] = …", "slice": "x[i:j]", "take": "x[:j]", "drop": "x[i:]", "splice": "x[i:j] = …"}
_SIGNS |= {"stride": "x[i:j:k]", "mirror": "x[::-1]", "transpose": "zip(*x)", "power": "itertools.product"}
_SIGNS |= {"from_big": "from_bytes", "from_little": "from_bytes", "to_big": "to_bytes", "to_little": "to_bytes"}
_SIGNS |= {"scatter": "x[i:j:k] = …", "cycled": "zip"}
_SIGNS |= {"__paired__": "zip", "zip_strictly": "zip", "encode_ascii": "encode", "decode_ascii": "decode"}
_STOPS_EARLY = ("In", "zip", "itertools.islice", "__paired__")
_COMPARES_ITEMS = (
    ".index",
    ".count",
    ".remove",
    ".add",
    ".discard",
    "set",
    "frozenset",
    "In",
    "Eq",
    "collections.Counter",
)
_REFUSE_NONE = ("int", "len", "abs", "list", "tuple", "Add", "Sub", "Mult", "FloorDiv")
_SORTS = ("sorted", ".sort", "min", "max", "Lt", "LtE")
LAZY = "it may stop before the end of a generator that may raise, and Lean would run all of that"
_NUMBERS = (t.INT, t.BOOL, t.BYTE)


@dataclass(frozen=True)
class Overload:
    parameters: tuple[Ty, ...]
    result: Ty | None  # None where it changes its receiver
    raises: bool
    template: str


def _pattern(node: ast.expr) -> Ty:
    if not isinstance(node, ast.Subscript):
        return Ty(ast.unparse(node))
    name, inner = ast.unparse(node.value), node.slice.elts if isinstance(node.slice, ast.Tuple) else [node.slice]
    if ast.unparse(inner[-1]) == "...":
        return t.list_of(_pattern(inner[0]), "tuple")
    kind = {"Counter": "dict", "defaultdict": "dict", "Optional": "optional"}.get(name, name)
    kind = "list" if name in (t.ITERATOR, t.UNORDERED, "deque", "Match") else kind
    return Ty(kind, tuple(map(_pattern, inner)), "" if kind == name.lower() else name)


@cache
def entries() -> dict[str, list[Overload]]:
    found: dict[str, list[Overload]] = {}
    for line in (bundled("resources") / "preludes" / "python-calls.txt").read_text("utf-8").splitlines():
        if match := _LINE.fullmatch(line):
            name, parameters, result, sign, template = match.groups()
            written = ast.parse(f"[{result}, {parameters[1:-1]}]", mode="eval").body
            assert isinstance(written, ast.List)
            given, *taken = map(_pattern, written.elts)
            found.setdefault(name, []).append(Overload(tuple(taken), given if result else None, "!" in sign, template))
    return found


def changes_receiver(name: str) -> bool:
    return any(entry.result is None for entry in entries().get(name, ()))


def items(frame: Frame, value: Value, *, in_any_order: bool = False) -> Value:
    """The list of what a `for` over it gives."""
    return v.iterated(frame.special("__iter__", value) or value, in_any_order=in_any_order)


def apply(frame: Frame, name: str, *given: Value) -> Value:
    """The result, or else the receiver's new value."""
    if name in _STOPS_EARLY and any(value.type.is_lazy for value in given):
        raise RefusalError(LAZY)
    if any(t.TRUTH in t.parts_of(value.type) for value in given):
        raise RefusalError(t.MIXED_TRUTH)
    for entry in entries().get(name, ()):
        if len(entry.parameters) == len(given):
            bound: dict[str, Ty] = {}
            try:
                arguments = [_prepared(frame, *pair, given[0]) for pair in zip(entry.parameters, given, strict=True)]
                for pattern, argument in zip(entry.parameters, arguments, strict=True):
                    _unify(pattern, argument.type, bound, given[0].type)
            except _NoFitError:
                continue
            return _applied(frame, name, entry, arguments, bound)
    for arg in given:
        if arg.type.kind == "set" or arg.type.flavour == t.UNORDERED:
            v.iterated(arg)
    if name in _REFUSE_NONE and any(value.type == t.NONE for value in given):
        for value in (value for value in given if ir.has_effects(value.term)):
            frame.kept(value, "_")
        return Value(ir.Lifted(ir.Name("(throw .typeError : Except Py.Error Unit)")), t.NEVER)
    operands = " and ".join(f"`{value.type}`" for value in given) or "nothing"
    raise RefusalError(f"`{_SIGNS.get(name, name.lstrip('.'))}` on {operands} cannot be translated yet")


class _NoFitError(Exception):
    pass


def _prepared(frame: Frame, pattern: Ty, value: Value, first: Value) -> Value:
    if pattern.kind not in ("T", "K", "V", "optional", "None", "key"):
        value = v.present(value)
    constant = value.term.value if isinstance(value.term, ir.Number | ir.Text) else None
    holds: dict[str, Callable[[], object]] = {
        "nat": lambda: frame.proves(value.linear),
        "pos": lambda: frame.proves(value.linear, 1),
        "nonzero": lambda: (
            value.linear is not None
            and (
                frame.proves(value.linear, 1)
                or frame.proves(value.linear * -1, 1)
                or frame.facts.proves(f"≠{value.path}")
            )
        ),
        "index": lambda: (
            first.linear
            and value.linear
            and frame.proves(value.linear)
            and frame.proves(first.linear - value.linear, 1)
        ),
        "key": lambda: value.path and first.path and frame.facts.proves(f"{value.path}∈{first.path}"),
        "radix": lambda: isinstance(constant, int) and 2 <= constant <= 36,
        "word": lambda: bool(constant),
    }
    if pattern.kind in holds and not holds[pattern.kind]():
        raise _NoFitError
    try:
        if pattern.kind in ("iter", "bag") or (pattern.kind == "list" and value.type.kind == "tuple"):
            found = items(frame, value, in_any_order=pattern.kind == "bag")
            return replace(found, type=replace(found.type, flavour="tuple")) if pattern.kind == "list" else found
    except MissingNeedError:
        raise
    except RefusalError as error:
        raise _NoFitError from error
    return value


def _unify(pattern: Ty, given: Ty, bound: dict[str, Ty], first: Ty) -> None:
    kind = "list" if pattern.kind in ("iter", "bag") else "K" if pattern.kind == "key" else pattern.kind
    if kind in ("T", "K", "V"):
        try:
            bound[kind] = t.join(bound.get(kind, t.UNKNOWN), given)
        except RefusalError as error:
            raise _NoFitError from error
    elif kind in ("bytes", "bytearray"):
        if given.flavour not in (kind, "bytearray"):
            raise _NoFitError
    elif kind in _PLAIN:
        narrower = {t.INT: _NUMBERS, t.STR: (t.STR, t.CHAR)}.get(_PLAIN[kind], (_PLAIN[kind],))
        if given not in (*narrower, t.UNKNOWN):
            raise _NoFitError
    elif kind == "optional":
        _unify(
            pattern.item, t.UNKNOWN if given == t.NONE else given.item if given.kind == kind else given, bound, first
        )
    elif given != t.UNKNOWN:
        if kind == "list" and given.kind == "tuple":
            given = t.list_of(t.joined(given.items))
        is_unordered = pattern.kind == "list" and given.flavour == t.UNORDERED and given is first
        if (
            (given.kind, len(given.items)) != (kind, len(pattern.items))
            or pattern.flavour not in ("", given.flavour)
            or is_unordered
        ):
            raise _NoFitError
        for inner, item in zip(pattern.items, given.items, strict=True):
            _unify(inner, item, bound, first)


def _instance(pattern: Ty, bound: dict[str, Ty]) -> Ty:
    kind = "K" if pattern.kind == "key" else pattern.kind
    if not pattern.items:
        return _PLAIN.get(kind) or bound.get(kind, t.UNKNOWN)
    items = tuple(_instance(item, bound) for item in pattern.items)
    return Ty("list" if kind in ("iter", "bag") else kind, items, pattern.flavour)


def _applied(frame: Frame, name: str, entry: Overload, given: Sequence[Value], bound: dict[str, Ty]) -> Value:
    wanted = [_instance(pattern, bound) for pattern in entry.parameters]
    keys = [type_.item for type_ in wanted if type_.kind in ("dict", "set")]
    if not all(map(t.has_plain_equality, bound.values() if name in _COMPARES_ITEMS and "V" not in bound else keys)):
        raise RefusalError("objects are compared or hashed, and Lean would compare their fields")
    if name in _SORTS and any(
        part.layout and not part.layout.is_tuple for it in bound.values() for part in t.parts_of(it)
    ):
        raise RefusalError("objects are put in order by their own `__lt__`")
    arguments = [_argument(frame, *triple) for triple in zip(entry.parameters, given, wanted, strict=True)]
    term = _filled(frame, entry.template, arguments)
    if entry.result is None or entry.result.kind == "Same":
        type_ = replace(wanted[0], flavour=given[0].type.flavour)
    else:
        type_ = _instance(entry.result, bound)
    type_ = replace(type_, is_lazy=type_.flavour == t.ITERATOR and any(value.type.is_lazy for value in given))
    kind, size, linear = entry.result.kind if entry.result else "", given[0].linear, None
    if entry.raises:
        term = ir.Lifted(term)
    elif kind == "prop":
        return Value(ir.applied("decide", term), t.BOOL)
    elif kind == "nat":
        term, linear = ir.Ascribed(term, ir.INT), size if name == "len" and size else frame.unknown()
        frame.facts = frame.facts.given(linear)
    if name in _GROWTH and size and given[0].type.kind == "list":
        linear = size + _GROWTH[name]
    if kind in ("T", "V", "optional") and name != "sum":  # an item that was in the first argument
        return Value(term, type_, None, "", kept_in(frozenset().union(*(arg.shares for arg in given)), type_))
    return v.built_from(term, type_, given, size if term == given[0].term and type_ == t.INT else linear)


def _argument(frame: Frame, pattern: Ty, given: Value, wanted: Ty) -> Value:
    value = v.coerced(given, wanted)
    if pattern.kind == "natural" and not frame.proves(value.linear):
        value = replace(value, term=ir.Lifted(ir.applied("Py.natural", value.term)))
    if pattern.kind in ("nat", "count", "natural", "index", "radix"):
        return Value(v.as_natural(value), t.NONE)
    return value


def _filled(frame: Frame, template: str, arguments: Sequence[Value]) -> ir.Term:
    order = [int(digit) for digit in re.findall(r"[$@](\d)", template)]
    acting = [index for index, arg in enumerate(arguments) if ir.has_effects(arg.term)]
    is_under_binder = bool(re.search(r"·|fun |if ", template))
    arguments = [
        frame.kept(arg, "value")
        if (index in acting and (is_under_binder or [at for at in order if at in acting] != acting))
        or (order.count(index) > 1 and isinstance(arg.term, ir.Apply | ir.Do))
        else arg
        for index, arg in enumerate(arguments)
    ]
    is_open = not any(ir.is_anchored(arg.term) for arg in arguments)
    infix = re.fullmatch(r"\$(\d) ([^\w\s]+) \$(\d)", template)
    terms = [
        v.anchored(arg)
        if arg.type != t.NONE
        and (
            f"${index}." in template
            or f"${index}[" in template
            or (index == 0 and (is_open if infix and infix[2] in "<≤>≥=∈" else not infix and arg.type.items))
        )
        else arg.term
        for index, arg in enumerate(arguments)
    ]
    if infix:
        return ir.Infix(infix[2], terms[int(infix[1])], terms[int(infix[3])])
    if template == "$0 * 2 ^ $1":
        return ir.Infix("*", terms[0], ir.Infix("^", ir.Number(2), terms[1]))
    if template == "$0 ++ [@1]":
        return ir.Infix("++", terms[0], ir.Bracketed("[]", (terms[1],)))
    if re.fullmatch(r"\$\d", template):
        return arguments[order[0]].term
    if template == "[]":
        return ir.Bracketed("[]", ())
    return ir.Idiom(template, tuple(terms))
