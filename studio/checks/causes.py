"""Findings that have one cause, and so can be mended or waived at once."""

from collections.abc import Iterable

from studio.checks.findings import Code, Finding

# For these, the names in the message are the cause. For the others they are only the case at hand.
_NAMED_CAUSES = (Code.SPEC_OPAQUE, Code.LEAN_UNAVAILABLE)
_CASE_MARKS = (" at ", ": ", "; ", ", by way of ", ", as ")


def cause_of(finding: Finding) -> str:
    """Its message, without what is particular to its subject."""
    if finding.code in _NAMED_CAUSES:
        return finding.message
    if finding.code is Code.API_WEAK:
        is_uncovered = finding.message.startswith("nothing constrains")
        return "no spec speaks of some inputs" if is_uncovered else "the specs accept a wrong result"
    words = "…".join(finding.message.replace("`impl`", "impl").split("`")[::2])
    for mark in _CASE_MARKS:
        words = words.partition(mark)[0]
    return " ".join("N" if word.replace(",", "").isdecimal() else word for word in words.split())


def by_cause(findings: Iterable[Finding]) -> list[list[Finding]]:
    groups: dict[tuple[Code, str, bool], list[Finding]] = {}
    for finding in findings:
        groups.setdefault((finding.code, cause_of(finding), finding.waiver is None), []).append(finding)
    return list(groups.values())
