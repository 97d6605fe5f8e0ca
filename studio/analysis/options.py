"""How a task is to be checked."""

from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

from studio.checks.verdicts import SpecResult


class Effort(StrEnum):
    STANDARD = "standard"
    DEEP = "deep"  # searches longer for proofs of the specs that pass their tests


@dataclass(frozen=True)
class CheckOptions:
    quick: bool = False
    budget_seconds: float | None = None
    seed: int = 0
    use_cache: bool = True
    preview: SpecResult | None = None  # a first verdict on a spec, given in updates until its real one
    python: str | None = None  # the interpreter for a Python source
    source: Path | None = None  # where the source is, if not where the task says
    effort: Effort = Effort.STANDARD
