"""Test a spec against the reference on generated inputs."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from msgspec import structs

from studio.checks.elaborated import ElaboratedTask
from studio.checks.exploration import Explored, states_of
from studio.checks.findings import counted, listed
from studio.checks.resolved_spec import ResolvedSpec
from studio.checks.testing_hints import ask_with_hints
from studio.checks.verdicts import Counterexample, SpecResult, Verdict, show_assignment
from studio.errors import InputError
from studio.lean.evidence import Assignment
from studio.lean.process import Interrupted
from studio.lean.protocol import Refused, Sample, SampleReply, SamplingOptions
from studio.task.curation import pinned_inputs
from studio.task.model import Task

ENOUGH_SAMPLES = 20
STAGES = 7
# A step is a call of a function, and takes about a quarter of a microsecond.
STAGE_STEPS, _SAMPLE_STEPS, _MOST_SAMPLE_STEPS = 150_000, 600_000, 5_000_000
_LONGEST_INPUT = 200


class Tested(NamedTuple):
    result: SpecResult
    stages: int = STAGES  # of growing inputs, for which the reference was quick enough
    has_idle_clause: bool = False  # no sample met the premises of one of its clauses


def plain_options(seed: int) -> SamplingOptions:
    return SamplingOptions(seed, [], STAGES, STAGE_STEPS, (_MOST_SAMPLE_STEPS, _SAMPLE_STEPS))


def pinned_assignments(task: Task, spec: str) -> list[Assignment]:
    try:
        return [tuple((name, value) for name, value in pairs) for pairs in pinned_inputs(task, spec)]
    except InputError:  # reported as a finding of its own
        return []


async def sample_spec(
    elaborated: ElaboratedTask,
    spec: ResolvedSpec,
    options: SamplingOptions,
    first: Sequence[Assignment] = (),
    explored: Sequence[Explored] = (),
    instead: tuple[str, str] | None = None,
) -> Tested:
    """Test a spec against the reference, trying the inputs in `first` and the pinned ones before any other.

    `explored` has what is known of the inputs of its APIs. `instead` is an API's projection, with other code for it.
    """
    if obstacle := _obstacle(spec):
        return Tested(spec.result(Verdict.UNKNOWN, reason=obstacle))
    may_loop = bool(spec.of_kind("partial"))
    if may_loop:
        options = structs.replace(options, sample_steps=(_MOST_SAMPLE_STEPS, _MOST_SAMPLE_STEPS))
    pinned = [*first, *pinned_assignments(elaborated.task, spec.name)]
    rare = [(api.projection, api.rare) for api in explored if api.rare]
    request = Sample(spec.lean_name, options, pinned, states_of(explored), rare, instead)
    answer = await ask_with_hints(elaborated, request, elaborated.dependency_key([spec]), spec.name, spec.name)
    if isinstance(answer, Refused):
        return Tested(spec.result(Verdict.UNKNOWN, reason=f"it cannot be run: {' '.join(answer.message.split())}"))
    if isinstance(answer, Interrupted):
        return Tested(spec.result(Verdict.UNKNOWN, reason=str(answer), cut_short=True))
    result, limit = verdict_of(spec.result(Verdict.UNKNOWN), answer.reply, may_loop), answer.reply.size_limit
    return Tested(result, limit.stages if limit else STAGES, answer.reply.has_idle_clause)


def _obstacle(spec: ResolvedSpec) -> str | None:
    if spec.unfinished:
        return f"it rests on `sorry`, in {listed([found.display_name for found in spec.unfinished], 3)}"
    # Running an `opaque` constant uses a stand-in value, which says nothing about what can be proved.
    if hidden := [found.display_name for found in spec.of_kind("opaque", "axiom") if not found.is_proof]:
        return f"it cannot be run: it rests on {listed(hidden, 3)}, which has no definition"
    return None


def _at(assignment: Assignment) -> str:
    values = show_assignment(assignment)
    return f" at {values[:_LONGEST_INPUT]}" if values else ""


def verdict_of(blank: SpecResult, reply: SampleReply, may_loop: bool = False) -> SpecResult:
    """Fill in a result from what the worker's search found."""
    result = replace(blank, samples=reply.samples)
    if reply.counterexample is not None:
        example = Counterexample(reply.counterexample, reply.facts)
        return replace(result, verdict=Verdict.REFUTED, samples=reply.samples + 1, counterexample=example)
    if reply.suspect is not None:
        reason = f"it may be false{_at(reply.suspect)}: a bounded search found no witness"
        return replace(result, reason=reason, counterexample=Counterexample(reply.suspect, reply.facts))
    if reply.exhaustive and reply.samples:
        return replace(result, verdict=Verdict.TESTED, reason="these are all the inputs there are")
    # A total function cannot loop, so it is only slow there, and the smaller inputs still count.
    if reply.unfinished is not None and (may_loop or reply.samples < ENOUGH_SAMPLES):
        return replace(result, reason=f"the reference did not finish within the limit on steps{_at(reply.unfinished)}")
    if reply.samples < ENOUGH_SAMPLES:
        tried = counted(reply.tried, "generated input")
        reason = f"only {reply.samples} of {tried} met its premises and could be decided; a generator may help"
        return replace(result, reason=reason)
    if limit := reply.size_limit:
        sizes = f"numbers up to {limit.number:,} and lengths of about {limit.length}"
        result = replace(result, reason=f"tested on {sizes}: larger inputs take too many steps")
    return replace(result, verdict=Verdict.TESTED)
