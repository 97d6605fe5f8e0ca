"""The task's modules, with their APIs and specs, and its other files."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from PySide6.QtCore import QPoint, Qt, Signal
from PySide6.QtGui import QContextMenuEvent
from PySide6.QtWidgets import QFrame, QHeaderView, QTreeWidget, QTreeWidgetItem

from studio.checks.report import Report
from studio.checks.verdicts import Verdict
from studio.gui.controller import Controller
from studio.gui.theme import PENDING, Mark, current_theme, review_mark, verdict_mark
from studio.gui.widgets import plain_tooltip
from studio.operations.author.reviews import review_of, reviews
from studio.task.manifest import Module
from studio.task.model import CURATION, Task
from studio.task.tokens import code_tokens

_FILES = "Files"
_NODE = Qt.ItemDataRole.UserRole


@dataclass(frozen=True)
class OutlineNode:
    title: str
    note: str = ""
    mark: Mark | None = None
    file: str | None = None
    kind: str = "file"  # or `api` or `spec`
    children: tuple["OutlineNode", ...] = field(default=(), repr=False)

    def line_in(self, task: Task) -> int | None:
        if self.kind == "file" or self.file is None or self.file not in task.documents:
            return None
        if self.kind == "api" and (slot := task.markup(self.file).find("code", self.title)):
            return slot.start_line - 1
        return next((token.line for token in code_tokens(task.text(self.file)) if token.text == self.title), None)


class OutlineTree(QTreeWidget):
    chosen = Signal(object, bool)  # the node, and whether the editor should take the focus
    menu_wanted = Signal(QPoint)

    def __init__(self, controller: Controller) -> None:
        super().__init__(columnCount=2)
        self.setHeaderHidden(True)
        self.setIndentation(12)
        self.header().setMinimumSectionSize(0)
        self.setUniformRowHeights(True)
        self.setAccessibleName("Outline")
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.header().setStretchLastSection(False)
        self.header().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self.header().setSectionResizeMode(1, QHeaderView.ResizeMode.ResizeToContents)
        self._controller = controller
        self.nodes: list[OutlineNode] = []
        controller.reported.connect(self.refresh)
        self.itemClicked.connect(lambda item: self.chosen.emit(item.data(0, _NODE), False))
        self.itemActivated.connect(lambda item: self.chosen.emit(item.data(0, _NODE), True))

    @property
    def current_node(self) -> OutlineNode | None:
        return item.data(0, _NODE) if (item := self.currentItem()) else None

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        if node := self.current_node:
            self.chosen.emit(node, False)
            self.menu_wanted.emit(event.globalPos())

    def show_name(self, name: str | None) -> None:
        """Follow the cursor."""
        if name and not self.hasFocus():
            for item in self.findItems(name, Qt.MatchFlag.MatchExactly | Qt.MatchFlag.MatchRecursive)[-1:]:
                self.setCurrentItem(item)

    def refresh(self, *, force: bool = False) -> None:
        task = self._controller.task
        nodes = self._nodes(task) if task else []
        if nodes != self.nodes or force:
            self._fill(self.invisibleRootItem(), nodes)
            self.nodes = nodes

    def _nodes(self, task: Task) -> list[OutlineNode]:
        modules = [] if task.manifest_violations else task.manifest.modules
        shown = {file for module in modules for file in (module.impl, module.spec)}
        paths = [*task.files, *sorted(path for path in task.documents if path.startswith(CURATION))]
        others = [OutlineNode(path.removeprefix("../"), file=path) for path in paths if path not in shown]
        marks = reviews(task)
        items = self._controller.items
        reviewed = {(item.kind, item.name): review_mark(review_of(marks, item)).shape for item in items}
        nodes = [self._module(module, self._controller.report, reviewed) for module in modules]
        return [*nodes, OutlineNode(_FILES, children=tuple(others))]

    def _module(self, module: Module, report: Report | None, reviewed: Mapping[tuple[str, str], str]) -> OutlineNode:
        results = {spec.name: spec for spec in report.specs} if report else {}
        children = [OutlineNode("Code", mark=Mark("▤", "muted"), file=module.impl)] if module.impl else []
        children += [OutlineNode(api.name, "", Mark("ƒ", "keyword"), module.impl, "api") for api in module.apis]
        children += [OutlineNode("Specs", mark=Mark("▤", "muted"), file=module.spec)] if module.spec else []
        for spec in module.specs:
            result = results.get(spec.name)
            stale = self._controller.is_outdated(result)
            mark = verdict_mark(result.verdict, stale=stale) if result else PENDING
            is_usual = result is None or result.verdict in (Verdict.PROVED, Verdict.TESTED)
            note = "stale" if stale else "" if is_usual or result is None else result.verdict.value
            children.append(OutlineNode(spec.name, note, mark, module.spec, "spec"))
        children = [
            replace(child, note=f"{child.note} {reviewed.get((child.kind, child.title), '')}".strip())
            for child in children
        ]
        return OutlineNode(module.name, file=module.impl or module.spec, children=tuple(children))

    def _fill(self, parent: QTreeWidgetItem, nodes: list[OutlineNode]) -> None:
        """Items are reused, so that the selection and the scroll position stay."""
        while parent.childCount() > len(nodes):
            parent.takeChild(parent.childCount() - 1)
        for index, node in enumerate(nodes):
            item = parent.child(index) if index < parent.childCount() else QTreeWidgetItem(parent)
            assert item is not None
            is_new = item.text(0) != node.title
            item.setText(0, node.title)
            item.setText(1, node.note)
            item.setToolTip(0, plain_tooltip(node.file if node.kind == "file" and node.file else node.title))
            item.setForeground(1, current_theme().colour("muted"))
            item.setData(0, Qt.ItemDataRole.DecorationRole, node.mark.icon() if node.mark else None)
            item.setData(0, _NODE, node)
            self._fill(item, list(node.children))
            if is_new and node.children:
                item.setExpanded(node.title != _FILES or len(nodes) == 1)
