"""Slot markers, read line by line as the grader reads them (which is not how Lean reads comments)."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache

from studio.task.document import split_lines

FILE_KEYS = ("imports", "global_aux")
NAMED_KEYS = ("code", "code_aux", "proof", "proof_aux", "claim")
AUX_KEYS = ("global_aux", "code_aux")

_MARKER = re.compile(r"--\s*!(?:benchmark\s+@(start|end)\s+(\w+)|solution\s+@(start|end))(.*)")
_FIELD = re.compile(r"\b(\w+)\s*=\s*(\S+)")


@dataclass(frozen=True)
class Marker:
    line: int
    opens: bool
    key: str  # `solution` for that prefix
    name: str | None

    @property
    def label(self) -> str:
        return slot_label(self.key, self.name)


@dataclass(frozen=True)
class Slot:
    key: str
    name: str | None
    start_line: int  # the two marker lines, 1-based
    end_line: int

    @property
    def label(self) -> str:
        return slot_label(self.key, self.name)

    def holds(self, line: int) -> bool:
        return self.start_line < line < self.end_line

    def body(self, text: str) -> str:
        return "".join(split_lines(text)[self.start_line : self.end_line - 1])


@dataclass(frozen=True)
class MarkerProblem:
    marker: Marker
    message: str


@dataclass(frozen=True)
class Markup:
    markers: tuple[Marker, ...]
    slots: tuple[Slot, ...]
    problems: tuple[MarkerProblem, ...]

    def find(self, key: str, name: str | None = None) -> Slot | None:
        """Find a slot. Of two with one identity, the grader keeps the last."""
        return next((slot for slot in reversed(self.slots) if (slot.key, slot.name) == (key, name)), None)

    def slot_at(self, line: int) -> Slot | None:
        return next((slot for slot in self.slots if slot.holds(line)), None)


def slot_label(key: str, name: str | None) -> str:
    return f"{key} def={name}" if name else key


def slot_text(key: str, name: str | None = None, body: str = "", fields: str = "") -> str:
    label = slot_label(key, name)
    return f"-- !benchmark @start {label}{fields}\n{body}-- !benchmark @end {label}\n"


@lru_cache(maxsize=256)
def read_markup(text: str) -> Markup:
    markers = tuple(_markers(text))
    slots: list[Slot] = []
    problems: list[MarkerProblem] = []
    opened: Marker | None = None
    for marker in markers:
        if marker.opens:
            if opened:
                problems.append(MarkerProblem(opened, f"not closed before the next slot opens on line {marker.line}"))
            opened = marker
        elif opened is None:
            problems.append(MarkerProblem(marker, "closes a slot that was not opened"))
        else:
            if opened.label == marker.label:
                slots.append(Slot(opened.key, opened.name, opened.line, marker.line))
            else:
                problems.append(MarkerProblem(marker, f"does not match `{opened.label}` on line {opened.line}"))
            opened = None
    if opened:
        problems.append(MarkerProblem(opened, "never closed"))
    return Markup(markers, tuple(slots), tuple(problems))


def fill_slots(text: str, bodies: Mapping[Slot, str]) -> str:
    lines = split_lines(text)
    for slot in sorted(bodies, key=lambda slot: -slot.start_line):
        lines[slot.start_line : slot.end_line - 1] = [bodies[slot]]
    return "".join(lines)


def _markers(text: str) -> Iterator[Marker]:
    skipping = False
    lines = text[: text.find("\n", text.rfind("!")) + 1 or len(text)].split("\n")  # no marker comes after the last `!`
    for number, line in [pair for pair in enumerate(lines, 1) if "-" in pair[1]]:
        if skipping:
            skipping = "-/" not in line
        elif (stripped := line.lstrip()).startswith("/-"):
            skipping = "-/" not in stripped[2:]
        elif "!" in line and (found := _MARKER.search(line)):
            edge, key, solution_edge, rest = found.groups()
            name = dict(_FIELD.findall(rest)).get("def")
            yield Marker(number, (edge or solution_edge) == "start", key or "solution", name)
