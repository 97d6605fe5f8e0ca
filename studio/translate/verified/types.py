"""The source's types as Lean's, with the definitions that go with them."""

from collections.abc import Callable, Sequence
from contextlib import suppress

from studio.task.links import Role
from studio.translate import ir
from studio.translate.cycles import component
from studio.translate.drafts import Drafts
from studio.translate.parsing import ABSENT, Expr
from studio.translate.quoting import lean_word
from studio.translate.refusal import MissingNeedError, RefusalError
from studio.translate.verified import sorts as s
from studio.translate.verified.definitions import type_binders
from studio.translate.verified.matching import constructor_word, field_word
from studio.translate.verified.scope import DEFAULT, Prototype, Scope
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


def _fields(data: s.Data) -> list[Sort]:
    return [field for fields in data.constructors.values() for field in fields.values()]


def _simplest_first(group: Sequence[s.Data]) -> list[s.Data]:
    """Lean derives `Inhabited` in the order of a `mutual` block, so each must have a value made of those before it."""

    def has_value(sort: Sort, waiting: Sequence[s.Data]) -> bool:
        kind = s.carrier(sort)
        if kind.of in waiting:
            return False
        if isinstance(kind.of, s.Data) and kind.of not in group:
            return can_make(s.fields_of(kind), [*waiting, kind.of])
        return kind.name != "tuple" or all(has_value(part, waiting) for part in kind.args)

    def can_make(constructors: dict[str, dict[str, Sort]], waiting: Sequence[s.Data]) -> bool:
        return any(all(has_value(field, waiting) for field in fields.values()) for fields in constructors.values())

    ordered, left = [], list(group)
    while left:
        ordered.append(next((data for data in left if can_make(data.constructors, left)), left[0]))
        left.remove(ordered[-1])
    return ordered


def _inductive(data: s.Data, doc: str, deriving: tuple[str, ...]) -> ir.Inductive:
    constructors = tuple(
        ir.Constructor(
            constructor_word(data, case),
            tuple(ir.Binder(field_word(key), s.lean_type(sort)) for key, sort in fields.items()),
        )
        for case, fields in data.constructors.items()
    )
    binders = tuple(type_binders(data.variables, set(), "()"))
    return ir.Inductive(data.name, binders, constructors, doc, deriving, data.is_structure)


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
        self._datatypes: dict[Symbol, Sort] = {}
        self._forming: set[Symbol] = set()  # the types whose fields are being read
        self._mentions: dict[Symbol, list[Symbol]] = {}
        self._accessors: dict[tuple[s.Data, str, str], ir.Term] = {}
        self._sizes: dict[s.Data, ir.Term] = {}
        self._predicates: dict[str, Prototype] = {}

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
        syntax = self._names.syntax(item) if item in self._forming else None
        if isinstance(syntax, AliasSyntax):  # its `abbrev` can only come after the types that it stands for
            general = self.sort_of(syntax.base, self._scope_for(item, syntax.variables))
        elif syntax:
            general = self._datatypes[item]
        else:
            general = self._drafts.once(item.declaration, lambda: self._draft(item), variant=item.context)
        variables = getattr(self._names.syntax(item), "variables", ())
        if item in self._datatypes:
            variables = [variable.name[1:] for variable in general.args]
        return s.substituted(general, dict(zip(variables, arguments, strict=False)))

    def _draft(self, item: Symbol) -> Sort:
        syntax = self._names.syntax(item)
        if not isinstance(syntax, DataSyntax | AliasSyntax):
            raise RefusalError("a trait is used as a type")
        if isinstance(syntax, AliasSyntax):
            return self._alias(item, syntax, self._scope_for(item, syntax.variables), self._type_name(item))
        group = sorted(component(item, self._mentioned), key=lambda it: (it.declaration.file, it.declaration.span))
        try:
            self._drafts.once(group[0].declaration, lambda: self._add_datatypes(group), variant=tuple(group))
        except MissingNeedError as error:
            raise error.cause if group[0] == item else error from None
        return self._datatypes[item]

    def _type_name(self, item: Symbol) -> str:
        return self.name_of(item, lean_word(item.declaration.short_name, capital=True))

    def _mentioned(self, item: Symbol) -> list[Symbol]:
        """The types that its definition names."""
        if item not in self._mentions:
            self._mentions[item] = []
            with suppress(RefusalError):  # its draft will meet the same refusal
                syntax = self._names.syntax(item)
                written = [syntax.base] if isinstance(syntax, AliasSyntax) else []
                if isinstance(syntax, DataSyntax):
                    written = [field.type for _, fields in syntax.constructors for field in fields]
                names = [node.text for type_ in written for node in type_.walk() if node.op == "type"]
                paths = [name.split(".") for name in names if name not in getattr(syntax, "variables", ())]
                self._mentions[item] = [found for path in paths if (found := self._names.type_named(path, item))]
        return self._mentions[item]

    def _add_datatypes(self, group: Sequence[Symbol]) -> None:
        """Of types that hold each other, with the aliases through which they do."""
        syntaxes = {item: self._names.syntax(item) for item in group}
        written = {item: syntax for item, syntax in syntaxes.items() if isinstance(syntax, DataSyntax)}
        if any(isinstance(syntax, AliasSyntax) and syntax.constraint is not ABSENT for syntax in syntaxes.values()):
            raise RefusalError("it holds itself through a subset type")
        variables = list(next(iter(written.values())).variables)  # Lean wants the same for all
        if any(len(syntax.variables) != len(variables) for syntax in written.values()):
            raise RefusalError("types that hold each other have different type parameters")
        members = [s.Data(item, self._type_name(item), variables) for item in written]
        for item, data in zip(written, members, strict=True):
            self._datatypes[item] = Sort(data.name, tuple(map(s.variable, variables)), data)
        self._forming.update(group)
        try:
            for (item, syntax), data in zip(written.items(), members, strict=True):
                scope = self._scope_for(item, ())
                scope.types = dict(zip(syntax.variables, map(s.variable, variables), strict=True))
                scope.types["Self"] = self._datatypes[item]
                data.constructors = {
                    case: {field.name: self.sort_of(field.type, scope) for field in fields}
                    for case, fields in syntax.constructors
                }
        finally:
            self._forming.difference_update(group)
        is_plain = all(s.has_equality(field) for data in members for field in _fields(data))
        pairs = [(data, data.item.declaration) for data in _simplest_first(members) if data.item]
        position = self._compiler.add_first_together(
            [(_inductive(data, source.doc, deriving), source) for data, source in pairs]
            for deriving in (_DERIVING if is_plain else _DERIVING[1:])
        )
        for data in members:
            data.has_equality = is_plain and position == 0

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
            self._predicates[subset.predicate] = self._define(item, test, subset.predicate)
        return Sort(name, tuple(map(s.variable, syntax.variables)), subset)

    def predicate(self, subset: s.Subset) -> Prototype:
        return self._predicates[subset.predicate]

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
        nested = (part for field in _fields(data) if s.carrier(field).of is not data for part in s.parts(field, set()))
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
