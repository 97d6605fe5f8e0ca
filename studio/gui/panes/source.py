"""The source that is being translated, to read beside the Lean."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QFrame, QLineEdit, QScrollArea, QTabBar, QWidget

from studio.errors import InputError
from studio.gui.commands import CommandButton
from studio.gui.controller import Controller
from studio.gui.editor.code_view import CodeView, tinted
from studio.gui.jobs import Lane
from studio.gui.panes import link_text
from studio.gui.panes.inventory_tree import InventoryTree
from studio.gui.widgets import Holder, column, flow, panel, plain_label, plain_tooltip, row, splitter, styled, timer
from studio.sources.declarations import SourceItem
from studio.sources.inventory import Inventory
from studio.sources.stored_keys import keyed_as_stored
from studio.task.curation import source_folder
from studio.task.document import Document
from studio.task.links import Link, Links, read_links
from studio.translate.catalogue import Catalogue

MAX_SHOWN_BYTES = 2 * 2**20
_BUTTONS = {"survey": "Try", "choose_role": "Role…", "draft": "Draft…", "compare": "Compare"}
_VERDICTS = {"equivalent": "Equivalent", "weaker": "Weaker…", "acknowledge": "Mark as Reviewed"}


class SourcePane(QWidget):
    view_added = Signal(object)
    link_chosen = Signal(object)
    tried = Signal(object)  # a link, from the thread that tries items

    def __init__(self, controller: Controller) -> None:
        super().__init__()
        self._controller = controller
        self._folder: Path | None = None
        self._shown: Path | None = None
        self.catalogue: Catalogue | None = None
        self.links = Links()
        self._surveyed: dict[str, Link] = {}
        self.tried.connect(self._show_tried)
        self._current: SourceItem | None = None
        self.summary = plain_label(wrap=True)
        self.summary.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.summary.setMargin(8)
        self.summary.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.search = QLineEdit(placeholderText="Search by name, kind, state or file", clearButtonEnabled=True)
        self.search.setAccessibleName("Search the source's declarations")
        self.tree, self.viewer = InventoryTree(), Holder()
        self._title = QTabBar()
        self._title.setAccessibleName("The source's file")
        self._title.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._title.addTab("")
        self.view = panel(column(row(self._title, None), self.viewer, stretch=1))  # it stands beside the Lean
        details = QScrollArea(widgetResizable=True)
        details.setWidget(self.summary)
        details.setFrameShape(QFrame.Shape.NoFrame)
        details.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        verdicts = flow(*(CommandButton(command, title, hides=True) for command, title in _VERDICTS.items()), margin=4)
        parts = splitter(Qt.Orientation.Vertical, (self.tree, 76), (panel(column(details, verdicts, stretch=0)), 24))
        steps = [CommandButton(command, title) for command, title in _BUTTONS.items()]
        self._import = styled(CommandButton("import", "Import a Source…"), "primary")
        styled(steps[-2], "primary")
        self.setLayout(
            column(column(self._import, row(*steps, spacing=4), self.search, margin=8, spacing=6), parts, stretch=1)
        )
        self.setFocusProxy(self.tree)
        pause = timer(self, 150, self._list)
        self.search.textChanged.connect(lambda: pause.start())
        self.tree.chosen.connect(self._show_choice)
        controller.reported.connect(self.refresh)
        controller.closing.connect(self._forget)
        self._show_folder()

    @property
    def inventory(self) -> Inventory | None:
        return self.catalogue.inventory if self.catalogue else None

    @property
    def file(self) -> str:
        return self._shown.relative_to(self._folder).as_posix() if self._shown and self._folder else ""

    @property
    def selected_links(self) -> list[Link]:
        keys = {self.catalogue.keys[declaration] for declaration in self.tree.selected} if self.catalogue else set()
        return [link for link in self.links.items if link.key in keys]

    def view_of(self, file: str) -> CodeView | None:
        if self._folder and file != self.file:
            self.show_file(self._folder / file)
        return self.viewer.content if isinstance(self.viewer.content, CodeView) else None

    def show_survey(self, links: Sequence[Link]) -> None:
        self._surveyed |= {link.key: link for link in links}
        self._describe()

    def _show_tried(self, link: Link) -> None:
        self.show_survey([link])

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        if self.inventory is None and not self._controller.jobs.is_busy(Lane.SOURCE):
            self._folder = None
        self.refresh()

    def refresh(self) -> None:
        if not self.isVisible():
            return
        try:
            folder = source_folder(self._controller.task) if self._controller.task else None
            self.links = read_links(self._controller.task) if self._controller.task else Links()
        except InputError:
            folder, self.links = None, Links()
        if folder != self._folder:
            self._folder = folder
            self._show_folder()
        self._describe()

    def show_file(self, file: Path) -> None:
        self._shown = file
        self._title.setTabText(0, "/".join(Path(self.file).parts[-2:]).replace("&", "&&"))
        try:
            if not file.is_file() or file.stat().st_size > MAX_SHOWN_BYTES:
                self.viewer.hold(f"{file.name} is no file of the {MAX_SHOWN_BYTES >> 20} MB or less that can be shown.")
                return
            text = Document(file.read_bytes()).text
        except OSError as error:
            self.viewer.hold(f"{file}: {error.strerror}")
            return
        self.viewer.hold(f"{file.name} is not a text file." if "\0" in text else CodeView(file.name, text))
        if isinstance(self.viewer.content, CodeView):
            self.view_added.emit(self.viewer.content)

    def _forget(self) -> None:
        self._folder = None
        self._show_folder()

    def _show_folder(self) -> None:
        folder, self.catalogue, self._shown, self._current, self._surveyed = self._folder, None, None, None, {}
        self._title.setTabText(0, "Source")
        self._title.setToolTip(plain_tooltip(str(folder or "")))
        self._import.setVisible(folder is None)
        self._controller.jobs.cancel(Lane.SOURCE)
        self.tree.clear()
        self.summary.clear()
        for widget in (self.tree, self.search):
            widget.setVisible(folder is not None and folder.is_dir())
        if folder is None:
            self.viewer.hold("Import a source to draft a task from it, or choose this task's source in the Task menu.")
        elif not folder.is_dir():
            self.viewer.hold(f"{folder} is gone. Choose the source folder again.")
        else:
            self.viewer.hold("Reading the source…")
            say, read = self.viewer.hold, partial(Catalogue.read, folder)
            cancelled = partial(say, "Reading was cancelled. It starts again when you come back to this stage.")
            self._controller.jobs.start(Lane.SOURCE, "Reading the source", read, self._take, say, cancelled)

    def _take(self, catalogue: Catalogue) -> None:
        self.catalogue = keyed_as_stored(catalogue, self.links)
        inventory, self.tree.is_offered = catalogue.inventory, catalogue.is_offered
        self.viewer.hold("There is no Python, Dafny, Verus, Coq or Lean file in this folder.")
        self._list()
        if inventory.files:
            self._show_choice(inventory.declarations[0].file if inventory.declarations else inventory.files[0], None)

    def _list(self) -> None:
        if self.inventory:
            self.tree.show_inventory(self.inventory, self.search.text())

    def _show_choice(self, file: str, declaration: SourceItem | None) -> None:
        if self._folder is None or self.inventory is None:
            return
        if self._shown != self._folder / file:
            self.show_file(self._folder / file)
        self._current = declaration
        self._describe()
        if declaration and isinstance(view := self.viewer.content, CodeView):
            whole = view.cursor_at((declaration.first_line - 1, 0), (declaration.last_line, 0))
            view.set_layer("declaration", [(whole, tinted("accent", 0.08, to_the_edge=True))])
            view.go_to_line(declaration.line)
            view.scroll_to_line(declaration.first_line - 1)
        if declaration and (link := self._link_of(declaration)):
            self.link_chosen.emit(link)

    def _link_of(self, item: SourceItem) -> Link | None:
        key = self.catalogue.keys[item] if self.catalogue else ""
        return next((link for link in self.links.items if link.key == key), None)

    def _describe(self) -> None:
        task, catalogue, item = self._controller.task, self.catalogue, self._current
        if task is None or catalogue is None:
            return
        states = {key: link_text.prospect_of(link) for key, link in self._surveyed.items()}
        states |= {link.key: link_text.state_of(link, task) for link in self.links.items}
        items = catalogue.by_key
        self.tree.show_states({items[key]: state for key, state in states.items() if key in items})
        if item:
            link = self._link_of(item) or self._surveyed.get(catalogue.keys[item])
            needed = [declaration.name for declaration in catalogue.inventory.closure(item)]
            self.summary.setText(link_text.details(needed, link, task))
        else:
            files = len(catalogue.inventory.files)
            self.summary.setText(link_text.totals(len(catalogue.keys), files, self.links, task))
