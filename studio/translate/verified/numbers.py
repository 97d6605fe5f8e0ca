"""Conversions and arithmetic. A difference is always taken in `Int`, and `/` and `%` are Euclid's, as in the source."""

from studio.translate import ir
from studio.translate.refusal import RefusalError
from studio.translate.verified import sorts as s
from studio.translate.verified.scope import Scope, Typed, proposition
from studio.translate.verified.sorts import Sort

COMPARISONS = {"<": "<", "<=": "≤", ">": ">", ">=": "≥", "==": "=", "!=": "≠"}
_BITWISE = {"&": "&&&", "|": "|||", "^": "^^^"}
_ITEM = ir.Name("item")


def coerced(scope: Scope, value: Typed, wanted: Sort) -> ir.Term:
    """Where this narrows a number, the source's verifier has shown that it fits."""
    is_negative = isinstance(value.term, ir.Number) and value.term.value < 0
    s.flow(s.INT if is_negative and s.carrier(wanted) == s.NAT else value.sort, wanted)
    term = scope.as_bool(value)
    return converted(scope, term, value.sort, wanted) if scope.is_final else term


def cast(scope: Scope, value: Typed, wanted: Sort) -> ir.Term:
    """Rust's `as` keeps the low bits. Lean's words do that by themselves, and the whole numbers of `WIDE` do not."""
    limits = s.wide_limits(wanted)
    own = (value.term.value,) * 2 if isinstance(value.term, ir.Number) else s.limits(value.sort)
    if not limits or (own and limits[0] <= own[0] and own[1] <= limits[1]):
        return coerced(scope, value, wanted)
    whole, modulus = scope.anchored(coerced(scope, value, s.INT), s.INT), ir.Infix("^", ir.Number(2), ir.Number(128))
    return ir.applied("Int.bmod", whole, modulus) if limits[0] else ir.idiom("$0.toNat", ir.Infix("%", whole, modulus))


def converted(scope: Scope, term: ir.Term, given: Sort, wanted: Sort) -> ir.Term:
    given, wanted = s.carrier(given), s.carrier(wanted)
    if (
        given == s.LITERAL
        and isinstance(term, ir.Number)
        and s.is_number(wanted)
        and (term.value >= 0 or wanted != s.NAT)
    ):
        return term
    if s.lean_type(given) == s.lean_type(wanted):
        return term
    if all(s.is_number(side) or side == s.CHAR for side in (given, wanted)):
        return _number(scope, scope.anchored(term, given), given, wanted)
    if given.name == wanted.name and len(given.args) == len(wanted.args):
        inner = list(zip(given.args, wanted.args, strict=True))
        if given.name == "map":
            return converted(scope, term, *(Sort("seq", (s.product(side.args),)) for side in (given, wanted)))
        if given.name in ("seq", "set", "multiset") or given.of is s.OPTION:
            if isinstance(term, ir.Bracketed):
                return ir.Bracketed("[]", tuple(converted(scope, item, *inner[0]) for item in term.items))
            return ir.idiom(
                "$0.map $1",
                scope.anchored(term, given),
                ir.Lambda((ir.Ascribed(_ITEM, s.lean_type(given.args[0])),), converted(scope, _ITEM, *inner[0])),
            )
        if given.name == "tuple":
            return ir.tuple_of(
                [converted(scope, ir.projection(term, at, len(inner)), *part) for at, part in enumerate(inner)]
            )
        if given.name == "fn":
            names = [ir.Name(f"item{at}") for at in range(len(inner) - 1)]
            call = ir.applied(
                term, *(converted(scope, name, new, old) for name, (old, new) in zip(names, inner, strict=False))
            )
            return ir.Lambda(
                tuple(ir.Ascribed(name, s.lean_type(new)) for name, (_, new) in zip(names, inner, strict=False)),
                converted(scope, call, *inner[-1]),
            )
    raise RefusalError(f"a `{given}` is used as a `{wanted}`")


def _natural(term: ir.Term) -> ir.Term | None:
    """The `Nat` that an `Int` was made from."""
    match term:
        case ir.Number(value) if value >= 0:
            return term
        case ir.Ascribed(ir.Number(value) as inner, ir.INT):
            return inner if value >= 0 else None
        case ir.Ascribed(ir.Name() | ir.Apply() | ir.Idiom() | ir.Ascribed(_, ir.NAT) as inner, ir.INT) if (
            ir.is_anchored(inner)
        ):
            return inner.term if isinstance(inner, ir.Ascribed) else inner
    return None


def _number(scope: Scope, term: ir.Term, given: Sort, wanted: Sort) -> ir.Term:
    word = s.machine(given)
    if word or given == s.CHAR:
        is_signed = word is not None and word[0] == "i"
        term, given = ir.idiom("$0.toInt" if is_signed else "$0.toNat", term), s.INT if is_signed else s.NAT
    if wanted in (s.INT, s.LITERAL):
        # Lean would take the operands of a bare difference for `Int`s.
        is_simple = isinstance(term, ir.Name | ir.Apply | ir.Idiom | ir.Ascribed)
        return ir.Ascribed(term if is_simple else ir.Ascribed(term, ir.NAT), ir.INT) if given == s.NAT else term
    if word := s.machine(wanted):
        maker = f"{s.lean_type(wanted).name}.of{'Nat' if given == s.NAT else 'Int'}"
        return ir.applied(maker, *([ir.Number(word[1])] if word[0] == "bv" else []), term)
    if given != s.NAT:
        match term:
            case ir.Infix("-", left, right) if (first := _natural(left)) and (second := _natural(right)):
                term = ir.Infix("-", first, second)
            case _:
                term = _natural(term) or ir.idiom("$0.toNat", term)
    return ir.applied("Char.ofNat", term) if wanted == s.CHAR else term


