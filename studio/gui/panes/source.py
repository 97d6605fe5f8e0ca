"""The source that is being translated, to read beside the Lean."""

from pathlib import Path

from PySide6.QtCore import QModelIndex, Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QFileSystemModel, QFrame, QPushButton, QSplitter, QTreeView, QWidget

from studio.errors import InputError
from studio.gui.controller import Controller
from studio.gui.editor.code_view import CodeView
from studio.gui.widgets import Holder, column, plain_label, plain_tooltip, row
from studio.task.curation import source_folder
from studio.task.document import Document

MAX_SHOWN_BYTES = 2 * 2**20
_LANGUAGES = (".py", ".dfy", ".rs", ".v", ".lean")


class SourcePane(QWidget):
    def __init__(self, controller: Controller) -> None:
        super().__init__()
        self._controller = controller
        self._folder: Path | None = None
        self._title = plain_label()
        self.choose_button = QPushButton("Choose…")
        self._model = QFileSystemModel(self)
        self._tree = QTreeView(headerHidden=True)
        self._tree.setAccessibleName("Source files")
        self._tree.setFrameShape(QFrame.Shape.NoFrame)
        self._tree.setModel(self._model)
        for index in range(1, self._model.columnCount()):
            self._tree.hideColumn(index)
        self.viewer = Holder()
        splitter = QSplitter(Qt.Orientation.Vertical)
        splitter.addWidget(self._tree)
        splitter.addWidget(self.viewer)
        splitter.setStretchFactor(1, 1)
        splitter.setSizes([90, 500])
        layout = column(row(self._title, None, self.choose_button, margin=3), splitter)
        layout.setStretch(1, 1)
        self.setLayout(layout)
        self._tree.selectionModel().currentChanged.connect(self._pick)
        controller.reported.connect(self.refresh)
        self._show_folder()

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self.refresh()

    def refresh(self) -> None:
        try:
            folder = source_folder(self._controller.task) if self._controller.task else None
        except InputError:
            folder = None
        if folder != self._folder and self.isVisible():
            self._folder = folder
            self._show_folder()

    def show_file(self, file: Path) -> None:
        try:
            if file.stat().st_size > MAX_SHOWN_BYTES:
                self.viewer.hold(f"{file.name} is larger than the {MAX_SHOWN_BYTES >> 20} MB that can be shown.")
                return
            text = Document(file.read_bytes()).text
        except OSError as error:
            self.viewer.hold(f"{file}: {error.strerror}")
            return
        self.viewer.hold(f"{file.name} is not a text file." if "\0" in text else CodeView(file.name, text))

    def _show_folder(self) -> None:
        folder = self._folder
        self._title.setText(f" Source: {folder.name}" if folder else " Source")
        self._title.setToolTip(plain_tooltip(str(folder or "")))
        self._tree.setVisible(folder is not None and folder.is_dir())
        if folder is None:
            self.viewer.hold(
                "Choose the folder that this task is translated from. Its files show here, beside the Lean."
            )
        elif not folder.is_dir():
            self.viewer.hold(f"{folder} is gone. Choose the source folder again.")
        else:
            self._tree.setRootIndex(self._model.setRootPath(str(folder)))
            self.viewer.hold("Choose a file above.")
            if first := next((file for file in sorted(folder.glob("*.*")) if file.suffix in _LANGUAGES), None):
                self._tree.setCurrentIndex(self._model.index(str(first)))

    def _pick(self, index: QModelIndex) -> None:
        file = Path(self._model.filePath(index))
        if file.is_file():
            self.show_file(file)
