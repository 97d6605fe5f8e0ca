"""The rule that gives a finding its state."""

from collections.abc import Sequence
from dataclasses import dataclass

from studio.checks.verdicts import SpecResult, Verdict
from studio.grading.counterproofs import Fault, Standing
from studio.operations.audit.inbox import State
from studio.store.tables import AuditProof


@dataclass(frozen=True)
class Facts:
    """What a recheck found, on the task as it is."""

    kind: Fault
    results: Sequence[SpecResult]
    proofs: Sequence[AuditProof]
    shown_by_check: bool
    has_counterexample: bool
    confirmed: bool
    tests_missed_it: bool

    @property
    def proof_holds(self) -> bool:
        return any(proof.standing == Standing.HOLDS for proof in self.proofs)


def decide(facts: Facts) -> tuple[State, str]:
    if unexamined := next((result for result in facts.results if not result.rests_on), None):
        return State.UNSETTLED if facts.confirmed else State.UNCHECKED, f"`{unexamined.name}` was {unexamined.reason}"
    if facts.proof_holds:
        return State.OPEN, "the counter-proof checks"
    if facts.shown_by_check or (facts.kind is Fault.DISPROVE and facts.has_counterexample):
        return State.OPEN, f"the studio's own check shows it{', though no counter-proof checks' * bool(facts.proofs)}"
    return _once_real(facts) if facts.confirmed else _never_shown(facts.proofs)


def _once_real(facts: Facts) -> tuple[State, str]:
    gone = "the counter-proof no longer checks" if facts.proofs else "the check no longer shows it"
    if facts.has_counterexample:
        return State.UNSETTLED, f"{gone}, but the reference still breaks a spec"
    for result in facts.results:
        if result.verdict is Verdict.TESTED and facts.tests_missed_it:
            return State.UNSETTLED, f"{gone}, but tests never saw this fault, so `{result.name}` needs a proof"
        if result.verdict not in (Verdict.PROVED, Verdict.TESTED):
            return State.UNSETTLED, f"{gone}, but `{result.name}` is {result.verdict}"
    return State.FIXED, f"{gone}, and {', '.join(f'`{result.name}` is {result.summary}' for result in facts.results)}"


def _never_shown(proofs: Sequence[AuditProof]) -> tuple[State, str]:
    if any(proof.standing == Standing.DOES_NOT_COMPILE for proof in proofs):
        return State.OUTDATED, "the counter-proof does not compile, and the task has changed since it was made"
    return State.BOGUS, f"the counter-proof is refused: {proofs[0].reason}" if proofs else "it has no counter-proof"
