"""Specs that an API's type suggests, and that pass testing."""

from functools import partial

from PySide6.QtWidgets import QWidget

from studio.gui.controller import Controller
from studio.gui.panes.api_choice import ApiChoice
from studio.gui.runner import Runner
from studio.gui.theme import Mark
from studio.gui.widgets import Row, Table, button, column, plain_label, row
from studio.operations.author.suggestions import Suggestion, add_suggestion, suggest_specs

_HINT = "Choose an API, and Suggest. Laws of its type are tested, and ranked by the surviving mutants that they kill."
_CAUTION = "They describe the reference, faults included. Add only what you mean."


class Suggestions(QWidget):
    def __init__(self, controller: Controller) -> None:
        super().__init__()
        self._controller = controller
        self.runner = Runner(self)
        self.apis = ApiChoice(controller)
        self.suggest_button, self.add_button = button("Suggest", self.suggest), button("Add Spec", self._add)
        self._note = plain_label()
        self._note.setEnabled(False)
        self.table = Table("Suggested specs", ["Law", "Kills", "Tested on", "Statement"])
        self.setLayout(
            column(row(self.apis, self.suggest_button, self.add_button, self._note, None, margin=4), self.table)
        )
        self.apis.changed.connect(self.clear)
        self.table.entered.connect(self._add)
        self.runner.failed.connect(lambda error: self._show_nothing(f"✗ {error}"))
        for signal in (controller.reported, self.runner.changed, self.table.selectionModel().selectionChanged):
            signal.connect(self._enable)
        controller.closing.connect(self.runner.shut_down)
        self.clear()

    def suggest(self) -> None:
        task, report, api = self._controller.task, self._controller.report, self.apis.api
        if task and report and api and self.suggest_button.isEnabled():
            self._show_nothing("Testing laws…")
            self.runner.start("Suggesting specs", partial(suggest_specs, task, report, api), self._show)

    def cancel(self) -> None:
        if self.runner.busy:
            self.clear()

    def clear(self) -> None:
        self.runner.cancel()
        self._show_nothing(_HINT)

    def _show_nothing(self, why: str) -> None:
        self._note.clear()
        self.table.set_rows([], why)
        self._enable()

    def _show(self, found: list[Suggestion]) -> None:
        self._note.setText(_CAUTION * bool(found))
        self.table.set_rows(list(map(_row, found)), "No law both passes testing and rejects a wrong implementation.")
        self.table.select(found[0] if found else None)

    def _enable(self) -> None:
        controller = self._controller
        is_checked = controller.report is not None and controller.report.complete and not controller.is_stale
        self.suggest_button.setEnabled(
            is_checked and controller.is_trusted and bool(self.apis.api) and not self.runner.busy
        )
        self.add_button.setEnabled(bool(self.table.selected_values))

    def _add(self) -> None:
        for suggestion in self.table.selected_values:
            self._controller.change_with_lean("Adding the spec", partial(add_suggestion, suggestion=suggestion))
            # The ranks were for the specs as they were.
            self._show_nothing("Added. Suggest again to see what still survives.")


def _row(suggestion: Suggestion) -> Row:
    survivors = len(suggestion.survivors_killed)
    kills = f"{survivors} surviving, {suggestion.mutants_killed} in all"
    cells = (
        suggestion.law.description.replace("`", ""),
        kills,
        f"{suggestion.samples:,} inputs",
        suggestion.law.statement,
    )
    return Row(cells, Mark("●", "good") if survivors else Mark("○", "muted"), suggestion)
