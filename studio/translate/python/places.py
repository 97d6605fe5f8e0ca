"""Read, assign and change variables, and the items and fields inside them."""

import ast

from studio.translate import ir
from studio.translate.python import table
from studio.translate.python import types as t
from studio.translate.python import values as v
from studio.translate.python.facts import atom
from studio.translate.python.frame import Frame
from studio.translate.python.sharing import Shares, kept_in
from studio.translate.python.simplifying import expression
from studio.translate.python.types import Ty
from studio.translate.python.values import Value
from studio.translate.quoting import field_name
from studio.translate.refusal import RefusalError


def narrowed(frame: Frame, value: Value) -> Value:
    if value.type.kind == "optional" and value.path and frame.facts.proves(f"!{value.path}"):
        return v.at_path(ir.idiom("$0.get!", value.term), value.type.item, value.path, value.shares)
    return value


def read(frame: Frame, key: str) -> Value:
    variable, type_ = frame.function.variables[key], frame.inferred.types.get(key, t.UNKNOWN)
    if type_ == t.UNKNOWN or key not in frame.scope:
        advice = "; give its types" if variable.is_parameter else ""
        raise RefusalError(f"nothing shows the type of `{variable.name}`{advice}")
    if key in frame.sharing.stale:
        raise RefusalError(f"`{variable.name}` is read after an object in it was changed by another name")
    if type_.flavour == t.ITERATOR and variable.reads > 1:
        raise RefusalError(f"the iterator `{variable.name}` is read more than once")
    term: ir.Term = ir.Name(frame.scope[key])
    if variable.may_be_unset:
        term = ir.Lifted(ir.idiom('Py.orRaise $0 (.other "UnboundLocalError")', term))
    return narrowed(frame, v.at_path(term, type_, key, frame.sharing.of(key, type_)))


def field_of(frame: Frame, whole: Value, name: str) -> Value:
    whole = v.present(whole, '(.other "AttributeError")')
    if name not in whole.type.fields:
        raise RefusalError(f"the attribute `{name}` of a `{whole.type}` cannot be translated yet")
    type_, path = whole.type.items[whole.type.fields.index(name)], whole.path and f"{whole.path}.{name}"
    return narrowed(frame, v.at_path(ir.idiom(f"$0.{field_name(name)}", v.anchored(whole)), type_, path, whole.shares))


def declare_ahead(frame: Frame, statement: ast.stmt) -> None:
    for key, variable in frame.function.variables.items():
        if variable.declared_before is statement and key in frame.inferred.types:
            frame.inferred.reassigned.add(key)
            type_ = t.lean_type(frame.inferred.types[key])
            type_, start = (ir.LeanType("Option", (type_,)), "none") if variable.may_be_unset else (type_, "default")
            frame.steps.append(ir.Declare(frame.name_for(key, may_shadow=False), type_, ir.Name(start), True))


def learn(frame: Frame, key: str, value: Value) -> Ty:
    """What a variable's new value shows."""
    old, variable = frame.inferred.types.get(key, t.UNKNOWN), frame.function.variables[key]
    is_fixed = variable.is_parameter and t.is_known(old)
    if is_fixed and not t.fits(value.type.item if value.type.kind == "optional" != old.kind else value.type, old):
        raise RefusalError(f"`{variable.name}` is a `{old}`, and is given a `{value.type}`")
    frame.inferred.types[key] = old if is_fixed else t.join(old, value.type)
    linear = frame.fixed(value.linear)
    frame.facts = frame.facts.forgetting(key)
    if value.type.kind not in ("optional", "none"):
        own = atom(key if value.type == t.INT else f"#{key}")
        frame.facts = frame.facts.equating(own, linear) if linear else frame.facts
        frame.facts = frame.facts.given(f"!{key}") if frame.inferred.types[key].kind == "optional" else frame.facts
    return frame.inferred.types[key]


def _set(frame: Frame, key: str, value: Value) -> None:
    type_, variable = learn(frame, key, value), frame.function.variables[key]
    term = v.coerced(value, type_).term
    if key in frame.scope:
        frame.inferred.reassigned.add(key)
        frame.changes.append(key)
        if isinstance(term, ir.Name) and frame.steps[-1:] == [ir.Assign(ir.Name(frame.scope[key]), term)]:
            return
        frame.steps.append(
            ir.Assign(ir.Name(frame.scope[key]), ir.applied("some", term) if variable.may_be_unset else term)
        )
    elif variable.reads or variable.assignments > 1:
        name = frame.name_for(key, may_shadow=True)
        frame.steps.append(ir.Declare(name, t.lean_type(type_), term, key in frame.inferred.reassigned))
    elif ir.has_effects(term):
        frame.steps.append(ir.Declare(ir.WILDCARD, ir.HOLE, term))


def assign(frame: Frame, target: ast.expr, value: Value) -> None:
    match target:
        case ast.Name(key):
            if key in frame.function.shared:
                frame.inferred.changed.add(key)
            _set(frame, key, value)
            frame.sharing = frame.sharing.rebinding(key, value.shares)
        case ast.Tuple(targets) | ast.List(targets):
            for inner, part in zip(targets, _unpacked(frame, targets, value), strict=True):
                assign(frame, inner.value if isinstance(inner, ast.Starred) else inner, part)
        case ast.Subscript(whole) | ast.Attribute(whole):
            # Python works out the value before the place.
            if ir.has_effects(value.term) and not isinstance(whole, ast.Name):
                value = frame.kept(value, "value")
            change(frame, whole, _with_part(frame, target, value), value.shares)
        case _:
            raise RefusalError("this kind of assignment cannot be translated yet")


