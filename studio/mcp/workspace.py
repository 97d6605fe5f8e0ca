"""The one folder that the tools may touch, and its tasks that are kept warm."""

import threading
from contextlib import suppress
from pathlib import Path

from studio.errors import InputError, StudioError
from studio.operations.lookup import unknown_name
from studio.operations.session import TaskSession
from studio.task.curation import source_folder
from studio.task.manifest import MANIFEST
from studio.task.model import Task, curation_folder
from studio.task.reading import find_tasks, read_file

MOST_WARM = 3


class Workspace:
    def __init__(self, root: Path) -> None:
        if not root.is_dir():
            raise StudioError(f"{root}: no such folder")
        self.root = root.resolve()
        # A task that is served alone needs the curation folder beside it.
        self._roots = [self.root, *([curation_folder(self.root)] if (self.root / MANIFEST).is_file() else [])]
        self._sessions: dict[Path, TaskSession] = {}  # the last used is last
        self._lock = threading.Lock()

    def close(self) -> None:
        for session in self._sessions.values():
            session.close()

    def path(self, given: str) -> Path:
        try:
            path = (self.root / given).resolve()
        except (ValueError, RuntimeError) as error:  # a null byte, or a loop of links
            raise StudioError(f"{given!r} is no usable path") from error
        if not self._holds(path):
            raise StudioError(f"`{given}` is outside the workspace; give a path within {self.root}")
        return path

    def task_folder(self, given: str) -> Path:
        folder = self.path(given)
        if not self._holds(curation_folder(folder)):
            raise StudioError(f"the curation folder of `{given}` is outside the workspace, {self.root}")
        return folder

    def relative(self, folder: Path) -> str:
        return folder.resolve().relative_to(self.root).as_posix()

    def task_folders(self) -> list[Path]:
        found = dict.fromkeys(folder.resolve() for folder in find_tasks(self.root))
        return [folder for folder in found if self._holds(folder) and self._holds(curation_folder(folder))]

    def session(self, name: str) -> TaskSession:
        """Of the task with this path or id."""
        with self._lock:
            folder = self._locate(name)
            session = self._sessions.pop(folder) if folder in self._sessions else TaskSession(folder)
            self._sessions[folder] = session
            for cold in list(self._sessions)[:-MOST_WARM]:
                self._sessions.pop(cold).close()
        self._require_self_contained(session.current())
        return session

    def _locate(self, name: str) -> Path:
        if (self.path(name) / MANIFEST).exists():
            return self.task_folder(name)
        ids = {folder: _id_of(folder) for folder in self.task_folders()}
        found = [folder for folder, task_id in ids.items() if task_id == name]
        if len(found) > 1:
            raise StudioError(f"{', '.join(map(self.relative, found))} all have the id `{name}`; give one's path")
        if not found:
            raise unknown_name("the workspace", "task", name, list(map(self.relative, ids)))
        return found[0]

    def _holds(self, path: Path) -> bool:
        return any(map(path.resolve().is_relative_to, self._roots))

    def _require_self_contained(self, task: Task) -> None:
        for what, folder in _folders_named_by(task).items():
            if not self._holds(folder):
                raise StudioError(f"{what} of {task.id} is outside the workspace; ask for one that holds both")


def _id_of(folder: Path) -> str:
    try:
        manifest = read_file(folder / MANIFEST, folder, MANIFEST)
    except InputError:
        return folder.name
    return Task(folder, {MANIFEST: manifest}).id


def _folders_named_by(task: Task) -> dict[str, Path]:
    """A file that cannot be read names none, and a check reports it."""
    found = {}
    with suppress(InputError):
        if source := source_folder(task):
            found["the source"] = source
    with suppress(InputError):
        by_path = (entry for entry in task.lakefile.dependencies if "path" in entry)
        found |= {f"the package `{entry['name']}`": task.folder / str(entry["path"]) for entry in by_path}
    return found
