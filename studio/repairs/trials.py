"""Quick tests of text that is not in the task yet. A warm worker elaborates it, and nothing is built."""

from asyncio import gather
from collections.abc import Iterable, Mapping, Sequence
from copy import copy
from dataclasses import dataclass, replace

from msgspec import structs

from studio.analysis.queries import Queries
from studio.checks import strength, testing
from studio.checks.elaborated import ElaboratedTask
from studio.checks.exploration import Explored, states_of
from studio.checks.resolved_spec import ResolvedSpec
from studio.checks.testing import Tested
from studio.checks.testing_hints import ask_with_hints
from studio.checks.verdicts import Verdict
from studio.lean.bindings import BoundApi
from studio.lean.environment import Declaration
from studio.lean.evidence import Assignment
from studio.lean.protocol import Answer, Calls, Done, MutantRow, R, Request
from studio.repairs.copies import between, copied
from studio.repairs.patch import Patch
from studio.repairs.requests import CompareReach, Parse, Reach, TryVariants, VariantRow
from studio.repairs.syntax import Node, ParsedFile
from studio.task.document import digest
from studio.task.edit import Splice
from studio.task.manifest import Spec

HOLDING = (Verdict.PROVED, Verdict.TESTED)


@dataclass(frozen=True)
class TrialSpec:
    spec: ResolvedSpec
    text: str  # that declares it


@dataclass(frozen=True)
class WrittenSpec:
    """A spec with its syntax."""

    spec: ResolvedSpec
    file: ParsedFile
    command: Node

    def patch(self, splices: Iterable[Splice]) -> Patch:
        return Patch.of(self.file.path, *splices)

    def changed(self, splices: Sequence[Splice]) -> TrialSpec:
        """The spec with these edits, under another name."""
        suffix, name = f"_trial_{digest(repr(splices))[:8]}", self.command.name
        text = self.command.edited([Splice(name.end, name.end, suffix), *splices])
        return TrialSpec(renamed(self.spec, self.spec.lean_name + suffix), self.file.scope_at(name.start).around(text))


def renamed(spec: ResolvedSpec, lean_name: str) -> ResolvedSpec:
    return replace(spec, entry=Spec(lean_name, ()), declaration=structs.replace(spec.declaration, name=lean_name))


