"""Specs that ask nothing of the solver, APIs of which nothing is asked, and axioms from which anything follows."""

from asyncio import gather
from collections.abc import Iterator, Sequence

from studio.checks.certificates import FAULT_SEARCH, Prover
from studio.checks.elaborated import ElaboratedTask
from studio.checks.findings import Code, Finding, listed
from studio.checks.resolved_spec import ResolvedSpec
from studio.checks.verdicts import KillMatrix, SpecResult, Verdict
from studio.lean.bindings import BoundApi, api_definitions
from studio.lean.environment import Declaration, Environment, Meaning
from studio.lean.managed import MANAGED_VERSION
from studio.lean.protocol import ProveInconsistent, ProveTrivial, SamplingOptions
from studio.lean.versions import WHILE_LOOP, is_opaque_in


def about_api(code: Code, bound: BoundApi, message: str, evidence: str = "") -> Finding:
    place = bound.declaration
    return Finding(code, bound.api.name, message, bound.module.impl, place.line if place else 1, evidence)


def check_bypass(environment: Environment, apis: Sequence[BoundApi], spec: ResolvedSpec) -> Finding | None:
    reference = api_definitions(apis)
    if environment.harness:
        reference.add(environment.harness.canonical)
    via = environment.reach([spec.lean_name])
    found = next((name for name in via if name in reference), None)
    if found is None:
        return None
    path = [found]
    while step := via[path[-1]]:
        path.append(step)
    helpers = f", by way of {listed(path[-2:0:-1])}" if len(path) > 2 else ""
    return spec.finding(Code.SPEC_BYPASS, f"it reaches `{found}` without going through `impl`{helpers}")


def check_opaque(spec: ResolvedSpec, result: SpecResult, pinned: str = MANAGED_VERSION) -> Finding | None:
    """Solvers work on the pinned Lean, which need not be the one that ran the check."""
    own = [found.display_name for found in spec.of_kind("partial", "opaque", "axiom") if not found.is_proof]
    # A library's lemmas may get around its opaque parts, as a proof would show.
    foreign = [] if result.certified else sorted({name for found in spec.support for name in found.foreign_opaques})
    once = sorted({name for found in spec.support for name in found.once_opaque})
    if own or foreign:
        message = f"it rests on {listed(own + foreign, 3)}, which the kernel cannot unfold"
    elif older := ["while" if name == WHILE_LOOP else name for name in once if is_opaque_in(pinned, name)]:
        message = f"it rests on {listed(older, 3)}, which the kernel of Lean {pinned}, the task's pin, cannot unfold"
    elif WHILE_LOOP in once and not result.certified:
        message = "it rests on `while`, which the kernel cannot unfold; proofs need `Lean.Loop.forIn_eq_of_monadTail`"
    else:
        return None
    return spec.finding(Code.SPEC_OPAQUE, message)


def check_unconstrained(apis: Sequence[BoundApi], specs: Sequence[ResolvedSpec]) -> Iterator[Finding]:
    used = {field for spec in specs for field in spec.fields}
    for bound in apis:
        if bound.field and bound.field not in used:
            yield about_api(
                Code.API_UNCONSTRAINED, bound, "no spec uses it through `impl`, so any code of its type will do"
            )


async def check_trivial(
    prover: Prover, spec: ResolvedSpec, result: SpecResult, matrices: Sequence[KillMatrix], *, asks_for_witness: bool
) -> Finding | None:
    holds = result.verdict in (Verdict.PROVED, Verdict.TESTED)
    if not holds and not (asks_for_witness and result.verdict is Verdict.UNKNOWN and result.counterexample):
        return None
    if not spec.fields:
        return (
            spec.finding(Code.SPEC_TRIVIAL, "it never uses `impl`, so no implementation can break it")
            if holds
            else None
        )
    outcomes = [passes for matrix in matrices for _, passes in matrix.column(spec.name)]
    # A mutant can also fail because the search for a witness did.
    if outcomes.count(False) > (len(outcomes) // 5 if asks_for_witness else 0):
        return None
    # A proof for every implementation is seldom within reach when one for the reference was not.
    effort = FAULT_SEARCH if result.verdict is Verdict.PROVED else FAULT_SEARCH // 4
    if proof := await prover.certified(ProveTrivial(spec.lean_name, effort), [spec]):
        return spec.finding(Code.SPEC_TRIVIAL, "every implementation meets it, as this proof shows", proof)
    return None


async def inconsistent_axioms(
    elaborated: ElaboratedTask, options: SamplingOptions
) -> list[tuple[list[Declaration], str]]:
    """Smallest sets of the task's axioms that give `False`, each with its proof."""

    async def contradiction(group: list[Declaration]) -> str | None:
        request = ProveInconsistent([axiom.name for axiom in group], options, FAULT_SEARCH)
        found = await elaborated.reply(request, elaborated.keys.of_all_code(), group[0].display_name)
        return found.script if found else None

    axioms = elaborated.environment.axioms
    proofs = await gather(*(contradiction([axiom]) for axiom in axioms))
    found = [([axiom], proof) for axiom, proof in zip(axioms, proofs, strict=True) if proof]
    group = [axiom for axiom, proof in zip(axioms, proofs, strict=True) if not proof and axiom.is_proof]
    if len(group) > 1 and (proof := await contradiction(group)):
        for axiom in list(group):
            rest = [other for other in group if other is not axiom]
            if len(rest) > 1 and (shorter := await contradiction(rest)):
                group, proof = rest, shorter
        found.append((group, proof))
    return found


def inconsistency_finding(group: list[Declaration], proof: str) -> Finding:
    first, *others = group
    together = f" together with {listed([axiom.display_name for axiom in others])}" if others else ""
    message = f"`False` follows from it{together}, so every spec can be proved"
    finding = Finding(Code.AXIOM_INCONSISTENT, first.display_name, message, first.file, first.line, proof)
    return finding.about(Meaning.of(group))
