"""The findings that stand in the way of an export."""

from collections.abc import Iterable, Iterator

from studio.checks.findings import Code, Finding
from studio.checks.report import Report
from studio.operations.audit.inbox import NEEDS_ATTENTION, Entry, State

_SAME_FAULT = (Code.SPEC_REFUTED, Code.SPEC_UNSATISFIABLE, Code.SPEC_CONFLICT)


def audit_blockers(entries: Iterable[Entry], report: Report) -> Iterator[Finding]:
    """Turn open audit findings into blockers, except those that the check reports too."""
    for entry in entries:
        covering = _SAME_FAULT if entry.state is State.OPEN else (*_SAME_FAULT, Code.SPEC_UNKNOWN, Code.SPEC_VACUOUS)
        is_reported = any(finding.code in covering and finding.subject in entry.specs for finding in report.findings)
        if entry.state in NEEDS_ATTENTION and not is_reported:
            spec = report.spec(entry.specs[0])
            message = (
                f"audit finding {entry.id} ({entry.kind}) is {entry.state}: {entry.detail or 'it was not rechecked'};"
                " fix it, or triage it as intended or rejected"
            )
            yield Finding(Code.AUDIT_OPEN, entry.specs[0], message, *((spec.file, spec.line) if spec else (None, None)))