class Trials:
    def __init__(self, queries: Queries) -> None:
        self.queries = queries
        self.elaborated = queries.elaborated
        self.task, self.environment = self.elaborated.task, self.elaborated.environment

    def spec(self, name: str) -> ResolvedSpec | None:
        return next((spec for spec in self.elaborated.specs if spec.name == name), None)

    def apis_of(self, spec: ResolvedSpec) -> list[BoundApi]:
        return [bound for bound in self.elaborated.apis if bound.field in spec.fields and bound.declaration]

    def with_prelude(self, text: str, hints: Iterable[str] = ()) -> ElaboratedTask:
        """The task as it would be with some more declarations, and some more lines in `Testing.lean`."""
        base, extended = self.elaborated, copy(self.elaborated)
        # The text may name anything.
        everything = base.keys.of_all_code(spec.lean_name for spec in base.specs)

        async def ask(request: Request[R], key: str | None = None, subject: str = "") -> Answer[R]:
            return await base.ask(
                structs.replace(request, prelude=f"{text}\n{request.prelude or ''}"), everything, subject
            )

        extended.ask, extended.task = ask, Patch(hints=tuple(hints)).applied_to(self.task)
        return extended

    async def parsed(self, path: str, lines: Iterable[int] = (), text: str | None = None) -> ParsedFile:
        text = self.task.text(path) if text is None else text
        return ParsedFile.of(path, text, await self.elaborated.reply(Parse(text, sorted({*lines}))) or [])

    async def files_of(self, declarations: Iterable[Declaration]) -> dict[str, ParsedFile]:
        """The files that hold some declarations, with the syntax of those in full."""
        lines: dict[str, list[int]] = {}
        for declaration in declarations:
            lines.setdefault(declaration.file, []).append(declaration.line)
        return {file.path: file for file in await gather(*map(self.parsed, lines, lines.values()))}

    async def written(self, spec: ResolvedSpec) -> WrittenSpec:
        file = await self.parsed(spec.declaration.file, [spec.declaration.line])
        return WrittenSpec(spec, file, file.command_at(spec.declaration.line))

    async def explored(self, spec: ResolvedSpec) -> list[Explored]:
        return await gather(*map(self.queries.explored, sorted(spec.fields, key=lambda field: field.projection)))

    async def test(self, trial: TrialSpec, first: Sequence[Assignment] = (), *, briefly: bool = False) -> Tested:
        options, explored = await self.queries.sampling(), await self.explored(trial.spec)
        if briefly:
            options = structs.replace(options, stages=3, effort=options.effort // 8)
        return await testing.sample_spec(self.with_prelude(trial.text), trial.spec, options, first, explored)

    async def reach(self, old: ResolvedSpec, new: ResolvedSpec, prelude: str) -> Reach | None:
        """How many of the inputs that `old` speaks of, `new` leaves out."""
        options, states = await self.queries.sampling(), states_of(await self.explored(old))
        return await self.with_prelude(prelude).reply(CompareReach(old.lean_name, new.lean_name, options, states))

    async def specs_of(self, bound: BoundApi) -> dict[ResolvedSpec, Tested]:
        """The specs of an API that can be run, with their tests."""
        users = [spec for spec in self.elaborated.specs if bound.field in spec.fields]
        tested = dict(zip(users, await gather(*map(self.queries.tested, users)), strict=True))
        return {spec: found for spec, found in tested.items() if found.result.verdict is not Verdict.UNKNOWN}

    async def mutant_rows(
        self,
        bound: BoundApi,
        specs: Mapping[ResolvedSpec, Tested],
        trials: Mapping[TrialSpec, Tested],
        hints: Iterable[str] = (),
        *,
        only: list[str] | None = None,
        planted: Calls | None = None,
        searches_results: bool = False,
        prelude: str = "",
    ) -> list[MutantRow] | None:
        """An API's mutants against some of its specs, and then some that are on trial. None if they cannot be run."""
        assert bound.field
        extended = self.with_prelude(prelude + "".join(trial.text for trial in trials), hints)
        tested = {**specs, **{trial.spec: found for trial, found in trials.items()}}
        options, explored = await self.queries.sampling(), await self.queries.explored(bound.field)
        output_steps = strength.output_steps(len(self.elaborated.apis)) if searches_results else 0
        request = strength.mutate_request(bound.field, tested, options, explored, strength.MUTANT_STEPS, output_steps)
        request = structs.replace(request, only=only, planted=planted or [])
        answer = await ask_with_hints(extended, request, "", bound.api.name, bound.field.name)
        return answer.reply.rows if isinstance(answer, Done) else None

    async def passes_of(
        self, bound: BoundApi, survivors: Sequence[MutantRow], trials: Mapping[TrialSpec, Tested]
    ) -> list[list[bool | None]]:
        """For each survivor, whether it passes each spec on trial. Empty for one that could not be run."""
        only = [row.key for row in survivors if row.result is None]
        planted = [[*row.arguments, row.result] for row in survivors if row.result is not None]
        rows = await self.mutant_rows(bound, {}, trials, only=only, planted=planted) if trials and survivors else None
        passes = {row.key: row.passes for row in rows or ()}
        return [passes.get(row.key if row.result is None else "planted 0", []) for row in survivors]

    async def is_empty(self, trial: TrialSpec, tested: Tested) -> bool:
        """Whether mutants of its APIs can be run against a spec, and it rejects none."""
        has_run = False
        for bound in self.apis_of(trial.spec):
            rows = await self.mutant_rows(bound, {}, {trial: tested}) or []
            if any(False in row.passes for row in rows):
                return False
            has_run |= bool(rows)
        return has_run

    async def try_code(
        self, bound: BoundApi, changed: Declaration, patches: Sequence[Patch], specs: Mapping[ResolvedSpec, Tested]
    ) -> list[tuple[Patch, VariantRow]]:
        """Those of some changes to a definition under which an API builds, and passes its guards and these specs."""
        assert bound.declaration
        chain = between(self.environment, self.task, bound.declaration.name, [changed.name])
        files = await self.files_of(chain)
        names = [f"Trial{index}.{bound.declaration.display_name}" for index in range(len(patches))]
        texts = [copied(f"Trial{index}", chain, files, patch.splices) for index, patch in enumerate(patches)]
        rows = await self.try_variants(bound, list(zip(names, texts, strict=True)), specs)
        return [(patches[names.index(row.name)], row) for row in rows]

    async def try_variants(
        self,
        bound: BoundApi,
        variants: list[tuple[str, str]],
        specs: Mapping[ResolvedSpec, Tested],
        *,
        guards: bool = True,
    ) -> list[VariantRow]:
        assert bound.field
        explored = await self.queries.explored(bound.field)
        explored = explored if guards else explored._replace(guarded=[], rare=[*explored.guarded, *explored.rare])
        tests = strength.mutate_request(bound.field, specs, await self.queries.sampling(), explored)
        return await self.with_prelude("").reply(TryVariants(tests, variants)) or []
