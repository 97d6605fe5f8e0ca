"""Soft wrap. The Source stage has a choice of its own, since its two editors are narrow."""

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QWidget

from studio.gui.editor.code_view import CodeView
from studio.gui.editor.tabs import EditorTabs
from studio.gui.navigation import Navigator, Stage
from studio.gui.settings import Settings


class Wrapping(QObject):
    def __init__(self, settings: Settings, navigator: Navigator, tabs: EditorTabs, source: QWidget) -> None:
        super().__init__(tabs)
        self._settings, self._navigator, self._tabs, self._source = settings, navigator, tabs, source
        tabs.view_added.connect(self.apply_to)
        settings.changed.connect(self._apply)
        navigator.stage_changed.connect(self._apply)

    @property
    def is_on(self) -> bool:
        return bool(getattr(self._settings.now, self._setting))

    def toggle(self) -> None:
        self._settings.change(**{self._setting: not self.is_on})

    def apply_to(self, view: CodeView) -> None:
        view.set_wrapping(self.is_on)

    @property
    def _setting(self) -> str:
        return "soft_wrap_beside_source" if self._navigator.stage is Stage.SOURCE else "soft_wrap"

    def _apply(self) -> None:
        for view in (*self._tabs.views, *self._source.findChildren(CodeView)):
            self.apply_to(view)
