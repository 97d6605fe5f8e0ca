"""Skeletons: declarations whose body the curator is to write, and the guards that wait for that."""

import re

from studio.task.links import TODO, Link, read_links
from studio.task.model import Task
from studio.task.places import lean_excerpt, lean_places
from studio.task.tokens import code_tokens

WAITS = "-- !curation @waits"
_WAITING = re.compile(rf"^{WAITS} (#guard (\S+) .*)$", re.MULTILINE)
_TODO = re.compile(rf"^{TODO} (.*?) — .*\n(\n(?<=\n\n))?", re.MULTILINE)


def is_skeleton(link: Link, task: Task) -> bool:
    """Whether it is still unwritten: a body that is `sorry`, or a structure without fields."""
    if not link.is_skeleton or link.lean not in lean_places(task):
        return False
    words = [token.text for token in code_tokens(lean_excerpt(task, link.lean))]
    return "sorry" in words or (words[:1] == ["structure"] and words[3:4] in ([], ["deriving"]))


def settled(task: Task) -> Task:
    """Without the to-dos of the skeletons that have been written. Their guards are let run."""
    skeletons = [link for link in read_links(task).items if link.is_skeleton and link.lean in lean_places(task)]
    written = {link.key: link.lean for link in skeletons if not is_skeleton(link, task)}
    # A guard may reach any other skeleton of a helper, and Lean runs nothing that rests on `sorry`.
    is_held = any(not link.is_chosen and link.key not in written for link in skeletons)
    unwritten = {link.lean for link in skeletons} - {*written.values()}

    def released(guard: re.Match[str]) -> str:
        return guard[0] if is_held or guard[2].rpartition(".")[2] in unwritten else guard[1]

    texts = {
        path: _WAITING.sub(released, _TODO.sub(lambda todo: "" if todo[1] in written else todo[0], task.text(path)))
        for path in (task.files if written else ())
        if path.endswith(".lean")
    }
    changed = {path: text for path, text in texts.items() if text != task.text(path)}
    return task.with_texts(changed) if changed else task
