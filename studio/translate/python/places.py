"""Read, assign and change variables, and the items and fields inside them."""

import ast
import re
from collections.abc import Iterable

from studio.translate import ir
from studio.translate.python import aliasing, table
from studio.translate.python import types as t
from studio.translate.python import values as v
from studio.translate.python.facts import atom
from studio.translate.python.fields import field_type, learn_field
from studio.translate.python.frame import Frame
from studio.translate.python.meanings import unmangled
from studio.translate.python.sharing import Shares, kept_in, object_kind
from studio.translate.python.simplifying import expression
from studio.translate.python.types import Ty
from studio.translate.python.values import Value
from studio.translate.python.variables import Variable
from studio.translate.quoting import field_name
from studio.translate.refusal import RefusalError

_MOST_SPLITS = 4


class UnknownTypeError(RefusalError):
    """It may only follow from an earlier obstacle."""


def narrowed(frame: Frame, value: Value) -> Value:
    if value.type.kind == "optional" and value.path and frame.facts.proves(f"!{value.path}"):
        return v.at_path(ir.idiom("$0.get!", value.term), value.type.item, value.path, value.shares)
    return value


def read(frame: Frame, key: str) -> Value:
    variable, type_ = frame.function.variables[key], frame.inferred.types.get(key, t.UNKNOWN)
    if key in frame.sharing.stale:
        frame.wish("aliases")
        raise RefusalError(f"`{variable.name}` is read after an object in it was changed by another name")
    if key in frame.aliases:
        return frame.value(frame.aliases[key])
    if type_ == t.UNKNOWN or key not in frame.scope:
        raise UnknownTypeError(
            f"nothing shows the type of `{variable.name}`{'; give its types' * variable.is_parameter}"
        )
    if t.is_erased(type_) and not variable.may_be_unset:
        return Value(ir.NOTHING, type_)
    if type_.flavour == t.ITERATOR and variable.reads > 1:
        raise RefusalError(f"the iterator `{variable.name}` is read more than once")
    term: ir.Term = ir.Name(frame.scope[key])
    if variable.may_be_unset:
        term = ir.Lifted(ir.idiom('Py.orRaise $0 (.other "UnboundLocalError")', term))
    return narrowed(frame, v.at_path(term, type_, key, frame.sharing.of(key, type_)))


def field_of(frame: Frame, whole: Value, name: str) -> Value:
    assert whole.type.layout
    term, path = (
        ir.idiom(f"$0.{whole.type.layout.label(name)}", v.anchored(whole)),
        whole.path and f"{whole.path}.{name}",
    )
    return narrowed(frame, v.at_path(term, whole.type.fields[name], path, whole.shares))


def declare_ahead(frame: Frame, statement: ast.stmt) -> None:
    for key, variable in frame.function.variables.items():
        if variable.declared_before is statement and key in frame.inferred.types and key not in frame.aliases:
            frame.inferred.reassigned.add(key)
            type_ = t.lean_type(frame.inferred.types[key])
            type_, start = (ir.LeanType("Option", (type_,)), "none") if variable.may_be_unset else (type_, "default")
            frame.steps.append(ir.Declare(frame.name_for(key, may_shadow=False), type_, ir.Name(start), True))


def learn(frame: Frame, key: str, value: Value) -> Ty:
    """What a variable's new value shows."""
    old, variable = frame.inferred.types.get(key, t.UNKNOWN), frame.function.variables[key]
    is_fixed = variable.is_parameter and t.is_known(old)
    if is_fixed and (
        not t.fits(value.type, old) or t.is_erased(old) or (_is_unordered(value.type) > _is_unordered(old))
    ):
        if variable.assignments and key not in frame.function.shared:
            frame.wish("copy", variable.name)
        raise RefusalError(f"`{variable.name}` is a `{old}`, and is given a `{value.type}`")
    if not is_fixed and t.common([old, value.type]) is None:
        _wish_apart(frame)
    frame.inferred.types[key] = old if is_fixed else t.join(old, value.type)
    linear = frame.fixed(value.linear)
    frame.facts = frame.facts.forgetting(key)
    if value.type.kind not in ("optional", "none"):
        own = atom(key if value.type == t.INT else f"#{key}")
        frame.facts = frame.facts.equating(own, linear) if linear else frame.facts
        frame.facts = frame.facts.given(f"!{key}") if frame.inferred.types[key].kind == "optional" else frame.facts
    return frame.inferred.types[key]


