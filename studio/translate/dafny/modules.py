"""What a name means in a Dafny module: its own, what it opens, and what it inherits by refinement."""

import posixpath
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from studio.sources.dafny import module_outline
from studio.sources.declarations import Declaration, Kind
from studio.translate.catalogue import Catalogue
from studio.translate.dafny.declarations import DeclarationParser
from studio.translate.refusal import RefusalError
from studio.translate.verified.syntax import DataSyntax, FunctionSyntax, Item, Syntax

_DEEPEST = 20


@dataclass(eq=False)
class Module:
    file: str
    name: str
    refines: list[str] = field(default_factory=list)
    imports: dict[str, tuple[list[str], bool]] = field(default_factory=dict)  # each with whether it is opened
    members: dict[str, Declaration] = field(default_factory=dict)  # a type's own come as `Type.member`


class DafnyNames:
    receiver = "this"

    def __init__(self, catalogue: Catalogue) -> None:
        self._catalogue = catalogue
        self._named: dict[str, list[Module]] = {}
        self._homes: dict[Declaration, Module] = {}
        self._includes: dict[str, list[str]] = {}
        self._syntax: dict[Item, Syntax] = {}
        self._found: dict[tuple[Module, tuple[str, ...]], Module | None] = {}
        for file in (
            each for each in catalogue.inventory.files if each.endswith(".dfy") and each in catalogue.readable
        ):
            self._read(file)

    def _read(self, file: str) -> None:
        modules, self._includes[file] = {"": Module(file, "")}, []
        for scope, (keyword, *words) in module_outline(self._catalogue.text(file)):
            if keyword == "include":
                self._includes[file] += [
                    posixpath.normpath(posixpath.join(posixpath.dirname(file), each.strip('"'))) for each in words[:1]
                ]
            elif keyword == "module":
                name, _, parent = "".join(words).partition("refines")
                name = f"{scope}.{name}".lstrip(".")
                modules[name] = Module(file, name, parent.split(".") if parent else [])
            else:
                text = "".join(each for each in words if each != "opened").partition("`")[0]
                alias, _, path = text.replace(":", "=").rpartition("=")
                modules[scope].imports[alias or path.rpartition(".")[2]] = (path.split("."), "opened" in words)
        for each in (each for each in self._catalogue.in_file.get(file, ()) if each.kind is not Kind.CONTRACT):
            home = modules[max((name for name in modules if not name or each.name.startswith(f"{name}.")), key=len)]
            home.members[each.name.removeprefix(f"{home.name}.")] = each
            self._homes[each] = home
        for module in modules.values():
            self._named.setdefault(module.name, []).append(module)

    def _visible(self, file: str) -> list[str]:
        found = [file]
        for each in found:
            found += [other for other in self._includes.get(each, ()) if other not in found]
        return found

    def _called(self, name: str, user: Module) -> Module | None:
        """Of several, one that the user's file includes."""
        found = self._named.get(name, [])
        if len(found) > 1:
            visible = self._visible(user.file)
            found = sorted(found, key=lambda each: visible.index(each.file) if each.file in visible else len(visible))
        return next(iter(found), None)

    def _lineage(self, module: Module) -> Iterator[Module]:
        current: Module | None = module
        for _ in range(_DEEPEST):
            if current:
                yield current
                current = self._absolute(current, current.refines) if current.refines else None

    def _absolute(self, user: Module, path: Sequence[str]) -> Module | None:
        outer = user.name.split(".")
        candidates = (self._called(".".join([*outer[:depth], *path]), user) for depth in range(len(outer), -1, -1))
        return next((each for each in candidates if each and each is not user), None)

    def _module(self, user: Module, path: Sequence[str]) -> Module | None:
        if (key := (user, tuple(path))) not in self._found:
            self._found[key] = None  # in case it is defined by itself
            self._found[key] = self._follow(user, path)
        return self._found[key]

    def _follow(self, user: Module, path: Sequence[str]) -> Module | None:
        for holder in self._lineage(user):
            if path[0] in holder.imports:
                target = holder.imports[path[0]][0]
                start = self._absolute(holder, target) or (self._module(user, target) if target != [path[0]] else None)
                start = start or next(filter(None, (self._module(each, target) for each in self._around(holder))), None)
                return self._module(start, path[1:]) if start and path[1:] else start
        opened = (self._called(".".join([each.name, *path]), user) for each in self._opened(user))
        return self._absolute(user, path) or next(filter(None, opened), None)

    def _around(self, module: Module) -> list[Module]:
        return [
            each
            for each in self._named.get(module.name.rpartition(".")[0], ())
            if each.file == module.file and each is not module
        ]

    def _opened(self, module: Module) -> list[Module]:
        aliases = dict.fromkeys(
            alias for each in self._lineage(module) for alias, (_, is_opened) in each.imports.items() if is_opened
        )
        return [found for alias in aliases if (found := self._module(module, [alias]))]

    def _own(self, module: Module, name: str) -> Item | None:
        holders = (
            list(self._lineage(module))
            if module.name
            else [each for file in self._visible(module.file) for each in self._named[""] if each.file == file]
        )
        found = next((each.members[name] for each in holders if name in each.members), None)
        return Item(found, module if module.name and self._homes[found] is not module else None) if found else None

    def _context(self, item: Item) -> Module:
        return item.context if isinstance(item.context, Module) else self._homes[item.declaration]

    def _places(self, path: Sequence[str], user: Item) -> Iterator[tuple[Module, str]]:
        """Each module that the path may lead into, with the rest of the path."""
        module = self._context(user)
        for each in (module, *self._opened(module)):
            yield each, ".".join(path)
        for cut in range(len(path) - 1, 0, -1):
            if found := self._module(module, path[:cut]):
                yield found, ".".join(path[cut:])

    def type_named(self, path: Sequence[str], user: Item) -> Item | None:
        found = (self._own(module, name) for module, name in self._places(path, user))
        return next((each for each in found if each and each.declaration.kind is Kind.TYPE), None)

    def value_named(self, path: Sequence[str], user: Item) -> Item | tuple[Item, str] | None:
        for module, name in self._places(path, user):
            found = self._own(module, name)
            if found and found.declaration.kind is not Kind.TYPE:
                return found
            owner, _, last = name.rpartition(".")
            types = (
                [owner]
                if owner
                else [
                    key
                    for holder in self._lineage(module)
                    for key, each in holder.members.items()
                    if each.kind is Kind.TYPE and last in each.signature
                ]
            )
            for each in filter(None, (self._own(module, key) for key in types)):
                if (
                    "datatype" in each.declaration.signature
                    and isinstance(syntax := self.syntax(each), DataSyntax)
                    and last in dict(syntax.constructors)
                ):
                    return each, last
        return None

    def members(self, owner: Item | str, name: str) -> list[Item]:
        found = (
            None
            if isinstance(owner, str)
            else self._own(self._context(owner), f"{owner.declaration.short_name}.{name}")
        )
        return [found] if found else []

    def syntax(self, item: Item) -> Syntax:
        if item not in self._syntax:
            self._syntax[item] = self._parsed(item)
        return self._syntax[item]

    def _parsed(self, item: Item) -> Syntax:
        declaration, home = item.declaration, self._homes[item.declaration]
        key = declaration.name.removeprefix(f"{home.name}.")
        owner = home.members.get(key.rpartition(".")[0])
        if owner and not ("datatype" in owner.signature.split() or "newtype" in owner.signature.split()):
            raise RefusalError("it is a member of a class, whose state is on the heap")
        variables = list(getattr(self.syntax(Item(owner)), "variables", ())) if owner else []
        parser = DeclarationParser(
            self._catalogue.text(declaration.file)[slice(*declaration.span)], declaration.first_line
        )
        found = parser.declaration((owner.short_name, variables) if owner else None)
        parent = next((each.members[key] for each in list(self._lineage(home))[1:] if key in each.members), None)
        if (
            parent
            and isinstance(found, FunctionSyntax)
            and isinstance(inherited := self.syntax(Item(parent)), FunctionSyntax)
        ):
            # A refinement does not repeat the contract that it inherits.
            results = [
                replace(own, name=own.name or old.name)
                for own, old in zip(found.results, inherited.results, strict=False)
            ]
            found = replace(
                found,
                requires=inherited.requires + found.requires,
                ensures=inherited.ensures + found.ensures,
                results=results,
                decreases=found.decreases or inherited.decreases,
            )
        return found
