"""Each kind of statement as steps."""

import ast
from collections.abc import Sequence
from copy import copy
from dataclasses import replace

from studio.translate import ir
from studio.translate.python import aliasing, loops, places, table
from studio.translate.python import types as t
from studio.translate.python import values as v
from studio.translate.python.arithmetic import METHODS, operated
from studio.translate.python.conditions import test_of
from studio.translate.python.facts import PathFacts, is_passing
from studio.translate.python.frame import FlowState, Frame, Loop
from studio.translate.python.raising import caught_by, error_pattern
from studio.translate.python.values import Value
from studio.translate.refusal import RefusalError


def block(frame: Frame, statements: Sequence[ast.stmt]) -> None:
    """A refusal waits for the last pass: by then, more types may be known."""
    for statement in statements:
        if not frame.is_reachable:
            return
        mark, was_changed = len(frame.steps), bool(frame.loops or frame.inferred.changed.intersection(frame.changes))
        try:
            places.declare_ahead(frame, statement)
            frame.changing, frame.peeked = None, {}
            _statement(frame, statement)
            if frame.function.cursors & frame.sharing.stale:
                raise RefusalError("an object that it walks through is changed by another name")
        except RefusalError as error:
            frame.may_have_left |= isinstance(statement, ast.If | ast.Try | ast.While | ast.With)
            frame.refusals.append(error.at(statement.lineno))
            _look_inside(frame, statement)
            frame.is_reachable = not isinstance(statement, ast.Return | ast.Raise)
        if frame.inferred.changed and (frame.late_raises or (was_changed and ir.raises(tuple(frame.steps[mark:])))):
            frame.inferred.raises_late = True
        frame.facts = frame.facts.without_atoms(is_passing)


def _look_inside(frame: Frame, refused: ast.stmt) -> None:
    """For the other obstacles, where the test or the items are the first."""
    if (
        isinstance(refused, ast.If | ast.While | ast.For | ast.With)
        and (frame.refusals[-1].line or 0) < refused.body[0].lineno
    ):
        frame.loops.append(Loop())
        for statements in (refused.body, getattr(refused, "orelse", [])):
            frame.is_reachable = True
            with frame.nested():
                block(frame, statements)
        frame.loops.pop()


def _statement(frame: Frame, node: ast.stmt) -> None:
    match node:
        case ast.Pass() | ast.Nonlocal() | ast.Global() | ast.Delete([ast.Name()]):
            pass
        case ast.Assign([ast.Tuple(targets)], ast.Tuple(parts)) if len(targets) == len(parts) and not any(
            isinstance(part, ast.Starred) for part in (*targets, *parts)
        ):
            _assign_together(frame, targets, parts)
        case ast.Assign([ast.Name(key)], source) if aliasing.can_stand_for(frame, key, source) and t.is_mutable(
            v.present(frame.peek(source)).type
        ):
            _statement(frame, ast.Expr(source))
            frame.aliases[key], frame.sharing = source, frame.sharing.rebinding(key, frozenset())
        case ast.Assign([_, _, *_] as targets, source) if home := _home(frame, targets, source):
            _statement(frame, ast.Assign([home], source))
            for target in (target for target in targets if target is not home):
                _statement(frame, ast.Assign([target], ast.parse(ast.unparse(home), mode="eval").body))
        case ast.Assign(targets, source):
            value = _as_moved(targets, source, frame.value(source))
            if value.type == t.NEVER:
                _stop(frame, value)
                return
            for target in targets:
                value = frame.kept(value, "value") if len(targets) > 1 else value
                frame.changing = target
                places.assign(frame, target, value)
                if isinstance(target, ast.Name) and len(targets) > 1:
                    value = replace(value, shares=frame.sharing.of(target.id, value.type))
        case ast.AugAssign():
            _update(frame, node)
        case ast.Expr(source):
            value = frame.value(source)
            if value.type == t.NEVER:
                _stop(frame, value)
            elif ir.has_effects(value.term):
                frame.steps.append(ir.Declare(ir.WILDCARD, ir.HOLE, value.term))
        case ast.Delete([ast.Subscript(whole, ast.Slice(_, _, None)) as target]):
            places.assign(frame, target, v.listed([]))
        case ast.Delete([ast.Subscript(whole, index)]):
            places.delete(frame, whole, index)
        case ast.Return(result):
            leave(frame, frame.value(result or ast.Constant(None)))
        case ast.Raise(error):
            frame.steps.append(places.thrown(error_pattern(frame, error) if error else "error"))
            frame.is_reachable = False
        case ast.If():
            _branch(frame, node)
        case ast.For():
            loops.for_loop(frame, node, block)
        case ast.While():
            loops.while_loop(frame, node, block)
        case ast.Break() | ast.Continue():
            is_break = isinstance(node, ast.Break)
            (frame.loops[-1].breaks if is_break else frame.loops[-1].repeats).append(frame.state)
            frame.steps.append(ir.BREAK if is_break else ir.CONTINUE)
            frame.is_reachable = False
        case ast.Try():
            _attempt(frame, node)
        case _:
            raise RefusalError(
                f"`{places.source_text(frame, node).partition(chr(10))[0][:40]}` cannot be translated yet"
            )


