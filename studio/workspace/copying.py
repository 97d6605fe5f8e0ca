"""Save a task, with its curation folder, under another name."""

import os
import shutil
from dataclasses import replace
from pathlib import Path

from studio.errors import InputError, StudioError
from studio.task.curation import read_record, with_entry
from studio.task.links import SNAPSHOTS, read_links, with_links
from studio.task.model import CURATION, Task, curation_folder
from studio.task.saving import new_folder, require_unused, write_files
from studio.task.skeletons import settled
from studio.workspace.tasks import is_trusted, trust


def save_as(task: Task, folder: Path) -> Path:
    """Write both folders or neither, and leave the task's own as they are. Returns the new task's folder."""
    folder, beside = folder.resolve(), curation_folder(folder.resolve())
    if any(own in folder.parents for own in (task.folder, curation_folder(task.folder))):
        raise StudioError(f"{folder} is inside the task; choose another folder")
    require_unused(folder)
    require_unused(beside)
    moved = _with_paths_from(folder, settled(task))
    files = {path: document.data for path, document in moved.documents.items()}
    curated = {path.removeprefix(CURATION): data for path, data in files.items() if path.startswith(CURATION)}
    snapshots = curation_folder(task.folder) / SNAPSHOTS
    has_written_curation = False
    try:
        with new_folder(folder) as draft:
            write_files(draft, {path: files[path] for path in moved.files})
            if curated:
                with new_folder(beside) as private:
                    write_files(private, curated)
                    if snapshots.is_dir():  # which a task does not hold in memory
                        shutil.copytree(snapshots, private / SNAPSHOTS, symlinks=True)
                has_written_curation = True
    except StudioError:
        if has_written_curation:
            shutil.rmtree(beside, ignore_errors=True)
        raise
    if is_trusted(task.folder):
        trust(folder)
    return folder


def _with_paths_from(folder: Path, task: Task) -> Task:
    """The curation folder names the source relative to the task."""

    def rebased(path: str) -> str:
        return Path(os.path.relpath((task.folder / path).resolve(), folder)).as_posix()

    try:
        source, links = read_record(task).get("source_folder"), read_links(task)
    except InputError:  # a damaged record is saved as it is
        return task
    moved = with_entry(task, "source_folder", rebased(source)) if source else task
    return with_links(moved, replace(links, origin=rebased(links.origin))) if links.origin else moved
