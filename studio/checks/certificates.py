"""Proofs of a verdict, accepted by the kernel within the allowed axioms."""

from dataclasses import replace
from typing import Any

from studio.checks.axioms import allowed_axioms
from studio.checks.lab import Lab
from studio.checks.subject import Subject
from studio.checks.testing import Trial
from studio.checks.verdicts import SpecResult, Verdict

_EFFORT = 6000  # thousands of heartbeats for each spec
_SECONDS = 20


def certificate(lab: Lab, subject: Subject, method: str, **parameters: Any) -> str | None:
    found = lab.ask(method, subject.rests_on, seconds=_SECONDS, spec=subject.declaration.name, **parameters).result
    return found["script"] if found and allowed_axioms(lab.task).issuperset(found["axioms"]) else None


def replay(lab: Lab, subject: Subject, result: SpecResult) -> SpecResult:
    """Certify a counterexample. One that testing only suspected becomes a refutation if this works."""
    if result.counterexample is None:
        return result
    proof = certificate(lab, subject, "refute", assignment=result.counterexample.assignment)
    if proof:
        return replace(result, verdict=Verdict.REFUTED, proof=proof, reason="")
    return replace(result, reason=result.reason or "found by running the reference; the kernel could not replay it")


def try_to_prove(lab: Lab, subject: Subject, trial: Trial) -> SpecResult:
    result = trial.result
    if result.verdict is Verdict.REFUTED or subject.unfinished:
        return result
    proof = certificate(lab, subject, "prove", effort=_EFFORT, finite=trial.finite)
    return (
        replace(result, verdict=Verdict.PROVED, proof=proof, reason="", counterexample=None, cut_short=False)
        if proof
        else result
    )
