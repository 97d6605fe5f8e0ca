"""Calls of Python's own functions and methods. Most are lines of the table; those that need more are here."""

import ast
import builtins
import collections
from contextlib import suppress
from dataclasses import replace
from functools import partial, reduce

from studio.translate import ir
from studio.translate.python import comprehensions, formatting, patterns, places, rounding, table
from studio.translate.python import types as t
from studio.translate.python import values as v
from studio.translate.python.conditions import choice, test_of
from studio.translate.python.frame import Frame
from studio.translate.python.sharing import objects_in
from studio.translate.python.simplifying import BECOME, DETACHED, FOLD, KEYED, NEXT, TYPED, UNREAD, expression
from studio.translate.python.types import Ty
from studio.translate.python.values import Value
from studio.translate.refusal import RefusalError

_UNKNOWN = (t.UNKNOWN,)
_EMPTY = {
    "list": t.list_of(t.UNKNOWN),
    "tuple": t.list_of(t.UNKNOWN, "tuple"),
    "set": Ty("set", _UNKNOWN),
    "dict": Ty("dict", _UNKNOWN * 2),
    "bytes": t.BYTES,
    "bytearray": t.list_of(t.BYTE, "bytearray"),
    "collections.deque": t.list_of(t.UNKNOWN, "deque"),
    "collections.OrderedDict": Ty("dict", _UNKNOWN * 2),
    "collections.Counter": Ty("dict", (t.UNKNOWN, t.INT), "Counter"),
}
_OPERATORS = {"add": "+", "sub": "-", "mul": "*", "floordiv": "//", "mod": "%", "xor": "^", "or_": "|", "and_": "&"}
_OPERATORS |= {"eq": "==", "ne": "!=", "lt": "<", "le": "<=", "gt": ">", "ge": ">="}
AS_OPERATORS = {
    "__getitem__": "whole[first]",
    "__contains__": "first in whole",
    "__len__": "len(whole)",
    "__iter__": "iter(whole)",
    "__reversed__": "reversed(whole)",
}
_ON_QUEUES = {("put", 1): "whole.append(first)", ("get", 0): "whole.pop(0)", ("empty", 0): "len(whole) == 0"}
_STOPPED = '(.other "StopIteration")'
_AS_POSITIONAL = {"start", "base", "sep", "r", "encoding", "last", "maxsplit"}


