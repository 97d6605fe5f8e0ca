"""Find, create and trust tasks."""

import shutil
from collections.abc import Iterable
from pathlib import Path

from studio.errors import StudioError
from studio.folders import bundled, data_dir, folder_key
from studio.lean.managed import MANAGED_VERSION
from studio.task.curation import set_source_folder
from studio.task.model import Task, curation_folder
from studio.task.reading import find_tasks, read_task
from studio.task.saving import new_folder, save_edit, write_files
from studio.task.scaffold import new_task


def locate_tasks(paths: Iterable[Path], workspace: Path | None = None) -> list[Path]:
    """Find the task folders at or below each path. In a workspace, a task's id or relative path will do."""
    found: dict[Path, Path] = {}
    for path in paths:
        if workspace and not path.exists():
            by_id = [folder for folder in find_tasks(workspace) if read_task(folder).id == path.as_posix()]
            folders = by_id or find_tasks(workspace / path)
        else:
            folders = find_tasks(path)
        if not folders:
            raise StudioError(f"{path}: no task here (a task is a folder with a manifest.json)")
        for folder in folders:
            found.setdefault(folder.resolve(), folder)
    return list(found.values())


def locate_one(path: Path, workspace: Path | None = None) -> Path:
    folders = locate_tasks([path], workspace)
    if len(folders) > 1:
        raise StudioError(f"{path} holds {len(folders)} tasks; name one of them")
    return folders[0]


def open_one(path: Path, workspace: Path | None = None) -> Task:
    return read_task(locate_one(path, workspace))


def require_outside(tasks: Iterable[Task], destination: Path) -> None:
    for task in tasks:
        if destination.resolve().is_relative_to(task.folder):
            raise StudioError(f"{destination} is inside the task, where solvers would see it; choose another folder")


def create_task(folder: Path, *, package: str | None = None, module: str = "Core", source: Path | None = None) -> Task:
    task = new_task(folder.resolve(), lean_version=MANAGED_VERSION, package=package, module=module)
    link = set_source_folder(task, source)
    if curation_folder(task.folder).exists():
        raise StudioError(f"{curation_folder(task.folder)} is left from another task; move it, or choose another name")
    with new_folder(folder) as draft:
        write_files(draft, {path: document.data for path, document in task.files.items()})
    save_edit(task.folder, link)
    trust(task.folder)
    return read_task(task.folder)


def is_example(folder: Path) -> bool:
    return folder.resolve().is_relative_to((data_dir() / "examples").resolve())


def example_workspace() -> Path:
    """Give the curator's own copy of the bundled tasks, making it on first use."""
    folder = data_dir() / "examples"
    if not (folder.is_dir() and any(folder.iterdir())):
        with new_folder(folder) as draft:
            shutil.copytree(bundled("tasks"), draft, dirs_exist_ok=True, copy_function=shutil.copyfile)
        trust(folder)
    return folder


def is_trusted(folder: Path) -> bool:
    """Say whether the curator has agreed to run the code in this folder, or in one above it."""
    folder = folder.resolve()
    return any(_trust_file(place).exists() for place in (folder, *folder.parents))


def trust(folder: Path) -> None:
    _trust_file(folder).parent.mkdir(parents=True, exist_ok=True)
    _trust_file(folder).write_bytes(bytes(folder.resolve()))


def _trust_file(folder: Path) -> Path:
    return data_dir() / "trusted" / folder_key(folder)
