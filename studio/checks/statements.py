"""Faults in what a spec says, though it holds: repeats, dead clauses, default values, and code given away."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

from studio.checks.certificates import Prover
from studio.checks.elaborated import ElaboratedTask
from studio.checks.findings import Code, Finding
from studio.checks.resolved_spec import ResolvedSpec
from studio.checks.verdicts import show_assignment
from studio.lean.protocol import DefaultUse, FindDeadClause, FindDefaults, SamplingOptions, SpecReading
from studio.task.document import digest

_LONGEST_TERM = 120


def check_readings(elaborated: ElaboratedTask, readings: Mapping[str, SpecReading]) -> Iterator[Finding]:
    """What the statements show without being run."""
    specs = {spec.lean_name: spec for spec in elaborated.specs}
    apis = {bound.field.projection: bound.api.name for bound in elaborated.apis if bound.field}
    for spec in elaborated.specs:
        reading = readings.get(spec.lean_name, SpecReading())
        if (earlier := specs.get(reading.same_as or "")) and earlier is not spec:
            finding = spec.finding(
                Code.SPEC_DUPLICATE, f"it says what `{earlier.name}` says, so one proof scores twice"
            )
            yield replace(finding, rests_on=digest(spec.meaning.digest, earlier.name), weak_basis="")
        given = [equation for equation in reading.equations if not equation.is_slight and equation.projection in apis]
        if given:
            message = f"it equates `{apis[given[0].projection]}` with code that a solver can paste"
            yield spec.finding(Code.SPEC_GIVES_CODE, message, given[0].code)


async def check_clauses(prover: Prover, spec: ResolvedSpec, options: SamplingOptions) -> Finding | None:
    """For a spec with a clause whose premises no sample met."""
    elaborated = prover.elaborated
    key = elaborated.keys.of_all_code([spec.lean_name])
    dead = await elaborated.reply(FindDeadClause(spec.lean_name, options), key, spec.name)
    if dead is None or not prover.allowed_axioms.issuperset(dead.certificate.axioms):
        return None
    message = f"one of its clauses never applies: nothing meets `{_shortened(dead.premises)}` there"
    return spec.finding(Code.SPEC_PARTLY_VACUOUS, message, dead.certificate.script)


async def check_defaults(elaborated: ElaboratedTask, spec: ResolvedSpec, options: SamplingOptions) -> Finding | None:
    """A read past the end is reported in preference to a division by zero, which is only a remark."""
    request = FindDefaults(spec.lean_name, options)
    use = await elaborated.reply(request, elaborated.dependency_key([spec]), spec.name)
    if use is None:
        return None
    return replace(spec.finding(Code.SPEC_DEFAULT_VALUE, _default_message(use)), is_remark=use.is_division)


def _default_message(use: DefaultUse) -> str:
    values = show_assignment(use.input)
    fault = "divides by zero" if use.is_division else "reads past the end"
    at = f" at {_shortened(values)}" if values else ""
    return f"`{_shortened(use.term)}` {fault}{at}, so the spec speaks of a default value there"


def _shortened(text: str) -> str:
    return text if len(text) <= _LONGEST_TERM else text[: _LONGEST_TERM - 1] + "…"
