"""The expressions that bind variables: quantifiers, comprehensions and functions."""

from collections.abc import Iterator, Sequence

from studio.translate import ir
from studio.translate.parsing import ABSENT, Expr
from studio.translate.refusal import RefusalError
from studio.translate.verified import sorts as s
from studio.translate.verified.numbers import coerced, converted
from studio.translate.verified.premises import all_of, is_bit_vector, listed_test, premises
from studio.translate.verified.scope import DEFAULT, Scope, Typed, as_prop, proposition
from studio.translate.verified.sorts import Sort

_ONE = Expr("number", text="1")


def bound_variables(scope: Scope, binders: Sequence[Expr]) -> list[tuple[ir.Name, Sort]]:
    sorts = [
        scope.unknown(binder) if binder.args[0] is ABSENT else scope.world.sort_of(binder.args[0], scope)
        for binder in binders
    ]
    return [(scope.bind(binder.text, sort), sort) for binder, sort in zip(binders, sorts, strict=True)]


def require_quantifiable(sort: Sort) -> None:
    for part in s.parts(sort, set()):
        if part.name in ("fn", "iset", "imap") and any(
            leaf.name in s.FINITE for inner in part.args[: -1 if part.name != "iset" else 1] for leaf in s.parts(inner)
        ):
            raise RefusalError("it ranges over functions of sets, which in Lean could tell equal sets apart")


def conjuncts(node: Expr) -> Iterator[Expr]:
    if node.op == "binary" and node.text == "&&":
        for arg in node.args:
            yield from conjuncts(arg)
    else:
        yield node


def _guards(body: Expr, is_universal: bool) -> list[Expr]:
    if not is_universal:
        return list(conjuncts(body))
    if (body.op, body.text) == ("binary", "==>"):
        return [*conjuncts(body.args[0]), *_guards(body.args[1], True)]
    return []


def _limit(name: str, guards: Sequence[Expr], later: set[str], *, is_upper: bool) -> Expr | None:
    """A number that the variable is below, or one that it is not below."""
    for guard in (test for test in guards if test.op == "binary" and test.text in ("<", "<=", ">", ">=")):
        own, other = guard.args if guard.text.startswith("<") == is_upper else reversed(guard.args)
        if (own.op, own.text) == ("name", name):
            if not other.names & later:
                return Expr("binary", (other, _ONE), "+", guard.line) if is_upper and "=" in guard.text else other
            if other.op == "name" and (
                found := _limit(other.text, [test for test in guards if test is not guard], later, is_upper=is_upper)
            ):
                return found
    return None


def _domain(scope: Scope, binder: Expr, sort: Sort, guards: Sequence[Expr], later: set[str]) -> ir.Term | None:
    """A list that holds every value that can meet the guards."""
    for guard in guards if scope.is_final else ():
        if (
            guard.op == "library"
            and guard.text == "contains"
            and (guard.args[1].op, guard.args[1].text) == ("name", binder.text)
            and not guard.args[0].names & later
        ):
            whole = scope.typed(guard.args[0])
            if (kind := s.carrier(whole.sort)).name in ("seq", *s.FINITE):
                items = (
                    ir.applied("Source.keys", whole.term) if kind.name == "map" else scope.anchored(whole.term, kind)
                )
                return converted(scope, items, Sort("seq", kind.args[:1]), Sort("seq", (sort,)))
    if not scope.is_final or not s.is_number(sort):
        return None
    low, high = (_limit(binder.text, guards, later, is_upper=upper) for upper in (False, True))
    if high and s.carrier(sort) == s.NAT:
        return ir.applied("List.range", coerced(scope, scope.typed(high), s.NAT))
    if high and low and s.carrier(sort) == s.INT:
        return ir.applied("Source.range", *(coerced(scope, scope.typed(bound), s.INT) for bound in (low, high)))
    return None


def _domains(
    scope: Scope, binders: Sequence[Expr], sorts: Sequence[Sort], guards: Sequence[Expr]
) -> list[ir.Term] | None:
    found = [
        _domain(scope, binder, sort, guards, {later.text for later in binders[at:]})
        for at, (binder, sort) in enumerate(zip(binders, sorts, strict=True))
    ]
    return [part for part in found if part] if all(found) else None


def _has_open_numeral(domain: ir.Term) -> bool:
    """Lean asks how to decide `∀ i ∈ List.range (n + 1), …` before it has given the `1` a type, and gives up."""
    operands = (side for node in ir.nodes(domain) if isinstance(node, ir.Infix) for side in (node.left, node.right))
    return any(isinstance(side, ir.Number) for side in operands)


