"""The tasks of a workspace, by id."""

from functools import cached_property
from pathlib import Path

from sqlmodel import Session

from studio.errors import InputError, StudioError
from studio.store import findings
from studio.task.manifest import MANIFEST
from studio.task.model import Task
from studio.task.reading import find_tasks, read_task
from studio.task.schema import read_json_file


class TaskIndex:
    def __init__(self, workspace: Path) -> None:
        self.root = workspace.resolve()
        if not self.root.is_dir():
            raise StudioError(f"{workspace}: no such folder")
        self._tasks: dict[Path, Task] = {}

    @cached_property
    def folders(self) -> dict[str, Path]:
        """Each task's folder, by id. Of two with one id, the one nearer the top: the other is likely an export."""
        found: dict[str, Path] = {}
        for folder in sorted(find_tasks(self.root), key=lambda folder: len(folder.parts)):
            try:
                found.setdefault(read_json_file("manifest", folder / MANIFEST)["benchmark_id"], folder)
            except InputError:
                continue
        return found

    def folder_for(self, task_id: str, file: Path) -> Path:
        """Where a task's findings belong. A workspace with no tasks keeps them until it has some."""
        if self.folders and task_id not in self.folders:
            raise InputError(f"it is about {task_id}, which is no task in {self.root}", str(file))
        return self.folders.get(task_id, self.root)

    def task(self, folder: Path) -> Task | None:
        """Read a task, if it has a valid manifest."""
        if folder not in self._tasks and (folder / MANIFEST).is_file():
            self._tasks[folder] = read_task(folder)
        task = self._tasks.get(folder)
        return task if task and not task.manifest_violations else None

    def rehome(self, session: Session) -> None:
        """Follow tasks that have moved within the workspace, or have arrived since their findings did."""
        for row in findings.findings_within(session, self.root):
            if not Path(row.folder, MANIFEST).exists() and row.task_id in self.folders:
                row.folder = str(self.folders[row.task_id])
