"""Lay drafted units out as the files of a task."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from graphlib import CycleError, TopologicalSorter
from typing import Any

from studio.task.curation import TESTING
from studio.task.links import Role
from studio.task.manifest import MANIFEST
from studio.task.markers import slot_text
from studio.task.model import Task
from studio.translate import form as f
from studio.translate.bench import Unit, api_text, signature_name
from studio.translate.prelude import Prelude
from studio.translate.printer import Printer, signature_text

_IMPL = f.Binder("impl", f.Type("RepoImpl"))


class Assembly:
    def __init__(
        self, units: Mapping[str, Unit], modules: Mapping[str, str], todos: Mapping[str, Sequence[str]]
    ) -> None:
        """`units` come each after those it needs, `modules` gives each one's module, and `todos` are by module."""
        self._units = units
        self._apis = {name for name, unit in units.items() if unit.role is Role.API}
        self._over_impl: set[str] = set()  # what reaches an API, so that a spec must give it `impl`
        for name, unit in units.items():
            if name not in self._apis and (
                unit.role is Role.SPEC or any(each in self._apis or each in self._over_impl for each in unit.needs)
            ):
                self._over_impl.add(name)
        self._of_code = self._needed_by(self._apis)
        self._of_specs = self._needed_by(name for name, unit in units.items() if unit.role is Role.SPEC)
        self._frozen = self._of_specs | self._needed_by(name for name in units if name not in self._of_code)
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
            new = [each for each in self._units[name].needs if each not in found and each not in self._apis]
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
                imports[self.module_of[name]] |= {self.module_of[each] for each in unit.needs} - {self.module_of[name]}
            try:
                return {
                    module: imports[module]
                    for module in TopologicalSorter({key: sorted(each) for key, each in imports.items()}).static_order()
                }
            except CycleError as error:
                kept, *merged = sorted(set(error.args[1]))
                self.module_of = {name: kept if module in merged else module for name, module in self.module_of.items()}
                for module in merged:
                    self._todos.setdefault(kept, []).extend(self._todos.pop(module, ()))

    def texts(self, frame: Task, prelude: Prelude, guards: Mapping[str, Sequence[str]]) -> dict[str, str]:
        """`frame` is a new task, whose manifest has the names to use."""
        manifest, root = frame.manifest, frame.manifest.root_package
        package, members = manifest.packages[0], {module: list[Unit]() for module in self._imports}
        for name, unit in self._units.items():
            members[self.module_of[name]].append(unit)
        routes = {name: f"impl.{package.repo_impl_field}.{name}" for name in self._apis}
        routes |= {name: f"{self._spec_side(name)} impl" for name in self._over_impl}
        printer = Printer(routes)
        code = {module: self._code(units) for module, units in members.items()}
        claims = {
            module: [self._claim(each, printer) for each in units if self._is_in_spec(each.name)]
            for module, units in members.items()
        }
        pieces = prelude.needed_by(text for texts in (*code.values(), *claims.values()) for text in texts)
        base = [f"{root}.Prelude"] if pieces else []
        files = {f"{root}/Prelude.lean": "\n".join(prelude.pieces[each] for each in pieces)} if pieces else {}
        for module, needed in self._imports.items():
            path = module.replace(".", "/")
            head = _imports([*base, *(f"{root}.Impl.{each}" for each in sorted(needed))]) + slot_text("imports")
            parts = [
                head,
                f"namespace {root}\n",
                slot_text("global_aux"),
                *code[module],
                *self._todos.get(module, ()),
                f"end {root}\n",
            ]
            files[f"{root}/Impl/{path}.lean"] = "\n".join(parts)
            head = _imports([f"{root}.Harness", *(f"{root}.Spec.{each}" for each in sorted(needed))])
            files[f"{root}/Spec/{path}.lean"] = "\n".join([head, f"open {root}\n", *claims[module]])
        apis = [unit.name for units in members.values() for unit in units if unit.name in self._apis]
        impls, specs = (_imports(f"{root}.{kind}.{each}" for each in members) for kind in ("Impl", "Spec"))
        fields = "".join(f"  {name} : {root}.{signature_name(name)}\n" for name in apis)
        wiring = "".join(f"    {name} := {root}.{name}\n" for name in apis)
        tests = ["".join(f"{line}\n" for line in guards[name]) for name in apis if guards.get(name)]
        entries = [self._entry(root, module, units) for module, units in members.items()]
        if conditions := [self._precondition(root, name) for name in apis if f"pre_{name}" in self._units]:
            files[TESTING] = "\n".join([specs, *conditions])
        return files | {
            package.bundle: f"{impls}\nstructure {package.bundle_type} where\n{fields}",
            manifest.harness: frame.text(manifest.harness).replace(":= {\n", f":= {{\n{wiring}", 1),
            manifest.test: "\n".join([impls, f"open {root}\n", *tests]),
            manifest.hub: impls + _imports([f"{root}.Bundle", f"{root}.Harness"]) + specs + _imports([f"{root}.Test"]),
            MANIFEST: manifest.source.set((*package.pointer, "modules"), entries).text,
        }

    def _precondition(self, root: str, api: str) -> str:
        own = f"pre_{api} canonical" if f"pre_{api}" in self._over_impl else f"{root}.pre_{api}"
        return f"abbrev precondition.{api} := @{own}\n"

    def _is_in_spec(self, name: str) -> bool:
        return name in self._over_impl and name in self._frozen

    def _spec_side(self, name: str) -> str:
        """A helper that both sides use, and that reaches an API, is written twice."""
        return f"{name}Given" if name in self._of_code else name

    def _code(self, units: Sequence[Unit]) -> list[str]:
        """A helper that no spec needs goes into the slot of the next API, so that a solver does not see it."""
        texts, hidden = [], list[str]()
        for unit in units:
            if isinstance(unit.declared, f.Definition) and unit.name in self._apis:
                texts.append(api_text(unit.declared, "\n".join(hidden)))
                hidden = []
            elif unit.name in self._frozen and unit.name not in self._over_impl:
                texts.append(Printer().declaration(unit.declared))
            elif unit.name in self._of_code:
                hidden.append(Printer().declaration(unit.declared))
        return texts + hidden

    def _claim(self, unit: Unit, printer: Printer) -> str:
        return printer.declaration(
            replace(unit.declared, name=self._spec_side(unit.name), binders=(_IMPL, *unit.declared.binders))
        )

    def _entry(self, root: str, module: str, units: Sequence[Unit]) -> dict[str, Any]:
        impl, spec = (f"{root}/{kind}/{module.replace('.', '/')}.lean" for kind in ("Impl", "Spec"))
        apis = [
            {"name": each.name, "sig": signature_name(each.name), "type": signature_text(each.declared)}
            for each in units
            if each.name in self._apis and isinstance(each.declared, f.Definition)
        ]
        specs = [each.name for each in units if each.role is Role.SPEC]
        return {"name": module, "impl": impl, "spec": spec, "apis": apis, "specs": specs}


def _is_type(unit: Unit) -> bool:
    return isinstance(unit.declared, f.Inductive) or unit.declared.result == f.SORT


def _imports(modules: Iterable[str]) -> str:
    return "".join(f"import {each}\n" for each in modules)
