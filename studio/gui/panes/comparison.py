"""Each API beside its source, on the same inputs."""

from collections.abc import Sequence

from PySide6.QtWidgets import QWidget

from studio.checks.findings import counted
from studio.checks.report import waived
from studio.gui.commands import CommandButton
from studio.gui.controller import Controller
from studio.gui.theme import FAILED, PASSED, PENDING
from studio.gui.widgets import Row, Table, column, row
from studio.operations.source.comparison import Compared
from studio.task.curation import readable_waivers


class ComparisonPane(QWidget):
    def __init__(self, controller: Controller) -> None:
        super().__init__()
        self._controller = controller
        self._compared: Sequence[Compared] = ()
        self._content_hash = ""
        self.table = Table("Comparison with the source", ["API", "Result", "Smallest input", "Source", "Lean"])
        titles = {"compare": "Compare", "pin_mismatch": "Pin as Guard", "accept_mismatch": "Accept with Reason…"}
        self.setLayout(column(row(*map(CommandButton, titles, titles.values()), None, margin=3), self.table))
        controller.opened.connect(lambda: self.show_results((), ""))
        controller.reported.connect(self._refresh)

    def show_results(self, compared: Sequence[Compared], content_hash: str) -> None:
        self._compared, self._content_hash = compared, content_hash
        self._refresh()

    def _refresh(self) -> None:
        task, rows = self._controller.task, []
        is_stale = task is not None and task.content_hash != self._content_hash
        waivers, prefix = readable_waivers(task) if task else [], "stale: " if is_stale else ""
        for compared in self._compared:
            result = compared.comparison
            for mismatch, finding in zip(result.mismatches, waived(compared.findings, waivers), strict=True):
                state = f"accepted: {finding.waiver}" if finding.waiver else "differs"
                cells = (result.name, prefix + state, mismatch.input, mismatch.source, mismatch.lean)
                rows.append(Row(cells, PENDING if finding.waiver else FAILED, finding, is_stale))
            if not result.mismatches:
                state, mark = f"not compared: {result.reason}", PENDING
                if result.agrees:
                    state, mark = f"agrees on {counted(result.inputs, 'input')}", PASSED
                rows.append(
                    Row((result.name, "; ".join([prefix + state, *result.gaps]), "", "", ""), mark, None, is_stale)
                )
        self.table.set_rows(rows, "Compare runs each API and the Python that it stands for on the same inputs.")
