"""The spec, API or finding that the curator is looking at."""

from PySide6.QtCore import QObject, Signal

from studio.checks.findings import Finding
from studio.checks.items import Item
from studio.checks.verdicts import SpecResult
from studio.gui.controller import Controller
from studio.operations.author.reviews import Review, review_of, reviews


class Selection(QObject):
    changed = Signal()

    def __init__(self, controller: Controller) -> None:
        super().__init__(controller)
        self._controller = controller
        self.name: str | None = None
        self._finding: Finding | None = None
        controller.opened.connect(lambda: self.select(None))

    def select(self, name: str | None, finding: Finding | None = None) -> None:
        self.name, self._finding = name, finding
        self._controller.focus_on(name)
        self.changed.emit()

    @property
    def spec(self) -> SpecResult | None:
        report = self._controller.report
        return report.spec(self.name) if report and self.name else None

    @property
    def item(self) -> Item | None:
        return next((item for item in self._controller.items if item.name == self.name), None)

    @property
    def review(self) -> Review:
        task, item = self._controller.task, self.item
        return review_of(reviews(task), item) if task and item else Review.NONE

    @property
    def findings(self) -> list[Finding]:
        """The selected finding as the latest report has it, or else all that are about the selected name."""
        found = self._controller.report.findings if self._controller.report else ()
        if chosen := self._finding:
            for finding in found:
                if (finding.code, finding.subject, finding.basis) == (chosen.code, chosen.subject, chosen.basis):
                    return [finding]
        return [finding for finding in found if finding.subject == self.name]
