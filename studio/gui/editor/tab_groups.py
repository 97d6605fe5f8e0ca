"""Tabs in one group, or in two side by side."""

from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QApplication, QSplitter, QTabWidget, QWidget

from studio.gui.widgets import styled


class TabGroups(QSplitter):
    """The methods that are named as `QTabWidget`'s act on the active group: the one that last had the focus."""

    currentChanged = Signal(int)

    def __init__(self) -> None:
        super().__init__(childrenCollapsible=False, handleWidth=1)
        self.setAccessibleName("Open files")
        # An empty group is hidden, not deleted, since it still owns the pages that were closed in it.
        self._active, self._other = self._make_group(), self._make_group()
        self._announced: QWidget | None = None
        self._arrange()
        application = QApplication.instance()
        assert isinstance(application, QApplication)
        application.focusChanged.connect(self._follow_focus)

    @property
    def groups(self) -> tuple[QTabWidget, QTabWidget]:
        """The active one comes first."""
        return self._active, self._other

    @property
    def pages(self) -> list[QWidget]:
        return [page for group in self.groups for page in _pages_of(group)]

    @property
    def is_split(self) -> bool:
        return self._other.count() > 0

    def currentWidget(self) -> QWidget | None:
        return self._active.currentWidget()

    def currentIndex(self) -> int:
        return self._active.currentIndex()

    def indexOf(self, page: QWidget) -> int:
        return self._active.indexOf(page)

    def tabText(self, index: int) -> str:
        return self._active.tabText(index)

    def setCurrentWidget(self, page: QWidget) -> None:
        group = self._group_of(page)
        group.setCurrentWidget(page)
        self._activate(group)

    def addTab(self, page: QWidget, title: str, *, tooltip: str = "", beside: bool = False) -> None:
        group = self._other if beside else self._active
        group.setTabToolTip(group.addTab(page, title), tooltip)
        self._arrange()

    def set_title(self, page: QWidget, title: str) -> None:
        group = self._group_of(page)
        if group.tabText(group.indexOf(page)) != title:
            group.setTabText(group.indexOf(page), title)

    def cycle(self, step: int) -> None:
        self._active.setCurrentIndex((self.currentIndex() + step) % max(self._active.count(), 1))

    def close_tab(self, index: int) -> None:
        self._close_in(self._active, index)

    def close_page(self, page: QWidget) -> None:
        had_focus, group = page.hasFocus(), self._group_of(page)
        group.removeTab(group.indexOf(page))
        self._arrange()
        if had_focus and (current := self.currentWidget()):
            current.setFocus()

    def is_same(self, page: QWidget, other: QWidget) -> bool:
        """Whether two pages show the same thing, so that one group needs only one of them."""
        return False

    def move_to_other_group(self) -> None:
        if page := self.currentWidget():
            self._move(page, self._other)
            self.setCurrentWidget(page)
            page.setFocus()

    def focus_other_group(self) -> None:
        if page := self._other.currentWidget():
            self._activate(self._other)
            page.setFocus()

    def close_split(self) -> None:
        """Gather every tab in the active group."""
        group = self._active
        for page in _pages_of(self._other):
            if any(self.is_same(page, kept) for kept in _pages_of(group)):
                self.close_page(page)
            else:
                self._move(page, group)

    def _make_group(self) -> QTabWidget:
        group = QTabWidget(documentMode=True, tabsClosable=True, movable=True)
        group.tabCloseRequested.connect(partial(self._close_in, group))
        group.tabBarClicked.connect(partial(self._on_click, group))
        group.currentChanged.connect(self._announce)
        self.addWidget(group)
        return group

    def _group_of(self, page: QWidget) -> QTabWidget:
        return self._other if self._other.indexOf(page) >= 0 else self._active

    def _close_in(self, group: QTabWidget, index: int) -> None:
        if page := group.widget(index):
            self.close_page(page)

    def _move(self, page: QWidget, target: QTabWidget) -> None:
        source = self._group_of(page)
        index, twins = source.indexOf(page), [other for other in _pages_of(target) if self.is_same(page, other)]
        title, tooltip = source.tabText(index), source.tabToolTip(index)
        source.removeTab(index)
        target.setTabToolTip(target.addTab(page, title), tooltip)
        for twin in twins:
            self.close_page(twin)
        self._arrange()

    def _on_click(self, group: QTabWidget, index: int) -> None:
        if page := group.widget(index):
            self.setCurrentWidget(page)
            page.setFocus()

    def _follow_focus(self, _: QWidget | None, focused: QWidget | None) -> None:
        if focused and self.is_split and self._other.isAncestorOf(focused):
            self._activate(self._other)

    def _activate(self, group: QTabWidget) -> None:
        if group is not self._active:
            self._active, self._other = group, self._active
            self._arrange()

    def _arrange(self) -> None:
        if self.is_split and not self._active.count():
            self._active, self._other = self._other, self._active
        if self.is_split and self._other.isHidden():
            self.addWidget(self._other)  # a new group is always on the right
            self._other.show()
            self.setSizes([self.width()] * 2)
        self._active.show()
        self._other.setVisible(self.is_split)
        self.setFocusProxy(self._active)
        for place, group in enumerate(sorted(self.groups, key=super().indexOf)):
            side = (", left", ", right")[place] if self.is_split else ""
            group.setAccessibleName(f"Open files{side}")
            bar, kind = group.tabBar(), "" if group is self._active else "inactive"
            bar.setAccessibleName(f"Tabs of open files{side}")
            if bar.property("kind") != kind:
                styled(bar, kind).style().unpolish(bar)
                bar.style().polish(bar)
                bar.update()
        self._announce()

    def _announce(self) -> None:
        if self.currentWidget() is not self._announced:
            self._announced = self.currentWidget()
            self.currentChanged.emit(self.currentIndex())


def _pages_of(group: QTabWidget) -> list[QWidget]:
    return [page for index in range(group.count()) if (page := group.widget(index))]
