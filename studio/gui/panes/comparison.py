"""Each API beside its source, on the same inputs."""

from collections.abc import Sequence

from PySide6.QtWidgets import QPushButton, QWidget

from studio.analysis.tally import readable_waivers
from studio.checks.findings import Finding, counted
from studio.checks.report import waived
from studio.gui.controller import Controller
from studio.gui.theme import FAILED, PASSED, PENDING
from studio.gui.widgets import Row, Table, column, row
from studio.operations.source.comparison import Compared


class ComparisonPane(QWidget):
    def __init__(self, controller: Controller) -> None:
        super().__init__()
        self._controller = controller
        self._compared: Sequence[Compared] = ()
        self._content_hash = ""
        self.table = Table("Comparison with the source", ["API", "Result", "Smallest input", "Source", "Lean"])
        titles = {"compare": "Compare", "pin_mismatch": "Pin as Guard", "accept_mismatch": "Accept with Reason…"}
        self.buttons = {command: QPushButton(title) for command, title in titles.items()}
        self.setLayout(column(row(*self.buttons.values(), None, margin=3), self.table))
        controller.opened.connect(lambda: self.show_results((), ""))
        controller.reported.connect(self._refresh)

    @property
    def chosen(self) -> Finding | None:
        return next(filter(None, self.table.selected_values), None)

    def show_results(self, compared: Sequence[Compared], content_hash: str) -> None:
        self._compared, self._content_hash = compared, content_hash
        self._refresh()

    def _refresh(self) -> None:
        task, rows = self._controller.task, []
        is_stale = task is not None and task.content_hash != self._content_hash
        for each in self._compared if task else ():
            assert task
            result, prefix = each.comparison, "stale: " * is_stale
            for mismatch, finding in zip(result.mismatches, waived(each.findings, readable_waivers(task)), strict=True):
                state = f"accepted: {finding.waiver}" if finding.waiver else "differs"
                cells = (result.name, prefix + state, mismatch.input, mismatch.source, mismatch.lean)
                rows.append(Row(cells, PENDING if finding.waiver else FAILED, finding, is_stale))
            if not result.mismatches:
                state = (
                    f"agrees on {counted(result.inputs, 'input')}"
                    if result.agrees
                    else f"not compared: {result.reason}"
                )
                rows.append(
                    Row((result.name, prefix + state, "", "", ""), PASSED if result.agrees else PENDING, None, is_stale)
                )
        self.table.set_rows(rows, "Compare runs each API and the Python that it stands for on the same inputs.")
