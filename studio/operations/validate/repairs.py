"""Search for checked repairs of findings, and apply the best."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass

from studio.analysis.checking import check_task
from studio.checks.findings import Code, Finding
from studio.checks.report import Report
from studio.errors import InputError
from studio.lean.job import Job
from studio.operations.operation import Operation
from studio.repairs.search import REPAIRABLE, Repair, RepairSearch, in_groups, is_repairable
from studio.task.edit import Edit
from studio.task.model import Task


@dataclass(frozen=True)
class Wanted:
    """Which findings to repair. With neither codes nor subjects, all that are not waived."""

    codes: Collection[Code] = ()
    subjects: Collection[str] = ()

    @classmethod
    def of(cls, findings: Sequence[Finding]) -> "Wanted":
        return cls({finding.code for finding in findings}, {finding.subject for finding in findings})

    @classmethod
    def named(cls, code: str | None, subject: str | None) -> "Wanted":
        if code and code not in REPAIRABLE:
            raise InputError(f"the studio knows no repair for `{code}`, only for {', '.join(sorted(REPAIRABLE))}")
        return cls([Code(code)] if code else (), [subject] if subject else ())

    def among(self, report: Report) -> list[Finding]:
        return [
            finding
            for finding in report.findings
            if is_repairable(finding) and (not self.codes or finding.code in self.codes)
            if (not finding.waiver if not self.subjects else {finding.subject, *finding.members} & {*self.subjects})
        ]


@dataclass(frozen=True)
class AppliedRepairs:
    edit: Edit
    repairs: tuple[Repair, ...]  # each is an edit of the task as those before it left it
    left: tuple[Finding, ...]


def _checked(task: Task, job: Job) -> Report:
    report = check_task(task, job)
    if not report.complete:
        raise InputError("the task could not be checked in full, so no repair could be either; see `studio check`")
    return report


def find_repairs(
    task: Task, job: Job, wanted: Wanted = Wanted(), on_repair: Callable[[Repair], object] = lambda _: None
) -> list[Repair]:
    """Up to three for each finding, the best first."""
    report = _checked(task, job)
    return RepairSearch(task, report, job).run(wanted.among(report), on_repair)


def best_repairs(
    task: Task, job: Job, wanted: Wanted = Wanted(), on_repair: Callable[[Repair], object] = lambda _: None
) -> AppliedRepairs:
    """Take the first repair of each finding in turn, each checked on top of those before it."""
    mended, applied, tried = task, list[Repair](), set[tuple[Code, str]]()
    while True:
        report = _checked(mended, job)
        left = wanted.among(report)
        groups = in_groups(report, [finding for finding in left if (finding.code, finding.subject) not in tried])
        if not groups:
            return AppliedRepairs(task.edit_to(mended, "Repairs"), tuple(applied), tuple(left))
        # The repairs of a group's parts are each of the same task, so the other parts are searched again.
        found = RepairSearch(mended, report, job, most=1).run(groups[0])[:1]
        tried |= {(finding.code, finding.subject) for finding in (found[0].findings if found else groups[0])}
        for repair in found:
            mended = mended.apply(repair.edit)
            applied.append(repair)
            on_repair(repair)


def _require_repairable(_: Task, wanted: Wanted | None) -> None:
    if wanted and wanted.codes and not any(is_repairable(Finding(code, "", "")) for code in wanted.codes):
        raise InputError(f"the studio knows no repair for {', '.join(sorted(wanted.codes))}")


REPAIR = Operation("repair", "Find Repairs", find_repairs, runs_code=True, require=_require_repairable)
REPAIR_BEST = Operation("repair_best", "Repair All", best_repairs, runs_code=True, require=_require_repairable)
