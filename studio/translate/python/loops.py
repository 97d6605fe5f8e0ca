"""`for` and `while`. A `while` becomes a `for` over its fuel."""

import ast
from collections.abc import Callable, Sequence
from functools import reduce

from studio.translate import form as f
from studio.translate.python import places
from studio.translate.python import types as t
from studio.translate.python import values as v
from studio.translate.python.conditions import test_of
from studio.translate.python.facts import Facts, Linear, atom, is_passing
from studio.translate.python.frame import Frame, Loop, State
from studio.translate.python.iteration import bound_pattern, items_of
from studio.translate.python.values import Value
from studio.translate.quoting import field_name
from studio.translate.refusal import RefusalError

Body = Callable[[Frame, Sequence[ast.stmt]], None]
BREAK, CONTINUE = f.Run(f.Name("break")), f.Run(f.Name("continue"))


def _enter(frame: Frame, node: ast.stmt) -> State:
    """Assume all that holds now, but for what an earlier pass saw the loop break."""
    facts = frame.facts.without_atoms(is_passing)
    names = {name for each in facts.bounds for name in each.atoms if name[0] != "@"}
    floors = [atom(name) - least for name in names for least in (0, 1) if facts.proves(atom(name) - least)]
    bounds = frozenset(each for each in (*facts.bounds, *floors) if (id(node), each) not in frame.lessons.broken)
    frame.facts = Facts(
        bounds, frozenset(each for each in facts.claims if (id(node), each) not in frame.lessons.broken)
    )
    frame.sharing = frame.sharing.merged(frame.lessons.carried.get(id(node), frame.sharing))
    frame.loops.append(Loop(list(bounds)))
    return frame.state


def _leave(frame: Frame, node: ast.stmt, head: State, endings: list[State]) -> Loop:
    loop = frame.loops.pop()
    loop.repeats += [frame.state] if frame.is_reachable else []
    for state in loop.repeats if frame.refusal is None else ():
        assumed: list[Linear | str] = [*head.facts.bounds, *head.facts.claims]
        frame.lessons.broken |= {(id(node), each) for each in assumed if not state.facts.proves(each)}
        frame.lessons.carried[id(node)] = state.sharing.merged(frame.lessons.carried.get(id(node), state.sharing))
    frame.resume([*endings, *loop.breaks])
    return loop


def for_loop(frame: Frame, node: ast.For, body: Body) -> None:
    items = items_of(frame, node.iter)
    head, changes = _enter(frame, node), len(frame.changes)
    try:
        with frame.nested() as steps:
            pattern = bound_pattern(frame, node.target, items)
            body(frame, node.body)
    finally:
        _leave(frame, node, head, [head])
    for key in _live_sources(node) & set(frame.changes[changes:]):
        if t.is_mutable(frame.lessons.types[key]) and not _sets_only_current(node, key):
            raise RefusalError(f"`{frame.function.variables[key].name}` is changed while it is iterated")
    frame.steps.append(f.For(pattern, v.anchored(items.value), tuple(steps)))


def _live_sources(node: ast.For) -> set[str]:
    """The variables that Python goes on reading as it iterates."""
    pending, found = [node.iter], set()
    for each in pending:
        match each:
            case ast.Name(key):
                found.add(key)
            case ast.Call(ast.Name("enumerate" | "zip" | "reversed" | "iter"), arguments):
                pending += arguments
            case ast.Call(ast.Attribute(whole, "items" | "keys" | "values")):
                pending.append(whole)
    return found


def _sets_only_current(node: ast.For, key: str) -> bool:
    """Whether the loop only replaces the variable, or the item that it has reached, or leaves straight after."""
    position = node.target.elts[0] if isinstance(node.target, ast.Tuple) else node.target
    for each in (inner for statement in node.body for inner in ast.walk(statement)):
        match each:
            case ast.Subscript(ast.Name(name), index, ast.Store() | ast.Del()) if name == key:
                if ast.unparse(index) != ast.unparse(position) or isinstance(each.ctx, ast.Del):
                    return False
            case ast.Call(ast.Attribute(ast.Name(name), method)) if name == key and method not in (
                "get",
                "index",
                "count",
            ):
                return False
            case ast.AugAssign(ast.Name(name)) if name == key:
                return False
            case ast.Call(ast.Name(callee), arguments) if callee != "len" and key in map(ast.unparse, arguments):
                return False
    return True


