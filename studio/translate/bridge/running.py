"""Run sequences of calls on both sides."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any

from studio.lean.protocol import SequenceRun, SequenceStep, StateSource
from studio.translate.bridge.model import Model
from studio.translate.bridge.plans import Call, Plan, changed, picks_in
from studio.translate.python.comparing import LINES_PER_CALL
from studio.translate.python.inside.forms import node
from studio.translate.python.interpreter import Interpreter

RunLean = Callable[[list[list[SequenceStep]]], Sequence[SequenceRun]]


@dataclass(frozen=True)
class Run:
    """The calls of a plan that the source made. Each state in them names the very call that gave it."""

    plan: Plan
    source: Sequence[dict[str, Any]]  # each a `value`, what was `raised`, or a `misfit` of the Lean type
    lean: Sequence[Any]  # they may end early
    skipped: Sequence[tuple[int, str]]  # APIs, each with the bridge's own fault if there was one
    refused: Sequence[int] = ()  # APIs, for each call that their `requires_` kept from being made


class Runner:
    def __init__(self, model: Model, interpreter: Interpreter, run_lean: RunLean) -> None:
        self._model, self._interpreter, self._run_lean = model, interpreter, run_lean

    def run(self, plans: Sequence[Plan]) -> list[Run]:
        model = self._model
        apis = [{"name": it.name, "parameters": it.shapes.parameters, "result": it.shapes.result} for it in model.apis]
        written = [[asdict(call) for call in plan] for plan in plans]
        outcomes = self._interpreter.ask("sequences", table=model.table, apis=apis, plans=written, lines=LINES_PER_CALL)
        made = list(map(self._as_made, plans, outcomes))
        replies = self._run_lean([list(map(self._step, run.plan)) for run in made])
        runs = []
        for run, reply in zip(made, replies, strict=True):
            slow = [(call.api, "") for call in run.plan[len(reply.results) :][: reply.is_too_slow]]
            runs.append(replace(run, lean=reply.results, skipped=[*run.skipped, *slow]))
        return runs

    def _as_made(self, plan: Plan, outcomes: Sequence[dict[str, Any] | None]) -> Run:
        made = {at: outcome for at, outcome in enumerate(outcomes) if outcome and "sources" in outcome}
        numbers = {old: new for new, old in enumerate(made)}

        def resolved(at: int) -> Call:
            picks = ({"step": numbers[step], "position": position} for step, position in made[at]["sources"])
            return changed(self._model, plan[at], lambda _, shape: next(picks) if shape in self._model.states else None)

        skipped = [(plan[at].api, it["skipped"]) for at, it in enumerate(outcomes) if it and "skipped" in it]
        refused = [plan[at].api for at, it in enumerate(outcomes) if it and "refused" in it]
        return Run(tuple(map(resolved, made)), list(made.values()), (), skipped, refused)

    def _step(self, call: Call) -> SequenceStep:
        sources = [StateSource(pick["step"], pick["position"], shape) for pick, shape in picks_in(self._model, call)]
        numbers = iter(range(len(sources)))
        given = changed(self._model, call, lambda _, it: node(0, next(numbers)) if it in self._model.states else None)
        return SequenceStep(call.api, list(given.arguments), sources)

    def verdicts(self, run: Run) -> dict[int, str]:
        """By step: the kind of mismatch, or "". What rests on a mismatch is left out."""
        found: dict[int, str] = {}
        for at, (call, source, lean) in enumerate(zip(run.plan, run.source, run.lean, strict=False)):
            if all(found.get(pick["step"]) == "" for pick, _ in picks_in(self._model, call)):
                found[at] = self._verdict(source, lean, self._model.apis[call.api].shapes.result)
        return found

    def _verdict(self, source: dict[str, Any], lean: Any, shape: int) -> str:
        model = self._model
        if "raised" in source:
            is_answered = model.kind(shape) in ("optional", "except") and lean["constructor"] == 0
            # Each `raise` is a cause of its own, which the smallest input of another must not hide.
            return "" if is_answered else f"raised at {source['place']}"
        if "misfit" in source:
            return "misfit"
        return "" if model.canonical(source["value"], shape) == model.canonical(lean, shape) else "value"