def function_call(frame: Frame, name: str, node: ast.Call) -> Value:
    named = {keyword.arg: keyword.value for keyword in node.keywords}
    match name, node.args:
        case "int" | "math.floor" | "math.ceil", [inner] if rounded := rounding.rounded(frame, name, inner):
            return rounded
        case "type", [inner] if (own := frame.peek(inner).type) in (
            t.INT,
            t.STR,
            t.BOOL,
            t.list_of(own.item if own.items else t.INT),
        ):
            return v.static(frame.world.observer.meaning("", str(own).partition("[")[0]))
        case "callable", [inner] if t.is_erased(own := frame.peek(inner).type):
            return v.boolean(ir.TRUE if own.meaning and own.meaning.kind != "object" else ir.FALSE)
        case "hasattr", [inner, ast.Constant(str(attribute))]:
            return v.boolean(ir.TRUE if _has_attribute(frame, frame.value(inner), attribute) else ir.FALSE)
        case "array.array", [ast.Constant("i" | "I" | "l" | "L" | "q" | "Q"), items]:
            frame.inferred.assumed.add("the numbers in an `array` stay within its type code")
            return table.apply(frame, "list", frame.value(items))
        case "typing.cast", [_, inner]:
            return frame.value(inner)
        case "math.gcd" | "math.lcm", [_, _, _, *_] if not named:
            return reduce(partial(table.apply, frame, name), frame.values(node.args))
        case _, [inner, ast.Constant(str(hint))] if name == TYPED:
            return _typed(frame, frame.value(inner), hint)
        case _, [ast.GeneratorExp() as inner] if name == FOLD:
            return comprehensions.folded(frame, inner)
        case _, [inner, *must_be_plain] if name == DETACHED:
            if (found := frame.value(inner)).shares and must_be_plain:
                raise RefusalError("it returns a part of the object that it walks through and changes")
            return replace(found, shares=frozenset())
        case _, [place, inner] if name == BECOME:
            old, new = frame.values([place, inner])
            places.change(frame, place, v.coerced(new, old.type), kinds=objects_in(old.type))
            return v.NONE
        case _, [inner] if name == UNREAD:
            if (found := table.items(frame, frame.value(inner))).type.is_lazy:
                raise RefusalError(table.LAZY)
            if t.is_mutable(frame.peek(inner).type) and places.is_place(inner):
                frame.inferred.assumed.add(f"`{places.source_text(frame, inner)}` is not changed while it is iterated")
            return v.built_from(found.term, t.list_of(found.type.item), [found])
        case _, [inner, *default] if name == NEXT:
            rest = frame.value(inner)
            first = v.at_path(ir.idiom("$0.head?", rest.term), t.Ty("optional", rest.type.items), "", rest.shares)
            taken = frame.kept(_or_else(frame, first, next(iter(default), None), _STOPPED), "taken")
            places.change(frame, inner, replace(rest, term=ir.idiom("$0.tail", rest.term), linear=None))
            return taken
        case _, [] if name in _EMPTY and not named:
            return replace(v.listed([]), type=_EMPTY[name])
        case "collections.defaultdict", [ast.Name("int" | "list" | "set" | "str" | "dict" as factory)]:
            held = _EMPTY.get(factory) or Ty(factory)
            return Value(ir.Bracketed("[]", ()), Ty("dict", (t.UNKNOWN, held), "defaultdict"))
        case ("isinstance", [_, _]) | ("bool", [_]):
            claim = node.args[0]
            if name != "bool":
                claim = expression("isinstance(a, b)", node, a=claim, b=node.args[1])
            return v.boolean(test_of(frame, claim).term)
        case "any" | "all", [items]:
            return comprehensions.quantified(frame, name, items)
        case "sorted", [items] if named.keys() <= {"reverse"}:
            test = test_of(frame, named.get("reverse", ast.Constant(False)))
            sort = partial(comprehensions.ordered, frame, name, items)
            return choice(frame, test, partial(sort, True), partial(sort, False))
        case "min" | "max", [items] if named.keys() == {"default"} or ast.unparse(items).startswith(KEYED):
            return _or_else(
                frame, comprehensions.ordered(frame, name, items, False), named.get("default"), ".valueError"
            )
        case "min" | "max", [_, _, *_] if not named:
            return _extreme(frame, name, frame.values(node.args))
        case "next", [ast.GeneratorExp() | ast.Call() as items, *default]:
            found = table.items(frame, frame.value(items))
            if found.type.is_lazy:
                raise RefusalError("`next` takes from a generator that may raise")
            first = v.at_path(
                ir.idiom("$0.head?", v.anchored(found)), Ty("optional", found.type.items), "", found.shares
            )
            return _or_else(frame, first, next(iter(default), None), _STOPPED)
        case "zip", [ast.Starred(rows)] if not named:
            return table.apply(frame, "transpose", frame.value(rows))
        case "zip", [items, ast.Call(maker, [cycled])] if not named and ast.unparse(maker) in (
            "cycle",
            "itertools.cycle",
        ):
            return table.apply(frame, "cycled", *frame.values([items, cycled]))
        case "itertools.chain", [ast.Starred(rows)]:
            return table.apply(frame, "itertools.chain.from_iterable", frame.value(rows))
        case "str.maketrans", [_, _]:
            return table.apply(frame, ".maketrans", v.text(""), *frame.values(node.args))
        case "queue.Queue" | "queue.SimpleQueue", []:
            return replace(v.listed([]), type=t.list_of(t.UNKNOWN, "Queue"))
        case "zip", [_, _] if ast.unparse(named.get("strict", ast.Constant(False))) == "True":
            return table.apply(frame, "zip_strictly", *frame.values(node.args))
        case "zip", _ if ast.unparse(named.get("strict", ast.Constant(False))) == "False":
            return table.apply(frame, name, *frame.values(node.args))
        case "bytes", [inner, ast.Constant("utf-8" | "utf8")]:
            return table.apply(frame, ".encode", frame.value(inner))
        case "itertools.product", [inner] if named.keys() == {"repeat"}:
            return table.apply(frame, "power", *frame.values([inner, named["repeat"]]))
        case "int.from_bytes", [inner, *rest] if order := _byte_order([*rest, *named.values()]):
            return table.apply(frame, f"from_{order}", frame.value(inner))
        case "str", [inner]:
            return formatting.shown_as_text(frame, frame.value(inner))
        case "format", [inner, ast.Constant(str(specification))]:
            return formatting.formatted(frame, frame.value(inner), specification)
        case "copy.copy" | "copy.deepcopy", [inner]:
            copy = table.apply(frame, ".copy", frame.value(inner))
            return copy if name == "copy.copy" else replace(copy, shares=frozenset())
        case _, [left, right] if name.removeprefix("operator.") in _OPERATORS:
            return frame.value(expression(f"a {_OPERATORS[name.removeprefix('operator.')]} b", node, a=left, b=right))
        case _, [receiver, *rest] if name.startswith("str."):
            return method_call(frame, receiver, name.removeprefix("str."), ast.Call(node.func, rest, node.keywords))
    if name not in table.entries():
        raise RefusalError(
            "it does input or output"
            if name in ("print", "input", "open", "io.open")
            else f"`{name}` cannot be translated yet"
        )
    return table.apply(frame, name, *frame.values(_positional(name, node)))


