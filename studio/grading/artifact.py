"""`artifact.json`: a submission as one file."""

import hashlib
import os
import shlex
from itertools import islice
from pathlib import Path
from typing import Any

from studio.errors import InputError, StudioError
from studio.grading.archives import archive_error, is_archive
from studio.grading.schedule import Expectation, SlotId, schedule
from studio.grading.slot_body import is_empty, words
from studio.grading.submission import Submission, pasted, read_solver_copy
from studio.task.document import encodable
from studio.task.leftovers import is_leftover
from studio.task.manifest import Mode
from studio.task.model import Task
from studio.task.reading import IGNORED_NAMES
from studio.task.render import graded_copy
from studio.task.schema import read_json_file

ARTIFACT = "artifact.json"
_MOST_FOLDERS_SEARCHED = 2000


def read_submission(task: Task, path: Path, mode: Mode) -> Submission:
    """Read a submission from an edited solver's copy, an artifact, or a run folder that holds one."""
    if not path.exists():
        raise StudioError(f"{path}: no such file or folder")
    if is_archive(path):
        raise archive_error(path)
    if path.is_dir():
        files = list(dict.fromkeys(slot.file for slot in schedule(task.manifest, mode)))
        artifact = _artifact_in(path)
        if _has_any(path, files) or not (files or artifact):
            return read_solver_copy(task, path, mode)
        if artifact is None:
            raise _not_a_submission(task, path, files)
        path = artifact
    submission = read_artifact(path)
    if submission.task_id != task.id:
        raise InputError(f"it is a submission for {submission.task_id}, not for {task.id}", str(path))
    if submission.mode is not mode:
        raise InputError(f"it was made in {submission.mode} mode, not in {mode} mode", str(path))
    return submission


def _artifact_in(folder: Path) -> Path | None:
    return next((file for file in (folder / ARTIFACT, folder / "source" / ARTIFACT) if file.is_file()), None)


def _has_any(folder: Path, files: list[str]) -> bool:
    return any((folder / file).exists() for file in files)


def _not_a_submission(task: Task, path: Path, files: list[str]) -> InputError:
    """Say why a folder cannot be graded: the submission is further in, further out, or still packed."""
    inner, archives = [], []
    for name, subfolders, names in islice(os.walk(path), _MOST_FOLDERS_SEARCHED):
        folder = Path(name)
        subfolders[:] = sorted(sub for sub in subfolders if sub not in IGNORED_NAMES and not is_leftover(sub))
        if _has_any(folder, files) or _artifact_in(folder):
            inner.append(shlex.quote(name))
            subfolders.clear()
        elif folder == path:
            archives = [file for file in sorted(names) if is_archive(folder / file)]
    if len(inner) == 1:
        cause = f"the submission is wrapped in an extra folder; give {inner[0]}"
    elif inner:
        cause = f"it holds {len(inner)} submissions; grade one at a time, such as {inner[0]}"
    elif outer := next((parent for parent in path.resolve().parents if _has_any(parent, files)), None):
        cause = f"it is only a part of one; give {shlex.quote(str(outer))}"
    elif archives:
        cause = f"it holds the archive {archives[0]}; unpack that, and give the unpacked folder"
    else:
        cause = f"it has no {files[-1]}"
    return InputError(f"not a solver's copy of {task.id}: {cause}", str(path))


def read_artifact(file: Path) -> Submission:
    """Read an `artifact.json`, without trusting its stored flags and hashes."""
    data = read_json_file("artifact", file)
    bodies = {}
    for slot in data["slots"]:
        if slot["found"]:
            body = encodable("".join(f"{line}\n" for line in slot["body_lines"]))
            bodies[SlotId(slot["file"], slot["key"], slot.get("def_name"))] = body.replace("\r\n", "\n")
    return Submission(data["benchmark_id"], Mode(data["mode"]), bodies, data.get("file_errors") or {}, str(file))


def artifact_to_json(task: Task, submission: Submission) -> dict[str, Any]:
    scheduled = schedule(task.manifest, submission.mode)
    copy = pasted(graded_copy(task, submission.mode), submission.applied_to(task))
    return {
        "benchmark_id": submission.task_id,
        "mode": submission.mode,
        "sandbox_dir": submission.origin,
        "slots": [_slot_to_json(submission, copy, slot, expected) for slot, expected in scheduled.items()],
        "extras": [],
        "file_errors": dict(submission.file_errors),
    }


def _slot_to_json(submission: Submission, copy: Task, slot: SlotId, expected: Expectation) -> dict[str, Any]:
    body, found = submission.body(slot), slot in submission.bodies
    place = copy.markup(slot.file).find(slot.key, slot.name) if found else None
    fields = {"def": slot.name, "kind": expected.kind, "target": expected.target}
    error = f"parse_error: {submission.file_errors[slot.file]}" if slot.file in submission.file_errors else "missing"
    used = words(body)
    return {
        "file": slot.file,
        "prefix": "solution" if slot.key == "solution" else "benchmark",
        "key": slot.key,
        "def_name": slot.name,
        "expected_kind": expected.kind,
        "expected_target": expected.target,
        "found": found,
        "body_lines": body.split("\n")[:-1],
        "body_hash": hashlib.sha1(body.removesuffix("\n").encode(), usedforsecurity=False).hexdigest(),
        "is_empty": is_empty(body),
        **{f"contains_{word}": word in used for word in ("sorry", "axiom", "admit")},
        "actual_fields": {name: value for name, value in fields.items() if found and value},
        "start_line": place.start_line if place else None,
        "end_line": place.end_line if place else None,
        "error": "" if found else error,
    }
