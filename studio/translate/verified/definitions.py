"""Functions as definitions, and contracts and lemmas as statements."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import TypeVar

from studio.translate import form as f
from studio.translate.parsing import Expr
from studio.translate.quoting import lean_word
from studio.translate.refusal import RefusalError
from studio.translate.verified import sorts as s
from studio.translate.verified.binding import require_quantifiable
from studio.translate.verified.calls import called
from studio.translate.verified.numbers import coerced
from studio.translate.verified.premises import all_of, premises
from studio.translate.verified.scope import DEFAULT, Scope, Signature, Typed, as_prop

T = TypeVar("T")
_MOST_PASSES = 40
_FUEL = f.Name("fuel")


def settled(scope: Scope, work: Callable[[], T]) -> T:
    """Passes learn the types that the source leaves out, and the last one writes the Lean."""

    def state() -> list[str]:
        return list(map(str, scope.cells.values()))

    def run() -> T:
        scope.needs, scope.is_classical, scope.recursions = set(), False, []
        with scope.nested():
            return work()

    scope.is_final = False
    for _ in range(_MOST_PASSES):
        before = state()
        run()
        if state() == before:
            cells = [cell for each in scope.cells.values() if isinstance(cell := s.resolved(each).of, s.Cell)]
            if not cells:
                break
            for cell in (
                [each for each in cells if each.hint not in (None, s.INT)]
                or [each for each in cells if each.hint]
                or cells[:1]
            ):
                cell.bound = cell.hint or s.INT
    scope.is_final = True
    return run()


def bind_parameters(scope: Scope, signature: Signature) -> list[f.Binder]:
    records = []
    for variable, trait in signature.traits:
        name = scope.bind(lean_word(trait.declaration.short_name) + variable, s.UNIT)
        scope.traits[variable, trait] = name
        records.append(f.Binder(name.text, f.Type(scope.world.trait_name(trait), (s.lean_type(s.variable(variable)),))))
    pairs = zip(signature.syntax.parameters, signature.parameters, strict=True)
    return records + [
        f.Binder(scope.bind(each.name if each.name != "_" else "unused", sort).text, s.lean_type(sort))
        for each, sort in pairs
    ]


def type_binders(variables: Sequence[str], needs: set[tuple[str, str]], brackets: str = "{}") -> list[f.Binder]:
    classes = [f.Binder("", f.Type(kind, (s.lean_type(s.variable(name)),)), "[]") for kind, name in sorted(needs)]
    return [*(f.Binder(s.type_variable(each), f.SORT, brackets) for each in variables), *classes]


def requirements(scope: Scope, clauses: Sequence[Expr]) -> list[Typed]:
    scope.in_premise = True
    try:
        return [found for each in clauses if (found := scope.claim(each)).term != f.TRUE]
    finally:
        scope.in_premise = False


def versions(scope: Scope, own: Signature, doc: str) -> Iterator[tuple[f.Definition, ...]]:
    """The best first. Each one's last definition is the function itself. `own` comes to fit the version."""
    scope.own, scope.is_machine_code = own, own.syntax.is_machine_code

    def body() -> tuple[list[f.Binder], Typed]:
        binders = bind_parameters(scope, own)
        value = scope.typed(own.syntax.body, own.result)
        if not value.is_decidable:
            return binders, value
        return binders, Typed(coerced(scope, value, own.result), own.result)

    def whole(binders: Sequence[f.Binder], term: f.Term, measure: f.Term | None = None) -> f.Definition:
        own.needs |= scope.needs
        own.is_classical = scope.is_classical
        result = f.PROP if own.is_prop else s.lean_type(own.result)
        keyword = "noncomputable def" if own.is_classical and not own.is_prop else "def"
        return f.Definition(
            own.name, (*type_binders(own.syntax.variables, own.needs), *binders), result, term, doc, measure, keyword
        )

    binders, value = settled(scope, body)
    if scope.recursions and (value.is_prop or scope.needs):
        own.is_prop, own.needs = value.is_prop, set(scope.needs)
        binders, value = settled(scope, body)
    own.is_prop, recursions = value.is_prop, scope.recursions
    yield (whole(binders, value.term),)
    if not recursions:
        return
    needs, is_classical = set(scope.needs), scope.is_classical
    guard, measures, is_stated = settled(scope, lambda: _guard_and_measures(scope, own, recursions))
    scope.needs |= needs
    scope.is_classical |= is_classical
    for measure in measures:
        yield (whole(binders, value.term, measure),)
    scope.need(DEFAULT, own.result)
    for measure in measures if guard else ():
        yield (whole(binders, f.If(guard or f.TRUE, value.term, f.Name("default")), measure),)
    if is_stated:
        # The source's verifier has shown that the measure falls, so this much fuel is enough.
        plain, helper = whole(binders, value.term), f.Reference(f"{own.name}WithFuel")
        inner = f.rewritten(
            plain.body, lambda node: f.applied(helper, _FUEL) if node == f.Reference(own.name) else node
        )
        arms = (((f.Number(0),), f.Name("default")), ((f.Infix("+", _FUEL, f.Number(1)),), inner))
        leading = [each for each in plain.binders if each.brackets != "()"]
        fuelled = replace(
            plain,
            name=helper.name,
            binders=(*leading, f.Binder("fuel", f.NAT), *binders),
            body=f.Match((_FUEL,), arms),
            doc="",
        )
        yield (
            fuelled,
            replace(
                plain,
                body=f.applied(
                    helper, f.Infix("+", measures[0], f.Number(2)), *(f.Name(each.name) for each in binders)
                ),
            ),
        )


