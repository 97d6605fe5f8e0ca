"""Tell what a call calls."""

import ast
from collections.abc import Sequence

from studio.translate import ir
from studio.translate.python import library, members, names, patterns, rounding
from studio.translate.python import types as t
from studio.translate.python import values as v
from studio.translate.python.fields import field_type
from studio.translate.python.frame import Frame
from studio.translate.python.inside.generated import RECORD
from studio.translate.python.invoking import Named, invoke
from studio.translate.python.lifting import BLANK
from studio.translate.python.meanings import Meaning, unmangled
from studio.translate.python.routines import Routine, routine_of
from studio.translate.python.simplifying import DEFAULT, MARKERS, SUB_EACH
from studio.translate.python.values import Value
from studio.translate.refusal import RefusalError

_SPECIAL = {"len": "__len__", "abs": "__abs__", "str": "__str__", "int": "__int__", "iter": "__iter__"}
_SPECIAL |= {"reversed": "__reversed__", "repr": "__repr__", "copy.copy": "__copy__"}
_UNHEARD = ("warnings.warn", "logging.", "Logger.")  # they change no result


def call(frame: Frame, node: ast.Call) -> Value:
    observer, routine = frame.world.observer, frame.function.routine
    match node.func:
        case ast.Name(name) if name in (RECORD, BLANK):
            classes, fields = _arguments(frame, node)
            class_ = classes[0].type.meaning if classes else routine.makes
            assert class_
            return members.record_of(frame, class_, fields)
        case ast.Name(name) if name == DEFAULT:
            return _default(frame, ast.literal_eval(node.args[0]))
        case ast.Name(name) if name in MARKERS:
            return library.function_call(frame, name, node)
        case ast.Name(name) if name in frame.function.inner:
            return _static_call(frame, names.outer_meaning(frame, name), node)
        case ast.Attribute(ast.Call(ast.Name("super"), given), name):
            first = next(iter(frame.function.variables)) if not routine.makes else _made_variable(frame)
            after, receiver = frame.values(given or [ast.Name("__class__"), ast.Name(first)])
            assert after.type.meaning and receiver.type.meaning
            member = observer.member(receiver.type.meaning, f">{name}>{after.type.meaning.key}")
            return members.call_member(frame, member, receiver, *_arguments(frame, node))
        case ast.Attribute(whole, name):
            type_ = v.present(frame.peek(whole)).type
            if type_.meaning is None:
                return library.method_call(frame, whole, name, node)
            if type_.kind == "static" or not field_type(type_, name):
                return _member_call(frame, type_.meaning, whole, name, node)
    function = frame.peek(node.func)
    if function.type.kind == "static" and function.type.meaning:
        return _static_call(frame, function.type.meaning, node)
    values, named = _arguments(frame, node, node.func)
    if not named and (result := frame.special("__call__", *values)):
        return result
    raise RefusalError("it calls a function that is a value")


def _made_variable(frame: Frame) -> str:
    (start, *_) = frame.function.node.body
    assert isinstance(start, ast.Assign) and isinstance(start.targets[0], ast.Name)
    return start.targets[0].id


def _default(frame: Frame, name: str) -> Value:
    """A call may change a default that it is left, so no variable of the draft may be taken for it."""
    value = names.value_of(frame, frame.world.observer.member(frame.function.routine.meaning, f"={name}"), name)
    changed = (key for key in frame.inferred.reassigned if frame.function.variables[key].name == name)
    if t.is_mutable(value.type) and any(changed):
        raise RefusalError(f"it changes the default of `{name}`, which later calls would see")
    return value


