"""A graded submission, and `report.json`."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from enum import StrEnum
from typing import Any

from studio.task.manifest import Mode

REPORT = "report.json"


class Status(StrEnum):
    PASSED = "passed"
    UNFILLED = "unfilled"
    OVERFILLED = "overfilled"
    TAINTED = "slot_body_tainted"
    SORRY_LEAKED = "sorry_leaked"
    AXIOM_LEAKED = "axiom_leaked"
    BUILD_ERROR = "build_error"
    UNPAIRED_SAT = "unpaired_sat"
    UNSAFE_KEYWORD = "unsafe_keyword"
    IMPL_ORACLE = "impl_oracle"


class AxiomStatus(StrEnum):
    CLEAN = "clean"
    USES_SORRY = "uses_sorry"
    USES_USER_AXIOM = "uses_user_axiom"
    BUILD_ERROR = "build_error"
    MISSING = "missing"


class JointStatus(StrEnum):
    NO_CLAIM = "no_claim"
    DUPLICATE = "duplicate"
    BAD_LIST = "bad_list"
    BUILD_ERROR = "build_error"
    SORRY = "sorry"
    USER_AXIOM = "user_axiom"
    OK = "ok"


@dataclass(frozen=True)
class AxiomCheck:
    theorem: str
    status: AxiomStatus
    axioms: tuple[str, ...] = ()
    notes: str = ""


@dataclass(frozen=True)
class ProofAttempt:
    """One of the theorems that would settle a spec."""

    kind: str
    filled: bool
    check: AxiomCheck
    tainted_tokens: tuple[str, ...] = ()

    @property
    def holds(self) -> bool:
        return self.filled and self.check.status is AxiomStatus.CLEAN and not self.tainted_tokens


@dataclass(frozen=True)
class SpecGrade:
    module: str
    spec: str
    attempts: tuple[ProofAttempt, ...]
    status: Status
    notes: str = ""


@dataclass(frozen=True)
class JointGrade:
    status: JointStatus
    specs: tuple[str, ...] = ()
    theorem_name: str | None = None
    axioms: tuple[str, ...] = ()
    notes: str = ""


@dataclass(frozen=True)
class Grade:
    task_id: str
    mode: Mode
    origin: str
    content_hash: str
    lean: str
    sandboxed: bool
    specs: tuple[SpecGrade, ...]
    joint: JointGrade | None = None
    broken: str = ""  # why no proof was looked at
    errors: str = ""  # what Lean said about the files that failed
    notes: tuple[str, ...] = ()
    uses: Mapping[str, Mapping[str, Sequence[str]]] = field(default_factory=dict)  # by file, then by theorem

    @property
    def passed(self) -> int:
        return sum(spec.status is Status.PASSED for spec in self.specs)

    def spec(self, name: str) -> SpecGrade | None:
        return next((spec for spec in self.specs if spec.spec == name), None)


def grade_to_json(grade: Grade) -> dict[str, Any]:
    checks = [asdict(attempt.check) for spec in grade.specs for attempt in spec.attempts]
    return {
        "benchmark_id": grade.task_id,
        "mode": grade.mode,
        "sandbox_dir": grade.origin,
        "build": {
            "ok": not grade.broken,
            "tail": grade.errors,
            "impl_broken": bool(grade.broken),
            "impl_broken_reason": grade.broken,
        },
        "summary": _summary(grade),
        "specs": [
            {
                "module": spec.module,
                "spec": spec.spec,
                "kinds": [_attempt_to_json(attempt) for attempt in spec.attempts],
                "status": spec.status,
                "notes": spec.notes,
            }
            for spec in grade.specs
        ],
        "joint": asdict(grade.joint) if grade.joint else None,
        "axiom_checks": checks or None,
        "studio": {
            "content_hash": grade.content_hash,
            "lean": grade.lean,
            "sandboxed": grade.sandboxed,
            "notes": grade.notes,
            "uses": grade.uses,
        },
    }


def _summary(grade: Grade) -> dict[str, Any]:
    counts = Counter(spec.status for spec in grade.specs)
    named = (Status.PASSED, Status.UNFILLED, Status.OVERFILLED, Status.UNPAIRED_SAT)
    return {
        "total_specs": len(grade.specs),
        **{f"{status}_specs": counts[status] for status in named},
        "failed_specs": sum(count for status, count in counts.items() if status not in named),
        "joint_passed": grade.joint is not None and grade.joint.status is JointStatus.OK,
        "joint_status": None,
        "joint_specs": grade.joint.specs if grade.joint else (),
    }


def _attempt_to_json(attempt: ProofAttempt) -> dict[str, Any]:
    return {
        "kind": attempt.kind,
        "thm_name": attempt.check.theorem,
        "filled": attempt.filled,
        "axiom_status": attempt.check.status,
        "axioms": attempt.check.axioms,
        "tainted_tokens": attempt.tainted_tokens,
    }
