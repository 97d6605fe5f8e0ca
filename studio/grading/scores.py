"""What solvers scored. The share of specs passed and the number of full solves are never merged."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass
from typing import Any

from studio.grading.report import Status
from studio.grading.runs import Run
from studio.task.manifest import Mode


@dataclass(frozen=True)
class Group:
    mode: Mode
    solver: str
    specs_passed: int
    specs_total: int
    full_solves: int
    tasks: int  # a task that was run twice counts twice, here and in the other figures
    distinct_tasks: int

    @property
    def pass_rate(self) -> float:
        return self.specs_passed / max(self.specs_total, 1)

    @property
    def solve_rate(self) -> float:
        return self.full_solves / max(self.tasks, 1)

    @property
    def specs_text(self) -> str:
        return f"{self.specs_passed:,} of {self.specs_total:,} ({_percent(self.specs_passed, self.specs_total)})"

    @property
    def solves_text(self) -> str:
        return f"{self.full_solves:,} of {self.tasks:,} ({_percent(self.full_solves, self.tasks)})"


@dataclass(frozen=True)
class Column:
    """One solver's first, second, … run of each task, in one mode."""

    mode: Mode
    solver: str
    attempt: int


@dataclass(frozen=True)
class Suspect:
    """A spec that no run passed."""

    task: str
    spec: str
    runs: int
    attempted: int  # the runs that did not leave it unfilled


@dataclass(frozen=True)
class Scores:
    groups: list[Group]
    columns: list[Column]
    grid: dict[str, dict[Column, Run]]  # by task
    suspects: list[Suspect]


def score(runs: Iterable[Run]) -> Scores:
    ordered = sorted(runs, key=lambda run: (run.task_id, run.name, str(run.path)))
    grouped: dict[tuple[Mode, str], list[Run]] = {}
    grid: dict[str, dict[Column, Run]] = {}
    attempts: Counter[tuple[str, Mode, str]] = Counter()
    for run in ordered:
        grouped.setdefault((run.mode, run.solver), []).append(run)
        attempts[run.task_id, run.mode, run.solver] += 1
        grid.setdefault(run.task_id, {})[Column(run.mode, run.solver, attempts[run.task_id, run.mode, run.solver])] = (
            run
        )
    groups = [_group(*key, grouped[key]) for key in sorted(grouped, key=lambda key: (key[0] is Mode.CODEPROOF, key[1]))]
    columns = {column for row in grid.values() for column in row}
    in_order = sorted(columns, key=lambda row: (row.attempt, row.mode is Mode.CODEPROOF, row.solver))
    return Scores(groups, in_order, grid, _suspects(ordered))


def scores_to_json(scores: Scores) -> dict[str, Any]:
    return {
        "groups": [asdict(group) for group in scores.groups],
        "runs": [
            {
                "task": run.task_id,
                "mode": run.mode,
                "solver": run.solver,
                "name": run.name,
                "report": str(run.path),
                "specs_passed": run.passed,
                "specs_total": len(run.statuses),
                "full_solve": run.is_full_solve,
            }
            for row in scores.grid.values()
            for run in row.values()
        ],
        "suspects": [asdict(suspect) for suspect in scores.suspects],
    }


def _group(mode: Mode, solver: str, runs: Sequence[Run]) -> Group:
    return Group(
        mode=mode,
        solver=solver,
        specs_passed=sum(run.passed for run in runs),
        specs_total=sum(len(run.statuses) for run in runs),
        full_solves=sum(run.is_full_solve for run in runs),
        tasks=len(runs),
        distinct_tasks=len({run.task_id for run in runs}),
    )


def _percent(part: int, whole: int) -> str:
    """Rounded down, so that only all of them is 100%."""
    return f"{100 * part // max(whole, 1)}%"


def _suspects(runs: Sequence[Run]) -> list[Suspect]:
    seen: dict[tuple[str, str], Counter[str]] = {}
    for run in runs:
        for spec, status in run.statuses.items():
            seen.setdefault((run.task_id, spec), Counter())[status] += 1
    suspects = [
        Suspect(*key, counts.total(), counts.total() - counts[Status.UNFILLED])
        for key, counts in seen.items()
        if not counts[Status.PASSED]
    ]
    return sorted(suspects, key=lambda row: (-row.attempted, -row.runs))
