"""The packages that a task requires. Lake builds them in the cache, once for all tasks that pin the same ones."""

import json
import os
import posixpath
import shutil
from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any

import msgspec

from studio.folders import cache_dir
from studio.lean.job import Job
from studio.lean.lake import LAKEFILES, LakeError, lakefile_name, lakefile_of, read_by_lake, run_lake
from studio.lean.locking import exclusive
from studio.lean.toolchain import Toolchain
from studio.task.document import Document, digest
from studio.task.model import CORE_LIBRARIES, Task
from studio.task.reading import package_files
from studio.task.saving import write_atomically, write_files
from studio.task.tokens import imports, name_parts

_PINS = "lake-manifest.json"
_CHECKOUTS = ".lake/packages"


class _Paths(msgspec.Struct):
    libraries: list[str]
    sources: list[str]


def has_module(folders: Iterable[Path], module: str, suffix: str) -> bool:
    parts = name_parts(module)
    # A quoted name could be a path to any file.
    if any("/" in part or not part.strip(".") for part in parts):
        return False
    return any(os.path.exists(f"{folder.joinpath(*parts)}{suffix}") for folder in folders)  # noqa: PTH110 (it never raises)


class Packages:
    """What the task's own `lake build` left is used as long as it is enough. Only `fetch` goes to the network."""

    def __init__(self, task: Task, toolchain: Toolchain) -> None:
        self._task, self._toolchain = task, toolchain
        self._lakefile = lakefile_of(task, toolchain)

    @property
    def libraries(self) -> list[Path]:
        """The folders of compiled modules."""
        paths = self._stored_paths()
        return list(filter(Path.is_dir, map(Path, paths.libraries))) if paths else self._own_libraries

    @property
    def sources(self) -> list[Path]:
        paths = self._stored_paths()
        return list(map(Path, paths.sources)) if paths else [folder.parents[3] for folder in self._own_libraries]

    @property
    def identity(self) -> str:
        return digest(self._key, repr(self.libraries)) if self._lakefile.requires else ""

    @property
    def awaits_fetch(self) -> bool:
        return self._has_remote and not self._stored_paths() and not self._own_libraries

    def provide(self, job: Job) -> None:
        """Build the modules that the task imports, if their packages are on this machine."""
        if not self._lakefile.requires or self.awaits_fetch:
            return
        unbuilt = [module for module in self._imports if not has_module(self.libraries, module, ".olean")]
        wanted = [module for module in unbuilt if has_module(self.sources, module, ".lean")]
        if wanted or (self._local_files and not self._stored_paths()):
            self._build(job, may_download=False)

    def fetch(self, job: Job) -> None:
        if self._lakefile.requires:
            self._build(job, may_download=True)

    def _build(self, job: Job, *, may_download: bool) -> None:
        self._root.mkdir(parents=True, exist_ok=True)
        with exclusive(self._root / "lake", job, "Waiting for another studio to build the packages"):
            paths = self._stored_paths() or self._set_up(job)
            if may_download and has_module(map(Path, paths.sources), "Mathlib", ".lean"):
                self._lake(["exe", "cache", "get"], job, "Downloading Mathlib's compiled files")
            write_atomically(self._root / "paths.json", msgspec.json.encode(paths))
            if modules := [f"+{name}" for name in self._imports if has_module(self.sources, name, ".lean")]:
                self._lake(["build", *modules], job, "Building the packages")

    def _set_up(self, job: Job) -> _Paths:
        import tomlkit  # not at the top, which a re-check would wait for

        lakefile = tomlkit.dumps({"name": "packages", "require": list(self._lakefile.dependencies)})
        files = {posixpath.normpath(f"{self._nesting}/{path}"): it.data for path, it in self._local_files.items()}
        write_files(self._store, files | {f"{self._nesting}/lakefile.toml": lakefile.encode()})
        if self._pins is not None:
            pins = self._pins | {"name": "packages", "packagesDir": _CHECKOUTS}
            write_files(self._root, {_PINS: json.dumps(pins).encode()})
        # A checkout that is there already may be half of one.
        shutil.rmtree(self._root / _CHECKOUTS, ignore_errors=True)
        if (own := self._task.folder / self._lakefile.packages_folder).is_dir():
            job.report("Copying the task's packages")
            shutil.copytree(own, self._root / _CHECKOUTS, symlinks=True)
        printed = self._lake(["env", "printenv", "LEAN_PATH", "LEAN_SRC_PATH"], job, "Fetching the packages")
        libraries, sources = map(self._in_store, printed[-2:])
        return _Paths(libraries, sources)

    def _in_store(self, search_path: str) -> list[str]:
        folders = (Path(self._root, folder).resolve() for folder in search_path.split(os.pathsep) if folder)
        return [str(folder) for folder in folders if folder.is_relative_to(self._store.resolve())]

    def _lake(self, arguments: list[str], job: Job, label: str) -> list[str]:
        return run_lake(arguments, self._root, self._toolchain, job, lakefile_name(self._task), label)

    def _stored_paths(self) -> _Paths | None:
        with suppress(OSError, msgspec.DecodeError):
            if self._lakefile.requires:
                return msgspec.json.decode((self._root / "paths.json").read_bytes(), type=_Paths)
        return None

    @cached_property
    def _own_libraries(self) -> list[Path]:
        """Only the pinned Lean can read these."""
        found = sorted((self._task.folder / self._lakefile.packages_folder).glob("*/.lake/build/lib/lean"))
        return found if self._toolchain.version == self._task.pinned_lean else []

    @cached_property
    def _imports(self) -> list[str]:
        texts = (it.text for path, it in self._task.documents.items() if path.endswith(".lean"))
        names = {token.text for text in texts for token in imports(text)}
        foreign = (name for name in names if not self._lakefile.library_of(name))
        return sorted(name for name in foreign if name_parts(name)[0] not in CORE_LIBRARIES)

    @cached_property
    def _pins(self) -> dict[str, Any] | None:
        if _PINS not in self._task.documents:
            return None
        try:
            return msgspec.json.decode(self._task.text(_PINS), type=dict[str, Any])
        except msgspec.DecodeError as error:
            raise LakeError(str(error), _PINS, 1) from error

    @cached_property
    def _key(self) -> str:
        contents = (f"{path} {document.content_hash}" for path, document in sorted(self._local_files.items()))
        pinned = json.dumps([self._lakefile.dependencies, self._pins and self._pins.get("packages")], sort_keys=True)
        return digest(self._toolchain.identity, pinned, *contents)

    @property
    def _store(self) -> Path:
        return cache_dir() / "packages" / self._key[:16]

    @cached_property
    def _nesting(self) -> str:
        """Deep enough in the store that each `../` of a `require` stays inside it."""
        depth = max((path.split("/").count("..") for path in self._local_files), default=0)
        return "/".join(["workspace"] * (depth + 1))

    @property
    def _root(self) -> Path:
        return self._store / self._nesting

    @property
    def _has_remote(self) -> bool:
        return self._local[1]

    @property
    def _local_files(self) -> dict[str, Document]:
        return self._local[0]

    @cached_property
    def _local(self) -> tuple[dict[str, Document], bool]:
        """The files of packages that are required by path, as seen from the task, and whether there are others."""
        files, has_remote = dict[str, Document](), False
        waiting = [(".", entry) for entry in self._lakefile.dependencies]
        for base, entry in waiting:
            if "path" not in entry:
                has_remote = True
                continue
            folder = os.path.relpath(self._task.folder / base / entry["path"], self._task.folder)
            found = package_files(self._task, folder)
            name = next((path for name in LAKEFILES if (path := f"{folder}/{name}") in found), None)
            if name is None:
                cause = f"the package `{entry['name']}` has no lakefile in {folder}"
                raise LakeError(cause, lakefile_name(self._task), 1)
            if name not in files:
                waiting += [(folder, it) for it in read_by_lake(name, found[name].text, self._toolchain).dependencies]
            files |= found
        return files, has_remote