def _common(scope: Scope, left: Typed, right: Typed, expected: Sort | None = None) -> Sort:
    for one, other in ((left, right), (right, left)):
        if isinstance(cell := s.resolved(one.sort).of, s.Cell) and not isinstance(s.resolved(other.sort).of, s.Cell):
            cell.hint = cell.hint if s.resolved(other.sort) == s.LITERAL and cell.hint else s.unconstrained(other.sort)
    known = [carrier for value in (left, right) if (carrier := s.carrier(value.sort)) != s.LITERAL]
    if any(bound.name == "?" for bound in known):
        raise s.UnresolvedError
    if not known:
        return s.carrier(expected) if expected and (s.machine(expected) or ("", 0))[0] == "bv" else s.INT
    are_natural = all(bound == s.NAT or (s.machine(bound) or ("",))[0] == "u" for bound in known)
    return known[0] if known[0] == known[-1] else s.NAT if are_natural else s.INT


def _fits(value: Typed, sort: Sort) -> bool:
    if not isinstance(value.term, ir.Number):
        return True
    if limits := s.limits(sort):
        return limits[0] <= value.term.value <= limits[1]
    return value.term.value >= 0 or sort != s.NAT


def _both(scope: Scope, left: Typed, right: Typed, sort: Sort) -> tuple[ir.Term, ir.Term]:
    first, second = (converted(scope, side.term, side.sort, sort) for side in (left, right))
    return first if ir.is_anchored(second) else scope.anchored(first, sort), second


def compared(scope: Scope, operator: str, left: Typed, right: Typed) -> Typed:
    sort = _common(scope, left, right)
    sort = sort if _fits(left, sort) and _fits(right, sort) else s.INT
    return proposition(ir.Infix(COMPARISONS[operator], *_both(scope, left, right, sort)))


def shifted(scope: Scope, operator: str, value: Typed, count: Typed) -> Typed:
    if not scope.is_final:
        return Typed(ir.WILDCARD, value.sort)
    sort, word = s.carrier(value.sort), s.machine(value.sort)
    if operator == "<<" and not word:
        raise RefusalError(f"`<<` is used on a `{sort}`, which has no width")
    whole, places = scope.anchored(value.term, sort), converted(scope, count.term, count.sort, s.NAT)
    if not word or word[0] == "bv":
        return Typed(ir.Infix(operator + operator[0], whole, places), value.sort)
    term = ir.Infix(operator + operator[0], whole, converted(scope, count.term, count.sort, sort))
    if scope.is_machine_code or (isinstance(places, ir.Number) and places.value < word[1]):
        return Typed(term, sort)
    # Lean takes the count modulo the width. In a spec of Verus's, all the bits are shifted out.
    rest = ir.Infix(">>>", whole, ir.Number(word[1] - 1)) if (word[0], operator) == ("i", ">>") else ir.Number(0)
    return Typed(ir.If(ir.Infix("<", places, ir.Number(word[1])), term, rest), sort)


def calculated(scope: Scope, operator: str, left: Typed, right: Typed, expected: Sort | None) -> Typed:
    sort = _common(scope, left, right, expected)
    kind = (s.machine(sort) or ("",))[0]
    if operator in _BITWISE and not kind:
        raise RefusalError(f"`{operator}` is used on a `{sort}`, which has no width")
    keeps_width = kind == "u" and operator in ("/", "%") and _fits(left, sort) and _fits(right, sort)
    stays = operator in _BITWISE or kind == "bv" or (kind and scope.is_machine_code) or keeps_width
    if not stays:
        is_natural = (sort == s.NAT or kind == "u") and operator != "-" and _fits(left, s.NAT) and _fits(right, s.NAT)
        sort = s.NAT if is_natural else s.INT
    result = next((side.sort for side in (left, right) if getattr(s.resolved(side.sort).of, "is_new", False)), sort)
    if s.wide_limits(result) and not scope.is_machine_code:
        result = sort
    operands = _both(scope, left, right, sort)
    term: ir.Term = ir.Infix(_BITWISE.get(operator, operator), *operands)
    if scope.is_machine_code and sort == s.INT and operator in ("/", "%"):  # Rust rounds towards zero
        term = ir.applied("Int.tdiv" if operator == "/" else "Int.tmod", *operands)
    return Typed(term, result if s.carrier(result) == sort else sort)


def negative(scope: Scope, value: Typed) -> Typed:
    if isinstance(value.term, ir.Number) and s.resolved(value.sort) == s.LITERAL:
        return Typed(ir.Number(-value.term.value), s.LITERAL)
    zero = calculated(scope, "-", Typed(ir.Number(0), s.LITERAL), value, None)
    assert isinstance(zero.term, ir.Infix)
    return Typed(ir.Prefix("-", scope.anchored(zero.term.right, zero.sort)), zero.sort)
