"""A claim that some specs, each satisfiable, cannot be met together."""

import re
from collections.abc import Container, Mapping
from dataclasses import replace

from studio.grading.judge import ModuleCheck
from studio.grading.report import AxiomStatus, JointGrade, JointStatus
from studio.grading.schedule import JOINT, SlotId
from studio.grading.slot_body import is_empty
from studio.grading.statuses import axiom_check
from studio.task.manifest import Manifest
from studio.task.render import joint_file

JOINT_THEOREM = "studio_joint_claim"
_PLACEHOLDER = re.compile(r"<\s*FILL\b", re.IGNORECASE)
_LIST = re.compile(r"specs\s*=\s*\[([^\]]*)\]")
_STATUSES = {
    AxiomStatus.CLEAN: JointStatus.OK,
    AxiomStatus.USES_SORRY: JointStatus.SORRY,
    AxiomStatus.USES_USER_AXIOM: JointStatus.USER_AXIOM,
}


def listed_specs(solution: str) -> tuple[str, ...] | None:
    found = None if _PLACEHOLDER.search(solution) else _LIST.search(solution)
    return tuple(name for part in found[1].split(",") if (name := part.strip())) if found else None


def read_claim(manifest: Manifest, bodies: Mapping[SlotId, str]) -> tuple[str, ...] | JointGrade:
    """The members of a claim that is worth compiling, or why there is none."""
    file = joint_file(manifest)
    members = listed_specs(bodies.get(SlotId(file, "solution", JOINT), ""))
    if members is None:
        return JointGrade(JointStatus.NO_CLAIM, notes="no specs are listed")
    if len(set(members)) < len(members):
        return JointGrade(JointStatus.DUPLICATE, members, notes="a spec is listed twice")
    if len(members) < 2:
        return JointGrade(JointStatus.BAD_LIST, members, notes="a joint claim needs two specs or more")
    known = {spec.name for _, spec in manifest.specs}
    if unknown := [name for name in members if name not in known]:
        return JointGrade(JointStatus.BAD_LIST, members, notes=f"the task has no spec `{unknown[0]}`")
    if is_empty(bodies.get(SlotId(file, "proof", JOINT), "")):
        return JointGrade(JointStatus.NO_CLAIM, members, notes="there is no proof")
    return members


def claim_text(manifest: Manifest, members: tuple[str, ...], bodies: Mapping[SlotId, str]) -> str:
    """Write the joint theorem from the list of specs. The `claim` slot and `joint_unsat` command play no part."""
    file = joint_file(manifest)
    modules = dict.fromkeys(module.spec_import for module, spec in manifest.specs if spec.name in members)
    conjunction = f"{members[0]} impl"
    for member in members[1:]:
        conjunction = f"({conjunction}) ∧ {member} impl"
    return "".join(
        [
            *(f"import {module}\n" for module in (f"{manifest.root_package}.Harness", *modules)),
            *(bodies.get(SlotId(file, *slot), "") for slot in (("imports", None), ("global_aux", None))),
            bodies.get(SlotId(file, "proof_aux", JOINT), ""),
            f"theorem _root_.{JOINT_THEOREM} : ¬ ∃ impl : RepoImpl, {conjunction} := by\n",
            bodies[SlotId(file, "proof", JOINT)],
        ]
    )


def grade_claim(members: tuple[str, ...], checked: ModuleCheck, shown_satisfiable: Container[str]) -> JointGrade:
    check = axiom_check(JOINT_THEOREM, checked)
    status = _STATUSES.get(check.status, JointStatus.BUILD_ERROR)
    grade = JointGrade(status, members, ".".join(["joint_unsat", *members]), check.axioms, check.notes)
    if status is not JointStatus.OK:
        return grade
    if lacking := [name for name in members if name not in shown_satisfiable]:
        return replace(grade, status=JointStatus.BAD_LIST, notes=f"no `sat` proof stands for {', '.join(lacking)}")
    if unused := [members[index] for index in checked.theorems[JOINT_THEOREM].unused_members]:
        return replace(grade, notes=f"the list is not minimal: the proof does not use {', '.join(unused)}")
    return grade
