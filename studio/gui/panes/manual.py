"""The manual, in the window."""

import re

from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import QDesktopServices, QImage, QTextBlock, QTextCursor, QTextDocument, QTextFormat, QTextTable
from PySide6.QtWidgets import QWidget

from studio.folders import bundled
from studio.gui.theme import code_font, current_theme
from studio.gui.widgets import HtmlView, button, column, row

FIRST_PAGE = "index.md"
_WIDEST_IMAGE = 900


def slug(heading: str) -> str:
    """As links to a heading spell it."""
    return re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-")


class ManualView(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.text = HtmlView("The manual")
        self.text.document().setDocumentMargin(22)
        self.visited: list[str] = []
        self.back_button = button("Back", self._go_back)
        bar = row(self.back_button, button("Contents", lambda: self.show_page(FIRST_PAGE)), None, margin=4)
        self.setLayout(column(bar, self.text))
        self.setFocusProxy(self.text)
        self.text.anchorClicked.connect(self._follow)

    def show_page(self, target: str) -> None:
        """`target` is a file of the manual, and may have a heading after `#`."""
        page, _, heading = target.partition("#")
        self.visited.append(target)
        self.back_button.setEnabled(len(self.visited) > 1)
        text, document = (bundled("docs") / page).read_text("utf-8"), self.text.document()
        self.text.setMarkdown(text)
        for name in re.findall(r"!\[[^]]*\]\(([^)]+)\)", text):
            document.addResource(QTextDocument.ResourceType.ImageResource, QUrl(name), self._image(name))
        blocks = [document.findBlockByNumber(number) for number in range(document.blockCount())]
        _restyle(document, blocks)
        for block in blocks:
            if block.blockFormat().headingLevel() and slug(block.text()) == slug(heading):
                self.text.setTextCursor(QTextCursor(block))
                self.text.verticalScrollBar().setValue(
                    int(document.documentLayout().blockBoundingRect(block).top()) - 8
                )

    def _image(self, name: str) -> QImage:
        ratio, width = self.devicePixelRatioF(), min(self.text.viewport().width() - 60, _WIDEST_IMAGE)
        image = QImage(bundled("docs") / name).scaledToWidth(
            int(max(width, 300) * ratio), Qt.TransformationMode.SmoothTransformation
        )
        image.setDevicePixelRatio(ratio)
        return image

    def _go_back(self) -> None:
        self.visited.pop()
        self.show_page(self.visited.pop())

    def _follow(self, url: QUrl) -> None:
        page = url.path() or self.visited[-1].partition("#")[0]
        if url.scheme():
            QDesktopServices.openUrl(url)
        elif page.endswith(".md") and (bundled("docs") / page).is_file():
            self.show_page(f"{page}#{url.fragment()}")
        else:
            QDesktopServices.openUrl(QUrl.fromLocalFile(bundled("docs") / page))


def _restyle(document: QTextDocument, blocks: list[QTextBlock]) -> None:
    """Qt's Markdown leaves code and tables bare, and headings without room."""
    theme = current_theme()
    for block in blocks:
        cursor, look = QTextCursor(block), block.blockFormat()
        if look.hasProperty(QTextFormat.Property.BlockCodeFence):
            look.setBackground(theme.colour("window"))
            look.setNonBreakableLines(False)
            letters = cursor.charFormat()
            letters.setFontFamilies(code_font().families())
            cursor.movePosition(QTextCursor.MoveOperation.EndOfBlock, QTextCursor.MoveMode.KeepAnchor)
            cursor.mergeCharFormat(letters)
        elif look.headingLevel():
            look.setTopMargin(16)
            look.setBottomMargin(6)
        cursor.setBlockFormat(look)
    for table in (frame for frame in document.rootFrame().childFrames() if isinstance(frame, QTextTable)):
        grid = table.format()
        grid.setCellPadding(4)
        grid.setBorderBrush(theme.colour("border"))
        table.setFormat(grid)
