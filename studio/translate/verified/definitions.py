"""Functions as definitions, and contracts and lemmas as statements."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import TypeVar

from studio.task.links import Role
from studio.translate import ir
from studio.translate.lowering import lowered
from studio.translate.parsing import Expr
from studio.translate.quoting import lean_word
from studio.translate.refusal import RefusalError
from studio.translate.verified import sorts as s
from studio.translate.verified.binding import require_quantifiable
from studio.translate.verified.calls import called
from studio.translate.verified.numbers import coerced
from studio.translate.verified.places import unpacked
from studio.translate.verified.premises import all_of, length_limits, premises
from studio.translate.verified.rounds import size_of
from studio.translate.verified.scope import DEFAULT, Prototype, Scope, Typed, as_prop, proposition
from studio.translate.verified.statements import BodyWriter, is_imperative
from studio.translate.verified.syntax import FunctionSyntax

T = TypeVar("T")
_MOST_PASSES = 40
_FUEL = ir.Name("fuel")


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
            cells = [cell for sort in scope.cells.values() if isinstance(cell := s.resolved(sort).of, s.Cell)]
            if not cells:
                break
            for cell in (
                [other for other in cells if other.hint not in (None, s.INT)]
                or [other for other in cells if other.hint]
                or cells[:1]
            ):
                cell.bound = cell.hint or s.INT
    scope.is_final = True
    return run()


def bind_parameters(scope: Scope, signature: Prototype) -> list[ir.Binder]:
    records = []
    for variable, trait in signature.traits:
        name = scope.bind(lean_word(trait.declaration.short_name) + variable, s.UNIT)
        scope.traits[variable, trait] = name
        record = ir.LeanType(scope.world.trait_name(trait), (s.lean_type(s.variable(variable)),))
        records.append(ir.Binder(name.text, record))
    pairs = zip(signature.syntax.parameters, signature.parameters, strict=True)
    return records + [
        ir.Binder(scope.bind(key.name if key.name != "_" else "unused", sort).text, s.lean_type(sort))
        for key, sort in pairs
    ]


def type_binders(variables: Sequence[str], needs: set[tuple[str, str]], brackets: str = "{}") -> list[ir.Binder]:
    classes = [ir.Binder("", ir.LeanType(kind, (s.lean_type(s.variable(name)),)), "[]") for kind, name in sorted(needs)]
    return [*(ir.Binder(s.type_variable(variable), ir.SORT, brackets) for variable in variables), *classes]


def requirements(scope: Scope, clauses: Sequence[Expr]) -> list[Typed]:
    scope.in_premise = True
    try:
        return [found for clause in clauses if (found := scope.claim(clause)).term != ir.TRUE]
    finally:
        scope.in_premise = False


def outputs_remark(own: Prototype) -> str:
    """What the draft returns, where the source has that in its arguments."""
    changed = " and ".join(f"`{own.syntax.parameters[at].name}`" for at in own.syntax.changed)
    results = "its result, and then " if own.syntax.real_results else ""
    return (
        f"Returns {results}{changed} as the call leaves {'it' if len(own.syntax.changed) == 1 else 'them'}."
        if changed
        else ""
    )


def written_body(scope: Scope, own: Prototype) -> tuple[list[ir.Binder], Typed]:
    scope.is_machine_code = own.syntax.is_machine_code

    def body() -> tuple[list[ir.Binder], Typed]:
        binders = bind_parameters(scope, own)
        if is_imperative(own):
            return binders, Typed(BodyWriter(scope, own).body(), own.result)
        value = scope.typed(own.syntax.body, own.result)
        if not value.is_decidable:
            return binders, value
        return binders, Typed(coerced(scope, value, own.result), own.result)

    return settled(scope, body)


def as_definition(scope: Scope, own: Prototype, binders: Sequence[ir.Binder], body: ir.Term, doc: str) -> ir.Def:
    own.needs |= scope.needs
    own.is_classical |= scope.is_classical
    result = ir.PROP if own.is_prop else s.lean_type(own.result)
    keyword = "noncomputable def" if own.is_classical and not own.is_prop else "def"
    everything = (*type_binders(own.syntax.variables, own.needs), *binders)
    return ir.Def(own.name, everything, result, body, doc, keyword=keyword)


def until_stable(group: Sequence[Prototype], write: Callable[[], T]) -> T:
    """Writes definitions that call each other, until none learns more of its signature from the others."""
    while True:
        before = [(own.is_prop, own.is_classical, set(own.needs)) for own in group]
        written = write()
        if before == [(own.is_prop, own.is_classical, own.needs) for own in group]:
            return written


def versions(scope: Scope, own: Prototype, doc: str, role: Role) -> Iterator[tuple[ir.Def, ...]]:
    """The best first. Each one's last definition is the function itself. `own` comes to fit the version."""
    scope.own = own

    def whole(binders: Sequence[ir.Binder], term: ir.Term, measure: ir.Term | None = None) -> ir.Def:
        return replace(as_definition(scope, own, binders, term, doc), measure=measure)

    binders, value = written_body(scope, own)
    if scope.recursions and (value.is_prop or scope.needs):
        own.is_prop, own.needs = value.is_prop, set(scope.needs)
        binders, value = written_body(scope, own)
    own.is_prop, recursions = value.is_prop, scope.recursions
    *loops, main = lowered(whole(binders, value.term), scope.world.compiler.loop_names(own.name))
    value = replace(value, term=main.body)
    yield (*loops, main)
    if not recursions:
        return
    scope.is_machine_code = False
    measures, is_stated = settled(scope, lambda: _measures(scope, own, recursions))
    provable = measures
    if role is not Role.API or own.is_prop or own.is_classical:
        # A spec's copy of a helper calls the solver's APIs, whose bodies no proof of termination can unfold.
        names = [ir.Name(binder.name) for binder in binders[len(own.traits) :]]
        passed = [pair for call in recursions for pair in zip(names, call, strict=True)]
        opaque = {name for name, argument in passed if _reaches_api(scope, argument)}
        provable = [measure for measure in measures if opaque.isdisjoint(ir.nodes(measure))]
    for measure in provable:
        yield (*loops, whole(binders, value.term, measure))
    guard = settled(scope, lambda: _guard(scope, own)) if provable else None
    scope.need(DEFAULT, own.result)
    if guard:
        for measure in provable:
            yield (*loops, whole(binders, ir.If(guard, value.term, ir.Name("default")), measure))
    if is_stated:
        # The source's verifier has shown that the measure falls, so this much fuel is enough.
        plain, helper = whole(binders, value.term), ir.Const(f"{own.name}WithFuel")
        inner = ir.rewritten(plain.body, lambda node: ir.applied(helper, _FUEL) if node == ir.Const(own.name) else node)
        arms = (((ir.Number(0),), ir.Name("default")), ((ir.Infix("+", _FUEL, ir.Number(1)),), inner))
        leading = [binder for binder in plain.binders if binder.brackets != "()"]
        fuelled = replace(
            plain,
            name=helper.name,
            binders=(*leading, ir.Binder("fuel", ir.NAT), *binders),
            body=ir.Match((_FUEL,), arms),
            doc="",
        )
        yield (
            *loops,
            fuelled,
            replace(
                plain,
                body=ir.applied(
                    helper, ir.Infix("+", measures[0], ir.Number(2)), *(ir.Name(binder.name) for binder in binders)
                ),
            ),
        )


