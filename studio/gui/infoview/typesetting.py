"""Writes the infoview's paragraphs into a text document, and finds where the things that can be acted on are."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache, lru_cache
from itertools import accumulate, groupby
from typing import NamedTuple

from PySide6.QtGui import QColor, QFont, QFontMetrics, QTextBlockFormat, QTextCharFormat, QTextCursor, QTextDocument

from studio.editing.line_states import LineStates
from studio.editing.structure import indentation
from studio.gui.editor.code_view import on_screen
from studio.gui.editor.colouring import Colouring
from studio.gui.infoview.paragraphs import Code, Heading, Hint, Paragraph
from studio.gui.theme import code_font, current_theme
from studio.lean.client.passage import Look, Passage, Subterm, Trace
from studio.lean.lsp import FileEdit
from studio.task.positions import utf16_length

_ROLES = {Look.LABEL: "accent", Look.LOCAL: "variable", Look.INACCESSIBLE: "muted"}
_CHANGES = {
    Look.ADDED: ("good", QTextCharFormat.UnderlineStyle.SingleUnderline),
    Look.REMOVED: ("bad", QTextCharFormat.UnderlineStyle.DashUnderline),
}
_GAP = 8
_DEEPEST_INDENT = 12  # characters, so that a deep term keeps room in a narrow pane


class Target(NamedTuple):
    """A stretch of the document that can be acted on."""

    start: int
    end: int
    meaning: Subterm | Trace | FileEdit | Callable[[], object]


def targets_of(paragraphs: Sequence[Paragraph]) -> list[Target]:
    """List them in reading order, each term before its parts."""
    targets, start = [], 0
    for paragraph in paragraphs:
        text = _text_of(paragraph)
        end = start + utf16_length(text)
        if isinstance(paragraph, Heading) and paragraph.on_link:
            targets.append(Target(end - len(paragraph.link), end, paragraph.on_link))
        elif isinstance(paragraph, Code):
            at = list(accumulate((1 + (character > "\uffff") for character in text), initial=start))
            spans = paragraph.passage.spans
            targets += [Target(at[first], at[last], what) for first, last, what in spans if not isinstance(what, Look)]
        start = end + 1
    # Of several over the same stretch, the innermost is met first, and is kept.
    unique = {(target.start, target.end): target for target in reversed(targets)}
    unique |= {target[:2]: target for target in targets if not isinstance(target.meaning, Subterm)}
    return sorted(unique.values(), key=lambda target: (target.start, -target.end))


def appearance_of(paragraphs: Sequence[Paragraph]) -> object:
    """Give a value that is equal for two pages if they look the same, whatever their references."""
    looks: list[object] = [current_theme(), code_font().pointSize()]
    for paragraph in paragraphs:
        if isinstance(paragraph, Code):
            spans = [
                (*span[:2], span.meaning if isinstance(span.meaning, Look) else None)
                for span in paragraph.passage.spans
            ]
            looks.append((paragraph.passage.text, spans, paragraph.is_faded))
        else:
            looks.append((_text_of(paragraph), getattr(paragraph, "role", "")))
    return looks


def typeset(document: QTextDocument, paragraphs: Sequence[Paragraph]) -> None:
    cursor, is_first = QTextCursor(document), True
    cursor.beginEditBlock()
    cursor.select(QTextCursor.SelectionType.Document)
    cursor.removeSelectedText()
    for previous, paragraph in zip((None, *paragraphs), paragraphs, strict=False):
        gap = 3 if isinstance(previous, Heading) else _GAP + 4
        for block, pieces in _code_lines(paragraph) if isinstance(paragraph, Code) else [_prose_line(paragraph)]:
            block.setTopMargin(0 if is_first else max(gap, block.topMargin()))
            if is_first:
                cursor.setBlockFormat(block)
            else:
                cursor.insertBlock(block)
            for text, look in pieces:
                cursor.insertText(text, look)
            gap, is_first = 1, False
    cursor.endEditBlock()


Line = tuple[QTextBlockFormat, list[tuple[str, QTextCharFormat]]]


def _text_of(paragraph: Paragraph) -> str:
    if isinstance(paragraph, Code):
        return on_screen(paragraph.passage.text)
    return (
        f"{paragraph.text}  {paragraph.link}" if isinstance(paragraph, Heading) and paragraph.link else paragraph.text
    )


def _prose_line(paragraph: Heading | Hint) -> Line:
    block, look, link, theme = QTextBlockFormat(), QTextCharFormat(), QTextCharFormat(), current_theme()
    if isinstance(paragraph, Hint):
        look.setForeground(theme.colour("muted"))
        return block, [(paragraph.text, look)]
    look.setForeground(theme.colour(paragraph.role))
    look.setFontWeight(QFont.Weight.DemiBold)
    link.setForeground(theme.colour("accent"))
    if paragraph.starts_place:
        block.setBackground(theme.colour("hover"))
        block.setTopMargin(3 * _GAP)
    return block, [(paragraph.text, look), (_text_of(paragraph).removeprefix(paragraph.text), link)]


def _code_lines(code: Code) -> Iterator[Line]:
    """A line that wraps hangs under its own start, so that each hypothesis stands out."""
    text, styles, start = _text_of(code), _styles(code.passage), 0
    space = QFontMetrics(code_font()).horizontalAdvance(" ")
    look = cache(lambda style: _look(*style, is_faded=code.is_faded))
    for line in text.split("\n"):
        block, hang = QTextBlockFormat(), space * (min(indentation(line), _DEEPEST_INDENT) + 2)
        block.setLeftMargin(hang)
        block.setTextIndent(-hang)
        pieces = []
        for style, run in groupby(styles[start : start + len(line)]):
            end = start + len(list(run))
            pieces.append((text[start:end], look(style)))
            start = end
        start += 1
        yield block, pieces


def _styles(passage: Passage) -> list[tuple[str, Look | None]]:
    """Give each character's colour, and how a tactic changed it."""
    roles: list[str] = ["text"] * len(passage.text)
    changes: list[Look | None] = [None] * len(passage.text)
    for start, end, meaning in sorted(passage.spans, key=lambda span: span.meaning is not Look.CODE):
        if meaning is Look.CODE:
            roles[start:end] = _syntax_roles(passage.text[start:end])
        elif isinstance(meaning, Trace | FileEdit):
            roles[start:end] = ["link"] * (end - start)
        elif meaning in _CHANGES:
            changes[start:end] = [meaning] * (end - start)
        elif meaning in _ROLES:
            roles[start:end] = [_ROLES[meaning]] * (end - start)
    return list(zip(roles, changes, strict=True))


