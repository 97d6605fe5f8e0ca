"""The `decreases` of functions that call each other, as rows of `Nat`s that fall wherever the source's do."""

from collections.abc import Sequence
from functools import partial

from studio.translate import ir
from studio.translate.refusal import RefusalError
from studio.translate.verified import numbers
from studio.translate.verified import sorts as s
from studio.translate.verified.definitions import bind_parameters, settled
from studio.translate.verified.folds import cases_of
from studio.translate.verified.scope import EQUALITY, Prototype, Scope, Typed

_UNORDERED = ("fn", "iset", "imap")


def measures(members: Sequence[tuple[Scope, Prototype]]) -> list[list[ir.Term]]:
    """A row for each function, all of one length, to be compared from the left."""
    stated = [settled(scope, partial(_stated, scope, own)) for scope, own in members]
    lengths, rows = {len(values) for values in stated}, [list[ir.Term]() for _ in members]
    for at in range(max(lengths)):
        column = [values[at] for values in stated if at < len(values)]
        if members[0][0].world.names.is_rust and len({s.is_number(value.sort) for value in column}) > 1:
            raise RefusalError("a `decreases` compares a number with a datatype")
        is_signed = any(map(_is_signed, column))
        for (scope, own), values, row in zip(members, stated, rows, strict=True):
            if at in lengths:  # where all else is equal, a shorter `decreases` is the greater
                row.append(ir.Number(int(at == len(values))))
            row.append(_size(scope, values[at], is_signed=is_signed) if at < len(values) else ir.Number(0))
            own.needs |= scope.needs
    if not rows[0]:
        raise RefusalError("it has no `decreases`, and its parameters suggest none")
    return rows


def _stated(scope: Scope, own: Prototype) -> list[Typed]:
    bind_parameters(scope, own)
    scope.entry, syntax, names = dict(scope.locals), own.syntax, scope.world.names
    if not syntax.is_proved:
        raise RefusalError(f"the source does not prove that `{own.item.declaration.name}` ends")
    if syntax.decreases:
        with scope.specification():
            values = [scope.typed(measure) for measure in syntax.decreases]
        own.is_classical |= scope.is_classical
        return values
    # Dafny's guess would start with what is read, and would pass over a parameter whose type is abstract.
    if names.is_rust or own.item.context or names.remark(own.item) or any(map(s.holds_array, own.parameters)):
        raise RefusalError(f"`{own.item.declaration.name}` has no `decreases`")
    values = [scope.locals[parameter.name] for parameter in syntax.parameters]
    return [
        value for value in values if not s.carrier(value.sort).name.startswith(("'", *_UNORDERED)) or _is_data(value)
    ]


def _is_data(value: Typed) -> bool:
    return isinstance(s.carrier(value.sort).of, s.Data)


def _is_signed(value: Typed) -> bool:
    return s.carrier(value.sort) == s.INT or (s.machine(value.sort) or ("",))[0] == "i"


def _size(scope: Scope, value: Typed, *, is_signed: bool) -> ir.Term:
    kind = s.carrier(value.sort)
    if s.is_number(kind) or kind == s.CHAR:
        if not is_signed:
            return numbers.converted(scope, value.term, kind, s.NAT)
        # Dafny lets a measure fall from 0 to below it.
        whole = scope.anchored(numbers.converted(scope, value.term, kind, s.INT), s.INT)
        return ir.idiom("$0.toNat", ir.Infix("+", whole, ir.Number(1)))
    term = scope.anchored(scope.as_bool(value), kind)
    # In Verus a sequence may fall though it repeats an item, and a function's values are below it.
    is_ranked = not scope.world.names.is_rust or (
        _is_data(value) and not any(part.name in _UNORDERED for part in s.parts(kind, set()))
    )
    if not is_ranked or kind.is_array or not (cases_of(kind) or kind in (s.BOOL, s.UNIT)):
        raise RefusalError(f"a `decreases` is a `{kind}`, which gives no count")
    if kind == s.BOOL:
        return ir.idiom("$0.toNat", term)
    if kind.name in ("set", "map"):
        scope.need(EQUALITY, kind.args[0])
        return ir.idiom("$0.eraseDups.length", term if kind.name == "set" else ir.applied("Source.keys", term))
    if kind.name == "multiset":
        return ir.idiom("$0.length", term)
    return scope.world.rank(term, kind, scope.item.declaration)
