"""The tools that say what is wrong with a task, and that mend it."""

import asyncio
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

from mcp.server.mcpserver import Context
from pydantic import Field

from studio.analysis.options import CheckOptions, Effort
from studio.checks.findings import Code
from studio.checks.report import Report
from studio.errors import InputError
from studio.lean.job import Job
from studio.mcp import advice
from studio.mcp.answers import (
    CheckAnswer,
    EditAnswer,
    ReadinessAnswer,
    ReadinessRecord,
    RepairRecord,
    RepairsAnswer,
    SurvivorsAnswer,
    cut,
    left_out,
)
from studio.mcp.records import finding_records, shown_edit, spec_record, survivor_record
from studio.mcp.running import Publish, Runner
from studio.mcp.tools import WAIT_SECONDS, DryRun, Seconds, TaskName, ToolBase
from studio.mcp.workspace import Workspace
from studio.operations.audit.inbox import entries
from studio.operations.audit.recheck import recheck_task
from studio.operations.author.fixes import FIX
from studio.operations.lookup import find_item, require_items
from studio.operations.release.readiness import Readiness, read_policy, survey, with_obstacles
from studio.operations.session import TaskSession
from studio.operations.validate.repairs import REPAIR, Wanted
from studio.repairs.search import Repair
from studio.repairs.trials import HOLDING
from studio.task.edit import Edit

_MOST_FINDINGS, _MOST_SPECS, _MOST_APIS, _MOST_SURVIVORS, _MOST_REPAIRS, _MOST_TASKS = 10, 25, 25, 8, 9, 100
_LONGEST_REPAIR = 3000
Subject = Annotated[str | None, Field(description="Only what is about this spec or API")]


class ValidateTools(ToolBase):
    def __init__(self, workspace: Workspace, runner: Runner, writing: asyncio.Lock) -> None:
        super().__init__(workspace, runner, writing)
        # By task: the repairs that were last listed, with the revision that they are for.
        self._listed: dict[Path, tuple[str, list[Repair]]] = {}

    async def check(
        self,
        context: Context,
        task: TaskName,
        subject: Subject = None,
        effort: Annotated[Effort, Field(description="`deep` searches for minutes, for proofs only")] = Effort.STANDARD,
        seconds: Seconds = WAIT_SECONDS,
    ) -> CheckAnswer:
        """Check a task as it is on disk: that it builds, and that its specs are true, not empty and strong enough.
        Run it first, and after each edit."""

        def work(session: TaskSession, job: Job, publish: Publish[CheckAnswer]) -> CheckAnswer:
            def so_far(report: Report) -> None:
                publish(lambda: _check_answer(report, session, subject))

            report = session.check(job, CheckOptions(effort=effort), so_far)
            if subject and all(finding.subject != subject for finding in report.findings):
                find_item(report, subject)
            return _check_answer(report, session, subject)

        return await self._ask(context, task, seconds, (subject, effort), work, CheckAnswer())

    async def survivors(
        self, context: Context, task: TaskName, api: str | None = None, seconds: Seconds = WAIT_SECONDS
    ) -> SurvivorsAnswer:
        """List wrong implementations that every spec accepts, each with an input on which it is wrong and the cause."""

        def work(session: TaskSession, job: Job, publish: Publish[SurvivorsAnswer]) -> SurvivorsAnswer:
            report = session.full_report(job, lambda report: publish(lambda: _survivors_answer(report, api)))
            require_items(report)
            return _survivors_answer(report, api and find_item(report, api, "api").name)

        return await self._ask(context, task, seconds, api, work, SurvivorsAnswer())

    async def repairs(
        self,
        context: Context,
        task: TaskName,
        subject: Subject = None,
        code: Annotated[str | None, Field(description="Only findings with this code, such as `api.weak`")] = None,
        seconds: Seconds = WAIT_SECONDS,
    ) -> RepairsAnswer:
        """Find edits that mend false, empty or weak specs, each checked on a copy of the task. Nothing is written."""
        wanted = Wanted.named(code, subject)

        def work(session: TaskSession, job: Job, publish: Publish[RepairsAnswer]) -> RepairsAnswer:
            report, found = session.full_report(job), list[Repair]()
            if subject:
                find_item(report, subject)

            def listed(repairs: Sequence[Repair]) -> RepairsAnswer:
                self._listed[session.folder] = (report.revision, list(repairs))
                return _repairs_answer(repairs, report, wanted, session)

            publish(lambda: listed(found))
            repairs = session.run(job, REPAIR, wanted, found.append)
            return listed(repairs)

        return await self._ask(context, task, seconds, (subject, code), work, RepairsAnswer())

    async def apply_repair(
        self,
        context: Context,
        task: TaskName,
        number: Annotated[int, Field(ge=1, description="From the last answer of `repairs`")],
        dry_run: DryRun = False,
    ) -> EditAnswer:
        """Write one of the repairs that `repairs` listed."""

        def make(session: TaskSession, _: Job) -> Edit:
            revision, repairs = self._listed.get(session.folder, (None, []))
            if revision != session.current().revision:
                raise InputError("no repairs have been listed for the task as it is now; call `repairs` first")
            if number > len(repairs):
                raise InputError(f"there is no repair {number}: `repairs` listed {len(repairs)}")
            return repairs[number - 1].edit

        return await self._change(context, task, dry_run, make)

    async def fix(self, context: Context, task: TaskName, dry_run: DryRun = False) -> EditAnswer:
        """Apply the fixes that need no judgement: to the manifest, markers, imports, and helpers in the wrong place."""

        def make(session: TaskSession, job: Job) -> Edit:
            fixes = session.run(job, FIX)
            if fixes.refused and not fixes.done:
                raise InputError("; ".join(fixes.refused))
            return Edit("; ".join(fixes.done), fixes.edit.changes)

        return await self._change(context, task, dry_run, make)

    async def readiness(
        self, context: Context, task: TaskName | None = None, seconds: Seconds = WAIT_SECONDS
    ) -> ReadinessAnswer:
        """Say what stands between a task and its release. With no task, list the workspace's tasks as last checked."""

        def of_all(job: Job, _: Publish[ReadinessAnswer]) -> ReadinessAnswer:
            found = survey(root, self._workspace.task_folders(), read_policy(root, within=root), job)
            return ReadinessAnswer(
                tasks=list(map(self._readiness_record, found[:_MOST_TASKS])),
                omitted=left_out(len(found), _MOST_TASKS, "task"),
                next=advice.after_survey(found),
            )

        def of_one(session: TaskSession, job: Job, _: Publish[ReadinessAnswer]) -> ReadinessAnswer:
            report, policy = session.full_report(job), read_policy(session.folder.parent, within=root)
            if report.complete and not report.lacks_lean:
                # Or a fault that the agent has mended would still count as open.
                recheck_task(session.current(), job, report)
            report = with_obstacles(session.current(), report, policy, entries(session.folder))
            blockers = finding_records(report.blockers, session.folder.name)
            return ReadinessAnswer(
                tasks=list(map(self._readiness_record, survey(root, [session.folder], policy, job))),
                blockers=blockers[:_MOST_FINDINGS],
                omitted=left_out(len(blockers), _MOST_FINDINGS, "finding"),
                next=advice.after_readiness(report),
            )

        root = self._workspace.root
        if task is None:
            return await self._runner.answer_within(context, seconds, root.parent, "", of_all, ReadinessAnswer())
        return await self._ask(context, task, seconds, None, of_one, ReadinessAnswer())

    def _readiness_record(self, row: Readiness) -> ReadinessRecord:
        return ReadinessRecord(**vars(row), path=self._workspace.relative(row.folder))


