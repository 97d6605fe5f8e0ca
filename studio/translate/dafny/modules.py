"""What a name means in a Dafny module: its own, what it opens, and what it inherits by refinement."""

import posixpath
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from studio.sources.dafny import module_outline
from studio.sources.declarations import ItemKind, SourceItem
from studio.translate.catalogue import Catalogue
from studio.translate.dafny.declarations import DafnyParser
from studio.translate.refusal import RefusalError
from studio.translate.verified.syntax import RESULT, DataSyntax, FunctionSyntax, Symbol, Syntax

_DEEPEST = 20


@dataclass(eq=False)
class DafnyModule:
    file: str
    name: str
    refines: list[str] = field(default_factory=list)
    is_abstract: bool = False
    imports: dict[str, tuple[list[str], bool]] = field(default_factory=dict)  # each with whether it is opened
    members: dict[str, SourceItem] = field(default_factory=dict)  # a type's own come as `Type.member`


class DafnyNames:
    receiver, is_rust = "this", False

    def __init__(self, catalogue: Catalogue) -> None:
        self._catalogue = catalogue
        self._named: dict[str, list[DafnyModule]] = {}
        self._homes: dict[SourceItem, DafnyModule] = {}
        self._includes: dict[str, list[str]] = {}
        self._syntax: dict[Symbol, Syntax] = {}
        self._found: dict[tuple[DafnyModule, tuple[str, ...]], DafnyModule | None] = {}
        for file in (
            path for path in catalogue.inventory.files if path.endswith(".dfy") and path in catalogue.readable
        ):
            self._read(file)
        self._instances = self._nearest_refinements()

    def _nearest_refinements(self) -> dict[DafnyModule, DafnyModule]:
        """An abstract module leaves types and bodies open, so its members are read as a concrete one inherits them."""
        heirs: dict[DafnyModule, list[DafnyModule]] = {}
        for module in (module for named in self._named.values() for module in named if not module.is_abstract):
            for base in (base for base in self._lineage(module) if base.is_abstract):
                heirs.setdefault(base, []).append(module)
        return {
            base: min(found, key=lambda heir: posixpath.relpath(heir.file, base.file).count("/"))
            for base, found in heirs.items()
        }

    def remark(self, item: Symbol) -> str:
        home = self._homes[item.declaration]
        if item.context is None and (heir := self._instances.get(home)):
            return f"As `{heir.name}` inherits it from the abstract module `{home.name}`."
        return ""

    def _read(self, file: str) -> None:
        modules, self._includes[file] = {"": DafnyModule(file, "")}, []
        for scope, (keyword, *words) in module_outline(self._catalogue.text(file)):
            if keyword == "include":
                self._includes[file] += [
                    posixpath.normpath(posixpath.join(posixpath.dirname(file), word.strip('"'))) for word in words[:1]
                ]
            elif keyword in ("module", "abstract"):
                name, _, parent = "".join(words).partition("refines")
                name = f"{scope}.{name}".lstrip(".")
                modules[name] = DafnyModule(file, name, parent.split(".") if parent else [], keyword == "abstract")
            else:
                text = "".join(word for word in words if word != "opened").partition("`")[0]
                alias, _, path = text.replace(":", "=").rpartition("=")
                modules[scope].imports[alias or path.rpartition(".")[2]] = (path.split("."), "opened" in words)
        for item in (item for item in self._catalogue.in_file.get(file, ()) if item.kind is not ItemKind.CONTRACT):
            home = modules[max((name for name in modules if not name or item.name.startswith(f"{name}.")), key=len)]
            home.members[item.name.removeprefix(f"{home.name}.")] = item
            self._homes[item] = home
        for module in modules.values():
            self._named.setdefault(module.name, []).append(module)

    def _visible(self, file: str) -> list[str]:
        found = [file]
        for item in found:
            found += [other for other in self._includes.get(item, ()) if other not in found]
        return found

    def _called(self, name: str, user: DafnyModule) -> DafnyModule | None:
        """Of several, one that the user's file includes."""
        found = self._named.get(name, [])
        if len(found) > 1:
            visible = self._visible(user.file)
            found = sorted(found, key=lambda item: visible.index(item.file) if item.file in visible else len(visible))
        return next(iter(found), None)

    def _lineage(self, module: DafnyModule) -> Iterator[DafnyModule]:
        current: DafnyModule | None = module
        for _ in range(_DEEPEST):
            if current:
                yield current
                current = self._base(current) if current.refines else None

    def _base(self, module: DafnyModule) -> DafnyModule | None:
        """The module that it refines, which may be named through an import of the one around it."""
        around = (self._module(outer, module.refines) for outer in self._around(module))
        return self._absolute(module, module.refines) or next(filter(None, around), None)

    def _absolute(self, user: DafnyModule, path: Sequence[str]) -> DafnyModule | None:
        outer = user.name.split(".")
        candidates = (self._called(".".join([*outer[:depth], *path]), user) for depth in range(len(outer), -1, -1))
        return next((module for module in candidates if module and module is not user), None)

    def _module(self, user: DafnyModule, path: Sequence[str]) -> DafnyModule | None:
        if (key := (user, tuple(path))) not in self._found:
            self._found[key] = None  # in case it is defined by itself
            self._found[key] = self._follow(user, path)
        return self._found[key]

    def _follow(self, user: DafnyModule, path: Sequence[str]) -> DafnyModule | None:
        for holder in self._lineage(user):
            if path[0] in holder.imports:
                target = holder.imports[path[0]][0]
                start = self._absolute(holder, target) or (self._module(user, target) if target != [path[0]] else None)
                around = (self._module(outer, target) for outer in self._around(holder))
                start = start or next(filter(None, around), None)
                return self._module(start, path[1:]) if start and path[1:] else start
        # Opening a module shows its submodules and its imports, which hide the modules further out.
        for holder in (user, *self._opened(user)):
            if found := self._called(".".join([holder.name, *path]), user):
                return found
            if holder is not user and any(path[0] in base.imports for base in self._lineage(holder)):
                return self._module(holder, path)
        return self._absolute(user, path)

    def _around(self, module: DafnyModule) -> list[DafnyModule]:
        return [
            outer
            for outer in self._named.get(module.name.rpartition(".")[0], ())
            if outer.file == module.file and outer is not module
        ]

    def _opened(self, module: DafnyModule) -> list[DafnyModule]:
        aliases = dict.fromkeys(
            alias for base in self._lineage(module) for alias, (_, is_opened) in base.imports.items() if is_opened
        )
        return [found for alias in aliases if (found := self._module(module, [alias]))]

    def _own(self, module: DafnyModule, name: str) -> Symbol | None:
        if module.name:
            holders = list(self._lineage(module))
        else:
            holders = [top for file in self._visible(module.file) for top in self._named[""] if top.file == file]
        found = next((holder.members[name] for holder in holders if name in holder.members), None)
        if found is None:
            return None
        return Symbol(found, module if module.name and self._context(Symbol(found)) is not module else None)

    def _context(self, item: Symbol) -> DafnyModule:
        home = self._homes[item.declaration]
        return item.context if isinstance(item.context, DafnyModule) else self._instances.get(home, home)

    def _places(self, path: Sequence[str], user: Symbol) -> Iterator[tuple[DafnyModule, str]]:
        """Each module that the path may lead into, with the rest of the path."""
        module = self._context(user)
        for visible in (module, *self._opened(module)):
            yield visible, ".".join(path)
        for cut in range(len(path) - 1, 0, -1):
            if found := self._module(module, path[:cut]):
                yield found, ".".join(path[cut:])

    def type_named(self, path: Sequence[str], user: Symbol) -> Symbol | None:
        found = (self._own(module, name) for module, name in self._places(path, user))
        return next((item for item in found if item and item.declaration.kind is ItemKind.TYPE), None)

    def value_named(self, path: Sequence[str], user: Symbol) -> Symbol | tuple[Symbol, str] | None:
        for module, name in self._places(path, user):
            found = self._own(module, name)
            if found and found.declaration.kind is not ItemKind.TYPE:
                return found
            owner, _, last = name.rpartition(".")
            members = (pair for holder in self._lineage(module) for pair in holder.members.items())
            named = (key for key, member in members if member.kind is ItemKind.TYPE and last in member.signature)
            types = [owner] if owner else list(named)
            for item in filter(None, (self._own(module, key) for key in types)):
                if (
                    "datatype" in item.declaration.signature
                    and isinstance(syntax := self.syntax(item), DataSyntax)
                    and last in dict(syntax.constructors)
                ):
                    return item, last
        return None

    def members(self, owner: Symbol | str, name: str) -> list[Symbol]:
        if isinstance(owner, str):
            found = None
        else:
            found = self._own(self._context(owner), f"{owner.declaration.short_name}.{name}")
        return [found] if found else []

    def syntax(self, item: Symbol) -> Syntax:
        if item not in self._syntax:
            self._syntax[item] = self._parsed(item)
        return self._syntax[item]

    def _parsed(self, item: Symbol) -> Syntax:
        declaration, home = item.declaration, self._homes[item.declaration]
        key = declaration.name.removeprefix(f"{home.name}.")
        owner = home.members.get(key.rpartition(".")[0])
        if owner and not ("datatype" in owner.signature.split() or "newtype" in owner.signature.split()):
            raise RefusalError("it is a member of a class, whose state is on the heap")
        variables = list(getattr(self.syntax(Symbol(owner)), "variables", ())) if owner else []
        parser = DafnyParser(self._catalogue.text(declaration.file)[slice(*declaration.span)], declaration.first_line)
        found = parser.declaration((owner.short_name, variables) if owner else None)
        parent = next((base.members[key] for base in list(self._lineage(home))[1:] if key in base.members), None)
        if (
            parent
            and isinstance(found, FunctionSyntax)
            and isinstance(inherited := self.syntax(Symbol(parent)), FunctionSyntax)
        ):
            # A refinement does not repeat the contract that it inherits.
            results = [
                replace(own, name=old.name) if own.name == RESULT else own
                for own, old in zip(found.results, inherited.results, strict=False)
            ]
            found = replace(
                found,
                requires=inherited.requires + found.requires,
                ensures=inherited.ensures + found.ensures,
                results=results,
                parameters=[
                    replace(own, is_changed=old.is_changed)
                    for own, old in zip(found.parameters, inherited.parameters, strict=False)
                ],
                decreases=found.decreases or inherited.decreases,
            )
        return found
