"""What loops and comprehensions share: the items, and the variables that take each in turn."""

import ast
from collections.abc import Callable
from dataclasses import dataclass, replace

from studio.translate import ir
from studio.translate.python import places, table
from studio.translate.python import types as t
from studio.translate.python import values as v
from studio.translate.python.facts import Linear, atom
from studio.translate.python.frame import Frame
from studio.translate.python.sharing import kept_in
from studio.translate.python.values import Value


@dataclass(frozen=True)
class Items:
    value: Value
    bounds: tuple[Linear, Linear] | None = None  # the least and the greatest of the numbers, or of the positions

    @property
    def is_unordered(self) -> bool:
        return self.value.type.flavour == t.UNORDERED


def items_of(frame: Frame, node: ast.expr, *, in_any_order: bool = False) -> Items:
    def lasting(linear: Linear, side: str) -> Linear:
        """The bounds are worked out once, whatever the loop then assigns."""
        if not linear.terms:
            return linear
        name = f"@{side}{getattr(node, 'lineno', 0)}x{getattr(node, 'col_offset', 0)}"
        frame.facts = frame.facts.without_atoms(name.__eq__).equating(atom(name), linear)
        return atom(name)

    match node:
        case ast.Call(ast.Name("reversed"), [ast.Call(ast.Name("range")) as inner], []):
            forward = items_of(frame, inner)
            return replace(forward, value=v.iterated(table.apply(frame, "reversed", forward.value)))
        case ast.Call(ast.Name(name), [_, *_] as arguments, []) if len(arguments) <= 3 and _is_range(frame, name):
            given = frame.values(arguments)
            value, ends = table.apply(frame, "range", *given), [arg.linear or frame.unknown() for arg in given]
            start, stop, step = [Linear(), *ends, Linear((), 1)] if len(ends) == 1 else [*ends, Linear((), 1)][:3]
            if len(ends) < 3:
                frame.facts = frame.facts.given((size := frame.unknown()) - (stop - start))
                value = replace(value, linear=stop - start if frame.proves(stop - start) else size)
            if frame.proves(step, 1) or frame.proves(step * -1, 1):
                low, high = (start, stop - 1) if frame.proves(step, 1) else (stop + 1, start)
                return Items(value, (lasting(low, "low"), lasting(high, "high")))
            return Items(value)
    value = table.items(frame, frame.value(node), in_any_order=in_any_order)
    match node:
        case ast.Call(ast.Name("enumerate"), [_], []) if value.linear:
            return Items(value, (Linear(), lasting(value.linear - 1, "high")))
    return Items(value)


def _is_range(frame: Frame, name: str) -> bool:
    is_outer = name.endswith("range") and name not in frame.function.inner
    return is_outer and frame.world.observer.member(frame.function.routine.meaning, f"^{name}").name == "range"


def bound_pattern(frame: Frame, target: ast.expr, items: Items) -> ir.Term:
    """Call it in the scope of the body, whose first steps it may add."""
    later: list[Callable[[], None]] = []

    def pattern(node: ast.expr, value: Value, bounds: tuple[Linear, Linear] | None) -> ir.Term:
        if isinstance(node, ast.Tuple) and not any(isinstance(element, ast.Starred) for element in node.elts):
            names = node.elts
        else:
            names = []
        if value.type.kind == "tuple" and len(names) == len(value.type.items):
            parts = [replace(value, type=item, shares=kept_in(value.shares, item)) for item in value.type.items]
            return ir.tuple_of([pattern(name, parts[at], None if at else bounds) for at, name in enumerate(names)])
        if bounds and value.type == t.INT:
            value = replace(value, linear=(own := frame.unknown()))
            frame.facts = frame.facts.given(own - bounds[0], bounds[1] - own)
        variable = frame.function.variables.get(node.id) if isinstance(node, ast.Name) else None
        if isinstance(node, ast.Name) and variable and node.id not in frame.scope and variable.declared_before is None:
            if not variable.reads and variable.assignments == 1:
                return ir.WILDCARD
            if node.id not in frame.inferred.reassigned and places.learn(frame, node.id, value) == value.type:
                frame.sharing = frame.sharing.rebinding(node.id, value.shares)
                return frame.name_for(node.id, may_shadow=True)
        name = frame.temporary(places.temporary_name(frame, node))
        later.append(lambda: places.assign(frame, node, replace(value, term=name)))
        return name

    whole = pattern(target, v.at_path(ir.WILDCARD, items.value.type.item, "", items.value.shares), items.bounds)
    for step in later:
        step()
    return whole
