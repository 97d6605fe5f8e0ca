"""What the curator has chosen, and how they left the window."""

from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, QSettings, Signal
from PySide6.QtWidgets import QCheckBox, QComboBox, QLineEdit, QSpinBox, QWidget

from studio.folders import data_dir
from studio.gui.dialogs import Form
from studio.gui.theme import THEME_CHOICES

_MOST_RECENT = 12
FONT_SIZES = range(6, 33)
_SWITCHES = {
    "check_by_itself": "Check after every change",
    "language_server": "Run the language server",
    "complete_by_itself": "Offer completions while typing",
    "type_symbols": "Type symbols with a backslash",
}
_TEXTS = {
    "python": ("Python for sources", "By default, the studio's own"),
    "scheduler": ("Dask scheduler", "By default, every task is checked here"),
}


@dataclass(frozen=True)
class Preferences:
    theme: str = THEME_CHOICES[0]
    font_size: int = 10
    check_by_itself: bool = True
    language_server: bool = True
    complete_by_itself: bool = True
    type_symbols: bool = True
    soft_wrap: bool = False
    soft_wrap_beside_source: bool = True
    python: str = ""
    scheduler: str = ""


class Settings(QObject):
    changed = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.store = QSettings(str(data_dir() / "window.ini"), QSettings.Format.IniFormat, self)
        defaults = asdict(Preferences()).items()
        stored: dict[str, Any] = {name: self.store.value(name, value, type(value)) for name, value in defaults}
        self.now = Preferences(**stored)
        if self.now.font_size not in FONT_SIZES:
            self.now = replace(self.now, font_size=Preferences.font_size)

    def change(self, **values: Any) -> None:
        self.now = replace(self.now, **values)
        for name, value in values.items():
            self.store.setValue(name, value)
        self.changed.emit()

    def has_theme(self, name: str) -> bool:
        return self.now.theme == name

    def zoom(self, step: int) -> None:
        if self.now.font_size + step in FONT_SIZES:
            self.change(font_size=self.now.font_size + step)

    @property
    def recent(self) -> list[Path]:
        """The tasks and workspaces that were opened, the latest first."""
        return [Path(line) for line in str(self.store.value("recent", "")).splitlines()]

    def note_recent(self, folder: Path) -> None:
        folders = list(dict.fromkeys([folder, *self.recent]))[:_MOST_RECENT]
        self.store.setValue("recent", "\n".join(map(str, folders)))

    def numbers(self, key: str) -> list[int]:
        """Read a list of numbers, which is empty if it is missing or damaged."""
        words = str(self.store.value(key, "")).split()
        return list(map(int, words)) if all(word.isdecimal() and len(word) < 8 for word in words) else []

    def set_numbers(self, key: str, numbers: list[int]) -> None:
        self.store.setValue(key, " ".join(map(str, numbers)))

    def ask(self, parent: QWidget) -> None:
        theme, size = QComboBox(), QSpinBox(minimum=FONT_SIZES[0], maximum=FONT_SIZES[-1], value=self.now.font_size)
        theme.addItems(THEME_CHOICES)
        theme.setCurrentText(self.now.theme)
        boxes = {name: QCheckBox() for name in _SWITCHES}
        for name, box in boxes.items():
            box.setChecked(getattr(self.now, name))
        texts = {name: QLineEdit(getattr(self.now, name), placeholderText=hint) for name, (_, hint) in _TEXTS.items()}

        def submit() -> None:
            values: dict[str, object] = {name: box.isChecked() for name, box in boxes.items()}
            values |= {name: field.text().strip() for name, field in texts.items()}
            self.change(theme=theme.currentText(), font_size=size.value(), **values)

        shown: dict[str, QWidget] = {"Theme": theme, "Size of code, in points": size}
        shown |= {_TEXTS[name][0]: field for name, field in texts.items()}
        shown |= {_SWITCHES[name]: box for name, box in boxes.items()}
        Form(parent, "Settings", "These hold for every task.", shown, submit).open()
