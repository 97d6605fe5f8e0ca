"""Try other code for an API against the specs, without saving it."""

from asyncio import gather
from dataclasses import dataclass

from studio.analysis.queries import Queries
from studio.analysis.task_analysis import TaskAnalysis
from studio.checks import testing
from studio.checks.resolved_spec import ResolvedSpec
from studio.checks.strength import describe_difference
from studio.checks.verdicts import Counterexample, Verdict
from studio.errors import InputError
from studio.lean.bindings import BoundApi
from studio.lean.environment import SORRY
from studio.lean.job import Job
from studio.operations.lookup import unknown_name
from studio.operations.operation import Operation
from studio.operations.trying.stating import Definition, require_elaborated, state
from studio.repairs.trials import Trials
from studio.task.model import Task

_KEY = "being_tried"
_MOST_EXPLAINED = 3


@dataclass(frozen=True)
class Rejection:
    spec: str
    counterexample: Counterexample | None  # looked for only for the first few


@dataclass(frozen=True)
class TriedImplementation:
    difference: str  # from the reference, at one input; empty if none was found
    rejections: tuple[Rejection, ...]
    untested: tuple[str, ...]  # the specs of the API that could not be run
    is_within_room: bool = False  # it differs only outside the precondition, or in a state's layout

    @property
    def survives(self) -> bool:
        return bool(self.difference) and not (self.rejections or self.untested or self.is_within_room)


def try_implementation(
    task: Task, job: Job, api: str, code: str, analysis: TaskAnalysis, helpers: str = ""
) -> TriedImplementation:
    """Run the specs of an API against a term of its type. The other APIs stay as they are."""

    async def question(queries: Queries) -> TriedImplementation:
        trials = Trials(queries)
        require_elaborated(trials.elaborated)
        bound = _find_api(trials, api)
        field, harness = bound.field, trials.environment.harness
        assert field and harness and bound.declaration
        name = f"wrong.{field.name}.{_KEY}"  # the worker takes a definition with such a name for a mutant
        # Not every API has a signature with a name.
        signature = f": type_of% (@{field.projection} {harness.canonical}.{field.package})"
        definition = Definition(name, signature, code, helpers, "code")
        stated = await state(trials, definition, [bound.declaration.file, *task.manifest.spec_files])
        if any(SORRY in stated.environment.declarations[used].axioms for used in stated.environment.reach([name])):
            raise InputError("it rests on `sorry`, so it cannot be run", "code")
        return await _run_specs(trials, bound, name, stated.text)

    return analysis.ask(task, job, question)


def _find_api(trials: Trials, name: str) -> BoundApi:
    usable = [bound for bound in trials.elaborated.apis if bound.field and bound.declaration]
    for bound in usable:
        if name in (bound.api.name, bound.declaration and bound.declaration.name):
            return bound
    raise unknown_name(trials.task.id, "API", name, [bound.api.name for bound in usable])


async def _run_specs(trials: Trials, bound: BoundApi, name: str, text: str) -> TriedImplementation:
    assert bound.field
    specs, instead = await trials.specs_of(bound), (bound.field.projection, name)
    rows, variants = await gather(
        trials.mutant_rows(bound, specs, {}, only=[_KEY], prelude=text),
        trials.try_variants(bound, [(name, text)], {}, guards=False),
    )
    if rows is None or not variants:
        raise InputError(
            f"it cannot be run in place of `{bound.api.name}`, whose inputs or results cannot be made", "code"
        )
    # Code that agrees with the reference has no row, and fares as the reference does.
    as_reference = [found.result.verdict is not Verdict.REFUTED for found in specs.values()]
    passes = dict(zip(specs, rows[0].passes if rows else as_reference, strict=True))
    rejecting = [spec for spec, passed in passes.items() if passed is False]

    async def rejection(spec: ResolvedSpec) -> Rejection:
        if spec not in rejecting[:_MOST_EXPLAINED]:
            return Rejection(spec.name, None)
        options, explored = await trials.queries.sampling(), await trials.explored(spec)
        tested = await testing.sample_spec(trials.with_prelude(text), spec, options, (), explored, instead)
        return Rejection(spec.name, tested.result.counterexample)

    users = [spec for spec in trials.elaborated.specs if bound.field in spec.fields]
    seen = [(row.input, row.results) for row in rows if row.text]
    seen += [(row.input, row.results) for row in variants if row.input is not None]
    return TriedImplementation(
        describe_difference(*seen[0]) if seen else "It differs from the reference" if rows else "",
        tuple(await gather(*map(rejection, rejecting))),
        tuple(spec.name for spec in users if passes.get(spec) is None),
        bool(rows) and rows[0].is_within_room,
    )


TRY_IMPLEMENTATION = Operation("try_implementation", "Try an Implementation", try_implementation, runs_code=True)
