"""The copy that a solver gets, in either mode."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QComboBox, QSplitter, QWidget

from studio.gui.controller import Controller
from studio.gui.editor.code_view import CodeView
from studio.gui.widgets import Holder, Row, Table, column, panel
from studio.task.document import Document
from studio.task.manifest import Mode
from studio.task.render import solver_files


class SolverView(QWidget):
    def __init__(self, controller: Controller) -> None:
        super().__init__()
        self._controller = controller
        self._files: dict[str, Document] = {}
        self._shown: tuple[str, Document] | None = None
        self.modes = QComboBox()
        self.modes.setAccessibleName("Mode")
        self.modes.addItems([Mode.CODEPROOF, Mode.PROOF])
        self.files = Table("The solver's files", ["File"])
        self.files.setHeaderHidden(True)
        self.viewer = Holder()
        splitter = QSplitter(Qt.Orientation.Horizontal)
        splitter.addWidget(panel(column(self.modes, self.files, margin=2, spacing=2)))
        splitter.addWidget(self.viewer)
        splitter.setSizes([240, 760])
        self.setLayout(column(splitter))
        self.modes.currentIndexChanged.connect(self.refresh)
        self.files.picked.connect(self._show)
        controller.reported.connect(self.refresh)

    @property
    def mode(self) -> Mode:
        return Mode(self.modes.currentText())

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self.refresh()

    def refresh(self) -> None:
        task = self._controller.task
        if not self.isVisible():
            return
        self._files = solver_files(task, self.mode) if task and not task.manifest_violations else {}
        self.files.set_rows([Row((path,), value=path) for path in self._files])
        if not task or not self._files:
            self._shown = None
            self.viewer.hold("The solver's copy needs a task with a valid manifest.")
            return
        wanted = [self._shown[0] if self._shown else None, *task.manifest.impl_files, *self._files]
        path = next(path for path in wanted if isinstance(path, str) and path in self._files)
        self.files.select(path)
        self._show(path)

    def _show(self, path: str) -> None:
        document = self._files[path]
        if self._shown != (path, document):
            self._shown = (path, document)
            self.viewer.hold(CodeView(path, document.text) if document.is_text else "This is not a text file.")
