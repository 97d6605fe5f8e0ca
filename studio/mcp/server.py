"""The server: which tools there are, how they are marked, and what becomes of their failures."""

import asyncio
import logging
import os
from contextlib import closing
from inspect import getdoc
from pathlib import Path
from typing import Any

from mcp.server.mcpserver import Context, MCPServer
from mcp.server.mcpserver.exceptions import ToolError, UnexpectedToolError
from mcp.server.mcpserver.resources import TextResource
from mcp.types import CallToolResult, InputRequiredResult, ToolAnnotations

from studio import __version__
from studio.checks.findings import listed
from studio.errors import StudioError
from studio.folders import bundled
from studio.lean.reaper import scratch_folder
from studio.lean.sandbox import sandbox_problem
from studio.mcp.answers import cut
from studio.mcp.author_tools import AuthorTools
from studio.mcp.running import Runner
from studio.mcp.source_tools import SourceTools
from studio.mcp.validate_tools import ValidateTools
from studio.mcp.workspace import Workspace
from studio.task.document import encodable

_log = logging.getLogger(__name__)
GUIDE = "studio://guide"
_PAGES = {
    GUIDE: ("agent-guide.md", "How to curate a task with these tools"),
    "studio://findings": ("findings.md", "What each finding means, and what to do about it"),
    "studio://bridge": ("bridge.md", "How to compare a hand-written model with its Python source"),
}
_LONGEST_ERROR = 2000
_INSTRUCTIONS = f"""\
Tools for curating Lean 4 benchmark tasks: they show, with evidence, which specs are false, empty or too weak.
Start with `readiness` to list the tasks, or `check` on one, and follow `next` in each answer. Files that you edit are \
seen at once. Waiving, reviewing and exporting are the curator's decisions. Read the resource {GUIDE} before you \
curate a task."""


class _Server(MCPServer):
    async def call_tool(
        self, name: str, arguments: dict[str, Any], context: Context[Any, Any] | None = None
    ) -> CallToolResult | InputRequiredResult:
        parameters = {tool.name: list(tool.input_schema["properties"]) for tool in await self.list_tools()}
        if name not in parameters:
            raise ToolError(f"there is no tool `{cut(name)}`; there are {', '.join(parameters)}")
        # The library would drop them, and a misspelt `dry_run` would write.
        if unknown := [cut(word) for word in arguments if word not in parameters[name]]:
            raise ToolError(f"`{name}` does not take {listed(unknown)}; it takes {', '.join(parameters[name])}")
        try:
            return await super().call_tool(name, arguments, context)
        except UnexpectedToolError as error:
            if not isinstance(error.__cause__, StudioError | OSError):
                raise
            # A file's name may hold bytes that are no text.
            raise ToolError(encodable(cut(str(error.__cause__), _LONGEST_ERROR))) from error


def _make_server(workspace: Workspace, runner: Runner) -> MCPServer:
    server = _Server("lean-task-studio", instructions=_INSTRUCTIONS, version=__version__, log_level=None)
    shared = (workspace, runner, asyncio.Lock())
    validate, author, source = ValidateTools(*shared), AuthorTools(*shared), SourceTools(*shared)
    reading = (
        *(validate.check, author.try_spec, author.try_implementation, author.call, validate.survivors),
        *(author.suggest, validate.repairs, source.compare, source.inventory, validate.readiness),
    )
    writing = (author.add_spec, validate.apply_repair, validate.fix, author.mark, source.draft)
    for tool in (*reading, *writing):
        writes = tool in writing
        hints = ToolAnnotations(read_only_hint=not writes, destructive_hint=writes, open_world_hint=False)
        description = " ".join((getdoc(tool) or "").split()) + " Writes to the task." * writes
        server.add_tool(tool, description=description, annotations=hints)
    for uri, (page, description) in _PAGES.items():
        text = (bundled("docs") / page).read_text("utf-8")
        server.add_resource(
            TextResource(uri=uri, name=page, description=description, mime_type="text/markdown", text=text)
        )
    return server


def serve(root: Path) -> None:
    """Until standard input closes."""
    workspace = Workspace(root)
    # Or an import would ask a repository that lies around the workspace where the source came from.
    os.environ["GIT_CEILING_DIRECTORIES"] = str(workspace.root.parent)
    if problem := sandbox_problem():
        _log.warning("The Lean that an agent writes will run with your rights, since %s", problem)
    with scratch_folder() as scratch, closing(workspace), closing(Runner(None if problem else Path(scratch))) as runner:
        _make_server(workspace, runner).run()
