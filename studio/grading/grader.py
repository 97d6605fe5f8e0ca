"""Grade a submission."""

from collections.abc import Callable, Mapping
from concurrent.futures import Executor, ThreadPoolExecutor
from pathlib import Path

from studio.grading import statuses
from studio.grading.checker import SubmissionChecker, why_not_built
from studio.grading.confined_build import ConfinedBuild
from studio.grading.joint import JOINT_THEOREM, claim_text, grade_claim, read_claim
from studio.grading.judge import Judge, ModuleCheck, TheoremCheck
from studio.grading.remarks import is_about_code, remarked
from studio.grading.report import Grade, JointGrade, ProofAttempt, SpecGrade, Status
from studio.grading.schedule import SlotId
from studio.grading.slot_body import incompleteness
from studio.grading.submission import Submission, pasted
from studio.grading.trusted import BrokenReferenceError, Trusted, build_trusted
from studio.lean.build import MODULE_SECONDS
from studio.lean.environment import SORRY
from studio.lean.job import Job
from studio.lean.lake import LakeError
from studio.lean.reaper import scratch_folder
from studio.lean.sandbox import sandbox_problem
from studio.lean.session import Lean
from studio.lean.versions import kernel_warning
from studio.task.manifest import Mode, Module, Spec
from studio.task.model import Task
from studio.task.render import KINDS, graded_copy, joint_file

# For each file, its theorems, each with the trusted statements that it must match.
_Claims = dict[str, dict[str, list[str]]]
_BESIDE_THE_BUILD = 1  # the judge may not keep a transcript waiting


def grade(
    task: Task,
    submission: Submission,
    job: Job | None = None,
    seconds: float = MODULE_SECONDS,
    *,
    on_statuses: Callable[[Grade], None] | None = None,
    with_remarks: bool = True,
) -> Grade:
    """Grade a submission. `seconds` is for each file to compile, and again for it to be replayed.

    Remarks on the solver's code come last, and change no status. Before they are sought, `on_statuses` gets the grade.
    """
    lean = Lean.for_task(task, job or Job()).for_workers()
    return _Grading(task, submission, lean).run(seconds, on_statuses, with_remarks=with_remarks)


