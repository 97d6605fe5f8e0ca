"""Colours, fonts and the shapes that go with each colour."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from functools import cache
from string import Template

import qtawesome
from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QColor, QFont, QFontDatabase, QGuiApplication, QIcon, QPainter, QPalette, QPixmap
from PySide6.QtWidgets import QApplication

from studio.checks.findings import Finding, Severity
from studio.checks.verdicts import Verdict
from studio.folders import bundled
from studio.operations.author.reviews import Review


@dataclass(frozen=True)
class Theme:
    window: str
    base: str
    rail: str
    hover: str
    on_accent: str
    text: str
    muted: str
    border: str
    accent: str
    selection: str
    region: str  # behind the lines that a solver may edit
    current_line: str
    good: str
    tested: str
    caution: str
    bad: str
    keyword: str
    string: str
    number: str
    type: str
    variable: str

    def tint(self, role: str) -> str:
        """A pale, opaque background. Translucent ones would darken where they meet."""
        over, under = QColor(getattr(self, role)), QColor(self.window)
        parts = ((over.red(), under.red()), (over.green(), under.green()), (over.blue(), under.blue()))
        return QColor(*((top + 4 * bottom) // 5 for top, bottom in parts)).name()

    def colour(self, role: str) -> QColor:
        return QColor(getattr(self, role))


LIGHT = Theme(
    window="#f6f7f9", base="#ffffff", rail="#e9ecf0", hover="#e6e9ee", on_accent="#ffffff",
    text="#1f2328", muted="#656d76", border="#d0d7de", accent="#0b62d6",
    selection="#cfe2fb", region="#e9f5ea", current_line="#14808080", good="#1a7f37", tested="#0b62d6",
    caution="#9a6700", bad="#cf222e", keyword="#8250df", string="#0a6847", number="#b35900", type="#0550ae",
    variable="#953800",
)  # fmt: skip
DARK = Theme(
    window="#21242a", base="#1a1c21", rail="#16181c", hover="#2e323a", on_accent="#0d1524",
    text="#dfe3e8", muted="#939ba6", border="#3a3f47", accent="#6cb1ff",
    selection="#2c4668", region="#1d2d24", current_line="#1c909090", good="#57c46a", tested="#6cb1ff",
    caution="#e0b04a", bad="#ff7b72", keyword="#cf9fff", string="#8fd6a4", number="#ffab70", type="#79c0ff",
    variable="#f0c692",
)  # fmt: skip
THEME_CHOICES = ("System", "Light", "Dark")
# Bundled. Between them they have every symbol that can be typed.
_SYMBOL_FAMILIES = ("DejaVu Sans Mono", "DejaVu Sans", "DejaVu Math TeX Gyre")
_code_size = 10


@dataclass(frozen=True)
class Mark:
    """A shape with its colour, so that a state is never told by colour alone."""

    shape: str
    role: str

    def icon(self) -> QIcon:
        return _icon(self.shape, getattr(current_theme(), self.role))


# The codicon that stands for a shape in lists. In running text, the shape itself is used.
_ICONS = {"✓": "pass-filled", "✗": "error", "~": "beaker", "?": "question", "▲": "warning", "i": "info"}
_ICONS |= {"○": "circle-large-outline", "⊘": "circle-slash", "ƒ": "symbol-method", "▤": "file-code", "↺": "history"}
_ICONS |= {"T": "symbol-class", "=": "symbol-constant", "∀": "law", "⊢": "checklist", "▶": "play", "◆": "verified"}


def icon(name: str, role: str = "muted") -> QIcon:
    """A codicon, in one of the theme's colours."""
    return _codicon(name, getattr(current_theme(), role))


@cache
def _codicon(name: str, colour: str) -> QIcon:
    made: QIcon = qtawesome.icon(f"msc.{name}", color=colour, color_selected=colour, color_active=colour)
    return made