def _wish_apart(frame: Frame) -> None:
    """If each branch has its own copy of what follows, a name may have another type in each."""
    if not frame.loops and sum(wish[0] == "split" for wish in frame.function.wishes) < _MOST_SPLITS:
        for branch in reversed(frame.branches):
            frame.wish("split", branch.lineno, branch.col_offset)


def _is_unordered(type_: Ty) -> bool:
    return type_.flavour == t.UNORDERED


def _set(frame: Frame, key: str, value: Value) -> None:
    type_, variable = learn(frame, key, value), frame.function.variables[key]
    term = v.coerced(value, type_).term
    if type_.is_lazy and not _is_read_at_once(variable):
        raise RefusalError(f"`{variable.name}` holds a generator that may raise, and that Python may never run")
    if t.is_erased(type_) and not variable.may_be_unset and not ir.has_effects(term):
        frame.scope[key] = frame.scope.get(key, "_")
    elif key in frame.scope:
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


def _is_read_at_once(variable: Variable) -> bool:
    """By the statement after the one that assigns it."""
    (first, _), (second, _) = variable.positions[0], variable.positions[-1]
    lines = getattr(second[len(first) - 1], "lineno", 0) - getattr(first[-1], "end_lineno", 0)
    return first[:-1] == second[:-1] and lines <= 2


def assign(frame: Frame, target: ast.expr, value: Value) -> None:
    match target:
        case ast.Name(key):
            if key in frame.function.shared:
                frame.inferred.changed.add(key)
            _set(frame, key, value)
            aliasing.outdate_at(frame, target)
            frame.sharing = frame.sharing.rebinding(key, value.shares)
        case ast.Tuple(targets) | ast.List(targets):
            for inner, part in zip(targets, _unpacked(frame, targets, value), strict=True):
                assign(frame, inner.value if isinstance(inner, ast.Starred) else inner, part)
        case ast.Subscript(whole) | ast.Attribute(whole):
            # Python works out the value before the place.
            if ir.has_effects(value.term) and not isinstance(whole, ast.Name):
                value = frame.kept(value, "value")
            if _sets_by_method(frame, target, value):
                return
            frame.inferred.rebinds |= {target.attr} if isinstance(target, ast.Attribute) else set()
            new = _with_part(frame, target, value)
            is_splice = isinstance(target, ast.Subscript) and isinstance(target.slice, ast.Slice)
            _store(frame, whole, new, kept_in(value.shares, new.type, is_new=is_splice), [new.type])
            aliasing.outdate_at(frame, target)
            if isinstance(target, ast.Attribute) and value.type.kind not in ("optional", "none", "static"):
                path = frame.peek(target).path
                frame.facts = frame.facts.given(f"!{path}") if path else frame.facts
        case _:
            raise RefusalError("this kind of assignment cannot be translated yet")


def _sets_by_method(frame: Frame, place: ast.Subscript | ast.Attribute, value: Value) -> bool:
    if not v.present(frame.peek(place.value)).type.layout:
        return False
    if isinstance(place, ast.Attribute):
        if (
            value.type.kind == "static"
            and field_type(v.present(frame.peek(place.value)).type, place.attr) == value.type
        ):
            return True
        return frame.special(f"{place.attr}@fset", frame.peek(place.value), value) is not None
    return _performed(frame, "__setitem__", *frame.values([place.value, place.slice]), value)


