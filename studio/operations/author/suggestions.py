"""Suggest specs for an API: laws of its type that pass testing, those that kill most surviving mutants first."""

from collections.abc import Sequence
from dataclasses import dataclass

from studio.authoring.spec import with_spec_file
from studio.authoring.workbench import Workbench
from studio.checks import strength, testing
from studio.checks.conjectures import Conjecture, Function, conjectures
from studio.checks.items import Item, signature_from_json
from studio.checks.lab import Lab
from studio.checks.reading import ask_reading
from studio.checks.report import Report
from studio.checks.resolved_spec import ResolvedSpec, find_subject
from studio.checks.verdicts import Verdict
from studio.errors import InputError
from studio.lean.bindings import bind_apis
from studio.lean.job import Job
from studio.lean.session import Lean
from studio.task.document import line_at
from studio.task.edit import Edit
from studio.task.manifest import MANIFEST
from studio.task.markers import AUX_KEYS
from studio.task.model import Task
from studio.task.source_text import unused_name
from studio.task.tokens import join_name

MOST_TRIED = 60
_MUTANT_MILLISECONDS = 8000


@dataclass(frozen=True)
class Suggestion:
    api: Item
    law: Conjecture
    samples: int
    survivors_killed: tuple[str, ...]  # the labels of mutants that pass all of today's specs
    mutants_killed: int


def suggest_specs(task: Task, report: Report, api: Item, job: Job) -> list[Suggestion]:
    """`report` is the full check of this task."""
    bench, lean = Workbench(task, job), Lean.for_task(task, job).for_workers()
    bench.require_built(task.manifest.spec_files)
    trial, laws = _with_laws_that_elaborate(bench, lean, api, _laws(bench, lean, report, api)[:MOST_TRIED])
    with Lab(lean, lean.build(trial, trial.manifest.lean_files, "Stating laws")) as lab:
        environment = lab.with_worker(lambda worker: lean.describe(lab.build, worker))
        found = (find_subject(lab.build, environment, module, spec) for module, spec in trial.manifest.specs)
        subjects = [each for each in found if isinstance(each, ResolvedSpec)]
        stated = {each.declaration.hash for each in subjects if each.spec.name not in laws}
        new = [each for each in subjects if each.spec.name in laws and each.declaration.hash not in stated]
        options = testing.sampling_options(lab, 0)
        tested = lab.each("Testing laws", new, lambda each: testing.run_trial(lab, each, options))
        results = {each.name: each for each in tested if each.verdict is Verdict.TESTED}
        bound = next(
            each
            for each in bind_apis(trial, environment)
            if each.declaration and each.declaration.name == api.lean_name
        )
        job.report("Trying them on wrong implementations")
        passing = [each for each in new if each.spec.name in results]
        grid = strength.draw_grid(lab, bound, passing, results, options, _MUTANT_MILLISECONDS)
    # With no spec to test it, an API has no grid, and every mutant survives.
    killed_today = {
        mutant.label for each in report.grids if each.api == api.name for mutant in each.mutants if not mutant.survives
    }
    suggestions = []
    for column, name in enumerate(grid.specs if grid else ()):
        killed = [mutant.label for mutant in (grid.mutants if grid else ()) if mutant.passes[column] is False]
        survivors = tuple(label for label in killed if label not in killed_today)
        if killed:
            suggestions.append(Suggestion(api, laws[name], results[name].samples, survivors, len(killed)))
    return sorted(suggestions, key=lambda each: (-len(each.survivors_killed), -each.mutants_killed))


def add_suggestion(task: Task, job: Job, suggestion: Suggestion) -> Edit:
    bench = Workbench(task, job)
    added, names, _ = _with_laws(bench, suggestion.api, [suggestion.law])
    return task.edit_to(bench.first_that_builds([added], "add this spec"), f"Add {next(iter(names))}")


def _laws(bench: Workbench, lean: Lean, report: Report, api: Item) -> list[Conjecture]:
    functions = {
        item.lean_name: Function(item.name, bench.routes[item.lean_name], item.signature)
        for item in report.items
        if item.signature and item.lean_name in bench.routes
    }
    if api.lean_name not in functions:
        raise InputError(f"`{api.name}` is not in the bundle, so no spec can speak of it")
    with Lab(lean, bench.build) as lab:
        helpers = ask_reading(lab, [], _frozen_helpers(bench, api))["helpers"]
    predicates = [Function(name, name, signature_from_json(each)) for name, each in helpers.items()]
    return conjectures(functions.pop(api.lean_name), list(functions.values()), predicates)


def _frozen_helpers(bench: Workbench, api: Item) -> list[str]:
    """What a spec in the API's module can name: the solver keeps it, and it does not reach an API."""
    task, environment = bench.task, bench.environment
    visible = task.imported_files(
        [task.manifest.harness, *(each.spec or "" for each in task.manifest.modules if each.impl == api.file)]
    )

    def is_frozen(name: str) -> bool:
        declaration = environment.declarations[name]
        slot = task.markup(declaration.file).slot_at(declaration.line)
        return name not in bench.routes and not (slot and slot.key in (*AUX_KEYS, "code"))

    return [
        each.name
        for each in environment.declarations.values()
        if each.kind == "def" and each.file in visible and not each.is_spec and each.name == each.display_name
        if all(map(is_frozen, environment.reach([each.name])))
    ]


def _with_laws_that_elaborate(
    bench: Workbench, lean: Lean, api: Item, laws: Sequence[Conjecture]
) -> tuple[Task, dict[str, Conjecture]]:
    trial, named, file = _with_laws(bench, api, laws)
    text = trial.text(file)
    failed = {error.line for error in lean.build(trial, [file], "Stating laws").units[file].errors}
    starts = {name: line_at(text, text.rindex(f"def {name} ")) for name in named}
    return _with_laws(bench, api, [named[name] for name, line in starts.items() if not failed & {line, line + 1}])[:2]


def _with_laws(bench: Workbench, api: Item, laws: Sequence[Conjecture]) -> tuple[Task, dict[str, Conjecture], str]:
    task, module = with_spec_file(bench.task, api.file)
    file, source = module.spec or "", task.manifest.source
    taken = {spec.name for _, spec in task.manifest.specs} | set(bench.environment.declarations)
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
    texts = {file: bench.appended_at_root(file, task.text(file), definitions), MANIFEST: source.text}
    return task.with_texts(texts), named, file
