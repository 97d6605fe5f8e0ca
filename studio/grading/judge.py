"""The judge: a Lean process that replays a submission's declarations in the kernel, and runs none of its code."""

import json
import time
from collections.abc import Iterable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

from studio.grading.trusted import Trusted
from studio.lean.bindings import allowed_axioms
from studio.lean.build_plan import Unit
from studio.lean.process import Child
from studio.task.manifest import Mode


@dataclass(frozen=True)
class TheoremCheck:
    axioms: tuple[str, ...] = ()
    untrusted: tuple[str, ...] = ()
    mismatch: str | None = None  # why it is not the theorem that was asked for
    unused_members: tuple[int, ...] = ()


@dataclass(frozen=True)
class ModuleCheck:
    """What came of one module. With a `failure`, nothing in it counts."""

    failure: str = ""
    theorems: Mapping[str, TheoremCheck] = field(default_factory=dict)
    oracles: tuple[str, ...] = ()  # how the APIs are less computable than the reference
    uses: Mapping[str, Sequence[str]] = field(default_factory=dict)


class Judge:
    def __init__(self, trusted: Trusted, mode: Mode, seconds: float) -> None:
        self._seconds = seconds
        self._trusted = trusted
        self._mode = mode
        self._child: Child | None = None
        self._cleanup = ExitStack()

    def __enter__(self) -> Self:
        """Start the judge, so that it loads the task while the submission compiles."""
        self._search_path = self._cleanup.enter_context(self._trusted.build.search_path([self._trusted.statements]))
        self._cleanup.callback(self._stop)
        self._start()
        return self

    def __exit__(self, *_: object) -> None:
        self._cleanup.close()

    def check_module(
        self,
        units: Sequence[Unit],
        transcripts: Sequence[Path],
        claims: Mapping[str, Sequence[str]],
        *,
        is_code: bool = False,
    ) -> ModuleCheck:
        """Replay a module, given with its imports. A claim names a theorem, and the trusted ones it must match."""
        module = {
            "libraries": _libraries(units),
            "unchanged": [unit.module for unit in units if self._trusted.has_built(unit)],
            "transcripts": [str(file) for file in transcripts],
            "claims": [{"name": name, "statements": statements} for name, statements in claims.items()],
            "isCode": is_code,
        }
        child = self._child or self._start()
        child.send(json.dumps(module, ensure_ascii=False))
        line = child.read_line(self._trusted.lean.job, time.monotonic() + self._seconds)
        if not isinstance(line, str):
            self._stop()
            return ModuleCheck(f"the kernel {line.interruption.cause}. {line.errors[-300:]}".strip())
        reply = json.loads(line)
        if "error" in reply:
            return ModuleCheck(f"the kernel refuses it: {reply['error'][:600]}")
        result = reply["result"]
        theorems = {name: _theorem_check(data) for name, data in zip(claims, result["theorems"], strict=True)}
        return ModuleCheck("", theorems, tuple(result["oracles"]), result["uses"])

    def _start(self) -> Child:
        trusted, program = self._trusted, self._trusted.lean.program
        task = {
            "libraries": _libraries(trusted.build.closure([trusted.statements])),
            "modules": [trusted.statements.module],
            "holes": sorted(trusted.holes) if self._mode is Mode.CODEPROOF else [],
            "allowedAxioms": sorted(allowed_axioms(trusted.build.task)),
        }
        self._child = Child([program.executable, "judge"], program.environment(self._search_path), program.folder)
        self._child.send(json.dumps(task, ensure_ascii=False))
        self._child.flush()
        return self._child

    def _stop(self) -> None:
        if self._child:
            self._child.stop()
        self._child = None


def _libraries(units: Iterable[Unit]) -> list[str]:
    return sorted({library for unit in units for library in unit.libraries})


def _theorem_check(data: dict[str, Any]) -> TheoremCheck:
    return TheoremCheck(tuple(data["axioms"]), tuple(data["untrusted"]), data["mismatch"], tuple(data["unusedMembers"]))
