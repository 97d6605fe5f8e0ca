"""The source that is being translated, to read beside the Lean."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QLineEdit, QPushButton, QWidget

from studio.checks.findings import counted, listed
from studio.errors import InputError
from studio.gui.controller import Controller
from studio.gui.editor.code_view import CodeView, tinted
from studio.gui.panes.inventory_tree import InventoryTree
from studio.gui.runner import Runner
from studio.gui.widgets import Holder, column, panel, plain_label, plain_tooltip, row, splitter
from studio.sources.declarations import Declaration
from studio.sources.inventory import Inventory, take_inventory
from studio.task.curation import source_folder
from studio.task.document import Document

MAX_SHOWN_BYTES = 2 * 2**20


class SourcePane(QWidget):
    def __init__(self, controller: Controller) -> None:
        super().__init__()
        self._controller = controller
        self._folder: Path | None = None
        self._shown: Path | None = None
        self.inventory: Inventory | None = None
        self.runner = Runner(self)
        self._title, self.summary = plain_label(), plain_label(wrap=True)
        self.summary.setMargin(4)
        self.search = QLineEdit(placeholderText="Search by name, kind or file", clearButtonEnabled=True)
        self.search.setAccessibleName("Search the source's declarations")
        self.choose_button = QPushButton("Choose…")
        self.tree, self.viewer = InventoryTree(), Holder()
        below = column(self.summary, self.viewer)
        below.setStretch(1, 1)
        parts = splitter(Qt.Orientation.Vertical, (self.tree, 35), (panel(below), 65))
        layout = column(row(self._title, self.search, self.choose_button, margin=3), parts)
        layout.setStretch(1, 1)
        self.setLayout(layout)
        timer = QTimer(self, singleShot=True, interval=150)
        timer.timeout.connect(self._list)
        self.search.textChanged.connect(lambda: timer.start())
        self.tree.chosen.connect(self._show_choice)
        self.runner.failed.connect(lambda error: self.viewer.hold(str(error)))
        controller.reported.connect(self.refresh)
        controller.closing.connect(self._forget)
        self._show_folder()

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        if self.inventory is None and not self.runner.busy:
            self._folder = None
        self.refresh()

    def refresh(self) -> None:
        if not self.isVisible():
            return
        try:
            folder = source_folder(self._controller.task) if self._controller.task else None
        except InputError:
            folder = None
        if folder != self._folder:
            self._folder = folder
            self._show_folder()

    def cancel(self) -> None:
        if self.runner.busy:
            self.runner.cancel()
            self.viewer.hold("Reading the source was cancelled. It starts again when you come back to this stage.")

    def show_file(self, file: Path) -> None:
        self._shown = file
        try:
            if not file.is_file() or file.stat().st_size > MAX_SHOWN_BYTES:
                self.viewer.hold(f"{file.name} is no file of the {MAX_SHOWN_BYTES >> 20} MB or less that can be shown.")
                return
            text = Document(file.read_bytes()).text
        except OSError as error:
            self.viewer.hold(f"{file}: {error.strerror}")
            return
        self.viewer.hold(f"{file.name} is not a text file." if "\0" in text else CodeView(file.name, text))

    def _forget(self) -> None:
        self.runner.shut_down()
        self._folder = None
        self._show_folder()

    def _show_folder(self) -> None:
        folder, self.inventory, self._shown = self._folder, None, None
        self._title.setText(f" Source: {folder.name}" if folder else " Source")
        self._title.setToolTip(plain_tooltip(str(folder or "")))
        self.runner.cancel()
        self.tree.clear()
        self.summary.clear()
        for widget in (self.tree, self.search):
            widget.setVisible(folder is not None and folder.is_dir())
        if folder is None:
            self.viewer.hold("Choose the folder that this task is translated from. It shows here, beside the Lean.")
        elif not folder.is_dir():
            self.viewer.hold(f"{folder} is gone. Choose the source folder again.")
        else:
            self.viewer.hold("Reading the source…")
            self.runner.start("Reading the source", partial(take_inventory, folder), self._take)

    def _take(self, inventory: Inventory) -> None:
        self.inventory = inventory
        self.viewer.hold("There is no Python, Dafny, Verus, Coq or Lean file in this folder.")
        self._list()
        if inventory.files:
            self._show_choice(inventory.declarations[0].file if inventory.declarations else inventory.files[0], None)

    def _list(self) -> None:
        if self.inventory:
            self.tree.show_inventory(self.inventory, self.search.text())

    def _show_choice(self, file: str, declaration: Declaration | None) -> None:
        if self._folder is None or self.inventory is None:
            return
        if self._shown != self._folder / file:
            self.show_file(self._folder / file)
        needed = [each.name for each in self.inventory.closure(declaration)] if declaration else []
        files = counted(len(self.inventory.files), "file")
        totals = f"{counted(len(self.inventory.declarations), 'declaration')} in {files}"
        rests_on = (
            f"It rests on {listed(needed).replace('`', '')}." if needed else "It rests on nothing else in the source."
        )
        self.summary.setText(rests_on if declaration else totals)
        if declaration and isinstance(view := self.viewer.content, CodeView):
            whole = view.cursor_at((declaration.first_line - 1, 0), (declaration.last_line - 1, MAX_SHOWN_BYTES))
            view.set_layer("declaration", [(whole, tinted("accent", 0.12))])
            view.go_to_line(declaration.line)
