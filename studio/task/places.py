"""Where the Lean of a linked item is in the task, by its words alone."""

from functools import lru_cache

from studio.task.document import digest
from studio.task.links import TODO, Link
from studio.task.model import Task
from studio.task.tokens import declared_names


@lru_cache(maxsize=2)
def lean_places(task: Task) -> dict[str, tuple[str, int]]:
    """The file and line of each name that follows a declaring keyword."""
    return {
        key: (path, line)
        for path in task.files
        if path.endswith(".lean")
        for name, line in declared_names(task.text(path))
        for key in (name.rpartition(".")[2], ".".join(name.split(".")[-2:]))
    }


def todo_places(task: Task) -> dict[str, tuple[str, int]]:
    """The file and line of each to-do, by its text."""
    return {
        line.removeprefix(TODO).strip(): (path, number)
        for path in task.files
        if path.endswith(".lean") and TODO in task.text(path)
        for number, line in enumerate(task.text(path).split("\n"), 1)
        if line.startswith(TODO)
    }


def todo_place(task: Task, key: str) -> tuple[str, int] | None:
    """The file and line of the to-do that stands for one source item."""
    return next((place for text, place in todo_places(task).items() if text.startswith(f"{key} ")), None)


def lean_range(task: Task, name: str) -> tuple[str, int, int]:
    """The file, and the lines as far as the next blank one."""
    file, first = lean_places(task)[name]
    lines = task.text(file).split("\n")
    return file, first, next((at for at in range(first, len(lines)) if not lines[at].strip()), len(lines))


def lean_excerpt(task: Task, name: str) -> str:
    file, first, last = lean_range(task, name)
    return "\n".join(task.text(file).split("\n")[first - 1 : last])


def fidelity_basis(task: Task, link: Link) -> str:
    return digest(link.statement, lean_excerpt(task, link.lean), link.source_hash, str(link.has_changed))[:12]
