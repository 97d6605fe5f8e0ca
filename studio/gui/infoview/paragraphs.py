"""What the infoview says about a place, paragraph by paragraph."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from studio.gui.language.overlay import message_mark
from studio.lean.client.passage import Passage
from studio.lean.client.place_info import PlaceInfo

_MOST_MESSAGES = 8
_CHARACTERS_AT_FIRST = 2000  # of goals. More would take long enough to draw to be felt while typing
OUT_OF_DATE = "↺ Out of date"


@dataclass(frozen=True)
class Heading:
    text: str
    role: str = "muted"
    link: str = ""
    on_link: Callable[[], object] | None = None
    starts_place: bool = False


@dataclass(frozen=True)
class Hint:
    text: str


@dataclass(frozen=True)
class Code:
    passage: Passage
    is_faded: bool = False


Paragraph = Heading | Hint | Code


def paragraphs_of(info: PlaceInfo, *, is_faded: bool, show_all: Callable[[], object] | None) -> Iterator[Paragraph]:
    """With `show_all`, a long list of goals ends early in a link that calls it."""
    count, length = info.goal_count, 0
    if count:
        yield Heading("1 goal" if count == 1 else f"{count} goals")
    elif info.is_in_proof:
        yield Heading("✓ No goals", "muted" if is_faded else "good")
    for index in range(count):
        if show_all and length > _CHARACTERS_AT_FIRST:
            yield Heading(f"and {count - index} more", link="Show all", on_link=show_all)
            break
        goal = info.goal(index)
        length += len(goal.text)
        yield Code(goal, is_faded)
    if expected := info.expected_type():
        yield Heading("Expected type")
        yield Code(expected, is_faded)
    for message, passage in info.messages(_MOST_MESSAGES):
        mark = message_mark(message)
        kind = {"✗": "✗ Error", "▲": "▲ Warning"}.get(mark.shape, "Message")
        yield Heading(f"{kind} on line {message.range.start.line + 1}", mark.role)
        yield Code(passage, is_faded)