def _guard_and_measures(
    scope: Scope, own: Signature, recursions: Sequence[Sequence[f.Term]]
) -> tuple[f.Term | None, list[f.Term], bool]:
    """The precondition, sizes that may fall with each call, and whether the source says that the first one does."""
    bind_parameters(scope, own)
    values = [scope.locals[each.name] for each in own.syntax.parameters if each.name in scope.locals]
    given = [each for each in requirements(scope, own.syntax.requires) if each.is_decidable]
    changing = [each for at, each in enumerate(values) if any(call[at] != each.term for call in recursions)]
    stated = [scope.typed(each) for each in own.syntax.decreases]
    stated = [each for each in stated if each not in values or each in changing]
    sizes = []
    for each in stated or changing:
        kind = s.carrier(each.sort)
        if s.is_number(kind):
            sizes.append(coerced(scope, each, s.NAT))
        elif kind.name == "seq":
            sizes.append(f.idiom("$0.length", each.term))
    return all_of(given).term if given else None, sizes, len(sizes) == len(stated or changing) == 1


def statement(scope: Scope, own: Signature, function: Signature | None, name: str, doc: str) -> f.Definition:
    """Of a lemma, or of the contract of `function`."""
    syntax = own.syntax
    scope.wants_bool = False
    for sort in own.parameters:
        require_quantifiable(sort)

    def claim() -> tuple[list[f.Binder], f.Term]:
        binders = bind_parameters(scope, own)
        terms = [f.Name(each.name) for each in binders[len(own.traits) :]]
        given = [each for term, sort in zip(terms, own.parameters, strict=True) for each in premises(scope, term, sort)]
        given += requirements(scope, syntax.requires)
        if function:
            result = called(scope, function, scope.types, terms, syntax.body)
            scope.locals[syntax.results[0].name or " result"] = result
            bound, implied = [], premises(scope, result.term, result.sort)
        else:
            sorts = [scope.world.sort_of(each.type, scope) for each in syntax.results]
            bound = [(scope.bind(each.name, sort), sort) for each, sort in zip(syntax.results, sorts, strict=True)]
            implied = [each for term, sort in bound for each in premises(scope, term, sort)]
        parts = [*implied, *map(scope.claim, syntax.ensures)]
        if scope.is_final and not parts:
            raise RefusalError("it ensures nothing")
        conclusion = as_prop(all_of(parts))
        conclusion = (
            f.Quantified("∃", tuple(f.Binder(term.text, s.lean_type(sort)) for term, sort in bound), conclusion)
            if bound
            else conclusion
        )
        return binders, f.joined("→", [*(each.term for each in given), conclusion])

    binders, body = settled(scope, claim)
    everything = (*type_binders(syntax.variables, scope.needs, "()"), *binders)
    return f.Definition(name, (), f.PROP, f.Quantified("∀", everything, body) if everything else body, doc)


def precondition(scope: Scope, own: Signature, name: str, doc: str) -> f.Definition:
    def claim() -> tuple[list[f.Binder], f.Term]:
        binders = bind_parameters(scope, own)
        terms = [f.Name(each.name) for each in binders[len(own.traits) :]]
        given = [each for term, sort in zip(terms, own.parameters, strict=True) for each in premises(scope, term, sort)]
        return binders, as_prop(all_of([*given, *requirements(scope, own.syntax.requires)]))

    binders, body = settled(scope, claim)
    return f.Definition(name, (*type_binders(own.syntax.variables, scope.needs), *binders), f.PROP, body, doc)
