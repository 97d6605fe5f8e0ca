"""The commands of the Source stage."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QComboBox, QLineEdit, QWidget

from studio.checks.findings import counted, listed
from studio.errors import InputError, StudioError
from studio.gui import dialogs
from studio.gui.actions import TaskActions
from studio.gui.commands import Command
from studio.gui.controller import Controller
from studio.gui.layout import Panes, Stage
from studio.gui.panes.link_text import is_model_drafted
from studio.operations.source import importing, upstream
from studio.operations.source.comparison import compare_task, pin_mismatch
from studio.operations.validate.waivers import waive
from studio.sources.fetching import Origin
from studio.task.edit import Edit
from studio.task.links import Link, Role
from studio.task.model import Task
from studio.translate.translation import Translation


class SourceActions:
    def __init__(
        self, controller: Controller, panes: Panes, do: TaskActions, open_made: Callable[[Path], None]
    ) -> None:
        self._controller, self._panes, self._do, self._open_made = controller, panes, do, open_made
        self._pane = panes.source

    def commands(self) -> list[Command]:
        source = partial(Command, menu="&Source", enabled=self._has_links)
        mismatch = partial(source, enabled=lambda: bool((found := self._panes.comparison.chosen) and not found.waiver))
        statement = partial(source, enabled=lambda: any(each.statement for each in self._links()))
        return [
            source(
                "import",
                "&Import a Source…",
                self._import,
                "Ctrl+Shift+I",
                enabled=lambda: not self._controller.operations.busy,
            ),
            source("choose_role", "&Role, Module and Types…", self._choose, "Ctrl+Alt+R", enabled=self._has_items),
            source("survey", "&What Can Be Drafted?", self._survey, enabled=self._has_items),
            source("draft", "&Draft…", self._draft, "Ctrl+D"),
            source(
                "compare", "&Compare with the Source", self._compare, enabled=self._do.can_change, starts_group=True
            ),
            mismatch("pin_mismatch", "&Pin the Mismatch as a Guard", self._pin),
            mismatch("accept_mismatch", "&Accept the Mismatch…", self._accept),
            statement("equivalent", "Spec Is &Equivalent", partial(self._record, ""), starts_group=True),
            statement("weaker", "Spec Is Wea&ker…", self._weaker),
            source(
                "acknowledge",
                "Mark as Re&viewed",
                self._acknowledge,
                enabled=lambda: any(map(self._needs_review, self._links())),
            ),
            source("upstream", "Move to Another &Upstream Version…", self._move, starts_group=True),
        ]

    def _has_links(self) -> bool:
        return self._do.can_change() and bool(self._pane.links.snapshot)

    def _has_items(self) -> bool:
        return self._has_links() and self._pane.isVisible() and bool(self._pane.tree.selected)

    def _needs_review(self, link: Link) -> bool:
        return link.has_changed or (self._controller.task is not None and is_model_drafted(link, self._controller.task))

    def _links(self) -> list[Link]:
        return self._pane.selected_links if self._has_items() else []

    def _import(self) -> None:
        location, place = (
            dialogs.FolderField("A folder, or a git URL"),
            dialogs.FolderField("A new folder for the task"),
        )
        commit, path = (
            QLineEdit(placeholderText="Optional: a commit, tag or branch"),
            QLineEdit(placeholderText="Optional: a folder in it"),
        )

        def submit() -> None:
            folder = place.path
            if folder is None or location.path is None:
                raise StudioError("name the source, and a folder for the task")
            origin = Origin(location.edit.text().strip(), commit.text().strip(), path.text().strip())
            origin = origin if origin.is_url else Origin(str(location.path), origin.commit, origin.path)
            self._controller.operations.start(
                "Importing", lambda job: importing.import_source(origin, folder, job, select=[]), imported
            )

        def imported(result: Translation) -> None:
            self._open_made(result.task.folder)
            self._panes.show_stage(Stage.SOURCE)

        fields: dict[str, QWidget] = {"Source": location, "Commit": commit, "Path": path, "Task folder": place}
        note = "A copy is kept beside the task. Drafting runs its code: Python in the sandbox, Lean with your rights."
        dialogs.Form(self._panes, "Import a Source", note, fields, submit).open()

    def _choose(self) -> None:
        items, catalogue, links = self._pane.tree.selected, self._pane.catalogue, self._pane.selected_links
        assert catalogue
        first = links[0] if len(links) == len(items) == 1 else Link("", Role.API)
        role = QComboBox()
        role.addItems(["the usual for each", *Role])
        role.setCurrentIndex(role.findText(first.role) if first.key else 0)
        texts = {
            "module": QLineEdit(first.module, placeholderText="By default, that of its file"),
            "types": QLineEdit(
                first.types, placeholderText=first.drafted_types or "For Python, such as: int, list[str]"
            ),
            "reason": QLineEdit(first.reason, placeholderText="Why it is dropped"),
        }

        def submit() -> None:
            changes = {key: field.text().strip() for key, field in texts.items() if first.key or field.text().strip()}
            chosen = Role(role.currentText()) if role.currentIndex() else None
            self._do.apply(lambda task: importing.choose(task, catalogue, items, chosen, **changes))

        note = f"For {listed([each.name for each in items]).replace('`', '')}. Draft then brings the task up to date."
        fields: dict[str, QWidget] = {"Role": role, **{key.title(): field for key, field in texts.items()}}
        dialogs.Form(self._panes, "Role", note, fields, submit).open()

    def _translating(self, label: str, task: Task, on_done: Callable[[Translation], object]) -> None:
        if self._do.may_run_code():
            self._controller.checks.cancel()
            self._controller.operations.start(
                label, lambda job: importing.draft(task, job, self._controller.python), on_done
            )

    def _survey(self) -> None:
        task, catalogue = self._controller.task, self._pane.catalogue
        if task and catalogue:
            trial = task.apply(importing.choose(task, catalogue, self._pane.tree.selected))
            self._translating("Trying drafts", trial, lambda result: self._pane.show_survey(result.links))

    def _draft(self) -> None:
        task = self._controller.task
        assert task

        def bring_in(edit: Edit) -> None:
            self._do.apply(lambda _: edit)
            drafted = set(task.apply(edit).manifest.impl_files).intersection(edit.paths)
            self._panes.go_to(min(drafted, default=None), 1)

        def preview(result: Translation) -> None:
            edit, refused = task.edit_to(result.task, "Draft"), sum(bool(each.refusal) for each in result.links)
            if not result.links:
                raise InputError("nothing is chosen yet; select items of the source, and give them a role")
            note = f"{counted(len(result.links) - refused, 'item')} drafted, {refused} left to do."
            note += (
                f" Your edits stand where the new draft differs, in {', '.join(result.kept)}." if result.kept else ""
            )
            dialogs.ask_to_apply(self._panes, "Draft", note, edit.diff(public=True), partial(bring_in, edit))

        self._translating("Drafting", task, preview)

    def _compare(self) -> None:
        task, pane = self._controller.task, self._panes.comparison
        if task and self._do.may_run_code():
            self._panes.show_result(pane)
            work = partial(compare_task, task, python=self._controller.python)
            self._controller.operations.start(
                "Comparing", work, lambda found: pane.show_results(found, task.content_hash)
            )

    def _pin(self) -> None:
        if finding := self._panes.comparison.chosen:
            self._controller.change(lambda task: pin_mismatch(task, finding))

    def _accept(self) -> None:
        if finding := self._panes.comparison.chosen:
            note = f"{finding.subject}: {finding.message}. The reason goes into the release."
            dialogs.ask_text(
                self._panes,
                "Accept a Mismatch",
                note,
                "Reason",
                lambda reason: self._do.apply(lambda task: waive(task, [finding], reason)),
            )

    def _record(self, weaker_because: str) -> None:
        keys = [each.key for each in self._links() if each.statement]
        self._do.apply(lambda task: upstream.record_fidelity(task, keys, weaker_because))

    def _weaker(self) -> None:
        def submit(reason: str) -> None:
            if not reason:
                raise InputError("a weaker spec needs a reason")
            self._record(reason)

        dialogs.ask_text(
            self._panes, "Weaker Than the Source", "What does the spec leave out, and why?", "Reason", submit
        )

    def _acknowledge(self) -> None:
        if catalogue := self._pane.catalogue:
            self._controller.change(
                lambda task: upstream.acknowledge(task, catalogue, (each.key for each in self._links()))
            )

    def _move(self) -> None:
        commit, location = (
            QLineEdit(placeholderText="By default, the newest"),
            QLineEdit(placeholderText="By default, where it was"),
        )

        def submit() -> None:
            move = partial(upstream.move_upstream, commit=commit.text().strip(), location=location.text().strip())
            self._controller.change_with_lean("Fetching the source", move)

        note = "Items whose source has changed are flagged. No Lean is touched."
        dialogs.Form(self._panes, "Move Upstream", note, {"Commit": commit, "Source": location}, submit).open()
