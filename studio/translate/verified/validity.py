"""The predicate that each field of a datatype's value is in its own type."""

from collections.abc import Callable, Sequence
from functools import partial

from studio.translate import ir
from studio.translate.compiler import DraftCompiler
from studio.translate.cycles import component
from studio.translate.verified import sorts as s
from studio.translate.verified.definitions import settled, type_binders, until_stable
from studio.translate.verified.folds import cases_of, home_of, inner_shapes, shape_of, type_word
from studio.translate.verified.premises import all_of, premises
from studio.translate.verified.scope import Prototype, Scope, as_prop
from studio.translate.verified.sorts import Sort
from studio.translate.verified.syntax import FunctionSyntax, Symbol


class Validities:
    def __init__(self, compiler: DraftCompiler, scope_for: Callable[[Symbol, Sequence[str]], Scope]) -> None:
        self._compiler, self._scope_for = compiler, scope_for
        self._made: dict[Sort, Prototype] = {}

    def of(self, sort: Sort) -> Prototype:
        if (shape := shape_of(sort)) not in self._made:
            self._add(shape)
        return self._made[shape]

    def _add(self, shape: Sort) -> None:
        data = shape.of
        assert isinstance(data, s.Data) and data.item
        item, shapes = data.item, component(shape, inner_shapes)
        if sum(isinstance(other.of, s.Data) for other in shapes) == 1 and all(map(_is_direct, shapes)):
            shapes = [shape]
        group = {other: self._prototype(item, other) for other in shapes}

        def written() -> list[ir.Def]:
            scopes = {other: self._scope_for(item, own.syntax.variables) for other, own in group.items()}
            return [settled(scope, partial(_predicate, scope, other, group)) for other, scope in scopes.items()]

        definitions = until_stable(list(group.values()), written)
        home = home_of(self._compiler, definitions, item.declaration) if shape.args or shapes[1:] else item.declaration
        self._compiler.add_together([(definition, home) for definition in definitions])
        self._made |= group

    def _prototype(self, item: Symbol, shape: Sort) -> Prototype:
        name = self._compiler.fresh_name(f"is{shape.name if shape.of and not shape.args else type_word(shape)}")
        return Prototype(item, name, FunctionSyntax(sorted(s.variables_in(shape))), [shape], s.BOOL, [])


def _is_direct(shape: Sort) -> bool:
    """Lean follows a recursion through `∀ x ∈ xs`, but not through a projection."""
    return isinstance(shape.of, s.Data) or shape.name == "seq"


def _predicate(scope: Scope, shape: Sort, group: dict[Sort, Prototype]) -> ir.Def:
    scope.validities, own = group, group[shape]
    whole, cases = scope.bind("whole", shape), []
    for case in cases_of(shape):
        with scope.nested():
            names = [scope.bind(word, field) for word, field in case.fields]
            given = [premises(scope, name, field) for name, (_, field) in zip(names, case.fields, strict=True)]
            pattern = case.pattern(*(name if its else ir.WILDCARD for name, its in zip(names, given, strict=True)))
            cases.append((pattern, all_of([part for its in given for part in its])))
    own.is_prop |= not all(body.is_decidable for _, body in cases)
    arms = tuple(((pattern,), as_prop(body) if own.is_prop else scope.as_bool(body)) for pattern, body in cases)
    own.needs |= scope.needs
    own.is_classical |= scope.is_classical
    binders = (*type_binders(own.syntax.variables, own.needs), ir.Binder(whole.text, s.lean_type(shape)))
    return ir.Def(own.name, binders, ir.PROP if own.is_prop else ir.BOOL, ir.Match((whole,), arms))
