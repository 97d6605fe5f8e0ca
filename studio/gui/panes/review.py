"""For a second person: what changed since a revision or a release, and the task's threads."""

from collections.abc import Iterator, Sequence
from functools import partial

from PySide6.QtCore import QUrl, Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QAbstractItemView, QApplication, QLineEdit, QWidget

from studio.checks.causes import by_cause
from studio.checks.findings import Finding, listed
from studio.errors import InputError
from studio.gui.commands import CommandButton
from studio.gui.controller import Controller
from studio.gui.jobs import Lane
from studio.gui.panes.evidence import diff_rows, without_routes
from studio.gui.performer import Performer
from studio.gui.rich_text import box, link, muted, prose, section, status
from studio.gui.theme import PASSED, Mark, finding_mark
from studio.gui.widgets import HtmlView, Row, Table, button, column, plain_label, row
from studio.operations.validate.review import DIFF
from studio.review.changes import Change, TaskChanges
from studio.review.markdown import changes_markdown
from studio.task.threads import Thread, threads

_HINT = "Name a git revision or a release, to see what has changed its meaning since."
_OPEN = Mark("?", "caution")


class ChangesPane(QWidget):
    item_wanted = Signal(object)

    def __init__(self, controller: Controller, do: Performer) -> None:
        super().__init__()
        self._controller, self._do = controller, do
        self._shown: tuple[str, TaskChanges, str] | None = (
            None  # with its revision, and the task's when it was compared
        )
        self._note = _HINT
        self.since = QLineEdit("HEAD", placeholderText="A git revision, or the path of a release")
        self.since.setAccessibleName("Since")
        self.compare_button = button("Compare", partial(controller.attempt, self.compare))
        self.copy_button = button("Copy as Markdown", self._copy)
        self.text = HtmlView("Changes")
        bar = row(plain_label("Since"), self.since, self.compare_button, self.copy_button, margin=8, stretch=1)
        self.setLayout(column(bar, self.text))
        self.setFocusProxy(self.since)
        self.since.returnPressed.connect(self.compare_button.click)
        self.text.anchorClicked.connect(self._follow)
        controller.opened.connect(lambda: self._say(_HINT))
        controller.reported.connect(self._draw)

    def compare(self) -> None:
        since, revision = self.since.text().strip(), self._controller.open_task.task.revision
        if not since:
            raise InputError("name a git revision, or the path of a release")

        def show(changes: TaskChanges) -> None:
            self._shown = (since, changes, revision)
            self._draw()

        if work := self._do.prepare(DIFF, since):
            self._say("Checking both versions…")
            stopped = partial(self._say, _HINT)
            self._controller.jobs.start(
                Lane.DIFF, DIFF.title, work, show, lambda error: self._say(f"✗ {error}"), stopped
            )

    def _say(self, note: str) -> None:
        self._shown, self._note = None, note
        self._draw()

    def _draw(self) -> None:
        self.copy_button.setEnabled(self._shown is not None)
        task = self._controller.task
        if self._shown is None or task is None:
            self.text.show_html(muted(self._note))
            return
        _, changes, revision = self._shown
        stale = status(Mark("↺", "muted"), "Stale: the task has changed since.") if revision != task.revision else ""
        self.text.show_html(stale + "".join(_sections(changes)))

    def _copy(self) -> None:
        if self._shown:
            QApplication.clipboard().setText(changes_markdown([self._shown[1]], self._shown[0]))

    def _follow(self, url: QUrl) -> None:
        if self._controller.report and (item := self._controller.report.item(url.path())):
            self.item_wanted.emit(item)


def _sections(task: TaskChanges) -> Iterator[str]:
    yield status(Mark("▲", "caution") if task.scores_differ_in or task.is_new else PASSED, task.headline)
    for kind, heading in (("spec", "Specs"), ("signature", "Signatures"), ("reference", "References")):
        if changes := [change for change in task.changes if change.kind == kind]:
            yield section(heading) + "".join(map(_change_html, changes))
    if others := [change.name for change in task.changes if change.kind in ("setting", "task")]:
        yield section("Settings") + prose(f"Changed: {listed(others)}.")
    yield from _findings_html("Findings gained", task.gained)
    yield from _findings_html("Findings lost", task.lost)


def _change_html(change: Change) -> str:
    rows = list(diff_rows(without_routes(change.before), without_routes(change.after)))
    heading = f"<p>{link(f'item:{change.name}', change.name)}: <b>{change.summary}</b></p>"
    return heading + (box(*rows) if rows else "") + "".join(prose(f"{line}.") for line in change.evidence)


def _findings_html(heading: str, findings: Sequence[Finding]) -> Iterator[str]:
    if findings:
        yield section(heading)
    for group in by_cause(findings):
        subjects = listed([finding.subject for finding in group if finding.subject])
        yield status(finding_mark(group[0]), group[0].code) + prose(f"{subjects}: {group[0].message}".lstrip(": "))


class ThreadsPane(QWidget):
    def __init__(self, controller: Controller) -> None:
        super().__init__()
        self._controller = controller
        self.table = Table("Threads", ["Subject", "Where", "Thread"])
        self.table.setSelectionMode(QAbstractItemView.SelectionMode.ExtendedSelection)
        self.setLayout(column(self.table, row(CommandButton("answer", "Answer…"), None, margin=4)))
        self.setFocusProxy(self.table)
        controller.reported.connect(self.refresh)

    @property
    def chosen(self) -> list[Thread]:
        return [thread for thread in self.table.selected_values if thread.is_open] if self.isVisible() else []

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self.refresh()

    def refresh(self) -> None:
        if self.isVisible():
            found = threads(self._controller.task) if self._controller.task else ()
            rows = [_row(thread) for thread in sorted(found, key=lambda thread: not thread.is_open)]
            self.table.set_rows(rows, "No line starts with “-- !curation @question”, and no item is held for review.")


def _row(thread: Thread) -> Row:
    cells = (thread.subject, f"{thread.file.rpartition('/')[2]}:{thread.line}", thread.text.replace("\n", " · "))
    return Row(cells, _OPEN if thread.is_open else PASSED, thread, muted=not thread.is_open)
