"""The tools that lead from a source to a task."""

from typing import TYPE_CHECKING, Annotated

from mcp.server.mcpserver import Context
from pydantic import Field

from studio.errors import StudioError
from studio.lean.job import Job
from studio.mcp import advice
from studio.mcp.answers import (
    CompareAnswer,
    ComparisonRecord,
    DeclarationRecord,
    DraftAnswer,
    EditAnswer,
    InventoryAnswer,
    MismatchRecord,
    RefusalRecord,
    cut,
    left_out,
)
from studio.mcp.records import edit_answer
from studio.mcp.tools import WAIT_SECONDS, DryRun, Seconds, TaskName, ToolBase
from studio.operations.session import TaskSession
from studio.operations.source.importing import COMPARE, DRAFT_ITEMS, import_source, preview_import
from studio.sources.fetching import Origin
from studio.sources.inventory import take_inventory
from studio.task.edit import Edit
from studio.task.links import Role
from studio.task.model import Task

if TYPE_CHECKING:
    from studio.translate.translation import Translation

_MOST_DECLARATIONS, _MOST_ITEMS, _MOST_UNPARSED, _MOST_MISMATCHES, _LONGEST_SIGNATURE = 60, 40, 10, 3, 160


class SourceTools(ToolBase):
    async def inventory(
        self,
        context: Context,
        source: Annotated[str, Field(description="A folder or file in the workspace")],
        match: Annotated[str, Field(description="Only declarations with this in their name or file")] = "",
        seconds: Seconds = WAIT_SECONDS,
    ) -> InventoryAnswer:
        """List the declarations of a Python, Dafny, Verus, Coq or Lean source. None of its code is run."""
        path = self._workspace.path(source)

        def work(job: Job, _: object) -> InventoryAnswer:
            inventory = take_inventory(path, job)
            found = [item for item in inventory.declarations if match in item.name or match in item.file]
            return InventoryAnswer(
                declarations=[
                    DeclarationRecord(
                        name=item.name,
                        kind=item.kind,
                        file=item.file,
                        line=item.line,
                        signature=cut(item.signature, _LONGEST_SIGNATURE),
                        depends_on=list(dict.fromkeys(other.name for other in inventory.depends_on[item])),
                    )
                    for item in found[:_MOST_DECLARATIONS]
                ],
                unparsed=[f"{file.file}: {file.reason}" for file in inventory.unparsed[:_MOST_UNPARSED]],
                omitted=left_out(len(found), _MOST_DECLARATIONS, "declaration", "narrow the list with `match`"),
                next="Choose a few related functions, and `draft` a task with them as `select`."
                if found
                else "Nothing was found. Name another folder, or give less to `match`.",
            )

        return await self._runner.answer_within(context, seconds, path, match, work, InventoryAnswer())

    async def draft(
        self,
        context: Context,
        task: Annotated[str, Field(description="With `source`, the folder of a new task; or else an imported task")],
        source: Annotated[str | None, Field(description="A folder or file in the workspace, to import")] = None,
        select: Annotated[list[str] | None, Field(description="Names from `inventory`. By default, all")] = None,
        role: Annotated[Role | None, Field(description="For the selected items of an imported task")] = None,
        types: Annotated[str | None, Field(description="A Python function's parameters: `int, list[str]`")] = None,
        reason: Annotated[str | None, Field(description="Why the items are dropped")] = None,
        dry_run: DryRun = False,
    ) -> DraftAnswer:
        """Translate source items into Lean: as a new task, or into a task that was imported, where edits stay.
        What cannot be translated gets a skeleton, whose body is yours to write."""
        changes = {key: value for key, value in (("types", types), ("reason", reason)) if value is not None}
        if (role or changes) and (source is not None or not select):
            raise StudioError("`role`, `types` and `reason` are for an imported task: give `select`, and no `source`")
        if source is not None:
            return await self._import(context, task, source, select, dry_run)
        drafted: list[Translation] = []

        def make(session: TaskSession, job: Job) -> Edit:
            before = session.current()
            drafted.append(session.run(job, DRAFT_ITEMS, select or [], role, None, **changes))
            return before.edit_to(drafted[0].task, "Draft")

        return _draft_answer(await self._change(context, task, dry_run, make), drafted[0])

    async def compare(self, context: Context, task: TaskName, seconds: Seconds = WAIT_SECONDS) -> CompareAnswer:
        """Run the Python source and the Lean reference on the same inputs, and give the smallest that differ."""

        def work(session: TaskSession, job: Job, _: object) -> CompareAnswer:
            results = [compared.comparison for compared in session.run(job, COMPARE)]
            return CompareAnswer(
                apis=[
                    ComparisonRecord(
                        name=result.name,
                        agrees=result.agrees,
                        inputs=result.inputs,
                        mismatches=[
                            MismatchRecord(
                                input=cut(it.input), source=cut(it.source), lean=cut(it.lean), calls=list(it.calls)
                            )
                            for it in result.mismatches[:_MOST_MISMATCHES]
                        ],
                        reason=cut(result.reason),
                        gaps=result.gaps,
                    )
                    for result in results
                ],
                next=advice.after_comparing(results),
            )

        return await self._ask(context, task, seconds, None, work, CompareAnswer())

    async def _import(
        self, context: Context, task: str, source: str, select: list[str] | None, dry_run: bool
    ) -> DraftAnswer:
        if Origin(source).is_url:
            raise StudioError("a source must be in the workspace; clone it there first")
        origin, folder = Origin(str(self._workspace.path(source))), self._workspace.task_folder(task)
        if outer := next((it for it in self._workspace.task_folders() if it in folder.parents), None):
            raise StudioError(f"`{task}` is inside the task {outer.name}; choose a folder beside it")

        def work(job: Job) -> "Translation":
            if dry_run:
                return preview_import(origin, folder, job, select=select)
            return import_source(origin, folder, job, select=select, trusts=False)

        async with self._writing:
            result = await self._runner.finish(context, folder, work)
        edit = Task(folder, {}).edit_to(result.task, "Import")
        return _draft_answer(edit_answer(edit, folder.name, dry_run=dry_run), result)


def _draft_answer(edited: EditAnswer, result: "Translation") -> DraftAnswer:
    drafted, refused = [it for it in result.links if not it.refusal], [it for it in result.links if it.refusal]
    answer = DraftAnswer(
        **dict(edited),
        drafted=[link.name for link in drafted[:_MOST_ITEMS]],
        refused=[RefusalRecord(name=link.name, reason=cut(link.refusal)) for link in refused[:_MOST_ITEMS]],
        skeletons=[link.name for link in refused[:_MOST_ITEMS] if link.is_skeleton],
        assumed=[f"{link.name}: {'; '.join(link.assumed)}" for link in drafted[:_MOST_ITEMS] if link.assumed],
        omitted=left_out(len(result.links), len(drafted[:_MOST_ITEMS] + refused[:_MOST_ITEMS]), "item"),
    )
    if result.kept:
        answer.next = f"Edits stand where the new draft differs, in {', '.join(result.kept)}. {answer.next}"
    return answer
