"""Carry an outline over a change to its file, so that Lean need not read the file again."""

from bisect import bisect_right
from typing import TypeVar

from msgspec.structs import asdict, replace

from studio.authoring.outline import LeanCommand, Outline, Span
from studio.lean.protocol import Message, Problem
from studio.task.document import line_at
from studio.task.source_text import line_end
from studio.task.tokens import code_tokens

R = TypeVar("R", bound=Message)


def carried(outline: Outline, text: str) -> Outline:
    """The commands whose lines stand unchanged in `text`, at their new places."""
    if text == outline.text:
        return outline
    commands, problems = [], []
    for command in outline.commands:
        lines = command.lines.of(outline.text)
        before, after = _line_starts_of(lines, outline.text), _line_starts_of(lines, text)
        if len(before) != len(after):
            continue
        start = after[before.index(command.lines.start)]
        moved = _shifted_command(command, start - command.lines.start)
        commands.append(replace(moved, lines=Span(start, line_end(text, moved.span.end))))
        first, last = (outline.line(offset) for offset in command.span)
        shift = line_at(text, start) - first
        own = [problem for problem in outline.problems if first <= problem.line <= last]
        problems += [Problem(problem.line + shift, problem.message) for problem in own]
    return Outline(outline.file, text, sorted(commands, key=lambda command: command.span), problems)


def stray_words(outline: Outline) -> list[str]:
    """The code that is in no command. In an outline that Lean made, that is the imports."""
    starts = [command.span.start for command in outline.commands]

    def is_covered(offset: int) -> bool:
        index = bisect_right(starts, offset) - 1
        return index >= 0 and offset < outline.commands[index].span.end

    return [token.text for token in code_tokens(outline.text) if not is_covered(token.start)]


def _line_starts_of(lines: str, text: str) -> list[int]:
    padded, found = f"\n{text}", [-1]
    while (start := padded.find(f"\n{lines}", found[-1] + 1)) >= 0:
        found.append(start)
    return found[1:]


def _shifted_command(command: LeanCommand, distance: int) -> LeanCommand:
    return replace(
        _shifted(command, distance),
        definitions=[_shifted(definition, distance) for definition in command.definitions],
        references=[_shifted(reference, distance) for reference in command.references],
    )


def _shifted(record: R, distance: int) -> R:
    spans = {name: value for name, value in asdict(record).items() if isinstance(value, Span)}
    return replace(record, **{name: Span(start + distance, end + distance) for name, (start, end) in spans.items()})
