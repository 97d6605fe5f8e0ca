"""Skeletons: declarations whose body the curator is to write, and the guards that wait for that."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import takewhile

from studio.errors import InputError
from studio.task.document import split_lines
from studio.task.links import TODO, Link, read_links
from studio.task.markers import fill_slots
from studio.task.model import Task
from studio.task.places import lean_excerpt, lean_places, lean_range
from studio.task.source_text import unused_name
from studio.task.tokens import code_tokens

WAITS = "-- !curation @waits"
_WAITING = re.compile(rf"^{WAITS} (#guard (\S+).*)$", re.MULTILINE)
_TODO = re.compile(rf"^{TODO} (.*?) — .*\n(\n(?<=\n\n))?", re.MULTILINE)


def is_skeleton(link: Link, task: Task) -> bool:
    """Whether it is still unwritten: a body that is `sorry`, or a structure without fields."""
    if not link.is_skeleton or link.lean not in lean_places(task):
        return False
    words = [token.text for token in code_tokens(lean_excerpt(task, link.lean))]
    return "sorry" in words or (words[:1] == ["structure"] and words[3:4] in ([], ["deriving"]))


def is_written(link: Link, task: Task) -> bool:
    """A refused Lean item is in the task as its source has it, and is done only once it is marked."""
    if link.refusal and link.file.endswith(".lean") and not task.manifest_violations:
        return link.lean in {
            *(api.name for _, api in task.manifest.apis),
            *(spec.name for _, spec in task.manifest.specs),
        }
    return link.lean in lean_places(task) and not is_skeleton(link, task)


def awaited(link: Link, task: Task) -> list[str]:
    """The skeletons that keep it from running: itself, or those that its draft calls."""
    keys = (link.key, *link.waits_for)
    return [other.lean for other in read_links(task).items if other.key in keys and is_skeleton(other, task)]


def with_body(task: Task, name: str, code: str) -> Task:
    """`code` declares the name in full. An API keeps its signature, and calls that under another name."""
    file, first, last = lean_range(task, name)
    text, slots = task.text(file), [task.markup(file).find(key, name) for key in ("code_aux", "code")]
    if not (slots[0] and slots[1]):
        lines = split_lines(text)
        return task.with_texts({file: "".join([*lines[: first - 1], code, *lines[last - _marks(lines[:last]) :]])})
    helper = unused_name(f"{name}Impl", lean_places(task))
    renamed = re.sub(rf"(?<![\w.']){re.escape(name)}(?![\w'])", helper, code)
    return task.with_texts(
        {file: fill_slots(text, {slots[0]: slots[0].body(text) + renamed, slots[1]: f"  {helper}\n"})}
    )


def _marks(lines: Sequence[str]) -> int:
    """How many markers end them."""
    return len(list(takewhile(lambda line: line.startswith("-- !"), reversed(lines))))


def with_guards_released(task: Task) -> Task:
    """The guards that need wait no longer are let run. Every line stays where it is."""

    def released(guard: re.Match[str]) -> str:
        link = read_links(task).of_lean(guard[2].rpartition(".")[2])
        return guard[0] if link is None or awaited(link, task) else guard[1]

    return _rewritten(task, _WAITING, released, WAITS)


def settled(task: Task) -> Task:
    """With its guards released, and without the to-dos of what has been written."""

    def kept(todo: re.Match[str]) -> str:
        return "" if any(link.key == todo[1] and is_written(link, task) for link in read_links(task).items) else todo[0]

    return _rewritten(with_guards_released(task), _TODO, kept, TODO)


def _rewritten(task: Task, line: re.Pattern[str], change: Callable[[re.Match[str]], str], mark: str) -> Task:
    files = [path for path, file in task.files.items() if path.endswith(".lean") and mark.encode() in file.data]
    with suppress(InputError):  # links that cannot be read are reported elsewhere
        texts = {path: line.sub(change, task.text(path)) for path in files}
        if changed := {path: text for path, text in texts.items() if text != task.text(path)}:
            return task.with_texts(changed)
    return task
