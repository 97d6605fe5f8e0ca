"""Check a task: run each topic in the order that gives the curator news soonest."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from studio.analysis.examination import Examination
from studio.analysis.tally import Tally
from studio.checks import axioms, comparison, consistency, layout, pending, reference, slots, solver_view
from studio.checks.findings import Code, Finding
from studio.checks.lab import Lab
from studio.checks.report import Report
from studio.checks.resolved_spec import unchecked
from studio.checks.verdicts import SpecResult
from studio.lean.build import Build
from studio.lean.cache import Cache
from studio.lean.environment import Environment
from studio.lean.job import Job
from studio.lean.managed import LeanUnavailableError
from studio.lean.session import Lean
from studio.lean.worker import RequestError, WorkerLostError
from studio.task.model import TOOLCHAIN, Task

_NOTHING_ELABORATED = Environment({}, None, "the task could not be loaded")


@dataclass(frozen=True)
class CheckOptions:
    quick: bool = False
    budget_seconds: float | None = None
    seed: int = 0
    use_cache: bool = True
    preview: SpecResult | None = None  # a first verdict on the spec just edited, shown until its real one
    python: str | None = None  # the interpreter for a Python source
    source: Path | None = None  # where the source is, if not where the task says


def check_task(
    task: Task,
    job: Job | None = None,
    options: CheckOptions | None = None,
    on_update: Callable[[Report], None] | None = None,
) -> Report:
    """`on_update` gets the report so far, from any thread, whenever there is more to it."""
    return _Check(task, job or Job(), options or CheckOptions(), on_update).run()


class _Check:
    def __init__(self, task: Task, job: Job, options: CheckOptions, on_update: Callable[[Report], None] | None) -> None:
        self._task = task
        self._job = job
        self._options = options
        self._tally = Tally(task, on_update, verdicts_are_findings=not options.quick)
        self._add = self._tally.add

    def run(self) -> Report:
        task = self._task
        self._add(layout.check_readable(task))
        if self._options.preview:
            self._tally.record(self._options.preview)
        if task.manifest_violations:
            return self._finish(complete=True)
        if any(finding.code is Code.BUILD_FAILED for finding in self._tally.findings):
            return self._finish(complete=True, unchecked_because="the lakefile cannot be read")
        self._add(layout.check_layout(task))
        self._add(slots.check_slots(task))
        self._add(pending.check_pending(task))
        for mode in task.manifest.modes:
            self._add(solver_view.check_gradable(task, mode))
        if self._options.quick:
            self._check_unelaborated(_NOTHING_ELABORATED, [])
            message = "a quick check starts no Lean: the build, the solver's view and the specs were not checked"
            self._add([Finding(Code.CHECK_INCOMPLETE, "", message)])
            return self._finish(complete=False, unchecked_because="this was a quick check")
        try:
            return self._finish(complete=self._check_with_lean())
        except LeanUnavailableError as error:
            message = f"the build, the solver's view and the specs were not checked: {error}"
            self._add([Finding(Code.LEAN_UNAVAILABLE, "", message)])
            self._tally.note(lean=None)
            return self._finish(complete=False, unchecked_because="there is no usable Lean")

    def _check_with_lean(self) -> bool:
        task = self._task
        cache = Cache(fresh_keys=None if self._options.use_cache else set())
        lean = Lean.for_task(task, self._job, cache)
        self._tally.note(lean=lean.toolchain.version)
        build = lean.build(task, task.manifest.lean_files, "Building the reference")
        self._add(reference.check_reference(build))
        with self._open_lab(lean, build) as lab:
            environment = self._check_declarations(lab)
            examination = Examination(lab, environment, self._tally, self._options.seed)
            examination.test_specs(self._options.preview.name if self._options.preview else None)
            examination.read()
            for mode in task.manifest.modes:
                self._add(solver_view.check_solver_view(lean, build, environment, mode))
            self._compare(lab, environment)
            examination.look_deeper()
            if lab.ran_over_budget:
                self._add(
                    [Finding(Code.CHECK_INCOMPLETE, "", "the time budget ran out, so some searches were cut short")]
                )
            cache.prune()
            return not lab.ran_over_budget

    def _compare(self, lab: Lab, environment: Environment) -> None:
        if environment.harness and all(each.code is not Code.CURATION_INVALID for each in self._tally.findings):
            found = comparison.compare_apis(
                lab, environment, self._options.seed, self._options.python, self._options.source
            )
            self._add(comparison.comparison_findings(found))

    def _open_lab(self, lean: Lean, build: Build) -> Lab:
        pinned, used, evidence = self._task.pinned_lean, lean.toolchain.version, lean.for_workers()
        if used != pinned:
            message = f"checked on Lean {used}; the task pins {pinned}, which elan does not have here"
            self._add([Finding(Code.LEAN_VERSION, used, message, TOOLCHAIN, 1)])
        if evidence is not lean:
            other = evidence.toolchain.version
            message = f"the studio's programs do not compile under Lean {used}, so the specs were examined on {other}"
            self._add([Finding(Code.LEAN_VERSION, other, message, TOOLCHAIN, 1)])
            build = evidence.build(
                self._task, self._task.manifest.lean_files, f"Building the reference on Lean {other}"
            )
        return Lab(evidence, build, self._options.budget_seconds)

    def _check_declarations(self, lab: Lab) -> Environment:
        task = self._task
        try:
            environment = lab.with_worker(lambda worker: lab.lean.describe(lab.build, worker))
        except (RequestError, WorkerLostError) as error:
            message = f"the listed files cannot be loaded together: {error}"
            self._add([Finding(Code.BUILD_FAILED, task.manifest.hub, message, task.manifest.hub, 1)])
            return _NOTHING_ELABORATED

        def same_type(name: str, text: str) -> bool | None:
            answer: bool | None = lab.ask("sameType", task.content_hash, seconds=20, signature=name, text=text).result
            return answer

        self._add(consistency.check_consistency(lab.build, environment, same_type))
        self._add(axioms.check_axioms(task, environment))
        if all(map(lab.build.is_built, [*task.manifest.impl_files, *task.manifest.spec_files])):
            self._add(axioms.check_trusted_names(task, environment))
        self._add(solver_view.check_joint_claims(task, environment))
        self._check_unelaborated(environment, [file for file in lab.build.units if lab.build.is_built(file)])
        return environment

    def _check_unelaborated(self, environment: Environment, elaborated: list[str]) -> None:
        self._add(layout.check_names_by_text(self._task, elaborated))
        self._add(axioms.check_sorry_words(self._task, environment))

    def _finish(self, *, complete: bool, unchecked_because: str | None = None) -> Report:
        for module, spec in self._task.manifest.specs if unchecked_because else ():
            self._tally.results[spec.name] = unchecked(self._task, module, spec, f"not checked: {unchecked_because}")
        self._tally.note(complete=complete)
        return self._tally.report()
