"""A task as it was at a git revision, or in a release."""

import tempfile
from dataclasses import replace
from pathlib import Path

from studio.errors import StudioError
from studio.lean.job import Job
from studio.release.index import INDEX
from studio.release.verifying import index_of, read_release
from studio.sources.fetching import run_git
from studio.task.document import Document
from studio.task.manifest import MANIFEST
from studio.task.model import CURATION, Task, curation_folder
from studio.task.reading import read_task


def earlier_version(task: Task, since: str, job: Job) -> Task | None:
    """None if the task did not exist then. A folder that holds a release is taken before a branch of that name."""
    path = Path(since)
    is_release = path.is_file() or (path / INDEX).is_file()
    return _released(task, path.parent if path.name == INDEX else path) if is_release else _committed(task, since, job)


def _released(task: Task, release: Path) -> Task | None:
    """A release has no curation folder, so today's stands in."""
    files = read_release(release)
    entry = next((entry for entry in index_of(files)["tasks"] if entry["id"] == task.id), None)
    if entry is None:
        return None
    prefix = f"{entry['path']}/"
    documents = {path.removeprefix(prefix): Document(data) for path, data in files.items() if path.startswith(prefix)}
    return Task(task.folder, documents | {path: it for path, it in task.documents.items() if path.startswith(CURATION)})


def _committed(task: Task, revision: str, job: Job) -> Task | None:
    def ask(*arguments: str) -> str | None:
        return run_git(task.folder, job, "rev-parse", *arguments)[0]

    top = ask("--show-toplevel")
    if top is None:
        raise StudioError(f"`{revision}` is no release, and {task.folder} is not in a git repository")
    commit = ask("--verify", "--quiet", "--end-of-options", f"{revision}^{{commit}}")
    if commit is None:
        raise StudioError(f"`{revision}` is neither a release nor a revision of the repository in {top}")
    with tempfile.TemporaryDirectory() as scratch:
        copy = Path(scratch, task.folder.name)
        for relative, target in (("./", copy), (f"../{curation_folder(task.folder).name}", curation_folder(copy))):
            if tree := ask("--verify", "--quiet", f"{commit}:{relative}"):
                # An index of its own leaves the curator's staged changes alone.
                for command in (("read-tree", tree), ("checkout-index", "--all", f"--prefix={target}/")):
                    output, complaint = run_git(Path(top), job, *command, index=Path(scratch, "index"))
                    if output is None:
                        raise StudioError(f"git could not read {task.folder.name} at `{revision}`: {complaint}")
        return replace(read_task(copy), folder=task.folder) if (copy / MANIFEST).exists() else None
