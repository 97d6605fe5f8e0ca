"""Mark the declarations on some lines."""

from studio.authoring.marking import MarkAs, Marking, many_edit
from studio.authoring.outline import Located
from studio.authoring.proposal import is_marked, roles_open_to
from studio.authoring.region import mark_region
from studio.authoring.workbench import Workbench
from studio.errors import InputError
from studio.lean.job import Job
from studio.task.edit import Edit
from studio.task.markers import read_markup
from studio.task.model import Task


def mark_selected(task: Task, job: Job, *, file: str, first: int, last: int, role: MarkAs) -> Edit:
    """Give a role to each declaration that the lines touch. Pass over those of another kind, or marked."""
    lines = task.text(file).split("\n")[first - 1 : last]
    if role is MarkAs.HELPER and not read_markup("\n".join(lines)).markers:
        return mark_region(task, job, file=file, first=first, last=last, widen=True)
    workbench = Workbench(task, job)
    if file not in workbench.build.units:
        raise InputError("the task does not use this file, so nothing in it can be marked", file, first)
    outline = workbench.outline(file)
    touched = [
        target
        for target in outline.located
        if outline.line(target.definition.span.start) <= last and first <= outline.line(target.definition.span.end)
    ]
    fitting = [target for target in touched if _fits(task, target, role)] if len(touched) > 1 else touched
    if not fitting:
        raise InputError(f"nothing on lines {first} to {last} is left to mark as {role.noun}s", file, first)
    return many_edit(workbench, [Marking(target.definition.name, role, (file, target.line)) for target in fitting])


def _fits(task: Task, target: Located, role: MarkAs) -> bool:
    if is_marked(task, target) or role not in roles_open_to(task, target):
        return False
    # A predicate that others are stated with is their vocabulary.
    is_used = any(command.uses(target.command) for command in target.outline.commands)
    return not (target.definition.is_proposition and is_used)
