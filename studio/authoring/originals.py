"""Marked declarations as they were written, so that unmarking loses nothing, not even a theorem's proof."""

from dataclasses import asdict, dataclass

from studio.authoring.outline import LeanCommand, Outline
from studio.task.curation import read_record, with_entry
from studio.task.model import Task
from studio.task.source_text import offset_of_line


@dataclass(frozen=True)
class Original:
    file: str
    original: str
    marked: str
    after: str | None = None  # the declaration that it followed, if marking moved it


def original_of(task: Task, name: str) -> Original | None:
    entry = read_record(task).get("originals", {}).get(name)
    return Original(entry["file"], entry["original"], entry["marked"], entry.get("after")) if entry else None


def with_original(task: Task, name: str, original: Original | None) -> Task:
    entries = {key: value for key, value in read_record(task).get("originals", {}).items() if key != name}
    return with_entry(task, "originals", entries | ({name: asdict(original)} if original else {}))


def anchor_before(outline: Outline, command: LeanCommand) -> str | None:
    """What comes just before a command: a declaration's name, or the text of a command that has none."""
    earlier = outline.commands[: outline.commands.index(command)]
    return _anchor(outline, earlier[-1]) if earlier else None


def offset_after(task: Task, outline: Outline, anchor: str | None) -> int | None:
    """The first place past an anchor that is in no slot."""
    command = next((command for command in outline.commands if _anchor(outline, command) == anchor), None)
    if command is None:
        return None
    slot = task.markup(outline.file).slot_at(outline.line(command.span.end))
    return offset_of_line(outline.text, slot.end_line + 1) if slot else command.lines.end


def _anchor(outline: Outline, command: LeanCommand) -> str:
    return command.definitions[-1].name if command.definitions else command.span.of(outline.text).partition("\n")[0]
