"""The form of Mark the File: a role for each declaration, as proposed, which the curator can change."""

from collections.abc import Sequence

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QIcon, QKeyEvent, QWheelEvent
from PySide6.QtWidgets import QComboBox, QDialog, QDialogButtonBox, QTreeWidget, QTreeWidgetItem, QWidget

from studio.authoring.marking import MarkAs, Marking, MarkingRefusedError, tally
from studio.authoring.proposal import Proposal
from studio.checks.findings import listed
from studio.gui.controller import Controller
from studio.gui.dialogs import Form
from studio.gui.jobs import Lane
from studio.gui.performer import Performer
from studio.gui.theme import FAILED, current_theme
from studio.gui.widgets import plain_tooltip
from studio.operations.author.editing import MARK_MANY
from studio.task.edit import Edit

_NAME, _ROLE, _REASON = range(3)
_TITLES = {MarkAs.API: "API", MarkAs.SPEC: "Spec", MarkAs.HELPER: "Helper", None: "Leave"}
_KEYS = {title[0]: role for role, title in _TITLES.items()}
_NOTE = (
    "Solvers write the APIs and prove the specs. Helpers are hidden with the APIs' code, and what you leave stays as "
    "it is, for solvers to read. Press A, S, H or L to change the selected rows."
)
_WIDEST_NAME = 300


class RoleChoice(QComboBox):
    def __init__(self, proposal: Proposal) -> None:
        super().__init__()
        self._roles = [*proposal.choices, None]
        self.addItems([_TITLES[role] for role in self._roles])
        self.choose(proposal.role)
        self.setAccessibleName(f"The role of {proposal.name}")
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)  # the list takes the keys, so that Tab need not pass every row

    @property
    def role(self) -> MarkAs | None:
        return self._roles[self.currentIndex()]

    def choose(self, role: MarkAs | None) -> None:
        """A role that the declaration cannot have is ignored."""
        if role in self._roles:
            self.setCurrentIndex(self._roles.index(role))

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # or scrolling the list would change roles


class RoleList(QTreeWidget):
    changed = Signal()

    def __init__(self, proposals: Sequence[Proposal]) -> None:
        super().__init__()
        self.setRootIsDecorated(False)
        self.setAllColumnsShowFocus(True)
        self.setAccessibleName("Declarations and their roles")
        self.setHeaderLabels(["Declaration", "Role", "Why"])
        self.setSelectionMode(QTreeWidget.SelectionMode.ExtendedSelection)
        self.setMinimumSize(760, 340)
        self._proposals = proposals
        self._rows = [QTreeWidgetItem(self, [f"{proposal.keyword} {proposal.name}"]) for proposal in proposals]
        self.choices = [RoleChoice(proposal) for proposal in proposals]
        for index, (row, choice) in enumerate(zip(self._rows, self.choices, strict=True)):
            row.setToolTip(_NAME, plain_tooltip(f"{proposals[index].name}, line {proposals[index].line}"))
            self.setItemWidget(row, _ROLE, choice)
            choice.currentIndexChanged.connect(lambda _, index=index: self._explain(index))
            self._explain(index)
        self.setColumnWidth(_NAME, min(self.sizeHintForColumn(_NAME) + 32, _WIDEST_NAME))
        self.setColumnWidth(_ROLE, max(choice.sizeHint().width() for choice in self.choices) + 8)
        self.setCurrentItem(self._rows[0])

    @property
    def markings(self) -> list[Marking]:
        pairs = zip(self._proposals, self.choices, strict=True)
        return [proposal.marking(choice.role) for proposal, choice in pairs if choice.role]

    def show_refusals(self, refused: MarkingRefusedError) -> None:
        """Select the refused rows, so that one key can leave them all."""
        causes = {marking.name: error.cause for marking, error in refused.refusals.items()}
        self.clearSelection()
        for index, proposal in reversed(list(enumerate(self._proposals))):
            self._explain(index, causes.get(proposal.name, ""))
            if proposal.name in causes:
                self.setCurrentItem(self._rows[index], _NAME, self.selectionModel().SelectionFlag.NoUpdate)
                self._rows[index].setSelected(True)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.text().upper() not in _KEYS or event.modifiers() & ~Qt.KeyboardModifier.ShiftModifier:
            super().keyPressEvent(event)
            return
        for row in self.selectedItems():
            self.choices[self._rows.index(row)].choose(_KEYS[event.text().upper()])

    def _explain(self, index: int, refusal: str = "") -> None:
        row, proposal, role = self._rows[index], self._proposals[index], self.choices[index].role
        text = refusal or (proposal.reason if role is proposal.role else "your choice")
        row.setText(_REASON, " ".join(text.replace("`", "").split()))
        row.setToolTip(_REASON, plain_tooltip(text))
        row.setForeground(_REASON, current_theme().colour("bad" if refusal else "muted"))
        row.setIcon(_REASON, FAILED.icon() if refusal else QIcon())
        row.setData(_NAME, Qt.ItemDataRole.AccessibleTextRole, f"{proposal.name}: {_TITLES[role]}, {text}")
        self.changed.emit()


class MarkingForm(Form):
    """It stays open while the marks are built, so that a refusal loses none of the curator's choices."""

    def __init__(self, parent: QWidget, controller: Controller, do: Performer, proposals: Sequence[Proposal]) -> None:
        self.roles = RoleList(proposals)
        super().__init__(parent, f"Mark {proposals[0].file}", _NOTE, {"": self.roles}, self._start)
        self._controller, self._do = controller, do
        self._is_marking = False
        self.mark_button = self.buttons.button(QDialogButtonBox.StandardButton.Ok)
        self.roles.changed.connect(self._refresh)
        controller.failed.connect(self._show_failure)
        self._refresh()
        self.roles.setFocus()

    def accept(self) -> None:
        self.submit()

    def reject(self) -> None:
        if self._is_marking:
            self._controller.cancel()
        super().reject()

    def _start(self) -> None:
        self.problem.hide()
        self._do.run(MARK_MANY, self._finish, self.roles.markings)
        self._is_marking = self._controller.jobs.is_busy(Lane.OPERATION)
        self._refresh()

    def _finish(self, edit: Edit) -> None:
        self._controller.apply(edit)
        self.done(QDialog.DialogCode.Accepted)

    def _show_failure(self, error: Exception) -> None:
        if not self._is_marking or self._controller.jobs.is_busy(Lane.OPERATION):
            return
        self._is_marking = False
        if isinstance(error, MarkingRefusedError):
            names = listed([marking.name for marking in error.refusals]).replace("`", "")
            self.show_problem(f"Nothing was marked. Give another role to {names}, or press L to leave that as it is.")
            self.roles.show_refusals(error)
        else:
            self.show_problem(error)
        self._refresh()
        self.roles.setFocus()

    def _refresh(self) -> None:
        wanted = tally([marking.role for marking in self.roles.markings])
        self.mark_button.setText("Marking…" if self._is_marking else f"Mark {wanted}".strip())
        self.mark_button.setEnabled(bool(wanted) and not self._is_marking)
        self.roles.setEnabled(not self._is_marking)
