"""What a source's type says of a value, beyond what its Lean type says."""

from collections.abc import Sequence

from studio.translate import ir
from studio.translate.refusal import RefusalError
from studio.translate.verified import sorts as s
from studio.translate.verified.folds import shape_of
from studio.translate.verified.matching import field_word
from studio.translate.verified.scope import Prototype, Scope, Typed, proposition
from studio.translate.verified.sorts import Sort


def is_constrained(sort: Sort, seen: set[s.Data] | None = None) -> bool:
    sort, seen = s.resolved(sort), seen or set()
    if isinstance(sort.of, s.Subset):
        return bool(sort.of.predicate or sort.of.limits) or is_constrained(s.base_of(sort), seen)
    inner = list(sort.args)
    if isinstance(sort.of, s.Data) and sort.of not in seen:
        seen.add(sort.of)
        inner += [field for fields in sort.of.constructors.values() for field in fields.values()]
    return any(is_constrained(premise, seen) for premise in inner)


def all_of(parts: Sequence[Typed]) -> Typed:
    return parts[0] if len(parts) == 1 else proposition(ir.joined("∧", [part.term for part in parts]), *parts)


def is_bit_vector(sort: Sort) -> bool:
    """Lean decides `∀ x ∈ xs, …` for these by trying every bit vector, so such a claim needs `listed_test`."""
    return (s.machine(sort) or ("",))[0] == "bv"


def listed_test(variable: ir.Ascribed, items: ir.Term, claim: ir.Term, *, is_universal: bool) -> ir.Term:
    """A quantifier over a list, written with `all` or `any`."""
    test = ir.Lambda((variable,), ir.applied("decide", claim))
    return ir.Infix("=", ir.idiom("$0.all $1" if is_universal else "$0.any $1", items, test), ir.Name("true"))


def premises(scope: Scope, term: ir.Term, sort: Sort) -> list[Typed]:
    sort = s.resolved(sort)
    if not scope.is_final or not is_constrained(sort):
        return []
    if limits := s.wide_limits(sort):
        low, high = map(ir.Number, limits)
        tests = [ir.Infix("≤", low, term)] if limits[0] else []
        return [proposition(test) for test in (*tests, ir.Infix("≤", term, high))]
    if isinstance(sort.of, s.Subset):
        own = [_holds(scope, scope.world.predicate(sort.of), term, sort.args)] if sort.of.predicate else []
        return premises(scope, term, s.base_of(sort)) + own
    if validity := scope.validities.get(shape_of(sort)):
        return [_is_valid(scope, validity, term)]
    if sort.name == "tuple":
        return [
            premise
            for at, part in enumerate(sort.args)
            for premise in premises(scope, ir.projection(term, at, len(sort.args)), part)
        ]
    if sort.name in ("seq", *s.FINITE) or sort.of is s.OPTION:
        with scope.nested():
            item = Sort("tuple", sort.args) if sort.name == "map" else sort.args[0]
            name = scope.bind("each", item)
            inner = all_of(premises(scope, name, item))
        if is_bit_vector(item) and inner.is_decidable:
            variable, items = ir.Ascribed(name, s.lean_type(item)), scope.anchored(term, sort)
            return [proposition(listed_test(variable, items, inner.term, is_universal=True))]
        return [proposition(ir.idiom("∀ @0 ∈ $1, @2", name, term, inner.term), inner)]
    if isinstance(sort.of, s.Data) and (validity := scope.world.validity(sort)):
        return [_is_valid(scope, validity, term)]
    if sort.name == "fn":
        with scope.nested():
            names = [scope.bind("argument", arg) for arg in sort.args[:-1]]
            given = [
                premise.term
                for name, its in zip(names, sort.args, strict=False)
                for premise in premises(scope, name, its)
            ]
            result = premises(scope, ir.applied(term, *names), sort.args[-1])
        binders = tuple(ir.Binder(name.text, s.lean_type(its)) for name, its in zip(names, sort.args, strict=False))
        if not result:
            return []
        return [Typed(ir.Quantified("∀", binders, ir.joined("→", [*given, all_of(result).term])), s.BOOL, True, False)]
    raise RefusalError(f"what `{sort}` says of its values cannot be stated")


def length_limits(scope: Scope, term: ir.Term, sort: Sort) -> list[Typed]:
    """That the length of each `Vec` or slice in a value is a `usize`, as far as its structs and rows lead."""
    kind = s.carrier(sort)
    if isinstance(kind.of, s.Data) and kind.of.is_structure and not _holds_itself(kind):
        (fields,) = s.fields_of(kind).values()
        parts = ((ir.idiom(f"$0.{field_word(key)}", term), field) for key, field in fields.items())
        return [limit for part in parts for limit in length_limits(scope, *part)]
    if kind.name != "seq":
        return []
    with scope.nested():
        name = scope.fresh("each")
        inner = length_limits(scope, name, kind.args[0])
    own = proposition(ir.Infix("<", ir.idiom("$0.length", term), ir.Infix("^", ir.Number(2), ir.Number(64))))
    return [own, proposition(ir.idiom("∀ @0 ∈ $1, @2", name, term, all_of(inner).term))] if inner else [own]


def _holds_itself(sort: Sort) -> bool:
    return sum(part.of is sort.of for part in s.parts(sort, set())) > 1


def _is_valid(scope: Scope, validity: Prototype, term: ir.Term) -> Typed:
    return _holds(scope, validity, term, [s.variable(variable) for variable in validity.syntax.variables])


def _holds(scope: Scope, predicate: Prototype, term: ir.Term, types: Sequence[Sort]) -> Typed:
    values = dict(zip(predicate.syntax.variables, types, strict=True))
    for kind, name in predicate.needs:
        scope.need(kind, values[name])
    scope.is_classical |= predicate.is_classical and not predicate.is_prop
    return Typed(ir.applied(ir.Const(predicate.name), term), s.BOOL, predicate.is_prop, not predicate.is_prop)
