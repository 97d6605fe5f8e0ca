"""Do the specs tell the reference from wrong implementations?"""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from studio.checks.elaborated import ElaboratedTask
from studio.checks.findings import Code, Finding, counted
from studio.checks.resolved_spec import ResolvedSpec
from studio.checks.testing import STAGE_STEPS, Tested
from studio.checks.testing_hints import ask_with_hints
from studio.checks.vacuity import about_api
from studio.checks.verdicts import KillMatrix, Mutant, Verdict, show_assignment
from studio.lean.bindings import BoundApi
from studio.lean.protocol import Done, MutantRow, Mutate, SamplingOptions
from studio.task.document import digest

MUTANT_STEPS = 60 * STAGE_STEPS  # for all the mutants of one API
_SHOWN_SURVIVORS = 3


async def kill_matrix(
    elaborated: ElaboratedTask,
    bound: BoundApi,
    tested: Mapping[ResolvedSpec, Tested],
    options: SamplingOptions,
    steps: int = MUTANT_STEPS,
) -> KillMatrix | None:
    """Run the specs that use an API against its mutants. None if nothing could be run."""
    users = {spec: found for spec, found in tested.items() if found.result.verdict is not Verdict.VACUOUS}
    runnable = {
        spec: result for spec, (result, _) in users.items() if result.samples and result.verdict is not Verdict.UNKNOWN
    }
    if bound.field is None or not runnable:
        return None
    request = Mutate(
        projection=bound.field.projection,
        specs=[spec.lean_name for spec in runnable],
        stages=[users[spec].stages for spec in runnable],
        refuted=[
            (spec.lean_name, found.counterexample.assignment)
            for spec, found in runnable.items()
            if found.counterexample
        ],
        options=options,
        steps=steps,
    )
    key = elaborated.dependency_key(list(runnable))
    answer = await ask_with_hints(elaborated, request, key, bound.api.name, bound.field.name)
    if not isinstance(answer, Done):
        return None

    def mutant(row: MutantRow, label: str) -> Mutant:
        passes = dict(zip(runnable, row.passes, strict=True))
        return Mutant(
            label,
            tuple(map(passes.get, users)),
            text=row.text or "",
            difference=_difference(row),
            reference=row.reference,
            input=row.input,
            results=_results(row),
            key=row.key,
            is_degenerate=row.is_degenerate,
        )

    names, rows = tuple(spec.name for spec in users), answer.reply.rows
    return KillMatrix(bound.api.name, names, tuple(map(mutant, rows, _distinct_labels(rows))), answer.reply.cut_short)


def _distinct_labels(rows: Sequence[MutantRow]) -> Iterator[str]:
    """The same mistake can be made in several places."""
    seen: Counter[str] = Counter()
    for row in rows:
        seen[row.label] += 1
        yield row.label if seen[row.label] == 1 else f"{row.label} ({seen[row.label]})"


def _results(row: MutantRow) -> tuple[str, ...]:
    sides = tuple(value for fact in row.facts[:1] for _, value in fact.values)
    return sides[-2:] if len(sides) >= 2 else ()


def _difference(row: MutantRow) -> str:
    if not row.text:
        return ""
    values = show_assignment(row.input)
    sides = _results(row)
    outputs = f" gives {sides[0]}, and the reference {sides[1]}" if sides else " differs from the reference"
    return f"{f'At {values} it' if values else 'It'}{outputs}"


def check_weak(bound: BoundApi, matrix: KillMatrix) -> Finding | None:
    survivors = [mutant for mutant in matrix.mutants if mutant.survives]
    if not survivors:
        return None
    first, others = survivors[0], len(survivors) - 1
    is_short = not first.reference and "\n" not in first.text and len(first.text) < 80
    message = f"`{first.text}`" if is_short else f"the reference with one change ({first.label})"
    message += " meets every spec"
    if others:
        message += f", as {'does' if others == 1 else 'do'} {counted(others, 'other')}"
    evidence = "\n\n".join(f"{mutant.excerpt}\n-- {mutant.difference}" for mutant in survivors[:_SHOWN_SURVIVORS])
    finding = about_api(Code.API_WEAK, bound, message, evidence)
    return replace(finding, rests_on=digest(*(mutant.key for mutant in survivors)))