def _has_attribute(frame: Frame, value: Value, name: str) -> bool:
    observer, type_ = frame.world.observer, value.type
    if (
        type_.kind in ("?", "optional")
        or type_.flavour in (t.ITERATOR, t.UNORDERED, "Match")
        or ir.has_effects(value.term)
    ):
        raise RefusalError("`hasattr` is given a value whose class depends on the input")
    if type_.layout and (name in type_.fields or name in type_.layout.left_out or name in type_.layout.fixed):
        return True
    if type_.meaning:
        return observer.member(type_.meaning, name).kind != "missing"
    return hasattr((vars(builtins) | vars(collections))[str(type_).partition("[")[0]], name)


def _byte_order(given: list[ast.expr]) -> str:
    return {"'big'": "big", "": "big", "'little'": "little"}.get(", ".join(map(ast.unparse, given)), "")


def _positional(name: str, node: ast.Call) -> list[ast.expr]:
    for keyword in node.keywords:
        if keyword.arg not in _AS_POSITIONAL:
            raise RefusalError(f"`{name}` with `{keyword.arg or '**'}` cannot be translated yet")
    given = [*node.args, *(named.value for named in node.keywords)]
    is_default = name in ("encode", "decode") and [ast.unparse(arg).lower() for arg in given] in (
        ["'utf-8'"],
        ["'utf8'"],
    )
    return [] if is_default else given


def _typed(frame: Frame, value: Value, hint: str) -> Value:
    """An annotation only fills in what an empty collection leaves open."""
    with suppress(RefusalError):
        if not t.is_known(value.type) and value.term == ir.Bracketed("[]", ()):
            stated = frame.world.signatures.annotated(frame.file, ast.Constant(hint))
            return replace(value, type=replace(t.join(value.type, stated), flavour=value.type.flavour))
    return value


def _or_else(frame: Frame, found: Value, default: ast.expr | None, error: str) -> Value:
    if default is None:
        return v.present(found, error)
    other = frame.value(default)
    if other.type == t.NONE:
        return found
    type_ = t.join(found.type.item, other.type)
    term = ir.idiom("$0.getD $1", v.coerced(found, Ty("optional", (type_,))).term, v.coerced(other, type_).term)
    return v.at_path(term, type_, "", found.shares | other.shares)


def _extreme(frame: Frame, name: str, given: list[Value]) -> Value:
    if any(v.present(arg).type not in (t.INT, t.BOOL, t.BYTE) for arg in given):
        return table.apply(frame, name, v.listed(given))
    result, sign = frame.unknown(), 1 if name == "max" else -1
    frame.facts = frame.facts.given(*((result - arg.linear) * sign for arg in given if arg.linear))
    if all(frame.proves(arg.linear) for arg in given):
        frame.facts = frame.facts.given(result)
    return replace(reduce(lambda left, right: table.apply(frame, name, left, right), given), linear=result)


