"""Unsaved work, kept outside the task so that it survives a crash."""

import base64
import json
import logging
from itertools import count
from pathlib import Path

from filelock import FileLock, Timeout

from studio.errors import InputError
from studio.folders import data_dir, folder_key
from studio.task.document import Document
from studio.task.edit import Change, Edit
from studio.task.saving import write_atomically
from studio.task.schema import read_valid

_log = logging.getLogger(__name__)


class Recovery:
    """Each open copy of a task locks a file of its own. A file whose lock is free was left by a crash."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        root, key = data_dir() / "recovery", folder_key(folder)
        left = sorted(root.glob(f"{key}-*.json"))
        for index in count():
            self._file = left[index] if index < len(left) else root / f"{key}-{index - len(left)}.json"
            self._lock = FileLock(self._file.with_suffix(".lock"), thread_local=False)
            try:
                self._lock.acquire(blocking=False)
                return
            except Timeout:
                continue

    def read(self) -> Edit | None:
        if not self._file.exists():
            return None
        try:
            entries = read_valid("recovery", self._file.read_text("utf-8"), str(self._file))["changes"]
            changes = [Change(entry["path"], _decode(entry["before"]), _decode(entry["after"])) for entry in entries]
        except (InputError, ValueError) as error:
            kept = self._file.replace(self._file.with_suffix(".damaged"))
            _log.warning("Unsaved work could not be restored, and is kept in %s: %s", kept, error)
            return None
        return Edit("Restore unsaved work", tuple(changes))

    def write(self, unsaved: Edit) -> None:
        changes = [
            {"path": change.path, "before": _encode(change.before), "after": _encode(change.after)}
            for change in unsaved.changes
        ]
        try:
            if changes:
                record = {"format": 1, "folder": str(self._folder), "changes": changes}
                write_atomically(self._file, json.dumps(record).encode())
            else:
                self._file.unlink(missing_ok=True)
        except OSError as error:
            _log.warning("Unsaved work would not survive a crash: %s: %s", self._file, error.strerror)

    def close(self) -> None:
        self._lock.release()


def _encode(document: Document | None) -> str | None:
    return None if document is None else base64.b64encode(document.data).decode()


def _decode(text: str | None) -> Document | None:
    return None if text is None else Document(base64.b64decode(text))
