"""The arithmetic functions of Rust and `vstd` that work at every width."""

from collections.abc import Sequence

from studio.translate import ir
from studio.translate.parsing import Expr
from studio.translate.refusal import RefusalError
from studio.translate.verified import sorts as s
from studio.translate.verified.numbers import coerced, converted
from studio.translate.verified.scope import Scope, Typed
from studio.translate.verified.sorts import Sort

_OPERATORS = {"add": "+", "sub": "-", "mul": "*"}
_MODES = ("", "wrapping", "checked", "saturating")


def has(name: str) -> bool:
    mode, _, operation = name.rpartition("_")
    return name in ("min", "max") or (mode in _MODES and operation in _OPERATORS)


def apply(scope: Scope, site: Expr, name: str, operands: Sequence[Typed]) -> Typed:
    """Both operands have one type. A bare `add`, `sub` or `mul` of Verus's specs wraps."""
    sort = scope.unknown(site, "operands")
    left, right = (coerced(scope, operand, sort) for operand in operands)
    left, (mode, _, operation) = scope.anchored(left, sort), name.rpartition("_")
    if not scope.is_final:
        return Typed(left, Sort("Option", (sort,), s.OPTION) if mode == "checked" else sort)
    if name in ("min", "max"):
        return Typed(ir.applied(name, left, right), sort)
    if not (limits := s.limits(sort)):
        raise RefusalError(f"`{name}` is used on a `{sort}`, which has no width")
    wrapped = ir.Infix(_OPERATORS[operation], left, right)
    if mode in ("", "wrapping"):
        return Typed(wrapped, sort)
    exact = ir.Infix(_OPERATORS[operation], *(converted(scope, side, sort, s.INT) for side in (left, right)))
    low, high = map(ir.Number, limits)
    if mode == "saturating":
        return Typed(converted(scope, ir.applied("max", low, ir.applied("min", exact, high)), s.INT, sort), sort)
    fits = ir.Infix("∧", ir.Infix("≤", low, exact), ir.Infix("≤", exact, high))
    return Typed(ir.If(fits, ir.applied("Option.some", wrapped), ir.Name("none")), Sort("Option", (sort,), s.OPTION))
