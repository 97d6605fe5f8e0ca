"""Judge findings on a task as it is now. One that was fixed stays, and reopens if its fault returns."""

import json
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from pathlib import Path

from studio.analysis.checking import check_task
from studio.analysis.options import CheckOptions, Effort
from studio.analysis.task_analysis import ask_about
from studio.checks.report import Report
from studio.errors import CancelledError, StudioError
from studio.grading.counterproofs import Fault, Standing
from studio.grading.grader import grade
from studio.grading.schedule import schedule
from studio.grading.submission import Submission
from studio.lean.environment import Meaning
from studio.lean.job import Job
from studio.lean.managed import LeanUnavailableError
from studio.operations.audit.catalogue import TaskIndex
from studio.operations.audit.evidence import gather_evidence
from studio.operations.audit.inbox import DISMISSALS, Evidence, State, Triage
from studio.operations.audit.own_findings import own_proof
from studio.operations.audit.states import Facts, decide
from studio.store import findings
from studio.store.database import open_database
from studio.store.tables import AuditFinding, AuditProof
from studio.task.document import digest
from studio.task.model import Task

_REGRESSION_PROOFS = 5  # of a finding that is confirmed, so that a thousand runs do not slow each edit
_NO_BASIS = Meaning("", "")


def recheck_workspace(workspace: Path, job: Job, may_run: Callable[[Path], bool] = lambda _: True) -> list[StudioError]:
    """Recheck what is new, or is about a task that has changed. Returns why any task could not be."""
    index, problems = TaskIndex(workspace), []
    with open_database() as session:
        index.rehome(session)
        folders = dict.fromkeys(Path(row.folder) for row in findings.findings_within(session, index.root))
    for folder in filter(may_run, folders):
        try:
            if task := index.task(folder):
                recheck_task(task, job)
        except CancelledError:
            raise
        except StudioError as error:
            problems.append(StudioError(f"the findings of {folder.name} were not rechecked: {error}"))
    return problems


def recheck_task(task: Task, job: Job, report: Report | None = None) -> None:
    """`report` saves a check, if it is of this very task."""
    with open_database() as session:
        rows = findings.findings_within(session, task.folder)
    due = [row for row in rows if row.folder == str(task.folder) and row.checked_revision != task.revision]
    if not due:
        return
    if not (report and report.complete and report.revision == task.revision):
        report = check_task(task, job)
    if report.lacks_lean:
        raise LeanUnavailableError("there is no usable Lean; run `studio doctor`")
    if not report.complete:
        raise StudioError("its check was interrupted; try again")
    if any(row.tests_missed_it for row in due):  # only a proof settles these
        report = check_task(task, job, CheckOptions(effort=Effort.DEEP))
    for done, row in enumerate(due):
        job.report(f"Rechecking the findings of {task.id}", done, len(due))
        _recheck(task, job, report, row)


def _recheck(task: Task, job: Job, report: Report, row: AuditFinding) -> None:
    kind, specs = Fault(row.kind), json.loads(row.specs)
    results = [result for name in specs if (result := report.spec(name))]
    evidence = Evidence.from_json(row.evidence)
    if len(results) < len(specs):
        gone = next(name for name in specs if report.spec(name) is None)
        _record(task, row, State.OUTDATED, f"the task has no spec `{gone}`", replace(evidence, excerpts=()))
        return
    proofs, shown = [], own_proof(report, kind, specs)
    if all(result.rests_on for result in results):
        proofs = _try_proofs(task, row, job)
        hints = [findings.counter_proof(row, proof) for proof in proofs[:_REGRESSION_PROOFS]]
        gathering = partial(gather_evidence, report=report, names=specs, proofs=hints, earlier=evidence)
        evidence = replace(ask_about(task, job, gathering), own_proof=shown or "")
    facts = Facts(
        kind, results, proofs, shown is not None, bool(evidence.counterexample), row.confirmed, row.tests_missed_it
    )
    state, detail = decide(facts)
    if state is State.OPEN:
        row.confirmed, row.tests_missed_it = True, shown is None and not evidence.counterexample
    basis = Meaning(digest(*(found.rests_on for found in results)), digest(*(found.weak_hash for found in results)))
    _record(task, row, state, detail, evidence, basis, by_studio=shown is not None)


def _try_proofs(task: Task, row: AuditFinding, job: Job) -> list[AuditProof]:
    """Those that were judged on this version of the task, up to the first that holds."""
    with open_database() as session:
        proofs = findings.proofs_of(session, row)
    tried = []
    for proof in _worth_trying(proofs):
        if proof.checked_hash != task.content_hash:
            _judge(task, row, proof, job)
            with open_database() as session:
                session.merge(proof)
        tried.append(proof)
        if proof.standing == Standing.HOLDS:
            return [proof, *tried[:-1]]
    return tried


def _worth_trying(proofs: list[AuditProof]) -> Iterable[AuditProof]:
    held = [proof for proof in proofs if proof.has_held][:_REGRESSION_PROOFS]
    others = sorted((proof for proof in proofs if not proof.has_held), key=lambda proof: bool(proof.standing))
    untried = sum(not proof.standing for proof in others)
    return held + others[: _REGRESSION_PROOFS if held else untried + _REGRESSION_PROOFS]


def _judge(task: Task, row: AuditFinding, proof: AuditProof, job: Job) -> None:
    counter = findings.counter_proof(row, proof)
    scheduled = schedule(task.manifest, counter.mode)
    if lost := next((slot for slot in counter.bodies if slot.key == "proof" and slot not in scheduled), None):
        standing, reason = Standing.DOES_NOT_COMPILE, f"the task has no slot `{lost.label}` in {lost.file}"
    else:
        standing, reason = counter.standing(
            grade(task, Submission(task.id, counter.mode, counter.bodies), job, with_remarks=False)
        )
    never_compiled = proof.made_for == task.content_hash or proof.standing == Standing.REFUSED
    if standing is Standing.DOES_NOT_COMPILE and never_compiled and not proof.has_held:
        standing, reason = Standing.REFUSED, f"it does not compile on the task that it was made for: {reason}"
    proof.standing, proof.reason, proof.checked_hash = standing, reason, task.content_hash
    proof.has_held |= standing is Standing.HOLDS


def _record(
    task: Task,
    judged: AuditFinding,
    state: State,
    detail: str,
    evidence: Evidence,
    basis: Meaning = _NO_BASIS,
    *,
    by_studio: bool = False,
) -> None:
    with open_database() as session:
        # The curator may have triaged it meanwhile.
        row = findings.finding_by_id(session, judged.id)
        reopens = state is State.OPEN and row.state in (State.FIXED, State.OUTDATED, State.BOGUS)
        if state != row.state:
            findings.add_event(session, row, findings.STUDIO, "reopened" if reopens else state, detail)
        if state is State.OPEN and row.triage in DISMISSALS and (reopens or row.basis not in ("", *basis)):
            row.triage = Triage.UNDECIDED
            findings.add_event(session, row, findings.STUDIO, f"triaged: {row.triage}", "what it was about has changed")
        if by_studio:
            findings.credit_studio(session, row)
        row.state, row.detail, row.evidence, row.checked_revision = state, detail, evidence.to_json(), task.revision
        row.confirmed, row.tests_missed_it = judged.confirmed, judged.tests_missed_it
        row.basis = basis.digest if state is State.OPEN else row.basis
