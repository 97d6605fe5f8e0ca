"""Do the specs tell the reference from wrong implementations?"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from studio.checks.findings import Code, Finding, counted
from studio.checks.lab import Lab
from studio.checks.report import assignment_from_json
from studio.checks.resolved_spec import ResolvedSpec
from studio.checks.testing import STAGES
from studio.checks.testing_hints import ask_with_aids
from studio.checks.vacuity import about_api
from studio.checks.verdicts import KillMatrix, Mutant, SpecResult, Verdict, show_assignment
from studio.lean.bindings import BoundApi
from studio.task.document import digest

_MILLISECONDS = 2500  # the safety net for one API's mutants
_SECONDS = 40
_ATTEMPTS = 2
_SMALL_STAGES = 2
_SHOWN_SURVIVORS = 3


def draw_grid(
    lab: Lab,
    bound: BoundApi,
    subjects: Sequence[ResolvedSpec],
    results: Mapping[str, SpecResult],
    options: dict[str, Any],
    milliseconds: int = _MILLISECONDS,
) -> KillMatrix | None:
    users = [
        each
        for each in subjects
        if bound.field in each.fields and results[each.spec.name].verdict is not Verdict.VACUOUS
    ]
    runnable = [
        each
        for each in users
        if results[each.spec.name].samples and results[each.spec.name].verdict is not Verdict.UNKNOWN
    ]
    if bound.field is None or not runnable:
        return None
    examples = [(each, results[each.spec.name].counterexample) for each in runnable]
    lost: list[int] = []
    for _ in range(_ATTEMPTS):
        answer = ask_with_aids(
            lab,
            "mutate",
            [bound.field.name],
            digest(*(each.rests_on for each in runnable)),
            seconds=_SECONDS,
            projection=bound.field.projection,
            specs=[each.declaration.name for each in runnable],
            stages=[_SMALL_STAGES if results[each.spec.name].cut_short else STAGES for each in runnable],
            refuted=[[each.declaration.name, example.assignment] for each, example in examples if example],
            options=options,
            without=lost,
            milliseconds=milliseconds,
        )
        if not answer.last_event or answer.over_budget:
            break
        lost = [*lost, answer.last_event["running"]]
    names = tuple(each.spec.name for each in users)
    if answer.result is None:
        return KillMatrix(bound.api.name, names, (), cut_short=True) if answer.refusal is None else None

    def mutant(row: dict[str, Any]) -> Mutant:
        passed = {each.spec.name: passes for each, passes in zip(runnable, row["passes"], strict=True)}
        return Mutant(row["label"], tuple(map(passed.get, names)), row["text"] or "", _difference(row))

    return KillMatrix(
        bound.api.name, names, tuple(map(mutant, answer.result["rows"])), bool(lost) or answer.result["cutShort"]
    )


def _difference(row: dict[str, Any]) -> str:
    if not row["text"]:
        return ""
    values = show_assignment(assignment_from_json(row["input"]))
    sides = [value for fact in row["facts"][:1] for _, value in fact["values"]]
    outputs = f" gives {sides[-2]}, and the reference {sides[-1]}" if len(sides) >= 2 else " differs from the reference"
    return f"{f'At {values} it' if values else 'It'}{outputs}"


def check_weak(bound: BoundApi, grid: KillMatrix) -> Finding | None:
    survivors = [mutant for mutant in grid.mutants if mutant.survives]
    if not survivors:
        return None
    first = survivors[0]
    name = f"`{first.text}`" if "\n" not in first.text and len(first.text) < 80 else f"the mutant “{first.label}”"
    others = (
        f", as {'does' if len(survivors) == 2 else 'do'} {counted(len(survivors) - 1, 'other')}"
        if survivors[1:]
        else ""
    )
    evidence = "\n\n".join(f"{each.text}\n-- {each.difference}" for each in survivors[:_SHOWN_SURVIVORS])
    finding = about_api(Code.API_WEAK, bound, f"{name} meets every spec{others}", evidence)
    return replace(finding, rests_on=digest(*(each.label for each in survivors)))
