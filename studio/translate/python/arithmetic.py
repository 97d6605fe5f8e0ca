"""Binary operators, with what is known of their results."""

import ast
from dataclasses import replace

from studio.translate import ir
from studio.translate.python import table
from studio.translate.python import types as t
from studio.translate.python import values as v
from studio.translate.python.facts import Linear, magnitude
from studio.translate.python.frame import Frame
from studio.translate.python.sharing import TWICE, objects_in
from studio.translate.python.values import Value
from studio.translate.refusal import RefusalError

METHODS = {"Add": "add", "Sub": "sub", "Mult": "mul", "MatMult": "matmul", "Div": "truediv", "FloorDiv": "floordiv"}
METHODS |= {
    "Mod": "mod",
    "Pow": "pow",
    "LShift": "lshift",
    "RShift": "rshift",
    "BitAnd": "and",
    "BitOr": "or",
    "BitXor": "xor",
}


def operated(frame: Frame, operator: ast.operator, left: Value, right: Value) -> Value:
    name = type(operator).__name__
    method = METHODS.get(name)
    if own := frame.special(f"__{method}__", left, right) or frame.special(f"__r{method}__", right, left):
        return own
    left, right = v.present(left), v.present(right)
    if name == "Div":
        raise RefusalError("`/` gives a float")
    if name == "Mult" and right.type.kind in ("list", "tuple", "str", "char"):
        left, right = right, left
    if name == "Mult" and left.type.kind == "list":
        return _repeated(frame, left, right)
    if left.type.kind == right.type.kind == "tuple" and name == "Add":
        left, right = (
            replace(iterated := v.iterated(side), type=replace(iterated.type, flavour="tuple"))
            for side in (left, right)
        )
    result = table.apply(frame, name, left, right)
    if result.type == t.INT:
        return replace(
            result, linear=_bounded(frame, name, left.linear or frame.unknown(), right.linear or frame.unknown())
        )
    if name == "Add" and left.linear and right.linear:
        return replace(result, linear=left.linear + right.linear)
    return result


def _repeated(frame: Frame, items: Value, count: Value) -> Value:
    result = table.apply(frame, "Mult", items, count)
    shares = result.shares | {(TWICE, path) for path in objects_in(items.type.item)}
    if isinstance(items.term, ir.Bracketed) and len(items.term.items) == 1 and count.type == t.INT:
        item = v.anchored(Value(items.term.items[0], items.type.item))
        size = count.linear if frame.proves(count.linear) else _at_least(frame, count.linear)
        return Value(ir.applied("List.replicate", v.as_natural(count), item), items.type, size, shares=shares)
    return replace(result, shares=shares)


def _at_least(frame: Frame, least: Linear | None) -> Linear | None:
    if least is None:
        return None
    frame.facts = frame.facts.given((size := frame.unknown()) - least)
    return size


def _bounded(frame: Frame, name: str, left: Linear, right: Linear) -> Linear:
    constant = None if right.terms else right.constant
    if name in ("Add", "Sub"):
        return left + right if name == "Add" else left - right
    if name == "Mult" and (constant is not None or not left.terms):
        return left * constant if constant is not None else right * left.constant
    if name == "RShift" and constant is not None and 0 <= constant <= 64:
        name, constant = "FloorDiv", 2**constant
    result, known = frame.unknown(), []
    least = [next((bound for bound in (1, 0) if frame.proves(side, bound)), None) for side in (left, right)]
    if name == "FloorDiv" and constant is not None and constant > 0:
        known = [left - result * constant, result * constant + (constant - 1) - left]
    elif name == "Mod" and least[1] == 1:
        known = [result, right - result - 1]
    elif name == "Mod" and (divisor := magnitude(right)) and (remainder := magnitude(result)):
        known = [divisor - remainder - 1]
    elif name == "BitAnd":
        known = [
            gap
            for side, low in zip((left, right), least, strict=True)
            if low is not None
            for gap in (result, side - result)
        ]
    elif name in ("Pow", "LShift") and least[0] is not None:
        known = [result - least[0]]
    elif least[0] is not None and least[1] is not None:
        known = [result - (least[0] * least[1] if name == "Mult" else 0)]
        known += [left - result] if name in ("FloorDiv", "RShift") else []
    frame.facts = frame.facts.given(*known)
    return result