def method_call(frame: Frame, receiver: ast.expr, name: str, node: ast.Call) -> Value:
    match name, receiver:
        case "format", ast.Constant(str(template)) if not node.keywords:
            return formatting.joined_text(frame, formatting.format_pieces(template, node.args))
        case "sort", _ if node.keywords:
            ordered = ast.Call(ast.Name("sorted", ast.Load()), [receiver], node.keywords)
            return method_call(frame, receiver, "__become__", ast.Call(node.func, [ordered], []))
        case "to_bytes", _ if node.args and (
            order := _byte_order([*node.args[1:], *(keyword.value for keyword in node.keywords)])
        ):
            return table.apply(frame, f"to_{order}", *frame.values([receiver, node.args[0]]))
        case "encode" | "decode", _ if [ast.unparse(arg).lower() for arg in node.args] == ["'ascii'"]:
            return table.apply(frame, f"{name}_ascii", frame.value(receiver))
        case _, _ if name in AS_OPERATORS and len(node.args) == AS_OPERATORS[name].count("first"):
            first = next(iter(node.args), receiver)
            return frame.value(expression(AS_OPERATORS[name], receiver, whole=receiver, first=first))
        case _, _ if (name, len(node.args)) in _ON_QUEUES and frame.peek(receiver).type.flavour == "Queue":
            first = next(iter(node.args), receiver)
            return frame.value(expression(_ON_QUEUES[name, len(node.args)], receiver, whole=receiver, first=first))
        case "popitem", _:
            return _popped_item(frame, receiver, _positional(name, node))
        case "pop" | "popleft", _:
            return _popped(frame, receiver, node.args or [ast.Constant(0 if name == "popleft" else -1)])
        case "setdefault", _ if len(node.args) == 2:
            whole, key, default = frame.values([receiver, *node.args])
            item = frame.kept(table.apply(frame, ".get", whole, key, default), "item")
            places.change(frame, receiver, table.apply(frame, "put", whole, key, item), default.shares)
            return replace(item, shares=item.shares | frame.value(receiver).shares)
    is_change = table.changes_receiver(f".{name}")
    frame.changing = receiver if is_change else frame.changing
    if (
        is_change
        and isinstance(receiver, ast.Call)
        and isinstance(receiver.func, ast.Attribute)
        and receiver.func.attr == "setdefault"
    ):
        frame.value(receiver)
        receiver = ast.Subscript(receiver.func.value, receiver.args[0], ast.Load())
    whole, *given = frame.values([receiver, *_positional(name, node)])
    whole = v.present(whole, '(.other "AttributeError")')
    if whole.type.names and (groups := patterns.match_call(frame, whole, name, given)):
        return groups
    if name == "join" and whole.term == ir.Text("") and len(given) == 1:
        parts = v.iterated(given[0])
        if parts.type.item in (t.CHAR, t.STR):
            return Value(ir.applied("String.ofList" if parts.type.item == t.CHAR else "String.join", parts.term), t.STR)
    result = table.apply(frame, f".{name}", whole, *given)
    if whole.type.kind == "dict" and any(value.type.flavour == t.UNORDERED for value in (whole, *given)):
        is_listing = name in ("keys", "values", "items", "update", "copy")
        result = replace(result, type=replace(result.type, flavour=t.UNORDERED)) if is_listing else result
    if not is_change:
        return result
    added = [] if name == "__become__" else given
    places.change(frame, receiver, result, v.built_from(result.term, result.type, added).shares)
    return v.NONE


def _popped_item(frame: Frame, receiver: ast.expr, arguments: list[ast.expr]) -> Value:
    whole, last = frame.value(receiver), ast.unparse(next(iter(arguments), ast.Constant(True)))
    if whole.type.kind != "dict" or whole.type.flavour == t.UNORDERED or last not in ("True", "False"):
        raise RefusalError(f"this `popitem` on `{whole.type}` cannot be translated yet")
    end, rest = ("getLast?", "dropLast") if last == "True" else ("head?", "tail")
    found = Value(ir.idiom(f"$0.{end}", v.anchored(whole)), t.optional(t.tuple_of(whole.type.items)))
    item = frame.kept(v.present(found, ".keyError"), "popped")
    places.change(frame, receiver, replace(whole, term=ir.idiom(f"$0.{rest}", v.anchored(whole)), linear=None))
    return item


def _popped(frame: Frame, receiver: ast.expr, arguments: list[ast.expr]) -> Value:
    whole, index, *default = frame.values([receiver, *arguments])
    whole = v.present(whole, '(.other "AttributeError")')
    if whole.type.kind == "set":
        v.iterated(whole)
    index = frame.kept(index, "key") if ir.has_effects(index.term) else index
    at = places.from_end(frame, whole, index)
    item = frame.kept(table.apply(frame, ".get" if default else "get", whole, at, *default), "popped")
    if whole.type.kind == "dict":
        rest = replace(
            whole,
            term=ir.idiom("$0.filter (·.1 ≠ $1)", whole.term, v.coerced(index, whole.type.item).term),
            linear=None,
        )
    elif index.term in (ir.Number(0), ir.Number(-1)):
        term = ir.idiom("$0.tail" if index.term == ir.Number(0) else "$0.dropLast", v.anchored(whole))
        rest = replace(whole, term=term, linear=whole.linear and whole.linear - 1)
    else:
        rest = table.apply(frame, "delete", whole, at)
    if not places.is_place(receiver):
        if v.built_from(whole.term, whole.type, [whole]).shares != whole.shares:
            raise RefusalError("it changes an object that an expression chooses")
        return item
    places.change(frame, receiver, rest)
    return replace(item, shares=frozenset(share for share in item.shares if share[0] != whole.path))
