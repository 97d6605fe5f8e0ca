"""`for` and `while`. A `while` is repeated as often as can be shown to be enough, or else on fuel."""

import ast
from collections.abc import Callable, Iterable, Sequence
from functools import reduce

from studio.translate import ir
from studio.translate.flow import names_in
from studio.translate.python import ordering, table
from studio.translate.python import types as t
from studio.translate.python import values as v
from studio.translate.python.conditions import test_of
from studio.translate.python.facts import Linear, PathFacts, atom, is_passing
from studio.translate.python.frame import FlowState, Frame, Loop
from studio.translate.python.iteration import bound_pattern, items_of
from studio.translate.python.values import Value
from studio.translate.refusal import RefusalError

Body = Callable[[Frame, Sequence[ast.stmt]], None]
OUT_OF_FUEL = ir.applied("throw", ir.Name(".outOfFuel"))


def _enter(frame: Frame, node: ast.stmt) -> FlowState:
    """Assume all that holds now, but for what an earlier pass saw the loop break."""
    facts = frame.facts.without_atoms(is_passing)
    names = {name for bound in facts.bounds for name in bound.atoms if name[0] != "@"}
    floors = [atom(name) - least for name in names for least in (0, 1) if facts.proves(atom(name) - least)]
    bounds = frozenset(bound for bound in (*facts.bounds, *floors) if (id(node), bound) not in frame.inferred.broken)
    frame.facts = PathFacts(
        bounds, frozenset(claim for claim in facts.claims if (id(node), claim) not in frame.inferred.broken)
    )
    frame.sharing = frame.sharing.merged(frame.inferred.carried.get(id(node), frame.sharing))
    frame.loops.append(Loop(list(bounds)))
    return frame.state


def _leave(frame: Frame, node: ast.stmt, head: FlowState, endings: list[FlowState]) -> Loop:
    loop = frame.loops.pop()
    loop.repeats += [frame.state] if frame.is_reachable else []
    if not frame.refusals:
        for state in loop.repeats:
            assumed: list[Linear | str] = [*head.facts.bounds, *head.facts.claims]
            frame.inferred.broken |= {(id(node), fact) for fact in assumed if not state.facts.proves(fact)}
            frame.inferred.carried[id(node)] = state.sharing.merged(frame.inferred.carried.get(id(node), state.sharing))
    frame.resume([*endings, *loop.breaks])
    return loop


def for_loop(frame: Frame, node: ast.For, body: Body) -> None:
    items = items_of(frame, node.iter, in_any_order=True)
    head, changes, calls, outer = (
        _enter(frame, node),
        len(frame.changes),
        len(frame.fields_changed_by_calls),
        {*frame.scope},
    )
    try:
        with frame.nested() as steps:
            pattern = bound_pattern(frame, node.target, items)
            body(frame, node.body)
    finally:
        loop = _leave(frame, node, head, [head])
    changed = outer.intersection(frame.changes[changes:])
    if items.value.type.is_lazy and (loop.breaks or any(isinstance(part, ast.Return) for part in ast.walk(node))):
        raise RefusalError(table.LAZY)
    if items.is_unordered:
        ordering.require_any_order(frame, node, changed)
    ordering.require_steady_source(frame, node, changed, frame.fields_changed_by_calls[calls:])
    whole = ir.For(pattern, v.anchored(items.value), tuple(steps), t.lean_type(items.value.type.item))
    frame.steps.append(_counted(whole) or whole)


def _counted(loop: ir.For) -> ir.Repeat | None:
    """A range is not listed first, since a loop may leave a huge one early."""
    match loop.items:
        case ir.Idiom("Py.range 0 $0", (stop,)):
            start, step = ir.Number(0), ir.Number(1)
        case ir.Idiom("Py.range $0 $1", (start, stop)):
            step = ir.Number(1)
        case ir.Idiom("Py.rangeBy $0 $1 $2", (start, stop, step)):
            pass
        case _:
            return None
    assigned = (node.pattern for node in ir.nodes(loop.body) if isinstance(node, ir.Assign | ir.Declare))
    if (
        ir.has_effects(start)
        or ir.has_effects(step)
        or names_in(tuple(assigned)) & (names_in(step) | names_in(loop.pattern))
    ):
        return None
    if step == ir.Number(1):
        count = v.as_natural(Value(stop if start == ir.Number(0) else ir.Infix("-", stop, start), t.INT))
    else:
        count = ir.applied("Py.rangeLength", start, stop, step)
    is_used = isinstance(loop.pattern, ir.Name) and loop.pattern != ir.WILDCARD
    counter = ir.Binder(min(names_in(loop.pattern)), ir.INT) if is_used else None
    return ir.Repeat(count, loop.body, None, counter, start, step)


