"""Let a finding through to a release, for a stated reason."""

from collections.abc import Sequence

from studio.checks.findings import Code, Finding, Severity
from studio.errors import InputError
from studio.task.curation import Waiver, add_waivers
from studio.task.edit import Edit
from studio.task.model import Task

# Without a manifest there is nothing to export, and without the record nowhere to keep a waiver.
# An audit finding is triaged instead.
_UNWAIVABLE = (Code.MANIFEST_INVALID, Code.CURATION_INVALID, Code.AUDIT_OPEN, Code.POLICY_UNMET)


def is_waivable(finding: Finding) -> bool:
    return (
        finding.severity is not Severity.INFO or finding.code is Code.CHECK_CLOCK
    ) and finding.code not in _UNWAIVABLE


def waive(task: Task, findings: Sequence[Finding], reason: str) -> Edit:
    for finding in findings:
        if not is_waivable(finding):
            raise InputError(f"{finding.code} cannot be waived")
    return add_waivers(
        task, [Waiver(finding.code, finding.subject, reason.strip(), finding.basis) for finding in findings]
    )
