"""Small changes to Lean text that need tokens only."""

from collections.abc import Container
from itertools import count

from studio.task.document import split_lines
from studio.task.edit import Splice
from studio.task.markers import read_markup
from studio.task.tokens import Kind, imports, tokenize


def line_start(text: str, offset: int) -> int:
    return text.rfind("\n", 0, offset) + 1


def line_end(text: str, offset: int) -> int:
    """The offset just past the line that holds `offset`."""
    found = text.find("\n", offset)
    return len(text) if found < 0 else found + 1


def offset_of_line(text: str, line: int) -> int:
    return sum(map(len, split_lines(text)[: line - 1]))


def terminated(text: str) -> str:
    return text if not text or text.endswith("\n") else text + "\n"


def header_end(text: str) -> int:
    """The offset just past the last import outside the `imports` slot."""
    markup = read_markup(text)
    frozen = [token for token in imports(text) if not markup.slot_at(token.line)]
    return line_end(text, frozen[-1].end) if frozen else 0


def with_import(text: str, module: str) -> str:
    if any(token.text == module for token in imports(text)):
        return text
    end = header_end(text)
    gap = "\n" if end == 0 and text.strip() and not text.startswith(("\n", "-- !benchmark")) else ""
    return f"{terminated(text[:end])}import {module}\n{gap}{text[end:]}"


def removal(text: str, start: int, end: int) -> Splice:
    """Take out whole lines, and the blank line that would otherwise be doubled."""
    blank_before = start == 0 or text.endswith("\n\n", 0, start)
    if blank_before and text.startswith("\n", end):
        end += 1
    elif blank_before and start > 0 and end == len(text):
        start -= 1
    return Splice(start, end, "")


def indented(text: str, columns: int) -> str:
    """Shift every line but the first. Lines inside a string literal stay, as their spaces are data."""
    strings = [token for token in tokenize(text) if token.kind is Kind.STRING and "\n" in token.text]
    in_string = {token.line + 1 + extra for token in strings for extra in range(token.text.count("\n"))}
    return "".join(
        line if number == 1 or number in in_string or not line.strip() else " " * columns + line
        for number, line in enumerate(split_lines(text), 1)
    )


def unused_name(wanted: str, taken: Container[str]) -> str:
    return next(name for number in count(1) if (name := f"{wanted}{number if number > 1 else ''}") not in taken)


def without_imports(text: str) -> str:
    """Blank a file's imports. Every line keeps its number."""
    found = imports(text)
    end = found[-1].end if found else 0
    return "\n" * text.count("\n", 0, end) + text[end:]
