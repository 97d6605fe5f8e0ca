"""What to find and what to put in its place, for one file or for the task."""

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QToolButton

from studio.editing.search import Query
from studio.gui.editor.symbol_field import SymbolField

_OPTIONS = {"Aa": "Match case", "W": "Whole words", ".*": "Regular expression"}


class QueryFields(QObject):
    changed = Signal()

    def __init__(self, parent: QObject, scope: str) -> None:
        super().__init__(parent)
        self.find, self.replacement = (
            SymbolField(placeholderText=hint) for hint in (f"Find in {scope}", "Replace with")
        )
        self.options = [QToolButton(autoRaise=True) for _ in _OPTIONS]
        for field in (self.find, self.replacement):
            field.setAccessibleName(field.placeholderText())
        for option, (text, name) in zip(self.options, _OPTIONS.items(), strict=True):
            option.setText(text)
            option.setCheckable(True)
            option.setAccessibleName(name)
            option.setToolTip(name)
            option.toggled.connect(self.changed)
        self.find.textChanged.connect(self.changed)
        self.options[-1].toggled.connect(self._set_regular)

    @property
    def query(self) -> Query:
        return Query(self.find.text(), *(option.isChecked() for option in self.options))

    def begin(self, selected: str) -> None:
        if selected and "\u2029" not in selected:
            self.find.setText(selected)
        self.find.setFocus()
        self.find.selectAll()

    def _set_regular(self, is_regular: bool) -> None:
        """A regular expression needs its backslashes."""
        self.find.takes_symbols = self.replacement.takes_symbols = not is_regular
