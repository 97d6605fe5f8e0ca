"""Repairs for an API whose specs accept wrong code: the fewest laws that reject it, or a declared precondition."""

from asyncio import gather
from collections.abc import AsyncIterator, Iterable, Sequence
from dataclasses import dataclass
from itertools import islice

from msgspec import structs

from studio.checks.conjectures import Conjecture, Function, conjectures
from studio.checks.findings import counted, listed
from studio.checks.hiding import nameable_in
from studio.checks.resolved_spec import ResolvedSpec
from studio.checks.testing import Tested
from studio.checks.verdicts import KillMatrix, Verdict
from studio.lean.bindings import BoundApi
from studio.lean.protocol import Read
from studio.repairs import slips
from studio.repairs.patch import Candidate, NewSpec, Patch
from studio.repairs.requests import FindPreconditions, Precondition
from studio.repairs.trials import Trials, TrialSpec
from studio.task.manifest import Spec
from studio.task.source_text import unused_name
from studio.task.tokens import code_tokens, join_name

_MOST_LAWS, _MOST_REWORDINGS, _MOST_PRECONDITIONS, _MOST_ADDED = 70, 24, 4, 4


@dataclass(frozen=True)
class _Law:
    """A new spec, or a stronger wording of one."""

    title: str
    trial: TrialSpec
    patch: Patch
    rewords: str = ""


