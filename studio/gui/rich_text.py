"""Pieces of rich text. Each escapes what it is given."""

from html import escape

from studio.gui.theme import Mark, code_font, current_theme


def status(mark: Mark, text: str) -> str:
    return f"<p style='color: {getattr(current_theme(), mark.role)}'><b>{mark.shape} {escape(text)}</b></p>"


def prose(text: str) -> str:
    pieces = escape(text[:1].upper() + text[1:]).split("`")
    return (
        "<p>" + "".join(f"<code>{piece}</code>" if index % 2 else piece for index, piece in enumerate(pieces)) + "</p>"
    )


def muted(text: str) -> str:
    return f"<p style='color: {current_theme().muted}'>{escape(text)}</p>"


def code(text: str) -> str:
    families = ", ".join(f"&quot;{escape(family)}&quot;" for family in code_font().families())
    return f'<p style="white-space: pre-wrap; font-family: {families}">{escape(text)}</p>'
