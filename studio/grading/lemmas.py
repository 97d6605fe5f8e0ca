"""The helper lemmas that a run's passing proofs rest on."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from studio.grading.commands import HelperCommand, commands
from studio.grading.joint import JOINT_THEOREM
from studio.grading.schedule import JOINT, SlotId
from studio.task.tokens import last_part

_HELPER_KEYS = ("global_aux", "proof_aux", "code_aux")
# A theorem's file and its name as written.
_Key = tuple[str, str]


@dataclass(frozen=True)
class Theorem:
    name: str
    file: str
    is_helper: bool
    lines: int
    uses: tuple[int, ...]  # positions in the graph
    reuse: int  # how many of the specs' proofs rest on it
    depth: int  # the longest chain of uses that leads to it from a spec's proof


@dataclass(frozen=True)
class LemmaGraph:
    theorems: tuple[Theorem, ...]

    @property
    def helpers(self) -> list[Theorem]:
        return [theorem for theorem in self.theorems if theorem.is_helper]

    @property
    def depth(self) -> int:
        return max((helper.depth for helper in self.helpers), default=0)

    @property
    def reused(self) -> int:
        return sum(helper.reuse > 1 for helper in self.helpers)

    @property
    def share_of_lines(self) -> float:
        return sum(helper.lines for helper in self.helpers) / max(sum(theorem.lines for theorem in self.theorems), 1)

    @property
    def summary(self) -> str:
        if not self.helpers:
            return "no passing proof uses a helper lemma"
        return (
            f"helper lemmas: {len(self.helpers)}; reused: {self.reused}; depth: {self.depth};"
            f" share of proof lines: {self.share_of_lines:.0%}"
        )


def lemma_graph(
    bodies: Mapping[SlotId, str], proved: Collection[str], uses: Mapping[str, Mapping[str, Sequence[str]]]
) -> LemmaGraph:
    """Find the helper lemmas of the passing proofs: those named in the text, or seen by the judge in the term."""
    written, roots = _theorems(bodies, proved)
    by_name: dict[str, list[_Key]] = {}
    for key, command in written.items():
        by_name.setdefault(command.short_name, []).append(key)
    judged = {(file, last_part(name)): used for file, in_file in uses.items() for name, used in in_file.items()}
    position = {key: index for index, key in enumerate(written)}

    def used_by(key: _Key) -> list[_Key]:
        command = written[key]
        seen = judged.get((key[0], JOINT_THEOREM if key[1] == JOINT else command.short_name), ())
        found = []
        for name in sorted(command.mentions | set(map(last_part, seen))):
            # Only what comes earlier can be used, which also keeps the graph free of cycles.
            earlier = [other for other in by_name.get(name, ()) if position[other] < position[key]]
            found += [other for other in earlier if other[0] == key[0]] or earlier
        return found

    edges: dict[_Key, list[_Key]] = {}
    resting: dict[_Key, set[_Key]] = {root: {root} for root in roots}
    depths = dict.fromkeys(roots, 0)
    for key in reversed(written):
        if key in resting:
            edges[key] = used_by(key)
            for used in edges[key]:
                resting.setdefault(used, set()).update(resting[key])
                depths[used] = max(depths.get(used, 0), depths[key] + 1)
    order = {key: index for index, key in enumerate(reversed(edges))}
    return LemmaGraph(
        tuple(
            Theorem(
                name=key[1],
                file=key[0],
                is_helper=key not in roots,
                lines=written[key].lines,
                uses=tuple(order[used] for used in edges[key]),
                reuse=len(resting[key]),
                depth=depths[key],
            )
            for key in order
        )
    )


def _theorems(bodies: Mapping[SlotId, str], proved: Collection[str]) -> tuple[dict[_Key, HelperCommand], set[_Key]]:
    written: dict[_Key, HelperCommand] = {}
    roots = set()
    has_claim = any(name.startswith("sat_") for name in proved)
    for slot, body in bodies.items():
        if slot.key in _HELPER_KEYS:
            written |= {(slot.file, command.theorem): command for command in commands(body) if command.theorem}
        elif slot.key == "proof" and slot.name and (slot.name in proved or (slot.name == JOINT and has_claim)):
            written[slot.file, slot.name] = HelperCommand(body, slot.name)
            roots.add((slot.file, slot.name))
    return written, roots
