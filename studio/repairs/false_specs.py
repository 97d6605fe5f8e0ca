"""Repairs for a spec that the reference breaks: a slip in it, a premise that it lacks, or a slip in the reference."""

from asyncio import gather
from collections.abc import AsyncIterator, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice
from typing import TypeVar

from studio.checks.exploration import states_of
from studio.checks.findings import counted
from studio.checks.hiding import nameable_in
from studio.checks.testing_hints import ask_with_hints
from studio.checks.verdicts import SpecResult, Verdict, show_assignment
from studio.lean.evidence import Assignment
from studio.lean.protocol import Done
from studio.repairs import slips
from studio.repairs.clauses import Clause, clauses
from studio.repairs.patch import Candidate, Patch
from studio.repairs.requests import FindPremises, Premise
from studio.repairs.slips import Slip, shown
from studio.repairs.syntax import Node
from studio.repairs.trials import HOLDING, Trials, TrialSpec, WrittenSpec
from studio.task.edit import Splice

T = TypeVar("T")
_MOST_SLIPS, _MOST_CODE_SLIPS, _MOST_DEFINITIONS = 40, 96, 6
_BATCH = 12
_ROUNDS = 3


def batches(items: Iterable[T], size: int) -> Iterator[list[T]]:
    remaining = iter(items)
    while batch := list(islice(remaining, size)):
        yield batch


