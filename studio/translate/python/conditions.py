"""Tests, with what each outcome shows, and the expressions that choose by one."""

import ast
from collections.abc import Callable
from dataclasses import dataclass, replace

from studio.translate import ir
from studio.translate.python import table
from studio.translate.python import types as t
from studio.translate.python import values as v
from studio.translate.python.facts import Linear, PathFacts, magnitude
from studio.translate.python.frame import FlowState, Frame, fallible
from studio.translate.python.inside.wire import IDENTITY
from studio.translate.python.meanings import Meaning
from studio.translate.python.types import Ty
from studio.translate.python.values import Value
from studio.translate.refusal import RefusalError

_CLASSES = {"char": "str", "byte": "int", "none": "None"}
_REFLECTED = {"Lt": "gt", "LtE": "ge", "Gt": "lt", "GtE": "le", "Eq": "eq", "NotEq": "ne"}
_METHODS = {"Lt": "lt", "LtE": "le", "Gt": "gt", "GtE": "ge", "Eq": "eq", "NotEq": "ne"}


@dataclass(frozen=True)
class Test:
    term: ir.Term
    yes: PathFacts
    no: PathFacts
    bounds: tuple[Linear, ...] = ()  # what it says, when it holds, is not negative

    def negated(self) -> "Test":
        return Test(ir.negated(self.term), self.no, self.yes)


def test_of(frame: Frame, node: ast.expr) -> Test:
    match node:
        case ast.UnaryOp(ast.Not(), operand):
            return test_of(frame, operand).negated()
        case ast.BoolOp(operator, [first, *others]):
            rest = others[0] if len(others) == 1 else ast.BoolOp(operator, others)
            return _connected(frame, isinstance(operator, ast.And), test_of(frame, first), lambda: test_of(frame, rest))
        case ast.Compare(left, operators, operands):
            one, other = frame.values([left, operands[0]])
            return _chain(frame, operators, one, other, operands[1:])
        case ast.Call(ast.Name("isinstance"), [subject, classes]):
            return _instance_test(frame, _worked_out(frame, frame.value(subject)), classes)
    return truth(frame, frame.value(node))


def truth(frame: Frame, value: Value) -> Test:
    facts = frame.facts
    match value.type.kind:
        case "bool" | "truth":
            return Test(v.proposition(value.term), facts, facts)
        case "int" | "byte":
            if isinstance(value.term, ir.Number):
                return Test(ir.TRUE if value.term.value else ir.FALSE, facts, facts)
            return _compared(frame, ast.NotEq(), value, v.number(0))
        case "list" | "set" | "dict" | "str" if value.type.flavour not in (t.ITERATOR, "Queue"):
            empty = ir.Text("") if value.type == t.STR else ir.Bracketed("[]", ())
            size = value.linear or frame.unknown()
            return Test(
                ir.Infix("≠", v.anchored(value), empty), facts.given(size - 1), facts.given(size * -1), (size - 1,)
            )
        case "optional" if value.type.item.flavour == "Match":
            return _is_none(frame, value).negated()
        case "optional":
            value = frame.kept(value, "value") if ir.has_effects(value.term) else value
            return _connected(frame, True, _is_none(frame, value).negated(), lambda: truth(frame, _held(value)))
        case "record" if own := frame.special("__bool__", value) or frame.special("__len__", value):
            return truth(frame, own)
        case "none" | "char" | "tuple" | "record" | "static":
            _worked_out(frame, value)
            return Test(ir.FALSE if value.type == t.NONE else ir.TRUE, facts, facts)
    raise RefusalError(f"the truth of a `{value.type}` is tested")


def _held(value: Value) -> Value:
    """Of an optional value that is not None."""
    return replace(
        v.at_path(ir.idiom("$0.get!", value.term), value.type.item, value.path, value.shares), node=value.node
    )


def _worked_out(frame: Frame, value: Value) -> Value:
    """The type alone may settle a test, but what the value raises must still be raised."""
    return frame.kept(value, "tested") if ir.has_effects(value.term) else value


def _is_none(frame: Frame, value: Value) -> Test:
    if value.type.kind != "optional":
        _worked_out(frame, value)
        return Test(ir.TRUE if value.type == t.NONE else ir.FALSE, frame.facts, frame.facts)
    return Test(ir.Infix("=", value.term, ir.Name("none")), frame.facts, frame.facts.given(f"!{value.path}"))


def _instance_test(frame: Frame, value: Value, classes: ast.expr) -> Test:
    options = classes.elts if isinstance(classes, ast.Tuple) else [classes]
    if isinstance(classes, ast.BinOp):
        options = [part for part in ast.walk(classes) if isinstance(part, ast.Name)]
    meanings = [_classes(frame, option) for option in options]

    def holds(type_: Ty) -> bool:
        if type_ == t.UNKNOWN or type_.kind == "static":
            raise RefusalError("a class is tested before anything shows the type")
        own = type_.meaning or _CLASSES.get(type_.kind) or type_.flavour.replace(t.UNORDERED, "") or type_.kind
        return any(frame.world.observer.is_subclass(own, meaning) for meaning in meanings)

    if value.type.kind == "optional" and holds(value.type.item) != holds(t.NONE):
        return _is_none(frame, value) if holds(t.NONE) else _is_none(frame, value).negated()
    verdict = holds(t.NONE if value.type.kind == "optional" else value.type)
    return Test(ir.TRUE if verdict else ir.FALSE, frame.facts, frame.facts)


