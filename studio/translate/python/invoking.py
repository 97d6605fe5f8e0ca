"""A call of a function that is drafted too: its arguments, its result, and what it changes."""

import ast
from collections.abc import Mapping, Sequence
from dataclasses import replace

from studio.translate import ir
from studio.translate.python import aliasing, names, places
from studio.translate.python import types as t
from studio.translate.python import values as v
from studio.translate.python.frame import Callee, Frame
from studio.translate.python.routines import Routine
from studio.translate.python.sharing import kept_in, objects_in
from studio.translate.python.values import Value
from studio.translate.python.variables import defaults_of, parameters_of
from studio.translate.refusal import RefusalError

Named = Mapping[str, Value]


def back_name(placeholder: str) -> ir.Name:
    """Of the parameter through which a function is called back."""
    return ir.Name(f"{placeholder}Again")


def invoke(frame: Frame, routine: Routine, given: Sequence[Value], named: Named | None = None) -> Value:
    values = _matched(routine, given, named or {})
    defaults = {name: default for name, default in defaults_of(routine.node.args).items() if name not in values}
    is_stand_in = routine.meaning.path[0] == ""
    values |= {name: _default(frame, routine, name, it) for name, it in defaults.items() if not is_stand_in}
    callee = frame.world.callee(routine, {name: value.type for name, value in values.items()})
    for name in defaults.keys() & values.keys() & {*callee.changed, *callee.spoils}:
        if t.is_mutable(values[name].type):
            raise RefusalError(f"`{routine.name}` changes the default of `{name}`, which later calls would see")
    values |= {name: names.global_argument(frame, name, routine.meaning.file) for name in callee.globals}
    if callee.name == frame.own.name:
        frame.recursions.append((frame.facts, values))
        for name, value in values.items():
            if not t.is_known(known := frame.inferred.types.get(name, t.UNKNOWN)):
                frame.inferred.types[name] = t.join(known, t.widened(value.type))
    arguments = []
    for name, type_ in callee.parameters.items():
        if not t.is_erased(type_):
            arguments.append(v.coerced(values[name], type_).term)
        elif ir.has_effects(values[name].term):
            frame.kept(values[name], "_")
    term = ir.applied(_reference(frame, callee), *arguments)
    frame.inferred.assumed |= callee.assumed
    return _outcome(frame, callee, ir.Lifted(term) if callee.raises else term, values)


def _matched(routine: Routine, given: Sequence[Value], named: Named) -> dict[str, Value]:
    arguments = routine.node.args
    positional = [parameter.arg for parameter in (*arguments.posonlyargs, *arguments.args)][bool(routine.makes) :]
    found, extra = dict(zip(positional, given, strict=False)), given[len(positional) :]
    if arguments.vararg:
        items = v.listed(extra)
        found[arguments.vararg.arg] = replace(items, type=replace(items.type, flavour="tuple"))
    captured = routine.outer[routine.node.name].captured if routine.node.name in routine.outer else ()
    taken = {*(parameter.arg for parameter in parameters_of(arguments)[bool(routine.makes) :]), *captured}
    is_lacking = taken - {*found, *named, *defaults_of(arguments)}
    if is_lacking or (extra and not arguments.vararg) or named.keys() - taken or named.keys() & found.keys():
        raise RefusalError(f"`{routine.name}` is called with arguments that it does not name")
    return found | dict(named)


def _default(frame: Frame, routine: Routine, name: str, written: ast.expr) -> Value:
    is_literal = not any(isinstance(part, ast.Name) for part in ast.walk(written)) and ast.unparse(written) != "..."
    if is_literal or routine.outer:
        return frame.value(written)
    return names.value_of(frame, frame.world.observer.member(routine.meaning, f"={name}"), ast.unparse(written))


def _reference(frame: Frame, callee: Callee) -> ir.Term:
    """Where functions call each other, the one that was begun first is handed down to the others as an argument."""

    def open_function(name: str, type_: ir.LeanType) -> ir.Term:
        if name == frame.own.name:
            return ir.applied(ir.Const(name), *(back_name(caller) for caller, _ in frame.own.callers))
        frame.inferred.callers[name] = type_
        return back_name(name)

    if frame.world.is_open(callee):
        return open_function(callee.name, callee.lean_type)
    frame.is_called_back |= frame.own.name in dict(callee.callers)
    return ir.applied(ir.Const(callee.name), *(open_function(*caller) for caller in callee.callers))


def _outcome(frame: Frame, callee: Callee, term: ir.Term, values: Named) -> Value:
    lent = kept_in(frozenset().union(*(values[name].shares for name in callee.lends)), callee.result)
    if callee.result == t.UNKNOWN:
        raise RefusalError("nothing shows what the recursion returns")
    frame.inferred.rebinds |= callee.rebinds
    frame.inferred.changed_fields |= callee.changed_fields
    frame.fields_changed_by_calls += callee.changed_fields
    frame.late_raises += callee.raises_late
    for name in callee.spoils:
        for kind in callee.changed_kinds:
            frame.sharing = frame.sharing.outdating(values[name].shares, kind)
        frame.inferred.changed_kinds |= callee.changed_kinds
        lent = frozenset(share for share in lent if share not in values[name].shares)
    if not callee.changed:
        is_known = t.is_erased(callee.result) and not callee.raises and not ir.has_effects(term)
        return Value(ir.NOTHING if is_known else term, callee.result, shares=lent)
    results = [frame.temporary("result")] if len(callee.outputs) > len(callee.changed) else []
    after = {name: frame.temporary(places.temporary_name(frame, values[name].node)) for name in callee.changed}
    frame.steps.append(ir.Declare(ir.tuple_of([*results, *after.values()]), ir.HOLE, term))
    for name, new in after.items():
        _put_back(frame, callee, name, new, values)
    if callee.returned:
        given = values[callee.returned]
        return replace(
            v.at_path(after[callee.returned], callee.parameters[callee.returned], given.path), shares=given.shares
        )
    return Value(results[0] if results else ir.NOTHING, callee.result, shares=lent)


def _put_back(frame: Frame, callee: Callee, name: str, new: ir.Term, values: Named) -> None:
    given, changed = values[name], Value(new, callee.parameters[name])
    kinds = objects_in(changed.type) & callee.changed_kinds
    others = frozenset().union(*(argument.shares for other, argument in values.items() if other != name))
    if given.path and any(kind in kinds for _, kind in given.shares & others):
        frame.wish("aliases")
        raise RefusalError("an object is passed twice to a function that changes it")
    # A call that returns the variable that it was given stands for that variable.
    place = ast.Name(given.path) if given.path in frame.function.variables else given.node
    frame.inferred.changed_kinds |= kinds
    if place is None or not places.is_place(place):
        for kind in kinds:
            frame.sharing = frame.sharing.outdating(given.shares, kind)
        return
    if changed.type.kind == "optional" and given.type.kind not in ("optional", "none"):
        changed = Value(ir.idiom("$0.get!", new), changed.type.item)
    if name in callee.globals or (name not in callee.lends and not t.is_mutable(changed.type) and not kinds):
        places.assign(frame, place, changed)
        return
    stored = (argument.shares for other, argument in values.items() if other != name and (name, other) in callee.linked)
    added = kept_in(frozenset().union(*stored) - given.shares, changed.type, is_new=True)
    places.change(frame, place, changed, added, kinds)
    aliasing.outdate_below(frame, place, callee.rebinds)
