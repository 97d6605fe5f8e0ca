"""Lay text out in lines, after Wadler: a group stays on one line if it fits."""

from __future__ import annotations

from dataclasses import dataclass

WIDTH = 100


@dataclass(frozen=True)
class Break:
    flat: str | None  # None where the line must end


@dataclass(frozen=True)
class LineGroup:
    content: Layout
    indent: int = 2
    aligns: bool = False  # the indent counts from where the group starts, not from the line's


Layout = str | Break | LineGroup | list["Layout"]
SPACE, NEWLINE = Break(" "), Break(None)


def separated(separator: Layout, parts: list[Layout]) -> Layout:
    return [piece for part in parts for piece in (separator, part)][1:]


def filled(parts: list[Layout], separator: str = "") -> Layout:
    """As many on each line as fit."""
    ended: list[Layout] = [*([part, separator] for part in parts[:-1]), *parts[-1:]]
    return [*ended[:1], *(LineGroup([SPACE, part], 0) for part in ended[1:])]


def render(layout: Layout, indent: int = 0) -> str:
    pieces, column = [" " * indent], indent
    pending: list[tuple[int, bool, Layout]] = [(indent, False, layout)]
    while pending:
        margin, is_flat, part = pending.pop()
        if isinstance(part, list):
            pending += [(margin, is_flat, piece) for piece in reversed(part)]
        elif isinstance(part, LineGroup):
            fits = is_flat or _fits(part.content, WIDTH - column)
            pending.append(((column if part.aligns else margin) + part.indent, fits, part.content))
        elif (text := part if isinstance(part, str) else part.flat if is_flat else None) is not None:
            pieces.append(text)
            column += len(text)
        else:
            pieces.append("\n" + " " * margin)
            column = margin
    return "".join(pieces)


def _fits(layout: Layout, room: int) -> bool:
    pending = [layout]
    while pending and room >= 0:
        part = pending.pop()
        if isinstance(part, list):
            pending += reversed(part)
        elif isinstance(part, LineGroup):
            pending.append(part.content)
        elif (text := part if isinstance(part, str) else part.flat) is None:
            return False
        else:
            room -= len(text)
    return room >= 0