def _classes(frame: Frame, node: ast.expr) -> Meaning:
    """A class, or a constant that holds several."""
    if isinstance(node, ast.Name) and node.id not in frame.function.variables:
        return frame.world.observer.member(frame.function.routine.meaning, f"^{node.id}")
    if isinstance(node, ast.Attribute) and (owner := frame.peek(node.value).type.meaning) and node.attr != "__class__":
        return frame.world.observer.member(owner, node.attr)
    if (meaning := frame.peek(node).type.meaning) is None:
        raise RefusalError("`isinstance` is given a class that depends on the input")
    return meaning


def _identity(frame: Frame, left: Value, right: Value) -> Test:
    left, right = (right, left) if left.constant else (left, right)
    type_ = left.type.item if left.type.kind == "optional" else left.type
    if "static" in (left.type.kind, right.type.kind) or (right.constant and type_ != right.type):
        _worked_out(frame, left)
        return Test(ir.TRUE if left.type == right.type else ir.FALSE, frame.facts, frame.facts)
    if right.constant and type_.layout and left.type == type_:
        return truth(frame, Value(ir.idiom(f"$0.{type_.layout.label(IDENTITY + right.constant)}", left.term), t.BOOL))
    raise RefusalError("`is` compares objects, which Lean does not have")


def _by_method(frame: Frame, name: str, left: Value, right: Value) -> Test | None:
    """Where one side is an object of the source's."""
    if name == "In":
        own = frame.special("__contains__", right, left)
        return truth(frame, own) if own else None
    if (
        name not in _METHODS
        or t.NONE in (left.type, right.type)
        or not any(v.present(it).type.layout for it in (left, right))
    ):
        return None
    if name in ("Eq", "NotEq") and "optional" in (left.type.kind, right.type.kind):
        left, right = (
            _worked_out(frame, side) for side in ((left, right) if left.type.kind == "optional" else (right, left))
        )
        both = lambda: v.boolean(_is_none(frame, right).term)  # noqa: E731
        same = choice(
            frame, _is_none(frame, left), both, lambda: v.boolean(_compared(frame, ast.Eq(), _held(left), right).term)
        )
        return truth(frame, same) if name == "Eq" else truth(frame, same).negated()
    own = frame.special(f"__{_METHODS[name]}__", left, right) or frame.special(f"__{_REFLECTED[name]}__", right, left)
    return truth(frame, own) if own else None


def _chain(frame: Frame, operators: list[ast.cmpop], left: Value, right: Value, rest: list[ast.expr]) -> Test:
    if not rest:
        return _compared(frame, operators[0], left, right)
    if ir.has_effects(right.term):
        left, right = frame.kept(left, "value"), frame.kept(right, "value")
    first = _compared(frame, operators[0], left, right)
    return _connected(frame, True, first, lambda: _chain(frame, operators[1:], right, frame.value(rest[0]), rest[1:]))


def _compared(frame: Frame, operator: ast.cmpop, left: Value, right: Value) -> Test:
    name = type(operator).__name__
    if own := _by_method(frame, name, left, right):
        return own
    if name not in ("Is", "IsNot", "In", "NotIn"):
        left, right = v.as_tuple(left), v.as_tuple(right)
    if name in ("NotEq", "IsNot", "NotIn"):
        test = _compared(frame, {"NotEq": ast.Eq, "IsNot": ast.Is, "NotIn": ast.In}[name](), left, right).negated()
        gaps = [left.linear - right.linear - 1, right.linear - left.linear - 1] if left.linear and right.linear else []
        bounds = [margin for margin in gaps if left.type == t.INT and test.yes.proves(margin)]
        if name == "NotEq" and not bounds and right.linear == Linear() and (size := magnitude(left.linear)):
            return replace(test, yes=test.yes.given(size - 1), bounds=(size - 1,))
        return replace(test, bounds=tuple(bounds))
    if name in ("Is", "Eq") and t.NONE in (left.type, right.type):
        return _is_none(frame, left if right.type == t.NONE else right)
    is_about_truth = {v.present(left).type, v.present(right).type} == {t.BOOL}
    if (name == "Is" and not is_about_truth) or (name == "Eq" and "static" in (left.type.kind, right.type.kind)):
        return _identity(frame, left, right)
    if name in ("Eq", "In"):
        _require_plain_equality(left.type, is_outermost=name == "Eq")
    if name in ("Gt", "GtE") and not left.type == right.type == t.INT:
        left, right = (frame.kept(side, "value") if ir.has_effects(side.term) else side for side in (left, right))
        name, left, right = name.replace("G", "L"), right, left
    term, facts = v.proposition(table.apply(frame, "Eq" if name == "Is" else name, left, right).term), frame.facts
    if name == "In" and left.path and right.path:
        return Test(term, facts.given(f"{left.path}∈{right.path}"), facts)
    if name == "In" or not (left.linear and right.linear) or (name != "Eq" and not left.type == right.type == t.INT):
        return Test(term, facts, facts)
    gap = left.linear - right.linear
    if name != "Eq":
        bound = {"Lt": gap * -1 - 1, "LtE": gap * -1, "Gt": gap - 1, "GtE": gap}[name]
        return Test(term, facts.given(bound), facts.given(bound * -1 - 1), (bound,))
    if left.type != t.INT and right.linear != Linear():
        return Test(term, facts.equating(gap, Linear()), facts)
    apart: list[Linear | str] = [side - 1 for side in (gap, gap * -1) if facts.proves(side)]
    apart += [f"≠{left.path}"] if left.path and right.linear == Linear() else []
    return Test(term, facts.equating(gap, Linear()), facts.given(*apart))


