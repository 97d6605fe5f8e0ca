"""Repairs for an API whose specs accept wrong code: the fewest laws that reject it, or a declared precondition."""

from asyncio import gather
from collections.abc import AsyncIterator, Iterable, Sequence
from enum import Enum, auto

from studio.checks.findings import counted, listed
from studio.checks.report import Report
from studio.checks.resolved_spec import ResolvedSpec
from studio.checks.testing import Tested
from studio.checks.verdicts import Verdict
from studio.lean.bindings import BoundApi
from studio.lean.protocol import MutantRow, Read
from studio.repairs.laws import Law, as_named, edge_cases, named, new_laws, rewordings
from studio.repairs.patch import Candidate, Patch, joined_titles
from studio.repairs.requests import FindPrecondition, Precondition
from studio.repairs.slips import shown
from studio.repairs.trials import HOLDING, Trials

_MOST_PREMISES, _MOST_LAWS, _ROUNDS = 4, 4, 10


class _Room(Enum):
    """Which preconditions a search may declare."""

    NONE = auto()
    STATED = auto()  # the specs' own premises, if they bound a domain
    GUESSED = auto()  # their other premises too, the task's predicates, and simple bounds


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
    def __init__(self, trials: Trials, bound: BoundApi, report: Report) -> None:
        self._trials, self._bound = trials, bound
        self._matrices = [matrix for matrix in report.grids if matrix.api == bound.api.name]
        self._specs: dict[ResolvedSpec, Tested] = {}
        self._tested: dict[Law, Tested] = {}

    async def candidates(self) -> AsyncIterator[Candidate]:
        """A limit of the domain that the specs state comes first, and other preconditions only after laws.

        An equation with other code that runs, such as the library's, comes last: a solver can paste that.
        """
        self._specs = await self._trials.specs_of(self._bound)
        if stated := await self._search([], _Room.STATED):
            yield stated
        laws, equations = await self._true_laws()
        if by_laws := await self._search(laws, _Room.NONE):
            yield by_laws
        elif not stated and (mixed := await self._search(laws, _Room.GUESSED)):
            yield mixed
        if equations and (defined := await self._search(equations, _Room.NONE)):
            yield defined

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

    async def _survivors(self, chosen: Iterable[Law], precondition: Precondition | None) -> list[MutantRow] | None:
        """Only the mutants that today's specs let through are run."""
        matrices = self._matrices
        only = [mutant.key for matrix in matrices for mutant in matrix.mutants if False not in mutant.passes]
        trials = {law.trial: self._tested[law] for law in chosen}
        hints = [self._declaration(precondition)] if precondition else []
        # As in a check, a spec that cannot be run might reject any result.
        can_run_all = len(self._specs) == sum(
            self._bound.field in spec.fields for spec in self._trials.elaborated.specs
        )
        rows = await self._trials.mutant_rows(
            self._bound, self._specs, trials, hints, only=only if matrices else None, searches_results=can_run_all
        )
        return None if rows is None else [row for row in rows if all(row.passes) and not row.is_within_room]

    async def _killers(self, survivors: Sequence[MutantRow], laws: Sequence[Law]) -> list[set[Law]]:
        """For each survivor, the laws that reject it."""
        passes = await self._trials.passes_of(self._bound, survivors, {law.trial: self._tested[law] for law in laws})
        return [{law for law, passed in zip(laws, row, strict=False) if passed is False} for row in passes]

    async def _search(self, laws: Sequence[Law], room: _Room) -> Candidate | None:
        """Cover the survivors that are known, and look for more, until there is none.

        Those that no law rejects are left out by a precondition, if there is `room` for one.
        """
        usable, chosen, known, preconditions = list(laws), list[Law](), list[set[Law]](), list[Precondition]()
        edges = list[Law]()
        for _ in range(_ROUNDS):
            precondition = preconditions[-1] if preconditions else None
            survivors = await self._survivors(chosen, precondition)
            if not survivors:
                is_mended = survivors is not None and (chosen or precondition)
                return self._candidate(chosen, preconditions) if is_mended else None
            killers = await self._killers(survivors, usable)
            if room is not _Room.STATED and not edges:
                usable += (edges := await self._edge_cases(survivors, killers))
                killers = await self._killers(survivors, usable) if edges else killers
            if stuck := [row for row, found in zip(survivors, killers, strict=True) if not found]:
                narrower = await self._precondition(stuck, precondition, room) if room is not _Room.NONE else None
                if narrower is None or len(preconditions) == _MOST_PREMISES:
                    return None
                # Enough guesses would keep out any survivor, and mean nothing.
                if sum(not it.is_of_specs for it in (*preconditions, narrower)) > 1:
                    return None
                chosen, known, preconditions = [], [], [*preconditions, narrower]
                continue
            known += killers
            while (cover := _cover(known, usable)) and (false := await self._false_among(cover)):
                usable = [law for law in usable if law not in false]
            if not cover or cover == chosen:
                return None
            chosen = cover
        return None

    async def _edge_cases(self, survivors: Sequence[MutantRow], killers: Sequence[set[Law]]) -> list[Law]:
        stuck = (row for row, found in zip(survivors, killers, strict=True) if not found)
        found = await edge_cases(self._trials, self._bound, stuck)
        return [] if await self._false_among(found) else found

    async def _false_among(self, laws: Sequence[Law]) -> list[Law]:
        """So far they had only brief tests. A check draws a spec's inputs by its name, so they get their real ones."""
        names = iter(named(self._trials, laws))
        final = [law.trial if law.rewords else as_named(law, next(names)) for law in laws]
        tested = await gather(*map(self._trials.test, [*(law.trial for law in laws), *final]))
        self._tested |= zip(laws, tested, strict=False)
        return [law for law, found in zip([*laws, *laws], tested, strict=True) if found.result.verdict not in HOLDING]

    def _candidate(self, laws: Sequence[Law], preconditions: Sequence[Precondition]) -> Candidate:
        added, reworded = named(self._trials, laws), [law for law in laws if law.rewords]
        titles = [law.title for law in reworded] + ([f"Add {listed([new.name for new in added])}"] if added else [])
        patch, evidence = sum((law.patch for law in reworded), Patch(added=tuple(added))), []
        if laws:
            evidence.append("This describes the reference as it is. Keep it only if it says what you mean")
        for precondition in preconditions[-1:]:
            titles.append(f"Declare the precondition {shown(precondition.claim)}")
            patch += Patch(hints=(self._declaration(precondition),))
            tried = counted(precondition.tried, "generated input")
            inputs = f"{precondition.lost} of {tried}" if precondition.lost else f"inputs too rare to be among {tried}"
            origin = "Specs have this premise" if all(it.is_of_specs for it in preconditions) else "It is a guess"
            evidence.append(f"Results no longer matter on {inputs}. {origin}, and every guard meets it")
        return Candidate(joined_titles(titles), patch, tuple(evidence))

    def _declaration(self, precondition: Precondition) -> str:
        assert self._bound.field
        return f"def precondition.{self._bound.field.name} {precondition.binders} : Prop :=\n  {precondition.claim}\n"

    async def _precondition(
        self, stuck: Sequence[MutantRow], given: Precondition | None, room: _Room
    ) -> Precondition | None:
        trials, field = self._trials, self._bound.field
        assert field
        guarded, options = (await trials.queries.explored(field)).guarded, await trials.queries.sampling()
        request = FindPrecondition(
            projection=field.projection,
            specs=[spec.lean_name for spec in self._specs],
            guarded=guarded,
            options=options,
            excluded=[row.arguments for row in stuck if row.arguments],
            given=given.claim if given else None,
            predicates=self._predicates() if room is _Room.GUESSED else None,
            # Where a spec makes the call and accepts a wrong result, a bound would only hide the hole.
            tries_bounds=all(row.cause and row.cause.is_uncovered for row in stuck),
        )
        found = await trials.elaborated.reply(request)
        # What no input meets would excuse every mutant. A spec's premise may only be rare.
        return found if found and (found.lost < found.tried or (found.is_of_specs and guarded)) else None

    def _predicates(self) -> list[str]:
        """No solver sees a precondition, so it can also name the reference's own tests. The specs' come first."""
        environment, own = self._trials.environment, self._bound.declaration
        assert own
        stated = environment.reach(spec.lean_name for spec in self._specs)
        usable = [
            found.name
            for found in environment.declarations.values()
            if found.kind == "def" and not found.is_spec and found.name == found.display_name
            if own.name not in environment.reach([found.name])
        ]
        return sorted(usable, key=lambda name: name not in stated)
