"""What to find and what to put in its place, for one file or for the task."""

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QLineEdit, QToolButton

from studio.editing.search import Query

_OPTIONS = {"Aa": "Match case", "W": "Whole words", ".*": "Regular expression"}


class QueryFields(QObject):
    changed = Signal()

    def __init__(self, parent: QObject, scope: str) -> None:
        super().__init__(parent)
        self.find, self.replacement = (QLineEdit(placeholderText=hint) for hint in (f"Find in {scope}", "Replace with"))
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

    @property
    def query(self) -> Query:
        return Query(self.find.text(), *(option.isChecked() for option in self.options))

    def begin(self, selected: str) -> None:
        if selected and "\u2029" not in selected:
            self.find.setText(selected)
        self.find.setFocus()
        self.find.selectAll()
