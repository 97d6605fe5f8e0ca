"""A list of the task's APIs, as the latest check read them, or as Lean reads them ahead of it."""

from PySide6.QtCore import Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QComboBox

from studio.checks.items import Item
from studio.gui.controller import Controller
from studio.gui.jobs import Lane
from studio.operations.author.editing import LIST_APIS

_NO_APIS = "No APIs yet"


class ApiChoice(QComboBox):
    changed = Signal()  # to another API, or to another signature

    def __init__(self, controller: Controller) -> None:
        super().__init__(sizeAdjustPolicy=QComboBox.SizeAdjustPolicy.AdjustToContents, placeholderText=_NO_APIS)
        self.setAccessibleName("API")
        self._controller = controller
        self._apis: list[Item] = []
        self._wanted = ""  # chosen before it was listed
        self.currentIndexChanged.connect(self.changed)
        controller.reported.connect(self._refresh)

    @property
    def api(self) -> Item | None:
        return self._apis[self.currentIndex()] if 0 <= self.currentIndex() < len(self._apis) else None

    def choose(self, name: str) -> None:
        index = self.findText(name)
        self._wanted = name if index < 0 else ""
        if index >= 0:
            self.setCurrentIndex(index)

    def _known(self) -> list[Item]:
        return [item for item in self._controller.items if item.signature]

    def _refresh(self) -> None:
        before, chosen = [(api.name, api.signature) for api in self._apis], self.api
        self._apis = self._known()
        if before != [(api.name, api.signature) for api in self._apis]:
            self.blockSignals(True)
            self.clear()
            self.addItems([api.name for api in self._apis])
            self.setCurrentIndex(max(self.findText(chosen.name) if chosen else 0, 0))
            self.choose(self._wanted)
            self.blockSignals(False)
            self.changed.emit()


class EagerApiChoice(ApiChoice):
    """While it is on screen, it does not wait for a check to read the APIs."""

    failed = Signal(object)

    def __init__(self, controller: Controller) -> None:
        super().__init__(controller)
        self._read: list[Item] = []
        self._asked_for = ""  # the task's content hash
        controller.closing.connect(self._forget)
        controller.reported.connect(self._read_ahead)
        controller.lean_ready.connect(self._read_ahead)

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._read_ahead()

    def _known(self) -> list[Item]:
        return self._read if self._read and self._is_check_behind() else super()._known()

    def _is_check_behind(self) -> bool:
        task = self._controller.task
        listed = [] if task is None or task.manifest_violations else task.manifest.apis
        return not {api.name for _, api in listed if api.has_slot} <= {item.name for item in self._controller.items}

    def _read_ahead(self) -> None:
        controller, session = self._controller, self._controller.session
        if session is None or not self.isVisible() or self._asked_for == session.task.content_hash:
            return
        if self._is_check_behind() and controller.has_lean():
            self._asked_for = session.task.content_hash
            self.setPlaceholderText(f"{LIST_APIS.title}…")
            controller.jobs.start(Lane.SIGNATURES, LIST_APIS.title, LIST_APIS.prepare(session), self._take, self._fail)

    def _take(self, apis: list[Item]) -> None:
        self._read = apis
        self.setPlaceholderText(_NO_APIS)
        self._refresh()

    def _fail(self, error: Exception) -> None:
        self.setPlaceholderText(_NO_APIS)
        if self.api is None:
            self.failed.emit(error)

    def _forget(self) -> None:
        self._read, self._asked_for, self._wanted = [], "", ""
        self.setPlaceholderText(_NO_APIS)