def _performed(frame: Frame, method: str, *given: Value) -> bool:
    result = frame.special(method, *given)
    frame.steps += [ir.Declare(ir.WILDCARD, ir.HOLE, result.term)] if result and ir.has_effects(result.term) else []
    return result is not None


def delete(frame: Frame, whole: ast.expr, index: ast.expr) -> None:
    given = frame.values([whole, index])
    if not _performed(frame, "__delitem__", *given):
        change(frame, whole, table.apply(frame, "delete", *given))


def _unpacked(frame: Frame, targets: list[ast.expr], value: Value) -> list[Value]:
    value = v.as_tuple(v.present(value))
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


def temporary_name(frame: Frame, target: ast.expr | None) -> str:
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
        if not whole.type.layout or whole.type.layout.is_tuple:
            raise RefusalError(f"the attribute `{unmangled(place.attr)}` of a `{whole.type}` is assigned")
        term = v.coerced(part, learn_field(whole.type, place.attr, part.type)).term
        return Value(ir.Record(((whole.type.layout.label(place.attr), term),), whole.term), whole.type)
    if not isinstance(place.slice, ast.Slice):
        whole, index = frame.values([place.value, place.slice])
        if v.present(whole).type.layout:
            raise RefusalError(f"it changes an object that the `__getitem__` of a `{whole.type}` gives")
        return table.apply(frame, "put", whole, from_end(frame, whole, index), part)
    if place.slice.step:
        bounds = (bound or ast.Constant(None) for bound in (place.slice.lower, place.slice.upper))
        return table.apply(frame, "scatter", *frame.values([place.value, *bounds, place.slice.step]), part)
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


def change(frame: Frame, place: ast.expr, new: Value, added: Shares = frozenset(), kinds: Iterable[Ty] = ()) -> None:
    """The object at a place becomes `new`, and comes to hold objects that are shared in `added`.

    `kinds` are those of the objects that change, if it is not just that one.
    """
    _store(frame, place, new, added, [*kinds] or [new.type])
    aliasing.outdate_items(frame, place)


def _store(frame: Frame, place: ast.expr, new: Value, added: Shares, kinds: list[Ty]) -> None:
    match place:
        case ast.Name(key) if key in frame.aliases:
            read(frame, key)
            _store(frame, frame.aliases[key], new, added, kinds)
        case ast.Name(key) if key in frame.function.variables:
            variable = frame.function.variables[key]
            if variable.is_parameter:
                if variable.assignments and key not in frame.function.shared:
                    frame.wish("copy", variable.name)
                frame.inferred.changed.add(key)
            for holder in (part for part in t.held_by(new.type) if part.layout):
                for kind in (it for it in kinds if holder.layout and it.meaning in holder.layout.held_twice):
                    raise RefusalError(f"it changes a `{kind}`, and a `{holder}` holds some of those in two places")
            _set(frame, key, new)
            frame.inferred.changed_kinds.update(map(object_kind, kinds))
            for kind in kinds:
                frame.sharing = frame.sharing.changing(key, kind)
            frame.sharing = frame.sharing.holding(key, added)
        case ast.Subscript(whole, index) if not isinstance(index, ast.Slice):
            _store(frame, whole, _with_part(frame, place, new), added, kinds)
        case ast.Attribute(whole, name) if name in v.present(frame.peek(whole)).type.fields:
            frame.inferred.changed_fields.add(name)
            _store(frame, whole, _with_part(frame, place, new), added, kinds)
        case _:
            raise RefusalError(f"it changes `{source_text(frame, place)}`, which is not its own")


def source_text(frame: Frame, node: ast.AST) -> str:
    """With the names that the source has."""
    variables = frame.function.variables
    return re.sub(
        r"\w+", lambda word: variables[word[0]].name if word[0] in variables else unmangled(word[0]), ast.unparse(node)
    )


def is_place(node: ast.expr) -> bool:
    while isinstance(node, ast.Attribute) or (
        isinstance(node, ast.Subscript) and not isinstance(node.slice, ast.Slice)
    ):
        node = node.value
    return isinstance(node, ast.Name)