def while_loop(frame: Frame, node: ast.While, body: Body) -> None:
    head, endings, goals = _enter(frame, node), [], {}
    try:
        with frame.nested() as steps:
            test = test_of(frame, node.test)
            is_plain = not steps and not f.has_effects(test.term)
            if test.term != f.TRUE:
                steps.append(f.Branch(f.negated(test.term), (BREAK,)))
                endings.append(State(test.no, frame.sharing))
            frame.facts = test.yes
            for index, bound in enumerate(test.bounds):
                before = atom(f"@round{node.lineno}x{index}")
                frame.facts, goals[bound] = frame.facts.equating(before, bound), before - bound - 1
            frame.loops[-1].hoped += [each + slack for each in goals.values() for slack in (0, 1)]
            body(frame, node.body)
    finally:
        loop = _leave(frame, node, head, endings)
    reachable, after = frame.is_reachable, frame.state
    frame.resume([head])
    falling = (bound for bound, goal in goals.items() if all(each.facts.proves(goal) for each in loop.repeats))
    count = next(filter(None, (_as_term(frame, each + (1 if is_plain else 2)) for each in falling)), None)
    if count:
        fuel = f.applied("Py.Rounds.mk", v.as_natural(Value(count, t.INT)))
    else:
        used = {each.id for each in ast.walk(node) if isinstance(each, ast.Name)}
        fuel = f.applied(
            "Py.Loop.mk", generous_fuel([each for key in frame.scope if key in used and (each := _plain(frame, key))])
        )
    frame.steps.append(f.For(f.WILDCARD, fuel, tuple(steps)))
    frame.resume([after] if reachable else [])
    if not reachable:
        frame.steps.append(places.thrown(".outOfFuel"))


def _plain(frame: Frame, key: str) -> Value | None:
    is_set = key in frame.lessons.types and not frame.function.variables[key].may_be_unset
    return Value(f.Name(frame.scope[key]), frame.lessons.types[key]) if is_set else None


def generous_fuel(values: Sequence[Value]) -> f.Term:
    def sizes(term: f.Term, type_: t.Ty) -> list[f.Term]:
        if type_.kind == "record":
            fields = zip(type_.fields, type_.items, strict=True)
            return [size for name, each in fields for size in sizes(f.idiom(f"$0.{field_name(name)}", term), each)]
        measure = {"int": "natAbs", **dict.fromkeys(("list", "set", "dict", "str"), "length")}.get(type_.kind)
        return [f.idiom(f"$0.{measure}", term)] if measure else []

    return f.applied(
        "Py.fuel", f.Bracketed("[]", tuple(size for each in values for size in sizes(each.term, each.type)))
    )


def _as_term(frame: Frame, linear: Linear) -> f.Term | None:
    values = {
        name: _plain(frame, name.lstrip("#")) if name.lstrip("#") in frame.scope else None for name in linear.atoms
    }
    if not all(each and each.type.kind != "optional" for each in values.values()):
        return None
    return linear_term(linear, {name: each for name, each in values.items() if each})


def linear_term(linear: Linear, variables: dict[str, Value]) -> f.Term:
    def size(value: Value) -> f.Term:
        return f.Ascribed(f.idiom("$0.natAbs" if value.type == t.INT else "$0.length", value.term), f.INT)

    parts = [
        (factor, size(variables[name]) if name[0] == "#" else variables[name].term) for name, factor in linear.terms
    ]
    scaled = [
        (factor > 0, term if abs(factor) == 1 else f.Infix("*", f.Number(abs(factor)), term)) for factor, term in parts
    ]
    scaled += [(linear.constant > 0, f.Number(abs(linear.constant)))] if linear.constant else []
    (is_added, first), *rest = sorted(scaled, key=lambda each: not each[0]) or [(True, f.Number(0))]
    start = first if is_added else f.Prefix("-", first)
    return reduce(lambda total, each: f.Infix("+" if each[0] else "-", total, each[1]), rest, start)
