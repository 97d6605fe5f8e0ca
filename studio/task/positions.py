"""Lean's language server and Qt count UTF-16 units. Python counts code points."""

from studio.task.document import split_lines


def utf16_length(text: str) -> int:
    return len(text) if text.isascii() else len(text.encode("utf-16-le", "surrogatepass")) // 2


def code_points(line: str, units: int) -> int:
    """The column, in code points, that is this many units into a line."""
    if line.isascii():
        return min(units, len(line))
    return len(line.encode("utf-16-le", "surrogatepass")[: 2 * units].decode("utf-16-le", "ignore"))


def offset_at(text: str, line: int, units: int) -> int:
    """The offset of a position in a text. `line` counts from 0."""
    lines = split_lines(text)
    return sum(map(len, lines[:line])) + code_points("".join(lines[line : line + 1]), units)
