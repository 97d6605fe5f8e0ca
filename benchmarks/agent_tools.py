"""A warm `try_spec` beside a bare `lean` start, and memory over many calls: `python benchmarks/agent_tools.py TASK...`.

The real client calls the real server. Each statement restates one of the task's own specs, with a comment that no other
has, so that no answer about it comes from the cache.
"""

import asyncio
import os
import shutil
import statistics
import sys
import tempfile
import time
import uuid
from itertools import cycle, islice
from pathlib import Path
from typing import Any

import psutil
from mcp import Client, StdioServerParameters
from speed import median_seconds

from studio.lean.job import Job
from studio.lean.toolchain import toolchain_for
from studio.task.reading import read_task

CALLS, READINGS = 500, 5


async def answer(client: Client, tool: str, **arguments: object) -> dict[str, Any]:
    result = await client.call_tool(tool, {**arguments, "seconds": 3600})
    if result.is_error:
        sys.exit(f"{tool}: {result.content}")
    return result.structured_content


async def try_seconds(client: Client, task: Path, spec: str) -> float:
    started = time.monotonic()
    await answer(client, "try_spec", task=task.name, statement=f"{spec} impl -- {uuid.uuid4()}")
    return time.monotonic() - started


def megabytes() -> int:
    """Of the server and its workers. A page that several share counts once."""
    return sum(child.memory_full_info().pss for child in psutil.Process().children(recursive=True)) >> 20


async def measure(task: Path, bare: float, calls: int) -> list[float]:
    command = ["-m", "studio.cli", "mcp", "--workspace", str(task.parent)]
    specs = [spec.name for _, spec in read_task(task).manifest.specs]
    async with Client(StdioServerParameters(command=sys.executable, args=command, env=dict(os.environ))) as client:
        await answer(client, "check", task=task.name)
        await try_seconds(client, task, specs[0])
        ratios = [await try_seconds(client, task, spec) / bare for spec in specs]
        within = f"{sum(ratio <= 2 for ratio in ratios)} of {len(ratios)} within 2"
        print(f"{task.name}: median {statistics.median(ratios):.2f}, slowest {max(ratios):.2f}, {within}", flush=True)
        sizes = []
        for done, spec in enumerate(islice(cycle(specs), calls), 1):
            await try_seconds(client, task, spec)
            if done % (calls // READINGS) == 0:
                sizes.append(megabytes())
        if sizes:
            print(f"  MB over {calls} more calls: {sizes}; last to first {sizes[-1] / sizes[0]:.2f}", flush=True)
    return ratios


def main(originals: list[Path], scratch: Path) -> None:
    os.environ["STUDIO_DATA_DIR"] = str(scratch / "data")
    (scratch / "Empty.lean").touch()
    ratios = []
    for number, original in enumerate(originals):
        task = shutil.copytree(original, scratch / "tasks" / original.name)
        toolchain = toolchain_for(read_task(task).pinned_lean, Job())
        bare = median_seconds(toolchain.tool("lean"), scratch / "Empty.lean", toolchain=toolchain)
        print(f"A bare lean start: {bare:.2f} s")
        ratios += asyncio.run(measure(task, bare, CALLS if number == 0 else 0))
    print(f"Median of all {len(ratios)}: {statistics.median(ratios):.2f}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main([Path(argument).resolve() for argument in sys.argv[1:]], Path(temporary))
