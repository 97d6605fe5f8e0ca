"""A file's commands as Lean parsed them, and the parts of a term."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import accumulate

from studio.repairs.requests import SyntaxTree
from studio.task.document import line_at
from studio.task.edit import Splice, spliced

ARROWS = ("→", "->")
_SETTINGS = ("open", "variable", "universe", "set_option")
_SECTIONS = ("namespace", "section", "noncomputableSection")
_VALUES = ("declValSimple", "declValEqns")


@dataclass(frozen=True, eq=False)
class Node:
    kind: str
    start: int
    end: int
    children: tuple["Node", ...]
    source: str = field(repr=False)

    @property
    def text(self) -> str:
        return self.source[self.start : self.end]

    @property
    def operator(self) -> str | None:
        """If it is a term with an infix operator."""
        kinds = [child.kind for child in self.children]
        return self.children[1].text if len(kinds) == 3 and kinds[1] == "atom" and "atom" not in kinds[::2] else None

    @property
    def keyword(self) -> str:
        """The word or symbol that it starts with, such as `∀` or `if`."""
        return self.children[0].text if self.children and self.children[0].kind == "atom" else ""

    @property
    def bare(self) -> "Node":
        """Without the brackets around it."""
        return self.children[-2].bare if self.kind == "paren" and len(self.children) == 3 else self

    @property
    def body(self) -> "Node | None":
        """What follows a `∀`, a `let` or a premise."""
        opens = self.keyword in ("∀", "forall", "let", "have") or self.operator in ARROWS
        return self.children[-1] if opens else None

    def walk(self) -> Iterator["Node"]:
        yield self
        for child in self.children:
            yield from child.walk()

    def find(self, *kinds: str) -> "Node | None":
        return next((node for node in self.walk() if node.kind in kinds), None)

    def words(self) -> list[str]:
        return [node.text for node in self.walk() if node.kind == "ident"]

    def replaced_by(self, text: str) -> Splice:
        return Splice(self.start, self.end, text)

    def edited(self, splices: Iterable[Splice]) -> str:
        return spliced(self.source[: self.end], splices)[self.start :]

    @property
    def name(self) -> "Node":
        """Of a declaration."""
        identifier = self.find("declId")
        return identifier.children[0] if identifier else self

    @property
    def value(self) -> "Node | None":
        """Of a definition: what follows its `:=`, or its equations."""
        value = self.find(*_VALUES)
        return value.children[1] if value and value.kind == "declValSimple" else value

    @property
    def statement(self) -> "Node | None":
        """Of a spec, which may take `impl` by a `fun`."""
        value = self.value
        return value.children[-1].children[-1] if value and value.keyword == "fun" else value

    @property
    def binders(self) -> list["Node"]:
        """Of a declaration."""
        signature = self.find("optDeclSig", "declSig")
        return [part for part in signature.children if part.kind != "typeSpec"] if signature else []


def bound_names(binders: Iterable[Node]) -> list[str]:
    """The names that some binders introduce, without those in their types."""
    names = []
    for binder in binders:
        if binder.kind == "ident":
            names.append(binder.text)
        elif binder.kind != "typeSpec":
            parts = [part.text for part in binder.children]
            named = binder.children[: parts.index(":")] if ":" in parts else binder.children
            names += [word for part in named for word in part.words()]
    return names


@dataclass(frozen=True)
class Scope:
    """What must stand around a command elsewhere, for it to mean what it does in its file."""

    opening: tuple[str, ...]
    closing: tuple[str, ...]

    def around(self, text: str) -> str:
        return "\n".join(["section", *self.opening, text, *self.closing, "end", ""])


@dataclass(frozen=True)
class ParsedFile:
    path: str
    text: str
    commands: tuple[Node, ...]

    @classmethod
    def of(cls, path: str, text: str, trees: Iterable[SyntaxTree]) -> "ParsedFile":
        offsets = [0, *accumulate(len(character.encode()) for character in text)]

        def node(tree: SyntaxTree) -> Node:
            start, end = (bisect_left(offsets, at) for at in tree.span)
            return Node(tree.kind, start, end, tuple(map(node, tree.children)), text)

        return cls(path, text, tuple(map(node, trees)))

    def command_at(self, line: int) -> Node:
        return next((found for found in self.commands if line <= line_at(self.text, found.end)), self.commands[-1])

    def scope_at(self, offset: int) -> Scope:
        levels: list[list[Node]] = [[]]
        for command in (command for command in self.commands if command.end <= offset):
            if command.kind in _SECTIONS:
                levels.append([command])
            elif command.kind == "end" and levels[1:]:
                levels.pop()
            elif command.kind in _SETTINGS:
                levels[-1].append(command)
        names = [
            level[0].text.partition("section" if "ection" in level[0].kind else "namespace")[2] for level in levels[1:]
        ]
        opening = tuple(command.text for level in levels for command in level)
        return Scope(opening, tuple(f"end{name}" for name in reversed(names)))
