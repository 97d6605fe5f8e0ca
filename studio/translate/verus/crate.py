"""What a name means in a crate: the nearest item that has it."""

import re
from collections.abc import Sequence
from functools import partial
from pathlib import PurePosixPath

from studio.sources.declarations import ItemKind, SourceItem
from studio.translate.catalogue import Catalogue
from studio.translate.parsing import Expr
from studio.translate.refusal import RefusalError
from studio.translate.verified.syntax import AliasSyntax, DataSyntax, FunctionSyntax, Symbol, Syntax, TraitSyntax
from studio.translate.verus.declarations import VerusParser
from studio.translate.verus.edition import edition_of
from studio.translate.verus.inheriting import inherited_clause

_FOREIGN_CRATES = ("std", "core", "alloc", "vstd")
_PRIMITIVE = re.compile(r"[ui](8|16|32|64|128|size)|char|bool")


class VerusNames:
    receiver, is_rust = "self", True

    def __init__(self, catalogue: Catalogue) -> None:
        self._catalogue = catalogue
        self._free: dict[str, list[SourceItem]] = {}
        self._members: dict[tuple[str, str], list[SourceItem]] = {}
        self._syntax: dict[Symbol, Syntax] = {}
        self._edition = edition_of(catalogue)
        self._parser = partial(VerusParser, has_finite_sets=self._edition.has_finite_sets)
        for item in catalogue.inventory.declarations:
            if item.file.endswith(".rs") and item.kind is not ItemKind.CONTRACT:
                if item.container.startswith(("impl", "trait")):
                    self._members.setdefault((item.name.split(".")[-2], item.short_name), []).append(item)
                else:
                    self._free.setdefault(item.short_name, []).append(item)

    def _nearest(self, found: Sequence[SourceItem], qualifiers: Sequence[str], user: SourceItem) -> Symbol | None:
        def distance(candidate: SourceItem) -> tuple[bool, ...]:
            homes = {PurePosixPath(candidate.file).stem, *candidate.name.split(".")[:-1]}
            is_imported = candidate in self._catalogue.inventory.depends_on[user]
            return not homes.intersection(qualifiers), candidate.file != user.file, not is_imported

        ranked = sorted(found, key=distance)
        if len(ranked) > 1 and distance(ranked[0]) == distance(ranked[1]) and ranked[0].file != ranked[1].file:
            raise RefusalError(f"`{ranked[0].short_name}` may be that of {ranked[0].file} or of {ranked[1].file}")
        return Symbol(ranked[0]) if ranked else None

    def remark(self, item: Symbol) -> str:
        return " ".join(filter(None, (self._trait_remark(item.declaration), self._edition_remark(item))))

    def _trait_remark(self, declaration: SourceItem) -> str:
        path = self._trait_path(declaration)
        if not path or "ensures" not in declaration.mentions or self._inherited(declaration):
            return ""
        return f"What the trait `{path.rpartition('.')[2]}` requires or ensures is left out, as the source lacks it."

    def _edition_remark(self, item: Symbol) -> str:
        if not (self._edition.is_guessed and item.declaration.mentions & {"Set", "Map"}):
            return ""
        reading = "finite, as in Verus since" if self._edition.has_finite_sets else "maybe infinite, as in Verus until"
        return f"The source names no version of `vstd`. `Set` and `Map` are read as {reading} June 2026."

    def type_named(self, path: Sequence[str], user: Symbol) -> Symbol | None:
        is_foreign = path[0] in _FOREIGN_CRATES
        types = [item for item in self._free.get(path[-1], ()) if item.kind is ItemKind.TYPE]
        return None if is_foreign else self._nearest(types, path[:-1], user.declaration)

    def value_named(self, path: Sequence[str], user: Symbol) -> Symbol | tuple[Symbol, str] | None:
        owner = self.type_named(path[:-1], user) if len(path) > 1 else None
        if owner:
            base = self._unaliased(owner)
            if isinstance(syntax := self.syntax(base), DataSyntax) and path[-1] in dict(syntax.constructors):
                return owner, path[-1]
            return next(iter(self.members(owner, path[-1]) or self.members(base, path[-1])), None)
        if len(path) == 2 and _PRIMITIVE.fullmatch(path[0]):
            return next(iter(self.members(path[0], path[1])), None)
        if len(path) > 1 and (path[-2][0].isupper() or path[0] in _FOREIGN_CRATES):
            return None
        found = self._nearest(self._free.get(path[-1], ()), path[:-1], user.declaration)
        return (found, "") if found and found.declaration.kind is ItemKind.TYPE else found

    def _unaliased(self, item: Symbol) -> Symbol:
        syntax = self.syntax(item)
        base = self.type_named(syntax.base.text.split("."), item) if isinstance(syntax, AliasSyntax) else None
        return self._unaliased(base) if base and base != item else item

    def members(self, owner: Symbol | str, name: str) -> list[Symbol]:
        if isinstance(owner, str):
            return [Symbol(item) for item in self._members.get((owner, name), ())]
        short = owner.declaration.short_name
        aliases = [alias.short_name for alias in self._aliases_of(short)]
        found = [item for key in (short, *aliases) for item in self._members.get((key, name), ())]
        return [
            Symbol(item)
            for item in found
            if len(self._free.get(short, ())) < 2 or self.type_named([short], Symbol(item)) == owner
        ]

    def _aliases_of(self, name: str) -> list[SourceItem]:
        return [
            item
            for found in self._free.values()
            for item in found
            if item.kind is ItemKind.TYPE and item.signature.endswith(f"= {name}")
        ]

    def syntax(self, item: Symbol) -> Syntax:
        if item not in self._syntax:
            self._syntax[item] = self._parsed(item.declaration)
        return self._syntax[item]

    def _parsed(self, declaration: SourceItem) -> Syntax:
        if declaration.kind is ItemKind.TYPE and "trait" in declaration.signature.split():
            inside = [
                item
                for item in self._catalogue.in_file[declaration.file]
                if item.name.rpartition(".")[0] == declaration.name and item.container.startswith("trait")
            ]
            functions = [
                Symbol(item)
                for item in inside
                if item.kind is ItemKind.FUNCTION and "spec" in item.signature.partition(" fn ")[0]
            ]
            return TraitSyntax(functions, any(item.kind is ItemKind.LEMMA for item in inside))
        if self._edition.has_narrow_usize and declaration.mentions & {"usize", "isize"}:
            raise RefusalError("the source gives `usize` 32 bits, and a draft would give it 64")
        start = self._parser(declaration.container, declaration.line).container()
        found = self._parser(self._text(declaration), declaration.first_line).declaration(start)
        if isinstance(found, DataSyntax) and self._has_invariant(declaration):
            raise RefusalError("it has a type invariant, which would be lost as a premise")
        return self._with_trait_contract(declaration, found) if isinstance(found, FunctionSyntax) else found

    def _text(self, declaration: SourceItem) -> str:
        return self._catalogue.text(declaration.file)[slice(*declaration.span)]

    def _has_invariant(self, declaration: SourceItem) -> bool:
        return any(
            "type_invariant" in item.mentions and declaration.short_name in {*item.name.split("."), *item.mentions}
            for item in self._catalogue.in_file[declaration.file]
            if item.kind is ItemKind.FUNCTION
        )

    def _trait_path(self, declaration: SourceItem) -> str:
        return self._parser(declaration.container, declaration.line).implemented_trait()

    def _inherited(self, declaration: SourceItem) -> SourceItem | None:
        """The trait's declaration of a function in an `impl`, if the source has it."""
        path = self._trait_path(declaration)
        trait = self.type_named(path.split("."), Symbol(declaration)) if path else None
        if trait is None:
            return None
        found = self._members.get((trait.declaration.short_name, declaration.short_name), ())
        own = (item for item in found if item.file == trait.declaration.file and item.container.startswith("trait"))
        return next((item for item in own if item.name.rpartition(".")[0] == trait.declaration.name), None)

    def _with_trait_contract(self, declaration: SourceItem, own: FunctionSyntax) -> FunctionSyntax:
        """A function in an `impl` of a trait has the trait's contract, and does not repeat it."""
        item = self._inherited(declaration)
        inherited = self.syntax(Symbol(item)) if item else None
        if item is None or not isinstance(inherited, FunctionSyntax):
            return own
        for keyword in ("requires", "ensures"):
            for clause in reversed(inherited.clauses(keyword)):
                problem = self._other_meaning(clause, item, declaration)
                moved = Expr("refused", text=f"its trait's `{keyword}` {problem}") if problem else clause
                own.clauses(keyword).insert(0, inherited_clause(moved, inherited, own))
        return own

    def _other_meaning(self, clause: Expr, home: SourceItem, user: SourceItem) -> str:
        """Why a trait's clause would not mean the same where the `impl` is."""
        generics = set(re.findall(r"\w+", home.container.partition("<")[2].partition(">")[0]))
        for node in (node for node in clause.walk() if node.op in ("name", "type")):
            word = node.text.rpartition(".")[2]
            if word in generics:
                return f"uses the trait's type parameter `{word}`"
            found = self._free.get(word, ())
            if self._nearest(found, (), home) != self._nearest(found, (), user):
                return f"uses `{word}`, which is another item here"
        return ""
