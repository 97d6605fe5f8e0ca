"""What the imported runs scored."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QScrollArea, QStackedWidget, QTabWidget, QWidget

from studio.grading.lemmas import LemmaGraph
from studio.grading.report import Status
from studio.grading.runs import Run
from studio.gui.audit.auditor import Auditor
from studio.gui.audit.lemma_view import MOST_DRAWN, LemmaView
from studio.gui.audit.run_grid import RunGrid
from studio.gui.audit.score_chart import ScoreChart
from studio.gui.jobs import JobQueue, Lane
from studio.gui.theme import FAILED, PASSED, PENDING, Mark
from studio.gui.widgets import Holder, Row, Table, column, panel, plain_label, splitter
from studio.store.runs import lemmas_of

_CHOOSE = "Choose a run in the grid."
_MARKS: dict[str, Mark] = {Status.PASSED: PASSED, Status.UNFILLED: PENDING}


class ScoresPage(QStackedWidget):
    def __init__(self, auditor: Auditor, jobs: JobQueue) -> None:
        super().__init__()
        self._auditor, self._jobs = auditor, jobs
        self.chart, self.grid = ScoreChart(), RunGrid()
        self.suspects = Table("Specs that no run passed", ["Spec", "Task", "Attempted in"])
        self.statuses = Table("The specs of the chosen run", ["Spec", "Status"])
        self.lemma_summary, self.lemmas = plain_label(wrap=True), Holder()
        self.lemma_summary.setMargin(6)
        self.details = QTabWidget(documentMode=True)
        self.details.addTab(self.suspects, "Never passed")
        self.details.addTab(self.statuses, "The run's specs")
        self.details.addTab(panel(column(self.lemma_summary, self.lemmas)), "The run's lemmas")
        scroller = QScrollArea(widgetResizable=True)
        scroller.setFrameShape(QFrame.Shape.NoFrame)
        scroller.setWidget(self.chart)
        below = splitter(Qt.Orientation.Horizontal, (self.grid, 44), (self.details, 56))
        self._full: QWidget = splitter(Qt.Orientation.Vertical, (scroller, 30), (below, 70))
        self._empty = Holder()
        self._empty.hold("Import graded runs in the inbox, or start a trial run, to see what solvers score.")
        self.addWidget(self._empty)
        self.addWidget(self._full)
        auditor.scores_changed.connect(self._refresh)
        self.grid.run_chosen.connect(self._show_run)

    def _refresh(self) -> None:
        scores = self._auditor.scores
        self.setCurrentWidget(self._full if scores.groups else self._empty)
        self.chart.show_groups(scores.groups)
        self.grid.show_scores(scores)
        rows = [
            Row((suspect.spec, suspect.task, f"{suspect.attempted:,} of {suspect.runs:,} runs"), Mark("?", "caution"))
            for suspect in scores.suspects
        ]
        self.suspects.set_rows(rows, "Every spec was passed by some run.")
        self.details.setTabText(0, f"Never passed ({len(rows):,})")

    def _show_run(self, run: Run | None) -> None:
        statuses = run.statuses.items() if run else ()
        self.statuses.set_rows([Row((spec, state), _MARKS.get(state, FAILED)) for spec, state in statuses], _CHOOSE)
        self.lemma_summary.clear()
        self.lemmas.hold("" if run else _CHOOSE)
        self._jobs.cancel(Lane.LEMMAS)
        if run:
            if self.details.currentWidget() is self.suspects:
                self.details.setCurrentWidget(self.statuses)
            self._jobs.start(Lane.LEMMAS, "Reading the proofs", lambda _: lemmas_of(run), self._show_lemmas)

    def _show_lemmas(self, graph: LemmaGraph) -> None:
        more = f". The {MOST_DRAWN} most reused are drawn." if len(graph.helpers) > MOST_DRAWN else ""
        self.lemma_summary.setText(graph.summary[0].upper() + graph.summary[1:] + more)
        self.lemmas.hold(LemmaView(graph) if graph.helpers else "")
