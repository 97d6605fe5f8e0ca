"""The search for repairs in the window. Each is shown as soon as it has been checked."""

from collections.abc import Sequence

from PySide6.QtCore import QObject, Qt, Signal

from studio.gui.controller import Controller
from studio.gui.jobs import Lane
from studio.gui.performer import Performer
from studio.operations.validate.repairs import REPAIR, Wanted
from studio.repairs.search import Repair


class RepairFinder(QObject):
    """Repairs are edits of the task as it was searched, so any change to the task drops them."""

    changed = Signal()
    _found = Signal(object, object)  # what was wanted, and one repair

    def __init__(self, controller: Controller, do: Performer) -> None:
        super().__init__(controller)
        self._controller, self._do = controller, do
        self.wanted: Wanted | None = None
        self.repairs: list[Repair] = []
        self.is_complete = False
        self._found.connect(self._take, Qt.ConnectionType.QueuedConnection)
        controller.edited.connect(self.clear)
        controller.opened.connect(self.clear)

    @property
    def is_searching(self) -> bool:
        return self._controller.jobs.is_busy(Lane.REPAIRS)

    def find(self, wanted: Wanted) -> None:
        if work := self._do.prepare(REPAIR, wanted, lambda repair: self._found.emit(wanted, repair)):
            self.wanted, self.repairs, self.is_complete = wanted, [], False
            self._controller.jobs.start(
                Lane.REPAIRS, "Looking for repairs", work, self._finish, self._fail, self.changed.emit
            )
            self.changed.emit()

    def stop(self) -> None:
        """Those that were found stay."""
        self._controller.jobs.cancel(Lane.REPAIRS)
        self.changed.emit()

    def clear(self) -> None:
        if self.wanted:
            self.wanted, self.repairs = None, []
            self.stop()

    def apply(self, position: int) -> None:
        self._controller.apply(self.repairs[position].edit)

    def _take(self, wanted: Wanted, repair: Repair) -> None:
        if wanted is self.wanted and self.is_searching:
            self.repairs.append(repair)
            self.changed.emit()

    def _finish(self, repairs: Sequence[Repair]) -> None:
        self.repairs, self.is_complete = list(repairs), True
        self.changed.emit()

    def _fail(self, error: Exception) -> None:
        self.clear()
        self._controller.failed.emit(error)
