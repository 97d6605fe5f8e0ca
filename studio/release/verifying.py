"""Check that a release is as it was exported, and that it builds from nothing."""

import os
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from studio.errors import InputError, StudioError
from studio.lean.cache import Cache
from studio.lean.job import Job
from studio.lean.lake import LakeError
from studio.lean.packages import Packages
from studio.lean.reaper import scratch_folder
from studio.lean.session import Lean
from studio.release.archive import ARCHIVE_SUFFIX, MAX_RELEASE_BYTES, MAX_RELEASE_FILES, SUMS, checksums, unpacked
from studio.release.index import INDEX, sha256
from studio.task.document import Document
from studio.task.model import Task
from studio.task.schema import read_valid


def read_release(path: Path) -> dict[str, bytes]:
    """Read a release's files from a folder or an archive."""
    if not path.exists():
        raise StudioError(f"{path}: no such file or folder")
    if not path.is_dir():
        return unpacked(str(path), _bounded(path, MAX_RELEASE_BYTES))
    if not (path / INDEX).exists():
        raise StudioError(f"{path}: there is no {INDEX}, so it is no release")
    files, room = dict[str, bytes](), MAX_RELEASE_BYTES
    for folder, subfolders, names in os.walk(path):
        subfolders[:] = [sub for sub in subfolders if sub not in (".git", ".lake")]
        for file in (Path(folder, entry) for entry in (*names, *subfolders)):
            if file.is_symlink() or not file.is_dir():
                files[name := file.relative_to(path).as_posix()] = _bounded(
                    file, room if len(files) < MAX_RELEASE_FILES else -1
                )
                room -= len(files[name])
    return files


def _bounded(file: Path, room: int) -> bytes:
    if file.is_symlink() or not file.is_file():
        raise InputError("a release holds only plain files", str(file))
    if file.stat().st_size > room:
        raise InputError(f"a release may hold {MAX_RELEASE_FILES:,} files and {MAX_RELEASE_BYTES >> 30} GB", str(file))
    return file.read_bytes()


def index_of(files: Mapping[str, bytes]) -> dict[str, Any]:
    if INDEX not in files:
        raise InputError("the file is missing", INDEX)
    index: dict[str, Any] = read_valid("release", Document(files[INDEX]).text, INDEX)
    return index


def read_index(path: Path) -> dict[str, Any]:
    """Read a release's index from a folder, an archive, or the file itself."""
    file = path / INDEX if path.is_dir() else path
    return index_of(
        {INDEX: _bounded(file, MAX_RELEASE_BYTES)} if file.name == INDEX and file.exists() else read_release(path)
    )


def verify_release(path: Path, job: Job, *, rebuilds: bool = True) -> list[InputError]:
    """Check a release's hashes, and then that its tasks build. Nothing is built unless every hash is right."""
    files = read_release(path)
    index = index_of(files)
    problems = list(_hash_problems(files, index))
    for done, entry in enumerate(index["tasks"] if rebuilds and not problems else ()):
        job.report(f"Rebuilding {entry['id']}", done, len(index["tasks"]))
        problems += _build_problems(files, entry, job)
    return problems


def _hash_problems(files: Mapping[str, bytes], index: Mapping[str, Any]) -> Iterator[InputError]:
    archives = [path for path in files if path.endswith(ARCHIVE_SUFFIX) and "/" not in path]
    own = {path: data for path, data in files.items() if path.removesuffix(".sha256") not in archives}
    listed = {f"{task['path']}/{path}": value for task in index["tasks"] for path, value in task["files"].items()}
    yield from _differences({path: data for path, data in own.items() if path.startswith("benchmarks/")}, listed, INDEX)
    covered = {path: data for path, data in own.items() if path != SUMS}
    # The first releases had no policy, and no files but their index and their tasks.
    is_first = "policy" not in index and all(path.startswith(("benchmarks/", INDEX)) for path in files)
    if own.get(SUMS) != checksums(covered) and not is_first:
        sums = {line[66:]: line[:64] for line in own.get(SUMS, b"").decode("utf-8", "replace").splitlines()}
        if SUMS in own:
            found = [problem for problem in _differences(covered, sums, SUMS) if problem.file not in listed]
        else:
            found = []
        yield from found or [InputError("it is missing, or does not match the files", SUMS)]
    for name in archives:
        if files.get(f"{name}.sha256") != checksums({name: files[name]}):
            yield InputError(f"it differs from its hash in {name}.sha256", name)
        elif unpacked(name, files[name]) != own:
            yield InputError("it does not hold the same files as the folder", name)


def _differences(files: Mapping[str, bytes], hashes: Mapping[str, str], where: str) -> Iterator[InputError]:
    for path in sorted({*files, *hashes}):
        if path not in files or path not in hashes:
            yield InputError("the file is missing" if path in hashes else f"{where} does not list this file", path)
        elif sha256(files[path]) != hashes[path]:
            yield InputError(f"it differs from its hash in {where}", path)


def _build_problems(files: Mapping[str, bytes], entry: Mapping[str, Any], job: Job) -> list[InputError]:
    folder = entry["path"]
    with scratch_folder() as scratch:
        task = Task(Path(scratch), {path: Document(files[f"{folder}/{path}"]) for path in entry["files"]})
        lean = Lean.for_task(task, job, Cache(fresh_keys=set()))
        try:
            if task.imports_packages:
                Packages(task, lean.toolchain).fetch(job)
            build = lean.build(task, task.manifest.lean_files, f"Rebuilding {entry['id']}")
        except LakeError as error:
            return [InputError(error.cause, f"{folder}/{error.file}", error.line)]
    found = [InputError(error.message, f"{folder}/{error.file}", error.line) for error in build.errors]
    for unit in build.units.values():
        found += [
            InputError(f"`{token.text}` is not available here", f"{folder}/{unit.file}", token.line)
            for token in unit.missing_packages
        ]
    return found