def _stop(frame: Frame, raising: Value) -> None:
    """The second step is never reached. It tells Lean that nothing follows."""
    frame.steps += [ir.Declare(ir.WILDCARD, ir.HOLE, raising.term), places.thrown(".assertionError")]
    frame.is_reachable = False


def _home(frame: Frame, targets: Sequence[ast.expr], source: ast.expr) -> ast.expr | None:
    """Of an object that is given to several places at once: the one that the others then take it from."""
    held = [target for target in targets if isinstance(target, ast.Attribute | ast.Subscript)]
    if not held or not t.is_mutable(frame.peek(source).type):
        return None
    roots = {part.id for target in held for part in ast.walk(target) if isinstance(part, ast.Name)}
    if any(isinstance(part, ast.Call) for part in ast.walk(held[0])) or roots & {*map(ast.unparse, targets)}:
        raise RefusalError("an object is given to several places at once, and one of them leads to another")
    return held[0]


def _root(place: ast.expr) -> str:
    return _root(place.value) if isinstance(place, ast.Attribute | ast.Subscript) else getattr(place, "id", "")


def _as_moved(targets: Sequence[ast.expr], source: ast.AST, value: Value) -> Value:
    """What comes only out of the places that are assigned, as in `a.next = a.next.next`, is not held twice."""
    written = {ast.unparse(target) for target in targets if not isinstance(target, ast.Name)}
    pending, reached = [source], set()
    for part in pending:
        if isinstance(part, ast.Name):
            reached.add(part.id)
        elif ast.unparse(part) not in written:
            match part:
                # As in `self.root = self.insert(self.root, key)`, where the object only lends its method.
                case ast.Call(ast.Attribute(ast.Name()), [first, *rest]) if ast.unparse(first) in written:
                    pending += rest
                case _:
                    pending += ast.iter_child_nodes(part)
    moved = {_root(target) for target in targets if not isinstance(target, ast.Name)} - reached
    return replace(value, shares=frozenset(share for share in value.shares if share[0] not in moved))


def _assign_together(frame: Frame, targets: list[ast.expr], parts: list[ast.expr]) -> None:
    values = [replace(given, linear=frame.fixed(given.linear)) for given in frame.values(parts)]
    if sorted(map(ast.unparse, targets)) == sorted(map(ast.unparse, parts)) and not isinstance(targets[0], ast.Name):
        values = [replace(given, shares=frozenset()) for given in values]  # a swap shares nothing anew
    written: set[str] = set()
    for index, (target, part) in enumerate(zip(targets, parts, strict=True)):
        names = {_source_name(frame, inner) for inner in ast.walk(part)}
        if names & written or any(ir.has_effects(later.term) for later in values[index:]):
            values[index] = frame.kept(values[index], places.temporary_name(frame, target), always=True)
        written |= {_source_name(frame, inner) for inner in ast.walk(target)} - {""}
    for target, value in zip(targets, values, strict=True):
        places.assign(frame, target, value)


def _source_name(frame: Frame, node: ast.AST) -> str:
    variable = frame.function.variables.get(node.id) if isinstance(node, ast.Name) else None
    return variable.name if variable else ""


def _update(frame: Frame, node: ast.AugAssign) -> None:
    frame.changing, place = node.target, copy(node.target)
    place.ctx = ast.Load()
    old, operand = frame.values([place, node.value])
    if v.present(old).type.layout:
        updated = frame.special(f"__i{METHODS.get(type(node.op).__name__)}__", old, operand)
        places.assign(frame, node.target, updated or operated(frame, node.op, old, operand))
        return
    if not t.is_mutable(v.present(old).type):
        places.assign(frame, node.target, operated(frame, node.op, old, operand))
        return
    if isinstance(node.op, ast.Add):
        new = table.apply(frame, ".extend", old, operand)
    else:
        new = operated(frame, node.op, old, operand)
    places.change(frame, place, new, v.built_from(new.term, new.type, [operand]).shares)


