"""Pieces of rich text. Each escapes what it is given."""

import re
from html import escape

from studio.gui.theme import Mark, code_font, current_theme


def status(mark: Mark, text: str) -> str:
    return f"<p style='color: {getattr(current_theme(), mark.role)}'><b>{mark.shape} {escape(text)}</b></p>"


def prose(text: str) -> str:
    starts_with_word = re.match(r"[a-z]+,? ", text)  # and not with a path or a name
    pieces = escape(text[0].upper() + text[1:] if starts_with_word else text).split("`")
    marked = "".join(f"<code>{piece}</code>" if index % 2 else piece for index, piece in enumerate(pieces))
    return f"<p>{marked}</p>"


def hint(text: str) -> str:
    return prose(text).replace("<p>", f"<p><span style='color: {current_theme().caution}'>▲</span> ", 1)


def muted(text: str) -> str:
    return f"<p style='color: {current_theme().muted}'>{escape(text)}</p>"


def title(name: str, kind: str = "") -> str:
    note = f" <span style='color: {current_theme().muted}; font-weight: normal; font-size: small'>{kind}</span>"
    return f"<h3 style='margin-bottom: 0'>{escape(name)}{note if kind else ''}</h3>"


def section(text: str) -> str:
    style = f"color: {current_theme().muted}; margin-top: 14px; margin-bottom: 3px; font-weight: 600"
    return f"<p style='{style}'>{escape(text)}</p>"


def link(target: str, text: str) -> str:
    return f"<a href='{escape(target)}' style='text-decoration: none'>{escape(text)}</a>"


def box(*rows: str) -> str:
    """Rich texts, one under the other, on a panel."""
    cells = "".join(f"<tr><td>{row}</td></tr>" for row in rows)
    look = f"cellpadding='5' cellspacing='0' bgcolor='{current_theme().window}' style='margin-top: 4px'"
    return f"<table width='100%' {look}>{cells}</table>"


def code(text: str) -> str:
    return monospaced(escape(text))


def monospaced(html: str) -> str:
    """Unlike the others, it takes rich text."""
    families = ", ".join(f"&quot;{escape(family)}&quot;" for family in code_font().families())
    return f'<p style="white-space: pre-wrap; margin: 0; font-family: {families}">{html}</p>'
