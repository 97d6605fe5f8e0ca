"""A task's elaborated declarations, as the worker describes them."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from studio.task.document import digest

SORRY = "sorryAx"


@dataclass(frozen=True)
class Declaration:
    name: str
    file: str
    kind: str  # def, partial, opaque, axiom, theorem, type, constructor or field
    first_line: int
    line: int
    last_line: int
    is_spec: bool
    is_proof: bool
    uses: tuple[str, ...]
    axioms: tuple[str, ...]
    foreign_opaques: tuple[str, ...]
    hash: str

    @property
    def display_name(self) -> str:
        """Without the prefix that Lean gives private names."""
        return self.name.partition(".0.")[2] if self.name.startswith("_private.") else self.name

    def is_called(self, name: str) -> bool:
        return self.display_name == name or self.display_name.endswith("." + name)


@dataclass(frozen=True)
class BundleField:
    package: str  # the field of `RepoImpl`
    bundle: str
    name: str
    projection: str
    signature: str | None
    references: tuple[str, ...]  # the task's constants that `canonical` fills it with

    @property
    def route(self) -> str:
        return f"impl.{self.package}.{self.name}"


@dataclass(frozen=True)
class Harness:
    canonical: str
    repo_impl: str
    packages: Mapping[str, str | None]  # each field of `RepoImpl`, and its structure
    fields: tuple[BundleField, ...]
    has_joint_command: bool


@dataclass(frozen=True)
class Environment:
    declarations: Mapping[str, Declaration]
    harness: Harness | None
    harness_problem: str | None

    def in_file(self, file: str | None) -> list[Declaration]:
        return self._by_file.get(file or "", [])

    @cached_property
    def _by_file(self) -> dict[str, list[Declaration]]:
        files: dict[str, list[Declaration]] = {}
        for declaration in sorted(self.declarations.values(), key=lambda each: (each.line, len(each.name), each.name)):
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
            for name, each in self.declarations.items()
            if each.kind == "constructor" and name.rpartition(".")[0] in types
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


def meaning_hash(declarations: Iterable[Declaration]) -> str:
    return digest(*sorted(f"{declaration.name} {declaration.hash}" for declaration in declarations))


def parse_environment(reply: dict[str, Any], file_of: Mapping[str, str]) -> Environment:
    declarations = {
        entry["name"]: Declaration(
            name=entry["name"],
            file=file_of[entry["module"]],
            kind=entry["kind"],
            first_line=entry["firstLine"],
            line=entry["nameLine"],
            last_line=entry["lastLine"],
            is_spec=entry["isSpec"],
            is_proof=entry["isProof"],
            uses=tuple(entry["uses"]),
            axioms=tuple(entry["axioms"]),
            foreign_opaques=tuple(entry["foreignOpaques"]),
            hash=entry["hash"],
        )
        for entry in reply["declarations"]
    }
    harness = None
    if data := reply.get("harness"):
        fields = tuple(
            BundleField(
                api["package"],
                api["bundle"],
                api["field"],
                api["projection"],
                api["signature"],
                tuple(api["references"]),
            )
            for api in data["apis"]
        )
        harness = Harness(data["canonical"], data["repoImpl"], dict(data["packages"]), fields, data["hasJointCommand"])
    return Environment(declarations, harness, reply.get("harnessProblem"))