def _member_call(frame: Frame, owner: Meaning, whole: ast.expr, name: str, node: ast.Call) -> Value:
    if owner.kind == "pattern":
        return patterns.pattern_call(frame, owner, name, node.args, node.keywords)
    if owner.kind == "object":
        if f"{owner.short_name}.{name}".startswith(_UNHEARD):
            return v.NONE
        raise RefusalError(f"`{name}` of a `{owner.name}` cannot be translated yet")
    if name in ("_make", "_replace") and "tuple" in owner.lineage:
        return members.remade(frame, owner, *_arguments(frame, node, whole))
    if name == SUB_EACH:
        return patterns.module_call(frame, name, node)
    member = frame.world.observer.member(owner, name)
    if member.kind == "missing":
        raise RefusalError(f"`{owner.name}` has no `{unmangled(name)}`")
    is_object = frame.peek(whole).type.kind != "static"
    if owner.kind != "class" or member.kind == "class" or (member.kind == "builtin" and not is_object):
        return _static_call(frame, member, node)
    (receiver, *given), named = _arguments(frame, node, whole)
    return members.call_member(frame, member, v.present(receiver, members.NO_ATTRIBUTE), given, named)


def _static_call(frame: Frame, meaning: Meaning, node: ast.Call) -> Value:
    observer = frame.world.observer
    if meaning.kind == "class":
        return members.constructed(frame, meaning, *_arguments(frame, node))
    if meaning.kind == "function":
        inner = frame.function.inner.get(meaning.name)
        if inner and inner.node.lineno == meaning.line:
            routine = Routine(meaning, inner.node, observer.item_of(meaning), frame.function.inner)
        else:
            routine = routine_of(observer, meaning)
        return invoke(frame, routine, *_arguments(frame, node))
    if meaning.kind != "builtin":
        raise RefusalError(f"a `{meaning.name}` is called, and is no function")
    if meaning.name == "object.__new__" and (class_ := frame.peek(node.args[0]).type.meaning):
        return members.record_of(frame, class_, {})
    if meaning.name.startswith(_UNHEARD):
        return v.NONE
    if (stand_in := observer.meaning("", meaning.name.replace(".", "_"))).kind == "function":
        return invoke(frame, routine_of(observer, stand_in), *_arguments(frame, node))
    if meaning.name.startswith("re."):
        return patterns.module_call(frame, meaning.short_name, node)
    return _on_object(frame, meaning, node) or library.function_call(frame, meaning.name, node)


def _on_object(frame: Frame, meaning: Meaning, node: ast.Call) -> Value | None:
    """One of Python's own functions, where its first argument is an object of the source's."""
    is_method = meaning.name.rpartition(".")[0].endswith(("object", "dict", "list", "set", "Dict"))
    if not node.args or not (is_method or meaning.name in (*_SPECIAL, "type")) or isinstance(node.args[0], ast.Starred):
        return None
    if rounding.is_float(frame, node.args[0]):
        return None
    type_ = v.present(frame.peek(node.args[0])).type
    if not (type_.layout and type_.meaning):
        return None
    if meaning.name == "type":
        return v.static(type_.meaning)
    (first, *rest), named = _arguments(frame, node)
    if is_method:
        return members.call_inherited(frame, meaning, first, rest, named)
    return frame.special(_SPECIAL[meaning.name], first, *rest)


def _arguments(frame: Frame, node: ast.Call, *before: ast.expr) -> tuple[Sequence[Value], Named]:
    if any(keyword.arg is None for keyword in node.keywords):
        raise RefusalError("arguments are unpacked with `**`")
    nodes = [*before, *node.args]
    plain = [part.value if isinstance(part, ast.Starred) else part for part in nodes]
    values = frame.values([*plain, *(keyword.value for keyword in node.keywords)])
    given: list[Value] = []
    for part, value in zip(nodes, values, strict=False):
        given += _unpacked(frame, value) if isinstance(part, ast.Starred) else [value]
    return given, {keyword.arg or "": it for keyword, it in zip(node.keywords, values[len(nodes) :], strict=True)}


def _unpacked(frame: Frame, value: Value) -> list[Value]:
    if value.type == t.list_of(t.UNKNOWN, "tuple"):
        return []
    whole = frame.kept(v.as_tuple(value), "parts")
    if whole.type.kind != "tuple":
        raise RefusalError("a varying number of arguments is unpacked with `*`")
    count = len(whole.type.items)
    return [
        v.at_path(ir.projection(whole.term, at, count), it, "", whole.shares) for at, it in enumerate(whole.type.items)
    ]
