"""Call an API on typed arguments, see the value, and pin it as a `#guard`."""

from functools import partial
from itertools import pairwise

from PySide6.QtWidgets import QFrame, QLineEdit, QPlainTextEdit, QWidget

from studio.gui.controller import Controller
from studio.gui.panes.api_choice import ApiChoice
from studio.gui.runner import Runner
from studio.gui.theme import code_font
from studio.gui.widgets import Holder, button, column, panel, row
from studio.operations.author.playground import Call, call_api, pin_call

_HINT = "Type a Lean term for each argument, and press Enter to call the reference."


class Playground(QWidget):
    def __init__(self, controller: Controller) -> None:
        super().__init__()
        self._controller = controller
        self._call: Call | None = None
        self.runner = Runner(self)
        self.apis, self._holder = ApiChoice(controller), Holder()
        self.arguments: list[QLineEdit] = []
        self.call_button, self.pin_button = button("Call", self.call), button("Pin as #guard", self._pin)
        self.outcome = QPlainTextEdit(readOnly=True, placeholderText=_HINT)
        self.outcome.setAccessibleName("The value")
        self.outcome.setFrameShape(QFrame.Shape.NoFrame)
        self.outcome.setFont(code_font())
        bar = row(self.apis, self._holder, self.call_button, self.pin_button, margin=4)
        bar.setStretch(1, 1)
        layout = column(bar, self.outcome)
        layout.setStretch(1, 1)
        self.setLayout(layout)
        self.apis.changed.connect(self._make_fields)
        self.runner.failed.connect(lambda error: self.outcome.setPlainText(f"✗ {error}"))
        controller.edited.connect(self._forget_call)
        controller.closing.connect(self.runner.shut_down)
        self._make_fields()

    def call(self) -> None:
        task, api = self._controller.task, self.apis.api
        if task and api and self._controller.is_trusted:
            self._forget_call()
            self.outcome.setPlainText("Running…")
            arguments = [field.text() for field in self.arguments]
            self.runner.start("Calling", lambda job: call_api(task, job, api, arguments), self._show)

    def _show(self, call: Call) -> None:
        self._call = call
        self.pin_button.setEnabled(True)
        self.outcome.setPlainText(f"{call.text}\n  = {call.value}\n  : {call.type}")

    def _pin(self) -> None:
        if self._call:
            self._controller.change_with_lean("Pinning the call", partial(pin_call, call=self._call))

    def _forget_call(self) -> None:
        self._call = None
        self.pin_button.setEnabled(False)

    def _make_fields(self) -> None:
        api = self.apis.api
        self.arguments = []
        for parameter in api.signature.inputs if api and api.signature else ():
            label = " : ".join(filter(None, [parameter.name, parameter.type.text]))
            self.arguments.append(QLineEdit(placeholderText=label))
            self.arguments[-1].setAccessibleName(label)
            self.arguments[-1].setFont(code_font())
            self.arguments[-1].returnPressed.connect(self.call)
            self.arguments[-1].textEdited.connect(self._forget_call)
        self._holder.hold(panel(row(*self.arguments)))
        for earlier, later in pairwise([self.apis, *self.arguments, self.call_button]):
            self.setTabOrder(earlier, later)
        self.call_button.setEnabled(api is not None)
        self.outcome.clear()
        self._forget_call()
