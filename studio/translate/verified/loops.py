"""Jumps. One that leaves more than the innermost loop sets a flag, which each loop on the way tests."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from studio.translate import ir
from studio.translate.parsing import Expr
from studio.translate.refusal import RefusalError
from studio.translate.verified.scope import Scope

LoopMaker = Callable[[ir.Block], ir.Step]


@dataclass(frozen=True)
class Level:
    """One loop of the draft. A loop of the source is several, where its measure is lexicographic."""

    label: str
    is_outermost: bool
    flags: dict[ir.Step, ir.Name]  # for `break` and for `continue`


class LoopStack:
    def __init__(self, scope: Scope) -> None:
        self._scope = scope
        self._levels: list[Level] = []

    @contextmanager
    def entered(self, label: str, depth: int) -> Iterator[list[Level]]:
        fresh, outer = self._scope.fresh, self._levels
        own = [Level(label, at == 0, {ir.BREAK: fresh("stop"), ir.CONTINUE: fresh("skip")}) for at in range(depth)]
        self._levels = [*outer, *own]
        try:
            yield own
        finally:
            self._levels = outer

    def jump(self, node: Expr) -> None:
        starts = [at for at, level in enumerate(self._levels) if level.is_outermost]
        if node.text.isdigit() or not node.text:
            found = starts[: len(starts) - int(node.text or 0)]
        else:
            found = [at for at in starts if self._levels[at].label == node.text]
        if not found:
            raise RefusalError(f"a `{node.op}` leaves something that is not a loop")
        end = next((at for at in starts if at > found[-1]), len(self._levels))
        step, target = (ir.BREAK, found[-1]) if node.op == "break" else (ir.CONTINUE, end - 1)
        if target == len(self._levels) - 1:
            self._scope.emit(step)
        else:
            self._scope.emit(ir.Assign(self._levels[target].flags[step], ir.Name("true")), ir.BREAK)

    def emit(self, levels: Sequence[Level], makers: Sequence[LoopMaker], body: ir.Block) -> None:
        """The loops of `levels`, the first outermost, around a body that was written while they were entered."""
        around = [*self._levels, *levels]
        for make in reversed(makers):
            own, used = around.pop(), set(ir.nodes(body))
            flags = [ir.Declare(flag, ir.BOOL, ir.Name("false"), True) for flag in own.flags.values() if flag in used]
            tests = [
                ir.Branch(flag, (step if level is around[-1] else ir.BREAK,))
                for level in around
                for step, flag in level.flags.items()
                if flag in used
            ]
            body = (make((*flags, *body)), *tests)
        self._scope.emit(*body)
