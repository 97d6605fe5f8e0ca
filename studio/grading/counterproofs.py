"""A solver's proof that a task is at fault, cut free of the rest of its submission."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from studio.grading.commands import HelperCommand, commands
from studio.grading.report import Grade, JointStatus
from studio.grading.schedule import JOINT, SlotId
from studio.grading.slot_body import is_empty, is_filled
from studio.grading.submission import Submission
from studio.task.document import digest
from studio.task.manifest import Mode
from studio.task.tokens import imports, name_parts

_MOST_INPUTS = 8
# A solver's text is run outside the sandbox only if it is made of these, which can call nothing with an effect.
_PLAIN_TEXT = r'"(?:[^"\\\n]|\\[nt])*"'
_ATOM = rf"""\d+(?![\w.'"])|{_PLAIN_TEXT}|'[\w ]'|(?:true|false|none|some|(?<![^\s(\[⟨,])\.[a-z]\w*)(?![\w.'!?"#])"""
_VALUE_PART = re.compile(rf"\s*(?:({_ATOM})|(#?\[|[(⟨])|([)\]⟩])|([,+*^]|-(?!-)))", re.ASCII)
_APPLIED_NAME = re.compile(r"(?<![\w.])(?:h\w*|H\w*|this|[a-z])(?:\.[12])*(?= )", re.ASCII)


class Fault(StrEnum):
    DISPROVE = "disprove"
    UNSAT = "unsat"
    JOINT = "joint_unsat"


class Standing(StrEnum):
    """What the grader makes of a counter-proof, on the task as it is."""

    HOLDS = "holds"
    DOES_NOT_COMPILE = "does not compile"
    REFUSED = "refused"  # it compiles, or is not let to, and is no proof


@dataclass(frozen=True)
class CounterProof:
    kind: Fault
    specs: tuple[str, ...]
    bodies: Mapping[SlotId, str]

    @property
    def mode(self) -> Mode:
        return Mode.PROOF if self.kind is Fault.DISPROVE else Mode.CODEPROOF

    @property
    def identity(self) -> str:
        return digest(json.dumps(slots_to_json(self.bodies)))

    @property
    def text(self) -> str:
        """The slots as text for reading: the proofs first, then what they rest on."""
        order = sorted(self.bodies, key=lambda slot: (slot.key != "proof", slot.name != JOINT))
        return "\n".join(f"-- {slot.label}\n{self.bodies[slot]}" for slot in order if slot.key != "solution")

    def standing(self, graded: Grade) -> tuple[Standing, str]:
        """Tell from a grade whether this proof holds, with the grader's words on it."""
        if self.kind is Fault.JOINT:
            joint = graded.joint
            if joint and joint.status is JointStatus.OK and set(joint.specs) == set(self.specs):
                return Standing.HOLDS, joint.notes
            why = (joint and joint.notes) or "it rests on `sorry`, or lists other specs"
        else:
            spec = graded.spec(self.specs[0])
            if spec and any(attempt.kind == self.kind and attempt.holds for attempt in spec.attempts):
                return Standing.HOLDS, ""
            why = (spec and spec.notes) or "its slot is empty, or holds `sorry`"
        if graded.errors:
            return (Standing.DOES_NOT_COMPILE, graded.errors[:600])
        return (Standing.REFUSED, graded.broken or why)

    def suggested_inputs(self) -> list[list[str]]:
        """The literal arguments that its hypotheses are applied to. One may be a counterexample."""
        texts = (body for slot, body in self.bodies.items() if slot.key == "proof")
        found = (tuple(_literals(text, name.end())) for text in texts for name in _APPLIED_NAME.finditer(text))
        return [list(values) for values in dict.fromkeys(filter(None, found))][:_MOST_INPUTS]


def cut_out(submission: Submission, kind: Fault, specs: tuple[str, ...]) -> CounterProof:
    """Cut a counter-proof out of a submission, so that it does not fail because a proof beside it has."""
    bare = [name.removeprefix("spec_") for name in specs]
    wanted = {JOINT, *(f"sat_{name}" for name in bare)} if kind is Fault.JOINT else {f"{kind}_{bare[0]}"}
    bodies = {slot: body for slot, body in submission.bodies.items() if slot.key == "solution" or not is_empty(body)}
    files = _with_imports({slot.file for slot in bodies if slot.name in wanted}, bodies)
    proof_files = {slot.file for slot in submission.bodies if slot.key == "proof"}
    kept = {slot: body for slot, body in bodies.items() if slot.file not in proof_files and kind is not Fault.DISPROVE}
    parts = {slot: _parts(slot, body) for slot, body in bodies.items() if slot.file in files & proof_files}
    needed = _needed([part for slot_commands in parts.values() for part in slot_commands], wanted)
    for slot, slot_commands in parts.items():
        if text := "".join(part.text for part in slot_commands if part in needed):
            kept[slot] = text
    return CounterProof(kind, specs, kept)


def slots_to_json(bodies: Mapping[SlotId, str]) -> list[dict[str, Any]]:
    return [{"file": slot.file, "key": slot.key, "def": slot.name, "body": body} for slot, body in bodies.items()]


def slots_from_json(slots: Iterable[Mapping[str, Any]]) -> dict[SlotId, str]:
    return {SlotId(slot["file"], slot["key"], slot["def"]): slot["body"] for slot in slots}


def _parts(slot: SlotId, body: str) -> list[HelperCommand]:
    if slot.key == "proof":
        return [HelperCommand(body, slot.name)] if is_filled(body) else []
    return [] if slot.key == "claim" else commands(body)


def _needed(parts: list[HelperCommand], wanted: set[str]) -> set[HelperCommand]:
    by_name: dict[str, list[HelperCommand]] = {}
    for part in parts:
        by_name.setdefault(part.short_name, []).append(part)
    queue = [part for part in parts if part.theorem is None or part.acts_unnamed or part.theorem in wanted]
    needed = set(queue)
    for part in queue:
        used = {user for name in part.mentions for user in by_name.get(name, ())} - needed
        needed |= used
        queue += used
    return needed


def _with_imports(files: set[str], bodies: Mapping[SlotId, str]) -> set[str]:
    queue = list(files)
    for file in queue:
        for module in imports(bodies.get(SlotId(file, "imports"), "")):
            if (imported := "/".join(name_parts(module.text)) + ".lean") not in queue:
                queue.append(imported)
    return set(queue)


def _literals(text: str, offset: int) -> Iterator[str]:
    start, depth = offset, 0
    while part := _VALUE_PART.match(text, offset):
        _, opener, closer, operator = part.groups()
        if depth == 0 and (closer or operator):
            return
        depth += bool(opener) - bool(closer)
        offset = part.end()
        if depth == 0:
            yield text[start:offset].strip()
            start = offset