def _reaches_api(scope: Scope, term: ir.Term) -> bool:
    units = scope.world.compiler.units
    reached = [node.name for node in ir.nodes(term) if isinstance(node, ir.Const) and node.name in units]
    for name in reached:
        reached += [need for need in units[name].needs if need not in reached]
    return any(units[name].role is Role.API for name in reached)


def _guard(scope: Scope, own: Prototype) -> ir.Term | None:
    """What can be computed of the precondition."""
    bind_parameters(scope, own)
    scope.entry = dict(scope.locals)
    given = [premise for premise in requirements(scope, own.syntax.requires) if premise.is_decidable]
    return all_of(given).term if given else None


def _measures(scope: Scope, own: Prototype, recursions: Sequence[Sequence[ir.Term]]) -> tuple[list[ir.Term], bool]:
    """Sizes that may fall with each call, and whether the source says that the first one does."""
    bind_parameters(scope, own)
    scope.entry = dict(scope.locals)
    values = [scope.locals[parameter.name] for parameter in own.syntax.parameters if parameter.name in scope.locals]
    changing = [
        value
        for at, value in enumerate(values)
        if any(call[at] != value.term for call in recursions)
        or (own.syntax.parameters[at].is_mutable or (at in own.syntax.changed and scope.world.names.is_rust))
    ]
    stated = [scope.typed(measure) for measure in own.syntax.decreases]
    stated = [measure for measure in stated if measure not in values or measure in changing]
    # A parameter that each call takes a field of falls, whatever the others do.
    walked = [
        value
        for at, value in enumerate(values)
        if all(_is_field_of(scope, call[at], value.term) for call in recursions)
    ]
    measures = walked[:1] or stated or changing
    sizes = [size for measure in measures if scope.is_final and (size := size_of(scope, measure))]
    return sizes, len(sizes) == len(measures) == 1


