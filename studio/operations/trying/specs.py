"""Try a statement as a spec without saving it, and add one to the task."""

from asyncio import gather
from dataclasses import dataclass, replace

from studio.analysis.queries import Queries
from studio.analysis.task_analysis import TaskAnalysis
from studio.authoring.spec import with_spec_file
from studio.authoring.workbench import Workbench
from studio.checks import satisfiability, vacuity
from studio.checks.certificates import LONG_SEARCH
from studio.checks.findings import Finding
from studio.checks.resolved_spec import ResolvedSpec
from studio.checks.strength import mutant_of
from studio.checks.testing import Tested
from studio.checks.verdicts import Mutant, SpecResult, Verdict
from studio.errors import InputError
from studio.lean.bindings import BoundApi
from studio.lean.job import Job
from studio.operations.operation import Operation
from studio.operations.trying.stating import Definition, Stated, state
from studio.repairs.trials import HOLDING, Trials, TrialSpec
from studio.task.edit import Edit
from studio.task.manifest import MANIFEST, Spec
from studio.task.model import Task
from studio.task.tokens import join_name

_TRIED = "spec_being_tried"


@dataclass(frozen=True)
class Survivor:
    """A wrong implementation that the task's own specs accept."""

    api: str
    mutant: Mutant
    is_killed: bool  # by the spec that is being tried


@dataclass(frozen=True)
class TriedSpec:
    result: SpecResult
    apis: tuple[str, ...]
    findings: tuple[Finding, ...]  # other than its verdict
    survivors: tuple[Survivor, ...]  # of its APIs, if it holds


def try_spec(
    task: Task, job: Job, statement: str, analysis: TaskAnalysis, helpers: str = "", *, proves: bool = False
) -> TriedSpec:
    """Test a proposition over `impl`, and run it against the survivors. Only with `proves` is a proof looked for."""
    definition = _definition(_TRIED, statement, helpers)

    async def question(queries: Queries) -> TriedSpec:
        trials = Trials(queries)
        stated = await state(trials, definition, task.manifest.spec_files)
        trial = TrialSpec(_resolved(stated, _TRIED), stated.text)
        apis, blank = trials.apis_of(trial.spec), Tested(trial.spec.result(Verdict.UNKNOWN))
        # Side by side, since most specs hold and can afford every size of input.
        tested, survivors = await gather(trials.test(trial), _survivors(trials, apis, trial, blank))
        if tested.result.verdict in HOLDING and tested.stages != blank.stages:
            survivors = await _survivors(trials, apis, trial, tested)
        prover = replace(await queries.prover(), elaborated=trials.with_prelude(trial.text))
        result = await prover.prove_vacuous(trial.spec, await prover.replay(trial.spec, tested.result))
        if proves:
            result = await satisfiability.try_unsatisfiable(prover, trial.spec, result)
            result = await prover.prove(trial.spec, result, LONG_SEARCH)
        is_run = tested.result.verdict in HOLDING
        bypass = vacuity.check_bypass(stated.environment, trials.elaborated.apis, trial.spec)
        findings = [bypass, vacuity.check_opaque(trial.spec, result, task.pinned_lean)]
        if not bypass and (not apis or (proves and not any(found.is_killed for found in survivors))):
            findings.append(await vacuity.check_trivial(prover, trial.spec, result, [], asks_for_witness=False))
        names = tuple(bound.api.name for bound in apis)
        return TriedSpec(result, names, tuple(filter(None, findings)), tuple(survivors) if is_run else ())

    return analysis.ask(task, job, question)


def add_spec(
    task: Task, job: Job, name: str, statement: str, description: str, analysis: TaskAnalysis, helpers: str = ""
) -> Edit:
    """Write a spec at the end of the Spec file of an API that it uses, and list it in the manifest."""
    if not name.startswith("spec_") or join_name([name]) != name:
        raise InputError(f"`{name}` is no name for a spec; use `spec_` and then letters, digits and `_`")
    if any(spec.name == name for _, spec in task.manifest.specs):
        raise InputError(f"there is a spec `{name}` already; edit it in its file, or choose another name")
    if "-/" in description or "/-" in description:
        raise InputError("the description becomes a comment, so it cannot hold `/-` or `-/`")
    definition = _definition(name, statement, helpers)

    async def question(queries: Queries) -> tuple[Stated, list[BoundApi]]:
        trials = Trials(queries)
        stated = await state(trials, definition, task.manifest.spec_files)
        return stated, trials.apis_of(_resolved(stated, name))

    stated, apis = analysis.ask(task, job, question)
    workbench = Workbench(task, job)
    doc = f"/-- {description.strip()} -/\n" if description.strip() else ""
    plain = "\n".join([*definition.helper_lines, *[""] * bool(definition.helper_lines), doc + definition.own_text])
    opened = "\n".join(["section", *stated.opens, "", plain, "end", ""])

    def with_text(beside: str, text: str) -> Task:
        prepared, module = with_spec_file(task, beside)
        file, listed = module.spec or "", prepared.manifest.source.append((*module.pointer, "specs"), name)
        return prepared.with_texts(
            {file: workbench.appended_at_root(file, prepared.text(file), text), MANIFEST: listed.text}
        )

    # The statement may need a helper that only one Spec file has.
    needed = (stated.environment.declarations[used].file for used in stated.environment.reach([name]))
    files = [file for file in needed if file in task.manifest.spec_files] + [bound.module.impl or "" for bound in apis]
    texts = [plain, opened] if stated.opens else [plain]
    candidates = (with_text(file, text) for file in dict.fromkeys(files or [""]) for text in texts)
    return task.edit_to(workbench.first_that_builds(candidates, "add this spec"), f"Add {name}")


def _definition(name: str, statement: str, helpers: str) -> Definition:
    return Definition(name, "(impl : RepoImpl) : Prop", statement, helpers, "statement")


def _resolved(stated: Stated, name: str) -> ResolvedSpec:
    environment = stated.environment
    support, fields = tuple(environment.support_of(name)), frozenset(environment.fields_of(name))
    return ResolvedSpec(Spec(name, ()), environment.declarations[name], support, fields)


async def _survivors(trials: Trials, apis: list[BoundApi], trial: TrialSpec, tested: Tested) -> list[Survivor]:
    found = await gather(*(_survivors_of(trials, bound, trial, tested) for bound in apis))
    return [survivor for of_api in found for survivor in of_api]


async def _survivors_of(trials: Trials, bound: BoundApi, trial: TrialSpec, tested: Tested) -> list[Survivor]:
    api, run = bound.api.name, await trials.queries.mutant_run(bound)
    if run is None:  # no spec tests the API, so every mutant survives
        rows = await trials.mutant_rows(bound, {}, {trial: tested}) or []
        return [Survivor(api, mutant_of(api, row), False in row.passes) for row in rows if not row.is_within_room]
    surviving = [pair for pair in zip(run.matrix.mutants, run.rows, strict=True) if pair[0].survives]
    passes = await trials.passes_of(bound, [row for _, row in surviving], {trial: tested})
    return [Survivor(api, mutant, False in passed) for (mutant, _), passed in zip(surviving, passes, strict=True)]


TRY_SPEC = Operation("try_spec", "Try a Spec", try_spec, runs_code=True)
ADD_SPEC = Operation("add_spec", "Add a Spec", add_spec, runs_code=True)
