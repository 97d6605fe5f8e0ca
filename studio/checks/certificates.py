"""Proofs of a verdict, accepted by the kernel within the allowed axioms."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from studio.checks.findings import Code, Finding
from studio.checks.lab import Lab
from studio.checks.resolved_spec import ResolvedSpec
from studio.checks.verdicts import SpecResult, Verdict
from studio.lean.environment import Harness
from studio.task.curation import PROOFS
from studio.task.document import digest
from studio.task.source_text import without_imports
from studio.task.tokens import code_tokens

EFFORT = 5000  # thousands of heartbeats for each search
KEPT = "-- kept in Proofs.lean"
THEOREM_KINDS = {Verdict.PROVED: "prove", Verdict.REFUTED: "disprove", Verdict.UNSATISFIABLE: "unsat"}
_SECONDS = 6
_LIBRARY_SECONDS = 30  # the first library search of a worker builds an index
_KEPT_SECONDS = 600
_MOST_LEMMAS = 5


def claim(verdict: Verdict, spec: str, canonical: str = "canonical", repo_impl: str = "RepoImpl") -> str:
    if verdict is Verdict.UNSATISFIABLE:
        return f"¬ ∃ impl : {repo_impl}, {spec} impl"
    return f"{'¬ ' if verdict is Verdict.REFUTED else ''}{spec} {canonical}"


def as_proved(result: SpecResult, proof: str) -> SpecResult:
    return replace(result, verdict=Verdict.PROVED, proof=proof, reason="", counterexample=None, cut_short=False)


@dataclass(frozen=True)
class Prover:
    lab: Lab
    allowed_axioms: frozenset[str]

    def script(self, method: str, rests_on: str, *, seconds: float = _SECONDS, **parameters: Any) -> str | None:
        found = self.lab.ask(method, rests_on, seconds=seconds, **parameters).result
        return found["script"] if found and self.allowed_axioms.issuperset(found["axioms"]) else None

    def about(self, subject: ResolvedSpec, method: str, **parameters: Any) -> str | None:
        seconds = _SECONDS if subject.fields and method == "prove" else _LIBRARY_SECONDS
        return self.script(method, subject.rests_on, seconds=seconds, spec=subject.declaration.name, **parameters)

    def replay(self, subject: ResolvedSpec, result: SpecResult) -> SpecResult:
        """Certify a counterexample. One that testing only suspected becomes a refutation if this works."""
        if result.counterexample is None:
            return result
        if proof := self.about(subject, "refute", assignment=result.counterexample.assignment):
            return replace(result, verdict=Verdict.REFUTED, proof=proof, reason="")
        return replace(result, reason=result.reason or "found by running the reference; the kernel could not replay it")

    def prove(self, subject: ResolvedSpec, result: SpecResult) -> SpecResult:
        if result.samples == 0 and result.verdict in (Verdict.UNKNOWN, Verdict.PROVED):
            proof = self.about(subject, "vacuous", effort=EFFORT // 2)
            if proof:
                return replace(as_proved(result, proof), verdict=Verdict.VACUOUS)
        if result.verdict not in (Verdict.TESTED, Verdict.UNKNOWN) or subject.unfinished:
            return result
        proof = self.about(subject, "prove", effort=EFFORT)
        return as_proved(result, proof) if proof else result

    def prove_from_lemmas(
        self, subject: ResolvedSpec, result: SpecResult, proved: Sequence[ResolvedSpec]
    ) -> SpecResult:
        """Worth trying only when proved specs speak of every API that this one does."""
        related = sorted(
            (each for each in proved if each.fields and each.fields <= subject.fields),
            key=lambda each: -len(each.fields),
        )
        lemmas = related[:_MOST_LEMMAS]
        if not lemmas or frozenset().union(*(each.fields for each in lemmas)) != subject.fields or subject.unfinished:
            return result
        proof = self.script(
            "fromLemmas",
            digest(subject.rests_on, *(each.rests_on for each in lemmas)),
            spec=subject.declaration.name,
            lemmas=[[each.declaration.name, each.spec.theorem("prove")] for each in lemmas],
            effort=EFFORT // 8,
        )
        return as_proved(result, proof) if proof else result

    def recheck_kept(
        self, harness: Harness, subjects: Sequence[ResolvedSpec]
    ) -> tuple[Mapping[str, Verdict], list[Finding]]:
        """The verdicts that `Proofs.lean` proves, by spec, and what is wrong with it."""
        task = self.lab.task
        if PROOFS not in task.documents:
            return {}, []
        lines = {token.text: token.line for token in reversed(code_tokens(task.text(PROOFS)))}
        wanted = {
            name: (subject, verdict)
            for subject in subjects
            for verdict, kind in THEOREM_KINDS.items()
            if (name := subject.spec.theorem(kind)) in lines
        }
        claims = [
            [name, claim(verdict, each.declaration.name, harness.canonical, harness.repo_impl)]
            for name, (each, verdict) in wanted.items()
        ]
        answer = self.lab.ask(
            "recheck", task.content_hash, seconds=_KEPT_SECONDS, text=without_imports(task.text(PROOFS)), claims=claims
        )
        if answer.result is None:
            return {}, [
                Finding(
                    Code.PROOF_BROKEN,
                    PROOFS,
                    answer.refusal or f"not rechecked: Lean {answer.loss or 'had no time'}",
                    PROOFS,
                    1,
                )
            ]
        proved = {name for name, axioms in answer.result["proved"].items() if self.allowed_axioms.issuperset(axioms)}
        findings = [
            Finding(
                Code.PROOF_BROKEN, PROOFS, each["message"].partition("\n")[0], PROOFS, each["line"], each["message"]
            )
            for each in answer.result["problems"]
        ]
        for name in wanted if not findings else ():
            if name not in proved:
                message = "does not count: it has another statement, or uses `sorry` or an axiom that is not allowed"
                findings.append(Finding(Code.PROOF_BROKEN, name, message, PROOFS, lines[name]))
        return {subject.spec.name: verdict for name, (subject, verdict) in wanted.items() if name in proved}, findings