def _unpacked(frame: Frame, targets: list[ast.expr], value: Value) -> list[Value]:
    value = v.present(value)
    star = next((index for index, inner in enumerate(targets) if isinstance(inner, ast.Starred)), None)
    if value.type.kind == "tuple" and star is None and len(value.type.items) == len(targets):
        names = [frame.temporary(temporary_name(frame, inner)) for inner in targets]
        frame.steps.append(ir.Declare(ir.tuple_of(names), ir.HOLE, v.anchored(value)))
        return [
            Value(name, item, shares=kept_in(value.shares, item))
            for name, item in zip(names, value.type.items, strict=True)
        ]
    items = frame.kept(v.iterated(value), "items")
    size = ir.idiom("$0.length", items.term)
    is_wrong = ir.Infix("≠" if star is None else "<", size, ir.Number(len(targets) - (star is not None)))
    frame.steps.append(ir.Branch(is_wrong, (thrown(".valueError"),)))
    parts = []
    for index in range(len(targets)):
        after = len(targets) - 1 - index
        if index == star:
            rest = ir.idiom(f"$0.take (@1 - {after})", items.term, size) if after else items.term
            parts.append(v.built_from(ir.idiom(f"$0.drop {index}", rest), items.type, [items]))
        else:
            at = ir.Number(index) if star is None or index < star else ir.Infix("-", size, ir.Number(after + 1))
            parts.append(v.at_path(ir.idiom("$0[@1]!", items.term, at), items.type.item, "", items.shares))
    return parts


def temporary_name(frame: Frame, target: ast.expr) -> str:
    variable = frame.function.variables.get(target.id) if isinstance(target, ast.Name) else None
    return f"{field_name(variable.name).rstrip(chr(39))}'" if variable and variable.name.strip("_") else "part"


def thrown(error: str) -> ir.Step:
    return ir.Perform(ir.applied("throw", ir.Name(error)))


def _with_part(frame: Frame, place: ast.Subscript | ast.Attribute, part: Value) -> Value:
    if any(
        isinstance(node, ast.NamedExpr | ast.Call) and not ast.unparse(node).startswith(("len(", "ord("))
        for node in ast.walk(place.value)
    ):
        raise RefusalError("the object that is changed comes from a call")
    if isinstance(place, ast.Attribute):
        whole = v.present(frame.value(place.value), '(.other "AttributeError")')
        wanted = whole.type.items[whole.type.fields.index(place.attr)] if place.attr in whole.type.fields else None
        if wanted is None or not t.fits(part.type, wanted):
            raise RefusalError(f"a `{whole.type}` has no field `{place.attr}` that holds a `{part.type}`")
        return Value(ir.Record(((field_name(place.attr), v.coerced(part, wanted).term),), whole.term), whole.type)
    if not isinstance(place.slice, ast.Slice):
        whole, index = frame.values([place.value, place.slice])
        return table.apply(frame, "put", whole, from_end(frame, whole, index), part)
    if place.slice.step:
        raise RefusalError("a slice with a step is assigned")
    ends = [place.slice.lower or ast.Constant(0), place.slice.upper or expression("len(x)", place, x=place.value)]
    return table.apply(frame, "splice", *frame.values([place.value, *ends]), part)


def from_end(frame: Frame, whole: Value, index: Value) -> Value:
    """A negative constant as the position that it means, where the sequence is known to be long enough."""
    match index.term:
        case ir.Number(back) if (
            back < 0 and whole.type.kind in ("list", "str") and whole.path and frame.proves(whole.linear, -back)
        ):
            assert whole.linear
            position = ir.Ascribed(ir.idiom(f"$0.length - {-back}", whole.term), ir.INT)
            return Value(position, t.INT, whole.linear + back)
    return index


def change(frame: Frame, place: ast.expr, new: Value, added: Shares = frozenset(), changed: Ty | None = None) -> None:
    """The object at a place becomes `new`, and comes to hold objects that are shared in `added`."""
    changed = changed or new.type
    match place:
        case ast.Name(key) if key in frame.function.variables:
            variable = frame.function.variables[key]
            if variable.is_parameter:
                if (
                    variable.assignments
                    and frame.inferred.types[key].kind != "optional"
                    and key not in frame.function.shared
                ):
                    raise RefusalError(f"the parameter `{variable.name}` is both changed and replaced")
                frame.inferred.changed.add(key)
            _set(frame, key, new)
            frame.sharing = frame.sharing.changing(key, changed).holding(key, added)
        case ast.Subscript(whole, index) if not isinstance(index, ast.Slice):
            change(frame, whole, _with_part(frame, place, new), added, changed)
        case ast.Attribute(whole):
            change(frame, whole, _with_part(frame, place, new), added, changed)
        case _:
            raise RefusalError(f"it changes `{ast.unparse(place)}`, which is not its own")


def is_place(node: ast.expr) -> bool:
    while isinstance(node, ast.Attribute) or (
        isinstance(node, ast.Subscript) and not isinstance(node.slice, ast.Slice)
    ):
        node = node.value
    return isinstance(node, ast.Name)
