"""What a reader finds in a file."""

from dataclasses import dataclass, field
from enum import StrEnum


class ItemKind(StrEnum):
    TYPE = "type"
    FUNCTION = "function"
    CONSTANT = "constant"
    CONTRACT = "contract"  # the `requires` and `ensures` of one function
    LEMMA = "lemma"
    TEST = "test"


@dataclass(frozen=True)
class SourceItem:
    name: str  # with the scopes around it in its file, joined by dots
    kind: ItemKind
    file: str
    line: int  # of its name
    first_line: int
    last_line: int
    signature: str
    doc: str = ""
    mentions: frozenset[str] = field(default=frozenset(), repr=False, compare=False)  # words that may name others
    span: tuple[int, int] = field(default=(0, 0), repr=False, compare=False)  # offsets in its file's text
    container: str = field(default="", repr=False, compare=False)  # the header of the Rust `impl` or trait around it
    overloads: int = field(default=0, repr=False, compare=False)  # Python's `@overload` stubs that it stands for too

    @property
    def short_name(self) -> str:
        return self.name.rpartition(".")[2]


Declaration = SourceItem  # the name that it was released under


@dataclass(frozen=True)
class Unparsed:
    file: str
    reason: str


@dataclass
class Reading:
    """One file. With a `problem`, the declarations are those that could be read all the same."""

    declarations: list[SourceItem] = field(default_factory=list)
    imports: set[str] = field(default_factory=set)  # each word that may name another file or module
    problem: str = ""


def one_line(text: str) -> str:
    return " ".join(text.split())
