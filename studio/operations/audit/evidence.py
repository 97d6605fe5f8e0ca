"""What the curator is shown of a finding: its specs, the reference, and an input that breaks one."""

from collections.abc import AsyncIterator, Iterator, Sequence
from dataclasses import replace

from studio.analysis.queries import Queries
from studio.checks import testing
from studio.checks.elaborated import ElaboratedTask
from studio.checks.report import Report
from studio.checks.resolved_spec import ResolvedSpec
from studio.checks.verdicts import SpecResult, Verdict
from studio.grading.counterproofs import CounterProof
from studio.lean.environment import Declaration
from studio.operations.audit.inbox import Evidence, Excerpt
from studio.task.document import split_lines

_BROKEN = (Verdict.REFUTED, Verdict.UNSATISFIABLE)
# The worker gives a value of this name to the first variable that it fits.
_ANY_VARIABLE = "_"


async def gather_evidence(
    queries: Queries, report: Report, names: Sequence[str], proofs: Sequence[CounterProof], earlier: Evidence
) -> Evidence:
    """Collect a finding's evidence. `counterexample` is empty unless the reference breaks one of the specs now."""
    specs = [spec for spec in queries.elaborated.specs if spec.name in names]
    evidence = Evidence(tuple(dict.fromkeys(_excerpts(queries.elaborated, specs))), inputs=earlier.inputs)
    suggested = [
        [[_ANY_VARIABLE, value] for value in values] for proof in proofs for values in proof.suggested_inputs()
    ]
    async for result in _results(queries.elaborated, report, specs, earlier, suggested):
        if result.verdict in _BROKEN and result.counterexample:
            pinned = (result.name, [list(pair) for pair in result.counterexample.assignment])
            title = f"-- {result.name}\n" if len(names) > 1 else ""
            inputs = earlier.inputs if pinned in earlier.inputs else (pinned, *earlier.inputs[:3])
            text = result.counterexample.describe() or "It has no variables, and is false as it stands."
            return replace(evidence, counterexample=title + text, inputs=inputs)
    return evidence


async def _results(
    elaborated: ElaboratedTask,
    report: Report,
    specs: Sequence[ResolvedSpec],
    earlier: Evidence,
    suggested: list[list[list[str]]],
) -> AsyncIterator[SpecResult]:
    """First the check's own results, then those of a search that starts from the inputs that the finding knows."""
    results = {result.name: result for result in report.specs}
    for spec in specs:
        yield results[spec.name]
    for spec in specs:
        inputs = [values for name, values in earlier.inputs if name == spec.name] + suggested
        if inputs and results[spec.name].verdict is not Verdict.PROVED:
            first = [tuple((name, value) for name, value in pairs) for pairs in inputs]
            yield (await testing.sample_spec(elaborated, spec, testing.plain_options(0), first)).result


def _excerpts(elaborated: ElaboratedTask, specs: Sequence[ResolvedSpec]) -> Iterator[Excerpt]:
    def excerpt(role: str, name: str, declaration: Declaration) -> Excerpt:
        lines = split_lines(elaborated.task.text(declaration.file))[declaration.first_line - 1 : declaration.last_line]
        text = "".join(line for line in lines if not line.lstrip().startswith(("-- !benchmark", "-- !curation")))
        return Excerpt(role, name, declaration.file, declaration.line, text.rstrip())

    yield from (excerpt("spec", spec.name, spec.declaration) for spec in specs)
    for bound in elaborated.apis:
        if bound.declaration and any(bound.field in spec.fields for spec in specs):
            yield excerpt("reference", bound.api.name, bound.declaration)
