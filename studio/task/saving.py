"""Write an edit to disk: all its files or none, and never over a change made outside.

New contents are first written beside their targets. A journal then commits the save, and the files are renamed into
place. Whoever next reads the task finishes a committed save that was interrupted.
"""

import hashlib
import json
import os
import shutil
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock

from studio.errors import InputError, StudioError
from studio.folders import cache_dir, folder_key
from studio.task.edit import Edit
from studio.task.model import CURATION, curation_folder, location
from studio.task.schema import read_valid

PENDING_SUFFIX = ".studio-save"
_JOURNAL = ".journal" + PENDING_SUFFIX


class ChangedOutsideError(StudioError):
    def __init__(self, paths: list[str]) -> None:
        self.paths = paths
        super().__init__(f"changed outside the studio, so nothing was saved: {', '.join(paths)}")


def save_lock(folder: Path) -> FileLock:
    return FileLock(cache_dir() / "locks" / f"{folder_key(folder)}.lock")


def save_edit(folder: Path, edit: Edit) -> None:
    if not edit.changes:
        return
    with save_lock(folder):
        finish_interrupted_save(folder)
        try:
            _commit(folder, edit)
        except OSError as error:
            for path in edit.paths:
                with suppress(OSError):
                    _pending(_target(folder, path)).unlink()
            raise StudioError(f"{error.filename or folder}: {error.strerror}; nothing was saved") from error
        finish_interrupted_save(folder)


def finish_interrupted_save(folder: Path) -> None:
    journal = folder / _JOURNAL
    try:
        if not journal.is_file():
            return
        for entry in read_valid("save-journal", journal.read_text("utf-8", "replace"), str(journal)):
            target = _target(folder, entry["path"])
            pending = _pending(target)
            untouched = _fingerprint(_contents(target)) == entry["before"]
            if entry["removed"] and untouched:
                target.unlink(missing_ok=True)
            elif pending.exists():
                # A file that was edited since the crash stays; ours goes beside it.
                pending.replace(target if untouched else target.with_name(target.name + ".unsaved"))
        journal.unlink()
    except OSError as error:
        raise StudioError(f"{folder}: a save is unfinished, and will be tried again: {error.strerror}") from error


def write_atomically(file: Path, data: bytes) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    draft = file.with_name(f".{file.name}.{os.urandom(4).hex()}{PENDING_SUFFIX}")
    try:
        _write_durably(draft, data)
        draft.replace(file)
    finally:
        draft.unlink(missing_ok=True)


def write_files(folder: Path, files: Mapping[str, bytes]) -> None:
    for path, data in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(data)


def require_unused(folder: Path) -> None:
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise StudioError(f"{folder} exists and is not empty; choose another folder")


@contextmanager
def new_folder(folder: Path) -> Iterator[Path]:
    """A scratch folder that becomes `folder` only if the block completes."""
    folder = folder.resolve()
    try:
        require_unused(folder)
        folder.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".", suffix=PENDING_SUFFIX, dir=folder.parent) as scratch:
            draft = Path(scratch, "draft")
            draft.mkdir()
            yield draft
            if folder == Path.cwd():  # replacing it would strand the caller's shell
                for entry in draft.iterdir():
                    entry.replace(folder / entry.name)
            else:
                draft.replace(folder)
    except OSError as error:
        raise StudioError(f"{folder}: {error.strerror}; nothing was written") from error


def _commit(folder: Path, edit: Edit) -> None:
    for change in edit.changes:
        target = _target(folder, change.path)
        if target.exists() and not (os.access(target, os.W_OK) and os.access(target.parent, os.W_OK)):
            raise PermissionError(0, "it is read-only", str(target))
        if change.after is not None:
            target.parent.mkdir(parents=True, exist_ok=True)
            _write_durably(_pending(target), change.after.data)
            if target.exists():
                shutil.copymode(target, _pending(target))
    entries = []
    conflicts = []
    for change in edit.changes:
        on_disk = _contents(_target(folder, change.path))
        if on_disk not in [document and document.data for document in (change.before, change.after)]:
            conflicts.append(change.path)
        entries.append({"path": change.path, "before": _fingerprint(on_disk), "removed": change.after is None})
    if conflicts:
        for path in edit.paths:
            _pending(_target(folder, path)).unlink(missing_ok=True)
        raise ChangedOutsideError(conflicts)
    write_atomically(folder / _JOURNAL, json.dumps(entries).encode())


def _target(folder: Path, path: str) -> Path:
    target = location(folder, path).resolve()
    root = curation_folder(folder) if path.startswith(CURATION) else folder
    if not target.is_relative_to(root.resolve()):
        raise InputError("the path leads outside the task", path)
    return target


def _pending(target: Path) -> Path:
    return target.with_name(f".{target.name}{PENDING_SUFFIX}")


def _contents(file: Path) -> bytes | None:
    return file.read_bytes() if file.exists() else None


def _fingerprint(data: bytes | None) -> str | None:
    return None if data is None else hashlib.sha256(data).hexdigest()


def _write_durably(file: Path, data: bytes) -> None:
    file.unlink(missing_ok=True)
    with file.open("xb") as stream:
        stream.write(data)
        stream.flush()
        os.fsync(stream.fileno())
