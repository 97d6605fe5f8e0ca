"""The rank of a value: a `Nat` that is greater than that of each datatype, tuple or collection inside it."""

from studio.sources.declarations import SourceItem
from studio.translate import ir
from studio.translate.compiler import DraftCompiler
from studio.translate.cycles import component
from studio.translate.verified import sorts as s
from studio.translate.verified.definitions import type_binders
from studio.translate.verified.folds import cases_of, home_of, inner_shapes, shape_of, type_word
from studio.translate.verified.sorts import Sort


class Ranks:
    def __init__(self, compiler: DraftCompiler) -> None:
        self._compiler = compiler
        self._functions: dict[Sort, ir.Term] = {}

    def of(self, term: ir.Term, sort: Sort, user: SourceItem) -> ir.Term:
        if (shape := _plain(sort)) not in self._functions:
            if not cases_of(shape):
                return ir.Number(0)
            if shape.name == "seq" and not cases_of(shape.args[0]):
                return ir.idiom("$0.length", term)
            self._add(component(shape, inner_shapes), user)
        return ir.applied(self._functions[shape], term)

    def _add(self, shapes: list[Sort], user: SourceItem) -> None:
        shapes = list(dict.fromkeys(map(_plain, shapes)))
        names = {shape: self._compiler.fresh_name(f"rank{type_word(shape)}") for shape in shapes}

        def rank(part: ir.Term, sort: Sort) -> ir.Term:
            name = names.get(_plain(sort))
            return ir.applied(ir.Const(name), part) if name else self.of(part, sort, user)

        definitions = []
        for shape, name in names.items():
            arms = []
            for case in cases_of(shape):
                parts = [ir.Name(f"part{at}") for at in range(len(case.fields))]
                ranks = {part: rank(part, field) for part, (_, field) in zip(parts, case.fields, strict=True)}
                ranks = {part: its for part, its in ranks.items() if its != ir.Number(0)}
                pattern = case.pattern(*(part if part in ranks else ir.WILDCARD for part in parts))
                arms.append(((pattern,), ir.joined("+", [*ranks.values(), ir.Number(1)])))
            binders = (*type_binders(sorted(s.variables_in(shape)), set()), ir.Binder("whole", s.lean_type(shape)))
            definitions.append(ir.Def(name, binders, ir.NAT, ir.Match((ir.Name("whole"),), tuple(arms))))
        home = home_of(self._compiler, definitions, user)
        self._compiler.add_together([(definition, home) for definition in definitions])
        self._functions |= {shape: ir.Const(name) for shape, name in names.items()}


def _plain(sort: Sort) -> Sort:
    """Without what Lean's type does not show, so that a value has one rank under all its types."""
    kind = shape_of(sort)
    inner = tuple(map(_plain, kind.args))
    if kind.name in ("seq", *s.FINITE):
        return Sort("seq", (s.product(inner),))
    return inner[0] if kind.name == "ghost" else Sort(kind.name, inner, kind.of)
