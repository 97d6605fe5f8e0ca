"""A task that is being worked on: its unsaved state, its one undo history, its analysis, and outside changes."""

import threading
import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from studio.analysis.task_analysis import TaskAnalysis
from studio.checks.report import Report
from studio.errors import InputError, StudioError
from studio.task.document import Document
from studio.task.edit import Change, Edit
from studio.task.model import CURATION, Task
from studio.task.reading import disk_signature, read_task
from studio.task.saving import ChangedOutsideError, save_edit
from studio.task.skeletons import settled
from studio.workspace.joining import joined
from studio.workspace.recovery import Recovery

TYPING = "Typing"
_RELOAD = "Reload from disk"
_PAUSE_SECONDS = 1.0  # a longer pause in typing starts a new undo step
_UNDO_STEPS = 500

# Called with the edit that was applied, and whoever started it.
Listener = Callable[[Edit, object], None]


class OpenTask:
    def __init__(self, folder: Path, *, recovers: bool = True) -> None:
        """Open a task. Without `recovers`, the unsaved work that a window left is neither restored nor touched."""
        self._signature = disk_signature(folder.resolve())
        self.saved = self.task = read_task(folder)
        self.analysis = TaskAnalysis()
        self._report: tuple[Report | None, Task] | None = None  # with the version that it was made for
        # Files changed both here and outside, with what is on disk now.
        self.conflicts: dict[str, Document | None] = {}
        # What other programs have changed on disk, and the curator has yet to look at.
        self.to_review = Edit(_RELOAD, ())
        self.is_missing = False  # its files are gone from the disk, and may come back, as with a change of branch
        self.listeners: list[Listener] = []
        self._undo: list[Edit] = []
        self._redo: list[Edit] = []
        self._last_typed = 0.0
        self._recovery = Recovery(self.folder) if recovers else None
        self._protecting = threading.Lock()
        self.recovered = self._restore()

    @property
    def folder(self) -> Path:
        return self.task.folder

    @property
    def unsaved(self) -> Edit:
        return self.saved.edit_to(self.task, "Save")

    @property
    def report(self) -> Report | None:
        """What is known of the task as it is now. Its `stale` has the parts that an edit may have changed."""
        if self._report is None or self._report[1] is not self.task:
            self._report = (self.analysis.current(self.task), self.task)
        return self._report[0]

    @report.setter
    def report(self, report: Report | None) -> None:
        if report:
            self.analysis.remember(self.task, report)
        self._report = None if report and report.revision != self.task.revision else (report, self.task)

    def take_results(self) -> None:
        """Let `report` show what the analysis has found since it was last read."""
        self._report = None

    @property
    def is_stale(self) -> bool:
        return self.report is not None and self.report.is_behind

    @property
    def undo_label(self) -> str | None:
        return self._undo[-1].label if self._undo else None

    @property
    def redo_label(self) -> str | None:
        return self._redo[-1].label if self._redo else None

    def apply(self, edit: Edit, origin: object = None) -> None:
        if not edit.changes:
            return
        self.task = self.task.apply(edit)
        typing_on = edit.label == TYPING == self.undo_label and time.monotonic() - self._last_typed < _PAUSE_SECONDS
        if typing_on and self._undo[-1].paths == edit.paths:
            self._undo[-1] = Edit(TYPING, (replace(edit.changes[0], before=self._undo[-1].changes[0].before),))
        else:
            self._undo = [*self._undo[-_UNDO_STEPS:], edit]
        self._last_typed = time.monotonic() if edit.label == TYPING else 0.0
        self._redo.clear()
        self._announce(edit, origin)

    def type_text(self, path: str, text: str, origin: object = None) -> None:
        before = self.task.documents[path]
        if text != before.text:
            self.apply(Edit(TYPING, (Change(path, before, before.with_text(text)),)), origin)

    def undo(self) -> Edit | None:
        return self._step(self._undo, self._redo)

    def redo(self) -> Edit | None:
        return self._step(self._redo, self._undo)

    def save(self) -> None:
        self.notice_outside_changes()
        if self.is_missing:
            raise StudioError(f"{self.folder} is gone, so nothing was saved; restore it, or use Save As")
        if self.conflicts:
            raise ChangedOutsideError(list(self.conflicts))
        self.apply(self.task.edit_to(settled(self.task), "Clear what is written"))
        save_edit(self.folder, self.unsaved)
        self.saved = self.task
        self._last_typed = 0.0
        self.protect_unsaved_work()
        self._announce(Edit("Save", ()), None)

    def protect_unsaved_work(self) -> None:
        """From any thread: whoever writes last reads the latest text."""
        with self._protecting:
            if self._recovery:
                self._recovery.write(self.unsaved)

    def notice_outside_changes(self) -> None:
        """Take in what changed on disk. Where that meets unsaved changes, the file becomes a conflict."""
        signature = disk_signature(self.folder)
        if signature == self._signature:
            return
        # Git leaves a folder standing if it holds ignored files.
        has_files = any(size for path, _, size in signature if not path.startswith(CURATION))
        self.is_missing = bool(self.saved.files) and not has_files
        if self.is_missing:
            self._announce(Edit(_RELOAD, ()), None)
        else:
            self._merge_disk()
        self._signature = signature

    def resolve_conflict(self, path: str, *, keep_mine: bool) -> None:
        """Keep one version of a file that changed both here and outside. The other is one Undo away."""
        mine, theirs = self.task.documents.get(path), self._settle(path)
        self.apply(Edit("Take the version on disk", (Change(path, mine, theirs),)))
        if keep_mine:
            self.apply(Edit("Keep my version", (Change(path, theirs, mine),)))

    def both_versions(self, path: str) -> Document | None:
        """A conflicting file with the changes of both sides, if no line has to give way."""
        return joined(path, self.saved.documents.get(path), self.task.documents.get(path), self.conflicts[path])

    def keep_both(self, path: str) -> None:
        if both := self.both_versions(path):
            self._settle(path)
            self.apply(Edit("Keep both versions", (Change(path, self.task.documents.get(path), both),)))

    def accept_outside_changes(self) -> None:
        self.to_review = Edit(_RELOAD, ())
        self._announce(self.to_review, None)

    def revert_outside_changes(self) -> None:
        """Take back what is to review, as an unsaved edit. The curator's own changes stay."""
        if self.conflicts:
            raise InputError("first choose which version of it to keep", next(iter(self.conflicts)))
        reverted = {}
        for change in self.to_review.changes:
            now = self.task.documents.get(change.path)
            if now in (change.after, change.before):
                reverted[change.path] = change.before
                continue
            reverted[change.path] = joined(change.path, change.after, now, change.before)
            if reverted[change.path] is None:
                raise InputError("you have changed the same lines, so nothing was reverted; edit them", change.path)
        self.apply(self.task.edit_to(self.task.with_documents(reverted), "Revert the outside changes"))
        self.accept_outside_changes()

    def close(self, *, discard: bool) -> None:
        self.analysis.close()
        if self._recovery:
            self._recovery.write(Edit("Discard", ()) if discard else self.unsaved)
            self._recovery.close()

    def _settle(self, path: str) -> Document | None:
        """End a conflict, and give the version on disk."""
        theirs = self.conflicts.pop(path)
        self.saved = self.saved.with_documents({path: theirs})
        self.to_review = Edit(_RELOAD, tuple(change for change in self.to_review.changes if change.path != path))
        return theirs

    def _merge_disk(self) -> None:
        disk = read_task(self.folder)
        arrived = self.saved.edit_to(disk, _RELOAD)
        reloaded, settled, conflicts = [], {}, {}
        for change in arrived.changes:
            mine = self.task.documents.get(change.path)
            if mine == change.before:
                reloaded.append(change)
            elif mine != change.after:
                if not (merged := joined(change.path, change.before, mine, change.after, only_if_apart=True)):
                    conflicts[change.path] = change.after
                    continue
                reloaded += [Change(change.path, mine, merged)] if merged != mine else []
            settled[change.path] = change.after
        self.to_review = self.to_review.then(arrived)
        self.conflicts = conflicts
        self.saved = self.saved.with_documents(settled)
        self.task = replace(self.task, unreadable=disk.unreadable, leftovers=disk.leftovers)
        self.apply(Edit(_RELOAD, tuple(reloaded)))
        self._announce(Edit(_RELOAD, ()), None)

    def _restore(self) -> bool:
        left = self._recovery.read() if self._recovery else None
        if left is None:
            return False
        self.saved = self.task = self.task.with_documents({change.path: change.before for change in left.changes})
        self.apply(left)
        self._merge_disk()
        return bool(self.unsaved.changes)

    def _step(self, source: list[Edit], target: list[Edit]) -> Edit | None:
        if not source:
            return None
        edit = source.pop().inverse()
        self.task = self.task.apply(edit)
        target.append(edit)
        self._last_typed = 0.0
        self._announce(edit, None)
        return edit

    def _announce(self, edit: Edit, origin: object) -> None:
        for listener in list(self.listeners):
            listener(edit, origin)
