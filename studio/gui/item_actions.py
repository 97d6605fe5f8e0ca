"""The commands that act on the API, spec or module that the curator is at."""

from dataclasses import dataclass
from functools import partial

from PySide6.QtGui import QTextCursor

from studio.authoring.workbench import name_at
from studio.gui import dialogs
from studio.gui.commands import MenuCommand
from studio.gui.controller import Controller
from studio.gui.editor.tabs import EditorTabs
from studio.gui.navigation import Navigator
from studio.gui.panes.outline import OutlineTree
from studio.gui.panes.playground import Playground
from studio.gui.panes.suggestions import Suggestions
from studio.gui.performer import Performer
from studio.gui.picker import Choice, Picker
from studio.gui.selection import Selection
from studio.gui.theme import Mark
from studio.operations.author.editing import CALL, RENAME, SUGGEST
from studio.operations.author.reviews import REVIEW, Review


@dataclass
class ItemActions:
    controller: Controller
    do: Performer
    navigator: Navigator
    tabs: EditorTabs
    selection: Selection
    outline: OutlineTree
    picker: Picker
    playground: Playground
    suggestions: Suggestions

    def commands(self) -> list[MenuCommand]:
        task, selection = partial(self.do.command, menu="&Task"), self.selection
        go = partial(MenuCommand, menu="&Go", enabled=lambda: self.controller.task, starts_group=True)
        review = partial(task, on=lambda: selection.item, checked=lambda: selection.review is Review.CURRENT)
        return [
            go("quick_open", "&Quick Open…", self._quick_open, "Ctrl+P"),
            task(RENAME, self._rename, "F2", menu="&Edit", key="n", asks=True),
            task(CALL, self._call, asks=True, starts_group=True),
            task(SUGGEST, self._suggest),
            review(REVIEW, shortcut="Ctrl+R", key="v"),
        ]

    def _quick_open(self) -> None:
        files = [
            Choice(path.removeprefix("../"), "", partial(self.navigator.go_to, path, None), Mark("▤", "muted"))
            for path in self.controller.open_task.task.documents
        ]
        nodes = [node for module in self.outline.nodes for node in module.children if node.kind != "file"]
        show = partial(self.navigator.show_node, focus=True)
        items = [Choice(node.title, node.file or "", partial(show, node), node.mark) for node in nodes]
        self.picker.ask("A file, an API or a spec", [*files, *items])

    def _subject(self) -> tuple[str, str | None]:
        """Name the API, spec or module that is chosen in the outline or is at the cursor, and an API's file."""
        manifest, editor, node = self.controller.open_task.task.manifest, self.tabs.editor, self.outline.current_node
        names = {api.name for _, api in manifest.apis} | {spec.name for _, spec in manifest.specs}
        names |= {module.name for module in manifest.modules}
        if self.outline.hasFocus() and node and node.title in names:
            return node.title, node.file if node.kind == "api" else None
        if editor is None:
            return "", None
        word = editor.textCursor()
        word.select(QTextCursor.SelectionType.WordUnderCursor)
        around = (name_at(editor.exact_text(), editor.line) or ("", 0))[0].rpartition(".")[2]
        modules = [module.name for module in manifest.modules if editor.path in (module.impl, module.spec)]
        name = next((name for name in (word.selectedText(), around, *modules) if name in names), "")
        is_here = any(api.name == name and module.impl == editor.path for module, api in manifest.apis)
        return name, editor.path if is_here else None

    def _rename(self) -> None:
        name, file = self._subject()

        def submit(old: str, new: str) -> None:
            self.do.change(RENAME, name=old, new=new, file=file if old == name else None)

        dialogs.ask_rename(self.tabs.window(), name, submit)

    def _call(self) -> None:
        self.playground.apis.choose(self._subject()[0])
        self.navigator.show_result(self.playground)
        self.playground.focus_arguments()

    def _suggest(self) -> None:
        self.suggestions.apis.choose(self.selection.name or "")
        self.navigator.show_result(self.suggestions)
        self.suggestions.suggest()
