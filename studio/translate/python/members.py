"""Objects of the source's classes: their making, their attributes and their methods, all resolved statically."""

import ast
from collections.abc import Sequence

from studio.translate import ir
from studio.translate.python import library, names, places
from studio.translate.python import values as v
from studio.translate.python.fields import field_type, learn_field
from studio.translate.python.frame import Frame, Held
from studio.translate.python.inside.wire import BASE
from studio.translate.python.invoking import Named, invoke
from studio.translate.python.meanings import Meaning, unmangled
from studio.translate.python.routines import constructor_of, routine_of
from studio.translate.python.simplifying import expression
from studio.translate.python.values import Value
from studio.translate.refusal import RefusalError

NO_ATTRIBUTE = '(.other "AttributeError")'
_HOOKS = ("__getattribute__", "__setattr__")


def constructed(frame: Frame, class_: Meaning, given: Sequence[Value], named: Named) -> Value:
    observer = frame.world.observer
    if "BaseException" in class_.lineage:
        raise RefusalError("an exception is kept as a value")
    routine = constructor_of(observer, class_)
    if routine.makes and observer.member(class_, "__new__").kind == "function":
        frame.inferred.assumed.add(f"`{class_.name}.__new__` makes a plain `{class_.name}`")
    return invoke(frame, routine, given if routine.makes else [v.static(class_), *given], named)


def remade(frame: Frame, class_: Meaning, given: Sequence[Value], named: Named) -> Value:
    """A named tuple's `_make` and `_replace`."""
    type_, whole = frame.world.signatures.record(class_), frame.kept(v.as_tuple(given[-1]), "parts")
    count = len(type_.fields)
    if whole.type.kind != "tuple" or len(whole.type.items) != count or named.keys() - type_.fields.keys():
        raise RefusalError(f"a `{class_.name}` is made from parts that are not known one by one")
    parts = [
        Value(ir.projection(whole.term, at, count), its, shares=whole.shares) for at, its in enumerate(whole.type.items)
    ]
    return record_of(frame, class_, dict(zip(type_.fields, parts, strict=True)) | dict(named))


def record_of(frame: Frame, class_: Meaning, fields: Named) -> Value:
    """The fields that are not given are blank."""
    type_ = frame.world.signatures.record(class_)
    assert type_.layout
    for hook in (name for name in _HOOKS if frame.world.observer.member(class_, name).kind == "function"):
        raise RefusalError(f"`{class_.name}` has its own `{hook}`")
    fields = {
        name: value
        for name, value in fields.items()
        if field_type(type_, name) != value.type or value.type.kind != "static"
    }
    terms = {name: v.coerced(value, learn_field(type_, name, value.type)).term for name, value in fields.items()}
    terms |= {name: ir.Name("default") for name in type_.fields if name not in fields}
    record = ir.Record(tuple((type_.layout.label(name), term) for name, term in terms.items()))
    return v.built_from(record if fields else ir.Name("default"), type_, fields.values())


def attribute(frame: Frame, whole: Value, name: str) -> Value:
    if whole.type.kind == "static" and whole.type.meaning:
        return names.member_value(frame, whole.type.meaning, name)
    whole = v.present(whole, NO_ATTRIBUTE)
    class_ = whole.type.meaning
    if class_ is None:
        raise RefusalError(f"the attribute `{unmangled(name)}` of a `{whole.type}` cannot be translated yet")
    member = frame.world.observer.member(class_, name)
    if name == "__class__":
        return v.static(class_)
    if member.kind == "property":
        return invoke(frame, routine_of(frame.world.observer, frame.world.observer.member(member, "@fget")), [whole])
    if own := field_type(whole.type, name):
        if own.kind == "static" and own.meaning:
            frame.inferred.assumed.add(f"the field `{unmangled(name)}` is `{own.meaning.name}`")
            return v.static(own.meaning)
        return places.field_of(frame, whole, name)
    if member.kind == "missing":
        raise RefusalError(f"no `{class_.name}` that could be made has a field `{unmangled(name)}`")
    if member.kind in ("function", "builtin") and member.binding != "static":
        raise RefusalError(f"the method `{unmangled(name)}` is used as a value")
    return names.member_value(frame, class_, name)


def call_member(frame: Frame, member: Meaning, receiver: Value, given: Sequence[Value], named: Named) -> Value:
    """`receiver` is an object, or else its class."""
    class_ = receiver.type.meaning
    assert class_
    if member.name == "object.__new__" and not receiver.type.layout:
        return record_of(frame, class_, {})
    if member.kind == "builtin" and receiver.type.layout:
        return call_inherited(frame, member, receiver, given, named)
    routine = routine_of(frame.world.observer, member)
    if member.binding == "class":
        return invoke(frame, routine, [v.static(class_), *given], named)
    return invoke(frame, routine, [receiver, *given] if receiver.type.layout and not member.binding else given, named)


def special(frame: Frame, name: str, given: Sequence[Value]) -> Value | None:
    if not (given[0].type.item if given[0].type.kind == "optional" else given[0].type).layout:
        return None
    receiver = v.present(given[0])
    assert receiver.type.meaning
    member = frame.world.observer.member(receiver.type.meaning, name.partition("@")[0])
    if member.kind == "property" and name.endswith("@fset"):
        member = frame.world.observer.member(member, "@fset")
    elif name.endswith("@fset") or (member.kind != "function" and member.name.startswith("object.")):
        return None
    is_usable = member.kind == "function" or (
        member.kind == "builtin" and name in (*library.AS_OPERATORS, "__setitem__", "__delitem__")
    )
    return call_member(frame, member, receiver, given[1:], {}) if is_usable else None


def call_inherited(frame: Frame, member: Meaning, receiver: Value, given: Sequence[Value], named: Named) -> Value:
    """A method that the class has from one of Python's own."""
    name, type_ = member.short_name, receiver.type
    assert type_.layout and type_.meaning
    if name == "__init__" and not given and not named:
        return v.NONE
    is_overridden = "OrderedDict" in type_.meaning.lineage and name in (
        "pop",
        "popitem",
        "setdefault",
        "update",
        "copy",
    )
    is_overridden |= (
        name == "__getitem__" and frame.world.observer.member(type_.meaning, "__missing__").kind != "missing"
    )
    if named or is_overridden or not (type_.meaning.text or type_.layout.is_tuple):
        raise RefusalError(f"`{member.name}` on a `{type_}` cannot be translated yet")
    whole: ast.expr = (
        Held(v.as_tuple(receiver)) if type_.layout.is_tuple else ast.Attribute(receiver.node or Held(receiver), BASE)
    )
    held = [Held(frame.kept(value, "value") if ir.has_effects(value.term) else value) for value in given]
    if name in library.AS_OPERATORS:
        return frame.value(
            expression(library.AS_OPERATORS[name], frame.function.node, whole=whole, first=next(iter(held), whole))
        )
    if name == "__setitem__":
        places.assign(frame, ast.Subscript(whole, held[0], ast.Store()), held[1].held)
    elif name == "__delitem__":
        places.delete(frame, whole, held[0])
    else:
        name = {"__init__": "extend" if type_.meaning.text in ("list", "deque") else "update"}.get(name, name)
        return library.method_call(frame, whole, name, ast.Call(whole, list(held), []))
    return v.NONE
