"""Put the studio's results into the tools' records."""

from collections.abc import Sequence
from dataclasses import replace

from studio.checks.causes import by_cause
from studio.checks.findings import Finding
from studio.checks.next_steps import next_steps
from studio.checks.verdicts import CONJUNCT, Counterexample, Mutant, SpecResult
from studio.mcp.answers import (
    LONGEST_DIFF,
    CounterexampleRecord,
    EditAnswer,
    FindingRecord,
    SpecRecord,
    SurvivorRecord,
    cut,
)
from studio.task.edit import Change, Edit
from studio.task.model import CURATION

_MOST_SUBJECTS = 20


def shown_path(path: str, folder_name: str) -> str:
    """A path as the agent's own tools can open it from the task's folder."""
    return f"../{folder_name}.curation/{path.removeprefix(CURATION)}" if path.startswith(CURATION) else path


def finding_records(findings: Sequence[Finding], folder_name: str = "") -> list[FindingRecord]:
    """One for each cause, in the order in which to mend them. Remarks and what is waived come last."""
    pressing = [finding for step in next_steps(findings) for finding in step.findings]
    order = {finding: place for place, finding in enumerate(pressing)}
    groups = by_cause(pressing) + by_cause([finding for finding in findings if finding not in order])
    groups.sort(key=lambda group: order.get(group[0], len(order)))
    return [
        FindingRecord(
            code=first.code,
            severity=first.severity,
            subject=first.subject,
            message=cut(first.message),
            file=shown_path(first.file or "", folder_name),
            line=first.line or 0,
            evidence=cut(first.evidence) if first in order and first.evidence != first.message else "",
            also=[other.subject for other in others[:_MOST_SUBJECTS]],
            waived=first.waiver is not None,
        )
        for first, *others in groups
    ]


def spec_record(result: SpecResult) -> SpecRecord:
    return SpecRecord(
        name=result.name,
        verdict=result.verdict,
        certified=result.certified,
        samples=result.samples,
        reason=cut(result.reason),
    )


def counterexample_record(example: Counterexample | None) -> CounterexampleRecord | None:
    if example is None:
        return None
    values = {name: cut(value) for name, value in example.assignment if name != CONJUNCT}
    return CounterexampleRecord(input=values, facts=cut(Counterexample((), example.facts).describe()))


def survivor_record(api: str, mutant: Mutant) -> SurvivorRecord:
    return SurvivorRecord(
        api=api, label=mutant.label, code=cut(mutant.excerpt), difference=cut(mutant.difference), cause=mutant.cause
    )


def shown_edit(edit: Edit, folder_name: str) -> Edit:
    """Without the studio's own records, which are long and say nothing new."""
    changes = (change for change in edit.changes if not change.path.startswith(CURATION) or _is_lean(change))
    return Edit(edit.label, tuple(replace(change, path=shown_path(change.path, folder_name)) for change in changes))


def _is_lean(change: Change) -> bool:
    return change.path.endswith(".lean")


def edit_answer(edit: Edit, folder_name: str, *, dry_run: bool, then: str = "Run `check`.") -> EditAnswer:
    shown = shown_edit(edit, folder_name)
    if not edit.changes:
        return EditAnswer(title=edit.label, next="There was nothing to change.")
    if dry_run:
        advice = "Nothing was written. Call this again without `dry_run` to make the change."
        return EditAnswer(title=edit.label, files=shown.paths, diff=cut(shown.diff(), LONGEST_DIFF), next=advice)
    return EditAnswer(title=edit.label, written=True, files=shown.paths, next=then)