class WeakApi:
    def __init__(self, trials: Trials, bound: BoundApi) -> None:
        self._trials, self._bound = trials, bound
        self._specs: dict[ResolvedSpec, Tested] = {}
        self._tested: dict[_Law, Tested] = {}

    async def candidates(self) -> AsyncIterator[Candidate]:
        """Laws come before a precondition, which only says that the room is meant."""
        self._specs = await self._trials.specs_of(self._bound)
        laws = [*await self._rewordings(), *await self._new_laws()]
        tested = await gather(*(self._trials.test(law.trial) for law in laws))
        self._tested = {law: it for law, it in zip(laws, tested, strict=True) if it.result.verdict is Verdict.TESTED}
        if fewest := await self._fewest(()):
            yield self._candidate(fewest, None)
        for precondition in (await self._preconditions())[:_MOST_PRECONDITIONS]:
            if (fewest := await self._fewest([self._declaration(precondition)])) is not None:
                yield self._candidate(fewest, precondition)
                return

    async def _matrix(self, laws: Iterable[_Law], hints: Sequence[str]) -> KillMatrix | None:
        trials = {law.trial: self._tested[law] for law in laws}
        return await self._trials.matrix(self._bound, self._specs, trials, hints)

    async def _suffice(self, laws: Iterable[_Law], hints: Sequence[str]) -> bool:
        matrix = await self._matrix(laws, hints)
        return bool(matrix and matrix.mutants and not matrix.survivors_by_cause)

    async def _fewest(self, hints: Sequence[str]) -> list[_Law] | None:
        """Cover the mutants greedily. If another result then survives, add all the laws, and leave out what can be."""
        matrix = await self._matrix(self._tested, hints)
        if matrix is None or not matrix.mutants or matrix.survivors_by_cause:
            return None
        old = {spec.name for spec in self._specs}
        killers = [
            {name for name, passes in zip(matrix.specs, it.passes, strict=True) if passes is False}
            for it in matrix.mutants
        ]
        left, chosen = [names for names in killers if names and old.isdisjoint(names)], list[_Law]()

        def kills(law: _Law, among: list[set[str]]) -> int:
            return sum(law.trial.spec.name in names for names in among)

        while left:
            chosen.append(max(self._tested, key=lambda law: (kills(law, left), kills(law, killers))))
            left = [names for names in left if chosen[-1].trial.spec.name not in names]
        if not await self._suffice(chosen, hints):
            others = sorted((law for law in self._tested if law not in chosen), key=lambda law: -kills(law, killers))
            chosen = await self._completed(chosen, others, hints)
        for law in reversed(chosen[: _MOST_ADDED + 2]) if chosen[1:] or hints else ():
            if await self._suffice(rest := [other for other in chosen if other is not law], hints):
                chosen = rest
        reworded = [law.rewords for law in chosen if law.rewords]
        return chosen if len(chosen) <= _MOST_ADDED and len(reworded) == len(set(reworded)) else None

    async def _completed(self, chosen: list[_Law], others: list[_Law], hints: Sequence[str]) -> list[_Law]:
        """Bisect for the first of the others that is needed, until those suffice."""
        while others and len(chosen) <= _MOST_ADDED:
            low, high = 0, len(others)
            while high - low > 1:
                middle = (low + high) // 2
                low, high = (low, middle) if await self._suffice([*chosen, *others[:middle]], hints) else (middle, high)
            chosen, others = [*chosen, others[low]], others[:low]
            if await self._suffice(chosen, hints):
                break
        return chosen

    def _candidate(self, laws: Sequence[_Law], precondition: Precondition | None) -> Candidate:
        added = [law.patch.added[0].name for law in laws if not law.rewords]
        titles = [law.title for law in laws if law.rewords] + ([f"Add {listed(added)}"] if added else [])
        patch, evidence = sum((law.patch for law in laws), Patch()), []
        if added:
            evidence.append("The new specs describe the reference as it is. Keep them only if they say what you mean")
        if precondition:
            titles.append(f"Declare the precondition {slips.shown(precondition.claim)}")
            patch += Patch(hints=(self._declaration(precondition),))
            evidence.append(
                f"Results no longer matter on {precondition.lost} of {counted(precondition.tried, 'generated input')}."
                " The specs have this premise, and every guard meets it"
            )
        return Candidate("; ".join([titles[0], *(it[0].lower() + it[1:] for it in titles[1:])]), patch, tuple(evidence))

    def _declaration(self, precondition: Precondition) -> str:
        assert self._bound.field
        return f"def precondition.{self._bound.field.name} {precondition.binders} : Prop :=\n  {precondition.claim}\n"

    async def _preconditions(self) -> list[Precondition]:
        trials, field = self._trials, self._bound.field
        assert field
        guarded, options = (await trials.queries.explored(field)).guarded, await trials.queries.sampling()
        request = FindPreconditions(field.projection, [spec.lean_name for spec in self._specs], guarded, options)
        return await trials.elaborated.reply(request) or []

    async def _rewordings(self) -> list[_Law]:
        laws = []
        for written in await gather(
            *map(self._trials.written, sorted(self._specs, key=lambda spec: len(spec.fields))[:6])
        ):
            if statement := written.command.value:
                edits = [
                    *slips.without_a_premise(statement),
                    *slips.looser_premises(statement),
                    *slips.tighter(statement),
                ]
                name = written.spec.name
                laws += [
                    _Law(f"{slip.title}, in `{name}`", written.changed(slip.splices), written.patch(slip.splices), name)
                    for slip in edits
                ]
        return laws[:_MOST_REWORDINGS]

    async def _new_laws(self) -> list[_Law]:
        trials, bound = self._trials, self._bound
        signatures = (await trials.queries.statements()).apis
        functions = {
            it.field: Function(it.api.name, it.field.route, signatures[it.field.projection])
            for it in trials.elaborated.apis
            if it.field and it.field.projection in signatures
        }
        if bound.field not in functions or bound.field is None or bound.module.impl is None:
            return []
        files = [bound.module.spec] if bound.module.spec else []
        helpers = nameable_in(files, trials.task, trials.environment, trials.elaborated.apis)
        read = await trials.elaborated.reply(Read([], [helper.name for helper in helpers]))
        predicates = (
            [Function(name, name, signature) for name, signature in sorted(read.helpers.items())] if read else []
        )
        found = conjectures(functions.pop(bound.field), list(functions.values()), predicates)
        file = await trials.parsed(files[0]) if files and files[0] in trials.task.documents else None
        scope, taken = file.scope_at(len(file.text)) if file else None, set(trials.environment.declarations)
        taken |= {spec.name for _, spec in trials.task.manifest.specs}
        return [self._law(law, taken, scope.closing if scope else ()) for law in islice(found, _MOST_LAWS)]

    def _law(self, law: Conjecture, taken: set[str], closing: Sequence[str]) -> _Law:
        trials, bound = self._trials, self._bound
        assert bound.declaration
        name = join_name([unused_name("spec_" + law.name.replace(".", "_").replace("'", ""), taken)])
        taken.add(name)
        text = f"/-- {law.description} -/\ndef {name} (impl : RepoImpl) : Prop :=\n  {law.statement}\n"
        words = [token.text for token in code_tokens(law.statement)]
        fields = [it.field for it in trials.elaborated.apis if it.field and it.field.route in words]
        references = trials.environment.reach(name for field in fields for name in field.references)
        support = tuple(trials.environment.declarations[name] for name in references)
        spec = ResolvedSpec(Spec(name, ()), structs.replace(bound.declaration, name=name), support, frozenset(fields))
        added = NewSpec(name, text, bound.module.impl or "", tuple(closing))
        return _Law(law.description, TrialSpec(spec, text), Patch(added=(added,)))
