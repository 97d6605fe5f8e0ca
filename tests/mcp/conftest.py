import os
import sys
from contextlib import contextmanager

import pytest
from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters


class Agent:
    """The package's own client, talking to `studio mcp` over standard input and output."""

    def __init__(self, portal, client, workspace):
        self.portal, self.client, self.workspace = portal, client, workspace
        self.progress = []

    def begin(self, tool, **arguments):
        async def note(done, total, message):
            self.progress.append((done, message))

        return self.portal.start_task_soon(lambda: self.client.call_tool(tool, arguments, progress_callback=note))

    def __call__(self, tool, **arguments):
        """Waits for the whole answer, as an agent that follows `next` does."""
        while (answer := self.once(tool, **arguments))["partial"]:
            pass
        return answer

    def once(self, tool, **arguments):
        result = self.begin(tool, **arguments).result()
        assert not result.is_error, result.content[0].text
        assert result.structured_content["next"]
        return result.structured_content

    def error(self, tool, **arguments):
        result = self.begin(tool, **arguments).result()
        assert result.is_error, result.structured_content
        return result.content[0].text


@contextmanager
def connected(workspace):
    command = ["-m", "studio.cli", "mcp", "--workspace", str(workspace)]
    server = StdioServerParameters(command=sys.executable, args=command, env=dict(os.environ))
    with start_blocking_portal() as portal, portal.wrap_async_context_manager(Client(server)) as client:
        yield Agent(portal, client, workspace)


@pytest.fixture
def agent(tmp_path):
    (tmp_path / "work space").mkdir()
    with connected(tmp_path / "work space") as made:
        yield made
