"""Find and replace across the task. References are listed here too."""

from collections.abc import Sequence
from itertools import islice

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QWidget

from studio.checks.findings import counted
from studio.editing.search import Hit, replace_in_task, search_task
from studio.errors import InputError
from studio.gui import dialogs
from studio.gui.controller import Controller
from studio.gui.editor.query_fields import QueryFields
from studio.gui.widgets import Row, Table, button, column, plain_label, row, styled, timer

_MOST_LISTED = 2000


class SearchPane(QWidget):
    hit_chosen = Signal(object, bool)  # and whether the editor should take the focus
    closed = Signal()

    def __init__(self, controller: Controller) -> None:
        super().__init__()
        self._controller = controller
        self._shows_references = False
        self.fields, self.summary = QueryFields(self, "the task"), plain_label(wrap=True)
        self.replace_button = button("Replace All…", self._offer_replacement)
        self.hits = Table("Matches", ["Line", "Where"])
        fields = self.fields
        self.hits.setHeaderHidden(True)
        heading = row(styled(plain_label("Search"), "heading"), None, button("Close", self.closed.emit))
        options = row(*fields.options, None, self.replace_button, spacing=2)
        bar = column(heading, fields.find, fields.replacement, options, self.summary, margin=8, spacing=6)
        self.setLayout(column(bar, self.hits, stretch=1))
        self.setFocusProxy(fields.find)
        self._timer = timer(self, 200, self.search)
        self.fields.changed.connect(self._timer.start)
        self.fields.find.returnPressed.connect(self.search)
        self.hits.picked.connect(lambda hit: self.hit_chosen.emit(hit, False))
        self.hits.entered.connect(lambda hit: self.hit_chosen.emit(hit, True))
        controller.edited.connect(self._follow_edit)
        controller.opened.connect(self.search)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self.closed.emit()
        super().keyPressEvent(event)

    def search(self) -> None:
        self._timer.stop()
        task, query = self._controller.task, self.fields.query
        self._shows_references = False
        try:
            hits = list(islice(search_task(task, query), _MOST_LISTED)) if task else []
        except InputError as error:
            self._list([], f"✗ {error}")
            return
        more = " or more" if len(hits) == _MOST_LISTED else ""
        self._list(hits, f"{counted(len(hits), 'result')}{more}" if query.text else "")

    def show_references(self, name: str, hits: Sequence[Hit]) -> None:
        self._shows_references = True
        self._list(hits, f"{counted(len(hits), 'reference')} to {name}")

    def _list(self, hits: Sequence[Hit], summary: str) -> None:
        self.summary.setText(summary)
        self.replace_button.setEnabled(bool(hits) and not self._shows_references)
        rows = [Row((hit.context, f"{hit.file.removeprefix('../')}:{hit.line}"), value=hit) for hit in hits]
        hint = "Nothing was found." if summary else "Type what to find in the task and its curation files."
        self.hits.set_rows(rows, hint)

    def _follow_edit(self) -> None:
        if self.fields.query.text and not self._shows_references:
            self._timer.start()

    def _offer_replacement(self) -> None:
        session = self._controller.session
        try:
            if session:
                edit = replace_in_task(session.task, self.fields.query, self.fields.replacement.text())
                note = f"This changes {counted(len(edit.changes), 'file')}, as one step that can be undone."
                dialogs.ask_to_apply(self, "Replace All", note, edit.diff(), lambda: session.apply(edit))
        except InputError as error:
            self.summary.setText(f"✗ {error}")
