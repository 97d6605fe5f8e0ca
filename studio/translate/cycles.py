"""What is defined by each other, in a graph that is given by each node's successors."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import TypeVar

N = TypeVar("N", bound=Hashable)


def reached(start: N, successors: Callable[[N], Iterable[N]]) -> list[N]:
    """The start, and then all that it leads to."""
    found, seen = [start], {start}
    for node in found:
        new = [other for other in dict.fromkeys(successors(node)) if other not in seen]
        seen.update(new)
        found += new
    return found


def component(start: N, successors: Callable[[N], Iterable[N]]) -> list[N]:
    """The start, and then the nodes that it leads to and that lead back to it."""
    nodes, predecessors = reached(start, successors), dict[N, list[N]]()
    for node in nodes:
        for other in successors(node):
            predecessors.setdefault(other, []).append(node)
    leading_back = set(reached(start, lambda node: predecessors.get(node, ())))
    return [node for node in nodes if node in leading_back]


def components(nodes: Sequence[N], successors: Callable[[N], Iterable[N]]) -> list[list[N]]:
    """Each after those that it leads to. The successors must be among the nodes."""
    groups: dict[frozenset[N], list[N]] = {}
    for node in nodes:
        groups.setdefault(frozenset(reached(node, successors)), []).append(node)
    return [groups[reach] for reach in sorted(groups, key=len)]
