"""How many rounds a `while` can take, so that its draft is a total function."""

from collections.abc import Iterator, Sequence

from studio.translate import ir
from studio.translate.flow import names_in
from studio.translate.parsing import Expr
from studio.translate.refusal import RefusalError
from studio.translate.verified import numbers
from studio.translate.verified import sorts as s
from studio.translate.verified.binding import conjuncts
from studio.translate.verified.places import assigned_in
from studio.translate.verified.premises import is_bit_vector
from studio.translate.verified.scope import Scope, Typed

_UNBOUNDED = ir.Name("Source.unbounded")


def size_of(scope: Scope, measure: Typed) -> ir.Term | None:
    """A `Nat` that falls when the measure does."""
    kind = s.carrier(measure.sort)
    if s.is_number(kind) or kind == s.CHAR:
        return numbers.converted(scope, measure.term, kind, s.NAT)
    if kind.name in ("seq", *s.FINITE):
        return ir.idiom("$0.length", scope.anchored(measure.term, kind))
    if kind == s.BOOL:
        return ir.idiom("$0.toNat", scope.as_bool(measure))
    if isinstance(kind.of, s.Data) and (size := scope.world.size_function(kind.of)):
        return ir.applied(size, measure.term)
    return None


def counts(scope: Scope, loop: Expr, steps: ir.Block) -> list[ir.Term]:
    """One count is a bound. Several are those of loops inside each other, for a lexicographic measure.

    When the inner loop has run out, its part of the measure cannot have fallen each time, so an earlier part has.
    """
    test, stated, body = loop.args
    with scope.specification():
        if not stated.args and (gap := _steady_gap(scope, test, body, steps)):
            return [_plus(gap, 1)]
        try:
            sizes = _stated(scope, stated.args) if stated.args else list(_guessed(scope, test))
        except RefusalError:  # the measure may be a ghost variable
            if gap := _steady_gap(scope, test, body, steps):
                return [_plus(gap, 1)]
            if not scope.is_final:
                return [ir.WILDCARD]
            if not scope.world.names.is_rust:
                raise
            sizes = []
    if not sizes and scope.world.names.is_rust:
        return [_UNBOUNDED]
    if not sizes:
        raise RefusalError("a loop has no `decreases`, and its condition suggests none")
    # The measure may be 0 as a round starts, and need not fall in a round that leaves the loop.
    leaves = any(node.op in ("break", "continue", "return") for node in body.walk())
    return [_plus(size, 2 if leaves or len(sizes) > 1 else 1) for size in sizes]


def between(scope: Scope, low: Typed, high: Typed, *, is_closed: bool) -> ir.Term:
    """The count of a `for`."""
    if not scope.is_final:
        return ir.WILDCARD
    with scope.specification():
        end = numbers.calculated(scope, "+", high, Typed(ir.Number(1), s.LITERAL), None) if is_closed else high
        gap = _gap(scope, low, end)
    return numbers.converted(scope, gap.term, gap.sort, s.NAT)


def _plus(size: ir.Term, extra: int) -> ir.Term:
    return ir.Infix("+", size, ir.Number(extra))


def _stated(scope: Scope, measures: Sequence[Expr]) -> list[ir.Term]:
    values = [scope.typed(measure) for measure in measures]
    sizes = [size_of(scope, value) if scope.is_final else ir.WILDCARD for value in values]
    if None in sizes:
        raise RefusalError(f"a loop's `decreases` is a `{values[sizes.index(None)].sort}`, which gives no count")
    return [size for size in sizes if size]


def _comparisons(test: Expr) -> Iterator[tuple[Expr, str, Expr]]:
    """With the lower side first."""
    for part in conjuncts(test):
        if part.op == "binary" and part.text in ("<", "<=", "!=", ">", ">="):
            low, high = reversed(part.args) if part.text[0] == ">" else part.args
            yield low, part.text.replace(">", "<"), high


def _gap(scope: Scope, low: Typed, high: Typed) -> Typed:
    return high if low.term == ir.Number(0) else numbers.calculated(scope, "-", high, low, None)


def _guessed(scope: Scope, test: Expr) -> Iterator[ir.Term]:
    """Dafny guesses a measure from each comparison, and proves that it falls. Verus does neither."""
    if not scope.is_final:
        yield ir.WILDCARD
    for first, operator, second in _comparisons(test) if scope.is_final and not scope.world.names.is_rust else ():
        low, high = scope.typed(first), scope.typed(second)
        if s.is_number(low.sort) or s.carrier(low.sort) == s.CHAR:
            gap = _gap(scope, high, low) if high.term == ir.Number(0) and operator == "!=" else _gap(scope, low, high)
            whole = scope.anchored(numbers.converted(scope, gap.term, gap.sort, s.INT), s.INT)
            is_signed = operator == "!=" and s.carrier(gap.sort) != s.NAT
            yield ir.idiom("$0.natAbs", whole) if is_signed else numbers.converted(scope, gap.term, gap.sort, s.NAT)
        elif s.carrier(low.sort).name in ("seq", *s.FINITE):
            sides = [side for side in (low, high) if side.term != ir.Bracketed("[]", ())]
            yield ir.joined("+", [ir.idiom("$0.length", side.term) for side in sides], ir.Number(0))


def _steady_gap(scope: Scope, test: Expr, body: Expr, steps: ir.Block) -> ir.Term | None:
    """The gap of an `i < n` in the condition, where each round is seen to narrow it."""
    if not scope.is_final or any(node.op == "continue" for node in body.walk()):
        return None
    assigned = assigned_in(steps)
    for low, operator, high in _comparisons(test):
        for moving, sign, fixed in ((low, "+", high), (high, "-", low)):
            name = moving.args[0] if _is_offset(moving) else moving
            if operator == "!=" or name.op != "name" or not any(_steps(line, name.text, sign) for line in body.args):
                continue
            variable, is_hidden = scope.typed(name), any(_declares(line, name.text) for line in body.args)
            is_once = [assigned.count(own) for own in names_in(variable.term)] == [1]
            is_exact = s.is_number(variable.sort) and not is_bit_vector(variable.sort)
            if is_once and is_exact and not is_hidden and _stays(scope, fixed, assigned):
                return size_of(scope, _gap(scope, scope.typed(low), scope.typed(high)))
    return None


def _is_offset(node: Expr) -> bool:
    return node.op == "binary" and node.text in ("+", "-") and node.args[1].op == "number"


def _steps(statement: Expr, name: str, sign: str) -> bool:
    match statement.args[0] if statement.op == "result" else statement:
        case Expr("assign", (Expr("name", _, target), Expr("binary", (Expr("name", _, old), by), operator))):
            return target == old == name and operator == sign and by.op == "number" and by.text[0] != "0"
    return False


def _declares(statement: Expr, name: str) -> bool:
    return statement.op == "declare" and name in statement.args[0].names


def _stays(scope: Scope, bound: Expr, assigned: Sequence[str]) -> bool:
    return not names_in(scope.typed(bound).term).intersection(assigned)
