"""Everything that a check asks about a task, by topic. Topics run side by side, as far as their needs allow."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial

from studio.analysis.options import CheckOptions, Effort
from studio.analysis.queries import Queries
from studio.analysis.report_builder import ReportBuilder
from studio.analysis.scheduler import Priority, Scheduler
from studio.checks import (
    axioms,
    consistency,
    layout,
    leaks,
    pending,
    reading,
    slots,
    solver_view,
    statements,
    strength,
    vacuity,
)
from studio.checks.findings import Code, Finding, listed
from studio.checks.resolved_spec import ResolvedSpec, unchecked
from studio.checks.satisfiability import conflict_finding, joint_satisfiability
from studio.checks.testing_hints import check_hints
from studio.checks.verdicts import SpecResult, Verdict
from studio.lean.bindings import BoundApi
from studio.lean.environment import Environment
from studio.lean.job import Job
from studio.lean.protocol import SpecReading
from studio.task.curation import source_folder
from studio.task.links import read_links
from studio.task.manifest import Mode
from studio.task.model import Task


def check_without_lean(builder: ReportBuilder) -> bool:
    """Check what the files alone show. Returns whether the task can be given to Lean."""
    task = builder.task
    builder.put("files", layout.check_readable(task))
    if task.manifest_violations:
        return False
    if builder.has(Code.BUILD_FAILED):
        leave_unchecked(builder, "the lakefile cannot be read")
        return False
    gradable = [finding for mode in task.manifest.modes for finding in solver_view.check_gradable(task, mode)]
    waiting = [*pending.check_pending(task), *pending.check_threads(task)]
    builder.put("layout", [*layout.check_layout(task), *slots.check_slots(task), *waiting, *gradable])
    return True


def leave_unchecked(builder: ReportBuilder, reason: str) -> None:
    for module, spec in builder.task.manifest.specs:
        builder.record(unchecked(builder.task, module, spec, reason))


def check_by_text(task: Task, environment: Environment, elaborated_files: Iterable[str]) -> Iterator[Finding]:
    """Check what the words give away, where Lean has not read them."""
    yield from layout.check_names_by_text(task, set(elaborated_files))
    yield from axioms.check_sorry_words(task, environment)


class Topics:
    """The topics that need Lean."""

    def __init__(self, queries: Queries, scheduler: Scheduler, builder: ReportBuilder, options: CheckOptions) -> None:
        self._queries, self._scheduler, self._builder, self._options = queries, scheduler, builder, options
        self._elaborated = queries.elaborated
        self._task, self._environment = builder.task, queries.elaborated.environment

    async def check_all(self, solver_copy: Callable[[Job, Mode], list[Finding]]) -> None:
        elaborated, queries, builder = self._elaborated, self._queries, self._builder
        for result in elaborated.unresolved:
            builder.record(result)
        builder.put("declarations", self._declarations())
        # Until the tests can join the queue, slower work would take their turns.
        await asyncio.gather(queries.sampling(), self._read_items())
        await asyncio.gather(
            *map(self._check_spec, elaborated.specs),
            *(self._check_api(*numbered) for numbered in enumerate(elaborated.apis)),
            *(self._check_copy(mode, solver_copy) for mode in self._task.manifest.modes),
            self._put("signatures", consistency.check_signatures(elaborated)),
            self._put("leaks", leaks.check_leaks(elaborated)),
            self._put("curation", self._check_curation()),
            self._put("axioms", self._check_axioms()),
            self._put("conflicts", self._check_conflicts()),
            self._put("source", self._compare()),
        )
        builder.put("strength", [self._untried_apis()])
        if self._environment.harness:
            results, matrices = list(builder.results.values()), list(builder.matrices.values())
            satisfiable = joint_satisfiability(results, matrices, has_conflict=builder.has(Code.SPEC_CONFLICT))
            builder.header = replace(builder.header, satisfiable=satisfiable)

    async def _put(self, topic: str, findings: Awaitable[Iterable[Finding]]) -> None:
        self._builder.put(topic, await findings)

    def _declarations(self) -> Iterator[Finding]:
        task, environment, elaborated = self._task, self._environment, self._elaborated
        yield from consistency.check_consistency(elaborated)
        yield from axioms.check_axioms(task, environment)
        if all(map(elaborated.build.is_built, [*task.manifest.impl_files, *task.manifest.spec_files])):
            yield from axioms.check_trusted_names(task, environment)
        yield from solver_view.check_joint_claims(task, environment)
        yield from check_by_text(task, environment, filter(elaborated.build.is_built, elaborated.build.units))
        yield from filter(None, map(self._bypass, elaborated.specs))
        if not elaborated.unresolved:
            yield from vacuity.check_unconstrained(elaborated.apis, elaborated.specs)

    def _bypass(self, spec: ResolvedSpec) -> Finding | None:
        return vacuity.check_bypass(self._environment, self._elaborated.apis, spec)

    async def _read_items(self) -> None:
        read = await self._queries.statements()
        self._builder.put("statements", statements.check_readings(self._elaborated, read.specs))
        items = tuple(reading.items_of(self._elaborated, read))
        self._builder.header = replace(self._builder.header, items=items, axioms=self._environment.axioms_digest)

    async def _check_spec(self, spec: ResolvedSpec) -> None:
        queries = self._queries

        async def verdict() -> SpecResult:
            self._builder.record(result := await queries.verdict(spec), is_final=True)
            # Findings are the same at any effort.
            return result if self._options.effort is Effort.STANDARD else await queries.proved(spec, Effort.STANDARD)

        result, matrices = await asyncio.gather(verdict(), queries.matrices_of(spec))
        read = (await queries.statements()).specs.get(spec.lean_name, SpecReading())
        prover, options = await queries.prover(), await queries.sampling()
        searches = []
        if not self._bypass(spec):
            searches.append(
                vacuity.check_trivial(prover, spec, result, matrices, asks_for_witness=read.asks_for_witness)
            )
        if result.samples and result.verdict in (Verdict.PROVED, Verdict.TESTED):
            if (await queries.tested(spec)).has_idle_clause:
                searches.append(statements.check_clauses(prover, spec, options))
            if read.may_use_default:
                searches.append(statements.check_defaults(self._elaborated, spec, options))
        findings = [
            vacuity.check_opaque(spec, result, self._builder.task.pinned_lean),
            *await asyncio.gather(*searches),
        ]
        self._builder.put(f"spec {spec.name}", findings)

    async def _check_api(self, position: int, bound: BoundApi) -> None:
        if matrix := await self._queries.kill_matrix(bound):
            self._builder.matrices[position] = matrix
        # A spec that could not be checked might catch the survivor.
        weak = strength.check_weak(bound, matrix) if matrix and not self._elaborated.unresolved else None
        self._builder.put(f"api {position}", [weak])

    def _untried_apis(self) -> Finding | None:
        constrained = {field for spec in self._elaborated.specs for field in spec.fields}
        tried = {position for position, matrix in self._builder.matrices.items() if matrix.mutants}
        apis = enumerate(self._elaborated.apis)
        untried = [bound.api.name for position, bound in apis if bound.field in constrained and position not in tried]
        message = f"no wrong implementation could be run for {listed(untried)}, so their specs may be too weak"
        return Finding(Code.CHECK_INCOMPLETE, "", message) if untried else None

    async def _check_copy(self, mode: Mode, solver_copy: Callable[[Job, Mode], list[Finding]]) -> None:
        await self._put(mode, self._scheduler.run(Priority.COPIES, mode, lambda job: solver_copy(job, mode)))

    async def _check_curation(self) -> list[Finding]:
        hints = await check_hints(self._elaborated) if self._environment.harness else []
        return hints + (await self._queries.saved_proofs())[1]

    async def _check_axioms(self) -> list[Finding]:
        return [vacuity.inconsistency_finding(*found) for found in await self._queries.inconsistent_axioms()]

    async def _check_conflicts(self) -> list[Finding]:
        conflicts = filter(None, await asyncio.gather(*map(self._queries.conflict, self._elaborated.specs)))
        distinct = {frozenset(group): (group, proof) for group, proof in conflicts}
        return [conflict_finding(*conflict) for conflict in distinct.values()]

    async def _compare(self) -> list[Finding]:
        task, options = self._task, self._options
        is_readable = all(
            found.code is not Code.CURATION_INVALID
            for topic in ("files", "layout")
            for found in self._builder.topics[topic]
        )
        if not (
            is_readable
            and self._environment.harness
            and (options.source or source_folder(task) or read_links(task).items)
        ):
            return []
        # The drafters' libraries are slow to import, and few tasks need them.
        from studio.checks.comparison import compare_apis, source_findings

        compare = partial(compare_apis, self._elaborated, self._scheduler.lean)
        found = await self._scheduler.with_worker(
            Priority.SOURCE,
            "",
            lambda worker: source_findings(partial(compare, worker, options.seed, options.python, options.source)),
        )
        return found if isinstance(found, list) else []