def while_loop(frame: Frame, node: ast.While, body: Body) -> None:
    head, endings, goals = _enter(frame, node), [], {}
    try:
        with frame.nested() as steps:
            test = test_of(frame, node.test)
            is_plain = not steps and not ir.has_effects(test.term)
            if test.term != ir.TRUE:
                steps.append(ir.Branch(ir.negated(test.term), (ir.BREAK,)))
                endings.append(FlowState(test.no, frame.sharing))
            frame.facts = test.yes
            for index, bound in enumerate(test.bounds):
                before = atom(f"@round{node.lineno}x{index}")
                frame.facts, goals[bound] = frame.facts.equating(before, bound), before - bound - 1
            frame.loops[-1].hoped += [goal + slack for goal in goals.values() for slack in (0, 1)]
            body(frame, node.body)
    finally:
        loop = _leave(frame, node, head, endings)
    reachable, after = frame.is_reachable, frame.state
    frame.resume([head])
    falling = (bound for bound, goal in goals.items() if all(repeat.facts.proves(goal) for repeat in loop.repeats))
    count = next(filter(None, (_as_term(frame, measure + (1 if is_plain else 2)) for measure in falling)), None)
    if count:
        frame.steps.append(ir.Repeat(v.as_natural(Value(count, t.INT)), tuple(steps)))
    else:
        used = {part.id for part in ast.walk(node) if isinstance(part, ast.Name)}
        fuel = generous_fuel([plain for key in frame.scope if key in used and (plain := _plain(frame, key))])
        frame.steps.append(ir.Repeat(fuel, tuple(steps), OUT_OF_FUEL))
    frame.resume([after] if reachable else [])
    if not reachable:
        frame.steps.append(ir.Perform(OUT_OF_FUEL))


def _plain(frame: Frame, key: str) -> Value | None:
    is_set = (
        key in frame.inferred.types
        and not t.is_erased(frame.inferred.types[key])
        and not frame.function.variables[key].may_be_unset
    )
    return Value(ir.Name(frame.scope[key]), frame.inferred.types[key]) if is_set else None


def generous_fuel(values: Iterable[Value]) -> ir.Term:
    def sizes(term: ir.Term, type_: t.Ty) -> list[ir.Term]:
        measure = {"int": "natAbs", **dict.fromkeys(("list", "set", "dict", "str"), "length")}.get(type_.kind)
        return [ir.idiom(f"$0.{measure}", term)] if measure else []

    return ir.applied(
        "Py.fuel", ir.Bracketed("[]", tuple(size for value in values for size in sizes(value.term, value.type)))
    )


def _as_term(frame: Frame, linear: Linear) -> ir.Term | None:
    values = {
        name: _plain(frame, name.lstrip("#")) if name.lstrip("#") in frame.scope else None for name in linear.atoms
    }
    if not all(value and value.type.kind != "optional" for value in values.values()):
        return None
    return linear_term(linear, {name: value for name, value in values.items() if value})


def linear_term(linear: Linear, variables: dict[str, Value]) -> ir.Term:
    def size(value: Value) -> ir.Term:
        return ir.Ascribed(ir.idiom("$0.natAbs" if value.type == t.INT else "$0.length", value.term), ir.INT)

    parts = [
        (factor, size(variables[name]) if name[0] == "#" else variables[name].term) for name, factor in linear.terms
    ]
    scaled = [
        (factor > 0, term if abs(factor) == 1 else ir.Infix("*", ir.Number(abs(factor)), term))
        for factor, term in parts
    ]
    scaled += [(linear.constant > 0, ir.Number(abs(linear.constant)))] if linear.constant else []
    (is_added, first), *rest = sorted(scaled, key=lambda part: not part[0]) or [(True, ir.Number(0))]
    start = first if is_added else ir.Prefix("-", first)
    return reduce(lambda total, part: ir.Infix("+" if part[0] else "-", total, part[1]), rest, start)
