"""Bring back the window as it was left: its size, its splitters, its stage, and each task's open files."""

import json
from dataclasses import dataclass

from PySide6.QtCore import QByteArray, QSize
from PySide6.QtWidgets import QMainWindow

from studio.folders import folder_key
from studio.gui.controller import Controller
from studio.gui.editor.tabs import EditorTabs
from studio.gui.layout import StageLayout
from studio.gui.navigation import Navigator, Stage
from studio.gui.settings import Settings

_FRAME = QSize(8, 40)  # what a window manager may add


@dataclass(eq=False)
class Remembering:
    window: QMainWindow
    settings: Settings
    controller: Controller
    navigator: Navigator
    layout: StageLayout
    tabs: EditorTabs

    def restore(self) -> None:
        window, settings = self.window, self.settings
        room = window.screen().availableSize() - _FRAME
        window.resize(QSize(1500, 950).boundedTo(room))
        if isinstance(geometry := settings.store.value("geometry"), QByteArray):
            window.restoreGeometry(geometry)
        for key, default in self.layout.shares.items():
            if len(stored := settings.numbers(f"splitters/{key}")) == len(default):
                self.layout.shares[key] = stored
        stage = next(iter(settings.numbers("stage")), Stage.AUTHOR)
        self.navigator.show_stage(stage if stage in list(Stage) else Stage.AUTHOR)
        self.navigator.start_wanted.emit()

    def save(self) -> None:
        self.settings.store.setValue("geometry", self.window.saveGeometry())
        self.settings.set_numbers("stage", [int(self.navigator.stage or 0)])
        for key, shares in self.layout.shares.items():
            self.settings.set_numbers(f"splitters/{key}", shares)

    def _tabs_key(self) -> str | None:
        return f"tabs/{folder_key(self.controller.task.folder)}" if self.controller.task else None

    def save_tabs(self) -> None:
        tabs = self.tabs
        if key := self._tabs_key():
            editors = [*tabs.editors, *filter(None, [tabs.editor])]
            self.settings.store.setValue(key, json.dumps([[editor.path, editor.line] for editor in editors]))

    def restore_tabs(self) -> None:
        tabs, session = self.tabs, self.controller.session
        try:
            places = json.loads(str(self.settings.store.value(self._tabs_key() or "")))
            stored = [(str(path), int(line)) for path, line in places]
        except (ValueError, TypeError):
            return
        wanted = {path for path, line in stored if tabs.open_file(path, line)}
        for editor in tabs.editors:
            if wanted and session and editor.path not in (*wanted, *session.unsaved.paths):
                tabs.close_tab(tabs.indexOf(editor))
