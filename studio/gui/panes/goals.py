"""The infoview: the goals, the expected type and the messages at the cursor, and at the places that are pinned."""

from dataclasses import dataclass
from functools import partial
from pathlib import PurePosixPath

from PySide6.QtCore import Signal
from PySide6.QtGui import QShowEvent, QTextCursor
from PySide6.QtWidgets import QFrame, QSizePolicy, QToolButton

from studio.gui.editor.code_view import CodeView
from studio.gui.editor.tabs import EditorTabs
from studio.gui.infoview.paragraphs import OUT_OF_DATE, Heading, Hint, Paragraph, paragraphs_of
from studio.gui.infoview.term_view import TermView
from studio.gui.language.assistance import position_of
from studio.gui.language.service import LanguageService
from studio.gui.theme import icon
from studio.gui.widgets import column, plain_label, row, styled, timer
from studio.lean.client.place_info import PlaceInfo
from studio.lean.lsp import Position

_ASK_AFTER_MS = 50
_DRAW_AFTER_MS = 15  # so that replies that come together are drawn once
_PATIENCE_MS = 300  # before an old goal is marked, so that the mark does not flicker at each key


@dataclass(eq=False)
class _Pin:
    view: CodeView
    anchor: QTextCursor  # it moves with the text
    info: PlaceInfo


class GoalPane(QFrame):
    changed = Signal()
    entered = Signal()  # it is about to take the focus, and must be shown

    def __init__(self, service: LanguageService, tabs: EditorTabs) -> None:
        super().__init__()
        self.setObjectName("page")
        self._service, self._tabs = service, tabs
        self.wants_attention = False  # the cursor is in a proof, or on a line that Lean has something to say about
        self._ask_timer, self._draw_timer = (
            timer(self, _ASK_AFTER_MS, self._ask),
            timer(self, _DRAW_AFTER_MS, self.refresh),
        )
        self._patience = timer(self, _PATIENCE_MS, self._lose_patience)
        self._is_overdue = self._shows_all = False
        self._here = PlaceInfo(self._draw_timer.start)
        self._pins: list[_Pin] = []
        self.view = TermView("Goals")
        self.place, self.state = styled(plain_label(), "muted"), styled(plain_label(), "caution")
        self.place.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.pin_button = QToolButton()
        self.pin_button.setCheckable(True)
        self.pin_button.setToolTip("Keep this place's goals in view")
        self.pin_button.setAccessibleName("Pin the goals at the cursor")
        bar = row(self.place, self.state, self.pin_button, stretch=0)
        bar.setContentsMargins(12, 4, 6, 0)
        self.setLayout(column(bar, self.view, stretch=1))
        self.setFocusProxy(self.view)
        self.pin_button.clicked.connect(self.toggle_pin)
        self.view.trace_chosen.connect(lambda trace: trace.toggle(self._draw_timer.start))
        self.view.left.connect(self._leave)
        for signal in (tabs.cursor_moved, service.progress_changed, service.messages_changed, service.state_changed):
            signal.connect(self._ask_soon)
        self.refresh()

    def toPlainText(self) -> str:
        return self.view.toPlainText()

    def enter(self) -> None:
        self.entered.emit()
        self.view.setFocus()
        self.view.choose_first()

    def toggle_pin(self) -> None:
        if pin := self._pin_at_cursor():
            self._unpin(pin)
        elif view := self._tabs.view:
            anchor = view.textCursor()
            anchor.clearSelection()
            anchor.setKeepPositionOnInsert(True)
            self._pins.append(_Pin(view, anchor, PlaceInfo(self._draw_timer.start)))
            self._ask()

    def refresh(self) -> None:
        for pin in [pin for pin in self._pins if pin.view not in self._tabs.views]:
            self._pins.remove(pin)
            pin.info.clear()
        if all(info.is_current for info in (self._here, *(pin.info for pin in self._pins))):
            self._patience.stop()
            self._is_overdue = False
        elif not self._is_overdue and not self._patience.isActive():
            self._patience.start()
        if self.isVisible():
            self._draw()
        view = self._tabs.view
        self.wants_attention = (self._here.is_in_proof or self._here.has_messages) and bool(view and view.isVisible())
        self.changed.emit()

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._draw()

    def _draw(self) -> None:
        here, is_open = self._paragraphs(self._here), self._here.name in self._service.files
        page: list[Paragraph] = [*here] or [Hint(self._why_empty())]
        for pin in self._pins:
            state = f"  {OUT_OF_DATE}" if self._is_stale(pin.info) else ""
            title = f"Pinned: {_place_name(pin.info)}{state}"
            page.append(Heading(title, "text", "Unpin", partial(self._unpin, pin), starts_place=True))
            page += self._paragraphs(pin.info) or [Hint("There is no goal here.")]
        self.place.setText(_place_name(self._here) if is_open else "")
        self.state.setText(OUT_OF_DATE if here and self._is_stale(self._here) else "")
        self.pin_button.setIcon(icon("pinned" if self._pin_at_cursor() else "pin"))
        self.pin_button.setChecked(self._pin_at_cursor() is not None)
        self.pin_button.setEnabled(is_open)
        self.view.show_paragraphs(page)

    def _paragraphs(self, info: PlaceInfo) -> list[Paragraph]:
        show_all = None if self._shows_all else self._show_all
        return list(paragraphs_of(info, is_faded=self._is_stale(info), show_all=show_all))

    def _is_stale(self, info: PlaceInfo) -> bool:
        return self._is_overdue and not info.is_current

    def _why_empty(self) -> str:
        service = self._service
        if service.problem or not service.is_wanted:
            return service.problem or "The language server is off in Settings."
        if self._here.name not in service.files:
            return "Goals show here once Lean has the file."
        if not self._is_stale(self._here):
            return "Put the cursor in a proof to see its goal."
        is_working = service.files[self._here.name].unfinished
        return "Lean is working…" if is_working else "Lean gave no answer here. Look for an error on the first line."

    def _ask_soon(self) -> None:
        if not self._ask_timer.isActive():
            self._ask_timer.start()

    def _ask(self) -> None:
        view, documents, before = self._tabs.view, self._service.documents, (self._here.name, self._here.at)
        place = (view.path, position_of(view.textCursor())) if view else ("", Position(0, 0))
        self._shows_all &= place == before
        self._here.update(documents, *place)
        for pin in self._pins:
            if pin.view in self._tabs.views:
                pin.info.update(documents, pin.view.path, position_of(pin.anchor))
        self._draw_timer.start()

    def _lose_patience(self) -> None:
        self._is_overdue = True
        self.refresh()

    def _show_all(self) -> None:
        self._shows_all = True
        self.refresh()

    def _pin_at_cursor(self) -> _Pin | None:
        view = self._tabs.view
        pins = (pin for pin in self._pins if pin.view is view)
        return next((pin for pin in pins if pin.anchor.position() == pin.view.textCursor().position()), None)

    def _unpin(self, pin: _Pin) -> None:
        self._pins.remove(pin)
        pin.info.clear()
        self.refresh()

    def _leave(self) -> None:
        if view := self._tabs.view:
            view.setFocus()


def _place_name(info: PlaceInfo) -> str:
    file = "/".join(PurePosixPath(info.name).parts[-2:])
    return f"{file}:{info.at.line + 1}:{info.at.character + 1}"
