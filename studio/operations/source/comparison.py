"""Compare a task's APIs with their source, and settle a mismatch."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from studio.analysis.queries import Queries
from studio.analysis.task_analysis import ask_about
from studio.authoring.workbench import Workbench
from studio.checks.elaborated import ElaboratedTask
from studio.checks.findings import Finding
from studio.checks.report import waived
from studio.errors import InputError
from studio.lean.job import Job
from studio.lean.session import Lean
from studio.task.curation import source_folder, waivers
from studio.task.edit import Edit
from studio.task.model import Task
from studio.task.source_text import terminated

if TYPE_CHECKING:
    from studio.translate.python.comparing import Comparison


@dataclass(frozen=True)
class Compared:
    comparison: "Comparison"
    findings: tuple[Finding, ...]  # one for each mismatch. To accept it is to waive this.


def compare_task(task: Task, job: Job, seed: int = 0, python: str | None = None) -> list[Compared]:
    # The window would start slowly with the drafters' libraries.
    from studio.checks.comparison import compare_apis, mismatch_finding

    if source_folder(task) is None:
        raise InputError("this task has no source to compare with; import one, or set its source folder")
    Workbench(task, job).require_built(task.manifest.impl_files)

    async def elaborate(queries: Queries) -> ElaboratedTask:
        return queries.elaborated

    elaborated, lean = ask_about(task, job, elaborate), Lean.for_task(task, job).for_workers()
    with lean.worker(elaborated.build) as worker:
        found = compare_apis(elaborated, lean, worker, seed, python)
    return [
        Compared(result, waived((mismatch_finding(bound, mismatch) for mismatch in result.mismatches), waivers(task)))
        for bound, result in found
    ]


def pin_mismatch(task: Task, finding: Finding) -> Edit:
    """The guard states what the source does, so it fails until the Lean is mended."""
    if not finding.evidence:
        raise InputError("the Lean's type cannot hold what the source gives, so no guard can state it")
    test = task.manifest.test
    text = terminated(task.text(test))
    return task.edit_to(
        task.with_texts({test: text if finding.evidence in text else f"{text}\n{finding.evidence}\n"}), "Pin a Guard"
    )
