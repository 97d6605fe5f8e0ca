"""A folder for the language server to work in, so that it sees unsaved text and leaves nothing in the task.

Its lakefile has no targets, so Lake builds nothing. Imports come from the studio's own build cache.
"""

from dataclasses import dataclass
from pathlib import Path

import tomlkit

from studio.lean.build import link_outputs
from studio.lean.build_plan import BuildPlan
from studio.lean.lake import lakefile_of
from studio.lean.packages import Packages
from studio.lean.reaper import scratch_folder
from studio.lean.session import Lean
from studio.task.document import digest
from studio.task.model import CURATION, Task
from studio.task.saving import write_files

_SOURCES, _CURATED = "task", "curation"


@dataclass(frozen=True)
class Imports:
    """The state of one file's imports."""

    key: str  # the file must be opened again when this changes
    problem: str = ""


class Mirror:
    """`sync` may run on another thread, one call at a time."""

    def __init__(self) -> None:
        self._scratch = scratch_folder()
        self.root = Path(self._scratch.name)
        self._library = self.root / "lib"
        self._library.mkdir()
        self._written: dict[str, str] = {}
        self._linked: dict[str, str] = {}

    def close(self) -> None:
        self._scratch.cleanup()

    def file_of(self, path: str) -> Path:
        return self.root / (
            f"{_CURATED}/{path.removeprefix(CURATION)}" if path.startswith(CURATION) else f"{_SOURCES}/{path}"
        )

    def path_of(self, file: Path) -> str | None:
        """None for a file that is not the task's."""
        for folder, prefix in ((_SOURCES, ""), (_CURATED, CURATION)):
            if file.is_relative_to(self.root / folder):
                return prefix + file.relative_to(self.root / folder).as_posix()
        return None

    def launch(self, task: Task, lean: Lean) -> tuple[list[str], dict[str, str]]:
        """The server's command and environment. It is to start in `root`."""
        lakefile, packages = lakefile_of(task, lean.toolchain), Packages(task, lean.toolchain)
        lean.provide_packages(task)
        library = lakefile.library_of(task.manifest.root_package)
        options = [{"name": name, "value": _typed(value)} for name, value in (library.options if library else ())]
        write_files(self.root, {"lakefile.toml": tomlkit.dumps({"name": "editor", "leanOptions": options}).encode()})
        sources = [self.root / _SOURCES / library.folder for library in lakefile.libraries]
        sources += [self.root / _CURATED, *packages.sources]
        env = lean.toolchain.environment([self._library, *packages.libraries])
        return [str(lean.toolchain.tool("lake")), "serve"], env | {"LEAN_SRC_PATH": ":".join(map(str, sources))}

    @property
    def indexes(self) -> list[Path]:
        """The files in which the server finds references."""
        return sorted(self._library.rglob("*.ilean"))

    def sync(self, task: Task, path: str, lean: Lean, *, everything: bool = False) -> Imports:
        """Build what a file imports, or all of the task."""
        self._write_sources(task)
        lean.provide_packages(task)
        imported = [unit.file for unit in BuildPlan(task, [path], lean.toolchain).units[path].imports]
        build = lean.build(task, [*imported, *(task.manifest.lean_files if everything else ())], "Building imports")
        # A module that is broken keeps its last good build, so that what imports it can still be worked on.
        for unit in build.units.values():
            if unit.built and self._linked.get(unit.module) != unit.key:
                link_outputs(build, unit, self._library, with_index=True)
                self._linked[unit.module] = unit.key
        used = build.closure(build.units[file] for file in imported)
        errors = [error for unit in used for error in unit.errors]
        problem = f"An import has errors. Its last good version is used, if there is one. {errors[0]}" if errors else ""
        return Imports(digest(*(self._linked.get(unit.module, "") for unit in used)), problem)

    def _write_sources(self, task: Task) -> None:
        for path in self._written.keys() - task.documents.keys():
            self.file_of(path).unlink(missing_ok=True)
            del self._written[path]
        for path, document in task.documents.items():
            if self._written.get(path) != document.content_hash:
                write_files(self.file_of(path).parent, {self.file_of(path).name: document.clean_data})
                self._written[path] = document.content_hash


def _typed(value: str) -> bool | int | str:
    return value == "true" if value in ("true", "false") else int(value) if value.isdecimal() else value
