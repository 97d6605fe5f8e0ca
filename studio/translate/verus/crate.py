"""What a name means in a crate: the nearest item that has it."""

from collections.abc import Sequence
from pathlib import PurePosixPath

from studio.sources.declarations import Declaration, Kind
from studio.translate.catalogue import Catalogue
from studio.translate.refusal import RefusalError
from studio.translate.verified.syntax import AliasSyntax, DataSyntax, Item, Syntax, TraitSyntax
from studio.translate.verus.declarations import DeclarationParser


class VerusNames:
    receiver = "self"

    def __init__(self, catalogue: Catalogue) -> None:
        self._catalogue = catalogue
        self._free: dict[str, list[Declaration]] = {}
        self._members: dict[tuple[str, str], list[Declaration]] = {}
        self._syntax: dict[Item, Syntax] = {}
        for each in catalogue.inventory.declarations:
            if each.file.endswith(".rs") and each.kind is not Kind.CONTRACT:
                if each.container.startswith(("impl", "trait")):
                    self._members.setdefault((each.name.split(".")[-2], each.short_name), []).append(each)
                else:
                    self._free.setdefault(each.short_name, []).append(each)

    def _nearest(self, found: Sequence[Declaration], qualifiers: Sequence[str], user: Declaration) -> Item | None:
        def distance(each: Declaration) -> tuple[bool, ...]:
            homes = {PurePosixPath(each.file).stem, *each.name.split(".")[:-1]}
            is_imported = each in self._catalogue.inventory.depends_on[user]
            return not homes.intersection(qualifiers), each.file != user.file, not is_imported

        ranked = sorted(found, key=distance)
        if len(ranked) > 1 and distance(ranked[0]) == distance(ranked[1]) and ranked[0].file != ranked[1].file:
            raise RefusalError(f"`{ranked[0].short_name}` may be that of {ranked[0].file} or of {ranked[1].file}")
        return Item(ranked[0]) if ranked else None

    def type_named(self, path: Sequence[str], user: Item) -> Item | None:
        is_foreign = path[0] in ("std", "core", "alloc", "vstd")
        return (
            None
            if is_foreign
            else self._nearest(
                [each for each in self._free.get(path[-1], ()) if each.kind is Kind.TYPE], path[:-1], user.declaration
            )
        )

    def value_named(self, path: Sequence[str], user: Item) -> Item | tuple[Item, str] | None:
        owner = self.type_named(path[:-1], user) if len(path) > 1 else None
        if owner:
            base = self._unaliased(owner)
            if isinstance(syntax := self.syntax(base), DataSyntax) and path[-1] in dict(syntax.constructors):
                return owner, path[-1]
            return next(iter(self.members(owner, path[-1]) or self.members(base, path[-1])), None)
        if len(path) > 1 and path[-2][0].isupper():
            return None
        found = self._nearest(self._free.get(path[-1], ()), path[:-1], user.declaration)
        return (found, "") if found and found.declaration.kind is Kind.TYPE else found

    def _unaliased(self, item: Item) -> Item:
        syntax = self.syntax(item)
        base = self.type_named(syntax.base.text.split("."), item) if isinstance(syntax, AliasSyntax) else None
        return self._unaliased(base) if base and base != item else item

    def members(self, owner: Item | str, name: str) -> list[Item]:
        if isinstance(owner, str):
            return [Item(each) for each in self._members.get((owner, name), ())]
        short = owner.declaration.short_name
        aliases = [each.short_name for each in self._aliases_of(short)]
        found = [each for key in (short, *aliases) for each in self._members.get((key, name), ())]
        return [
            Item(each)
            for each in found
            if len(self._free.get(short, ())) < 2 or self.type_named([short], Item(each)) == owner
        ]

    def _aliases_of(self, name: str) -> list[Declaration]:
        return [
            each
            for found in self._free.values()
            for each in found
            if each.kind is Kind.TYPE and each.signature.endswith(f"= {name}")
        ]

    def syntax(self, item: Item) -> Syntax:
        if item not in self._syntax:
            self._syntax[item] = self._parsed(item.declaration)
        return self._syntax[item]

    def _parsed(self, declaration: Declaration) -> Syntax:
        if declaration.kind is Kind.TYPE and "trait" in declaration.signature.split():
            inside = [
                each
                for each in self._catalogue.in_file[declaration.file]
                if each.name.rpartition(".")[0] == declaration.name and each.container.startswith("trait")
            ]
            functions = [
                Item(each)
                for each in inside
                if each.kind is Kind.FUNCTION and "spec" in each.signature.partition(" fn ")[0]
            ]
            return TraitSyntax(functions, any(each.kind is Kind.LEMMA for each in inside))
        start = DeclarationParser(declaration.container, declaration.line).container()
        text = self._catalogue.text(declaration.file)[slice(*declaration.span)]
        return DeclarationParser(text, declaration.first_line).declaration(start)
