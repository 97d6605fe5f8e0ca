"""Lay drafted units out as the files of a task."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from graphlib import CycleError, TopologicalSorter

from studio.errors import InputError
from studio.task.curation import TESTING
from studio.task.links import Role
from studio.task.manifest import Package
from studio.task.markers import slot_text
from studio.task.model import Task
from studio.translate import ir
from studio.translate.compiler import DraftUnit, api_text
from studio.translate.prelude import Prelude
from studio.translate.printer import Printer
from studio.translate.wiring import import_lines, module_file, wiring_texts

_MOST_FIELDS = 250  # Lean compiles no structure of over 255
_IMPL = ir.Binder("impl", ir.LeanType("RepoImpl"))


class Assembly:
    def __init__(
        self, root: str, units: Mapping[str, DraftUnit], modules: Mapping[str, str], todos: Mapping[str, Sequence[str]]
    ) -> None:
        """`units` come each after those it needs, `modules` gives each one's module, and `todos` are by module."""
        self._generators = [unit for unit in units.values() if unit.is_for_testing]
        units = {name: unit for name, unit in units.items() if not unit.is_for_testing}
        modules = {name: modules[name] for name in units}
        self._root, self._units = root, units
        self._apis = {name for name, unit in units.items() if unit.role is Role.API}
        self._over_impl: set[str] = set()  # what reaches an API, so that a spec must give it `impl`
        for name, unit in units.items():
            if name not in self._apis and (
                unit.role is Role.SPEC or any(need in self._apis or need in self._over_impl for need in unit.needs)
            ):
                self._over_impl.add(name)
        self._of_code = self._needed_by(self._apis)
        self._of_specs = self._needed_by(name for name, unit in units.items() if unit.role is Role.SPEC)
        self._frozen = self._of_specs | self._needed_by(
            name for name in units if name not in self._of_code and name not in self._apis
        )
        self._frozen |= {name for name, unit in units.items() if name not in self._of_code or _is_type(unit)}
        self._frozen -= self._apis
        self.module_of, self._todos = dict(modules), {module: list(lines) for module, lines in todos.items()}
        # A helper is hidden only in a module that has an API after it, so it moves to that of its first user.
        for api in (name for name in reversed(list(units)) if name in self._apis):
            self.module_of |= dict.fromkeys(self._needed_by([api]) - self._frozen, modules[api])
        self._imports = self._ordered_modules()

    def _needed_by(self, roots: Iterable[str]) -> set[str]:
        """As far as the next API."""
        pending, found = list(roots), set()
        for name in pending:
            new = [need for need in self._units[name].needs if need not in found and need not in self._apis]
            found.update(new)
            pending += new
        return found

    def _ordered_modules(self) -> dict[str, set[str]]:
        """Modules that would import each other become one."""
        while True:
            imports: dict[str, set[str]] = {
                module: set() for module in sorted({*self.module_of.values(), *self._todos})
            }
            for name, unit in self._units.items():
                imports[self.module_of[name]] |= {self.module_of[need] for need in unit.needs} - {self.module_of[name]}
            try:
                return {
                    module: imports[module]
                    for module in TopologicalSorter(
                        {key: sorted(needed) for key, needed in imports.items()}
                    ).static_order()
                }
            except CycleError as error:
                kept, *merged = sorted(set(error.args[1]))
                self.module_of = {name: kept if module in merged else module for name, module in self.module_of.items()}
                for module in merged:
                    self._todos.setdefault(kept, []).extend(self._todos.pop(module, ()))

    def _packages(self, frame: Task, members: Mapping[str, Sequence[DraftUnit]]) -> dict[str, Package]:
        """By module. One bundle has room for only so many APIs, so a large task gets several."""
        first = package = frame.manifest.packages[0]
        found, room, count = {}, _MOST_FIELDS, 1
        for module, units in members.items():
            needed = sum(unit.name in self._apis for unit in units)
            if needed > _MOST_FIELDS:
                raise InputError(f"the module {module} would have over {_MOST_FIELDS} APIs; select fewer, or split it")
            if needed > room:
                room, count = _MOST_FIELDS, count + 1
                name = f"{first.name}{count}"
                package = Package(
                    name, f"{name}/Bundle.lean", f"{name}Bundle", f"{first.repo_impl_field}{count}", (), ()
                )
            found[module], room = package, room - needed
        return found

    def texts(self, frame: Task, prelude: Prelude, guards: Mapping[str, Sequence[str]]) -> dict[str, str]:
        """`frame` is a new task, whose manifest has the names to use."""
        root, members = frame.manifest.root_package, {module: list[DraftUnit]() for module in self._imports}
        for name, unit in self._units.items():
            members[self.module_of[name]].append(unit)
        packages = self._packages(frame, members)
        routes = {name: f"impl.{packages[self.module_of[name]].repo_impl_field}.{name}" for name in self._apis}
        printer = Printer(routes | {name: f"{self._spec_side(name)} impl" for name in self._over_impl})
        code = {module: self._code(units) for module, units in members.items()}
        claims = {
            module: [self._claim(member, printer) for member in units if self._is_in_spec(member.name)]
            for module, units in members.items()
        }
        pieces = prelude.needed_by(text for texts in (*code.values(), *claims.values()) for text in texts)
        files = {f"{root}/Prelude.lean": "\n".join(prelude.pieces[piece] for piece in pieces)} if pieces else {}

        def imports(kind: str, modules: Iterable[str]) -> str:
            return import_lines(f"{packages[other].name}.{kind}.{other}" for other in modules)

        for module, needed in self._imports.items():
            head = (
                import_lines([f"{root}.Prelude"] if pieces else [])
                + imports("Impl", sorted(needed))
                + slot_text("imports")
            )
            body = [slot_text("global_aux"), *code[module], *self._todos.get(module, ())]
            files[module_file(packages[module], "Impl", module)] = "\n".join(
                [head, f"namespace {root}\n", *body, f"end {root}\n"]
            )
            head = import_lines([f"{root}.Harness"]) + imports("Spec", sorted(needed))
            files[module_file(packages[module], "Spec", module)] = "\n".join([head, f"open {root}\n", *claims[module]])
        apis = [unit.name for units in members.values() for unit in units if unit.name in self._apis]
        conditions = [self._precondition(root, name) for name in apis if f"pre_{name}" in self._units]
        if hints := [*conditions, *self._generator_texts()]:
            files[TESTING] = "\n".join([imports("Spec", members), *hints])
        tests = ["".join(f"{line}\n" for line in guards[name]) for name in apis if guards.get(name)]
        files[frame.manifest.test] = "\n".join([imports("Impl", members), f"open {root}\n", *tests])
        return files | wiring_texts(frame, packages, members)

    def _precondition(self, root: str, api: str) -> str:
        argument = " canonical" if f"pre_{api}" in self._over_impl else ""
        return f"abbrev precondition.{api} := @{root}.pre_{api}{argument}\n"

    def _generator_texts(self) -> list[str]:
        """With copies of the specs' helpers that call the reference. One skeleton keeps `canonical` from running."""
        used = {need for unit in self._generators for need in unit.needs if need in self._units} - self._apis
        wanted = (used | self._needed_by(used)) & (self._over_impl - self._of_code)
        routes = {name: f"reference.{name}" for name in wanted}
        printer, copies = Printer(routes), [unit for unit in self._units.values() if unit.name in wanted]
        texts = [
            unit.in_block(printer.declaration(replace(unit.declared, name=routes.get(unit.name, unit.name))))
            for unit in (*copies, *self._generators)
        ]
        return [f"open {self._root}\n", *texts] if texts else []

    def _is_in_spec(self, name: str) -> bool:
        return name in self._over_impl and name in self._frozen

    def _spec_side(self, name: str) -> str:
        """A helper that both sides use, and that reaches an API, is written twice."""
        own = f"{name}Given" if name in self._of_code else name
        return own if self._units[name].role is Role.SPEC else f"{self._root}.{own}"

    def _code(self, units: Sequence[DraftUnit]) -> list[str]:
        """A helper that no spec needs goes into the slot of the next API, so that a solver does not see it."""
        texts, hidden = [], list[str]()
        for unit in units:
            if isinstance(unit.declared, ir.Def) and unit.name in self._apis:
                texts.append(api_text(unit.declared, "\n".join(hidden)))
                hidden = []
            elif unit.name in self._frozen and unit.name not in self._over_impl:
                texts.append(unit.text)
            elif unit.name in self._of_code:
                hidden.append(unit.text)
        return texts + hidden

    def _claim(self, unit: DraftUnit, printer: Printer) -> str:
        over_impl = replace(unit.declared, name=self._spec_side(unit.name), binders=(_IMPL, *unit.declared.binders))
        return unit.in_block(printer.declaration(over_impl))


def _is_type(unit: DraftUnit) -> bool:
    return isinstance(unit.declared, ir.Inductive) or unit.declared.result == ir.SORT
