"""The two slots that an Impl file has once, `imports` and `global_aux`, and taking slots out."""

from studio.task.edit import spliced
from studio.task.markers import FILE_KEYS, Slot, read_markup, slot_text
from studio.task.source_text import header_end, offset_of_line, removal, terminated


def slot_offsets(text: str, slot: Slot) -> tuple[int, int]:
    """The offsets of a slot's start and end, markers included."""
    return offset_of_line(text, slot.start_line), offset_of_line(text, slot.end_line + 1)


def with_imports_slot(text: str) -> str:
    if read_markup(text).find("imports"):
        return text
    end = header_end(text)
    return terminated(text[:end]) + slot_text("imports") + ("" if end else "\n") + text[end:]


def without_markers(text: str, key: str, name: str | None = None) -> str:
    """Remove a slot's markers. Its content stays, as ordinary text."""
    slot = read_markup(text).find(key, name)
    if slot is None:
        return text
    start, end = slot_offsets(text, slot)
    body = slot.body(text)
    return text[:start] + body + text[end:] if body.strip() else spliced(text, [removal(text, start, end)])


def without_idle_slots(text: str) -> str:
    """Remove the slots of a file with nothing to edit, which should have no markers."""
    slots = read_markup(text).slots
    if any(slot.key not in FILE_KEYS or slot.body(text).strip() for slot in slots):
        return text
    for key in FILE_KEYS:
        text = without_markers(text, key)
    return text
