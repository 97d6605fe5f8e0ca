"""The tools with which specs are written: trying things, calls, suggestions and marks."""

from typing import Annotated, Literal

from mcp.server.mcpserver import Context
from pydantic import Field

from studio.authoring.marking import MarkAs, Marking
from studio.lean.job import Job
from studio.mcp import advice
from studio.mcp.answers import (
    CallAnswer,
    EditAnswer,
    RejectionRecord,
    SuggestAnswer,
    SuggestionRecord,
    SurvivorRecord,
    TryImplementationAnswer,
    TrySpecAnswer,
    cut,
    left_out,
)
from studio.mcp.records import counterexample_record, finding_records, spec_record, survivor_record
from studio.mcp.tools import WAIT_SECONDS, ApiName, DryRun, Helpers, Seconds, Statement, TaskName, ToolBase
from studio.operations.author.editing import CALL_BY_NAME, MARK_MANY, SUGGEST, UNMARK_MANY
from studio.operations.lookup import find_item, require_items
from studio.operations.session import TaskSession
from studio.operations.trying.implementations import TRY_IMPLEMENTATION
from studio.operations.trying.specs import ADD_SPEC, TRY_SPEC, TriedSpec
from studio.task.edit import Edit

_MOST_KILLED, _MOST_LEFT, _MOST_SUGGESTIONS, _LONGEST_VALUE = 20, 3, 6, 4000


class AuthorTools(ToolBase):
    async def try_spec(
        self,
        context: Context,
        task: TaskName,
        statement: Statement,
        helpers: Helpers = "",
        prove: Annotated[bool, Field(description="Also search for a proof, which takes some seconds")] = False,
        seconds: Seconds = WAIT_SECONDS,
    ) -> TrySpecAnswer:
        """Test a statement against the reference without saving it. Gives its verdict, the smallest counterexample,
        and which of the wrong implementations that survive today's specs it would kill."""

        def work(session: TaskSession, job: Job, _: object) -> TrySpecAnswer:
            return _try_spec_answer(session.run(job, TRY_SPEC, statement, session.analysis, helpers, proves=prove))

        return await self._ask(context, task, seconds, (statement, helpers, prove), work, TrySpecAnswer())

    async def add_spec(
        self,
        context: Context,
        task: TaskName,
        name: Annotated[str, Field(description="It starts with `spec_`")],
        statement: Statement,
        description: Annotated[str, Field(description="What it says, in a sentence that solvers will read")] = "",
        helpers: Helpers = "",
        dry_run: DryRun = False,
    ) -> EditAnswer:
        """Write a new spec into its module's Spec file and the manifest. Try it with `try_spec` first."""

        def make(session: TaskSession, job: Job) -> Edit:
            return session.run(job, ADD_SPEC, name, statement, description, session.analysis, helpers)

        return await self._change(context, task, dry_run, make)

    async def try_implementation(
        self,
        context: Context,
        task: TaskName,
        api: ApiName,
        code: Annotated[str, Field(description="A Lean term of the API's type, such as `fun xs => xs.reverse`")],
        helpers: Helpers = "",
        seconds: Seconds = WAIT_SECONDS,
    ) -> TryImplementationAnswer:
        """Run the specs against other code for one API, without saving it: wrong code, to see that they reject it, or
        a mended reference, to see that they accept it."""

        def work(session: TaskSession, job: Job, _: object) -> TryImplementationAnswer:
            tried = session.run(job, TRY_IMPLEMENTATION, api, code, session.analysis, helpers)
            return TryImplementationAnswer(
                survives=tried.survives,
                difference=cut(tried.difference),
                rejected_by=[
                    RejectionRecord(spec=rejection.spec, counterexample=counterexample_record(rejection.counterexample))
                    for rejection in tried.rejections
                ],
                untested=list(tried.untested),
                next=advice.after_trying_implementation(tried),
            )

        return await self._ask(context, task, seconds, (api, code, helpers), work, TryImplementationAnswer())

    async def call(
        self,
        context: Context,
        task: TaskName,
        api: ApiName,
        arguments: Annotated[list[str], Field(description='One Lean term each, such as `[2, 1]` or `"text"`')] = [],  # noqa: B006
        seconds: Seconds = WAIT_SECONDS,
    ) -> CallAnswer:
        """Call an API of the reference, and give the value."""

        def work(session: TaskSession, job: Job, _: object) -> CallAnswer:
            called = session.run(job, CALL_BY_NAME, api, arguments)
            return CallAnswer(
                value=cut(called.value, _LONGEST_VALUE),
                type=called.type,
                next="If the source would give something else, mend the reference.",
            )

        return await self._ask(context, task, seconds, (api, *arguments), work, CallAnswer())

    async def suggest(
        self, context: Context, task: TaskName, api: ApiName, seconds: Seconds = WAIT_SECONDS
    ) -> SuggestAnswer:
        """Suggest specs for an API: laws that pass testing, those that kill most survivors first."""

        def work(session: TaskSession, job: Job, _: object) -> SuggestAnswer:
            report = session.full_report(job)
            require_items(report)
            found = session.run(job, SUGGEST, find_item(report, api, "api"), report)
            return SuggestAnswer(
                suggestions=[
                    SuggestionRecord(
                        name=suggestion.name,
                        description=suggestion.law.description,
                        statement=suggestion.law.statement,
                        samples=suggestion.samples,
                        kills=list(suggestion.survivors_killed[:_MOST_KILLED]),
                    )
                    for suggestion in found[:_MOST_SUGGESTIONS]
                ],
                omitted=left_out(len(found), _MOST_SUGGESTIONS, "suggestion"),
                next="These describe the reference as it is. `add_spec` those that say what is meant."
                if found
                else "No stock law fits. State what the API is for with `try_spec`.",
            )

        return await self._ask(context, task, seconds, api, work, SuggestAnswer())

    async def mark(
        self,
        context: Context,
        task: TaskName,
        role: Annotated[Literal["api", "spec", "helper", "none"], Field(description="`none` takes a mark away")],
        names: Annotated[list[str], Field(min_length=1, description="Lean declarations in the task's files")],
        dry_run: DryRun = False,
    ) -> EditAnswer:
        """Turn ordinary Lean into parts of the task: a `def` into an API or a hidden helper, a `theorem` into a spec.
        The markers, bundle, harness and manifest follow. All are marked, or none."""

        def make(session: TaskSession, job: Job) -> Edit:
            if role == "none":
                return session.run(job, UNMARK_MANY, names)
            return session.run(job, MARK_MANY, [Marking(name, MarkAs(role)) for name in names])

        return await self._change(context, task, dry_run, make)


def _try_spec_answer(tried: TriedSpec) -> TrySpecAnswer:
    killed = [SurvivorRecord(api=it.api, label=it.mutant.label) for it in tried.survivors if it.is_killed]
    left = [survivor_record(it.api, it.mutant) for it in tried.survivors if not it.is_killed]
    omitted = [left_out(len(killed), _MOST_KILLED, "kill"), left_out(len(left), _MOST_LEFT, "survivor")]
    return TrySpecAnswer(
        **dict(spec_record(tried.result)),
        counterexample=counterexample_record(tried.result.counterexample),
        kills=killed[:_MOST_KILLED],
        survivors=left[:_MOST_LEFT],
        findings=[record.model_copy(update={"line": 0}) for record in finding_records(tried.findings)],
        omitted=", ".join(filter(None, omitted)),
        next=advice.after_trying_spec(tried),
    )
