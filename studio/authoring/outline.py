"""Where a file's commands and their parts lie, as Lean parsed and elaborated them."""

from bisect import bisect_left
from dataclasses import dataclass
from itertools import accumulate
from typing import ClassVar, NamedTuple, TypeVar

from msgspec import field
from msgspec.structs import asdict, replace

from studio.errors import InputError
from studio.lean.protocol import Message, Problem, Request
from studio.task.document import line_at
from studio.task.source_text import line_end, line_start
from studio.task.tokens import name_parts

R = TypeVar("R", bound=Message)


class Span(NamedTuple):
    start: int
    end: int

    def of(self, text: str) -> str:
        return text[self.start : self.end]

    def holds(self, other: "Span") -> bool:
        return self.start <= other.start and other.end <= self.end


class Elaboration(Message, frozen=True):
    type: str
    universes: list[str]
    unwritten_binders: list[str]  # those from `variable` or automatic binding
    written_binders: list[str]
    restated: str | None  # the statement through `impl`, as Lean prints it
    through_helper: bool
    obstacle: str | None


class Definition(Message, frozen=True):
    name: str
    keyword: str
    is_proof: bool
    is_proposition: bool
    is_type: bool  # or a proposition, or a family of either
    is_private: bool
    takes_impl: bool
    span: Span
    keyword_span: Span
    identifier: Span
    doc: Span | None
    binders: Span | None
    type: Span | None
    value: Span | None
    measure: Span | None
    meaning: Elaboration | None

    @property
    def short_name(self) -> str:
        return name_parts(self.name)[-1]

    def is_called(self, name: str) -> bool:
        return f".{self.name}".endswith(f".{name}")


class Reference(Message, frozen=True):
    span: Span
    constant: str


class LeanCommand(Message, frozen=True):
    span: Span
    kind: str
    namespace: str
    scopes: list[str]  # open after it, innermost first
    opened: list[str]
    definitions: list[Definition] = field(name="declarations")
    references: list[Reference]
    lines: Span = Span(0, 0)  # the whole lines that it covers

    def uses(self, other: "LeanCommand") -> bool:
        names = {definition.name for definition in other.definitions}
        return other is not self and any(use.constant in names for use in self.references)


class OutlineReply(Message, frozen=True):
    """Its spans count bytes."""

    commands: list[LeanCommand]
    problems: list[Problem]


class ReadOutline(Request[OutlineReply], frozen=True, tag="outline"):
    seconds: ClassVar[float] = 600
    text: str
    focus: list[str]  # the ends of the names whose meanings are wanted
    routes: list[tuple[str, str]]  # each API's definition, and the term that reaches it through `impl`


@dataclass(frozen=True)
class Outline:
    file: str
    text: str
    commands: list[LeanCommand]
    problems: list[Problem]

    def line(self, offset: int) -> int:
        return line_at(self.text, offset)

    @property
    def located(self) -> list["Located"]:
        return [Located(self, command, definition) for command in self.commands for definition in command.definitions]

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

    @property
    def stated_references(self) -> list[Reference]:
        """What it mentions, outside a theorem's proof."""
        definition = self.definition
        end = definition.value.start if definition.is_proof and definition.value else definition.span.end
        return [use for use in self.command.references if Span(definition.span.start, end).holds(use.span)]

    def refusal(self, cause: str) -> InputError:
        return InputError(f"`{self.definition.name}` {cause}", self.outline.file, self.line)

    @property
    def meaning(self) -> Elaboration:
        assert self.definition.meaning, "the outline was asked to focus on this definition"
        return self.definition.meaning


def outline_of(file: str, text: str, reply: OutlineReply) -> Outline:
    byte_offsets = [0, *accumulate(len(character.encode()) for character in text)]

    def in_characters(record: R) -> R:
        spans = {name: value for name, value in asdict(record).items() if isinstance(value, Span)}
        return replace(
            record, **{name: Span(*(bisect_left(byte_offsets, at) for at in span)) for name, span in spans.items()}
        )

    commands = [
        replace(
            command,
            lines=Span(line_start(text, command.span.start), line_end(text, command.span.end)),
            kind=command.kind.rpartition(".")[2],
            definitions=list(map(in_characters, command.definitions)),
            references=list(map(in_characters, command.references)),
        )
        for command in map(in_characters, reply.commands)
    ]
    return Outline(file, text, commands, reply.problems)
