"""Grade what a solver handed in, and score graded runs."""

from collections.abc import Callable, Iterable
from pathlib import Path

from studio.errors import InputError
from studio.grading.artifact import ARTIFACT, artifact_to_json, read_submission
from studio.grading.grader import grade
from studio.grading.report import REPORT, Grade, grade_to_json
from studio.grading.report_markdown import grade_to_markdown
from studio.grading.runs import RunFiles, read_runs
from studio.grading.submission import Submission
from studio.lean.build import MODULE_SECONDS
from studio.lean.job import Job
from studio.task.json_text import dump
from studio.task.manifest import Mode
from studio.task.model import Task
from studio.task.saving import write_atomically
from studio.workspace.tasks import require_outside


def grade_submission(
    task: Task,
    path: Path,
    mode: Mode,
    job: Job,
    out: Path | None = None,
    seconds: float = MODULE_SECONDS,
    *,
    on_statuses: Callable[[Grade], None] | None = None,
    with_remarks: bool = True,
) -> Grade:
    """Grade a submission. `out` gets the reports and the artifact, so that it can be imported as a run.

    They are written as soon as the statuses are known, and again with the remarks.
    """
    if out:
        require_outside([task], out)
    submission = read_submission(task, path, mode)

    def save(graded: Grade) -> None:
        if out:
            files = run_texts(task, submission, graded)
            if Path(submission.origin).resolve() == (out / ARTIFACT).resolve():
                del files[ARTIFACT]
            for name, text in files.items():
                write_atomically(out / name, text.encode("utf-8", "replace"))

    def give_statuses(graded: Grade) -> None:
        save(graded)
        if on_statuses:
            on_statuses(graded)

    graded = grade(task, submission, job, seconds, on_statuses=give_statuses, with_remarks=with_remarks)
    save(graded)
    return graded


def run_texts(task: Task, submission: Submission, graded: Grade) -> dict[str, str]:
    return {
        REPORT: dump(grade_to_json(graded)),
        "report.md": grade_to_markdown(graded),
        ARTIFACT: dump(artifact_to_json(task, submission)),
    }


def runs_to_score(
    paths: Iterable[Path], job: Job, solver: str | None = None, *, with_submissions: bool = False
) -> tuple[list[RunFiles], list[InputError]]:
    found = list(read_runs(paths, job, solver, with_submissions=with_submissions))
    runs = [result for result in found if isinstance(result, RunFiles) and result.counts_for_scores]
    return runs, [result for result in found if isinstance(result, InputError)]