@lru_cache(maxsize=512)
def _syntax_roles(term: str) -> tuple[str, ...]:
    """Most hypotheses are the same from one tactic to the next, so their colours are kept."""
    roles = ["text"] * (len(term) + 1)
    for start, length, role in _lean_colouring().runs(0, term.replace("\n", " "), 0):
        roles[start : start + length] = [role] * length
    return tuple(roles[: len(term)])


@cache
def _lean_colouring() -> Colouring:
    return Colouring("Term.lean", LineStates(), is_fixed=True)


def _blended(role: str) -> QColor:
    """A tint that is opaque, since the backgrounds of neighbouring words overlap."""
    tint, base = current_theme().colour(role), current_theme().colour("base")
    channels = ((tint.red(), base.red()), (tint.green(), base.green()), (tint.blue(), base.blue()))
    return QColor(*((over + 5 * under) // 6 for over, under in channels))


def _look(role: str, change: Look | None, *, is_faded: bool) -> QTextCharFormat:
    look = QTextCharFormat()
    if change and not is_faded:
        tint, underline = _CHANGES[change]
        look.setBackground(_blended(tint))
        look.setUnderlineStyle(underline)
        look.setUnderlineColor(current_theme().colour(tint))
    look.setFont(code_font(), QTextCharFormat.FontPropertiesInheritanceBehavior.FontPropertiesSpecifiedOnly)
    if role == "link":
        look.setFontUnderline(True)
    look.setForeground(current_theme().colour("muted" if is_faded else "accent" if role == "link" else role))
    return look
