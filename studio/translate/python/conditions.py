"""Tests, with what each outcome shows, and the expressions that choose by one."""

import ast
from collections.abc import Callable
from dataclasses import dataclass, replace

from studio.translate import ir
from studio.translate.python import table
from studio.translate.python import types as t
from studio.translate.python import values as v
from studio.translate.python.facts import Linear, PathFacts, magnitude
from studio.translate.python.frame import FlowState, Frame
from studio.translate.python.types import Ty
from studio.translate.python.values import Value
from studio.translate.refusal import RefusalError

_CLASSES = {"char": {"str"}, "byte": {"int"}, "bool": {"bool", "int"}, "none": {"NoneType"}}
_ABSTRACT = {"Sequence": ("list", "tuple", "str"), "Iterable": ("list", "tuple", "str", "set", "dict")}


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
        case "bool":
            return Test(v.proposition(value.term), facts, facts)
        case "int" | "byte":
            if isinstance(value.term, ir.Number):
                return Test(ir.TRUE if value.term.value else ir.FALSE, facts, facts)
            return _compared(frame, ast.NotEq(), value, v.number(0))
        case "list" | "set" | "dict" | "str" if value.type.flavour != t.ITERATOR:
            empty = ir.Text("") if value.type == t.STR else ir.Bracketed("[]", ())
            size = value.linear or frame.unknown()
            return Test(
                ir.Infix("≠", v.anchored(value), empty), facts.given(size - 1), facts.given(size * -1), (size - 1,)
            )
        case "optional":
            value = frame.kept(value, "value") if ir.has_effects(value.term) else value
            inner = v.at_path(ir.idiom("$0.get!", value.term), value.type.item, value.path)
            return _connected(frame, True, _is_none(frame, value).negated(), lambda: truth(frame, inner))
        case "none" | "char" | "tuple":
            _worked_out(frame, value)
            return Test(ir.FALSE if value.type == t.NONE else ir.TRUE, facts, facts)
    raise RefusalError(f"the truth of a `{value.type}` is tested")


def _worked_out(frame: Frame, value: Value) -> Value:
    """The type alone may settle a test, but what the value raises must still be raised."""
    return frame.kept(value, "tested") if ir.has_effects(value.term) else value


def _is_none(frame: Frame, value: Value) -> Test:
    if value.type.kind != "optional":
        _worked_out(frame, value)
        return Test(ir.TRUE if value.type == t.NONE else ir.FALSE, frame.facts, frame.facts)
    return Test(ir.Infix("=", value.term, ir.Name("none")), frame.facts, frame.facts.given(f"!{value.path}"))


def _instance_test(frame: Frame, value: Value, classes: ast.expr) -> Test:
    names = {
        part.id if isinstance(part, ast.Name) else part.attr
        for part in ast.walk(classes)
        if isinstance(part, ast.Name | ast.Attribute)
    }
    names |= {kind for name in names for kind in _ABSTRACT.get(name, ())}

    def holds(type_: Ty) -> bool:
        own = _CLASSES.get(type_.kind, {str(type_).partition("[")[0], *(["dict"] if type_.kind == "dict" else [])})
        if type_ == t.UNKNOWN:
            raise RefusalError("a class is tested before anything shows the type")
        return bool(own & names)

    if value.type.kind == "optional" and holds(value.type.item):
        return _is_none(frame, value).negated()
    return Test(ir.TRUE if holds(value.type) else ir.FALSE, frame.facts, frame.facts)


def _chain(frame: Frame, operators: list[ast.cmpop], left: Value, right: Value, rest: list[ast.expr]) -> Test:
    if not rest:
        return _compared(frame, operators[0], left, right)
    if ir.has_effects(right.term):
        left, right = frame.kept(left, "value"), frame.kept(right, "value")
    first = _compared(frame, operators[0], left, right)
    return _connected(frame, True, first, lambda: _chain(frame, operators[1:], right, frame.value(rest[0]), rest[1:]))


def _compared(frame: Frame, operator: ast.cmpop, left: Value, right: Value) -> Test:
    name = type(operator).__name__
    if name in ("NotEq", "IsNot", "NotIn"):
        test = _compared(frame, {"NotEq": ast.Eq, "IsNot": ast.Is, "NotIn": ast.In}[name](), left, right).negated()
        gaps = [left.linear - right.linear - 1, right.linear - left.linear - 1] if left.linear and right.linear else []
        bounds = [margin for margin in gaps if left.type == t.INT and test.yes.proves(margin)]
        if name == "NotEq" and not bounds and right.linear == Linear() and (size := magnitude(left.linear)):
            return replace(test, yes=test.yes.given(size - 1), bounds=(size - 1,))
        return replace(test, bounds=tuple(bounds))
    if name in ("Is", "Eq") and t.NONE in (left.type, right.type):
        return _is_none(frame, left if right.type == t.NONE else right)
    if name == "Is" and not left.type == right.type == t.BOOL:
        raise RefusalError("`is` compares objects, which Lean does not have")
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
    inner = list(t.parts_of(type_))
    if any(test.kind == "record" or test.flavour in (t.UNORDERED, t.ITERATOR) for test in inner):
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


def fallible(result: ir.LeanType) -> ir.LeanType:
    return ir.LeanType("Except", (ir.LeanType("Py.Error"), result))
