"""Find what a curator names in a report, or say that it is not there."""

from studio.checks.causes import cause_of
from studio.checks.findings import Code, Finding
from studio.checks.items import Item
from studio.checks.report import Report
from studio.checks.verdicts import SpecResult
from studio.errors import InputError


def find_spec(report: Report, name: str) -> SpecResult:
    if result := report.spec(name):
        return result
    raise InputError(f"{report.task_id} has no spec `{name}`")


def find_item(report: Report, name: str, kind: str | None = None) -> Item:
    for item in report.items:
        if name in (item.name, item.lean_name) and kind in (None, item.kind):
            return item
    raise InputError(f"{report.task_id} has no {'API' if kind else 'API or spec'} `{name}` that builds")


def find_findings(report: Report, code: Code, subject: str | None, *, same_cause: bool = False) -> list[Finding]:
    if found := [finding for finding in report.findings if finding.code is code and subject in (None, finding.subject)]:
        causes = set(map(cause_of, found)) if same_cause else set()
        return [it for it in report.findings if it in found or (it.code is code and cause_of(it) in causes)]
    raise InputError(f"{report.task_id} has no finding {code}" + (f" about `{subject}`" if subject else ""))