def _require_plain_equality(type_: Ty, *, is_outermost: bool) -> None:
    inner = t.held_by(type_)
    if not t.has_plain_equality(type_) or any(part.flavour in (t.UNORDERED, t.ITERATOR) for part in inner):
        raise RefusalError(f"two values of type `{type_}` are compared, and Lean would compare them otherwise")
    if any(part.kind in ("set", "dict") for part in (inner[1:] if is_outermost else inner)):
        raise RefusalError("sets or dicts are compared inside other values, where Lean would mind their order")


def _connected(frame: Frame, is_and: bool, first: Test, later: Callable[[], Test]) -> Test:
    if first.term == (ir.FALSE if is_and else ir.TRUE):
        return first
    before, changes, frame.facts = frame.facts, len(frame.changes), first.yes if is_and else first.no
    if first.term in (ir.TRUE, ir.FALSE):
        return later()
    with frame.nested() as steps:
        second = later()
    yes, no = (second.yes, first.no.merged(second.no)) if is_and else (first.yes.merged(second.yes), second.no)
    frame.facts = before if len(frame.changes) == changes else yes.merged(no)
    bounds = first.bounds + second.bounds if is_and else ()
    if not steps and not ir.has_effects(second.term):
        if second.term == (ir.FALSE if is_and else ir.TRUE):
            _worked_out(frame, v.boolean(first.term))
            return Test(second.term, yes, no)
        is_neutral = second.term == (ir.TRUE if is_and else ir.FALSE)
        return Test(
            first.term if is_neutral else ir.Infix("∧" if is_and else "∨", first.term, second.term), yes, no, bounds
        )
    ways = [(steps, v.boolean(second.term)), ([], v.boolean(ir.FALSE if is_and else ir.TRUE))]
    chosen = _chosen(frame, first.term, ways if is_and else ways[::-1], len(frame.changes) > changes)
    return Test(chosen.term, yes, no, bounds)


def choice(frame: Frame, test: Test, then: Callable[[], Value], otherwise: Callable[[], Value]) -> Value:
    if test.term in (ir.TRUE, ir.FALSE):
        return then() if test.term == ir.TRUE else otherwise()
    ways, ends, changes, sharing, result = [], [], len(frame.changes), frame.sharing, frame.unknown()
    for facts, way in ((test.yes, then), (test.no, otherwise)):
        frame.facts, frame.sharing = facts, sharing
        with frame.nested() as steps:
            ways.append((steps, value := way()))
        known = frame.facts.equating(result, value.linear) if value.linear else frame.facts
        ends.append(FlowState(known, frame.sharing))
    frame.resume(ends)
    chosen = _chosen(frame, test.term, ways, len(frame.changes) > changes)
    return replace(chosen, linear=result if chosen.type.kind != "optional" else None)


def _chosen(frame: Frame, condition: ir.Term, ways: list[tuple[list[ir.Step], Value]], assigns: bool) -> Value:
    type_ = t.joined(value.type for _, value in ways)
    blocks = [(*steps, ir.Return(v.coerced(value, type_).term)) for steps, value in ways]
    shares = frozenset().union(*(value.shares for _, value in ways))
    if assigns:
        name = frame.temporary("chosen", is_mutable=True)
        then, otherwise = ((*steps, ir.Assign(name, v.coerced(value, type_).term)) for steps, value in ways)
        frame.steps += [
            ir.Declare(name, t.lean_type(type_), ir.Name("default"), True),
            ir.Branch(condition, then, otherwise),
        ]
        return Value(name, type_, shares=shares)
    if not any(map(ir.raises, blocks)):
        return Value(ir.If(condition, *map(ir.pure_term, blocks)), type_, shares=shares)
    if ir.has_effects(condition):
        condition = frame.kept(v.boolean(condition), "holds").term
    actions = ir.If(condition, *map(ir.action_term, blocks))
    return Value(ir.Lifted(ir.Ascribed(actions, fallible(t.lean_type(type_)))), type_, shares=shares)