@cache
def _icon(shape: str, colour: str) -> QIcon:
    """Draw a shape at each size that a screen may ask for, so that it is sharp at any scale."""
    if shape in _ICONS:
        return _codicon(_ICONS[shape], colour)
    drawn = QIcon()
    for size in (16, 24, 32, 48):
        pixmap = QPixmap(size, size)
        pixmap.fill(Qt.GlobalColor.transparent)
        with QPainter(pixmap) as painter:
            font = QFont(_SYMBOL_FAMILIES[1])
            font.setPixelSize(size * 13 // 16)
            font.setBold(True)
            font.setStyleStrategy(QFont.StyleStrategy.NoSubpixelAntialias)
            painter.setFont(font)
            painter.setPen(QColor(colour))
            painter.drawText(QRect(0, 0, size, size), Qt.AlignmentFlag.AlignCenter, shape)
        drawn.addPixmap(pixmap)
    return drawn


PENDING = Mark("○", "muted")
PASSED = Mark("✓", "good")
FAILED = Mark("✗", "bad")
_VERDICTS = {Verdict.PROVED: PASSED, Verdict.TESTED: Mark("~", "tested"), Verdict.UNKNOWN: Mark("?", "caution")}
_SEVERITIES = {Severity.ERROR: FAILED, Severity.WARNING: Mark("▲", "caution"), Severity.INFO: Mark("i", "muted")}


def verdict_mark(verdict: Verdict, *, stale: bool = False) -> Mark:
    mark = _VERDICTS.get(verdict, FAILED)
    return Mark(mark.shape, "muted") if stale else mark


def review_mark(review: Review) -> Mark:
    return {Review.CURRENT: Mark("◆", "good"), Review.LAPSED: Mark("◇", "caution")}.get(review, Mark("", "muted"))


def finding_mark(finding: Finding) -> Mark:
    return Mark("⊘", "muted") if finding.waiver else _SEVERITIES[finding.severity]


def current_theme() -> Theme:
    return DARK if QApplication.palette().base().color().lightness() < 128 else LIGHT


def code_font() -> QFont:
    return QFont(["JuliaMono", *_SYMBOL_FAMILIES], _code_size)


@cache
def load_fonts() -> None:
    for file in sorted((bundled("resources") / "fonts").glob("*.ttf")):
        QFontDatabase.addApplicationFont(str(file))


def apply_theme(choice: str, code_size: int | None = None, *, with_styles: bool = True) -> None:
    """While a window is being made, styles are left out: Qt would work them out anew for each widget placed."""
    global _code_size
    _code_size = code_size or _code_size
    system_is_dark = QGuiApplication.styleHints().colorScheme() == Qt.ColorScheme.Dark
    theme = DARK if choice == "Dark" or (choice == "System" and system_is_dark) else LIGHT
    role = QPalette.ColorRole
    palette = QPalette(theme.colour("window"), theme.colour("window"))
    for name, roles in {
        "base": (role.Base, role.ToolTipBase),
        "window": (role.AlternateBase,),
        "text": (role.Text, role.WindowText, role.ButtonText, role.HighlightedText, role.ToolTipText),
        "muted": (role.PlaceholderText,),
        "selection": (role.Highlight,),
        "accent": (role.Link, role.Accent),
        "border": (role.Mid,),
    }.items():
        for part in roles:
            palette.setColor(part, theme.colour(name))
    for part in (role.Text, role.WindowText, role.ButtonText):
        palette.setColor(QPalette.ColorGroup.Disabled, part, theme.colour("muted"))
    application, sheet = QApplication.instance(), _style_sheet(theme)
    if isinstance(application, QApplication) and application.styleSheet() != sheet:
        with _widgets_kept():
            # Going straight from one sheet to another, Qt walks a cache that can still list a destroyed window.
            application.setStyleSheet("")
            QApplication.setStyle("Fusion")
            QApplication.setPalette(palette)
            application.setStyleSheet(sheet if with_styles else "")


@contextmanager
def _widgets_kept() -> Iterator[None]:
    """Qt restyles a list of all widgets, and crashes if Python collects an unused one on the way."""
    was_collecting = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_collecting:
            gc.enable()


def _style_sheet(theme: Theme) -> str:
    icons = bundled("resources") / "icons"
    text = (bundled("resources") / "theme.qss").read_text("utf-8")
    return Template(text).substitute(asdict(theme), icons=icons.as_posix(), size=QApplication.font().pointSize() + 5)
