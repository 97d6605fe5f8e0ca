"""The deep search for proofs, and the lemmas that the specs of a task share."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from msgspec import structs

from studio.checks.certificates import Prover, with_proof
from studio.checks.resolved_spec import ResolvedSpec
from studio.checks.verdicts import KEPT, SpecResult, Verdict
from studio.lean.evidence import Lemma
from studio.lean.protocol import CheckProof, Discover, SamplingOptions
from studio.task.tokens import code_tokens

# In thousands of heartbeats: for each spec's own search, and for all the second searches of a task together.
FIRST_SEARCH, _SECOND_SEARCHES = 20_000, 400_000
# Few and far apart, so that one more spec seldom voids the cached searches of the others.
_SECOND_EFFORTS = (96_000, 40_000, 12_000)
_MOST_POOLED = 24


@dataclass(frozen=True)
class Offer:
    """A lemma for the other specs."""

    lemmas: tuple[Lemma, ...]  # itself last, after those that it uses
    about: frozenset[str]  # a spec must rest on all these definitions for it to help


@dataclass(frozen=True)
class Search:
    result: SpecResult
    offers: tuple[Offer, ...] = ()


def used_by(script: str, lemmas: Sequence[Lemma]) -> tuple[Lemma, ...]:
    """Those of the lemmas that a script rests on. They come, and stay, each after those that it uses."""
    names, used = {token.text for token in code_tokens(script)}, list[Lemma]()
    for lemma in reversed(lemmas):
        if lemma.name in names:
            used.insert(0, lemma)
            names.update(token.text for token in code_tokens(lemma.script))
    return tuple(used)


def offer_of(prover: Prover, spec: ResolvedSpec, result: SpecResult) -> list[Offer]:
    """A proved spec is a lemma too, under the name that its theorem has."""
    harness = prover.elaborated.environment.harness
    if harness is None or result.verdict is not Verdict.PROVED or result.proof in (None, KEPT):
        return []
    own = Lemma(spec.entry.theorem("prove"), f"{spec.lean_name} {harness.canonical}", result.proof or "")
    code = {name for field in spec.fields for name in field.references} or set(spec.declaration.uses)
    return [Offer((*result.lemmas, own), frozenset(code & {found.name for found in spec.support}))]


def pool_for(spec: ResolvedSpec, offers: Iterable[Offer]) -> tuple[Lemma, ...]:
    """The offers that are about most of what the spec rests on, and about nothing else."""
    support = {found.name for found in spec.support}
    fitting = {offer.lemmas[-1].statement: offer for offer in offers if offer.about <= support}
    best = sorted(fitting.values(), key=lambda offer: -len(offer.about))[:_MOST_POOLED]
    return tuple(dict.fromkeys(lemma for offer in best for lemma in offer.lemmas))


def second_effort(open_specs: int) -> int:
    """The fewer specs are left, the longer each is searched."""
    return next((effort for effort in _SECOND_EFFORTS if effort * open_specs <= _SECOND_SEARCHES), _SECOND_EFFORTS[-1])


async def discover(
    prover: Prover, spec: ResolvedSpec, result: SpecResult, pool: Sequence[Lemma], options: SamplingOptions, effort: int
) -> Search:
    """Search for a proof by induction. Like any that is found, it counts once the kernel has taken it."""
    if result.verdict is not Verdict.TESTED:
        return Search(result)
    elaborated, suffix = prover.elaborated, spec.name.removeprefix("spec_")
    request = Discover(spec.lean_name, suffix, tuple(pool), structs.replace(options, examples=[]), effort)
    # Conjectures may call any of the task's functions.
    found = await elaborated.reply(request, elaborated.keys.of_all_code([spec.lean_name]), spec.name)
    if found is None:
        return Search(result)
    known = tuple(dict.fromkeys((*result.lemmas, *pool, *found.lemmas)))
    offers = tuple(
        Offer(used_by(lemma.name, known), frozenset(triggers))
        for lemma, triggers in zip(found.lemmas, found.triggers, strict=True)
    )
    if found.script is None:
        # The corollaries of other specs come back as new lemmas too, and are no progress on this one.
        own = [lemma.name for lemma in (*result.lemmas, *found.lemmas) if not lemma.script.startswith("simpa")]
        lemmas = used_by(" ".join([*own, found.sketch]), known)
        return Search(replace(result, lemmas=lemmas, sketch=found.sketch), offers)
    lemmas = used_by(found.script, known)
    theorems = "".join(f"\n{lemma.text}\n" for lemma in lemmas)
    proof = await prover.certified(CheckProof(spec.lean_name, found.script, theorems), [spec])
    return Search(replace(with_proof(result, Verdict.PROVED, proof), lemmas=lemmas) if proof else result, offers)