def leave(frame: Frame, value: Value) -> None:
    inferred, own, variables = frame.inferred, frame.own, frame.function.variables
    for key in frame.sharing.stale & own.parameters.keys():
        frame.wish("aliases")
        inferred.spoils.add(key)
    is_lazy = value.type.is_lazy or (frame.function.is_generator and (own.raises or bool(own.changed)))
    if value.type == t.NONE and frame.may_have_left:
        frame.is_reachable = False
        return
    inferred.result = t.join(inferred.result, replace(t.widened(value.type), is_lazy=is_lazy))
    inferred.returned.add(value.path if value.path in variables else "")
    inferred.lends |= {key for key, _ in value.shares if key in own.parameters}
    inferred.linked |= {(one, other) for one, other, _ in frame.sharing.links if {one, other} <= own.parameters.keys()}
    parts = [v.coerced(value, inferred.result).term] if len(own.outputs) > len(own.changed) else []
    frame.steps.append(ir.Return(ir.tuple_of([*parts, *(ir.Name(frame.scope[key]) for key in own.changed)])))
    frame.is_reachable = False


def _tests_only_arguments(frame: Frame, test: ast.expr) -> bool:
    """And one that is assigned later, which may then get another type, as in `if x is None: x = []`."""
    variables = frame.function.variables
    keys = {part.id for part in ast.walk(test) if isinstance(part, ast.Name) and part.id in variables}
    is_plain = all(ast.unparse(part.func) == "isinstance" for part in ast.walk(test) if isinstance(part, ast.Call))
    is_plain &= not any(isinstance(part, ast.Attribute | ast.Subscript) for part in ast.walk(test))
    is_as_given = not frame.loops and not keys.intersection(frame.changes)
    is_given = all(variables[key].is_parameter and t.is_known(frame.inferred.types[key]) for key in keys)
    return is_plain and is_as_given and is_given and any(variables[key].assignments for key in keys)


def _branch(frame: Frame, node: ast.If) -> None:
    test = test_of(frame, node.test)
    start, blocks, ends = frame.sharing, [], []
    if test.term in (ir.TRUE, ir.FALSE) and _tests_only_arguments(frame, node.test):
        frame.wish("settle", node.lineno, node.col_offset, test.term == ir.TRUE)
    for facts, statements, dead in ((test.yes, node.body, ir.FALSE), (test.no, node.orelse, ir.TRUE)):
        frame.resume([] if test.term == dead else [FlowState(facts, start)])
        frame.branches.append(node)
        with frame.nested() as steps:
            block(frame, statements)
        frame.branches.pop()
        blocks.append(tuple(steps))
        ends += [frame.state] if frame.is_reachable else []
    frame.resume(ends)
    if test.term in (ir.TRUE, ir.FALSE):
        frame.steps += blocks[test.term == ir.FALSE]
    elif blocks[0] or not blocks[1]:
        frame.steps.append(ir.Branch(test.term, *blocks))
    else:
        frame.steps.append(ir.Branch(ir.negated(test.term), blocks[1]))


def _attempt(frame: Frame, node: ast.Try) -> None:
    """Lean undoes what the body assigned before it raised, and Python does not. That must make no difference."""
    start, changes, outer, late = frame.state, len(frame.changes), set(frame.scope), frame.late_raises
    with frame.nested() as body:
        block(frame, node.body)
    ends, handlers = [frame.state] if frame.is_reachable else [], []
    changed = outer.intersection(frame.changes[changes:])
    is_atomic = sum(
        isinstance(step, ir.Assign | ir.For | ir.Repeat) for step in ir.nodes(tuple(body))
    ) <= 1 and not ir.raises(
        tuple(body[next((at + 1 for at, step in enumerate(body) if isinstance(step, ir.Assign)), 0) :])
    )
    is_atomic &= frame.late_raises == late
    for handler in node.handlers:
        frame.resume([FlowState(PathFacts(), start.sharing.merged(frame.sharing))])
        with frame.nested() as steps:
            block(frame, handler.body)
        reads = {inner.id for statement in handler.body for inner in ast.walk(statement) if isinstance(inner, ast.Name)}
        is_seen = changed & (reads | (set() if isinstance(handler.body[-1], ast.Raise) else frame.inferred.changed))
        if changed and not is_atomic and (frame.is_reachable or is_seen):
            raise RefusalError("a `try` assigns a variable before it may raise", node.lineno)
        ends += [frame.state] if frame.is_reachable else []
        handlers.append((handler, tuple(steps)))
    frame.resume(ends)
    frame.steps.append(ir.Try(tuple(body), caught_by(frame, handlers)))
