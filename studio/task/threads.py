"""Vero's `-- !curation` discussions, and the items that a manifest holds for a person's decision."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

from studio.errors import InputError
from studio.task.curation import read_record, with_entry
from studio.task.document import split_lines
from studio.task.edit import Edit
from studio.task.manifest import MANIFEST, Pointer
from studio.task.model import Task
from studio.task.places import lean_places
from studio.task.source_text import terminated
from studio.task.tokens import Kind, declared_names, tokenize

HELD = "requires_human_review"
_NOTE = re.compile(r"-- !curation @(review|question|human|answer|v\d+(?:-\w+)?)\b:?\s*(.*)")
_BOX = re.compile(r"(v\d+\s*)\[([ xX])\]")
_TARGET = re.compile(r"(?:(?:v\d+\s*)?\[.\]\s*)?([^\s:`]+)(?::|\s+—|$)")
_NEAR = 4  # lines, from a question to its answer


@dataclass(frozen=True)
class Note:
    kind: str  # review, question, human, answer, archived or held
    text: str
    line: int


@dataclass(frozen=True)
class Thread:
    subject: str
    file: str
    notes: tuple[Note, ...]

    @property
    def line(self) -> int:
        return self.notes[0].line

    @property
    def is_open(self) -> bool:
        """A review is closed by ticking its box, and anything else by an answer."""
        first, box = self.notes[0], _BOX.match(self.notes[0].text)
        if first.kind == "review" and box:
            return box[2] == " "
        return first.kind not in ("answer", "archived") and all(note.kind != "answer" for note in self.notes)

    @property
    def text(self) -> str:
        return "\n".join(f"{note.kind}: {note.text}" for note in self.notes)


@lru_cache(maxsize=2)
def threads(task: Task) -> tuple[Thread, ...]:
    discussed = [
        thread
        for path in task.files
        if path.endswith(".lean") and "-- !curation" in task.text(path)
        for thread in _discussions(path, task.text(path))
    ]
    return (*discussed, *_held_items(task))


def _discussions(path: str, text: str) -> list[Thread]:
    found: list[Thread] = []
    names = declared_names(text)
    for token in (token for token in tokenize(text) if token.kind is Kind.COMMENT):
        if not (match := _NOTE.match(token.text)):
            continue
        note = Note("archived" if match[1].startswith("v") else match[1], match[2].strip(), token.line)
        near = [at for at, thread in enumerate(found) if note.line - thread.notes[-1].line <= _NEAR]
        asked = [at for at in near if found[at].is_open and not _BOX.match(found[at].notes[0].text)] or near
        if asked and match[1].endswith("answer"):
            found[asked[-1]] = replace(found[asked[-1]], notes=(*found[asked[-1]].notes, replace(note, kind="answer")))
            continue
        target = _TARGET.match(note.text) if note.kind != "human" else None
        following = next((name.rpartition(".")[2] for name, line in names if line >= note.line), path)
        is_named = target and target[1] != "human" and not target[1].endswith("?")
        found.append(Thread(target[1] if target and is_named else following, path, (note,)))
    return found


def _entries(value: Any, pointer: Pointer = ()) -> Iterator[tuple[dict[str, Any], Pointer]]:
    if isinstance(value, dict):
        yield value, pointer
    parts = value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ()
    for key, part in parts:
        yield from _entries(part, (*pointer, key))


def _held_items(task: Task) -> Iterator[Thread]:
    if task.manifest_violations or HELD not in task.text(MANIFEST):
        return
    try:
        decisions = read_record(task).get("decisions", {})
    except InputError:  # which is a finding of its own
        decisions = {}
    seen = set()
    for entry, pointer in _entries(task.manifest.source.value):
        name = str(entry.get("name") or entry.get("source_id") or "")
        if name and name not in seen and (entry.get("role") == HELD or entry.get(HELD) is True):
            seen.add(name)
            file, line = lean_places(task).get(name) or (MANIFEST, task.manifest.line_of(pointer))
            why = next((f": {entry[key]}" for key in ("reason", "justification", "note") if entry.get(key)), "")
            notes = [Note("held", f"the manifest holds it for a person's decision{why}", line)]
            yield Thread(name, file, (*notes, *([Note("answer", decisions[name], line)] if name in decisions else [])))


def answered(task: Task, chosen: list[Thread], answer: str) -> Edit:
    """Close some threads. An answer goes under its question; a decision on a held item, into the curation folder."""
    answer, changed = " ".join(answer.split()), task
    if not answer and any(not _BOX.match(thread.notes[0].text) for thread in chosen):
        raise InputError("an answer needs some words")
    for thread in sorted(chosen, key=lambda thread: -thread.line):
        if thread.notes[0].kind == "held":
            changed = with_entry(
                changed, "decisions", read_record(changed).get("decisions", {}) | {thread.subject: answer}
            )
            continue
        lines, last = split_lines(changed.text(thread.file)), thread.notes[-1].line - 1
        lines[thread.line - 1] = _BOX.sub(r"\1[x]", lines[thread.line - 1], 1)
        if answer:
            margin = lines[last][: len(lines[last]) - len(lines[last].lstrip())]
            lines[last] = f"{terminated(lines[last])}{margin}-- !curation @answer: {answer}\n"
        changed = changed.with_texts({thread.file: "".join(lines)})
    return task.edit_to(changed, f"Answer {chosen[0].subject}" if len(chosen) == 1 else "Answer threads")
