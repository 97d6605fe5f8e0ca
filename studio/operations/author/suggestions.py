"""Suggest specs for an API: laws of its type that pass testing, those that kill most surviving mutants first."""

from asyncio import gather
from collections.abc import Sequence
from dataclasses import dataclass

from studio.analysis.queries import Queries
from studio.analysis.task_analysis import ask_about
from studio.authoring.spec import with_spec_file
from studio.authoring.workbench import Workbench
from studio.checks import strength, testing
from studio.checks.conjectures import Conjecture, Function, conjectures
from studio.checks.hiding import nameable_in
from studio.checks.items import Item
from studio.checks.report import Report
from studio.checks.verdicts import KillMatrix, Verdict
from studio.errors import InputError
from studio.lean.job import Job
from studio.lean.protocol import Read
from studio.lean.session import Lean
from studio.task.document import line_at
from studio.task.edit import Edit
from studio.task.manifest import MANIFEST
from studio.task.model import Task
from studio.task.source_text import unused_name
from studio.task.tokens import join_name

MOST_TRIED = 60


@dataclass(frozen=True)
class Suggestion:
    api: Item
    law: Conjecture
    samples: int
    survivors_killed: tuple[str, ...]  # the labels of mutants that pass all of today's specs
    mutants_killed: int
    name: str = ""  # that the spec would get


def suggest_specs(task: Task, report: Report, api: Item, job: Job) -> list[Suggestion]:
    """`report` is the full check of this task."""
    workbench, lean = Workbench(task, job), Lean.for_task(task, job).for_workers()
    workbench.require_built(task.manifest.spec_files)
    draft, laws = _with_laws_that_elaborate(workbench, lean, api, _laws(workbench, report, api)[:MOST_TRIED])

    async def try_laws(queries: Queries) -> tuple[dict[str, int], KillMatrix | None]:
        elaborated, options = queries.elaborated, await queries.sampling()
        stated = {spec.declaration.spelling for spec in elaborated.specs if spec.name not in laws}
        new = [spec for spec in elaborated.specs if spec.name in laws and spec.declaration.spelling not in stated]
        tested = await gather(*(testing.sample_spec(elaborated, spec, options) for spec in new))
        passing = {
            spec: found for spec, found in zip(new, tested, strict=True) if found.result.verdict is Verdict.TESTED
        }
        bound = next(
            bound for bound in elaborated.apis if bound.declaration and bound.declaration.name == api.lean_name
        )
        assert bound.field
        explored, steps = await queries.explored(bound.field), 3 * strength.MUTANT_STEPS
        run = await strength.run_mutants(
            elaborated, bound, passing, options, explored, steps=steps, searches_results=False
        )
        return {spec.name: found.result.samples for spec, found in passing.items()}, run and run.matrix

    samples, matrix = ask_about(draft, job, try_laws)
    # With no spec to test it, an API has no matrix, and every mutant survives.
    today = (mutant for known in report.grids if known.api == api.name for mutant in known.mutants)
    killed_today, suggestions = {mutant.key for mutant in today if not mutant.survives}, []
    for name, count in samples.items():
        if matrix and (killed := [mutant for mutant, passes in matrix.column(name) if passes is False]):
            survivors = tuple(mutant.label for mutant in killed if mutant.key not in killed_today)
            suggestions.append(Suggestion(api, laws[name], count, survivors, len(killed), name))
    return sorted(suggestions, key=lambda found: (-len(found.survivors_killed), -found.mutants_killed))


def add_suggestion(task: Task, job: Job, suggestion: Suggestion) -> Edit:
    workbench = Workbench(task, job)
    added, names, _ = _with_laws(workbench, suggestion.api, [suggestion.law])
    return task.edit_to(workbench.first_that_builds([added], "add this spec"), f"Add {next(iter(names))}")


def _laws(workbench: Workbench, report: Report, api: Item) -> list[Conjecture]:
    functions = {
        item.lean_name: Function(item.name, workbench.routes[item.lean_name], item.signature)
        for item in report.items
        if item.signature and item.lean_name in workbench.routes
    }
    if api.lean_name not in functions:
        raise InputError(f"`{api.name}` is not in the bundle, so no spec can speak of it")
    files = [module.spec for module in workbench.manifest.modules if module.impl == api.file and module.spec]
    helpers = nameable_in(files, workbench.task, workbench.environment, workbench.apis)
    request = Read([], [helper.name for helper in helpers])
    reply = ask_about(workbench.task, workbench.job, lambda queries: queries.elaborated.reply(request))
    predicates = [Function(name, name, signature) for name, signature in sorted(reply.helpers.items())] if reply else []
    return conjectures(functions.pop(api.lean_name), list(functions.values()), predicates)


def _with_laws_that_elaborate(
    workbench: Workbench, lean: Lean, api: Item, laws: Sequence[Conjecture]
) -> tuple[Task, dict[str, Conjecture]]:
    draft, named, file = _with_laws(workbench, api, laws)
    text = draft.text(file)
    failed = {error.line for error in lean.build(draft, [file], "Stating laws").units[file].errors}
    starts = {name: line_at(text, text.rindex(f"def {name} ")) for name in named}
    return _with_laws(workbench, api, [named[name] for name, line in starts.items() if not failed & {line, line + 1}])[
        :2
    ]


def _with_laws(workbench: Workbench, api: Item, laws: Sequence[Conjecture]) -> tuple[Task, dict[str, Conjecture], str]:
    task, module = with_spec_file(workbench.task, api.file)
    file, source = module.spec or "", task.manifest.source
    taken = {spec.name for _, spec in task.manifest.specs} | set(workbench.environment.declarations)
    named = {}
    for law in laws:
        name = join_name([unused_name("spec_" + law.name.replace(".", "_").replace("'", ""), taken)])
        taken.add(name)
        named[name] = law
        source = source.append((*module.pointer, "specs"), name)
    definitions = "\n".join(
        f"/-- {law.description} -/\ndef {name} (impl : RepoImpl) : Prop :=\n  {law.statement}\n"
        for name, law in named.items()
    )
    texts = {file: workbench.appended_at_root(file, task.text(file), definitions), MANIFEST: source.text}
    return task.with_texts(texts), named, file
