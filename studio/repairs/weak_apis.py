"""Repairs for an API whose specs accept wrong code: the fewest laws that reject it, or a declared precondition."""

from asyncio import gather
from collections.abc import AsyncIterator, Iterable, Sequence

from studio.checks.findings import counted, listed
from studio.checks.resolved_spec import ResolvedSpec
from studio.checks.testing import Tested
from studio.checks.verdicts import KillMatrix, Verdict
from studio.lean.bindings import BoundApi
from studio.lean.protocol import Read
from studio.repairs.laws import Law, named, new_laws, rewordings
from studio.repairs.patch import Candidate, Patch, joined_titles
from studio.repairs.requests import FindPreconditions, Precondition
from studio.repairs.slips import shown
from studio.repairs.trials import Trials

_MOST_PRECONDITIONS, _MOST_LAWS = 3, 4


class WeakApi:
    def __init__(self, trials: Trials, bound: BoundApi) -> None:
        self._trials, self._bound = trials, bound
        self._specs: dict[ResolvedSpec, Tested] = {}
        self._tested: dict[Law, Tested] = {}

    async def candidates(self) -> AsyncIterator[Candidate]:
        """Laws come before a precondition, which only says that the room is meant.

        An equation with other code that runs, such as the library's, comes last: a solver can paste that.
        """
        self._specs = await self._trials.specs_of(self._bound)
        laws, equations = await self._true_laws()
        if fewest := await self._fewest(laws, ()):
            yield self._candidate(fewest, None)
        for precondition in (await self._preconditions())[:_MOST_PRECONDITIONS]:
            if (fewest := await self._fewest(laws, [self._declaration(precondition)])) is not None:
                yield self._candidate(fewest, precondition)
                break
        if equations and (fewest := await self._fewest(equations, ())):
            yield self._candidate(fewest, None)

    async def _true_laws(self) -> tuple[list[Law], list[Law]]:
        """Those that pass their tests, and apart from them those that define the API by code other than its own."""
        trials = self._trials
        laws = [
            law
            for found in await gather(rewordings(trials, self._specs), new_laws(trials, self._bound))
            for law in found
        ]
        tested = await gather(*(trials.test(law.trial) for law in laws))
        self._tested = {law: it for law, it in zip(laws, tested, strict=True) if it.result.verdict is Verdict.TESTED}
        names = {law.trial.spec.lean_name: law for law in self._tested}
        read = await trials.with_prelude("".join(law.trial.text for law in self._tested)).reply(Read(list(names), []))
        defining = {
            names[name]: it
            for name, reading in (read.specs if read else {}).items()
            for it in reading.equations
            if it.is_total
        }
        properties = [law for law in self._tested if law not in defining or law.rewords]
        return properties, [law for law, equation in defining.items() if not equation.is_reference and not law.rewords]

    async def _matrix(self, laws: Iterable[Law], hints: Sequence[str]) -> KillMatrix | None:
        trials = {law.trial: self._tested[law] for law in laws}
        return await self._trials.matrix(self._bound, self._specs, trials, hints)

    async def _suffice(self, laws: Iterable[Law], hints: Sequence[str]) -> bool:
        matrix = await self._matrix(laws, hints)
        return bool(matrix and matrix.mutants and not matrix.survivors_by_cause)

    async def _fewest(self, laws: Sequence[Law], hints: Sequence[str]) -> list[Law] | None:
        """Cover the mutants greedily, add what the search over results still needs, and leave out what can be."""
        matrix = await self._matrix(laws, hints)
        if matrix is None or not matrix.mutants or matrix.survivors_by_cause:
            return None
        rows = (zip(matrix.specs, mutant.passes, strict=True) for mutant in matrix.mutants)
        killers = [{name for name, passes in row if passes is False} for row in rows]
        old, chosen = {spec.name for spec in self._specs}, list[Law]()
        left = [names for names in killers if names and old.isdisjoint(names)]

        def kills(law: Law, among: list[set[str]]) -> int:
            return sum(law.trial.spec.name in names for names in among)

        while left:
            chosen.append(max(laws, key=lambda law: (kills(law, left), kills(law, killers))))
            left = [names for names in left if chosen[-1].trial.spec.name not in names]
        others = sorted((law for law in laws if law not in chosen), key=lambda law: -kills(law, killers))
        while not await self._suffice(chosen, hints):
            if not others or len(chosen) > _MOST_LAWS:
                return None
            needed = await self._last_needed(chosen, others, hints)
            chosen, others = [*chosen, others[needed]], others[:needed]
        for law in chosen[:-1]:
            if await self._suffice(rest := [other for other in chosen if other is not law], hints):
                chosen = rest
        reworded = [law.rewords for law in chosen if law.rewords]
        return chosen if len(chosen) <= _MOST_LAWS and len(reworded) == len(set(reworded)) else None

    async def _last_needed(self, chosen: list[Law], others: list[Law], hints: Sequence[str]) -> int:
        """All the others suffice. Bisect for the end of the shortest run of them that does."""
        low, high = 0, len(others)
        while high - low > 1:
            middle = (low + high) // 2
            low, high = (low, middle) if await self._suffice([*chosen, *others[:middle]], hints) else (middle, high)
        return low

    def _candidate(self, laws: Sequence[Law], precondition: Precondition | None) -> Candidate:
        added, reworded = named(self._trials, laws), [law for law in laws if law.rewords]
        titles = [law.title for law in reworded] + ([f"Add {listed([new.name for new in added])}"] if added else [])
        patch, evidence = sum((law.patch for law in reworded), Patch(added=tuple(added))), []
        if laws:
            evidence.append("This describes the reference as it is. Keep it only if it says what you mean")
        if precondition:
            titles.append(f"Declare the precondition {shown(precondition.claim)}")
            patch += Patch(hints=(self._declaration(precondition),))
            evidence.append(
                f"Results no longer matter on {precondition.lost} of {counted(precondition.tried, 'generated input')}."
                " The specs have this premise, and every guard meets it"
            )
        return Candidate(joined_titles(titles), patch, tuple(evidence))

    def _declaration(self, precondition: Precondition) -> str:
        assert self._bound.field
        return f"def precondition.{self._bound.field.name} {precondition.binders} : Prop :=\n  {precondition.claim}\n"

    async def _preconditions(self) -> list[Precondition]:
        trials, field = self._trials, self._bound.field
        assert field
        guarded, options = (await trials.queries.explored(field)).guarded, await trials.queries.sampling()
        request = FindPreconditions(field.projection, [spec.lean_name for spec in self._specs], guarded, options)
        return await trials.elaborated.reply(request) or []
