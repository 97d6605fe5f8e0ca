"""Where a file's commands and their parts lie, as Lean parsed and elaborated them."""

from bisect import bisect_left
from dataclasses import dataclass
from itertools import accumulate
from typing import Any, NamedTuple

from studio.errors import InputError
from studio.task.document import line_at
from studio.task.source_text import line_end, line_start
from studio.task.tokens import name_parts


class Span(NamedTuple):
    start: int
    end: int

    def of(self, text: str) -> str:
        return text[self.start : self.end]

    def holds(self, other: "Span") -> bool:
        return self.start <= other.start and other.end <= self.end


@dataclass(frozen=True)
class Meaning:
    type: str
    universes: list[str]
    unwritten_binders: list[str]  # those from `variable` or automatic binding
    written_binders: list[str]
    restated: str | None  # the statement through `impl`, as Lean prints it
    through_helper: bool
    obstacle: str | None


@dataclass(frozen=True)
class Definition:
    name: str
    keyword: str
    is_proof: bool
    is_proposition: bool
    takes_impl: bool
    span: Span
    keyword_span: Span
    identifier: Span
    doc: Span | None
    binders: Span | None
    type: Span | None
    value: Span | None
    measure: Span | None
    meaning: Meaning | None

    @property
    def short_name(self) -> str:
        return name_parts(self.name)[-1]

    def is_called(self, name: str) -> bool:
        return f".{self.name}".endswith(f".{name}")


@dataclass(frozen=True)
class Reference:
    span: Span
    constant: str


@dataclass(frozen=True)
class LeanCommand:
    span: Span
    lines: Span  # the whole lines that it covers
    kind: str
    namespace: str
    scopes: list[str]  # open after it, innermost first
    opened: list[str]
    definitions: list[Definition]
    references: list[Reference]


@dataclass(frozen=True)
class Outline:
    file: str
    text: str
    commands: list[LeanCommand]
    problems: list[tuple[int, str]]

    def line(self, offset: int) -> int:
        return line_at(self.text, offset)

    def namespace_at(self, offset: int) -> str:
        following = [command for command in self.commands if command.span.start >= offset]
        if following:
            return following[0].namespace
        return self.commands[-1].namespace if self.commands and self.commands[-1].scopes else ""


@dataclass(frozen=True)
class Located:
    """One definition, in its command and file."""

    outline: Outline
    command: LeanCommand
    definition: Definition

    @property
    def line(self) -> int:
        return self.outline.line(self.definition.identifier.start)

    def refusal(self, cause: str) -> InputError:
        return InputError(f"`{self.definition.name}` {cause}", self.outline.file, self.line)

    @property
    def meaning(self) -> Meaning:
        assert self.definition.meaning, "the outline was asked to focus on this definition"
        return self.definition.meaning


def parse_outline(file: str, text: str, reply: dict[str, Any]) -> Outline:
    byte_offsets = [0, *accumulate(len(character.encode()) for character in text)]

    def span(pair: list[int]) -> Span:
        return Span(*(bisect_left(byte_offsets, offset) for offset in pair))

    def definition(data: dict[str, Any]) -> Definition:
        meaning = data["meaning"] and Meaning(
            *(data["meaning"][key] for key in ("type", "universes", "unwrittenBinders", "writtenBinders")),
            *(data["meaning"][key] for key in ("restated", "throughHelper", "obstacle")),
        )
        return Definition(
            name=data["name"],
            keyword=data["keyword"],
            is_proof=data["isProof"],
            is_proposition=data["isProposition"],
            takes_impl=data["takesImpl"],
            span=span(data["span"]),
            keyword_span=span(data["keywordSpan"]),
            identifier=span(data["identifier"]),
            meaning=meaning,
            **{key: data[key] and span(data[key]) for key in ("doc", "binders", "type", "value", "measure")},
        )

    def command(data: dict[str, Any]) -> LeanCommand:
        whole = span(data["span"])
        return LeanCommand(
            span=whole,
            lines=Span(line_start(text, whole.start), line_end(text, whole.end)),
            kind=data["kind"].rpartition(".")[2],
            namespace=data["namespace"],
            scopes=data["scopes"],
            opened=data["opened"],
            definitions=[definition(entry) for entry in data["declarations"]],
            references=[Reference(span(entry["span"]), entry["constant"]) for entry in data["references"]],
        )

    problems = [(problem["line"], problem["message"]) for problem in reply["problems"]]
    return Outline(file, text, [command(entry) for entry in reply["commands"]], problems)