def _is_field_of(scope: Scope, part: ir.Term, whole: ir.Term) -> bool:
    return isinstance(part, ir.Apply) and scope.world.is_accessor(part.function) and part.arguments == (whole,)


def _assumed(scope: Scope, own: Prototype) -> tuple[list[ir.Binder], list[ir.Name], list[Typed]]:
    """Bind the parameters. Gives the binders, their names, and what their types and `requires` say of them."""
    binders = bind_parameters(scope, own)
    terms = [ir.Name(binder.name) for binder in binders[len(own.traits) :]]
    given = [fact for term, sort in zip(terms, own.parameters, strict=True) for fact in premises(scope, term, sort)]
    if own.syntax.is_machine_code:
        given += [fact for pair in zip(terms, own.parameters, strict=True) for fact in length_limits(scope, *pair)]
    scope.entry = dict(scope.locals)
    return binders, terms, [*given, *requirements(scope, own.syntax.requires)]


def statement(scope: Scope, own: Prototype, function: Prototype | None, name: str, doc: str) -> ir.Def:
    """Draft the statement of a lemma, or of the contract of `function`."""
    syntax = own.syntax
    scope.wants_bool = False
    for sort in own.parameters:
        require_quantifiable(sort)

    def claim() -> tuple[list[ir.Binder], ir.Term]:
        binders, terms, given = _assumed(scope, own)
        implied = []
        if function:
            result = called(scope, function, scope.types, terms, syntax.body)
            outputs = [*syntax.real_results, *(syntax.parameters[at] for at in syntax.changed)]
            scope.exit = dict(zip((output.name for output in outputs), unpacked(result, len(outputs)), strict=True))
            scope.locals |= scope.exit
            implied = [*_kept_lengths(scope, syntax), *premises(scope, result.term, result.sort)]
        # The results of a lemma, and a method's ghost results, are only said to exist.
        unseen = [output for output in syntax.results if output.is_ghost or not function]
        sorts = [scope.world.sort_of(output.type, scope) for output in unseen]
        bound = [(scope.bind(output.name, sort), sort) for output, sort in zip(unseen, sorts, strict=True)]
        implied += [premise for term, sort in bound for premise in premises(scope, term, sort)]
        parts = [*implied, *map(scope.claim, syntax.ensures)]
        if scope.is_final and not parts:
            raise RefusalError("it ensures nothing")
        conclusion = as_prop(all_of(parts))
        if bound:
            witnesses = tuple(ir.Binder(term.text, s.lean_type(sort)) for term, sort in bound)
            conclusion = ir.Quantified("∃", witnesses, conclusion)
        return binders, ir.joined("→", [*(premise.term for premise in given), conclusion])

    binders, body = settled(scope, claim)
    everything = (*type_binders(syntax.variables, scope.needs, "()"), *binders)
    return ir.Def(name, (), ir.PROP, ir.Quantified("∀", everything, body) if everything else body, doc)


def _kept_lengths(scope: Scope, syntax: FunctionSyntax) -> Iterator[Typed]:
    """No contract says that an array keeps its length. Without that, an empty list would meet most of them."""
    for name in (syntax.parameters[at].name for at in syntax.changed):
        if s.carrier(scope.entry[name].sort).is_array:
            after, before = (ir.idiom("$0.length", state[name].term) for state in (scope.locals, scope.entry))
            yield proposition(ir.Infix("=", after, before))


def precondition(scope: Scope, own: Prototype, name: str, doc: str) -> ir.Def:
    def claim() -> tuple[list[ir.Binder], ir.Term]:
        binders, _, given = _assumed(scope, own)
        return binders, as_prop(all_of(given))

    binders, body = settled(scope, claim)
    return ir.Def(name, (*type_binders(own.syntax.variables, scope.needs), *binders), ir.PROP, body, doc)
