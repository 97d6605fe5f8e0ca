"""Repairs for an API whose specs accept wrong code: the fewest laws that reject it, or a declared precondition."""

from asyncio import gather
from collections.abc import AsyncIterator, Iterable, Sequence

from studio.checks.findings import counted, listed
from studio.checks.resolved_spec import ResolvedSpec
from studio.checks.testing import Tested
from studio.checks.verdicts import Verdict
from studio.lean.bindings import BoundApi
from studio.lean.protocol import MutantRow, Read
from studio.repairs.laws import Law, named, new_laws, rewordings
from studio.repairs.patch import Candidate, Patch, joined_titles
from studio.repairs.requests import FindPreconditions, Precondition
from studio.repairs.slips import shown
from studio.repairs.trials import Trials

_MOST_PRECONDITIONS, _MOST_LAWS, _ROUNDS = 3, 4, 6


def _cover(killers: Sequence[set[Law]], laws: Sequence[Law]) -> list[Law] | None:
    """Few laws with one from each set: chosen greedily, and then thinned. A spec is reworded once at most."""
    chosen, left = list[Law](), list(killers)
    while left:
        reworded = {law.rewords for law in chosen if law.rewords}
        free = [law for law in laws if law.rewords not in reworded and any(law in found for found in left)]
        if not free:
            return None
        chosen.append(max(free, key=lambda law: sum(law in found for found in left)))
        left = [found for found in left if chosen[-1] not in found]
    for law in list(chosen):
        if all(found.intersection(chosen) - {law} for found in killers):
            chosen.remove(law)
    return chosen if len(chosen) <= _MOST_LAWS else None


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
        """Those that pass brief tests, and apart from them those that define the API by code other than its own."""
        trials = self._trials
        laws = [
            law
            for found in await gather(rewordings(trials, self._specs), new_laws(trials, self._bound))
            for law in found
        ]
        tested = await gather(*(trials.test(law.trial, briefly=True) for law in laws))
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

    async def _survivors(self, chosen: Iterable[Law], hints: Sequence[str]) -> list[MutantRow] | None:
        """Only the mutants that today's specs let through are run."""
        matrices = [matrix for matrix in self._trials.report.grids if matrix.api == self._bound.api.name]
        only = [mutant.key for matrix in matrices for mutant in matrix.mutants if False not in mutant.passes]
        trials = {law.trial: self._tested[law] for law in chosen}
        rows = await self._trials.mutant_rows(
            self._bound, self._specs, trials, hints, only=only if matrices else None, searches_results=True
        )
        return None if rows is None else [row for row in rows if all(row.passes) and not row.is_within_room]

    async def _killers(self, survivors: Sequence[MutantRow], laws: Sequence[Law]) -> list[set[Law]]:
        """For each survivor, the laws that reject it."""
        only, planted = [row.key for row in survivors if not row.call], [row.call for row in survivors if row.call]
        trials = {law.trial: self._tested[law] for law in laws}
        rows = await self._trials.mutant_rows(self._bound, {}, trials, only=only, planted=planted) if laws else None
        found = [{law for law, passes in zip(laws, row.passes, strict=True) if passes is False} for row in rows or ()]
        return found if len(found) >= len(survivors) else [set()]

    async def _fewest(self, laws: Sequence[Law], hints: Sequence[str]) -> list[Law] | None:
        """Cover the survivors that are known, and look for more, until there is none."""
        usable, chosen, known = list(laws), list[Law](), list[set[Law]]()
        for _ in range(_ROUNDS):
            survivors = await self._survivors(chosen, hints)
            if not survivors:
                return None if survivors is None else chosen
            known += await self._killers(survivors, usable)
            while (cover := _cover(known, usable)) is not None:
                tested = await gather(*(self._trials.test(law.trial) for law in cover))
                self._tested |= zip(cover, tested, strict=True)
                if not (false := [law for law in cover if self._tested[law].result.verdict is not Verdict.TESTED]):
                    break
                usable = [law for law in usable if law not in false]
            if cover is None or cover == chosen:
                return None
            chosen = cover
        return None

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
