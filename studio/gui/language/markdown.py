"""A doc comment as rich text. It is someone else's text, so its HTML is shown as typed and nothing is loaded."""

from collections.abc import Sequence
from functools import cache
from html import escape
from typing import TYPE_CHECKING, Any

from studio.gui.lean_html import lean
from studio.gui.rich_text import code
from studio.gui.theme import code_font, current_theme

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

_LONGEST = 6000


def markdown_html(markdown: str) -> str:
    html: str = _parser().render(markdown if len(markdown) <= _LONGEST else f"{markdown[:_LONGEST]} …")
    return html


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt  # not at the top, so that the window starts no later

    parser = MarkdownIt("commonmark", {"html": False}).enable("table")
    for kind in (
        "fence",
        "code_block",
        "code_inline",
        "image",
        "link_open",
        "link_close",
        "heading_open",
        "heading_close",
    ):
        parser.add_render_rule(kind, _render)
    return parser


def _render(_: object, tokens: "Sequence[Token]", index: int, *unused: Any) -> str:
    token = tokens[index]
    match token.type:
        case "fence" | "code_block":
            is_lean = token.info.strip().split(" ")[0] in ("", "lean", "lean4")
            return (lean if is_lean else code)(token.content.rstrip("\n"))
        case "code_inline":
            families = ", ".join(f"'{family}'" for family in code_font().families())
            return (
                f'<span style="font-family: {families}; color: {current_theme().type}">{escape(token.content)}</span>'
            )
        case "heading_open":
            return "<p><b>"
        case "heading_close":
            return "</b></p>"
    return escape(token.content)  # an image's description, and nothing around a link's text
