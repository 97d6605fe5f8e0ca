"""Proofs of a verdict, accepted by the kernel within the allowed axioms."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from studio.checks.elaborated import ElaboratedTask
from studio.checks.findings import Code, Finding
from studio.checks.resolved_spec import ResolvedSpec
from studio.checks.testing_hints import problem_findings
from studio.checks.verdicts import THEOREM_KINDS, SpecResult, Verdict, claim
from studio.lean.protocol import (
    Certificate,
    CheckProof,
    Done,
    FindProof,
    ProveFromLemmas,
    ProveVacuous,
    Recheck,
    Refute,
    Request,
)
from studio.task.curation import PROOFS
from studio.task.source_text import without_imports
from studio.task.tokens import code_tokens

# In thousands of heartbeats: for a first try at each proof, for a long one, and for a proof of a fault.
SHORT_SEARCH, LONG_SEARCH, FAULT_SEARCH = 1700, 6000, 2500
_MOST_LEMMAS = 5


def with_proof(result: SpecResult, verdict: Verdict, proof: str | None) -> SpecResult:
    """The result with the verdict that a proof shows, if there is a proof."""
    if proof is None:
        return result
    example = result.counterexample if verdict in (Verdict.REFUTED, Verdict.UNSATISFIABLE) else None
    proved = replace(result, verdict=verdict, proof=proof, reason="", counterexample=example, cut_short=False)
    return replace(proved, lemmas=(), sketch="")


@dataclass(frozen=True)
class Prover:
    elaborated: ElaboratedTask
    allowed_axioms: frozenset[str]

    async def certified(self, request: Request[Certificate | None], specs: Sequence[ResolvedSpec]) -> str | None:
        """The script that a request finds about some specs, the first above all."""
        key = self.elaborated.keys.of_all_code(spec.lean_name for spec in specs)
        found = await self.elaborated.reply(request, key, specs[0].name)
        return found.script if found and self.allowed_axioms.issuperset(found.axioms) else None

    async def replay(self, spec: ResolvedSpec, result: SpecResult) -> SpecResult:
        """Certify a counterexample. One that testing only suspected becomes a refutation if this works."""
        if result.counterexample is None:
            return result
        result = replace(
            result, reason=result.reason or "found by running the reference; the kernel could not replay it"
        )
        assert result.counterexample
        proof = await self.certified(Refute(spec.lean_name, result.counterexample.assignment), [spec])
        return with_proof(result, Verdict.REFUTED, proof)

    async def prove_vacuous(self, spec: ResolvedSpec, result: SpecResult) -> SpecResult:
        if result.samples or result.verdict not in (Verdict.UNKNOWN, Verdict.PROVED):
            return result
        proof = await self.certified(ProveVacuous(spec.lean_name, FAULT_SEARCH), [spec])
        return with_proof(result, Verdict.VACUOUS, proof)

    async def prove(self, spec: ResolvedSpec, result: SpecResult, effort: int) -> SpecResult:
        """Search for a proof. One that is stored is a hint: it counts once the kernel takes it in the task as it is."""
        if result.verdict not in (Verdict.TESTED, Verdict.UNKNOWN) or spec.unfinished:
            return result
        key = self.elaborated.dependency_key([spec])
        script = await self.elaborated.reply(FindProof(spec.lean_name, effort, effort < LONG_SEARCH), key, spec.name)
        proof = await self.certified(CheckProof(spec.lean_name, script), [spec]) if script else None
        return with_proof(result, Verdict.PROVED, proof)

    async def prove_from_lemmas(
        self, spec: ResolvedSpec, result: SpecResult, proved: Sequence[ResolvedSpec]
    ) -> SpecResult:
        """Search for a proof from proved specs, if they speak of every API that this one does."""
        lemmas = sorted(proved, key=lambda lemma: -len(lemma.fields))[:_MOST_LEMMAS]
        if not lemmas or frozenset().union(*(lemma.fields for lemma in lemmas)) != spec.fields or spec.unfinished:
            return result
        theorems = [(lemma.lean_name, lemma.entry.theorem("prove")) for lemma in lemmas]
        proof = await self.certified(ProveFromLemmas(spec.lean_name, theorems, LONG_SEARCH // 10), [spec, *lemmas])
        return with_proof(result, Verdict.PROVED, proof)

    async def recheck_saved(self) -> tuple[Mapping[str, Verdict], list[Finding]]:
        """The verdicts that `Proofs.lean` proves, by spec, and what is wrong with it."""
        task, harness = self.elaborated.task, self.elaborated.environment.harness
        if PROOFS not in task.documents or harness is None:
            return {}, []
        lines = {token.text: token.line for token in reversed(code_tokens(task.text(PROOFS)))}
        wanted = {
            theorem: (spec, verdict)
            for spec in self.elaborated.specs
            for verdict, kind in THEOREM_KINDS.items()
            if (theorem := spec.entry.theorem(kind)) in lines
        }
        claims = [
            (theorem, claim(verdict, spec.lean_name, harness.canonical, harness.repo_impl))
            for theorem, (spec, verdict) in wanted.items()
        ]
        answer = await self.elaborated.ask(Recheck(without_imports(task.text(PROOFS)), claims), subject=PROOFS)
        findings = problem_findings(Code.PROOF_BROKEN, PROOFS, answer)
        if not isinstance(answer, Done):
            return {}, findings
        proved = {theorem for theorem, axioms in answer.reply.proved if self.allowed_axioms.issuperset(axioms)}
        message = "does not count: it has another statement, or uses `sorry` or an axiom that is not allowed"
        findings = findings or [
            Finding(Code.PROOF_BROKEN, theorem, message, PROOFS, lines[theorem])
            for theorem in wanted
            if theorem not in proved
        ]
        return {spec.name: verdict for theorem, (spec, verdict) in wanted.items() if theorem in proved}, findings
