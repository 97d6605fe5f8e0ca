"""For a refuted spec, which side is wrong; and whether one implementation can meet all the specs."""

from collections.abc import Sequence
from dataclasses import replace

from studio.checks.certificates import FAULT_SEARCH, Prover, with_proof
from studio.checks.findings import Code, Finding, listed
from studio.checks.resolved_spec import ResolvedSpec
from studio.checks.verdicts import KillMatrix, Mutant, Satisfiability, SpecResult, Verdict
from studio.lean.environment import Meaning
from studio.lean.protocol import ProveConflict
from studio.task.document import digest

_MOST_RIVALS = 10
_UNDECIDED = "testing cannot tell which side is wrong"


async def _contradiction(prover: Prover, group: Sequence[ResolvedSpec], result: SpecResult) -> str | None:
    """A proof that nothing meets these specs together, guided by the counterexample to the first."""
    assignment = result.counterexample.assignment if result.counterexample else ()
    return await prover.certified(ProveConflict([spec.lean_name for spec in group], assignment, FAULT_SEARCH), group)


async def try_unsatisfiable(prover: Prover, spec: ResolvedSpec, result: SpecResult) -> SpecResult:
    proof = await _contradiction(prover, [spec], result) if result.verdict is Verdict.REFUTED else None
    return with_proof(result, Verdict.UNSATISFIABLE, proof)


async def find_conflict(
    prover: Prover, spec: ResolvedSpec, result: SpecResult, others: Sequence[ResolvedSpec]
) -> tuple[list[ResolvedSpec], str] | None:
    """A set of specs with this one in it that nothing meets together, and from which none can be left out."""
    rivals = [other for other in others if other.fields & spec.fields]
    rivals = sorted(rivals, key=lambda rival: len(rival.fields ^ spec.fields))[:_MOST_RIVALS]
    for rival in rivals:
        if proof := await _contradiction(prover, [spec, rival], result):
            return [spec, rival], proof
    # A chain of specs can close through APIs that the refuted one does not name.
    fields = spec.fields.union(*(rival.fields for rival in rivals))
    rivals = [*rivals, *(other for other in others if other not in rivals and other.fields & fields)][:_MOST_RIVALS]
    proof = await _contradiction(prover, [spec, *rivals], result) if len(rivals) > 1 else None
    if proof is None:
        return None
    for rival in list(rivals):
        rest = [other for other in rivals if other is not rival]
        if rest and (shorter := await _contradiction(prover, [spec, *rest], result)):
            rivals, proof = rest, shorter
    return [spec, *rivals], proof


def conflict_finding(group: Sequence[ResolvedSpec], proof: str) -> Finding:
    first, *others = sorted(group, key=lambda spec: spec.entry.pointer)
    message = f"no implementation meets it together with {listed([spec.name for spec in others], _MOST_RIVALS)}"
    evidence = f"-- ¬ ∃ impl, {' ∧ '.join(f'{spec.name} impl' for spec in group)}\n{proof}"
    meaning = Meaning(*(digest(*sorted(hashes)) for hashes in zip(*(spec.meaning for spec in group), strict=True)))
    finding = first.finding(Code.SPEC_CONFLICT, message, evidence).about(meaning)
    return replace(finding, members=tuple(spec.name for spec in (first, *others)))


def with_blame(result: SpecResult, matrices: Sequence[KillMatrix], conflict: Sequence[ResolvedSpec]) -> SpecResult:
    """Say which side is wrong, by looking among the mutants for an implementation that meets a refuted spec."""
    meeting = [(matrix.api, mutant) for matrix in matrices for mutant, passes in matrix.column(result.name) if passes]
    plausible = [(api, mutant) for api, mutant in meeting if not mutant.is_degenerate]
    api, mutant = min(plausible, key=lambda pair: _distance(pair[1]), default=(None, None))
    degenerate = [(api, mutant) for api, mutant in meeting if mutant.is_degenerate]
    undemanding = next(((api, mutant) for api, mutant in degenerate if mutant.survives), None)
    if conflict:
        blame = f"it conflicts with {listed([spec.name for spec in conflict[1:]])}, so a spec is wrong"
    elif undemanding and not (mutant and mutant.survives and mutant.reference):
        blame = f"even `{undemanding[1].text}` passes all the specs of `{undemanding[0]}`, so {_UNDECIDED}"
    elif mutant and mutant.survives:
        blame = f"another `{api}` passes the tests of all its specs, so the reference may be what is wrong"
    elif mutant:
        blame = f"another `{api}` passes its tests, though not those of every other spec"
    elif degenerate:
        blame = f"only code like `{degenerate[0][1].text}` for `{degenerate[0][0]}` passes its tests, so {_UNDECIDED}"
    else:
        blame = "no implementation was found that meets it, and none was ruled out"
    witness = f"-- This `{api}` passes its tests:\n{mutant.excerpt}" if mutant else ""
    return replace(result, blame=blame, witness=witness)


def _distance(mutant: Mutant) -> tuple[int, bool]:
    """From being the reference that was meant: the specs that it breaks, then whether it is more than one change."""
    return mutant.passes.count(False), not mutant.reference


def joint_satisfiability(
    results: Sequence[SpecResult], matrices: Sequence[KillMatrix], *, has_conflict: bool
) -> Satisfiability:
    verdicts = {result.verdict for result in results}
    if has_conflict or Verdict.UNSATISFIABLE in verdicts:
        return Satisfiability.IMPOSSIBLE
    if verdicts <= {Verdict.PROVED, Verdict.VACUOUS}:
        return Satisfiability.PROVED
    refuted = {result.name for result in results if result.verdict is Verdict.REFUTED}
    has_witness = any(
        refuted <= set(matrix.specs) and mutant.survives for matrix in matrices for mutant in matrix.mutants
    )
    return (
        Satisfiability.TESTED
        if Verdict.UNKNOWN not in verdicts and (has_witness or not refuted)
        else Satisfiability.UNKNOWN
    )
