"""The slots that are taken from a submission. All its other text is ignored."""

from typing import NamedTuple

from studio.task.manifest import Manifest, Mode
from studio.task.markers import slot_label
from studio.task.render import KINDS, joint_file, scheduled_slots

JOINT = "joint_unsatisfiability"
JOINT_KIND = "joint_unsat"


class SlotId(NamedTuple):
    file: str
    key: str
    name: str | None = None

    @property
    def label(self) -> str:
        return slot_label(self.key, self.name)


class Expectation(NamedTuple):
    kind: str | None = None
    target: str | None = None


def schedule(manifest: Manifest, mode: Mode) -> dict[SlotId, Expectation]:
    """List the slots that are graded, in the order of `artifact.json`."""
    slots = {
        SlotId(file, *slot): Expectation() for file in manifest.impl_files for slot in scheduled_slots(manifest, file)
    }
    for module, spec in manifest.specs:
        slots |= _file_slots(module.proof_file)
        for kind in KINDS[mode]:
            slots[SlotId(module.proof_file, "proof_aux", spec.theorem(kind))] = Expectation()
            slots[SlotId(module.proof_file, "proof", spec.theorem(kind))] = Expectation(kind, spec.name)
    if mode is Mode.CODEPROOF:
        file = joint_file(manifest)
        slots |= _file_slots(file)
        for key in ("solution", "proof_aux", "claim", "proof"):
            slots[SlotId(file, key, JOINT)] = Expectation(None if key == "proof_aux" else JOINT_KIND)
    return slots


def _file_slots(file: str) -> dict[SlotId, Expectation]:
    return {SlotId(file, key): Expectation() for key in ("imports", "global_aux")}
