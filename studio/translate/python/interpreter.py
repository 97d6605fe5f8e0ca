"""The source's Python, run in the sandbox by an interpreter of the curator's choice."""

import json
import os
import shutil
import sys
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any, Self

from studio.errors import StudioError
from studio.lean import process
from studio.lean.job import Job
from studio.lean.reaper import scratch_folder
from studio.lean.sandbox import Sandbox, require_consent
from studio.translate.python.inside.wire import Encoder, decode

INTERPRETER_VARIABLE = "STUDIO_PYTHON"
_INSIDE = Path(__file__).with_name("inside")
_START = """
import importlib, importlib.util, sys
sys.path.remove("")
spec = importlib.util.spec_from_file_location("_studio", sys.argv[1])
sys.modules[spec.name] = importlib.util.module_from_spec(spec)
importlib.import_module("_studio.serving").serve(sys.argv[2])
"""
_DESCRIBE = "import json, sys; print(json.dumps([sys.version_info[:3], sys.executable, sys.prefix, sys.base_prefix]))"
_LOADING_SECONDS, _CALL_SECONDS = 120, 8


class PythonError(StudioError):
    """The source's code could not be loaded, or took the interpreter down."""


@dataclass(frozen=True)
class Installation:
    version: str
    executable: Path
    folders: tuple[Path, ...]


@dataclass(frozen=True)
class CallOutcome:
    result: Any = None
    after: Sequence[Any] = ()  # the arguments, as the call left them
    raised: Sequence[str] = ()  # the exception's class, and those that it derives from
    reach: Mapping[str, Any] = field(default_factory=dict)  # which lines it ran


def installation(wanted: str | None = None) -> Installation:
    return _installation(wanted or os.environ.get(INTERPRETER_VARIABLE) or sys.executable)


@cache
def _installation(wanted: str) -> Installation:
    lines: list[str] = []
    program = shutil.which(wanted)
    if program:
        process.run([program, "-I", "-c", _DESCRIBE], job=Job(), seconds=20, on_line=lines.append)
    try:
        version, executable, *prefixes = json.loads(lines[-1])
    except (IndexError, ValueError, TypeError):
        raise StudioError(f"{wanted}: not a Python interpreter that can be started") from None
    if version < [3, 8]:
        raise StudioError(f"{wanted}: the source needs Python 3.8 or newer to be traced and compared")
    links = [Path(executable)]
    while links[-1].is_symlink():
        links.append(links[-1].parent / links[-1].readlink())
    folders = {Path(os.path.normpath(path)) for path in (*prefixes, *(link.parent for link in links))}
    return Installation(".".join(map(str, version)), links[0], tuple(sorted(folders)))


class Interpreter:
    """It starts on its first request, and again after one that it did not survive."""

    def __init__(self, root: Path, job: Job, wanted: str | None = None) -> None:
        self._root, self._job, self._wanted = root.resolve(), job, wanted
        self._scratch = scratch_folder()
        self._child: process.Child | None = None
        self._loaded: set[str] = set()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._stop()
        self._scratch.cleanup()

    def ask(self, method: str, seconds: float = _LOADING_SECONDS, **parameters: Any) -> Any:
        child = self._child = self._child or self._start()
        child.send(json.dumps({"method": method, **parameters}))
        line = child.read_line(self._job, time.monotonic() + seconds)
        try:
            reply = json.loads(line) if isinstance(line, str) else None
        except ValueError:
            reply = None
        if not isinstance(reply, dict):
            self._stop()
            cause = "gave no answer" if isinstance(line, str) else f"{line.ending.value}. {line.errors[-200:]}"
            raise PythonError(f"Python {cause}".strip())
        if "result" not in reply:
            raise PythonError(str(reply.get("error")))
        return reply["result"]

    def call(self, path: Sequence[str], given: Mapping[str, Any], lines: int, subject: str = "") -> CallOutcome | None:
        """None if it does not finish within that many lines, or passes a limit of memory, depth or size."""
        if path[0] not in self._loaded:
            self.ask("describe", path=path)
            self._loaded.add(path[0])
        encoded = [Encoder(sys.maxsize).encode(argument) for argument in given.values()]
        try:
            reply = self.ask(
                "call", _CALL_SECONDS, path=path, names=list(given), arguments=encoded, lines=lines, subject=subject
            )
            if "result" in reply:
                return CallOutcome(decode(reply["result"]), list(map(decode, reply["after"])), (), reply["reach"])
        except PythonError:
            if self._child:
                raise
            return None
        except TypeError:  # an object in a set, or as a key
            return None
        return CallOutcome(raised=reply["raised"], reach=reply["reach"]) if reply else None

    def _start(self) -> process.Child:
        require_consent("the source's Python")
        python, scratch = installation(self._wanted), Path(self._scratch.name)
        command: list[str | Path] = ["/usr/bin/env", "PYTHONHASHSEED=0", python.executable, "-sBWignore", "-c", _START]
        sandbox = Sandbox(scratch, [*python.folders, _INSIDE, self._root])
        return sandbox.spawn([*command, _INSIDE / "__init__.py", self._root], os.environ, scratch)

    def _stop(self) -> None:
        if self._child:
            self._child.stop()
        self._child, self._loaded = None, set()
