"""The commands of the Source stage."""

from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QComboBox, QLineEdit, QWidget

from studio.checks.findings import Finding, counted, listed
from studio.errors import InputError
from studio.gui import dialogs
from studio.gui.commands import MenuCommand
from studio.gui.controller import Controller
from studio.gui.draft_preview import ask_to_draft
from studio.gui.navigation import Navigator
from studio.gui.panes.comparison import ComparisonPane
from studio.gui.panes.source import SourcePane
from studio.gui.performer import Performer
from studio.operations.source.importing import CHOOSE, COMPARE, DRAFT, PIN_MISMATCH, SURVEY, WRITE_BRIDGE
from studio.operations.source.upstream import ACKNOWLEDGE, EQUIVALENT, MOVE, WEAKER
from studio.operations.validate.waivers import ACCEPT_MISMATCH, still_to_waive
from studio.sources.declarations import Declaration
from studio.task.edit import Edit
from studio.task.links import BRIDGE, Link, Role

if TYPE_CHECKING:
    from studio.translate.translation import Translation


@dataclass
class SourceActions:
    controller: Controller
    do: Performer
    navigator: Navigator
    pane: SourcePane
    comparison: ComparisonPane

    def commands(self) -> list[MenuCommand]:
        offer = partial(self.do.command, menu="&Source")
        return [
            offer(CHOOSE, self._choose, "Ctrl+Alt+R", on=self._items, key="R", asks=True),
            offer(SURVEY, self._survey, on=self._items, key="W"),
            offer(DRAFT, self._draft, "Ctrl+D", key="D", asks=True),
            offer(COMPARE, self._compare, key="C", starts_group=True),
            offer(WRITE_BRIDGE, self._bridge, key="B"),
            offer(PIN_MISMATCH, on=lambda: next(iter(self._mismatches()), None), key="P"),
            offer(ACCEPT_MISMATCH, self._accept, on=self._mismatches, key="A", asks=True),
            offer(EQUIVALENT, on=self._keys, key="E", starts_group=True),
            offer(WEAKER, self._weaker, on=self._keys, key="k", asks=True),
            offer(ACKNOWLEDGE, on=self._keys, key="v"),
            offer(MOVE, self._move, key="U", asks=True, starts_group=True),
        ]

    def _items(self) -> list[Declaration]:
        return self.pane.tree.selected if self.pane.isVisible() else []

    def _keys(self) -> list[str]:
        return [link.key for link in self.pane.selected_links] if self.pane.isVisible() else []

    def _mismatches(self) -> list[Finding]:
        return still_to_waive([finding for finding in self.comparison.table.selected_values if finding])

    def _choose(self, items: list[Declaration]) -> None:
        catalogue, links = self.pane.catalogue, self.pane.selected_links
        assert catalogue
        first = links[0] if len(links) == len(items) == 1 else Link("", Role.API)
        role = QComboBox()
        role.addItems(["the usual for each", *Role])
        role.setCurrentIndex(role.findText(first.role) if first.key else 0)
        types_hint = first.drafted_types or "For Python, such as: int, list[str]"
        texts = {
            "module": QLineEdit(first.module, placeholderText="By default, that of its file"),
            "types": QLineEdit(first.types, placeholderText=types_hint),
            "reason": QLineEdit(first.reason, placeholderText="Why it is dropped"),
        }

        def submit() -> None:
            changes = {key: field.text().strip() for key, field in texts.items() if first.key or field.text().strip()}
            chosen = Role(role.currentText()) if role.currentIndex() else None
            self.do.run(CHOOSE, self.controller.open_task.apply, catalogue, items, chosen, **changes)

        note = f"For {listed([item.name for item in items]).replace('`', '')}. Draft then brings the task up to date."
        fields: dict[str, QWidget] = {"Role": role, **{key.title(): field for key, field in texts.items()}}
        dialogs.Form(self.pane.window(), "Role", note, fields, submit).open()

    def _survey(self, items: list[Declaration]) -> None:
        self.do.run(SURVEY, self.pane.show_survey, items, self.controller.python, self.pane.tried.emit)

    def _draft(self) -> None:
        """Selected items that have no role yet get the usual one."""
        opened, linked = self.controller.open_task, {link.key for link in self.pane.links.items if link.is_chosen}
        if catalogue := self.pane.catalogue:
            new = [item for item in self._items() if catalogue.keys[item] not in linked]
            if new:
                self.do.run(CHOOSE, opened.apply, catalogue, new, None)
        task = opened.task

        def preview(result: "Translation") -> None:
            if not result.links:
                raise InputError("select the items of the source that are to be drafted")
            edit, refused = task.edit_to(result.task, "Draft"), sum(bool(link.refusal) for link in result.links)

            def bring_in() -> None:
                self.controller.open_task.apply(edit)
                self.navigator.go_to(min(set(result.task.manifest.impl_files) & set(edit.paths), default=None), 1)

            note = f"{counted(len(result.links) - refused, 'item')} drafted, {refused} left to do."
            if result.kept:
                note += f" Your edits stand where the new draft differs, in {', '.join(result.kept)}."
            ask_to_draft(self.pane.window(), note, edit, bring_in)

        self.do.run(DRAFT, preview, self.controller.python)

    def _compare(self) -> None:
        show = partial(self.comparison.show_results, content_hash=self.controller.open_task.task.content_hash)
        self.navigator.show_result(self.comparison)
        self.do.run(COMPARE, show, python=self.controller.python)

    def _bridge(self) -> None:
        def show(edit: Edit) -> None:
            self.controller.open_task.apply(edit)
            self.navigator.go_to(BRIDGE, 1)

        self.do.run(WRITE_BRIDGE, show)

    def _accept(self, findings: list[Finding]) -> None:
        note = f"{findings[0].subject}: {findings[0].message}. The reason goes into the release."
        ask = partial(dialogs.ask_text, self.pane.window(), "Accept a Mismatch", note, "Reason")
        ask(lambda reason: self.do.change(ACCEPT_MISMATCH, findings, reason))

    def _weaker(self, keys: list[str]) -> None:
        note, record = "What does the spec leave out, and why?", partial(self.do.change, WEAKER, keys)
        dialogs.ask_text(self.pane.window(), "Weaker Than the Source", note, "Reason", record)

    def _move(self) -> None:
        commit = QLineEdit(placeholderText="By default, the newest")
        location = QLineEdit(placeholderText="By default, where it was")

        def submit() -> None:
            self.do.change(MOVE, commit.text().strip(), location.text().strip())

        note = "Items whose source has changed are flagged. No Lean is touched."
        dialogs.Form(self.pane.window(), "Move Upstream", note, {"Commit": commit, "Source": location}, submit).open()
