"""Calls of the source's own functions, methods and classes."""

import ast
from collections.abc import Mapping, Sequence
from dataclasses import replace

from studio.sources.declarations import ItemKind, SourceItem
from studio.translate import ir
from studio.translate.python import library, places
from studio.translate.python import types as t
from studio.translate.python import values as v
from studio.translate.python.frame import Callee, Frame
from studio.translate.python.lifting import BLANK, RECORD
from studio.translate.python.sharing import kept_in, objects_in
from studio.translate.python.signatures import decorators_of
from studio.translate.python.types import Ty
from studio.translate.python.values import Value
from studio.translate.python.variables import defaults_of
from studio.translate.quoting import field_name
from studio.translate.refusal import RefusalError


def global_name(frame: Frame, node: ast.expr) -> str:
    """The dotted name, if it starts outside the function and leads through modules and classes alone."""
    if isinstance(node, ast.Name):
        return "" if node.id in frame.function.variables else node.id
    base = global_name(frame, node.value) if isinstance(node, ast.Attribute) else ""
    is_scope = base and "value" not in frame.world.observer.meaning(frame.file, base)
    return f"{base}.{node.attr}" if is_scope and isinstance(node, ast.Attribute) else ""


def call(frame: Frame, node: ast.Call) -> Value:
    name, observer = global_name(frame, node.func), frame.world.observer
    if name in (RECORD, BLANK) and frame.function.owner:
        if name == RECORD:
            return _record(frame, frame.function.owner, node)
        return Value(ir.Name("default"), frame.function.owner)
    if name in frame.function.inner:
        inner = frame.function.inner[name].node
        item = next(other for other in observer.catalogue.in_file[frame.file] if other.line == inner.lineno)
        return _invoke(frame, item, node.args, node.keywords)
    if name:
        own = None if name.endswith("__") else observer.item_meant(frame.file, name)
        if own and own.kind is ItemKind.TYPE:
            maker = observer.item_named(own.file, f"{own.name}.__init__")
            if maker:
                return _invoke(frame, maker, node.args, node.keywords)
            return _record(frame, frame.world.signatures.record(own), node)
        if own:
            return _invoke(frame, own, node.args, node.keywords)
        if name == "len" and len(node.args) == 1 and (method := _method(frame, node.args[0], "__len__")):
            return _invoke(frame, method, node.args, [])
        return library.function_call(frame, name, node)
    if not isinstance(node.func, ast.Attribute):
        raise RefusalError("it calls a function that is a value")
    if method := _method(frame, node.func.value, node.func.attr):
        definition = observer.node_of(method)
        is_static = isinstance(definition, ast.FunctionDef) and "staticmethod" in decorators_of(definition)
        return _invoke(frame, method, node.args if is_static else [node.func.value, *node.args], node.keywords)
    return library.method_call(frame, node.func.value, node.func.attr, node)


def attribute(frame: Frame, whole: ast.expr, name: str) -> Value:
    if getter := _method(frame, whole, name):
        node = frame.world.observer.node_of(getter)
        if isinstance(node, ast.FunctionDef) and "property" in decorators_of(node):
            return _invoke(frame, getter, [whole], [])
    value = frame.value(whole)
    if value.type.kind == "record" and name not in value.type.fields:
        file, _, owner = value.type.flavour.rpartition(":")
        return frame.world.constant(file, f"{owner}.{name}")
    return places.field_of(frame, value, name)


def _method(frame: Frame, receiver: ast.expr, name: str) -> SourceItem | None:
    if not any(part.kind == "record" for type_ in frame.inferred.types.values() for part in t.parts_of(type_)):
        return None
    state, changes = frame.state, list(frame.changes)
    with frame.nested():
        type_ = v.present(frame.value(receiver)).type
    frame.resume([state])
    frame.changes = changes
    file, _, owner = type_.flavour.rpartition(":")
    return frame.world.observer.item_named(file, f"{owner}.{name}") if type_.kind == "record" else None


def _record(frame: Frame, type_: Ty, node: ast.Call) -> Value:
    given = dict(zip(type_.fields, node.args, strict=False))
    given |= {keyword.arg or "": keyword.value for keyword in node.keywords}
    if set(given) != set(type_.fields):
        raise RefusalError(f"a `{type_}` is made without a value for each of its fields")
    parts, wanted = frame.values(list(given.values())), dict(zip(type_.fields, type_.items, strict=True))
    fields = tuple(
        (field_name(name), v.coerced(part, wanted[name]).term) for name, part in zip(given, parts, strict=True)
    )
    return v.built_from(ir.Record(fields), type_, parts)


