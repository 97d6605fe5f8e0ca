"""From what the judge found to the status of each theorem and spec."""

from collections.abc import Mapping, Sequence

from studio.grading.judge import ModuleCheck
from studio.grading.report import AxiomCheck, AxiomStatus, JointGrade, JointStatus, ProofAttempt, Status
from studio.grading.schedule import SlotId
from studio.grading.slot_body import is_filled, words
from studio.lean.environment import SORRY
from studio.task.manifest import Manifest

Ruled = tuple[Status, str]
_FAILURES = {
    AxiomStatus.USES_SORRY: Status.SORRY_LEAKED,
    AxiomStatus.USES_USER_AXIOM: Status.AXIOM_LEAKED,
    AxiomStatus.BUILD_ERROR: Status.BUILD_ERROR,
    AxiomStatus.MISSING: Status.BUILD_ERROR,
}


def voiding(manifest: Manifest, bodies: Mapping[SlotId, str]) -> Ruled | None:
    """Find a forbidden word in a submission, which gives every spec the same status."""
    for word, status in (("unsafe", Status.UNSAFE_KEYWORD), ("implemented_by", Status.IMPL_ORACLE)):
        for slot, body in bodies.items():
            if word in body and word in words(body) and (word == "unsafe" or slot.file in manifest.impl_files):
                return status, f"`{word}` is used in {slot.file}, in the slot `{slot.label}`"
    return None


def axiom_check(theorem: str, checked: ModuleCheck) -> AxiomCheck:
    if checked.failure:
        return AxiomCheck(theorem, AxiomStatus.BUILD_ERROR, notes=checked.failure)
    found = checked.theorems.get(theorem)
    if found is None:
        return AxiomCheck(theorem, AxiomStatus.MISSING, notes="the task has no such spec to compare it with")
    if SORRY in found.axioms:
        return AxiomCheck(theorem, AxiomStatus.USES_SORRY, found.axioms)
    if found.untrusted:
        notes = f"it rests on {', '.join(f'`{name}`' for name in found.untrusted)}, which the task does not trust"
        return AxiomCheck(theorem, AxiomStatus.USES_USER_AXIOM, found.axioms, notes)
    status = AxiomStatus.MISSING if found.mismatch else AxiomStatus.CLEAN
    return AxiomCheck(theorem, status, found.axioms, found.mismatch or "")


def attempt(kind: str, body: str, check: AxiomCheck) -> ProofAttempt:
    # `admit` is no keyword, so a sound proof may use it as a name.
    suspect = ("axiom",) if check.status is AxiomStatus.CLEAN else ("axiom", "admit")
    used = words(body)
    return ProofAttempt(kind, is_filled(body), check, tuple(word for word in suspect if word in used))


def spec_status(spec: str, attempts: Sequence[ProofAttempt], joint: JointGrade | None, oracles: Sequence[str]) -> Ruled:
    filled = [tried for tried in attempts if tried.filled]
    if not filled:
        return Status.UNFILLED, ""
    if len(filled) > 1:
        return Status.OVERFILLED, f"{' and '.join(tried.check.theorem for tried in filled)} are filled; one is allowed"
    kind, check, tainted = filled[0].kind, filled[0].check, filled[0].tainted_tokens
    if tainted:
        return Status.TAINTED, f"{check.theorem}: its proof has the word `{tainted[0]}`"
    if check.status in _FAILURES:
        return _FAILURES[check.status], f"{check.theorem}: {check.notes or 'it rests on `sorry`'}"
    if kind == "prove" and oracles:
        return Status.IMPL_ORACLE, oracles[0]
    if kind != "sat":
        return Status.PASSED, ""
    if joint is None or spec not in joint.specs:
        return Status.UNPAIRED_SAT, "a `sat` proof counts only for a member of a joint claim"
    if joint.status is not JointStatus.OK:
        return Status.UNPAIRED_SAT, f"the joint claim does not hold: {joint.notes or joint.status}"
    return Status.PASSED, "member of the joint claim"
