"""Changes to variables, and to the items and fields inside them. Each becomes a new value for the whole variable."""

from collections.abc import Sequence
from dataclasses import replace

from studio.translate import ir
from studio.translate.flow import names_in
from studio.translate.parsing import Expr
from studio.translate.refusal import RefusalError
from studio.translate.verified import library
from studio.translate.verified import sorts as s
from studio.translate.verified.matching import field_word
from studio.translate.verified.numbers import coerced
from studio.translate.verified.scope import Prototype, Scope, Typed


def split(place: Expr) -> tuple[Expr, list[Expr]]:
    """The variable, and the selections that lead from it to the place."""
    if place.op in ("borrow", "dereference"):
        return split(place.args[0])
    if place.op == "dot" or (place.op == "library" and place.text in ("index", "items")):
        root, path = split(place.args[0])
        return root, [*path, place]
    return place, []


def store(scope: Scope, changes: Sequence[tuple[Expr, Typed]], *, in_place: bool = False) -> None:
    """All at once: the values and the indices are those from before. `in_place` says that no variable is rebound."""
    news: dict[str, Typed] = {}
    for place, value in changes:
        root, path = split(place)
        if root.text == "_":
            continue
        variable = scope.locals.get(root.text) if root.op == "name" else None
        if variable is None or not variable.is_mutable:
            raise RefusalError("it changes a value through a reference that cannot be followed")
        if s.carrier(variable.sort).is_array and (path or in_place):
            scope.aliases.note_change(root.text)
        news[root.text] = replace(variable, term=_stored(scope, news.get(root.text, variable), path, value))
    targets, values = [scope.locals[name].term for name in news], [new.term for new in news.values()]
    if any(target in ir.nodes(tuple(values[at + 1 :])) for at, target in enumerate(targets)):
        scope.emit(ir.Assign(ir.tuple_of(targets), ir.tuple_of(values)))
    else:
        scope.emit(*map(ir.Assign, targets, values))


def _stored(scope: Scope, whole: Typed, path: Sequence[Expr], value: Typed) -> ir.Term:
    if not path or path[0].text == "items":
        return coerced(scope, value, whole.sort)
    selection, kind = path[0], s.carrier(whole.sort)
    if kind.name == "?":
        raise s.UnresolvedError
    if selection.op == "library" and kind.name == "seq":
        if path[1:] and s.carrier(kind.args[0]).is_array:
            raise RefusalError("it changes an array that is inside another, and may be shared")
        index = scope.typed(selection.args[1])
        old = library.apply(scope, selection, "index", [whole, index]).term if path[1:] else ir.WILDCARD
        item = Typed(_stored(scope, Typed(old, kind.args[0]), path[1:], value), kind.args[0])
        return library.apply(scope, selection, "update", [whole, index, item]).term
    if kind.name == "tuple" and selection.text.isdigit():
        parts, at = unpacked(whole, len(kind.args)), int(selection.text)
        new = _stored(scope, parts[at], path[1:], value)
        return ir.tuple_of([new if part is parts[at] else part.term for part in parts])
    if isinstance(kind.of, s.Data) and kind.of.is_structure and scope.world.names.is_rust:
        (fields,), name = s.fields_of(kind).values(), field_word(selection.text)
        part = Typed(ir.idiom(f"$0.{name}", whole.term), fields[selection.text])
        return ir.Record(((name, _stored(scope, part, path[1:], value)),), whole.term)
    raise RefusalError(f"a change inside a `{kind}` cannot be translated yet")


def unpacked(whole: Typed, count: int) -> list[Typed]:
    if count == 1:
        return [whole]
    kind = s.carrier(whole.sort)
    if kind.name != "tuple" or len(kind.args) != count:
        raise s.UnresolvedError if kind.name == "?" else RefusalError(f"a `{kind}` is not {count} values")
    return [Typed(ir.projection(whole.term, at, count), sort) for at, sort in enumerate(kind.args)]


def named(scope: Scope, value: Typed, word: str = "outcome") -> Typed:
    """The value as a variable, so that it is worked out once, and now."""
    name = scope.fresh(word)
    scope.emit(ir.Declare(name, scope.lean_type(value.sort), scope.as_bool(value)))
    return Typed(name, value.sort, is_fresh=value.is_fresh)


def after_call(scope: Scope, callee: Prototype, arguments: Sequence[Expr | Typed], outputs: Typed) -> Typed:
    """Stores what a call gives back for its changed arguments. Gives its results."""
    places = [_place_of(arguments[at]) for at in callee.syntax.changed]
    for place in places:
        root = split(place)[0].text
        others = [argument for argument in arguments if _origin(argument) is not place]
        if any(root in _arrays_passed(scope, other) for other in others):
            raise RefusalError(f"`{root}` is passed twice to a method that changes it")
    count = len(callee.syntax.real_results)
    parts = unpacked(named(scope, outputs) if count + len(places) > 1 else outputs, count + len(places))
    store(scope, list(zip(places, parts[count:], strict=True)), in_place=True)
    results = parts[:count]
    return Typed(ir.tuple_of([part.term for part in results]), s.product([part.sort for part in results]))


def _origin(argument: Expr | Typed) -> Expr | None:
    return argument.place if isinstance(argument, Typed) else argument


def _place_of(argument: Expr | Typed) -> Expr:
    if place := _origin(argument):
        return place
    raise RefusalError("a function that changes an argument is used as a value")


def _arrays_passed(scope: Scope, argument: Expr | Typed) -> set[str]:
    node = _origin(argument)
    if node is None or scope.world.names.is_rust or not s.holds_array(scope.typed(node).sort):
        return set()
    return node.names


def changed_by_library(scope: Scope, whole: Typed, name: str, given: Sequence[Expr], site: Expr) -> Typed:
    """A method such as `Vec::pop`: the line `name!` is the receiver afterwards, and `name?` is what it returns."""
    arguments: list[Typed | Expr] = [whole, *given]
    if any(node.op == "borrow" for node in given):
        raise RefusalError(f"`{name}` changes its argument too, which cannot be translated yet")
    arguments = [argument if isinstance(argument, Typed) else scope.typed(argument) for argument in arguments]
    result = Typed(ir.NOTHING, s.UNIT)
    if library.has(f"{name}?", whole.sort):
        result = named(scope, library.apply(scope, site, f"{name}?", arguments), "taken")
    store(scope, [(_place_of(whole), library.apply(scope, site, f"{name}!", arguments))])
    return result


def assigned_in(steps: Sequence[ir.Step]) -> list[str]:
    """A name is there once for each assignment."""
    return [name for node in ir.nodes(tuple(steps)) if isinstance(node, ir.Assign) for name in names_in(node.pattern)]
