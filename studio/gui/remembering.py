"""Bring back the window as it was left: its size, its splitters, its stage, and each task's open files."""

import json

from PySide6.QtCore import QByteArray, QObject, QSize
from PySide6.QtWidgets import QMainWindow

from studio.folders import folder_key
from studio.gui.controller import Controller
from studio.gui.layout import Panes, Stage
from studio.gui.settings import Settings

_FRAME = QSize(8, 40)  # what a window manager may add


class Remembering(QObject):
    def __init__(self, window: QMainWindow, settings: Settings, controller: Controller, panes: Panes) -> None:
        super().__init__(window)
        self._window = window
        self._settings = settings
        self._controller = controller
        self._panes = panes
        controller.closing.connect(self._save_tabs)
        controller.opened.connect(self._restore_tabs)

    def restore(self) -> None:
        window, settings = self._window, self._settings
        room = window.screen().availableSize() - _FRAME
        window.resize(QSize(1500, 950).boundedTo(room))
        if isinstance(geometry := settings.store.value("geometry"), QByteArray):
            window.restoreGeometry(geometry)
        for key, default in self._panes.shares.items():
            if len(stored := settings.numbers(f"splitters/{key}")) == len(default):
                self._panes.shares[key] = stored
        stage = next(iter(settings.numbers("stage")), Stage.AUTHOR)
        self._panes.show_stage(stage if stage in list(Stage) else Stage.AUTHOR)

    def save(self) -> None:
        self._settings.store.setValue("geometry", self._window.saveGeometry())
        self._settings.set_numbers("stage", [self._panes.stages.currentIndex()])
        for key, shares in self._panes.shares.items():
            self._settings.set_numbers(f"splitters/{key}", shares)

    def _tabs_key(self) -> str | None:
        return f"tabs/{folder_key(self._controller.task.folder)}" if self._controller.task else None

    def _save_tabs(self) -> None:
        tabs = self._panes.tabs
        if key := self._tabs_key():
            editors = [*tabs.editors, *filter(None, [tabs.editor])]
            self._settings.store.setValue(key, json.dumps([[editor.path, editor.line] for editor in editors]))

    def _restore_tabs(self) -> None:
        tabs, session = self._panes.tabs, self._controller.session
        try:
            stored = [
                (str(path), int(line))
                for path, line in json.loads(str(self._settings.store.value(self._tabs_key() or "")))
            ]
        except (ValueError, TypeError):
            return
        wanted = {path for path, line in stored if tabs.open_file(path, line)}
        for editor in tabs.editors if wanted and session else ():
            if session and editor.path not in (*wanted, *session.unsaved.paths):
                tabs.close_tab(tabs.indexOf(editor))
