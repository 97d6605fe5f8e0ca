"""Pieces of rich text. Each escapes what it is given."""

import re
from html import escape

from studio.gui.theme import Mark, code_font, current_theme


def status(mark: Mark, text: str) -> str:
    return f"<p style='color: {getattr(current_theme(), mark.role)}'><b>{mark.shape} {escape(text)}</b></p>"


def prose(text: str) -> str:
    pieces = escape(text[:1].upper() + text[1:]).split("`")
    marked = "".join(f"<code>{piece}</code>" if index % 2 else piece for index, piece in enumerate(pieces))
    return f"<p>{marked}</p>"


def hint(text: str) -> str:
    return prose(text).replace("<p>", f"<p><span style='color: {current_theme().caution}'>▲</span> ", 1)


def muted(text: str) -> str:
    return f"<p style='color: {current_theme().muted}'>{escape(text)}</p>"


def code(text: str) -> str:
    return monospaced(escape(text))


def monospaced(html: str) -> str:
    """Unlike the others, it takes rich text."""
    families = ", ".join(f"&quot;{escape(family)}&quot;" for family in code_font().families())
    return f'<p style="white-space: pre-wrap; font-family: {families}">{html}</p>'


def lean_doc(markdown: str) -> str:
    """Render only code and paragraphs, so that a doc comment cannot bring in links, images or HTML."""
    pieces = re.split(r"^ *```.*$", markdown, flags=re.MULTILINE)
    parts = []
    for index, piece in enumerate(pieces):
        if index % 2:
            parts.append(code(piece.strip("\n")))
        else:
            paragraphs = re.split(r"\n\n|\*\*\*|\n *[*-] ", piece)
            parts += [prose(paragraph.strip("*\n ")) for paragraph in paragraphs if paragraph.strip()]
    return "".join(parts)