def quantified(scope: Scope, node: Expr) -> Typed:
    *binders, body = node.args
    is_universal = node.op == "forall"
    with scope.nested():
        bound = bound_variables(scope, binders)
        inner = scope.claim(body)
        given = [premise for name, sort in bound for premise in premises(scope, name, sort)]
        claim = proposition(
            ir.joined("→" if is_universal else "∧", [part.term for part in (*given, inner)]), *given, inner
        )
        if scope.wants_bool and claim.is_decidable:
            domains = _domains(scope, binders, [sort for _, sort in bound], _guards(body, is_universal))
        else:
            domains = None
    if domains:
        term = claim.term
        for (name, sort), domain in reversed(list(zip(bound, domains, strict=True))):
            if _has_open_numeral(domain) or is_bit_vector(sort):
                term = listed_test(ir.Ascribed(name, scope.lean_type(sort)), domain, term, is_universal=is_universal)
            else:
                term = ir.Quantified(f"{'∀' if is_universal else '∃'} {name.text} ∈", (), term, domain)
        return proposition(term)
    for _, sort in bound:
        require_quantifiable(sort)
    typed = tuple(ir.Binder(name.text, scope.lean_type(sort)) for name, sort in bound)
    return Typed(ir.Quantified("∀" if is_universal else "∃", typed, claim.term), s.BOOL, True, False)


def chosen(scope: Scope, node: Expr) -> Typed:
    *binders, body = node.args
    with scope.nested():
        bound = bound_variables(scope, binders)
        claim = as_prop(scope.claim(body))
    sort = bound[0][1] if len(bound) == 1 else Sort("tuple", tuple(variable for _, variable in bound))
    scope.need(DEFAULT, sort)
    scope.is_classical = True
    pattern = ir.Ascribed(ir.tuple_of([name for name, _ in bound]), scope.lean_type(sort))
    return Typed(ir.applied("Classical.epsilon", ir.Lambda((pattern,), claim)), sort)


def picked(scope: Scope, node: Expr) -> Typed:
    """A method's `:|` may give any value that meets the condition, so the draft takes the first in a list of them."""
    binder, body = node.args
    with scope.nested():
        ((name, sort),) = bound_variables(scope, [binder])
        test = all_of([*premises(scope, name, sort), scope.claim(body)])
        domains = _domains(scope, [binder], [sort], list(conjuncts(body)))
    if scope.is_final and not (domains and test.is_decidable):
        raise RefusalError("the values among which `:|` chooses cannot be listed")
    scope.need(DEFAULT, sort)
    meets = ir.Lambda((ir.Ascribed(name, scope.lean_type(sort)),), scope.as_bool(test))
    return Typed(ir.idiom("($0.find? $1).get!", *(domains or [ir.WILDCARD]), meets), sort)


def comprehension(scope: Scope, node: Expr) -> Typed:
    """`node.text` is the kind of collection. Its last arguments are the guard, the member or key, and a map's value."""
    *binders, guard, member, image = node.args
    with scope.nested():
        bound = bound_variables(scope, binders)
        implied = [premise for name, sort in bound for premise in premises(scope, name, sort)]
        test = all_of([*implied, scope.claim(guard)])
        parts = [scope.typed(part) for part in (member, image) if part is not ABSENT]
        terms = [scope.anchored(scope.as_bool(part), part.sort) for part in parts]
        domains = _domains(scope, binders, [sort for _, sort in bound], _guards(guard, False))
        sort = Sort(node.text, tuple(s.INT if s.resolved(part.sort) == s.LITERAL else part.sort for part in parts))
        candidate = scope.bind("candidate", sort.args[0])
    is_plain = len(bound) == 1 and terms[0] == bound[0][0]
    names = tuple(ir.Ascribed(name, scope.lean_type(variable)) for name, variable in bound)
    if node.text == "iset":
        typed = tuple(ir.Binder(name.text, scope.lean_type(variable)) for name, variable in bound)
        some = ir.Quantified("∃", typed, ir.Infix("∧", test.term, ir.Infix("=", candidate, terms[0])))
        return Typed(ir.Lambda(names, as_prop(test)) if is_plain else ir.Lambda((candidate,), some), sort)
    if scope.is_final and not (is_plain if node.text == "imap" else domains):
        raise RefusalError("the members of a comprehension cannot be listed")
    term: ir.Term = ir.If(
        scope.as_condition(test),
        ir.applied("some", terms[-1] if node.text == "imap" else ir.tuple_of(terms)),
        ir.Name("none"),
    )
    if node.text == "imap":
        return Typed(ir.Lambda(names, term), sort)
    for depth, (name, domain) in enumerate(reversed(list(zip(names, domains or (), strict=False)))):
        term = ir.idiom("$0.flatMap $1" if depth else "$0.filterMap $1", domain, ir.Lambda((name,), term))
    return Typed(term, sort)


def function_value(scope: Scope, node: Expr, expected: Sort | None) -> Typed:
    *binders, body = node.args
    if expected and s.carrier(expected).name == "fn" and len(s.carrier(expected).args) == len(node.args):
        wanted = s.carrier(expected)
    else:
        wanted = None
    with scope.nested():
        bound = bound_variables(scope, binders)
        for (_, sort), given in zip(bound, wanted.args if wanted else (), strict=False):
            s.flow(given, sort)
        result = wanted.args[-1] if wanted else scope.unknown(node)
        term = coerced(scope, scope.typed(body, result), result)
    names = tuple(ir.Ascribed(name, scope.lean_type(sort)) for name, sort in bound) or (ir.NOTHING,)
    return Typed(ir.Lambda(names, scope.anchored(term, result)), Sort("fn", (*(sort for _, sort in bound), result)))
