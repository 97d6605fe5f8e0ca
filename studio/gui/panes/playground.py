"""Call an API on typed arguments, see the value, and pin it as a `#guard`."""

from functools import partial
from itertools import pairwise

from PySide6.QtWidgets import QFrame, QLineEdit, QPlainTextEdit, QWidget

from studio.gui.controller import Controller
from studio.gui.editor.symbol_field import SymbolField
from studio.gui.jobs import Lane
from studio.gui.panes.api_choice import EagerApiChoice
from studio.gui.performer import Performer
from studio.gui.theme import code_font
from studio.gui.widgets import Holder, button, column, panel, row
from studio.operations.author.editing import CALL, PIN_CALL
from studio.operations.author.playground import Call
from studio.task.edit import Edit

_HINT = "Type a Lean term for each argument, and press Enter to call the reference."


class Playground(QWidget):
    def __init__(self, controller: Controller, do: Performer) -> None:
        super().__init__()
        self._controller, self._do = controller, do
        self._call: Call | None = None
        self._wants_focus = False
        self.apis, self._holder = EagerApiChoice(controller), Holder()
        self.arguments: list[QLineEdit] = []
        self.call_button = button("Call", partial(controller.attempt, self._call_api))
        self.pin_button = button(PIN_CALL.title, partial(controller.attempt, self._pin))
        self.outcome = QPlainTextEdit(readOnly=True, placeholderText=_HINT)
        self.outcome.setAccessibleName("The value")
        self.outcome.setFrameShape(QFrame.Shape.NoFrame)
        self.outcome.setFont(code_font())
        bar = row(self.apis, self._holder, self.call_button, self.pin_button, margin=4, stretch=1)
        self.setLayout(column(bar, self.outcome, stretch=1))
        self.setFocusProxy(self.apis)
        self.apis.changed.connect(self._make_fields)
        self.apis.failed.connect(lambda error: self.outcome.setPlainText(f"✗ {error}"))
        controller.edited.connect(self._forget_call)
        self._make_fields()

    def focus_arguments(self) -> None:
        """If the APIs are still being read, the focus waits on their list, and then moves on."""
        self._wants_focus = self.apis.api is None
        (self.apis if self._wants_focus else next(iter(self.arguments), self.call_button)).setFocus()

    def _call_api(self) -> None:
        api = self.apis.api
        if api and (work := self._do.prepare(CALL, api, [field.text() for field in self.arguments])):
            self._forget_call()
            show = self.outcome.setPlainText
            show("Running…")
            self._controller.jobs.start(Lane.PLAYGROUND, CALL.title, work, self._show, lambda error: show(f"✗ {error}"))

    def _show(self, call: Call) -> None:
        self._call = call
        self.pin_button.setEnabled(True)
        self.outcome.setPlainText(f"{call.text}\n  = {call.value}\n  : {call.type}")

    def _pin(self) -> None:
        if self._call:
            self._do.run(PIN_CALL, self._show_pinned, self._call)

    def _show_pinned(self, edit: Edit) -> None:
        self._controller.apply(edit)
        self.outcome.appendPlainText(f"✓ Pinned in {edit.paths[0]}")

    def _forget_call(self) -> None:
        self._call = None
        self.pin_button.setEnabled(False)

    def _make_fields(self) -> None:
        api = self.apis.api
        self.arguments = []
        for parameter in api.signature.inputs if api and api.signature else ():
            label = " : ".join(filter(None, [parameter.name, parameter.type.text]))
            self.arguments.append(SymbolField(placeholderText=label))
            self.arguments[-1].setAccessibleName(label)
            self.arguments[-1].setFont(code_font())
            self.arguments[-1].returnPressed.connect(self.call_button.click)
            self.arguments[-1].textEdited.connect(self._forget_call)
        self._holder.hold(panel(row(*self.arguments)))
        for earlier, later in pairwise([self.apis, *self.arguments, self.call_button]):
            self.setTabOrder(earlier, later)
        self.call_button.setEnabled(api is not None)
        if self._wants_focus and self.apis.hasFocus():
            self.focus_arguments()
        else:
            self._wants_focus = False
        self.outcome.clear()
        self._forget_call()
