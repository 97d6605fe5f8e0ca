"""Read task folders from disk."""

import json
import os
import stat
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from studio.errors import InputError, StudioError
from studio.task.document import Document
from studio.task.leftovers import is_leftover
from studio.task.manifest import MANIFEST
from studio.task.model import CURATION, Task, curation_folder
from studio.task.saving import PENDING_SUFFIX, finish_interrupted_save, save_lock

# The grader does not copy these either.
IGNORED_NAMES = frozenset({".lake", "build", ".git", "__pycache__", "upstream_source"})
MAX_FILE_BYTES = 16 * 2**20
MAX_TASK_BYTES = 256 * 2**20
MAX_FILES = 10_000


def read_task(folder: Path) -> Task:
    """Read a task and its curation folder into memory, without their leftovers."""
    folder = folder.resolve()
    if not folder.is_dir():
        raise StudioError(f"{folder}: no such folder")
    documents: dict[str, Document] = {}
    unreadable: list[InputError] = []
    with save_lock(folder):
        finish_interrupted_save(folder)
        listing, leftovers = _listing(folder)
        for path, root, file in listing:
            try:
                documents[path] = read_file(file, root, path)
            except InputError as error:
                unreadable.append(error)
    return Task(folder, documents, tuple(unreadable), tuple(leftovers))


def package_files(task: Task, folder: str) -> dict[str, Document]:
    """The files of a package that lies in or beside a task, by their paths from the task."""
    if not folder.startswith(".."):
        return {path: document for path, document in task.files.items() if path.startswith(f"{folder}/")}
    root = task.folder / folder
    paths = {f"{folder}/{file.relative_to(root).as_posix()}": file for file in _walk(root)}
    return {path: read_file(file, root, path) for path, file in paths.items()}


def disk_signature(folder: Path) -> list[tuple[str, int, int]]:
    """List the files' times and sizes. It costs far less than reading, and differs whenever reading would."""
    listing, leftovers = _listing(folder)
    stats = ((path, _stat(file)) for path, _, file in listing)
    signature = [(path, status.st_ctime_ns, status.st_size) for path, status in stats if status]
    return signature + [(path, 0, 0) for path in leftovers]


def find_tasks(path: Path) -> list[Path]:
    """The task at a path, or every task below it."""
    if path.name == MANIFEST and path.is_file():
        return [path.parent]
    if not path.is_dir():
        raise StudioError(f"{path}: no such folder")
    found = []
    for folder, subfolders, names in os.walk(path):
        subfolders[:] = sorted(name for name in subfolders if name not in IGNORED_NAMES and not name.startswith("."))
        # A run folder has a manifest too, which describes the run.
        if MANIFEST in names and "run.yaml" not in names:
            found.append(Path(folder))
            subfolders.clear()
        else:
            linked = (Path(folder, name) for name in subfolders if Path(folder, name).is_symlink())
            found += [link for link in linked if (link / MANIFEST).is_file()]
    # A Lake project that has lost its manifest still opens, so that it can be mended.
    return sorted(found) or ([path] if (path / "lakefile.toml").is_file() else [])


def _listing(folder: Path) -> tuple[list[tuple[str, Path, Path]], list[str]]:
    """The path, root and file of all that is to be read, and the paths of the leftovers in the task proper."""
    listing, leftovers = [], []
    total = 0
    for prefix, root in (("", folder), (CURATION, curation_folder(folder))):
        if not root.is_dir():
            continue
        for file in _walk(root):
            path = prefix + file.relative_to(root).as_posix()
            if not is_leftover(path) or path in _listed_files(folder):
                listing.append((path, root, file))
                status = _stat(file)
                total += status.st_size if status and status.st_size <= MAX_FILE_BYTES else 0
            elif root == folder:
                leftovers.append(path)
            if len(listing) + len(leftovers) > MAX_FILES or total > MAX_TASK_BYTES:
                raise StudioError(f"{folder}: a task may hold {MAX_FILES:,} files and {MAX_TASK_BYTES >> 20} MB")
    return listing, leftovers


def _listed_files(folder: Path) -> list[str]:
    with suppress(InputError):
        manifest = Task(folder, {MANIFEST: read_file(folder / MANIFEST, folder, MANIFEST)}).manifest
        return [*manifest.lean_files, manifest.lakefile]
    return []


def _walk(root: Path) -> Iterator[Path]:
    def refuse(error: OSError) -> None:
        raise StudioError(f"{error.filename}: {error.strerror}")

    checkouts = _checkouts(root)
    for folder, subfolders, names in os.walk(root, onerror=refuse):
        subfolders[:] = sorted(name for name in set(subfolders) - IGNORED_NAMES if Path(folder, name) != checkouts)
        links = [name for name in subfolders if Path(folder, name).is_symlink()]
        for name in sorted([*names, *links]):
            if name not in IGNORED_NAMES and not name.endswith(PENDING_SUFFIX):
                yield Path(folder, name)


def _checkouts(root: Path) -> Path | None:
    """Where Lake last put the packages. They are no part of the task."""
    with suppress(InputError, ValueError, LookupError, TypeError):
        pins = "lake-manifest.json"
        return root / str(json.loads(read_file(root / pins, root, pins).text)["packagesDir"])
    return None


def _stat(file: Path) -> os.stat_result | None:
    try:
        return file.stat()
    except OSError:
        return None


def read_file(file: Path, root: Path, path: str) -> Document:
    try:
        status = file.stat()
        if file.is_symlink() and not file.resolve().is_relative_to(root.resolve()):
            raise InputError("a link to something outside the task, which a copy would not hold", path)
        if not stat.S_ISREG(status.st_mode):
            raise InputError("not a regular file", path)
        if status.st_size > MAX_FILE_BYTES:
            raise InputError(f"larger than the limit of {MAX_FILE_BYTES >> 20} MB", path)
        return Document(file.read_bytes())
    except OSError as error:
        raise InputError(f"cannot be read: {error.strerror}", path) from error
