"""Which modules a build needs, in what order, and the content key of each."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from studio.lean.lake import lakefile_of
from studio.lean.packages import Packages, has_module
from studio.lean.process import Interrupted
from studio.lean.toolchain import Toolchain
from studio.lean.versions import refuses_module_name
from studio.task.document import digest
from studio.task.lakefile import Options
from studio.task.model import Task
from studio.task.tokens import Token, imports, join_name, name_parts


@dataclass(frozen=True)
class Diagnostic:
    file: str
    line: int
    column: int
    message: str
    end: tuple[int, int] | None = None

    def __str__(self) -> str:
        return f"{self.file}:{self.line}: {self.message}"


@dataclass
class Unit:
    module: str
    file: str
    options: Options
    key: str = ""
    imports: list["Unit"] = field(default_factory=list, repr=False)
    libraries: list[str] = field(default_factory=list)  # the imports that are Lean's, or a package's
    data_files: list[str] = field(default_factory=list)
    errors: list[Diagnostic] = field(default_factory=list)
    missing_packages: list[Token] = field(default_factory=list)
    built: bool = False
    interruption: Interrupted | None = None  # so its errors say nothing about its text
    arguments: tuple[str, ...] = ()
    source: str = ""  # the path under which it is compiled


class BuildPlan:
    def __init__(self, task: Task, files: Iterable[str], toolchain: Toolchain) -> None:
        self.task = task
        self.toolchain = toolchain
        self.units: dict[str, Unit] = {}  # by file; each comes after those that it imports
        self.lakefile, self._packages = lakefile_of(task, toolchain), Packages(task, toolchain)
        self.package_paths, self.package_pins = self._packages.libraries, self._packages.identity
        for file in files:
            self._add(file)

    def closure(self, units: Iterable[Unit]) -> list[Unit]:
        """Units with all that they import, in build order."""
        needed = {unit.file for unit in units}
        for unit in reversed(self.units.values()):
            if unit.file in needed:
                needed.update(imported.file for imported in unit.imports)
        return [unit for unit in self.units.values() if unit.file in needed]

    def _add(self, root: str) -> None:
        path = [root]
        while path:
            file = path[-1]
            waiting = [
                target
                for _, target in self._imports(file)
                if target and target not in self.units and target not in path
            ]
            if waiting:
                path.append(waiting[0])
            elif path.pop() not in self.units:
                self.units[file] = self._unit(file)

    def _imports(self, file: str) -> list[tuple[Token, str | None]]:
        """Each import, with the task's file for it if there is one."""
        named = [(token, self.lakefile.file_of(token.text)) for token in imports(self.task.text(file))]
        return [(token, target if target in self.task.documents else None) for token, target in named]

    def _unit(self, file: str) -> Unit:
        module = self.lakefile.module_of(file)
        library = self.lakefile.library_of(module) if module else None
        unit = Unit(
            module or join_name(file.removesuffix(".lean").split("/")), file, library.options if library else ()
        )
        unit.arguments = library.arguments if library else ()
        document = self.task.documents[file]
        if library is None:
            unit.errors.append(
                Diagnostic(file, 1, 0, f"no `lean_lib` in {self.task.manifest.lakefile} holds this file")
            )
        if document.undecodable_line:
            unit.errors.append(
                Diagnostic(file, document.undecodable_line, 0, "not valid UTF-8; save the file as UTF-8")
            )
        self._name_source(unit)
        for token, target in self._imports(file):
            self._link(unit, token, target)
        if "include_str" in document.text:
            unit.data_files = [path for path in self.task.files if not path.endswith(".lean")]
        contents = [self.task.documents[path].content_hash for path in [file, *unit.data_files]]
        imported = [other.key for other in unit.imports]
        settings = [self.toolchain.identity, self.package_pins, unit.module, repr(unit.options), *unit.arguments]
        unit.key = digest(*settings, *contents, *imported)
        return unit

    def _name_source(self, unit: Unit) -> None:
        parts, version = name_parts(unit.module), self.toolchain.version
        refused = [part for part in parts if refuses_module_name(version, part)]
        # Lean checks only the name of the file that it compiles, so one that the pinned Lean allows gets a stand-in.
        unit.source = "/".join(f"{part}_" if part in refused else part for part in parts) + ".lean"
        if refused and refuses_module_name(self.task.pinned_lean, refused[0]):
            message = f"Lean {version} refuses the module name `{refused[0]}`, which Windows reserves"
            unit.errors.append(Diagnostic(unit.file, 1, 0, message))

    def _link(self, unit: Unit, token: Token, target: str | None) -> None:
        if target in self.units:
            unit.imports.append(self.units[target])
        elif target:
            unit.errors.append(
                Diagnostic(unit.file, token.line, token.column, f"importing `{token.text}` makes a cycle")
            )
        elif self._is_library(token.text):
            unit.libraries.append(token.text)
        else:
            is_foreign = self.lakefile.library_of(token.text) is None and not self._is_library(
                name_parts(token.text)[0]
            )
            if is_foreign and self._packages.awaits_fetch:
                unit.missing_packages.append(token)
            else:
                unit.errors.append(
                    Diagnostic(unit.file, token.line, token.column, f"there is no module `{token.text}`")
                )

    def _is_library(self, module: str) -> bool:
        return has_module([self.toolchain.library, *self.package_paths], module, ".olean")
