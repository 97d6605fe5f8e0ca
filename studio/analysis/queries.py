"""What can be asked about the specs and APIs of one version of a task. Each answer is worked out once."""

from asyncio import Future, ensure_future, gather
from collections.abc import Awaitable, Callable, Mapping
from functools import wraps
from typing import Any, Concatenate, ParamSpec, TypeVar

from msgspec import structs

from studio.analysis.options import CheckOptions, Effort
from studio.checks import exploration, lemmas, reading, satisfiability, strength, testing, vacuity
from studio.checks.certificates import LONG_SEARCH, SHORT_SEARCH, Prover, with_proof
from studio.checks.elaborated import ElaboratedTask
from studio.checks.exploration import Explored
from studio.checks.findings import Finding
from studio.checks.resolved_spec import ResolvedSpec
from studio.checks.testing import Tested
from studio.checks.verdicts import KEPT, KillMatrix, SpecResult, Verdict
from studio.lean.bindings import BoundApi, allowed_axioms
from studio.lean.environment import BundleField, Declaration
from studio.lean.protocol import ReadReply, SamplingOptions, Seeds, SpecReading

P = ParamSpec("P")
T = TypeVar("T")


def query(method: Callable[Concatenate["Queries", P], Awaitable[T]]) -> Callable[Concatenate["Queries", P], Future[T]]:
    @wraps(method)
    def memoised(queries: "Queries", /, *arguments: P.args, **named: P.kwargs) -> Future[T]:
        key = (method, *map(id, arguments))
        if key not in queries.answers:
            queries.answers[key] = ensure_future(method(queries, *arguments, **named))
        return queries.answers[key]

    return memoised


