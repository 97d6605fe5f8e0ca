"""What the curator can do to the open task. Each action is one call into the workspace or authoring code."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Protocol

from PySide6.QtWidgets import QMessageBox

from studio.authoring.api import mark_api
from studio.authoring.region import mark_helper, mark_region
from studio.authoring.spec import mark_spec
from studio.authoring.unmark import unmark
from studio.authoring.workbench import Near, name_at
from studio.checks.findings import Finding, counted
from studio.errors import StudioError
from studio.gui import dialogs
from studio.gui.controller import Controller
from studio.gui.layout import Panes, Stage
from studio.lean.job import Job
from studio.operations.release.export import write_solver_copy
from studio.operations.validate.waivers import is_waivable, waive
from studio.task.curation import remove_waivers, set_source_folder
from studio.task.edit import Edit
from studio.task.model import Task
from studio.task.scaffold import add_module, read_properties, set_properties
from studio.workspace.tasks import is_trusted, trust


class _Marking(Protocol):
    def __call__(self, task: Task, job: Job, *, name: str, near: Near) -> Edit: ...


class TaskActions:
    def __init__(self, controller: Controller, panes: Panes) -> None:
        self._controller = controller
        self._panes = panes

    def can_change(self) -> bool:
        task = self._controller.task
        return task is not None and not task.manifest_violations and not self._controller.operations.busy

    def can_mark(self) -> bool:
        editor = self._panes.tabs.editor
        return self.can_change() and editor is not None and editor.path.endswith(".lean")

    def can_undo(self) -> bool:
        return bool(self._controller.session and self._controller.session.undo_label)

    def can_redo(self) -> bool:
        return bool(self._controller.session and self._controller.session.redo_label)

    def undo(self) -> None:
        if session := self._controller.session:
            session.undo()

    def redo(self) -> None:
        if session := self._controller.session:
            session.redo()

    def mark_api(self) -> None:
        self._at_cursor("Marking", mark_api)

    def mark_spec(self) -> None:
        self._at_cursor("Marking", mark_spec)

    def unmark(self) -> None:
        self._at_cursor("Unmarking", unmark)

    def mark_region(self) -> None:
        """The selected declarations, or else the one at the cursor."""
        editor = self._panes.tabs.editor
        if editor and editor.textCursor().hasSelection():
            first, last = editor.selected_lines
            self.with_lean(
                "Marking the region", partial(mark_region, file=editor.path, first=first, last=last, widen=True)
            )
        else:
            self._at_cursor("Marking", mark_helper)

    def mark_region_for_api(self) -> None:
        editor = self._panes.tabs.editor
        if editor:
            first, last = editor.selected_lines
            mark = partial(mark_region, file=editor.path, first=first, last=last, widen=True)
            note = "The selected declarations move into this API's code_aux slot."
            dialogs.ask_text(
                self._panes,
                "Helpers of an API",
                note,
                "API",
                lambda api: self.with_lean("Marking", partial(mark, api=api)),
            )

    def new_module(self) -> None:
        def add(name: str) -> None:
            self.apply(lambda task: add_module(task, name))
            if task := self._controller.task:
                added = next(module for module in task.manifest.modules if module.name == name.replace("/", "."))
                self._panes.go_to(added.impl, 2)

        dialogs.ask_text(self._panes, "New Module", "A module has an Impl file and a Spec file.", "Name", add)

    def edit_properties(self) -> None:
        if task := self._controller.task:
            dialogs.ask_properties(
                self._panes, read_properties(task), lambda new: self.apply(lambda task: set_properties(task, new))
            )

    def choose_source(self) -> None:
        def link(folder: Path) -> None:
            self.apply(lambda task: set_source_folder(task, folder))
            self._panes.show_stage(Stage.SOURCE)

        dialogs.ask_folder(
            self._panes, "Source Folder", "Its files are shown beside the Lean, and never exported.", None, link
        )

    def check(self, *, use_cache: bool = True) -> None:
        if self.may_run_code():
            self._controller.check(use_cache=use_cache)

    @property
    def chosen_findings(self) -> list[Finding]:
        panes = self._panes
        if panes.release.isVisible():
            return panes.release.obstacles.selected_values
        several = panes.findings.selected_values
        return several if len(several) > 1 else panes.inspector.findings

    def can_waive(self) -> bool:
        return not self._controller.is_stale and any(
            is_waivable(each) and not each.waiver for each in self.chosen_findings
        )

    def can_withdraw(self) -> bool:
        return any(each.waiver for each in self.chosen_findings)

    def waive(self) -> None:
        findings = [each for each in self.chosen_findings if is_waivable(each) and not each.waiver]
        what = (
            f"{findings[0].code} on {findings[0].subject}" if len(findings) == 1 else counted(len(findings), "finding")
        )
        note = f"Let {what} through. The reason goes into the release; the waiver lapses if the cause changes."
        dialogs.ask_text(
            self._panes, "Waive", note, "Reason", lambda reason: self.apply(lambda task: waive(task, findings, reason))
        )

    def withdraw_waiver(self) -> None:
        for code, subject in {(each.code, each.subject) for each in self.chosen_findings if each.waiver}:
            self._controller.change(partial(remove_waivers, code=code, subject=subject))

    def write_solver_copy(self) -> None:
        task, mode = self._controller.task, self._panes.solver_view.mode
        if task:
            note = f"Write the {mode} copy into a new or empty folder. The mode is the one chosen under Solver's view."
            start = Path.home() / f"{task.folder.name}-{mode}"
            dialogs.ask_folder(self._panes, "Solver's Copy", note, start, partial(write_solver_copy, task, mode))

    def with_lean(self, label: str, prepare: Callable[[Task, Job], Edit]) -> None:
        if self.may_run_code():
            self._controller.change_with_lean(label, prepare)

    def _at_cursor(self, verb: str, marking: _Marking) -> None:
        editor, task = self._panes.tabs.editor, self._controller.task
        if editor is None or task is None:
            return
        if found := name_at(task.text(editor.path), editor.line):
            self.with_lean(f"{verb} {found[0]}", partial(marking, name=found[0], near=(editor.path, found[1])))
        else:
            self._controller.failed.emit(StudioError("put the cursor in a declaration first"))

    def apply(self, prepare: Callable[[Task], Edit]) -> None:
        """For forms, which show a failure themselves."""
        if session := self._controller.session:
            session.apply(prepare(session.task))

    def may_run_code(self, folders: list[Path] | None = None) -> bool:
        task = self._controller.task
        untrusted = [folder for folder in folders or ([task.folder] if task else []) if not is_trusted(folder)]
        if untrusted:
            question = (
                f"This runs the Lean code of {counted(len(untrusted), 'task')} on your computer. Do you trust it?"
            )
            if QMessageBox.question(self._panes, "Run the Task's Code?", question) != QMessageBox.StandardButton.Yes:
                return False
            for folder in untrusted:
                trust(folder)
            self._panes.notices.refresh()
        return True
