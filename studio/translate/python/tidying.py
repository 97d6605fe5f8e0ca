"""Join steps that a reader would write as one."""

from dataclasses import replace

from studio.translate import ir
from studio.translate.flow import names_in, with_blocks


def tidied(steps: ir.Block) -> ir.Block:
    done: list[ir.Step] = []
    for at, step in enumerate(steps):
        joined = _joined(done[-1], step, steps[at + 1 :]) if done else None
        done[len(done) - bool(joined) :] = [joined or with_blocks(step, tidied)]
    return tuple(done)


def _joined(first: ir.Step, second: ir.Step, rest: ir.Block) -> ir.Step | None:
    match first, second:
        case ir.Declare(ir.Name(name) as made, _, value, False), ir.Assign(target, used) if used == made:
            return None if name in names_in(rest) else ir.Assign(target, value)
        case ir.Assign(ir.Name(name) as whole, ir.Record(old, base)), ir.Assign(again, ir.Record(new, same)):
            is_apart = name not in names_in(tuple(value for _, value in new)) and not dict(old).keys() & dict(new)
            if whole == base == again == same and is_apart:
                return replace(first, value=ir.Record((*old, *new), base))
    return None
