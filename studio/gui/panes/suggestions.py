"""Specs that an API's type suggests, and that pass testing."""

from functools import partial

from PySide6.QtWidgets import QWidget

from studio.errors import InputError
from studio.gui.controller import Controller
from studio.gui.jobs import Lane
from studio.gui.panes.api_choice import ApiChoice
from studio.gui.performer import Performer
from studio.gui.theme import Mark
from studio.gui.widgets import Row, Table, button, column, plain_label, row
from studio.operations.author.editing import ADD_SUGGESTION, SUGGEST
from studio.operations.author.suggestions import Suggestion

_HINT = "Choose an API, and Suggest. Laws of its type are tested, and ranked by the surviving mutants that they kill."
_CAUTION = "They describe the reference, faults included. Add only what you mean."


class Suggestions(QWidget):
    def __init__(self, controller: Controller, do: Performer) -> None:
        super().__init__()
        self._controller, self._do = controller, do
        self.apis = ApiChoice(controller)
        self.suggest_button = button("Suggest", partial(controller.attempt, self.suggest))
        self.add_button = button(ADD_SUGGESTION.title, partial(controller.attempt, self._add))
        self._note = plain_label()
        self._note.setEnabled(False)
        self.table = Table("Suggested specs", ["Law", "Kills", "Tested on", "Statement"])
        bar = row(self.apis, self.suggest_button, self.add_button, self._note, None, margin=4)
        self.setLayout(column(bar, self.table))
        self.apis.changed.connect(self.clear)
        self.table.entered.connect(self.add_button.click)
        self.table.selectionModel().selectionChanged.connect(self._enable)
        controller.reported.connect(self._enable)
        controller.jobs.watch(self._enable, Lane.SUGGESTIONS, Lane.OPERATION)
        self.clear()

    def suggest(self) -> None:
        report, api = self._controller.report, self.apis.api
        if not (report and api):
            raise InputError("there is no API that builds, to suggest specs for")
        if work := self._do.prepare(SUGGEST, api, report):
            self._show_nothing("Testing laws…")
            self._controller.jobs.start(Lane.SUGGESTIONS, SUGGEST.title, work, self._show, self._fail, self.clear)

    def clear(self) -> None:
        self._controller.jobs.cancel(Lane.SUGGESTIONS)
        self._show_nothing(_HINT)

    def _fail(self, error: Exception) -> None:
        self._show_nothing(f"✗ {error}")

    def _show_nothing(self, why: str) -> None:
        self._note.clear()
        self.table.set_rows([], why)
        self._enable()

    def _show(self, found: list[Suggestion]) -> None:
        self._note.setText(_CAUTION if found else "")
        self.table.set_rows(list(map(_row, found)), "No law both passes testing and rejects a wrong implementation.")
        self.table.select(found[0] if found else None)

    def _enable(self) -> None:
        is_idle = not self._controller.jobs.is_busy(Lane.SUGGESTIONS)
        self.suggest_button.setEnabled(is_idle and bool(self.apis.api) and self._do.is_available(SUGGEST))
        self.add_button.setEnabled(bool(self.table.selected_values))

    def _add(self) -> None:
        for suggestion in self.table.selected_values:
            self._do.change(ADD_SUGGESTION, suggestion)
            # The ranks were for the specs as they were.
            self._show_nothing("Added. Suggest again to see what still survives.")


def _row(suggestion: Suggestion) -> Row:
    survivors = len(suggestion.survivors_killed)
    kills = f"{survivors} surviving, {suggestion.mutants_killed} in all"
    law = suggestion.law
    cells = (law.description.replace("`", ""), kills, f"{suggestion.samples:,} inputs", law.statement)
    return Row(cells, Mark("●", "good") if survivors else Mark("○", "muted"), suggestion)
