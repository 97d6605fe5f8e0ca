"""What the curator can do in the editor."""

from collections.abc import Callable
from functools import partial

from PySide6.QtGui import QTextCursor

from studio.authoring.rename import rename
from studio.authoring.workbench import name_at
from studio.checks.items import Item
from studio.errors import InputError
from studio.gui import dialogs
from studio.gui.actions import TaskActions
from studio.gui.commands import Command
from studio.gui.controller import Controller
from studio.gui.editor.code_view import CodeView
from studio.gui.editor.text_editor import TextEditor
from studio.gui.layout import Panes
from studio.gui.picker import Choice, Picker
from studio.gui.theme import Mark
from studio.operations.author.reviews import toggle_review


class EditorActions:
    def __init__(self, controller: Controller, panes: Panes, on_task: TaskActions, picker: Picker) -> None:
        self._controller = controller
        self._panes = panes
        self._on_task = on_task
        self._picker = picker

    def commands(self) -> list[Command]:
        panes, lean, find = self._panes, self._panes.assistance, self._panes.find_bar
        reading = partial(Command, enabled=lambda: panes.tabs.view is not None and panes.tabs.isVisible())
        look, fold, go = (partial(reading, menu=menu) for menu in ("&Edit", "&View", "&Go"))
        edit = partial(Command, menu="&Edit", enabled=lambda: panes.tabs.editor is not None and panes.tabs.isVisible())
        is_open = partial(Command, enabled=lambda: self._controller.task is not None)
        ask = partial(Command, menu="&Go", enabled=lean.is_available)
        task = partial(Command, menu="&Task", enabled=self._on_task.can_change)
        return [
            look("find", "&Find…", find.begin, "Ctrl+F", starts_group=True),
            edit("replace", "&Replace…", partial(find.begin, replacing=True), "Ctrl+H"),
            look("find_next", "Find Next", find.step, "F3"),
            look("find_previous", "Find Previous", partial(find.step, -1), "Shift+F3"),
            is_open("find_in_task", "Find or Replace in the &Task…", self._find_in_task, "Ctrl+Shift+F", menu="&Edit"),
            edit(
                "toggle_comment",
                "Toggle &Comment",
                self._editing(TextEditor.toggle_comment),
                "Ctrl+/",
                starts_group=True,
            ),
            edit("indent", "Indent", self._editing(partial(TextEditor.shift_lines, outwards=False)), "Ctrl+]"),
            edit("unindent", "Unindent", self._editing(partial(TextEditor.shift_lines, outwards=True)), "Ctrl+["),
            edit("complete", "Complete", lean.complete, "Ctrl+Space", enabled=lean.is_available),
            edit("rename", "Re&name an API, Spec or Module…", self._rename, "F2", enabled=self._on_task.can_change),
            is_open("quick_open", "&Quick Open…", self._quick_open, "Ctrl+P", menu="&Go"),
            go("go_to_line", "Go to &Line…", self._go_to_line, "Ctrl+G"),
            edit(
                "go_to_bracket",
                "Go to Matching &Bracket",
                self._editing(TextEditor.go_to_bracket),
                "Ctrl+M",
                menu="&Go",
            ),
            ask("definition", "Go to &Definition", lean.go_to_definition, "F12", starts_group=True),
            ask("references", "Find &References", lean.find_references, "Shift+F12"),
            ask("back", "Go Back", lean.go_back, "Alt+Left", enabled=lean.can_go_back),
            edit("hover", "Explain What Is at the Cursor", lean.hover, "F1", menu="&Go"),
            is_open("restart_server", "Restart Lean Server", panes.language.restart, menu="&Go", starts_group=True),
            task("playground", "Call an API…", self._call, starts_group=True),
            task("suggest", "Suggest Specs", self._suggest),
            task(
                "review",
                "Mark as Re&viewed",
                self._review,
                "Ctrl+R",
                enabled=self._can_review,
                checked=panes.inspector.is_reviewed,
            ),
            fold(
                "fold",
                "Fold",
                self._viewing(lambda view: view.folding.fold_around(view.textCursor().block())),
                "Ctrl+Alt+[",
                starts_group=True,
            ),
            fold(
                "unfold",
                "Unfold",
                self._viewing(lambda view: view.folding.unfold(view.textCursor().block())),
                "Ctrl+Alt+]",
            ),
            fold("unfold_all", "Unfold All", self._viewing(lambda view: view.folding.unfold_all())),
        ]

    def _editing(self, act: Callable[[TextEditor], object]) -> Callable[[], object]:
        return lambda: (editor := self._panes.tabs.editor) and act(editor)

    def _viewing(self, act: Callable[[CodeView], object]) -> Callable[[], object]:
        return lambda: (view := self._panes.tabs.view) and act(view)

    def _find_in_task(self) -> None:
        view = self._panes.tabs.view
        self._panes.show_result(self._panes.search)
        self._panes.search.fields.begin(view.textCursor().selectedText() if view else "")

    def _quick_open(self) -> None:
        task, panes = self._controller.task, self._panes
        if task is None:
            return
        files = [
            Choice(path.removeprefix("../"), "", partial(panes.go_to, path, None), Mark("▤", "muted"))
            for path in task.documents
        ]
        entries = [each for module in panes.outline.entries for each in module.children if each.kind != "file"]
        items = [
            Choice(each.title, each.file or "", partial(panes.show_entry, each, True), each.mark) for each in entries
        ]
        self._picker.ask("A file, an API or a spec", [*files, *items])

    def _go_to_line(self) -> None:
        def go(typed: str) -> None:
            if not typed.isdecimal() or len(typed) > 9:
                raise InputError("give the number of a line")
            if view := self._panes.tabs.view:
                view.go_to_line(int(typed))

        dialogs.ask_text(self._panes, "Go to Line", "In the current file.", "Line", go)

    def _subject(self) -> tuple[str, str | None]:
        """The API, spec or module that is chosen in the outline, or is at the cursor; and its file."""
        task, editor, entry = self._controller.task, self._panes.tabs.editor, self._panes.outline.current_entry
        if task is None:
            return "", None
        files = {api.name: module.impl for module, api in task.manifest.apis}
        files |= {module.name: None for module in task.manifest.modules}
        files |= {spec.name: None for _, spec in task.manifest.specs}
        if self._panes.outline.hasFocus() and entry and entry.title in files:
            return entry.title, entry.file if entry.kind == "api" else None
        if editor is None:
            return "", None
        word = editor.textCursor()
        word.select(QTextCursor.SelectionType.WordUnderCursor)
        around = (name_at(task.text(editor.path), editor.line) or ("", 0))[0].rpartition(".")[2]
        modules = [module.name for module in task.manifest.modules if editor.path in (module.impl, module.spec)]
        name = next((name for name in (word.selectedText(), around, *modules) if name in files), "")
        is_here = any(api.name == name and module.impl == editor.path for module, api in task.manifest.apis)
        return name, editor.path if is_here else None

    def _rename(self) -> None:
        name, file = self._subject()

        def submit(old: str, new: str) -> None:
            self._on_task.with_lean(
                f"Renaming {old}", partial(rename, name=old, new=new, file=file if old == name else None)
            )

        dialogs.ask_rename(self._panes, name, submit)

    def _call(self) -> None:
        playground = self._panes.playground
        playground.apis.choose(self._subject()[0])
        self._panes.show_result(playground)
        next(iter(playground.arguments), playground.call_button).setFocus()

    def _suggest(self) -> None:
        suggestions = self._panes.suggestions
        suggestions.apis.choose(next((item.name for item in [self._item()] if item), ""))
        self._panes.show_result(suggestions)
        suggestions.suggest()

    def _item(self) -> Item | None:
        return None if self._controller.is_stale else self._panes.inspector.item

    def _can_review(self) -> bool:
        report = self._controller.report
        return self._on_task.can_change() and report is not None and self._item() in report.items

    def _review(self) -> None:
        if item := self._item():
            self._controller.change(partial(toggle_review, item=item))
