"""What a `lakefile.toml` says about modules, options and required packages."""

import re
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import Any

from studio.errors import InputError
from studio.task.tokens import join_name, name_parts

Options = tuple[tuple[str, str], ...]


@dataclass(frozen=True)
class Library:
    roots: tuple[str, ...]
    folder: PurePosixPath
    options: Options

    def owns(self, module: str) -> bool:
        return any(module == root or module.startswith(root + ".") for root in self.roots)


@dataclass(frozen=True)
class Lakefile:
    libraries: tuple[Library, ...]
    requires: tuple[str, ...]
    default_targets: tuple[str, ...] = ()
    targets: tuple[str, ...] = ()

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
        return Lakefile(
            libraries=tuple(_library(data, entry) for entry in data.get("lean_lib", [])),
            requires=tuple(str(entry["name"]) for entry in data.get("require", [])),
            default_targets=tuple(map(str, data.get("defaultTargets", []))),
            targets=tuple(str(entry["name"]) for entry in targets),
        )
    except (KeyError, TypeError, AttributeError) as error:
        cause = "each `[[lean_lib]]`, `[[require]]` and option must be a table with a `name`"
        raise InputError(cause, file, 1) from error


def _library(package: dict[str, Any], library: dict[str, Any]) -> Library:
    globs = library.get("globs", [])
    globbed = [glob.removesuffix(".+").removesuffix(".*") for glob in ([globs] if isinstance(globs, str) else globs)]
    options = dict([*_options(package.get("leanOptions", {})), *_options(library.get("leanOptions", {}))])
    return Library(
        roots=tuple(map(str, [*library.get("roots", [library["name"]]), *globbed])),
        folder=PurePosixPath(package.get("srcDir", "."), library.get("srcDir", ".")),
        options=tuple(sorted(options.items())),
    )


def _options(table: Any, prefix: str = "") -> Iterator[tuple[str, str]]:
    entries = [(entry["name"], entry["value"]) for entry in table] if isinstance(table, list) else table.items()
    for name, value in entries:
        if isinstance(value, dict):
            yield from _options(value, f"{prefix}{name}.")
        else:
            yield prefix + name, str(value).lower() if isinstance(value, bool) else str(value)
