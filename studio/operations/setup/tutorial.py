"""The tutorial: a faulty task, and a solver's run that has found its faults."""

import shutil
from pathlib import Path

from studio.folders import bundled
from studio.lean.job import Job
from studio.operations.audit.importing import import_runs
from studio.task.reading import find_tasks
from studio.task.saving import new_folder
from studio.workspace.tasks import trust


def make_tutorial(folder: Path) -> Path:
    """Returns the task's folder. The run's findings are in the inbox."""
    with new_folder(folder) as draft:
        shutil.copytree(bundled("resources") / "tutorial", draft, dirs_exist_ok=True, copy_function=shutil.copyfile)
        for path in (path for path in (draft, *draft.rglob("*")) if path.is_dir()):
            path.chmod(0o755)  # an installed copy may be read-only
    trust(folder)
    import_runs(folder.resolve(), [folder / "run"], Job(), "tutorial")
    return find_tasks(folder)[0]
