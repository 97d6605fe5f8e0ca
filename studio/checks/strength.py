"""Do the specs tell the reference from wrong implementations?"""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from studio.checks.elaborated import ElaboratedTask
from studio.checks.exploration import Explored
from studio.checks.findings import Code, Finding, counted
from studio.checks.resolved_spec import ResolvedSpec
from studio.checks.testing import STAGE_STEPS, Tested
from studio.checks.testing_hints import ask_with_hints
from studio.checks.vacuity import about_api
from studio.checks.verdicts import KillMatrix, Mutant, Verdict, show_assignment
from studio.lean.bindings import BoundApi
from studio.lean.environment import BundleField
from studio.lean.evidence import Assignment
from studio.lean.protocol import Done, MutantRow, Mutate, SamplingOptions
from studio.task.document import digest

MUTANT_STEPS = 60 * STAGE_STEPS  # for all the mutants of one API
# For the search over results: the steps for a task's only API, and the least that one of several gets.
_OUTPUT_STEPS, _LEAST_OUTPUT_STEPS = 24 * STAGE_STEPS, 2 * STAGE_STEPS
_SHOWN_CAUSES, _SHORT_CODE = 4, 80
_ANOTHER_RESULT = "another result"  # the key of the search over results


class MutantRun(NamedTuple):
    matrix: KillMatrix
    rows: list[MutantRow]  # the worker's own record of each of its mutants


async def run_mutants(
    elaborated: ElaboratedTask,
    bound: BoundApi,
    tested: Mapping[ResolvedSpec, Tested],
    options: SamplingOptions,
    explored: Explored,
    *,
    steps: int = MUTANT_STEPS,
    searches_results: bool = True,
) -> MutantRun | None:
    """Run the specs that use an API against its mutants. None if nothing could be run."""
    users = {spec: found for spec, found in tested.items() if found.result.verdict is not Verdict.VACUOUS}
    runnable = {
        spec: found.result
        for spec, found in users.items()
        if found.result.samples and found.result.verdict is not Verdict.UNKNOWN
    }
    if bound.field is None or not runnable:
        return None
    # A spec that cannot be run might reject any result.
    searches_results &= len(runnable) == len(users)
    for_results = output_steps(len(elaborated.apis)) if searches_results else 0
    request = mutate_request(
        bound.field, {spec: users[spec] for spec in runnable}, options, explored, steps, for_results
    )
    key = elaborated.dependency_key(list(runnable))
    answer = await ask_with_hints(elaborated, request, key, bound.api.name, bound.field.name)
    if not isinstance(answer, Done):
        return None

    def mutant(row: MutantRow, label: str) -> Mutant:
        passes = dict(zip(runnable, row.passes, strict=True))
        return replace(mutant_of(bound.api.name, row), label=label, passes=tuple(map(passes.get, users)))

    reply, names = answer.reply, tuple(spec.name for spec in users)
    mutants = tuple(map(mutant, reply.rows, _distinct_labels(reply.rows)))
    matrix = KillMatrix(
        bound.api.name, names, mutants, reply.cut_short, reply.assumed, explored.coverage, _basis(reply.rows)
    )
    return MutantRun(matrix, reply.rows)


def mutant_of(api: str, row: MutantRow) -> Mutant:
    return Mutant(
        row.label,
        tuple(row.passes),
        text=row.text or "",
        difference=describe_difference(row.input, row.results) if row.text else "",
        reference=row.reference,
        input=row.input,
        results=row.results,
        key=row.key,
        is_degenerate=row.is_degenerate,
        is_within_room=row.is_within_room,
        cause=_cause(api, row),
        is_uncovered=bool(row.cause and row.cause.is_uncovered),
    )


def mutate_request(
    field: BundleField,
    tested: Mapping[ResolvedSpec, Tested],
    options: SamplingOptions,
    explored: Explored,
    steps: int = 0,
    for_results: int = 0,
) -> Mutate:
    examples = {spec.lean_name: found.result.counterexample for spec, found in tested.items()}
    return Mutate(
        projection=field.projection,
        specs=list(examples),
        stages=[found.stages for found in tested.values()],
        refuted=[(name, example.assignment) for name, example in examples.items() if example],
        options=options,
        steps=steps,
        output_steps=for_results,
        guarded=explored.guarded,
        rare=explored.rare,
        states=explored.states,
    )


def output_steps(apis: int) -> int:
    """A check of a small task is mostly its build, which leaves time for a longer search."""
    return max(_OUTPUT_STEPS // apis**2, _LEAST_OUTPUT_STEPS)


def _basis(rows: Sequence[MutantRow]) -> str:
    """What only the aimed searches find counts where nothing else survives, so that a waiver does not hang on them."""
    plain = [row.key for row in rows if row.passes_plain_tests]
    return digest(*(plain or [row.key for row in rows if all(row.passes) and not row.is_within_room]))


def _distinct_labels(rows: Sequence[MutantRow]) -> Iterator[str]:
    """The same mistake can be made in several places."""
    seen: Counter[str] = Counter()
    for row in rows:
        seen[row.label] += 1
        yield row.label if seen[row.label] == 1 else f"{row.label} ({seen[row.label]})"


def _cause(api: str, row: MutantRow) -> str:
    if row.cause is None:
        return ""
    if row.cause.is_uncovered:
        return f"nothing constrains `{api}` {row.cause.words or 'on some inputs'}"
    return f"the specs leave open {row.cause.words}"


def describe_difference(at: Assignment, sides: Sequence[str]) -> str:
    """Say what other code and the reference give on one input."""
    values = show_assignment(at)
    outputs = f" gives {sides[0]}, and the reference {sides[1]}" if sides else " differs from the reference"
    return f"{f'At {values} it' if values else 'It'}{outputs}"


def check_weak(bound: BoundApi, matrix: KillMatrix) -> Finding | None:
    groups = matrix.survivors_by_cause
    if not groups:
        return None
    first, others = groups[0][0], sum(map(len, groups)) - 1
    message = f"{_described(first)} meets every spec"
    if others:
        message += f", as {'does' if others == 1 else 'do'} {counted(others, 'other')}"
    if first.is_uncovered:
        message = f"{first.cause}: {message}"
    evidence = "\n\n".join(map(_group_text, groups[:_SHOWN_CAUSES]))
    return replace(about_api(Code.API_WEAK, bound, message, evidence), rests_on=matrix.basis)


def _described(survivor: Mutant) -> str:
    if not survivor.reference and "\n" not in survivor.text and len(survivor.text) < _SHORT_CODE:
        return f"`{survivor.text}`"
    if survivor.key == _ANOTHER_RESULT and sum(map(len, survivor.results)) < _SHORT_CODE:
        return f"returning `{survivor.results[0]}` in place of `{survivor.results[1]}` at one input"
    return f"the reference with one change ({survivor.label})"


def _group_text(survivors: Sequence[Mutant]) -> str:
    """One survivor stands for all that have its cause."""
    first = survivors[0]
    lines = [first.excerpt, f"-- {first.difference}"]
    if first.cause:
        lines.append(f"-- Cause: {first.cause} ({counted(len(survivors), 'survivor')})")
    return "\n".join(lines)