def _matched(
    arguments: ast.arguments, given: Sequence[ast.expr], named: Sequence[ast.keyword], skip: int
) -> dict[str, ast.expr]:
    positional = [*arguments.posonlyargs, *arguments.args][skip:]
    found = {parameter.arg: node for parameter, node in zip(positional, given, strict=False)}
    if arguments.vararg:
        found[arguments.vararg.arg] = ast.Call(
            ast.Name("tuple", ast.Load()), [ast.List(list(given[len(positional) :]))], []
        )
    if any(isinstance(arg, ast.Starred) for arg in given[: len(positional)]) or any(
        parameter.arg is None for parameter in named
    ):
        raise RefusalError("arguments are unpacked with `*`")
    return found | {parameter.arg or "": parameter.value for parameter in named}


def _invoke(frame: Frame, item: SourceItem, given: Sequence[ast.expr], named: Sequence[ast.keyword]) -> Value:
    definition = frame.world.observer.node_of(item)
    if not isinstance(definition, ast.FunctionDef):
        raise RefusalError(f"`{item.name}` is not a plain function")
    nodes = _matched(definition.args, given, named, skip=definition.name == "__init__")
    for name, default in defaults_of(definition.args).items():
        if (
            name not in nodes
            and item.file != frame.file
            and any(isinstance(part, ast.Name) for part in ast.walk(default))
        ):
            raise RefusalError(f"the default of `{name}` is a name in another file")
        nodes.setdefault(name, default)
    values = dict(zip(nodes, frame.values(list(nodes.values())), strict=True))
    if item == frame.function.item:
        callee = frame.own
        frame.recursions.append((frame.facts, values))
        for name, value in values.items():
            if not t.is_known(known := frame.inferred.types.get(name, t.UNKNOWN)):
                frame.inferred.types[name] = t.join(known, t.widened(value.type))
    else:
        callee = frame.world.callee(item, {name: arg.type for name, arg in values.items()}, frame.function.inner)
    if set(values) != set(callee.parameters):
        raise RefusalError(f"`{item.name}` is called with the wrong arguments")
    term = ir.applied(
        ir.Const(callee.name), *(_argument(values[name], type_, item) for name, type_ in callee.parameters.items())
    )
    return _outcome(frame, callee, ir.Lifted(term) if callee.raises else term, nodes, values)


def _argument(value: Value, wanted: Ty, item: SourceItem) -> ir.Term:
    if value.type.flavour == t.UNORDERED:
        v.iterated(value)
    if not t.fits(v.present(value).type, wanted):
        raise RefusalError(f"`{item.name}` takes a `{wanted}`, and is given a `{value.type}`")
    return v.coerced(value, wanted).term


def _outcome(
    frame: Frame, callee: Callee, term: ir.Term, nodes: Mapping[str, ast.expr], values: Mapping[str, Value]
) -> Value:
    lent = kept_in(frozenset().union(*(values[name].shares for name in callee.lends)), callee.result)
    if not callee.changed:
        if callee.result == t.UNKNOWN:
            raise RefusalError("nothing shows what the recursion returns")
        return Value(term, callee.result, shares=lent)
    has_result = len(callee.outputs) > len(callee.changed)
    results = [frame.temporary("result")] if has_result else []
    updated = [frame.temporary(places.temporary_name(frame, nodes[name])) for name in callee.changed]
    names = [*results, *updated]
    frame.steps.append(ir.Declare(ir.tuple_of(names), ir.HOLE, term))
    after = dict(zip(callee.changed, updated, strict=True))
    for name, new in after.items():
        others = frozenset().union(*(argument.shares for other, argument in values.items() if other != name))
        if values[name].shares & others and values[name].path:
            raise RefusalError("an object is passed twice to a function that changes it")
        # A call that returns the variable that it was given stands for that variable.
        place = ast.Name(values[name].path) if values[name].path in frame.function.variables else nodes[name]
        if not places.is_place(place):
            frame.sharing = frame.sharing.outdating(values[name].shares, callee.parameters[name])
        else:
            changed = Value(new, callee.parameters[name])
            if changed.type.kind == "optional" and values[name].type.kind not in ("optional", "none"):
                changed = Value(ir.idiom("$0.get!", new), changed.type.item)
            places.change(frame, place, changed)
            if root := next((part.id for part in ast.walk(place) if isinstance(part, ast.Name)), None):
                for kind in objects_in(changed.type):
                    frame.sharing = frame.sharing.changing(root, kind)
    if callee.returned:
        return replace(
            v.at_path(after[callee.returned], callee.parameters[callee.returned], values[callee.returned].path),
            shares=values[callee.returned].shares,
        )
    return Value(names[0] if has_result else ir.NOTHING, callee.result, shares=lent)
