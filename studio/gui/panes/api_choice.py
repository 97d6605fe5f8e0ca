"""A list of the task's APIs, as the latest check read them."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QComboBox

from studio.checks.items import Item
from studio.gui.controller import Controller


class ApiChoice(QComboBox):
    changed = Signal()  # to another API, or to another signature

    def __init__(self, controller: Controller) -> None:
        super().__init__(sizeAdjustPolicy=QComboBox.SizeAdjustPolicy.AdjustToContents, placeholderText="No APIs yet")
        self.setAccessibleName("API")
        self._controller = controller
        self._apis: list[Item] = []
        self.currentIndexChanged.connect(self.changed)
        controller.reported.connect(self._refresh)

    @property
    def api(self) -> Item | None:
        return self._apis[self.currentIndex()] if 0 <= self.currentIndex() < len(self._apis) else None

    def choose(self, name: str) -> None:
        if (index := self.findText(name)) >= 0:
            self.setCurrentIndex(index)

    def _refresh(self) -> None:
        before, chosen = [(api.name, api.signature) for api in self._apis], self.api
        self._apis = [item for item in self._controller.items if item.signature]
        if before != [(api.name, api.signature) for api in self._apis]:
            self.blockSignals(True)
            self.clear()
            self.addItems([api.name for api in self._apis])
            self.setCurrentIndex(max(self.findText(chosen.name) if chosen else 0, 0))
            self.blockSignals(False)
            self.changed.emit()
