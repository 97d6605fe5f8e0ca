"""Specs that ask nothing of the solver, APIs of which nothing is asked, and axioms from which anything follows."""

from collections.abc import Iterator, Sequence
from typing import Any

from studio.checks.certificates import EFFORT, Prover
from studio.checks.findings import Code, Finding, listed
from studio.checks.lab import Lab
from studio.checks.resolved_spec import ResolvedSpec
from studio.checks.verdicts import KillMatrix, SpecResult, Verdict
from studio.lean.bindings import BoundApi, api_definitions
from studio.lean.environment import Declaration, Environment, meaning_hash


def about_api(code: Code, bound: BoundApi, message: str, evidence: str = "") -> Finding:
    place = bound.declaration
    return Finding(code, bound.api.name, message, bound.module.impl, place.line if place else 1, evidence)


def check_bypass(environment: Environment, apis: Sequence[BoundApi], subject: ResolvedSpec) -> Finding | None:
    reference = api_definitions(apis)
    if environment.harness:
        reference.add(environment.harness.canonical)
    via = environment.reach([subject.declaration.name])
    found = next((name for name in via if name in reference), None)
    if found is None:
        return None
    path = [found]
    while step := via[path[-1]]:
        path.append(step)
    helpers = f", by way of {listed(path[-2:0:-1])}" if len(path) > 2 else ""
    return subject.finding(Code.SPEC_BYPASS, f"it reaches `{found}` without going through `impl`{helpers}")


def check_opaque(subject: ResolvedSpec, result: SpecResult) -> Finding | None:
    own = [each.display_name for each in subject.of_kind("partial", "opaque", "axiom") if not each.is_proof]
    # A library's lemmas may get around its opaque parts, as a proof would show.
    foreign = [] if result.certified else sorted({name for each in subject.support for name in each.foreign_opaques})
    if not own and not foreign:
        return None
    return subject.finding(Code.SPEC_OPAQUE, f"it rests on {listed(own + foreign, 3)}, which the kernel cannot unfold")


def check_unconstrained(apis: Sequence[BoundApi], subjects: Sequence[ResolvedSpec]) -> Iterator[Finding]:
    used = {field for subject in subjects for field in subject.fields}
    for bound in apis:
        if bound.field and bound.field not in used:
            yield about_api(
                Code.API_UNCONSTRAINED, bound, "no spec uses it through `impl`, so any code of its type will do"
            )


def check_trivial(
    prover: Prover, subject: ResolvedSpec, result: SpecResult, grids: Sequence[KillMatrix]
) -> Finding | None:
    if result.verdict not in (Verdict.PROVED, Verdict.TESTED):
        return None
    if not subject.fields:
        return subject.finding(Code.SPEC_TRIVIAL, "it never uses `impl`, so no implementation can break it")
    columns = [(grid, grid.specs.index(result.name)) for grid in grids if result.name in grid.specs]
    if any(mutant.passes[index] is False for grid, index in columns for mutant in grid.mutants):
        return None
    proof = prover.about(subject, "trivial", effort=EFFORT // 2)
    return (
        subject.finding(Code.SPEC_TRIVIAL, "every implementation meets it, as this proof shows", proof)
        if proof
        else None
    )


def inconsistent_axioms(
    lab: Lab, environment: Environment, options: dict[str, Any]
) -> list[tuple[list[Declaration], str]]:
    """Smallest sets of the task's axioms that give `False`, each with its proof."""
    axioms = [each for each in environment.declarations.values() if each.kind == "axiom"]

    def contradiction(group: list[Declaration]) -> str | None:
        names = [each.name for each in group]
        rests_on = meaning_hash(environment.declarations[name] for name in environment.reach(names))
        found = lab.ask("inconsistent", rests_on, seconds=10, axioms=names, options=options, effort=EFFORT // 2).result
        return found["script"] if found else None

    proofs = lab.each("Trying the axioms", axioms, lambda axiom: contradiction([axiom]))
    found = [([axiom], proof) for axiom, proof in zip(axioms, proofs, strict=True) if proof]
    group = [axiom for axiom, proof in zip(axioms, proofs, strict=True) if not proof and axiom.is_proof]
    if len(group) > 1 and (proof := contradiction(group)):
        for axiom in list(group):
            rest = [each for each in group if each is not axiom]
            if len(rest) > 1 and (shorter := contradiction(rest)):
                group, proof = rest, shorter
        found.append((group, proof))
    return found


def inconsistency_finding(group: list[Declaration], proof: str) -> Finding:
    first, *others = group
    together = f" together with {listed([each.display_name for each in others])}" if others else ""
    message = f"`False` follows from it{together}, so every spec can be proved"
    return Finding(
        Code.AXIOM_INCONSISTENT, first.display_name, message, first.file, first.line, proof, meaning_hash(group)
    )
