"""The source's types as Lean's, with the definitions that go with them."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from studio.sources.declarations import SourceItem
from studio.task.links import Role
from studio.translate import ir
from studio.translate.drafts import Drafts
from studio.translate.parsing import ABSENT, Expr
from studio.translate.quoting import lean_word
from studio.translate.refusal import RefusalError
from studio.translate.verified import sorts as s
from studio.translate.verified.definitions import settled, type_binders
from studio.translate.verified.matching import constructor_word, field_word
from studio.translate.verified.premises import all_of, premises
from studio.translate.verified.scope import DEFAULT, Prototype, Scope, as_prop
from studio.translate.verified.sorts import Sort
from studio.translate.verified.syntax import AliasSyntax, DataSyntax, FunctionSyntax, Names, ParameterSyntax, Symbol

_ARITIES = {
    "seq": 1,
    "set": 1,
    "iset": 1,
    "multiset": 1,
    "map": 2,
    "imap": 2,
    "ghost": 1,
    "int": 0,
    "nat": 0,
    "bool": 0,
    "char": 0,
}
_DERIVING = (("DecidableEq", "Inhabited", "Repr"), ("Inhabited",), ())


class Types:
    """The half of a drafter that deals in types."""

    def __init__(
        self,
        drafts: Drafts,
        names: Names,
        scope_for: Callable[[Symbol, Sequence[str]], Scope],
        define: Callable[[Symbol, FunctionSyntax, str], Prototype],
    ) -> None:
        self._define = define
        self._drafts, self._names, self._scope_for = drafts, names, scope_for
        self._compiler = drafts.compiler
        self._started: dict[Symbol, Sort] = {}
        self._accessors: dict[tuple[s.Data, str, str], ir.Term] = {}
        self._sizes: dict[s.Data, ir.Term] = {}
        self._validities: dict[str, Prototype] = {}

    def name_of(self, item: Symbol, wanted: str) -> str:
        if item.context is None:
            return self._compiler.name_of(item.declaration, wanted)
        return self._compiler.fresh_name(wanted)

    def sort_of(self, written: Expr, scope: Scope) -> Sort:
        if written.op == "refused":
            raise RefusalError(written.text, written.line)
        if written.text == "_":
            return scope.unknown(written)
        arguments = tuple(self.sort_of(arg, scope) for arg in written.args)
        if written.op == "builtin":
            if written.text == "Option":
                return Sort("Option", arguments, s.OPTION)
            if written.text in s.WIDE:
                return s.WIDE[written.text]
            if written.text == "array":
                return Sort("seq", arguments or (scope.unknown(written, "0"),), is_array=True)
            count = _ARITIES.get(written.text, len(arguments))
            return Sort(written.text, arguments or tuple(scope.unknown(written, str(at)) for at in range(count)))
        if written.text in scope.types:
            return scope.types[written.text]
        item = self._names.type_named(written.text.split("."), scope.item)
        if item is None and self._names.is_rust and written.text.split(".")[-1] == "Result" and len(arguments) == 2:
            return Sort(s.RESULT.name, arguments, s.RESULT)
        if item is None:
            raise RefusalError(
                f"the type `{written.text}` is not in the source, or cannot be translated yet", written.line
            )
        if not arguments and (count := len(getattr(self._names.syntax(item), "variables", ()))):
            # Dafny fills these in from the declaration's own.
            own = list(scope.types.values())
            arguments = tuple(
                own[at] if at < len(own) and not scope.locals else scope.unknown(written, str(at))
                for at in range(count)
            )
        return self.named_sort(item, arguments)

    def named_sort(self, item: Symbol, arguments: Sequence[Sort]) -> Sort:
        general = self._started.get(item) if self._drafts.is_current(item.declaration) else None
        general = general or self._drafts.once(item.declaration, lambda: self._draft(item), variant=item.context)
        variables = getattr(self._names.syntax(item), "variables", ())
        return s.substituted(general, dict(zip(variables, arguments, strict=False)))

    def _draft(self, item: Symbol) -> Sort:
        syntax = self._names.syntax(item)
        if not isinstance(syntax, DataSyntax | AliasSyntax):
            raise RefusalError("a trait is used as a type")
        scope, variables = self._scope_for(item, syntax.variables), tuple(map(s.variable, syntax.variables))
        name = self.name_of(item, lean_word(item.declaration.short_name, capital=True))
        if isinstance(syntax, AliasSyntax):
            return self._alias(item, syntax, scope, name)
        data = s.Data(item, name, list(syntax.variables), {case: {} for case, _ in syntax.constructors})
        scope.types["Self"] = self._started[item] = Sort(name, variables, data)
        data.constructors = {
            case: {field.name: self.sort_of(field.type, scope) for field in fields}
            for case, fields in syntax.constructors
        }
        constructors = tuple(
            ir.Constructor(
                constructor_word(data, case),
                tuple(ir.Binder(field_word(key), s.lean_type(sort)) for key, sort in fields.items()),
            )
            for case, fields in data.constructors.items()
        )
        declared = ir.Inductive(
            name,
            tuple(type_binders(syntax.variables, set(), "()")),
            constructors,
            item.declaration.doc,
            (),
            data.is_structure,
        )
        is_plain = all(s.has_equality(field) for fields in data.constructors.values() for field in fields.values())
        tried = ((replace(declared, deriving=names),) for names in (_DERIVING if is_plain else _DERIVING[1:]))
        data.has_equality = self._compiler.add_first(tried, item.declaration, Role.HELPER) == 0 and is_plain
        return self._started[item]

    def _alias(self, item: Symbol, syntax: AliasSyntax, scope: Scope, name: str) -> Sort:
        base = self.sort_of(syntax.base, scope)
        binders = tuple(type_binders(syntax.variables, set(), "()"))
        doc = item.declaration.doc
        self._compiler.add(
            ir.Def(name, binders, ir.SORT, ir.TypeTerm(s.lean_type(base)), doc, keyword="abbrev"),
            item.declaration,
            Role.HELPER,
        )
        if syntax.constraint is ABSENT and not syntax.is_new:
            return base
        subset = s.Subset(item, list(syntax.variables), base, syntax.is_new)
        if syntax.constraint is not ABSENT:
            test = FunctionSyntax(
                list(syntax.variables),
                [],
                [ParameterSyntax(syntax.bound, syntax.base)],
                [ParameterSyntax("", Expr("builtin", (), "bool"))],
                body=syntax.constraint,
            )
            subset.predicate = self._compiler.fresh_name(f"is{name}")
            self._validities[subset.predicate] = self._define(item, test, subset.predicate)
        return Sort(name, tuple(map(s.variable, syntax.variables)), subset)

    def predicate(self, subset: s.Subset) -> Prototype:
        return self._validities[subset.predicate]

    def accessor(self, sort: Sort, field: str, constructor: str) -> ir.Term:
        """A field that only some constructors have."""
        data = sort.of
        assert isinstance(data, s.Data) and data.item
        if (data, field, constructor) not in self._accessors:
            having = {
                name: fields
                for name, fields in data.constructors.items()
                if field in fields and constructor in ("", name)
            }
            arms = [
                (
                    (
                        ir.applied(
                            f".{constructor_word(data, name)}",
                            *(ir.Name("part") if other == field else ir.WILDCARD for other in fields),
                        ),
                    ),
                    ir.Name("part"),
                )
                for name, fields in having.items()
            ]
            arms += [((ir.WILDCARD,), ir.Name("default"))] if len(having) < len(data.constructors) else []
            result = next(iter(having.values()))[field]
            whole = s.lean_type(Sort(data.name, tuple(map(s.variable, data.variables)), data))
            binders = (
                *type_binders(data.variables, {(DEFAULT, variable) for variable in s.variables_in(result)}),
                ir.Binder("whole", whole),
            )
            name = self._compiler.fresh_name(lean_word(f"{data.name}_{constructor}_{field_word(field)}"))
            self._compiler.add(
                ir.Def(name, binders, s.lean_type(result), ir.Match((ir.Name("whole"),), tuple(arms))),
                data.item.declaration,
                Role.HELPER,
            )
            self._accessors[data, field, constructor] = ir.Const(name)
        return self._accessors[data, field, constructor]

    def is_accessor(self, function: ir.Term) -> bool:
        return function in self._accessors.values()

    def size_function(self, data: s.Data) -> ir.Term | None:
        """It counts a value's constructors. There is none for a type that holds itself inside another."""
        inner = [field for fields in data.constructors.values() for field in fields.values()]
        nested = (part for field in inner if s.carrier(field).of is not data for part in s.parts(field, set()))
        if not data.item or any(part.of is data for part in nested):
            return None
        if data not in self._sizes:
            own, arms = ir.Const(self._compiler.fresh_name(lean_word(f"{data.name}_size"))), []
            for name, fields in data.constructors.items():
                parts = [
                    ir.Name(f"part{at}") if s.carrier(field).of is data else ir.WILDCARD
                    for at, field in enumerate(fields.values())
                ]
                sizes = [ir.applied(own, part) for part in parts if part != ir.WILDCARD]
                pattern = ir.applied(f".{constructor_word(data, name)}", *parts)
                arms.append(((pattern,), ir.joined("+", [*sizes, ir.Number(1)])))
            whole = s.lean_type(Sort(data.name, tuple(map(s.variable, data.variables)), data))
            binders = (*type_binders(data.variables, set()), ir.Binder("whole", whole))
            size = ir.Def(own.name, binders, ir.NAT, ir.Match((ir.Name("whole"),), tuple(arms)))
            self._compiler.add(size, data.item.declaration, Role.HELPER)
            self._sizes[data] = own
        return self._sizes[data]

    def validity(self, sort: Sort) -> Prototype:
        """That each field of a value is in its own type."""
        data, key = sort.of, str(sort)
        assert isinstance(data, s.Data) and data.item
        if key not in self._validities:
            variables = sorted(s.variables_in(sort))
            own = Prototype(
                data.item, self._compiler.fresh_name(f"is{data.name}"), FunctionSyntax(variables), [sort], s.BOOL, []
            )
            self._validities[key], scope = own, self._scope_for(data.item, variables)
            try:
                definition = settled(scope, lambda: self._validity(scope, own, sort, data))
                home = self._latest_need(definition) if sort.args else data.item.declaration
                self._compiler.add(definition, home, Role.HELPER)
            except RefusalError:
                del self._validities[key]
                raise
        return self._validities[key]

    def _latest_need(self, definition: ir.Def) -> SourceItem:
        """A generic type's module must not come to import those of its arguments, which import it."""
        needs = ir.mentioned(definition)
        return next(unit.source for name, unit in reversed(self._compiler.units.items()) if name in needs)

    def _validity(self, scope: Scope, own: Prototype, sort: Sort, data: s.Data) -> ir.Def:
        whole, cases = scope.bind("whole", sort), []
        for name, fields in s.fields_of(sort).items():
            with scope.nested():
                names = [scope.bind(field_word(key), field) for key, field in fields.items()]
                given = [premises(scope, *pair) for pair in zip(names, fields.values(), strict=True)]
                pattern = ir.applied(
                    f".{constructor_word(data, name)}",
                    *(field if its else ir.WILDCARD for field, its in zip(names, given, strict=True)),
                )
                cases.append((pattern, all_of([part for its in given for part in its])))
        own.is_prop = not all(body.is_decidable for _, body in cases)
        arms = tuple(((pattern,), as_prop(body) if own.is_prop else scope.as_bool(body)) for pattern, body in cases)
        own.needs, own.is_classical = scope.needs, scope.is_classical
        binders = (*type_binders(own.syntax.variables, scope.needs), ir.Binder(whole.text, s.lean_type(sort)))
        return ir.Def(own.name, binders, ir.PROP if own.is_prop else ir.BOOL, ir.Match((whole,), arms))