def _check_answer(report: Report, session: TaskSession, subject: str | None) -> CheckAnswer:
    about = [it for it in report.findings if subject in (None, it.subject, *it.members)]
    findings = finding_records(about, session.folder.name)
    related = {item.name for item in report.items if subject in item.apis}
    specs = [spec for spec in report.specs if subject in (None, spec.name) or spec.name in related]
    specs.sort(key=lambda spec: spec.verdict in HOLDING)
    apis = _routes(session, subject)
    omitted = [
        left_out(len(findings), _MOST_FINDINGS, "finding"),
        left_out(len(specs), _MOST_SPECS, "spec"),
        left_out(len(apis), _MOST_APIS, "API"),
    ]
    return CheckAnswer(
        id=report.task_id,
        ok=report.ok and report.complete,
        summary=report.summary,
        findings=findings[:_MOST_FINDINGS],
        specs=list(map(spec_record, specs[:_MOST_SPECS])),
        apis=apis[:_MOST_APIS],
        omitted=", ".join(filter(None, omitted)) + "; name a `subject` to see its own" * any(omitted),
        next=advice.after_check(report),
    )


def _routes(session: TaskSession, subject: str | None) -> list[str]:
    task = session.current()
    if task.manifest_violations:
        return []
    return [
        f"impl.{task.manifest.package_of(module).repo_impl_field}.{api.name} : {api.type}"
        for module, api in task.manifest.apis
        if subject in (None, api.name)
    ]


def _survivors_answer(report: Report, api: str | None) -> SurvivorsAnswer:
    # One of each cause comes before a second of any.
    ranked = [
        (rank, survivor_record(matrix.api, mutant))
        for matrix in report.grids
        if api in (None, matrix.api)
        for group in matrix.survivors_by_cause
        for rank, mutant in enumerate(group)
    ]
    survivors = [record for _, record in sorted(ranked, key=lambda pair: pair[0])]
    free = [it.subject for it in report.findings if it.code is Code.API_UNCONSTRAINED and api in (None, it.subject)]
    tried = {matrix.api for matrix in report.grids if matrix.mutants}.union(free)
    untried = [it.name for it in report.items if it.kind == "api" and api in (None, it.name) and it.name not in tried]
    return SurvivorsAnswer(
        survivors=survivors[:_MOST_SURVIVORS],
        unconstrained=free,
        untried=untried,
        omitted=left_out(len(survivors), _MOST_SURVIVORS, "survivor", "" if api else "name an `api` to see its own"),
        next=advice.after_survivors(bool(survivors), bool(free)),
    )


def _repairs_answer(repairs: Sequence[Repair], report: Report, wanted: Wanted, session: TaskSession) -> RepairsAnswer:
    records = [
        RepairRecord(
            number=number,
            code=repair.findings[0].code,
            subject=repair.findings[0].subject,
            title=repair.title,
            changes="reference" if repair.changes_reference else "specs",
            diff=cut(shown_edit(repair.edit, session.folder.name).diff(), _LONGEST_REPAIR),
            evidence=" ".join(f"{line}." for line in repair.evidence),
        )
        for number, repair in enumerate(repairs[:_MOST_REPAIRS], 1)
    ]
    if repairs:
        then = "Choose the one that says what the source means, and `apply_repair` it. Then list the others again."
    elif wanted.among(report):
        then = "No edit that was tried passed its check. Use `try_spec` and `try_implementation`, and edit the files."
    else:
        then = f"There is nothing to repair. {advice.after_check(report)}"
    omitted = left_out(len(repairs), _MOST_REPAIRS, "repair", "name a `subject` to see its own")
    return RepairsAnswer(repairs=records, omitted=omitted, next=then)
