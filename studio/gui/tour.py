"""A walk through the window, on the bundled example."""

from dataclasses import dataclass

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFrame, QWidget

from studio.gui.controller import Controller
from studio.gui.navigation import Navigator, Stage
from studio.gui.panes.playground import Playground
from studio.gui.panes.spec_map import SpecMap
from studio.gui.panes.strength import StrengthGrid
from studio.gui.selection import Selection
from studio.gui.widgets import button, plain_label, row


@dataclass(frozen=True)
class _Step:
    text: str
    stage: Stage
    pane: type[QWidget] | None = None
    shows_spec: bool = False


_STEPS = (
    _Step(
        "This is a task's reference code. The shaded regions are what a solver writes; the rest is frozen.",
        Stage.AUTHOR,
    ),
    _Step(
        "Each spec has its verdict in the gutter, and its evidence on the right. Try it: change a number or a sign in"
        " one, and watch for a counterexample. Ctrl+Z takes it back.",
        Stage.AUTHOR,
        shows_spec=True,
    ),
    _Step(
        "It is a full Lean editor: type \\to for →, hover for types, F12 for a definition. Below, call an API.",
        Stage.AUTHOR,
        Playground,
    ),
    _Step(
        "Specs are run against wrong implementations. If one survives, Suggest Specs offers ones that kill it.",
        Stage.VALIDATE,
        StrengthGrid,
    ),
    _Step(
        "The map shows which specs constrain which APIs. Ctrl+R marks one as reviewed.",
        Stage.VALIDATE,
        SpecMap,
    ),
    _Step("When solvers prove a spec false, their proofs come here, and are followed to a fix.", Stage.AUDIT),
    _Step(
        "Nothing is exported with a known fault. Ctrl+N starts your own task; Ctrl+Shift+P lists every command.",
        Stage.RELEASE,
    ),
)


class Tour(QFrame):
    ended = Signal()
    pane_wanted = Signal(object)  # its class

    def __init__(self, controller: Controller, navigator: Navigator, selection: Selection) -> None:
        super().__init__()
        self._controller, self._navigator, self._selection = controller, navigator, selection
        self._index = 0
        self.label = plain_label(wrap=True)
        self._back = button("Back", lambda: self.show_step(self._index - 1))
        self.next_button = button("Next", lambda: self.show_step(self._index + 1))
        self.setObjectName("tour")
        end = button("End the Tour", self._end)
        self.setLayout(row(self.label, self._back, self.next_button, end, margin=8, stretch=0))
        self.hide()
        controller.opened.connect(self._end_if_showing)

    def show_step(self, index: int) -> None:
        if index == len(_STEPS):
            self._end()
            return
        step, task, self._index = _STEPS[index], self._controller.task, index
        self.label.setText(f"{index + 1} of {len(_STEPS)}. {step.text}")
        self._back.setEnabled(index > 0)
        self.show()
        self._navigator.show_stage(step.stage)
        if step.pane:
            self.pane_wanted.emit(step.pane)
        if step.stage is Stage.AUTHOR and task and not task.manifest_violations and task.manifest.specs:
            module, spec = task.manifest.specs[0]
            self._navigator.go_to(module.spec if step.shows_spec else module.impl, None)
            self._selection.select(spec.name if step.shows_spec else None)

    def _end_if_showing(self) -> None:
        if not self.isHidden():
            self._end()

    def _end(self) -> None:
        self.hide()
        self._navigator.show_stage(Stage.AUTHOR)
        self.ended.emit()
