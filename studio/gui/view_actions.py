"""The commands that change how the window looks."""

from dataclasses import dataclass
from functools import partial

from PySide6.QtWidgets import QWidget

from studio.gui.commands import MenuCommand
from studio.gui.controller import Controller
from studio.gui.layout import StageLayout
from studio.gui.navigation import Navigator, Stage
from studio.gui.settings import Settings
from studio.gui.theme import THEME_CHOICES


@dataclass
class ViewActions:
    window: QWidget
    controller: Controller
    settings: Settings
    navigator: Navigator
    layout: StageLayout

    def commands(self) -> list[MenuCommand]:
        file, view, settings = partial(MenuCommand, menu="&File"), partial(MenuCommand, menu="&View"), self.settings
        switch = partial(MenuCommand, menu="&Task", checked=lambda: self.controller.checks_by_itself)
        commands = [
            file("settings", "Se&ttings…", partial(settings.ask, self.window), "Ctrl+,", starts_group=True),
            file("quit", "&Quit", self.window.close, "Ctrl+Q"),
            switch("check_by_itself", "Check After &Every Change", self._toggle_checking, starts_group=True),
        ]
        for stage in Stage:
            name, show = stage.name.lower(), partial(self.navigator.show_stage, stage)
            title, shortcut = f"{name.title()} Stage", f"Ctrl+{stage + 1}"
            commands.append(view(f"stage_{name}", title, show, shortcut, starts_group=stage is Stage.SOURCE))
        commands += [
            view(
                "side",
                "Side Panel",
                self._toggle_side,
                "Ctrl+Alt+B",
                checked=lambda: self.layout.has_side,
                starts_group=True,
            ),
            view("bottom", "Bottom Panel", self._toggle_bottom, "Ctrl+J", checked=lambda: self.layout.has_bottom),
            view("larger", "Larger Code", partial(settings.zoom, 1), "Ctrl++; Ctrl+=", starts_group=True),
            view("smaller", "Smaller Code", partial(settings.zoom, -1), "Ctrl+-"),
        ]
        for name in THEME_CHOICES:
            choose, chosen = partial(settings.change, theme=name), partial(settings.has_theme, name)
            theme = partial(view, checked=chosen, starts_group=name == THEME_CHOICES[0])
            commands.append(theme(f"theme_{name.lower()}", f"{name} Theme", choose))
        return commands

    def _toggle_checking(self) -> None:
        self.settings.change(check_by_itself=not self.controller.checks_by_itself)

    def _toggle_side(self) -> None:
        self.layout.show_parts(bottom=self.layout.has_bottom, side=not self.layout.has_side)

    def _toggle_bottom(self) -> None:
        self.layout.show_parts(bottom=not self.layout.has_bottom, side=self.layout.has_side)
