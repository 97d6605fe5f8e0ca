"""Let a finding through to a release, for a stated reason."""

from collections.abc import Sequence

from studio.checks.findings import Code, Finding, Severity
from studio.checks.report import covers
from studio.errors import InputError
from studio.operations.operation import Needs, Operation, instant
from studio.task.curation import Waiver, add_waivers, drop_waivers, remove_waivers, waivers
from studio.task.edit import Edit
from studio.task.model import Task

# Without a manifest there is nothing to export, and without the record nowhere to keep a waiver.
# An audit finding is triaged instead.
_UNWAIVABLE = (Code.MANIFEST_INVALID, Code.CURATION_INVALID, Code.AUDIT_OPEN, Code.POLICY_UNMET)


def is_waivable(finding: Finding) -> bool:
    can_block = finding.severity is not Severity.INFO or finding.code is Code.CHECK_CLOCK
    return can_block and finding.code not in _UNWAIVABLE


def still_to_waive(findings: Sequence[Finding]) -> list[Finding]:
    return [finding for finding in findings if is_waivable(finding) and not finding.waiver]


def _require_waivable(_: Task, findings: Sequence[Finding]) -> None:
    for finding in findings:
        if not is_waivable(finding):
            raise InputError(f"{finding.code} cannot be waived")


def waive(task: Task, findings: Sequence[Finding], reason: str) -> Edit:
    _require_waivable(task, findings)
    added = [Waiver(finding.code, finding.subject, reason.strip(), finding.basis) for finding in findings]
    return add_waivers(task, added)


def _covering(task: Task, findings: Sequence[Finding]) -> list[Waiver]:
    if found := [waiver for waiver in waivers(task) if any(covers(waiver, finding) for finding in findings)]:
        return found
    raise InputError("none of these findings is waived")


def withdraw(task: Task, findings: Sequence[Finding]) -> Edit:
    """Withdraw the waivers that cover these findings, and no other."""
    return drop_waivers(task, _covering(task, findings))


WAIVE = Operation("waive", "Waive", instant(waive), needs=Needs.REPORT, require=_require_waivable)
WITHDRAW = Operation("withdraw", "Withdraw Waiver", instant(withdraw), needs=Needs.FILES, require=_covering)
UNWAIVE = Operation("unwaive", "Withdraw Waivers by Code", instant(remove_waivers), needs=Needs.FILES)
# A comparison has findings of its own, so this needs no check.
ACCEPT_MISMATCH = Operation("accept_mismatch", "Accept the Mismatch", instant(waive), require=_require_waivable)
