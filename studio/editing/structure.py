"""Brackets, indentation and folds. Lines and columns count from 0."""

import re

from studio.editing.line_states import LineStates

PAIRS = {"(": ")", "[": "]", "{": "}", "⟨": "⟩", "‹": "›", "⟦": "⟧", "⦃": "⦄"}
INDENT = "  "
_OPENERS = {closer: opener for opener, closer in PAIRS.items()}
_FURTHEST_BRACKET = 300  # lines
_OPENS_BLOCK = re.compile(r"(?:\b(?:by|do|where|then|else|from|fun)|:=|=>|↦|[(\[{⟨]|^\s*[∀∃].*,)\s*$")
_BULLET = re.compile(r"\s*[·.]\s+(?=\S)")
_SCOPE = re.compile(r"(?:noncomputable |public )?(?:namespace|section|mutual)\b")
_SCOPE_END = re.compile(r"end\b")
Place = tuple[int, int]


def matching_bracket(text: LineStates, line: int, column: int) -> Place | None:
    bracket = text.code(line)[column : column + 1]
    other = PAIRS.get(bracket) or _OPENERS.get(bracket)
    if other is None:
        return None
    step, depth = (1 if bracket in PAIRS else -1), 0
    for index in range(line, max(-1, min(line + step * _FURTHEST_BRACKET, len(text.lines))), step):
        code = text.code(index)
        first = column if index == line else 0 if step > 0 else len(code) - 1
        if bracket not in code and other not in code:
            continue
        for at in range(first, len(code) if step > 0 else -1, step):
            depth += (code[at] == bracket) - (code[at] == other)
            if depth == 0:
                return index, at
    return None


def indentation(line: str) -> int:
    return len(line) - len(line.lstrip(" "))


def indent_after(code: str) -> str:
    """For the line that follows this code."""
    bullet = _BULLET.match(code)
    return " " * (bullet.end() if bullet else indentation(code)) + (INDENT if _OPENS_BLOCK.search(code) else "")


def shifted(lines: list[str], outwards: bool) -> list[str]:
    if outwards:
        return [line[min(indentation(line), len(INDENT)) :] for line in lines]
    return [INDENT + line if line.strip() else line for line in lines]


def comments_toggled(lines: list[str]) -> list[str]:
    """Slot markers stay as they are: without its dashes, one would no longer be a marker."""
    chosen = [line for line in lines if line.strip() and not line.lstrip().startswith("-- !")]
    if all(line.lstrip().startswith("--") for line in chosen):
        return [re.sub(r"-- ?", "", line, count=1) if line in chosen else line for line in lines]
    column = min(map(indentation, chosen))
    return [f"{line[:column]}-- {line[column:]}" if line in chosen else line for line in lines]


def can_fold(text: LineStates, line: int) -> bool:
    return fold_end(text, line, at_most=4) is not None


def fold_end(text: LineStates, line: int, at_most: int | None = None) -> int | None:
    """The last line that folds into this one: of its comment, its scope, or what is indented below it."""
    below = range(line + 1, len(text.lines))[:at_most]
    code = text.code(line)
    if not below or text.state(line):
        return None
    if text.state(line + 1):
        return next((index for index in below if not text.state(index + 1)), below[-1])
    if _SCOPE.match(code):
        depth = 1
        for index in below:
            if (_SCOPE.match(text.lines[index]) or _SCOPE_END.match(text.lines[index])) and not text.state(index):
                depth += 1 if _SCOPE.match(text.lines[index]) else -1
            if depth == 0:
                return index
        return below[-1]
    last = None
    if code.strip():
        for index in below:
            other = text.lines[index]
            if other.startswith("-- !benchmark @end") and last == index - 1:
                last = index
            elif other.strip() and not other.startswith("--"):
                if indentation(other) <= indentation(code) and not (other.startswith("|") and not code.startswith("|")):
                    break
                last = index
    return last
