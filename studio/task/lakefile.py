"""What a `lakefile.toml` says about modules, options and required packages.

Builds read the one that Lake writes for the task (`lean/lake.py`). The task's own text serves where no code may run.
"""

import re
import tomllib
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import Any

from studio.errors import InputError
from studio.task.tokens import join_name, name_parts

Options = tuple[tuple[str, str], ...]


def _is_within(module: str, root: str) -> bool:
    return module == root or module.startswith(root + ".")


def _matches(glob: str, module: str) -> bool:
    if glob.endswith(".+"):
        return module.startswith(glob[:-1])
    return _is_within(module, glob[:-2]) if glob.endswith(".*") else module == glob


@dataclass(frozen=True)
class Library:
    """Or an executable, which holds its root alone."""

    roots: tuple[str, ...]
    folder: PurePosixPath
    options: Options
    name: str = ""
    globs: tuple[str, ...] | None = None  # the modules that building it builds; by default its roots
    arguments: tuple[str, ...] = ()  # for `lean`, other than options

    @property
    def patterns(self) -> tuple[str, ...]:
        return self.roots if self.globs is None else self.globs

    def builds(self, module: str) -> bool:
        return any(_matches(glob, module) for glob in self.patterns)

    def owns(self, module: str) -> bool:
        return self.builds(module) or any(_is_within(module, root) and self.builds(root) for root in self.roots)


@dataclass(frozen=True)
class Lakefile:
    libraries: tuple[Library, ...]
    requires: tuple[str, ...]
    default_targets: tuple[str, ...] = ()
    targets: tuple[str, ...] = ()
    dependencies: tuple[Mapping[str, Any], ...] = ()  # each `require` in full
    packages_folder: str = ".lake/packages"

    def default_files(self, files: Iterable[str]) -> list[str]:
        """What a plain `lake build` builds, imports aside. A module that is named outright may be none of `files`."""
        modules = [module for file in files if (module := self.module_of(file))]
        found = []
        for library in (library for library in self.libraries if library.name in self.default_targets):
            named = [glob.removesuffix(".*") for glob in library.patterns if not glob.endswith(".+")]
            found += [self.file_of(module) for module in (*named, *filter(library.builds, modules))]
        return [file for file in dict.fromkeys(found) if file]

    def library_of(self, module: str) -> Library | None:
        return next((library for library in reversed(self.libraries) if library.owns(module)), None)

    def file_of(self, module: str) -> str | None:
        library = self.library_of(module)
        return f"{library.folder.joinpath(*name_parts(module))}.lean" if library else None

    def module_of(self, file: str) -> str | None:
        """None when no library holds the file, so that Lake would not build it."""
        path = PurePosixPath(file)
        for library in self.libraries:
            if path.suffix == ".lean" and path.is_relative_to(library.folder):
                module = join_name(list(path.relative_to(library.folder).with_suffix("").parts))
                if library.owns(module):
                    return module
        return None


def plain_lakefile(packages: list[str]) -> Lakefile:
    """The usual layout: one library per package, at the top of the folder."""
    return Lakefile(tuple(Library((name,), PurePosixPath(), ()) for name in packages), ())


def parse_lakefile(text: str, file: str) -> Lakefile:
    try:
        data = tomllib.loads(text)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        place = re.search(r"at line (\d+)", str(error))
        raise InputError(f"not valid TOML: {error}", file, int(place[1]) if place else text.count("\n") or 1) from error
    if not isinstance(data.get("name"), str):
        raise InputError("Lake needs the package's `name`", file, 1)
    try:
        targets = [entry for key in ("lean_lib", "lean_exe") for entry in data.get(key, [])]
        programs = [entry | {"roots": [entry.get("root", entry["name"])]} for entry in data.get("lean_exe", [])]
        return Lakefile(
            libraries=tuple(_library(data, entry) for entry in (*programs, *data.get("lean_lib", []))),
            requires=tuple(str(entry["name"]) for entry in data.get("require", [])),
            default_targets=tuple(map(str, data.get("defaultTargets", []))),
            targets=tuple(str(entry["name"]) for entry in targets),
            dependencies=tuple(data.get("require", [])),
            packages_folder=str(data.get("packagesDir", Lakefile.packages_folder)),
        )
    except (KeyError, TypeError, AttributeError) as error:
        cause = "each `[[lean_lib]]`, `[[require]]` and option must be a table with a `name`"
        raise InputError(cause, file, 1) from error


def _library(package: dict[str, Any], library: dict[str, Any]) -> Library:
    globs = library.get("globs")
    lists = (part.get(key, []) for key in ("weakLeanArgs", "moreLeanArgs") for part in (package, library))
    flagged, arguments = _split_arguments(word for words in lists for word in words)
    declared = (option for part in (package, library) for option in _options(part.get("leanOptions", {})))
    return Library(
        roots=tuple(map(str, library.get("roots", [library["name"]]))),
        folder=PurePosixPath(package.get("srcDir", "."), library.get("srcDir", ".")),
        options=tuple(sorted(dict([*flagged, *declared]).items())),
        name=str(library["name"]),
        globs=None if globs is None else (globs,) if isinstance(globs, str) else tuple(map(str, globs)),
        arguments=arguments,
    )


def _split_arguments(words: Iterable[str]) -> tuple[Options, tuple[str, ...]]:
    """The options that `-D` sets, which the worker and the editor need too, and the rest."""
    options, others, remaining = [], [], iter(words)
    for word in remaining:
        if word.startswith("-D"):
            name, _, value = (word[2:] or next(remaining, "")).partition("=")
            options.append((name, value))
        else:
            others.append(word)
    return tuple(options), tuple(others)


def _options(table: Any, prefix: str = "") -> Iterator[tuple[str, str]]:
    entries = [(entry["name"], entry["value"]) for entry in table] if isinstance(table, list) else table.items()
    for name, value in entries:
        if isinstance(value, dict):
            yield from _options(value, f"{prefix}{name}.")
        else:
            yield prefix + name, str(value).lower() if isinstance(value, bool) else str(value)
