"""The commands that act on text."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from studio.errors import InputError
from studio.gui import dialogs
from studio.gui.commands import MenuCommand
from studio.gui.controller import Controller
from studio.gui.editor.code_view import CodeView
from studio.gui.editor.find_bar import FindBar
from studio.gui.editor.tabs import EditorTabs
from studio.gui.editor.text_editor import TextEditor
from studio.gui.editor.wrapping import Wrapping
from studio.gui.language.assistance import Assistance
from studio.gui.navigation import Navigator, Stage
from studio.gui.panes.goals import GoalPane
from studio.gui.panes.search import SearchPane


@dataclass
class EditorActions:
    controller: Controller
    navigator: Navigator
    tabs: EditorTabs
    find_bar: FindBar
    search: SearchPane
    assistance: Assistance
    goals: GoalPane
    wrapping: Wrapping

    def commands(self) -> list[MenuCommand]:
        controller, tabs, lean, find = self.controller, self.tabs, self.assistance, self.find_bar
        reading = partial(MenuCommand, enabled=lambda: tabs.view and tabs.isVisible())
        look, view, go = (partial(reading, menu=menu) for menu in ("&Edit", "&View", "&Go"))
        edit = partial(MenuCommand, menu="&Edit", enabled=lambda: tabs.editor and tabs.isVisible())
        file = partial(MenuCommand, menu="&File", enabled=lambda: controller.task)
        ask = partial(MenuCommand, menu="&Go", enabled=lean.is_available)
        undo = partial(edit, enabled=lambda: controller.session and controller.session.undo_label)
        redo = partial(edit, enabled=lambda: controller.session and controller.session.redo_label)
        assist = partial(edit, enabled=lambda: tabs.editor and lean.is_available())
        arrange = partial(view, enabled=lambda: tabs.currentWidget() and tabs.isVisible())
        of_split = partial(view, enabled=lambda: tabs.is_split and tabs.isVisible())
        editing, viewing = self._editing, self._viewing
        fold = viewing(lambda code: code.folding.fold_around(code.textCursor().block()))
        return [
            file("save", "&Save", lambda: controller.open_task.save(), "Ctrl+S"),
            file("close_tab", "&Close Tab", lambda: tabs.close_tab(tabs.currentIndex()), "Ctrl+W"),
            undo("undo", "Undo", lambda: controller.open_task.undo(), "Ctrl+Z"),
            redo("redo", "Redo", lambda: controller.open_task.redo(), "Ctrl+Shift+Z; Ctrl+Y"),
            look("find", "&Find…", find.begin, "Ctrl+F", starts_group=True),
            edit("replace", "&Replace…", partial(find.begin, replacing=True), "Ctrl+H"),
            look("find_next", "Find Next", find.step, "F3"),
            look("find_previous", "Find Previous", partial(find.step, -1), "Shift+F3"),
            file("find_in_task", "Find or Replace in the &Task…", self._find_in_task, "Ctrl+Shift+F", menu="&Edit"),
            edit("toggle_comment", "Toggle &Comment", editing(TextEditor.toggle_comment), "Ctrl+/", starts_group=True),
            edit("indent", "Indent", editing(partial(TextEditor.shift_lines, outwards=False)), "Ctrl+]"),
            edit("unindent", "Unindent", editing(partial(TextEditor.shift_lines, outwards=True)), "Ctrl+["),
            assist("complete", "Complete", lean.complete, "Ctrl+Space", within=tabs),
            assist("code_actions", "Code &Actions…", lean.code_actions.pop_up, "Ctrl+Return; Ctrl+Enter"),
            go("go_to_line", "Go to &Line…", self._go_to_line, "Ctrl+G"),
            edit("go_to_bracket", "Go to Matching &Bracket", editing(TextEditor.go_to_bracket), "Ctrl+M", menu="&Go"),
            ask("definition", "Go to &Definition", lean.go_to_definition, "F12", starts_group=True),
            assist("references", "Find &References", lean.find_references, "Shift+F12", menu="&Go"),
            ask("back", "Go Back", lean.go_back, "Alt+Left", enabled=lean.can_go_back),
            go("hover", "Explain What Is at the Cursor", lean.hover, "F1"),
            ask("goals", "Go to the &Goals", self._focus_goals, "Ctrl+Shift+G"),
            ask("pin_goals", "Pin or Unpin the Goals Here", self.goals.toggle_pin, "Ctrl+Alt+P"),
            view("soft_wrap", "Soft &Wrap", self.wrapping.toggle, "Alt+Z", checked=lambda: self.wrapping.is_on),
            view("fold", "Fold", fold, "Ctrl+Alt+["),
            view(
                "unfold", "Unfold", viewing(lambda code: code.folding.unfold(code.textCursor().block())), "Ctrl+Alt+]"
            ),
            view("unfold_all", "Unfold All", viewing(lambda code: code.folding.unfold_all())),
            view("next_tab", "Next Tab", partial(tabs.cycle, 1), "Ctrl+PgDown", starts_group=True),
            view("previous_tab", "Previous Tab", partial(tabs.cycle, -1), "Ctrl+PgUp"),
            view("split", "S&plit the Editor", tabs.split, "Ctrl+\\"),
            arrange("move_tab", "Move Tab to the Other Side", tabs.move_to_other_group, "Ctrl+Alt+\\"),
            of_split("other_group", "Go to the Other Side", tabs.focus_other_group, "Ctrl+F6"),
            of_split("close_split", "Close the Split", tabs.close_split),
        ]

    def _editing(self, act: Callable[[TextEditor], object]) -> Callable[[], object]:
        return lambda: (editor := self.tabs.editor) and act(editor)

    def _viewing(self, act: Callable[[CodeView], object]) -> Callable[[], object]:
        return lambda: (view := self.tabs.view) and act(view)

    def _focus_goals(self) -> None:
        self.navigator.show_stage(Stage.AUTHOR)
        self.goals.enter()

    def _find_in_task(self) -> None:
        view = self.tabs.view
        self.navigator.show_result(self.search)
        self.search.fields.begin(view.textCursor().selectedText() if view else "")

    def _go_to_line(self) -> None:
        def go(typed: str) -> None:
            if not typed.isdecimal() or len(typed) > 9:
                raise InputError("give the number of a line")
            if view := self.tabs.view:
                view.go_to_line(int(typed))

        dialogs.ask_text(self.tabs.window(), "Go to Line", "In the current file.", "Line", go)
