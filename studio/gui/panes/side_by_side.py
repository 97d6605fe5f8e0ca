"""The source and the Lean scroll together, from one linked item to the next."""

from collections.abc import Callable

from PySide6.QtCore import QObject

from studio.errors import InputError
from studio.gui.controller import Controller
from studio.gui.editor.code_view import CodeView
from studio.gui.editor.tabs import EditorTabs
from studio.gui.panes.source import SourcePane
from studio.task.links import Link, read_links
from studio.task.places import lean_places, lean_range, todo_place

_MARGIN = 3  # lines between the top of a view and the one that it is said to show


class SideBySide(QObject):
    def __init__(self, controller: Controller, source: SourcePane, tabs: EditorTabs) -> None:
        super().__init__(source)
        self._controller, self._source, self._tabs = controller, source, tabs
        self._is_moving = False
        source.view_added.connect(lambda view: self._watch(view, self._source_scrolled))
        tabs.editor_added.connect(lambda editor: self._watch(editor, self._lean_scrolled))
        source.link_chosen.connect(lambda link: self._once(lambda: self._show_lean(link, 0)))

    def _watch(self, view: CodeView, follow: Callable[[CodeView, int], None]) -> None:
        view.scrolled.connect(lambda top: self._once(lambda: follow(view, top + _MARGIN)))

    def _once(self, move: Callable[[], None]) -> None:
        if not self._is_moving and self._source.isVisible():
            self._is_moving = True
            try:
                move()
            except InputError:  # the links cannot be read, which a check reports
                pass
            finally:
                self._is_moving = False

    def _translated(self) -> list[Link]:
        task = self._controller.task
        if task is None:
            return []
        return [link for link in read_links(task).items if link.lines and link.lean in lean_places(task)]

    def _source_scrolled(self, _: CodeView, line: int) -> None:
        in_file = [link for link in self._translated() if link.file == self._source.file]
        around = [link for link in in_file if link.lines[0] <= line <= link.lines[1]]
        if link := max(around, key=lambda link: link.lines, default=None):
            self._show_lean(link, _share(line, *link.lines))

    def _lean_scrolled(self, view: CodeView, line: int) -> None:
        task = self._controller.task
        if not task or view is not self._tabs.editor:
            return
        places = lean_places(task)
        above = [link for link in self._translated() if (view.path, 0) < places[link.lean] <= (view.path, line)]
        if not above:
            return
        link = sorted(above, key=lambda link: places[link.lean])[-1]
        _, first, last = lean_range(task, link.lean)
        if line <= last and (source := self._source.view_of(link.file)):
            _scroll(source, _share(line, first, last), *link.lines)

    def _show_lean(self, link: Link, share: float) -> None:
        task = self._controller.task
        if task and link.lean in lean_places(task):
            file, first, last = lean_range(task, link.lean)
            if editor := self._tabs.open_file(file, focus=False):
                _scroll(editor, share, first, last)
        elif task and (place := todo_place(task, link.key)):
            self._tabs.open_file(*place, focus=False)


def _share(line: int, first: int, last: int) -> float:
    return (line - first) / max(last - first, 1)


def _scroll(view: CodeView, share: float, first: int, last: int) -> None:
    view.scroll_to_line(first + round(share * (last - first)) - _MARGIN)
