"""A function as a definition. Recursion gets a measure where one is plain, and fuel where none is."""

import ast
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import permutations

from studio.translate import ir
from studio.translate.lowering import lowered
from studio.translate.python import loops, statements
from studio.translate.python import types as t
from studio.translate.python.conditions import fallible
from studio.translate.python.expressions import evaluate
from studio.translate.python.facts import Linear, atom
from studio.translate.python.frame import Callee, Frame, Inferred, PythonFunction, PythonWorld
from studio.translate.python.types import Ty
from studio.translate.python.values import Value
from studio.translate.refusal import RefusalError

_MOST_PASSES = 40
_MOST_MEASURES = 3
_FUEL = ir.Name("fuel")


@dataclass(frozen=True)
class Version:
    """One way to write the function. Its last definition is the function itself."""

    definitions: Sequence[ir.Def]
    callee: Callee


def versions(
    world: PythonWorld, function: PythonFunction, parameters: Mapping[str, Ty], name: str
) -> Iterator[Version]:
    """The best first."""
    frame, binders = _settled(world, function, parameters, name, raises=False)
    *own_loops, whole = lowered(_definition(frame, binders), world.loop_names(name))
    if not frame.recursions:
        yield Version((*own_loops, whole), frame.own)
        return
    for measure in list(_measures(frame, binders))[:_MOST_MEASURES]:
        yield Version((*own_loops, replace(whole, measure=measure)), frame.own)
    frame, binders = _settled(world, function, parameters, name, raises=True)
    *own_loops, whole = lowered(_definition(frame, binders), world.loop_names(name))
    helper = ir.Const(f"{name}WithFuel")
    inner = ir.rewritten(whole.body, lambda node: ir.applied(helper, _FUEL) if node == ir.Const(name) else node)
    arms = (((ir.Number(0),), loops.OUT_OF_FUEL), ((ir.Infix("+", _FUEL, ir.Number(1)),), inner))
    fuelled = ir.Def(helper.name, (ir.Binder("fuel", ir.NAT), *whole.binders), whole.result, ir.Match((_FUEL,), arms))
    arguments = [
        Value(ir.Name(binder.name), type_) for binder, type_ in zip(binders, frame.own.parameters.values(), strict=True)
    ]
    start = ir.applied(helper, loops.generous_fuel(arguments), *(argument.term for argument in arguments))
    yield Version((*own_loops, fuelled, replace(whole, body=start)), frame.own)


def _own(inferred: Inferred, names: list[str], name: str) -> Callee:
    changed = tuple(key for key in names if key in inferred.changed)
    returned = next(iter(inferred.returned)) if len(inferred.returned) == 1 else ""
    is_result = returned in changed and inferred.types[returned].kind != "optional"
    types = {key: inferred.types[key] for key in names}
    return Callee(
        name, types, inferred.result, inferred.raises, changed, returned if is_result else "", frozenset(inferred.lends)
    )


def _settled(
    world: PythonWorld, function: PythonFunction, parameters: Mapping[str, Ty], name: str, *, raises: bool
) -> tuple[Frame, list[ir.Binder]]:
    inferred = Inferred(dict(parameters), raises=raises)
    for _ in range(_MOST_PASSES):
        before = inferred.copy()
        frame = Frame(world, function, inferred, _own(inferred, list(parameters), name), evaluate)
        binders = _run(frame)
        if inferred != before:
            # What seemed able to raise, while types were missing, may not be.
            inferred.raises = raises if inferred.types != before.types else inferred.raises
            continue
        if frame.recursions and inferred.result == t.UNKNOWN:
            inferred.result = world.signatures.annotated(function.item.file, function.node.returns)
            if inferred.result != t.UNKNOWN:
                continue
        if frame.refusal:
            raise frame.refusal
        if inferred.result == t.UNKNOWN:
            raise RefusalError("it never returns", function.node.lineno)
        return frame, binders
    raise RefusalError("its types do not settle: a value seems to hold itself", function.node.lineno)


def _run(frame: Frame) -> list[ir.Binder]:
    binders = []
    for key, type_ in frame.own.parameters.items():
        name = frame.name_for(key, may_shadow=False)
        binders.append(ir.Binder(name.text, t.lean_type(type_)))
        frame.steps += [ir.Declare(name, ir.HOLE, name, True)] if key in frame.inferred.reassigned else []
        if (linear := _size(key, type_)) and frame.function.may_recurse:
            frame.facts = frame.facts.equating(atom(f"@start{key}"), linear)
    statements.block(frame, [*frame.function.node.body, ast.copy_location(ast.Return(None), frame.function.node)])
    frame.inferred.raises |= frame.refusal is None and ir.raises(tuple(frame.steps))
    return binders


def _size(key: str, type_: Ty) -> Linear | None:
    return atom(key) if type_ == t.INT else atom(f"#{key}") if type_.kind in ("list", "str") else None


def _measures(frame: Frame, binders: list[ir.Binder]) -> Iterator[ir.Term]:
    """Sizes, and their differences and sums, that every recursive call is known to lower."""
    sizes = {key: size for key, type_ in frame.own.parameters.items() if (size := _size(key, type_))}
    terms = {
        sizes[key].atoms[0]: Value(ir.Name(binder.name), frame.own.parameters[key])
        for key, binder in zip(frame.own.parameters, binders, strict=True)
        if key in sizes
    }
    pairs = [
        {one: 1, other: sign} for sign in (-1, 1) for one, other in permutations(sizes, 2) if sign < 0 or one < other
    ]
    for factors in [*({key: 1} for key in sizes), *pairs]:
        old = sum((atom(f"@start{key}") * factor for key, factor in factors.items()), Linear())

        def is_lowered(slack: int, factors: dict[str, int] = factors, old: Linear = old) -> bool:
            return all(
                all(values[key].linear for key in factors)
                and facts.proves(old + slack - 1)
                and facts.proves(
                    old
                    - sum(((values[key].linear or Linear()) * factor for key, factor in factors.items()), Linear())
                    - 1
                )
                for facts, values in frame.recursions
            )

        slack = next((count for count in (0, 1, 2) if is_lowered(count)), None)
        if slack is not None:
            measure = sum((sizes[key] * factor for key, factor in factors.items()), Linear((), slack))
            term = loops.linear_term(measure, terms)
            yield term.term if isinstance(term, ir.Ascribed) else ir.idiom("$0.toNat", term)


def _definition(frame: Frame, binders: list[ir.Binder]) -> ir.Def:
    steps, result = tuple(frame.steps), ir.product([t.lean_type(output) for output in frame.own.outputs])
    steps = _nested(steps) if frame.recursions else steps
    body = ir.action_term(steps) if frame.own.raises else ir.pure_term(steps)
    result = fallible(result) if frame.own.raises else result
    return ir.Def(frame.own.name, tuple(binders), result, body, frame.function.item.doc)


def _nested(steps: ir.Block) -> ir.Block:
    """What follows an `if` that leaves goes under its `else`, where the proof of termination can see the condition."""
    for index, step in enumerate(steps[:-1]):
        if (
            isinstance(step, ir.Branch)
            and not step.otherwise
            and step.then
            and isinstance(step.then[-1], ir.Return | ir.Perform)
        ):
            return (*steps[:index], replace(step, otherwise=_nested(steps[index + 1 :])))
    return steps
