"""Lean as coloured rich text."""

from collections.abc import Sequence
from html import escape
from itertools import groupby

from studio.editing.line_states import LineStates
from studio.gui.editor.colouring import Colouring
from studio.gui.rich_text import monospaced
from studio.gui.theme import current_theme

_LONGEST = 6000


def lean(text: str, marked: Sequence[tuple[int, int]] = (), role: str = "bad") -> str:
    """The `marked` stretches are underlined, on a tint of the role's colour."""
    text = text if len(text) <= _LONGEST else f"{text[:_LONGEST]} …"
    theme, states = current_theme(), LineStates()
    states.update(text)
    colouring, roles, offset = Colouring("Term.lean", states, is_fixed=True), ["text"] * len(text), 0
    for number, line in enumerate(states.lines):
        for start, length, own in colouring.runs(number, line, states.state(number)):
            length = min(length, len(line) - start)
            roles[offset + start : offset + start + length] = [own] * length
        offset += len(line) + 1
    tinted = {at for start, end in marked for at in range(start, min(end, len(text)))}
    tint = f"; background-color: {theme.tint(role)}; text-decoration: underline"
    pieces = []
    for (own, is_tinted), group in groupby(range(len(text)), lambda at: (roles[at], at in tinted)):
        style = f"color: {getattr(theme, own)}{tint if is_tinted else ''}"
        pieces.append(f"<span style='{style}'>{escape(''.join(text[at] for at in group))}</span>")
    return monospaced("".join(pieces))
