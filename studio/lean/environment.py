"""A task's elaborated declarations, as the worker describes them."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from studio.task.document import digest

SORRY = "sorryAx"


class Declaration(Struct, frozen=True, rename="camel"):
    name: str
    module: str
    kind: str  # def, partial, opaque, axiom, theorem, type, constructor or field
    start: tuple[int, int]  # a line and a column
    end: tuple[int, int]
    line: int  # of its name
    is_instance: bool
    is_spec: bool
    is_proof: bool
    uses: tuple[str, ...]
    axioms: tuple[str, ...]
    foreign_opaques: tuple[str, ...]
    spelling: str  # its elaborated form; in an `Environment`, the digest of that
    weak_hash: str
    file: str = ""
    once_opaque: tuple[str, ...] = ()  # see `versions.is_opaque_in`

    @property
    def first_line(self) -> int:
        return self.start[0]

    @property
    def last_line(self) -> int:
        return self.end[0]

    @property
    def display_name(self) -> str:
        """Without the prefix that Lean gives private names."""
        return self.name.partition(".0.")[2] if self.name.startswith("_private.") else self.name

    def is_called(self, name: str) -> bool:
        return self.display_name == name or self.display_name.endswith("." + name)


class BundleField(Struct, frozen=True):
    package: str  # the field of `RepoImpl`
    bundle: str
    name: str
    projection: str
    signature: str | None
    references: tuple[str, ...]  # the task's constants that `canonical` fills it with

    @property
    def route(self) -> str:
        return f"impl.{self.package}.{self.name}"


class Harness(Struct, frozen=True, rename="camel"):
    canonical: str
    repo_impl: str
    packages: dict[str, str | None]  # each field of `RepoImpl`, and its structure
    fields: tuple[BundleField, ...]
    has_joint_command: bool


class Description(Struct, frozen=True, rename="camel"):
    declarations: list[Declaration]
    harness: Harness | None
    harness_problem: str | None


@dataclass(frozen=True)
class Environment:
    declarations: Mapping[str, Declaration]
    harness: Harness | None
    harness_problem: str | None

    @classmethod
    def of(cls, description: Description, file_of: Mapping[str, str]) -> "Environment":
        declarations = {
            found.name: replace(found, file=file_of[found.module], spelling=digest(found.spelling))
            for found in description.declarations
        }
        return cls(declarations, description.harness, description.harness_problem)

    @property
    def axioms(self) -> list[Declaration]:
        return [declaration for declaration in self.declarations.values() if declaration.kind == "axiom"]

    @property
    def axioms_digest(self) -> str:
        return self.meaning_of(axiom.name for axiom in self.axioms).digest[:32] if self.axioms else ""

    def in_file(self, file: str | None) -> list[Declaration]:
        return self._by_file.get(file or "", [])

    @cached_property
    def _by_file(self) -> dict[str, list[Declaration]]:
        files: dict[str, list[Declaration]] = {}
        for declaration in sorted(self.declarations.values(), key=lambda d: (d.line, len(d.name), d.name)):
            files.setdefault(declaration.file, []).append(declaration)
        return files

    def reach(self, roots: Iterable[str]) -> dict[str, str | None]:
        """What `roots` rest on outside proofs, nearest first, each with the declaration that led to it."""
        via: dict[str, str | None] = {root: None for root in roots if root in self.declarations}
        queue = list(via)
        for name in queue:
            declaration = self.declarations[name]
            for used in () if declaration.kind == "theorem" or name in self._containers else declaration.uses:
                if used not in via and used in self.declarations:
                    via[used] = name
                    queue.append(used)
        return via

    @cached_property
    def _containers(self) -> set[str]:
        """`RepoImpl` and the bundles mention every signature, but a spec rests only on the fields that it uses."""
        if self.harness is None:
            return set()
        types = {self.harness.repo_impl, *filter(None, self.harness.packages.values())}
        return types | {
            name
            for name, declaration in self.declarations.items()
            if declaration.kind == "constructor" and name.rpartition(".")[0] in types
        }

    def fields_of(self, spec: str) -> list[BundleField]:
        """The APIs that a spec reaches through `impl`."""
        reached = self.reach([spec])
        fields = self.harness.fields if self.harness else ()
        return [field for field in fields if field.projection in reached]

    def support_of(self, spec: str) -> list[Declaration]:
        """All that `spec canonical` rests on."""
        references = [name for field in self.fields_of(spec) for name in field.references]
        return [self.declarations[name] for name in self.reach([spec, *references])]

    def meaning_of(self, names: Iterable[str]) -> "Meaning":
        """Of these declarations with all that they rest on."""
        return Meaning.of([self.declarations[name] for name in self.reach(names)])


class Meaning(NamedTuple):
    """What some declarations say, whatever their layout, comments, proofs and names of variables."""

    digest: str
    weak_hash: str  # stood for it in format 1, so waivers, reviews and releases may still hold it

    @classmethod
    def of(cls, declarations: Sequence[Declaration]) -> "Meaning":
        return cls(
            digest(*sorted(f"{declaration.name} {declaration.spelling}" for declaration in declarations)),
            digest(*sorted(f"{declaration.name} {declaration.weak_hash}" for declaration in declarations)),
        )
