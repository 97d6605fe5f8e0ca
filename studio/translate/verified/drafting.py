"""Draft the items of a Dafny or Verus source, each after what it needs."""

from collections.abc import Sequence
from dataclasses import replace

from studio.sources.declarations import ItemKind, SourceItem
from studio.task.links import Role
from studio.translate import ir
from studio.translate.drafts import Drafts
from studio.translate.parsing import ABSENT, Expr
from studio.translate.refusal import RefusalError
from studio.translate.roles import usual_name
from studio.translate.verified import definitions
from studio.translate.verified import sorts as s
from studio.translate.verified.expressions import elaborate
from studio.translate.verified.functions import Functions, with_remarks
from studio.translate.verified.generators import Generators
from studio.translate.verified.matching import field_word
from studio.translate.verified.ranks import Ranks
from studio.translate.verified.scope import Prototype, Scope
from studio.translate.verified.sorts import Sort
from studio.translate.verified.syntax import FunctionSyntax, Names, Symbol, TraitSyntax
from studio.translate.verified.types import Types
from studio.translate.verified.validity import Validities


class VerifiedDrafter:
    def __init__(self, drafts: Drafts, names: Names) -> None:
        self.names, self.compiler, self._drafts = names, drafts.compiler, drafts
        self._types = Types(drafts, names, self._scope_for, lambda *given: self._functions.define(*given))
        self._functions: Functions = Functions(drafts, names, self._opened, self._types.name_of)
        self._validities, self._ranks = Validities(self.compiler, self._scope_for), Ranks(self.compiler)
        self._generators = Generators(drafts, names, self._scope_for)

    def draft(self, declaration: SourceItem) -> None:
        try:
            self._draft(declaration)
        finally:
            self._drafts.note_waits(declaration)

    def _draft(self, declaration: SourceItem) -> None:
        item = Symbol(declaration)
        if declaration.kind in (ItemKind.LEMMA, ItemKind.CONTRACT):
            self._drafts.once(declaration, lambda: self._statement(declaration))
        elif declaration.kind is not ItemKind.TYPE:
            self.signature(item)
            if refusal := self._drafts.refusals.get(declaration):  # it has a skeleton
                raise refusal
        elif self.names.is_rust and "trait" in declaration.signature.split():
            self.trait_name(item)
        else:
            self.named_sort(item, ())

    def sort_of(self, written: Expr, scope: Scope) -> Sort:
        return self._types.sort_of(written, scope)

    def named_sort(self, item: Symbol, arguments: Sequence[Sort]) -> Sort:
        return self._types.named_sort(item, arguments)

    def accessor(self, sort: Sort, field: str, constructor: str) -> ir.Term:
        return self._types.accessor(sort, field, constructor)

    def is_accessor(self, function: ir.Term) -> bool:
        return self._types.is_accessor(function)

    def size_function(self, data: s.Data) -> ir.Term | None:
        return self._types.size_function(data)

    def validity(self, sort: Sort) -> Prototype:
        return self._validities.of(sort)

    def rank(self, term: ir.Term, sort: Sort, user: SourceItem) -> ir.Term:
        return self._ranks.of(term, sort, user)

    def predicate(self, subset: s.Subset) -> Prototype:
        return self._types.predicate(subset)

    def signature(self, item: Symbol) -> Prototype:
        return self._functions.signature(item)

    def header(self, item: Symbol) -> Prototype:
        return self._opened(item, self._functions.syntax(item))[1]

    def trait_name(self, trait: Symbol) -> str:
        return self._drafts.once(trait.declaration, lambda: self._trait(trait))

    def _scope_for(self, item: Symbol, variables: Sequence[str]) -> Scope:
        return Scope(self, item, variables, elaborate)

    def _opened(self, item: Symbol, syntax: FunctionSyntax) -> tuple[Scope, Prototype]:
        scope, traits = self._scope_for(item, syntax.variables), []
        if syntax.receiver is not ABSENT:
            scope.types["Self"] = self.sort_of(syntax.receiver, scope)
        for variable, written in syntax.bounds:
            trait = self.names.type_named(written.text.split("."), item)
            if trait and isinstance(own := self.names.syntax(trait), TraitSyntax) and own.functions:
                traits.append((variable, trait))
        parameters = [self.sort_of(parameter.type, scope) for parameter in syntax.parameters]
        results = [self.sort_of(result.type, scope) for result in syntax.real_results]
        result = s.product([*results, *(parameters[at] for at in syntax.changed)])
        return scope, Prototype(item, "", syntax, parameters, result, list(dict.fromkeys(traits)))

    def _trait(self, trait: Symbol) -> str:
        syntax = self.names.syntax(trait)
        assert isinstance(syntax, TraitSyntax)
        fields = []
        for function in syntax.functions:
            header = self.header(function)
            type_ = ir.function_type([s.lean_type(sort) for sort in header.parameters], s.lean_type(header.result))
            fields.append(ir.Binder(field_word(function.declaration.short_name), type_))
        name = self.compiler.name_of(trait.declaration, usual_name(trait.declaration))
        binders = tuple(definitions.type_binders(["Self"], set(), "()"))
        record = ir.Inductive(name, binders, (ir.Constructor("mk", tuple(fields)),), trait.declaration.doc, (), True)
        self.compiler.add(record, trait.declaration, Role.HELPER)
        return name

    def _statement(self, declaration: SourceItem) -> None:
        catalogue, source, function = self._drafts.catalogue, declaration, None
        if declaration.kind is ItemKind.CONTRACT:
            items = catalogue.in_file[declaration.file]
            source = items[items.index(declaration) - 1]
            function = self.signature(Symbol(source))
        syntax = self._functions.syntax(Symbol(source))
        if function is None and not syntax.is_proved:
            raise RefusalError("the source assumes it, and has no proof of it")
        if syntax.assumes and (syntax.is_method or syntax.is_machine_code) and syntax.definition is ABSENT:
            raise RefusalError("the source's proof of it has an `assume`")
        scope, own = self._opened(Symbol(source), syntax)
        if any(getattr(self.names.syntax(trait), "has_laws", False) for _, trait in own.traits):
            raise RefusalError("it rests on the laws of a trait, which would be lost as premises")
        if function and syntax.requires:
            doc = f"What `{function.name}` requires."
            if syntax.ensures:
                name = self.compiler.fresh_name(f"pre_{function.name}")
            else:
                name = self.compiler.name_of(declaration, f"pre_{function.name}")
            self.compiler.add(definitions.precondition(scope, own, name, doc), declaration, Role.HELPER)
            self._drafts.kept.add(name)
        if function and not syntax.ensures:
            if not syntax.requires:
                raise RefusalError("it only recommends, which is no claim")
            self._drafts.note(declaration, role=Role.HELPER)
            return
        name = self.compiler.name_of(declaration, usual_name(declaration))
        doc = declaration.doc or (f"The contract of `{function.name}`." if function else "")
        doc = with_remarks(doc, self.names.remark(Symbol(source)))
        made = definitions.statement(scope, replace(own), function, name, doc)
        self.compiler.add(made, declaration, self._drafts.role_of(declaration, Role.SPEC))
        self._generators.add(made, own.parameters, own.item, declaration)
        self._drafts.note(declaration, statement=declaration.signature, is_assumed=not syntax.is_proved)
