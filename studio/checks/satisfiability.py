"""For a refuted spec, which side is wrong; and whether one implementation can meet all the specs."""

from collections.abc import Sequence
from dataclasses import replace

from studio.checks.certificates import EFFORT, Prover
from studio.checks.findings import Code, Finding, listed
from studio.checks.resolved_spec import ResolvedSpec
from studio.checks.verdicts import KillMatrix, Satisfiability, SpecResult, Verdict
from studio.task.document import digest

_MOST_RIVALS = 10


def _contradiction(prover: Prover, group: Sequence[ResolvedSpec], result: SpecResult) -> str | None:
    """The first of the group is the refuted spec."""
    return prover.script(
        "conflict",
        digest(*(each.rests_on for each in group)),
        specs=[each.declaration.name for each in group],
        assignment=result.counterexample.assignment if result.counterexample else [],
        effort=EFFORT // 2,
    )


def try_unsatisfiable(prover: Prover, subject: ResolvedSpec, result: SpecResult) -> SpecResult:
    proof = _contradiction(prover, [subject], result) if result.verdict is Verdict.REFUTED else None
    return replace(result, verdict=Verdict.UNSATISFIABLE, proof=proof, reason="") if proof else result


def find_conflict(
    prover: Prover, subject: ResolvedSpec, result: SpecResult, others: Sequence[ResolvedSpec]
) -> tuple[list[ResolvedSpec], str] | None:
    """A set of specs with this one in it that nothing meets together, and from which none can be left out."""
    rivals = [each for each in others if each is not subject and each.fields & subject.fields]
    rivals = sorted(rivals, key=lambda each: len(each.fields ^ subject.fields))[:_MOST_RIVALS]
    for rival in rivals:
        if proof := _contradiction(prover, [subject, rival], result):
            return [subject, rival], proof
    # A chain of specs can close through APIs that the refuted one does not name.
    fields = subject.fields.union(*(each.fields for each in rivals))
    rivals += [each for each in others if each is not subject and each not in rivals and each.fields & fields]
    rivals = rivals[:_MOST_RIVALS]
    proof = _contradiction(prover, [subject, *rivals], result) if len(rivals) > 1 else None
    if proof is None:
        return None
    for rival in list(rivals):
        rest = [each for each in rivals if each is not rival]
        if rest and (shorter := _contradiction(prover, [subject, *rest], result)):
            rivals, proof = rest, shorter
    return [subject, *rivals], proof


def conflict_finding(group: Sequence[ResolvedSpec], proof: str) -> Finding:
    first, *others = sorted(group, key=lambda each: each.spec.pointer)
    message = f"no implementation meets it together with {listed([each.spec.name for each in others], _MOST_RIVALS)}"
    evidence = f"-- ¬ ∃ impl, {' ∧ '.join(f'{each.spec.name} impl' for each in group)}\n{proof}"
    return replace(
        first.finding(Code.SPEC_CONFLICT, message, evidence),
        rests_on=digest(*sorted(each.rests_on for each in group)),
        members=tuple(each.spec.name for each in (first, *others)),
    )


def with_blame(result: SpecResult, grids: Sequence[KillMatrix], conflict: Sequence[ResolvedSpec]) -> SpecResult:
    """Look among the mutants for an implementation that meets a refuted spec."""
    meeting = [
        (grid, mutant)
        for grid in grids
        if result.name in grid.specs
        for mutant in grid.mutants
        if mutant.passes[grid.specs.index(result.name)]
    ]
    grid, mutant = min(meeting, key=lambda pair: pair[1].passes.count(False)) if meeting else (None, None)
    if conflict:
        blame = f"it conflicts with {listed([each.spec.name for each in conflict[1:]])}, so a spec is wrong"
    elif grid and mutant and mutant.survives:
        blame = f"another `{grid.api}` passes the tests of all its specs, so the reference may be what is wrong"
    elif grid:
        blame = f"another `{grid.api}` passes its tests, though not those of every other spec"
    else:
        blame = "no implementation was found that meets it, and none was ruled out"
    witness = f"-- This `{grid.api}` passes its tests:\n{mutant.text}" if grid and mutant else ""
    return replace(result, blame=blame, witness=witness)


def joint_satisfiability(
    results: Sequence[SpecResult], grids: Sequence[KillMatrix], *, has_conflict: bool
) -> Satisfiability:
    verdicts = {result.verdict for result in results}
    if has_conflict or Verdict.UNSATISFIABLE in verdicts:
        return Satisfiability.IMPOSSIBLE
    if verdicts <= {Verdict.PROVED, Verdict.VACUOUS}:
        return Satisfiability.PROVED
    refuted = {result.name for result in results if result.verdict is Verdict.REFUTED}
    mended = any(refuted <= set(grid.specs) and mutant.survives for grid in grids for mutant in grid.mutants)
    return (
        Satisfiability.TESTED if Verdict.UNKNOWN not in verdicts and (mended or not refuted) else Satisfiability.UNKNOWN
    )
