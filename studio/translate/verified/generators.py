"""Test inputs for a type with so many subset types inside that a value made at random is never in it."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress

from studio.sources.declarations import SourceItem
from studio.translate import ir
from studio.translate.cycles import component, reached
from studio.translate.drafts import Drafts
from studio.translate.parsing import ABSENT, Expr
from studio.translate.refusal import RefusalError
from studio.translate.verified import sorts as s
from studio.translate.verified.definitions import settled
from studio.translate.verified.folds import Case, cases_of, type_word
from studio.translate.verified.numbers import coerced, converted
from studio.translate.verified.scope import Scope
from studio.translate.verified.sorts import Sort
from studio.translate.verified.syntax import AliasSyntax, Names, Symbol

_MANY_SUBSETS = 4
_SIZE, _SEED = ir.Name("size"), ir.Name("seed")
_BINDERS = (ir.Binder("size", ir.NAT), ir.Binder("seed", ir.NAT))
_NUMBER = ir.idiom("if $0 % 3 = 0 then $0 / 3 % 128 else $0 / 3 % 3", _SEED)


def _inside(sort: Sort) -> list[Sort]:
    if isinstance(sort.of, s.Subset):
        return [s.base_of(sort)]
    return [field for case in cases_of(sort) for _, field in case.fields]


def _mixed(seed: ir.Term, salt: ir.Term) -> ir.Term:
    return ir.idiom("(hash (@0, @1)).toNat / 256", seed, salt)


class Generators:
    """Each subset type gets a few values of its base that are made at random, and failing those its `witness`."""

    def __init__(self, drafts: Drafts, names: Names, scope_for: Callable[[Symbol, Sequence[str]], Scope]) -> None:
        self._drafts, self._names, self._scope_for = drafts, names, scope_for
        self._compiler = drafts.compiler
        self._samplers: dict[Sort, str] = {}

    def add(self, spec: ir.Def, parameters: Sequence[Sort], item: Symbol, source: SourceItem) -> None:
        """For the variables of the spec that need one. They are its last binders."""
        binders = spec.body.binders[-len(parameters) :] if parameters and isinstance(spec.body, ir.Quantified) else ()
        for at, (binder, sort) in enumerate(zip(binders, parameters, strict=False)):
            if self._is_needed(sort := s.substituted(sort, {})):
                with suppress(RefusalError):  # the spec is then tested without it
                    sampler, number = self._sampler(sort, item, source), ir.Name("n")
                    body = ir.applied(sampler, ir.Infix("%", number, ir.Number(40)), _mixed(number, ir.Number(at)))
                    name = f"generator.{spec.name}.{binder.name}"
                    generator = ir.Def(name, (ir.Binder("n", ir.NAT),), binder.type, body)
                    self._compiler.add_together([(generator, source)], is_for_testing=True)
                    self._drafts.kept.add(name)

    def _is_needed(self, sort: Sort) -> bool:
        inner = reached(sort, _inside)
        subsets = {part.of for part in inner if not s.is_number(part) and self._witness(part) is not ABSENT}
        is_open = s.variables_in(sort) or any(part.name in ("fn", "iset", "imap") for part in inner)
        return len(subsets) >= _MANY_SUBSETS and not is_open

    def _witness(self, sort: Sort) -> Expr:
        syntax = self._names.syntax(sort.of.item) if isinstance(sort.of, s.Subset) and sort.of.item else None
        return syntax.witness if isinstance(syntax, AliasSyntax) else ABSENT

    def _sampler(self, sort: Sort, item: Symbol, source: SourceItem) -> ir.Term:
        """A function of a size and a seed."""
        if sort not in self._samplers:
            group = {other: self._sampler_name(other) for other in component(sort, _inside)}

            def sampler(inner: Sort) -> ir.Term:
                return ir.Const(group[inner]) if inner in group else self._sampler(inner, item, source)

            definitions = [
                ir.Def(name, _BINDERS, s.lean_type(own), self._body(own, group, sampler, item), keyword="partial def")
                for own, name in group.items()
            ]
            self._compiler.add_together([(definition, source) for definition in definitions], is_for_testing=True)
            self._samplers |= group
        return ir.Const(self._samplers[sort])

    def _sampler_name(self, sort: Sort) -> str:
        return self._compiler.fresh_name(f"sample{sort.name if isinstance(sort.of, s.Subset) else type_word(sort)}")

    def _body(self, sort: Sort, group: Mapping[Sort, str], sampler: Callable[[Sort], ir.Term], item: Symbol) -> ir.Term:
        if isinstance(sort.of, s.Subset):
            return self._member(sort, sort.of, sampler(s.base_of(sort)), item)
        if cases := cases_of(sort):
            return _constructed(sort, cases, group, sampler)
        if sort in (s.BOOL, s.UNIT):
            return ir.idiom("$0 % 2 == 0", _SEED) if sort == s.BOOL else ir.NOTHING
        scope = self._scope_for(item, ())
        return settled(scope, lambda: converted(scope, ir.Ascribed(_NUMBER, ir.NAT), s.NAT, sort))

    def _member(self, sort: Sort, subset: s.Subset, base_sampler: ir.Term, item: Symbol) -> ir.Term:
        if not subset.predicate:
            return ir.applied(base_sampler, _SIZE, _SEED)
        scope, base, written = self._scope_for(subset.item or item, ()), s.base_of(sort), self._witness(sort)
        scope.types = dict(zip(subset.variables, sort.args, strict=True))
        witness: ir.Term = ir.Name("default")
        if written is not ABSENT:
            witness = settled(scope, lambda: coerced(scope, scope.typed(written, base), base))
        if (predicate := scope.world.predicate(subset)).is_prop or predicate.is_classical:
            return witness
        attempt, found = ir.Name("attempt"), ir.Name("found")
        candidate = ir.applied(base_sampler, _SIZE, _mixed(_SEED, attempt))
        test = ir.Lambda((attempt,), ir.applied("Option.guard", ir.Const(predicate.name), candidate))
        attempts = ir.Number(2 if isinstance(base.of, s.Subset) else 4)  # those of nested subset types multiply
        search = ir.idiom("(List.range $0).findSome? $1", attempts, test)
        return ir.Let(found, ir.HOLE, search, ir.idiom("$0.getD $1", found, witness))


def _constructed(
    sort: Sort, cases: Sequence[Case], group: Mapping[Sort, str], sampler: Callable[[Sort], ir.Term]
) -> ir.Term:
    """The fields that lead back to the type share what is left of the size."""

    def fields(case: Case) -> Iterator[ir.Term]:
        count = sum(field in group for _, field in case.fields)
        share = ir.Infix("-", _SIZE, ir.Number(1))
        share = ir.Infix("/", share, ir.Number(count)) if count > 1 else share
        for at, (_, field) in enumerate(case.fields):
            yield ir.applied(sampler(field), share if field in group else _SIZE, _mixed(_SEED, ir.Number(at)))

    def one_of(choices: Sequence[Case]) -> ir.Term:
        *first, last = (case.pattern(*fields(case)) for case in choices)
        arms = (*(((ir.Number(at),), term) for at, term in enumerate(first)), ((ir.WILDCARD,), last))
        count = len(choices) if isinstance(sort.of, s.Data) else 4  # a list mostly goes on
        return ir.Match((ir.Infix("%", _SEED, ir.Number(count)),), arms) if first else last

    leaves = [case for case in cases if not any(field in group for _, field in case.fields)]
    if len(leaves) in (0, len(cases)):
        return one_of(cases)
    return ir.If(ir.Infix("=", _SIZE, ir.Number(0)), one_of(leaves), one_of(cases))
