"""Find what a curator names in a report, or say that it is not there."""

import difflib
from collections.abc import Sequence

from studio.checks.causes import cause_of
from studio.checks.findings import Code, Finding, listed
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
    require_items(report)
    known = [item.name for item in report.items if kind in (None, item.kind)]
    raise unknown_name(report.task_id, "API" if kind else "API or spec", name, known)


def require_items(report: Report) -> None:
    """Raise what kept the check from reading all the APIs and specs, if anything did."""
    for finding in report.findings:
        if finding.code in (Code.MANIFEST_INVALID, Code.BUILD_FAILED, Code.LEAN_UNAVAILABLE):
            raise InputError(f"mend this first: {finding.message}", finding.file, finding.line)


def unknown_name(owner: str, noun: str, name: str, known: Sequence[str]) -> InputError:
    nearest = difflib.get_close_matches(name[:100], known, len(known) or 1, cutoff=0)
    return InputError(f"{owner} has no {noun} `{name}`" + f"; it has {listed(nearest)}" * bool(known))


def find_findings(report: Report, code: Code, subject: str | None, *, same_cause: bool = False) -> list[Finding]:
    if found := [finding for finding in report.findings if finding.code is code and subject in (None, finding.subject)]:
        causes = set(map(cause_of, found)) if same_cause else set()
        return [it for it in report.findings if it in found or (it.code is code and cause_of(it) in causes)]
    raise InputError(f"{report.task_id} has no finding {code}" + (f" about `{subject}`" if subject else ""))
