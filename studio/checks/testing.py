"""Run a spec against the reference on generated inputs."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from studio.checks.findings import counted, listed
from studio.checks.lab import Answer, Lab
from studio.checks.report import assignment_from_json, facts_from_json
from studio.checks.resolved_spec import ResolvedSpec
from studio.checks.testing_hints import ask_with_aids
from studio.checks.verdicts import Counterexample, SpecResult, Verdict, show_assignment
from studio.errors import InputError
from studio.task.curation import pinned_inputs
from studio.task.document import digest
from studio.task.model import Task

ENOUGH_SAMPLES = 20
STAGES = 7
_EFFORT = 400  # thousands of heartbeats for each stage
_SECONDS = 60
_LONGEST_INPUT = 200


def plain_options(seed: int) -> dict[str, Any]:
    return {"seed": seed, "examples": [], "stages": STAGES, "effort": _EFFORT}


def sampling_options(lab: Lab, seed: int) -> dict[str, Any]:
    """What every sampling request is given, the arguments of the task's guards included."""
    test = lab.build.units.get(lab.task.manifest.test)
    examples = None
    if test:
        rests_on = digest(
            *(unit.key for unit in lab.build.closure(test.imports) if unit.file not in lab.task.manifest.spec_files)
        )
        examples = lab.ask("examples", rests_on, seconds=_SECONDS, text=lab.task.text(test.file)).result
    return plain_options(seed) | {"examples": examples or []}


def sampling_request(task: Task, lean_name: str, spec: str, options: dict[str, Any]) -> dict[str, Any]:
    try:
        pinned = pinned_inputs(task, spec)
    except InputError:  # reported as a finding of its own
        pinned = []
    return {"spec": lean_name, "options": options, "pinned": pinned}


def run_trial(
    lab: Lab, subject: ResolvedSpec, options: dict[str, Any], first: Sequence[list[list[str]]] = ()
) -> SpecResult:
    """The inputs in `first` are tried as pinned ones are."""
    if obstacle := _obstacle(subject):
        return subject.result(Verdict.UNKNOWN, reason=obstacle)

    def ask(stages: int) -> Answer:
        request = sampling_request(lab.task, subject.declaration.name, subject.spec.name, options | {"stages": stages})
        request["pinned"] = [*first, *request["pinned"]]
        return ask_with_aids(lab, "test", [subject.spec.name], subject.rests_on, seconds=_SECONDS, **request)

    answer = ask(STAGES)
    if answer.refusal:
        return subject.result(Verdict.UNKNOWN, reason=f"it cannot be run: {' '.join(answer.refusal.split())}")
    if answer.result:
        return verdict_of(subject.result(Verdict.UNKNOWN), answer.result)
    progress = answer.last_event or {"samples": 0, "stage": 0, "counterexample": None}
    if progress["counterexample"] is not None:
        return verdict_of(subject.result(Verdict.UNKNOWN), progress)
    trouble = "the time budget ran out" if answer.over_budget else f"the reference {answer.loss}{_on_input(answer)}"
    # A total function cannot loop, so it is only slow there, and the smaller inputs still count.
    if not subject.of_kind("partial"):
        if progress["samples"] < ENOUGH_SAMPLES and progress["stage"] > 0:
            progress = ask(progress["stage"]).result or progress
        if progress["samples"] >= ENOUGH_SAMPLES or progress["counterexample"] is not None:
            result = verdict_of(subject.result(Verdict.UNKNOWN), progress)
            return replace(result, reason=result.reason or f"smaller inputs only: {trouble}", cut_short=True)
    return subject.result(Verdict.UNKNOWN, samples=progress["samples"], reason=trouble, cut_short=True)


def _obstacle(subject: ResolvedSpec) -> str | None:
    if subject.unfinished:
        return f"it rests on `sorry`, in {listed([each.display_name for each in subject.unfinished], 3)}"
    # Running an `opaque` constant uses a stand-in value, which says nothing about what can be proved.
    if hidden := [each.display_name for each in subject.of_kind("opaque", "axiom") if not each.is_proof]:
        return f"it cannot be run: it rests on {listed(hidden, 3)}, which has no definition"
    return None


def _on_input(answer: Answer) -> str:
    values = show_assignment(assignment_from_json(answer.stuck_on or []))
    return f" at {values[:_LONGEST_INPUT]}" if values else ""


def verdict_of(blank: SpecResult, findings: dict[str, Any]) -> SpecResult:
    """Fill in a result from what the worker's search found."""
    samples = findings["samples"]
    result = replace(blank, samples=samples, cut_short=findings["cutShort"])
    facts = facts_from_json(findings.get("facts", []))
    if findings["counterexample"] is not None:
        example = Counterexample(assignment_from_json(findings["counterexample"]), facts)
        return replace(result, verdict=Verdict.REFUTED, samples=samples + 1, counterexample=example, cut_short=False)
    if findings["suspect"] is not None:
        example = Counterexample(assignment_from_json(findings["suspect"]), facts)
        values = show_assignment(example.assignment)
        reason = (
            f"it may be false{' at ' if values else ''}{values[:_LONGEST_INPUT]}: a bounded search found no witness"
        )
        return replace(result, reason=reason, counterexample=example)
    if findings["exhaustive"] and samples:
        return replace(result, verdict=Verdict.TESTED, reason="these are all the inputs there are")
    if samples >= ENOUGH_SAMPLES:
        slow = "smaller inputs only: it is slow to run" if result.cut_short else ""
        return replace(result, verdict=Verdict.TESTED, reason=slow)
    tried = counted(findings["tried"], "generated input")
    return replace(
        result, reason=f"only {samples} of {tried} met its premises and could be decided; a generator may help"
    )
