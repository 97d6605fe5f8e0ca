"""What the curator keeps beside a task, in `<task>.curation/`. No solver or release ever sees it."""

import os
from copy import deepcopy
from dataclasses import asdict, dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

from studio.errors import InputError
from studio.task.edit import Edit
from studio.task.json_text import JsonText, dump
from studio.task.links import snapshot_folder
from studio.task.model import CURATION, Task
from studio.task.schema import read_valid
from studio.task.templates import template

RECORD = CURATION + "curation.json"
PROOFS = CURATION + "Proofs.lean"
TESTING = CURATION + "Testing.lean"
_EMPTY = dump({"format": 1})


@dataclass(frozen=True)
class Waiver:
    code: str
    subject: str
    reason: str
    basis: str | None = None  # ties it to the fault that the curator saw; None covers any


def read_record(task: Task) -> dict[str, Any]:
    return deepcopy(_parsed(_text(task)))


@lru_cache(maxsize=8)
def _parsed(text: str) -> dict[str, Any]:
    """The window reads the record at every keystroke."""
    record: dict[str, Any] = read_valid("curation", text, RECORD)
    return record


def with_entry(task: Task, key: str, value: Any) -> Task:
    """Set one key of the record, or drop it when it is empty. The file goes when nothing is left."""
    record = read_record(task)
    source = JsonText(_text(task), RECORD)
    if value:
        source = source.set([key], value)
    elif key in record:
        source = source.remove([key])
    return task.with_texts({RECORD: None if list(source.value) == ["format"] else source.text})


def waivers(task: Task) -> list[Waiver]:
    entries = read_record(task).get("waivers", [])
    return [Waiver(entry["code"], entry["subject"], entry["reason"], entry.get("basis")) for entry in entries]


def readable_waivers(task: Task) -> list[Waiver]:
    """A record that cannot be read is a finding, and waives nothing."""
    try:
        return waivers(task)
    except InputError:
        return []


def add_waivers(task: Task, added: list[Waiver]) -> Edit:
    if any(not waiver.reason.strip() for waiver in added):
        raise InputError("a waiver needs a reason")
    replaced = {(waiver.code, waiver.subject, waiver.basis) for waiver in added}
    kept = [waiver for waiver in waivers(task) if (waiver.code, waiver.subject, waiver.basis) not in replaced]
    return _set_waivers(task, [*kept, *dict.fromkeys(added)], f"Waive {added[0].code}")


def remove_waivers(task: Task, code: str, subject: str) -> Edit:
    """Withdraw every waiver that has this code and subject."""
    named = [waiver for waiver in waivers(task) if (waiver.code, waiver.subject) == (code, subject)]
    if not named:
        raise InputError(f"no waiver for {code} on `{subject}`", RECORD)
    return drop_waivers(task, named)


def drop_waivers(task: Task, dropped: list[Waiver]) -> Edit:
    kept = [waiver for waiver in waivers(task) if waiver not in dropped]
    return _set_waivers(task, kept, f"Withdraw the waiver of {dropped[0].code}")


def pinned_inputs(task: Task, spec: str) -> list[list[list[str]]]:
    """Each is a list of variables with the Lean text of their values."""
    return list(read_record(task).get("pins", {}).get(spec, []))


def set_pinned_inputs(task: Task, spec: str, inputs: list[list[list[str]]]) -> Edit:
    pins = {name: pinned for name, pinned in (read_record(task).get("pins", {}) | {spec: inputs}).items() if pinned}
    label = f"Pin an input of {spec}" if inputs else f"Unpin the inputs of {spec}"
    return task.edit_to(with_entry(task, "pins", pins), label)


def spec_imports(task: Task) -> str:
    """The header of a Lean file in the curation folder."""
    return "".join(f"import {task.lakefile.module_of(file)}\n" for file in task.manifest.spec_files)


def testing_text(task: Task) -> str:
    return task.text(TESTING) if TESTING in task.documents else template("Testing.lean", imports=spec_imports(task))


def model_drafts(task: Task) -> dict[str, str]:
    """For each item that a model drafted and nobody has reviewed, the model."""
    return dict(read_record(task).get("model_drafted", {}))


def with_model_draft(task: Task, name: str, model: str | None) -> Task:
    """None takes the mark away."""
    marks = {key: author for key, author in (model_drafts(task) | {name: model}).items() if author}
    return with_entry(task, "model_drafted", marks) if marks != model_drafts(task) else task


def source_folder(task: Task) -> Path | None:
    relative = read_record(task).get("source_folder")
    return snapshot_folder(task) or ((task.folder / relative).resolve() if relative else None)


def set_source_folder(task: Task, folder: Path | None) -> Edit:
    if folder is not None and not folder.is_dir():
        raise InputError("no such folder", str(folder))
    # Relative, so that the link survives when the task and its source move together.
    relative = folder and Path(os.path.relpath(folder.resolve(), task.folder.resolve())).as_posix()
    return task.edit_to(with_entry(task, "source_folder", relative), "Set the source folder")


def _set_waivers(task: Task, entries: list[Waiver], label: str) -> Edit:
    return task.edit_to(with_entry(task, "waivers", [asdict(waiver) for waiver in entries]), label)


def _text(task: Task) -> str:
    return task.text(RECORD) if RECORD in task.documents else _EMPTY
