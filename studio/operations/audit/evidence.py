"""What the curator is shown of a finding: its specs, the reference, and an input that breaks one."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from studio.checks import testing
from studio.checks.lab import Lab
from studio.checks.report import Report
from studio.checks.resolved_spec import ResolvedSpec, find_subject
from studio.checks.verdicts import SpecResult, Verdict
from studio.grading.counterproofs import CounterProof
from studio.lean.bindings import bind_apis
from studio.lean.environment import Declaration, Environment
from studio.operations.audit.inbox import Evidence, Excerpt
from studio.task.document import split_lines

_BROKEN = (Verdict.REFUTED, Verdict.UNSATISFIABLE)
# The worker gives a value of this name to the first variable that it fits.
_ANY_VARIABLE = "_"


def gather_evidence(
    lab: Lab, report: Report, specs: Sequence[str], proofs: Sequence[CounterProof], earlier: Evidence
) -> Evidence:
    """`counterexample` is empty unless the reference breaks one of the specs now."""
    environment = lab.with_worker(lambda worker: lab.lean.describe(lab.build, worker))
    wanted = [(module, spec) for module, spec in lab.task.manifest.specs if spec.name in specs]
    found = (find_subject(lab.build, environment, module, spec) for module, spec in wanted)
    subjects = [each for each in found if isinstance(each, ResolvedSpec)]
    evidence = Evidence(tuple(dict.fromkeys(_excerpts(lab, environment, subjects))), inputs=earlier.inputs)
    suggested = [[[_ANY_VARIABLE, value] for value in values] for each in proofs for values in each.suggested_inputs()]
    for result in _results(lab, report, subjects, earlier, suggested):
        if result.verdict in _BROKEN and result.counterexample:
            pinned = (result.name, [list(pair) for pair in result.counterexample.assignment])
            title = f"-- {result.name}\n" if len(specs) > 1 else ""
            inputs = earlier.inputs if pinned in earlier.inputs else (pinned, *earlier.inputs[:3])
            text = result.counterexample.describe() or "It has no variables, and is false as it stands."
            return replace(evidence, counterexample=title + text, inputs=inputs)
    return evidence


def _results(
    lab: Lab, report: Report, subjects: Sequence[ResolvedSpec], earlier: Evidence, suggested: list[list[list[str]]]
) -> Iterator[SpecResult]:
    """First the check's own, then those of a search that starts from the inputs that the finding knows."""
    results = {result.name: result for result in report.specs}
    yield from (results[subject.spec.name] for subject in subjects)
    for subject in subjects:
        inputs = [values for name, values in earlier.inputs if name == subject.spec.name] + suggested
        if inputs and results[subject.spec.name].verdict is not Verdict.PROVED:
            yield testing.run_trial(lab, subject, testing.plain_options(0), inputs)


def _excerpts(lab: Lab, environment: Environment, subjects: Sequence[ResolvedSpec]) -> Iterator[Excerpt]:
    def excerpt(role: str, name: str, declaration: Declaration) -> Excerpt:
        lines = split_lines(lab.task.text(declaration.file))[declaration.first_line - 1 : declaration.last_line]
        text = "".join(line for line in lines if not line.lstrip().startswith(("-- !benchmark", "-- !curation")))
        return Excerpt(role, name, declaration.file, declaration.line, text.rstrip())

    yield from (excerpt("spec", subject.spec.name, subject.declaration) for subject in subjects)
    for bound in bind_apis(lab.task, environment):
        if bound.declaration and any(bound.field in subject.fields for subject in subjects):
            yield excerpt("reference", bound.api.name, bound.declaration)
