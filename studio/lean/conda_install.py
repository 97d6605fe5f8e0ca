"""Install one conda-forge package, printing progress as JSON lines.

This runs as a process of its own, because a download in py-rattler cannot be cancelled from Python.
Arguments: the package spec, the prefix, the download cache, the channel.
"""

import asyncio
import json
import os
import sys
from pathlib import Path

import rattler

_MB = 2**20


def _report(label: str, done: int = 0, total: int = 0) -> None:
    # One write, since downloads report from several threads, and an unbuffered `print` writes its newline apart.
    os.write(1, json.dumps({"label": label, "done": done, "total": total}).encode() + b"\n")


class _Reporter(rattler.InstallerReporter):
    def __init__(self, total_bytes: int) -> None:
        self._total = total_bytes
        self._received: dict[int, int] = {}
        self._reported = -1

    def on_populate_cache_start(self, operation: int, package_name: str) -> int:
        return operation

    def on_download_start(self, cache_entry: int) -> int:
        return cache_entry

    def on_download_progress(self, download_idx: int, progress: int, total: int | None) -> None:
        self._received[download_idx] = progress
        megabytes = sum(self._received.values()) // _MB
        if megabytes != self._reported:
            self._reported = megabytes
            _report("Downloading Lean (MB)", megabytes, self._total // _MB)


async def install(spec: str, prefix: Path, cache: Path, channel: str) -> None:
    _report("Looking up Lean on conda-forge")
    gateway = rattler.Gateway(cache_dir=cache / "repodata")
    records = await rattler.solve([channel], [spec], gateway=gateway, virtual_packages=rattler.VirtualPackage.detect())
    # The protocol's other methods do nothing by default, which mypy takes for abstract.
    reporter = _Reporter(sum(record.size or 0 for record in records))  # type: ignore[abstract]
    await rattler.install(records, prefix, cache_dir=cache / "packages", reporter=reporter)


if __name__ == "__main__":
    try:
        asyncio.run(install(sys.argv[1], Path(sys.argv[2]), Path(sys.argv[3]), sys.argv[4]))
    except Exception as error:
        print(error, file=sys.stderr, flush=True)
        os._exit(1)
    # py-rattler's threads can crash an orderly shutdown.
    os._exit(0)
