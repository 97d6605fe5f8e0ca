"""What an agent or another program has changed on disk, for the curator to accept or revert."""

from functools import partial
from itertools import islice

from PySide6.QtCore import QUrl, Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from studio.gui.controller import Controller
from studio.gui.panes.evidence import diff_rows
from studio.gui.rich_text import box, link, muted
from studio.gui.widgets import HtmlView, button, column, row
from studio.task.edit import Change

_MOST_FILES, _MOST_ROWS, _LONGEST_TEXT = 30, 40, 200_000
_NOTHING = "Nothing has changed outside the studio since you last looked."


class OutsideChanges(QWidget):
    place_wanted = Signal(str, int)

    def __init__(self, controller: Controller) -> None:
        super().__init__()
        self._controller = controller
        self._shown: tuple[Change, ...] = ()
        self.text = HtmlView("Outside changes")
        self.text.show_html(muted(_NOTHING))
        self.accept_button = button("Accept", lambda: controller.open_task.accept_outside_changes())
        revert = partial(controller.attempt, lambda: controller.open_task.revert_outside_changes())
        self.revert_button = button("Revert", revert)
        self.setLayout(column(row(self.accept_button, self.revert_button, None, margin=8), self.text))
        self.setFocusProxy(self.text)
        self.text.anchorClicked.connect(self._follow)
        controller.opened.connect(self._draw)
        controller.edited.connect(self._draw)

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._draw()

    def _draw(self) -> None:
        session = self._controller.session
        changes = session.to_review.changes if session else ()
        self.accept_button.setEnabled(bool(changes))
        self.revert_button.setEnabled(bool(changes))
        if self.isVisible() and changes != self._shown:
            self._shown = changes
            page = "".join(_change_html(*numbered) for numbered in enumerate(changes[:_MOST_FILES]))
            more = muted(f"And {len(changes) - _MOST_FILES} more.") if changes[_MOST_FILES:] else ""
            self.text.show_html(page + more or muted(_NOTHING))

    def _follow(self, url: QUrl) -> None:
        change = self._shown[int(url.path())]
        before, after = (text.split("\n") for text in _texts(change))
        differing = (number for number, (old, new) in enumerate(zip(before, after, strict=False), 1) if old != new)
        self.place_wanted.emit(change.path, next(differing, min(len(before), len(after))))


def _texts(change: Change) -> tuple[str, str]:
    return change.before.text if change.before else "", change.after.text if change.after else ""


def _change_html(position: int, change: Change) -> str:
    if change.after is None:
        return muted(f"{change.path} was removed.")
    heading, texts = f"<p><b>{link(f'change:{position}', change.path)}</b></p>", _texts(change)
    if max(map(len, texts)) > _LONGEST_TEXT:
        return heading + muted("It is too long to show here.")
    rows = list(islice(diff_rows(*texts), _MOST_ROWS + 1))
    if not rows:
        return heading + muted("Only blank lines, line endings or the encoding changed.")
    return heading + box(*rows[:_MOST_ROWS], *([muted("And more.")] if rows[_MOST_ROWS:] else []))
