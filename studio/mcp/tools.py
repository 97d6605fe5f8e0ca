"""What every tool shares: its arguments' types, and the way from a call to a task's session."""

import asyncio
from collections.abc import Callable, Hashable
from functools import partial
from typing import Annotated

from mcp.server.mcpserver import Context
from pydantic import Field

from studio.lean.job import Job
from studio.mcp.answers import EditAnswer
from studio.mcp.records import edit_answer
from studio.mcp.running import A, Publish, Runner
from studio.mcp.workspace import Workspace
from studio.operations.operation import NothingToDoError
from studio.operations.session import TaskSession
from studio.task.edit import Edit

# Many clients give up on a call after a minute.
WAIT_SECONDS = 50.0

TaskName = Annotated[str, Field(description="The task's folder, from the workspace, or its id")]
ApiName = Annotated[str, Field(description="An API, as the manifest names it")]
Helpers = Annotated[str, Field(description="Lean definitions that it needs, and that the task does not have")]
Statement = Annotated[str, Field(description="A Lean proposition over `impl`, such as `∀ n, impl.demo.half n ≤ n`")]
Seconds = Annotated[float, Field(ge=0, le=86_400, description="How long to wait before giving a partial answer")]
DryRun = Annotated[bool, Field(description="Return the diff, and write nothing")]


class ToolBase:
    def __init__(self, workspace: Workspace, runner: Runner, writing: asyncio.Lock) -> None:
        """`writing` makes calls that write take turns, so that each edit is made on top of the last."""
        self._workspace, self._runner, self._writing = workspace, runner, writing

    async def _ask(
        self,
        context: Context,
        task: str,
        seconds: float,
        question: Hashable,
        work: Callable[[TaskSession, Job, Publish[A]], A],
        nothing_yet: A,
    ) -> A:
        session = await asyncio.to_thread(self._workspace.session, task)
        asked = (type(nothing_yet), question, session.current().revision)
        return await self._runner.answer_within(
            context, seconds, session.folder, asked, partial(work, session), nothing_yet
        )

    async def _change(
        self, context: Context, task: str, dry_run: bool, make: Callable[[TaskSession, Job], Edit]
    ) -> EditAnswer:
        async with self._writing:
            session = await asyncio.to_thread(self._workspace.session, task)
            try:
                edit = await self._runner.finish(context, session.folder, partial(make, session))
            except NothingToDoError as reason:
                return EditAnswer(next=f"There was nothing to change: {reason}.")
            # Here and not in the work, so that a call that was cancelled writes nothing.
            if not dry_run:
                session.save(edit)
        return edit_answer(edit, session.folder.name, dry_run=dry_run)
