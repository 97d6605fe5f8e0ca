"""Check a task: run each topic in the order that gives the curator news soonest."""

import tempfile
import threading
from collections.abc import Callable, Iterable
from contextlib import ExitStack, suppress
from dataclasses import dataclass, replace
from pathlib import Path

from studio.checks import axioms, certificates, consistency, layout, reference, slots, solver_view, testing
from studio.checks.findings import Code, Finding, Severity
from studio.checks.lab import Lab
from studio.checks.report import Report, with_waivers
from studio.checks.subject import Subject, find_subject, unchecked
from studio.checks.verdicts import SpecResult
from studio.errors import InputError
from studio.lean.build import Build
from studio.lean.cache import Cache
from studio.lean.environment import Environment
from studio.lean.job import Job
from studio.lean.managed import LeanUnavailableError
from studio.lean.session import Lean
from studio.lean.worker import RequestError, WorkerLostError
from studio.task.curation import Waiver, waivers
from studio.task.model import TOOLCHAIN, Task

_NOTHING_ELABORATED = Environment({}, None, "the task could not be loaded")


@dataclass(frozen=True)
class CheckOptions:
    quick: bool = False
    budget_seconds: float | None = None
    seed: int = 0
    use_cache: bool = True


def check_task(
    task: Task,
    job: Job | None = None,
    options: CheckOptions | None = None,
    on_update: Callable[[Report], None] | None = None,
) -> Report:
    """`on_update` gets the report so far, from any thread, whenever there is more to it."""
    return _Check(task, job or Job(), options or CheckOptions(), on_update).run()


def readable_waivers(task: Task) -> list[Waiver]:
    """A curation record that cannot be read is a finding, and waives nothing."""
    with suppress(InputError):
        return waivers(task)
    return []


class _Check:
    def __init__(self, task: Task, job: Job, options: CheckOptions, on_update: Callable[[Report], None] | None) -> None:
        self._task = task
        self._job = job
        self._options = options
        self._on_update = on_update
        self._waivers = readable_waivers(task)
        self._base = Report(task.id, task.content_hash, task.revision)
        self._findings: list[Finding] = []
        self._results: dict[str, SpecResult] = {}
        self._lock = threading.Lock()

    def run(self) -> Report:
        task = self._task
        self._add(layout.check_readable(task))
        if task.manifest_violations:
            return self._finish(complete=True)
        if any(finding.code is Code.BUILD_FAILED for finding in self._findings):
            return self._finish(complete=True, unchecked_because="the lakefile cannot be read")
        self._add(layout.check_layout(task))
        self._add(slots.check_slots(task))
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
            self._base = replace(self._base, lean=None)
            return self._finish(complete=False, unchecked_because="there is no usable Lean")

    def _check_with_lean(self) -> bool:
        task = self._task
        with ExitStack() as stack:
            cache = (
                Cache() if self._options.use_cache else Cache(Path(stack.enter_context(tempfile.TemporaryDirectory())))
            )
            lean = Lean.for_task(task, self._job, cache)
            self._base = replace(self._base, lean=lean.toolchain.version)
            build = lean.build(task, task.manifest.lean_files, "Building the reference")
            self._add(reference.check_reference(build))
            lab = stack.enter_context(self._open_lab(lean, build))
            environment = self._check_declarations(lab)
            subjects = self._subjects(lab.build, environment)
            trials = self._test(lab, subjects)
            for mode in task.manifest.modes:
                self._add(solver_view.check_solver_view(lean, build, environment, mode))
            pairs = list(zip(subjects, trials, strict=True))
            lab.each("Proving specs", pairs, lambda pair: self._record(certificates.try_to_prove(lab, *pair)))
            if lab.ran_over_budget:
                self._add(
                    [Finding(Code.CHECK_INCOMPLETE, "", "the time budget ran out, so some searches were cut short")]
                )
            cache.prune()
            return not lab.ran_over_budget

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

    def _subjects(self, build: Build, environment: Environment) -> list[Subject]:
        found = [find_subject(build, environment, module, spec) for module, spec in self._task.manifest.specs]
        for result in found:
            if isinstance(result, SpecResult):
                self._record(result)
        return [subject for subject in found if isinstance(subject, Subject)]

    def _test(self, lab: Lab, subjects: list[Subject]) -> list[testing.Trial]:
        options = testing.sampling_options(lab, self._options.seed) if subjects else {}

        def test(subject: Subject) -> testing.Trial:
            trial = testing.run_trial(lab, subject, options)
            self._record(trial.result)
            return replace(trial, result=self._record(certificates.replay(lab, subject, trial.result)))

        return lab.each("Testing specs", subjects, test)

    def _add(self, findings: Iterable[Finding]) -> None:
        if found := list(findings):
            with self._lock:
                self._findings += found
                self._publish()

    def _record(self, result: SpecResult) -> SpecResult:
        with self._lock:
            if self._results.get(result.name) != result:
                self._results[result.name] = result
                self._publish()
        return result

    def _publish(self) -> None:
        if self._on_update:
            self._on_update(self._report())

    def _finish(self, *, complete: bool, unchecked_because: str | None = None) -> Report:
        self._base = replace(self._base, complete=complete)
        for module, spec in self._task.manifest.specs if unchecked_because else ():
            self._results[spec.name] = unchecked(self._task, module, spec, f"not checked: {unchecked_because}")
        return self._report()

    def _report(self) -> Report:
        names = [] if self._task.manifest_violations else [spec.name for _, spec in self._task.manifest.specs]
        specs = tuple(self._results[name] for name in dict.fromkeys(names) if name in self._results)
        about_specs = [] if self._options.quick else [finding for spec in specs if (finding := spec.finding())]
        findings = sorted(
            dict.fromkeys(self._findings + about_specs), key=lambda each: list(Severity).index(each.severity)
        )
        return with_waivers(replace(self._base, findings=tuple(findings), specs=specs), self._waivers)
