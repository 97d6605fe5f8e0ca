"""What is left for a person to do: parts of an imported source, and open threads. It needs no Lean."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from enum import StrEnum

from studio.checks.findings import Code, Finding
from studio.errors import InputError
from studio.task.curation import model_drafts
from studio.task.links import LINKS, Link, Role, read_links
from studio.task.model import Task
from studio.task.places import fidelity_basis, lean_excerpt, lean_places, todo_places
from studio.task.skeletons import is_skeleton, is_written
from studio.task.threads import threads

NOT_RECORDED = "not recorded"
_WAITING = {"review": "a review is open", "question": "a question has no answer", "human": "a note has no answer"}


class ItemProgress(StrEnum):
    TRANSLATED = "translated"
    PENDING = "pending"
    DROPPED = "dropped"
    TEST = "test"


def progress_of(link: Link, task: Task) -> ItemProgress:
    if not link.is_wanted:
        return ItemProgress.DROPPED if link.role is Role.DROPPED else ItemProgress.TEST
    return ItemProgress.TRANSLATED if is_written(link, task) else ItemProgress.PENDING


def fidelity_of(link: Link, task: Task) -> str:
    """The curator's word on a drafted spec. It lapses when either statement changes."""
    if not link.fidelity or link.lean not in lean_places(task) or link.fidelity_basis != fidelity_basis(task, link):
        return NOT_RECORDED
    return f"{link.fidelity}: {link.fidelity_reason}" if link.fidelity_reason else link.fidelity


def with_source_blame(finding: Finding, task: Task) -> Finding:
    if finding.code in (Code.SPEC_REFUTED, Code.SPEC_UNSATISFIABLE):
        with suppress(InputError):
            if (link := read_links(task).of_lean(finding.subject)) and link.statement and not link.is_assumed:
                note = f"{link.place} proves this statement, so the spec or something in it is mistranslated"
                return replace(finding, message=f"{finding.message.rstrip('.')}. {note}")
    return finding


def _advice(skeleton: Link, task: Task) -> str:
    if lean_excerpt(task, skeleton.lean).startswith("structure"):
        return f"give `{skeleton.lean}` its fields"
    return f"write `{skeleton.lean}` in place of its `sorry`" + ", or drop it with a reason" * skeleton.is_chosen


def check_pending(task: Task) -> Iterator[Finding]:
    try:
        links = read_links(task)
    except InputError as error:
        yield Finding(Code.CURATION_INVALID, LINKS, error.cause, LINKS, error.line)
        return
    todos = todo_places(task)
    by_key = {text.partition(" — ")[0]: text for text in todos}
    for link in (link for link in links.items if link.is_wanted):
        place = lean_places(task).get(link.lean) if is_written(link, task) else None
        todo = todos.pop(by_key.get(link.key, ""), None)
        if is_skeleton(link, task):
            message = f"{link.place}: it could not be drafted ({link.refusal}); {_advice(link, task)}"
            yield Finding(Code.SOURCE_PENDING, link.name, message, *lean_places(task)[link.lean])
        elif link.is_chosen and place is None:
            cause = f"it was refused ({link.refusal})" if link.refusal else "it has not been drafted"
            advice = (
                f"write `{link.lean}`, or drop it with a reason"
                if link.refusal
                else "draft it, or drop it with a reason"
            )
            file, line = todo or (LINKS, 1)
            yield Finding(Code.SOURCE_PENDING, link.name, f"{link.place}: {cause}; {advice}", file, line)
        if place and link.has_changed:
            message = f"{link.place} has changed upstream since `{link.lean}` was reviewed"
            yield Finding(Code.SOURCE_CHANGED, link.name, message, *place, rests_on=links.snapshot)
    with suppress(InputError):  # a record that cannot be read is reported elsewhere
        for name, model in model_drafts(task).items():
            if place := lean_places(task).get(name):
                yield Finding(Code.MODEL_DRAFTED, name, f"drafted by {model}, and not yet reviewed", *place)
    for text, place in todos.items():
        name = text.partition(" — ")[0].rpartition(":")[2]
        yield Finding(Code.SOURCE_PENDING, name, "a to-do is left; delete the line once it is done", *place)


def check_threads(task: Task) -> Iterator[Finding]:
    for thread in (thread for thread in threads(task) if thread.is_open):
        first = thread.notes[0]
        message = first.text if first.kind == "held" else f"{_WAITING[first.kind]}: {first.text}"
        yield Finding(Code.THREAD_OPEN, thread.subject, message, thread.file, thread.line)
