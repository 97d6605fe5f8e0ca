"""Drafts are tried in Lean one by one, so that only those that build are kept."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path, PurePosixPath
from typing import Any, TypeVar

from studio.errors import StudioError
from studio.lean.job import Job
from studio.lean.managed import MANAGED_VERSION
from studio.lean.protocol import AddDeclarations, CallFunction, CallReply, InferSignature, R, Request
from studio.lean.session import Lean
from studio.lean.worker import RequestError, Worker, WorkerLostError
from studio.sources.declarations import SourceItem, one_line
from studio.task.links import Role
from studio.task.manifest import signature_name
from studio.task.markers import slot_text
from studio.task.scaffold import new_task
from studio.task.source_text import unused_name
from studio.translate import ir
from studio.translate.cycles import components
from studio.translate.prelude import Prelude
from studio.translate.printer import Printer, signature_text
from studio.translate.quoting import doc_comment, lean_word, reserved_names
from studio.translate.refusal import RefusalError

V = TypeVar("V")


@dataclass(frozen=True)
class DraftUnit:
    declared: ir.Declared
    source: SourceItem
    role: Role
    needs: tuple[str, ...]
    group: tuple[str, ...] = ()  # the units of its `mutual` block, which all have the same needs
    is_for_testing: bool = False  # it goes into `Testing.lean`, and not into the task

    @property
    def name(self) -> str:
        return self.declared.name

    @property
    def text(self) -> str:
        if self.role is Role.API and isinstance(self.declared, ir.Def):
            return api_text(self.declared)
        return self.in_block(Printer().declaration(self.declared))

    def in_block(self, text: str) -> str:
        """Its text, with the line that opens or closes its `mutual` block."""
        opening = "mutual\n\n" if self.group[:1] == (self.name,) else ""
        return opening + text + ("\nend\n" if self.group[-1:] == (self.name,) else "")


def api_text(definition: ir.Def, helpers: str = "") -> str:
    name, signature = definition.name, signature_name(definition.name)
    header = f"{doc_comment(definition.doc)}{definition.keyword} {name} : {signature} :=\n"
    code = slot_text("code", name, Printer().api_body(definition))
    return "\n".join(
        [f"abbrev {signature} := {signature_text(definition)}\n", slot_text("code_aux", name, helpers), header + code]
    )


def _first_accepted(versions: Iterable[V], add: Callable[[V], None]) -> int:
    refusals: list[RefusalError] = []
    for version in versions:
        try:
            add(version)
            return len(refusals)
        except RefusalError as error:
            refusals.append(error)
    raise refusals[0]


class DraftCompiler:
    def __init__(self, worker: Worker, job: Job, root: str, names: Mapping[SourceItem, str]) -> None:
        """`names` are those that items have had before."""
        self.job, self.root = job, root
        self.prelude = Prelude()
        self.units: dict[str, DraftUnit] = {}
        self._worker = worker
        self._names = dict(names)
        self._taken = {*reserved_names(), root, f"{root}Bundle", *names.values()}
        self._loaded: set[str] = set()

    def name_of(self, source: SourceItem, wanted: str) -> str:
        """A second item that wants a name gets that of its scope or file with it."""
        if source not in self._names:
            scope = source.name.removesuffix(".contract").rpartition(".")[0].rpartition(".")[2]
            qualifier = lean_word(scope or PurePosixPath(source.file).stem, capital=True)
            is_own = wanted in self._taken and wanted not in reserved_names() and qualifier.lower() != wanted.lower()
            self._names[source] = self.fresh_name(wanted + qualifier if is_own else wanted)
        return self._names[source]

    def fresh_name(self, wanted: str) -> str:
        is_variable = re.fullmatch(r"[A-Z]\d?", wanted)
        name = unused_name(
            wanted + "Type" if is_variable else wanted + "Of" if wanted in reserved_names() else wanted, self._taken
        )
        self._taken |= {name, signature_name(name)}
        return name

    def unit_of(self, source: SourceItem) -> DraftUnit | None:
        return self.units.get(self._names.get(source, ""))

    def is_taken(self, name: str) -> bool:
        return name in self._taken

    def needed_units(self, is_wanted: Callable[[DraftUnit], bool], kept: Iterable[str]) -> dict[str, DraftUnit]:
        """Without the helpers of items that were then refused."""
        needed = set(kept)
        for name, unit in reversed(self.units.items()):
            if name in needed or (is_wanted(unit) and name == self._names.get(unit.source)):
                needed |= {name, *unit.needs}
        return {name: unit for name, unit in self.units.items() if name in needed}

    def loop_names(self, function: str) -> Iterator[str]:
        """For `lowered`. They are taken only once they are added, so each version of a function may try the same."""
        names = (f"{function}Loop{number if number > 1 else ''}" for number in count(1))
        return (name for name in names if name not in self._taken)

    def add(self, declared: ir.Declared, source: SourceItem, role: Role) -> None:
        self.add_all([declared], source, role)

    def add_all(self, declarations: Sequence[ir.Declared], source: SourceItem, role: Role) -> None:
        """All or none. All but the last are helpers."""
        units: dict[str, DraftUnit] = {}
        for declared in declarations:
            needs = tuple(sorted(name for name in ir.mentioned(declared) if name in self.units or name in units))
            # A solver writes code, so what cannot be run stays frozen.
            is_code = (
                isinstance(declared, ir.Def) and declared.keyword == "def" and ir.PROP not in ir.nodes(declared.result)
            )
            has_role = declared is declarations[-1] and (is_code or role is Role.SPEC)
            units[declared.name] = DraftUnit(declared, source, role if has_role else Role.HELPER, needs)
        self._keep(units)

    def add_together(
        self, declarations: Sequence[tuple[ir.Declared, SourceItem]], *, is_for_testing: bool = False
    ) -> None:
        """All or none, as helpers. They may come in any order, and those that use each other share a `mutual` block."""
        given = {declared.name: (declared, source) for declared, source in declarations}
        uses = {name: ir.mentioned(declared) for name, (declared, _) in given.items()}
        units = {}
        for names in components(list(given), lambda name: uses[name] & given.keys()):
            needs = sorted({need for name in names for need in uses[name] if need in self.units or need in given})
            group = tuple(names) if len(names) > 1 else ()
            for name in names:
                others = tuple(need for need in needs if need != name)
                units[name] = DraftUnit(*given[name], Role.HELPER, others, group, is_for_testing)
        self._keep(units)

    def _keep(self, units: Mapping[str, DraftUnit]) -> None:
        self._load(*units.values())
        self.units |= units
        self._taken |= units.keys()

    def add_first(self, versions: Iterable[Sequence[ir.Declared]], source: SourceItem, role: Role) -> int:
        """The position of the first version that builds. All but its last declaration are helpers."""
        return _first_accepted(versions, lambda version: self.add_all(version, source, role))

    def add_first_together(self, versions: Iterable[Sequence[tuple[ir.Declared, SourceItem]]]) -> int:
        """The position of the first version that builds."""
        return _first_accepted(versions, self.add_together)

    def with_inferred_types(self, definition: ir.Def, source: SourceItem) -> ir.Def:
        """Lean fills in the types that are holes."""
        trial = replace(definition, name=self.fresh_name("trial"))
        trial = ir.rewritten(trial, lambda node: ir.Const(trial.name) if node == ir.Const(definition.name) else node)
        self._load(DraftUnit(trial, source, Role.HELPER, self._needs(trial)))
        *types, result = map(
            self._type_from, self._ask(InferSignature(f"{self.root}.{trial.name}", len(trial.binders)))
        )
        binders = (
            replace(binder, type=its) if binder.type == ir.HOLE else binder
            for binder, its in zip(definition.binders, types, strict=True)
        )
        return replace(definition, binders=tuple(binders), result=result)

    def _type_from(self, tree: list[Any] | None) -> ir.LeanType:
        if tree is None:
            raise RefusalError("a type that depends on a value cannot be translated yet")
        name = tree[0].removeprefix(f"{self.root}.")
        return ir.LeanType("×" if name == "Prod" else name, tuple(map(self._type_from, tree[1:])))

    def _needs(self, declared: ir.Declared) -> tuple[str, ...]:
        return tuple(sorted(name for name in ir.mentioned(declared) if name in self.units))

    def call(self, name: str, inputs: list[Any]) -> CallReply:
        self._load(self.units[name])
        return self._ask(CallFunction(f"{self.root}.{name}", inputs))

    def problem_with(self, text: str) -> str | None:
        """Lean's first complaint. What a sound text declares stays, until the worker is lost."""
        problems = self._ask(AddDeclarations(f"\n{text}"))
        return one_line(problems[0].message)[:300] if problems else None

    def _load(self, *units: DraftUnit) -> None:
        names = {unit.name for unit in units}
        if names <= self._loaded:
            return
        for name in (need for unit in units for need in unit.needs if need not in names):
            self._load(*(self.units[member] for member in self.units[name].group or (name,)))
        text = "\n".join(unit.text for unit in units)
        try:
            for piece in (part for part in self.prelude.needed_by([text]) if part not in self._loaded):
                if problem := self.problem_with(self.prelude.pieces[piece]):
                    raise RefusalError(f"this Lean does not accept `{piece}`: {problem}")
                self._loaded.add(piece)
            problem = self.problem_with(f"set_option autoImplicit false\nnamespace {self.root}\n{text}end {self.root}")
        except (RequestError, WorkerLostError) as error:
            problem = str(error)
        if problem:
            raise RefusalError(f"Lean does not accept the draft: {problem}")
        self._loaded |= names

    def _ask(self, request: Request[R]) -> R:
        try:
            return self._worker.call(self.job, request)
        except WorkerLostError:
            self._loaded = set()
            raise


@contextmanager
def open_compiler(job: Job, root: str, names: Mapping[SourceItem, str]) -> Iterator[DraftCompiler]:
    empty = new_task(Path("Drafts"), lean_version=MANAGED_VERSION, package="StudioDrafts")
    lean = Lean.for_task(empty, job).for_workers()
    build = lean.build(empty, [empty.manifest.harness], "Starting Lean")
    if build.errors:
        raise StudioError(f"Lean cannot build an empty task: {build.errors[0].message}")
    with lean.worker(build) as worker:
        yield DraftCompiler(worker, job, root, names)
