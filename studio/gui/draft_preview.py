"""A draft as the Lean that it would give, with what is new in it shaded."""

from collections.abc import Callable
from difflib import SequenceMatcher

from PySide6.QtWidgets import QTabWidget, QWidget

from studio.gui.dialogs import Form
from studio.gui.editor.code_view import CodeView, tinted
from studio.task.edit import Edit


def ask_to_draft(parent: QWidget, note: str, edit: Edit, submit: Callable[[], object]) -> None:
    files = QTabWidget(documentMode=True)
    files.setAccessibleName("The files that change")
    files.setMinimumSize(min(900, parent.width() - 120), min(620, parent.height() - 220))
    shown = (change for change in edit.changes if change.after and change.path.endswith((".lean", ".py")))
    for change in sorted(shown, key=lambda change: ("/Impl/" not in change.path, "/Spec/" not in change.path)):
        assert change.after
        view = CodeView(change.path, change.after.text)
        view.regions = ()
        old = change.before.text.split("\n") if change.before else []
        steps = SequenceMatcher(None, old, change.after.text.split("\n")).get_opcodes()
        new = [(first, last) for tag, _, _, first, last in steps if tag in ("insert", "replace") and old]
        tint = tinted("good", 0.12, to_the_edge=True)
        view.set_layer("new", [(view.cursor_at((first, 0), (last, 0)), tint) for first, last in new])
        files.addTab(view, "/".join(change.path.split("/")[-2:]).replace("&", "&&"))
    Form(parent, "Draft", note, {"": files}, submit).open()