class Queries:
    """Across versions, Lean's answers are shared through the cache, by the digest of what each one read."""

    def __init__(
        self, elaborated: ElaboratedTask, options: CheckOptions, on_result: Callable[[SpecResult], None]
    ) -> None:
        """`on_result` hears of each spec's result whenever more is known of it."""
        self.elaborated = elaborated
        self.answers: dict[tuple[object, ...], Future[Any]] = {}
        self._options = options
        self._on_result = on_result

    @query
    async def statements(self) -> ReadReply:
        return await reading.read_statements(self.elaborated)

    @query
    async def seeds(self) -> Seeds:
        return await exploration.find_seeds(self.elaborated, testing.plain_options(self._options.seed))

    @query
    async def sampling(self) -> SamplingOptions:
        """What every sampling request is given, the arguments of the task's guards included."""
        return structs.replace(testing.plain_options(self._options.seed), examples=(await self.seeds()).examples)

    @query
    async def explored(self, field: BundleField) -> Explored:
        return await exploration.explore(self.elaborated, field, await self.seeds(), await self.sampling())

    @query
    async def inconsistent_axioms(self) -> list[tuple[list[Declaration], str]]:
        if self.elaborated.environment.harness is None:
            return []
        return await vacuity.inconsistent_axioms(self.elaborated, await self.sampling())

    @query
    async def prover(self) -> Prover:
        """A certificate that uses an inconsistent axiom is void."""
        void = {axiom.name for group, _ in await self.inconsistent_axioms() for axiom in group}
        return Prover(self.elaborated, allowed_axioms(self.elaborated.task) - void)

    @query
    async def saved_proofs(self) -> tuple[Mapping[str, Verdict], list[Finding]]:
        return await (await self.prover()).recheck_saved()

    @query
    async def tested(self, spec: ResolvedSpec) -> Tested:
        """The result of the spec's tests, with any counterexample replayed in the kernel."""
        explored = await gather(*map(self.explored, sorted(spec.fields, key=lambda field: field.projection)))
        tested = await testing.sample_spec(self.elaborated, spec, await self.sampling(), explored=explored)
        self._on_result(tested.result)
        result = await (await self.prover()).replay(spec, tested.result)
        self._on_result(result)
        return tested._replace(result=result)

    @query
    async def screened(self, spec: ResolvedSpec) -> SpecResult:
        """The result after saved proofs, and the searches for a fault. Only a proof of the spec is left to find."""
        result, prover = (await self.tested(spec)).result, await self.prover()
        if verdict := (await self.saved_proofs())[0].get(spec.name):
            result = with_proof(result, verdict, KEPT)
        result = await satisfiability.try_unsatisfiable(prover, spec, await prover.prove_vacuous(spec, result))
        self._on_result(result)
        return result

    @query
    async def proved_directly(self, spec: ResolvedSpec, effort: Effort) -> SpecResult:
        prover = await self.prover()
        if effort is Effort.DEEP:
            return await prover.prove(spec, await self.proved_directly(spec, Effort.STANDARD), LONG_SEARCH)
        result = await self.screened(spec)
        # Only a proof can give such a spec a verdict, so it gets the long search at any effort.
        return await prover.prove(spec, result, LONG_SEARCH if result.verdict is Verdict.UNKNOWN else SHORT_SEARCH)

    @query
    async def first_search(self, spec: ResolvedSpec) -> lemmas.Search:
        """The deep search for lemmas, with none but its own."""
        result, prover = await self.proved_directly(spec, Effort.DEEP), await self.prover()
        options = structs.replace(await self.sampling(), stages=(await self.tested(spec)).stages)
        found = await lemmas.discover(prover, spec, result, (), options, lemmas.FIRST_SEARCH)
        self._on_result(found.result)
        return lemmas.Search(found.result, (*found.offers, *lemmas.offer_of(prover, spec, found.result)))

    async def _second_search(self, spec: ResolvedSpec) -> SpecResult:
        """The same, with what all the first searches proved. So the order in which those ended does not matter."""
        first = await self.first_search(spec)
        if first.result.verdict is not Verdict.TESTED:
            return first.result
        searches = await gather(*map(self.first_search, self.elaborated.specs))
        pool = lemmas.pool_for(spec, (offer for search in searches for offer in search.offers))
        effort = lemmas.second_effort(sum(search.result.verdict is Verdict.TESTED for search in searches))
        if not pool and effort <= lemmas.FIRST_SEARCH:
            return first.result
        options = structs.replace(await self.sampling(), stages=(await self.tested(spec)).stages)
        return (await lemmas.discover(await self.prover(), spec, first.result, pool, options, effort)).result

    @query
    async def proved(self, spec: ResolvedSpec, effort: Effort) -> SpecResult:
        """The result after all the searches for a proof, from the code or from other specs."""
        result = await self.proved_directly(spec, effort)
        if result.verdict is Verdict.UNKNOWN and effort is Effort.DEEP:
            return await self.proved(spec, Effort.STANDARD)
        if result.verdict is Verdict.UNKNOWN or (result.verdict is Verdict.TESTED and effort is Effort.DEEP):
            related = [other for other in self.elaborated.specs if other.fields and other.fields <= spec.fields]
            results = await gather(*(self.proved_directly(other, effort) for other in related))
            proved = [other for other, found in zip(related, results, strict=True) if found.verdict is Verdict.PROVED]
            result = await (await self.prover()).prove_from_lemmas(spec, result, proved)
        is_open = result.verdict is Verdict.TESTED and effort is Effort.DEEP
        return await self._second_search(spec) if is_open else result

    @query
    async def mutant_run(self, bound: BoundApi) -> strength.MutantRun | None:
        async def before_mutants(spec: ResolvedSpec) -> Tested:
            result = await self.screened(spec)
            if result.verdict is Verdict.UNKNOWN:
                result = await self.proved(spec, Effort.STANDARD)
            return (await self.tested(spec))._replace(result=result)

        specs = [spec for spec in self.elaborated.specs if bound.field in spec.fields]
        if bound.field is None or not specs:
            return None
        tested = dict(zip(specs, await gather(*map(before_mutants, specs)), strict=True))
        readings = (await self.statements()).specs
        equations = [equation for spec in specs for equation in readings.get(spec.lean_name, SpecReading()).equations]
        is_defined = any(equation.is_total and equation.projection == bound.field.projection for equation in equations)
        options, explored = await self.sampling(), await self.explored(bound.field)
        return await strength.run_mutants(
            self.elaborated, bound, tested, options, explored, searches_results=not is_defined
        )

    async def kill_matrix(self, bound: BoundApi) -> KillMatrix | None:
        run = await self.mutant_run(bound)
        return run and run.matrix

    async def matrices_of(self, spec: ResolvedSpec) -> list[KillMatrix]:
        apis = [bound for bound in self.elaborated.apis if bound.field in spec.fields]
        return list(filter(None, await gather(*map(self.kill_matrix, apis))))

    @query
    async def conflict(self, spec: ResolvedSpec) -> tuple[list[ResolvedSpec], str] | None:
        """For a refuted spec, others that nothing meets together with it, and the proof of that."""
        result, specs = await self.screened(spec), self.elaborated.specs
        if result.verdict is not Verdict.REFUTED:
            return None
        others = [
            other
            for other, found in zip(specs, await gather(*map(self.screened, specs)), strict=True)
            if other is not spec and found.verdict not in (Verdict.VACUOUS, Verdict.UNSATISFIABLE)
        ]
        return await satisfiability.find_conflict(await self.prover(), spec, result, others)

    async def verdict(self, spec: ResolvedSpec) -> SpecResult:
        """All that is to be known of a spec, at the effort that was asked for."""
        result = await self.proved(spec, self._options.effort)
        if result.verdict is not Verdict.REFUTED:
            return result
        conflict = await self.conflict(spec)
        return satisfiability.with_blame(result, await self.matrices_of(spec), conflict[0] if conflict else [])
