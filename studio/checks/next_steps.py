"""What stands between a task and its export, in the order in which to mend it: causes before their effects."""

from collections.abc import Sequence
from dataclasses import dataclass

from studio.checks.findings import Code, Finding, Severity

_ORDER: dict[str, tuple[Code, ...]] = {
    "Make the task's files agree": (
        Code.MANIFEST_INVALID,
        Code.CURATION_INVALID,
        Code.MARKER_INVALID,
        Code.MANIFEST_MISMATCH,
    ),
    "Make it build": (Code.LEAN_UNAVAILABLE, Code.BUILD_FAILED),
    "Write what is missing": (Code.SOURCE_PENDING, Code.AXIOM_UNTRUSTED, Code.AXIOM_INCONSISTENT),
    "Make the reference do what its source does": (Code.GUARD_FAILED, Code.SOURCE_MISMATCH),
    "Mend the specs that are false": (Code.SPEC_UNSATISFIABLE, Code.SPEC_CONFLICT, Code.SPEC_REFUTED, Code.AUDIT_OPEN),
    "Mend the specs that say nothing of a solution": (Code.SPEC_VACUOUS, Code.SPEC_BYPASS),
    "Make the solver's copy work": (Code.RENDER_BROKEN,),
    "Settle what is unchecked": (Code.SPEC_UNKNOWN, Code.CHECK_INTERRUPTED, Code.CHECK_CLOCK),
    "Answer the open threads": (Code.THREAD_OPEN,),
    "Meet the release policy": (Code.POLICY_UNMET,),
    "Mend the specs that say something else than was meant": (Code.SPEC_PARTLY_VACUOUS, Code.SPEC_DEFAULT_VALUE),
    "Strengthen the specs": (Code.API_UNCONSTRAINED, Code.API_WEAK, Code.SPEC_TRIVIAL),
    "Remove the specs that repeat others": (Code.SPEC_DUPLICATE,),
    "Keep the reference from solvers": (Code.LEAK_REFERENCE,),
    "Review": (Code.SOURCE_CHANGED, Code.MODEL_DRAFTED, Code.SOURCE_UNCOMPARED),
}
_REST = "Look at the other warnings"


@dataclass(frozen=True)
class NextStep:
    title: str
    findings: tuple[Finding, ...]

    @property
    def blocks_export(self) -> bool:
        return any(finding.blocks_export for finding in self.findings)


def next_steps(findings: Sequence[Finding]) -> list[NextStep]:
    """Those that block the export come first. Waived findings and remarks are left out."""
    left = [it for it in findings if it.blocks_export or (it.waiver is None and it.severity is Severity.WARNING)]
    steps = []
    for title, codes in _ORDER.items():
        steps.append(NextStep(title, tuple(finding for code in codes for finding in left if finding.code is code)))
        left = [finding for finding in left if finding.code not in codes]
    return sorted(
        (it for it in (*steps, NextStep(_REST, tuple(left))) if it.findings), key=lambda it: not it.blocks_export
    )