class _Grading:
    def __init__(self, task: Task, submission: Submission, lean: Lean) -> None:
        self._task = task
        self._manifest = task.manifest
        self._mode = submission.mode
        self._submission = submission
        self._lean = lean
        self._bodies = submission.applied_to(task)
        self._pristine = graded_copy(task, self._mode)
        self._copy = pasted(self._pristine, self._bodies)
        self._claim = read_claim(self._manifest, self._bodies) if self._mode is Mode.CODEPROOF else None
        self._malformed = {
            slot.file: f"{slot.file}: the slot `{slot.label}` is not whole Lean text: {problem}"
            for slot, body in self._bodies.items()
            if slot.key not in ("solution", "claim") and (problem := incompleteness(body))
        }
        self._checks: dict[str, ModuleCheck] = {}
        self._oracles: tuple[str, ...] = ()
        self._own_code: ConfinedBuild | None = None
        self._errors = ""

    def run(self, seconds: float, on_statuses: Callable[[Grade], None] | None, *, with_remarks: bool) -> Grade:
        if void := statuses.voiding(self._manifest, self._bodies):
            return self._report(broken=void[1], void=void)
        if malformed := [file for file in self._manifest.impl_files if file in self._malformed]:
            return self._report(broken=self._malformed[malformed[0]])
        try:
            self._lean.provide_packages(self._copy)
            trusted = build_trusted(self._task, self._lean)
        except (BrokenReferenceError, LakeError) as error:
            return self._report(broken=f"the task's own reference does not build: {error}")
        with scratch_folder() as scratch:
            graded = self._statuses(trusted, Path(scratch), seconds)
            if not (with_remarks and self._own_code and any(map(is_about_code, graded.specs))):
                return graded
            if on_statuses:
                on_statuses(graded)
            return remarked(graded, self._copy, self._own_code, trusted, Path(scratch))

    def _statuses(self, trusted: Trusted, scratch: Path, seconds: float) -> Grade:
        with (
            Judge(trusted, self._mode, seconds) as judge,
            ThreadPoolExecutor(self._lean.job.parallelism + _BESIDE_THE_BUILD) as pool,
        ):
            checker = SubmissionChecker(self._to_compile(), trusted, judge, scratch, pool, seconds)
            broken = self._judge_all(checker, trusted, pool)
        if checker.strays:
            file, stray = next(iter(checker.strays.items()))
            return self._report(broken=f"{file} left `{stray}` behind while it compiled")
        self._errors = "\n".join(checker.errors)[:4000]
        return self._report(broken=broken)

    def _to_compile(self) -> Task:
        # An empty file stands in for a malformed one, which another may import.
        texts = dict.fromkeys(self._malformed, "")
        if isinstance(self._claim, tuple):
            texts.setdefault(joint_file(self._manifest), claim_text(self._manifest, self._claim, self._bodies))
        return self._copy.with_texts(texts)

    def _judge_all(self, checker: SubmissionChecker, trusted: Trusted, pool: Executor) -> str:
        """Build and judge all files, side by side where they can be. Returns why the code is refused, if it is."""
        harness = self._manifest.harness
        code = checker.compile([harness], "Building the implementation")
        if not code.is_built(harness):
            return why_not_built(code, harness)
        code_check = pool.submit(checker.check_module, code, harness, {}, is_code=True) if code.submitted else None
        claims = self._settle_by_text(self._claims(trusted))
        # With the harness first, the judge need not replay the code again for each file.
        proofs = checker.compile([harness, *claims], "Building the proofs")
        verdict = code_check.result() if code_check else ModuleCheck()
        if verdict.failure:
            return verdict.failure
        for done, file in enumerate(claims):
            self._lean.job.report("Replaying the proofs in the kernel", done, len(claims))
            self._checks[file] = checker.check_module(proofs, file, claims[file])
        self._oracles, self._own_code = verdict.oracles, code if code.submitted else None
        return ""

    def _settle_by_text(self, claims: _Claims) -> _Claims:
        """Settle the files that are malformed or untouched, and return those that need Lean."""
        for file, theorems in claims.items():
            if file in self._malformed:
                self._checks[file] = ModuleCheck(self._malformed[file])
            elif self._copy.text(file) == self._pristine.text(file):
                self._checks[file] = ModuleCheck(theorems=dict.fromkeys(theorems, TheoremCheck(axioms=(SORRY,))))
        return {file: theorems for file, theorems in claims.items() if file not in self._checks}

    def _claims(self, trusted: Trusted) -> _Claims:
        claims: _Claims = {}
        for module, spec in self._manifest.specs:
            claims.setdefault(module.proof_file, {}).update(
                (spec.theorem(kind), [trusted.theorems[spec.name, kind]])
                for kind in KINDS[self._mode]
                if (spec.name, kind) in trusted.theorems
            )
        if isinstance(self._claim, tuple):
            parts = [trusted.theorems[name, "sat"] for name in self._claim if (name, "sat") in trusted.theorems]
            claims[joint_file(self._manifest)] = {JOINT_THEOREM: parts} if len(parts) == len(self._claim) else {}
        return claims

    def _proof(self, module: Module, spec: Spec, kind: str) -> str:
        return self._bodies.get(SlotId(module.proof_file, "proof", spec.theorem(kind)), "")

    def _attempts(self, module: Module, spec: Spec, broken: str) -> tuple[ProofAttempt, ...]:
        checked = ModuleCheck(broken) if broken else self._checks[module.proof_file]
        return tuple(
            statuses.attempt(kind, self._proof(module, spec, kind), statuses.axiom_check(spec.theorem(kind), checked))
            for kind in KINDS[self._mode]
        )

    def _joint(self, attempts: Mapping[Spec, tuple[ProofAttempt, ...]]) -> JointGrade | None:
        if not isinstance(self._claim, tuple):
            return self._claim
        satisfiable = {
            spec.name for spec in attempts for proof in attempts[spec] if proof.kind == "sat" and proof.holds
        }
        return grade_claim(self._claim, self._checks[joint_file(self._manifest)], satisfiable)

    def _version_notes(self) -> list[str]:
        used, pinned = self._lean.toolchain.version, self._task.pinned_lean
        other = f"graded on Lean {used}; the task pins {pinned}, where a proof may fare otherwise"
        return [note for note in (other if used != pinned else None, kernel_warning(used)) if note]

    def _report(self, *, broken: str, void: statuses.Ruled | None = None) -> Grade:
        attempts = {spec: self._attempts(module, spec, broken) for module, spec in self._manifest.specs}
        joint = None if broken else self._joint(attempts)
        specs = []
        for module, spec in self._manifest.specs:
            status, notes = void or statuses.spec_status(spec.name, attempts[spec], joint, self._oracles)
            if status is Status.UNFILLED:
                notes = self._submission.file_errors.get(module.proof_file, "")
            specs.append(SpecGrade(module.name, spec.name, attempts[spec], status, notes))
        problem = sandbox_problem()
        return Grade(
            task_id=self._task.id,
            mode=self._mode,
            origin=self._submission.origin,
            content_hash=self._task.content_hash,
            lean=self._lean.toolchain.version,
            sandboxed=problem is None,
            specs=tuple(specs),
            joint=joint,
            broken=broken,
            errors=self._errors,
            notes=(
                *([f"the submission ran without a sandbox: {problem}"] if problem else []),
                *(f"no slot was taken from {file}: {error}" for file, error in self._submission.file_errors.items()),
                *self._oracles,
                *self._version_notes(),
            ),
            uses={file: checked.uses for file, checked in self._checks.items() if checked.uses},
        )