class FalseSpec:
    def __init__(self, trials: Trials, written: WrittenSpec, result: SpecResult) -> None:
        self._trials, self._written, self._spec, self._result = trials, written, written.spec, result
        example = result.counterexample
        self._failing: list[Assignment] = [example.assignment] if example else []

    async def candidates(self) -> AsyncIterator[Candidate]:
        """What the task itself points to comes before what is only guessed."""
        statement = self._written.command.statement
        if statement is None:
            return
        for source in (
            self._regrouped(statement),
            self._premises(from_siblings=True),
            self._references(),
            self._slips(slips.in_statement(statement), keeps_inputs=True),
            self._premises(from_siblings=False),
            self._slips(slips.in_statement(statement), keeps_inputs=False),
        ):
            async for candidate in source:
                yield replace(candidate, may_uncover_weakness=True)
        async for candidate in self._slips(slips.looser(statement)):
            yield candidate

    async def _holds(self, trial: TrialSpec) -> bool:
        """And still rejects some wrong implementation."""
        tested = await self._trials.test(trial, self._failing)
        return tested.result.verdict in HOLDING and not await self._trials.is_empty(trial, tested)

    async def _candidate(self, title: str, splices: Sequence[Splice], *evidence: str) -> tuple[Candidate, int]:
        """With the number of inputs that it gives up."""
        trial = self._written.changed(splices)
        reach = await self._trials.reach(self._spec, trial.spec, trial.text)
        if reach and reach.lost:
            example = f", such as {show_assignment(reach.input)}" if reach.input else ""
            evidence += (f"It gives up {reach.lost} of {counted(reach.met, 'input')} that were tested{example}",)
        return Candidate(title, self._written.patch(splices), evidence), reach.lost if reach else 0

    async def _holding(self, found: Iterable[Slip]) -> list[Slip]:
        tried = list(islice(found, _MOST_SLIPS))
        holding = await gather(*(self._holds(self._written.changed(slip.splices)) for slip in tried))
        return [slip for slip, holds in zip(tried, holding, strict=True) if holds]

    async def _regrouped(self, statement: Node) -> AsyncIterator[Candidate]:
        """Other brackets add no premise, so they give up no input that the spec was meant for."""
        for slip in await self._holding(slips.brackets(statement)):
            yield Candidate(slip.title, self._written.patch(slip.splices))

    async def _slips(self, found: Iterable[Slip], *, keeps_inputs: bool | None = None) -> AsyncIterator[Candidate]:
        for slip in await self._holding(found):
            candidate, lost = await self._candidate(slip.title, slip.splices)
            if keeps_inputs in (None, not lost):
                yield candidate

    async def _failing_clause(self) -> Clause:
        """The one that is false, or else the whole statement as far as its first `∧`."""
        statement = self._written.command.statement
        assert statement
        first, *others = parts = list(clauses(statement))
        if not others:
            return first
        tested = await gather(*(self._trials.test(self._written.changed(part.isolation)) for part in parts))
        false = [part for part, found in zip(parts, tested, strict=True) if found.result.verdict is Verdict.REFUTED]
        fork = next(index for index, node in enumerate(first.path) if node.operator == "∧")
        return false[0] if len(false) == 1 else Clause(first.path[: fork + 1], ())

    async def _premises(self, *, from_siblings: bool) -> AsyncIterator[Candidate]:
        """A premise that lets another counterexample through is a reason to search again, with that one too."""
        trials, clause = self._trials, await self._failing_clause()
        isolated = self._written.changed(clause.isolation)
        example = (await trials.test(isolated, () if clause.isolation else self._failing)).result.counterexample
        failing = [example.assignment] if example else []
        for _ in range(_ROUNDS):
            premises = await self._find_premises(isolated, failing, from_siblings)
            edits = [clause.with_premises(premise.texts, premise.variables) for premise in premises]
            known, has_found = len(failing), False
            for batch in batches(zip(premises, edits, strict=True), 2):
                changed = (self._written.changed([*clause.isolation, *edit]) for _, edit in batch)
                tested = await gather(*(trials.test(trial, failing) for trial in changed))
                for (premise, edit), found in zip(batch, tested, strict=True):
                    if found.result.verdict in HOLDING and await self._holds(self._written.changed(edit)):
                        has_found = True
                        slip = await self._written_as(premise, edit)
                        yield (await self._candidate(slip.title, slip.splices, *self._origin(premise)))[0]
                    elif found.result.verdict is Verdict.REFUTED and found.result.counterexample:
                        failing.append(found.result.counterexample.assignment)
            if has_found or len(failing) == known:
                return

    async def _written_as(self, premise: Premise, edit: Sequence[Splice]) -> Slip:
        """`n < 8` takes the place of `n ≤ 8`, and does not stand beside it."""
        statement = self._written.command.statement
        strict = statement and slips.made_strict(statement, " ".join(premise.texts))
        if strict and await self._holds(self._written.changed(strict.splices)):
            return strict
        return Slip(f"Assume {' and '.join(map(shown, premise.texts))}", tuple(edit))

    async def _find_premises(self, trial: TrialSpec, failing: list[Assignment], from_siblings: bool) -> list[Premise]:
        trials, spec = self._trials, self._spec
        others = [other for other in trials.elaborated.specs if other is not spec]
        nearest = sorted(others, key=lambda other: -len(other.fields & spec.fields))
        siblings = [other.lean_name for other in nearest] if from_siblings else None
        helpers = nameable_in([spec.declaration.file], trials.task, trials.environment, trials.elaborated.apis)
        is_earlier = (it for it in helpers if it.file != spec.declaration.file or it.line < spec.declaration.line)
        options, states = await trials.queries.sampling(), states_of(await trials.explored(spec))
        predicates = [] if from_siblings else [helper.name for helper in is_earlier]
        request = FindPremises(trial.spec.lean_name, options, list(failing), states, siblings, predicates)
        answer = await ask_with_hints(trials.with_prelude(trial.text), request, "", spec.name, "precondition")
        return answer.reply if isinstance(answer, Done) else []

    def _origin(self, premise: Premise) -> list[str]:
        if self._trials.spec(premise.origin):
            return [f"`{premise.origin}` has such a premise"]
        return [f"It is the declared precondition of `{premise.origin}`"] if premise.origin else []

    async def _references(self) -> AsyncIterator[Candidate]:
        trials = self._trials
        if self._result.verdict is Verdict.UNSATISFIABLE:
            return
        for bound in trials.apis_of(self._spec):
            assert bound.declaration
            reached = (
                trials.environment.declarations[name] for name in trials.environment.reach([bound.declaration.name])
            )
            # What a spec names is part of the question, and not of the answer.
            stated = trials.environment.reach(spec.lean_name for spec in trials.elaborated.specs)
            code = [found for found in reached if found.kind in ("def", "partial") and found.name not in stated]
            files, specs = await trials.files_of(code := code[:_MOST_DEFINITIONS]), await trials.specs_of(bound)
            for changed in code:
                found = islice(
                    slips.in_code(files[changed.file].command_at(changed.line)), _MOST_CODE_SLIPS // len(code)
                )
                titles = {Patch.of(changed.file, *slip.splices): slip.title for slip in found}
                for pair in batches(batches(titles, _BATCH), 2):
                    outcomes = await gather(*(trials.try_code(bound, changed, batch, specs) for batch in pair))
                    for patch, row in (outcome for batch in outcomes for outcome in batch):
                        at = f"At {show_assignment(row.input or ())}, `{bound.api.name}`"
                        difference = (
                            [f"{at} then gives {row.results[0]}, and not {row.results[1]}"] if row.results else []
                        )
                        title = f"{titles[patch]}, in the reference"
                        yield Candidate(title, patch, tuple(difference), changes_reference=True)
