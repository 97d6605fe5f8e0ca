"""A function as a definition. Recursion gets a measure where one is plain, and fuel where none is."""

import ast
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import permutations

from studio.translate import form as f
from studio.translate.python import loops, statements
from studio.translate.python import types as t
from studio.translate.python.conditions import fallible
from studio.translate.python.expressions import evaluate
from studio.translate.python.facts import Linear, atom
from studio.translate.python.frame import Callee, Frame, Function, Lessons, World
from studio.translate.python.types import Ty
from studio.translate.python.values import Value
from studio.translate.refusal import RefusalError

_MOST_PASSES = 40
_MOST_MEASURES = 3
_FUEL = f.Name("fuel")


@dataclass(frozen=True)
class Version:
    """One way to write the function. Its last definition is the function itself."""

    definitions: tuple[f.Definition, ...]
    callee: Callee


def versions(world: World, function: Function, parameters: Mapping[str, Ty], name: str) -> Iterator[Version]:
    """The best first."""
    frame, binders = _settled(world, function, parameters, name, raises=False)
    if not frame.recursions:
        yield Version((_definition(frame, binders),), frame.own)
        return
    for measure in list(_measures(frame, binders))[:_MOST_MEASURES]:
        yield Version((replace(_definition(frame, binders), measure=measure),), frame.own)
    frame, binders = _settled(world, function, parameters, name, raises=True)
    whole, helper = _definition(frame, binders), f.Reference(f"{name}WithFuel")
    inner = f.rewritten(whole.body, lambda node: f.applied(helper, _FUEL) if node == f.Reference(name) else node)
    arms = (((f.Number(0),), f.applied("throw", f.Name(".outOfFuel"))), ((f.Infix("+", _FUEL, f.Number(1)),), inner))
    fuelled = f.Definition(
        helper.name, (f.Binder("fuel", f.NAT), *whole.binders), whole.result, f.Match((_FUEL,), arms)
    )
    arguments = [
        Value(f.Name(each.name), type_) for each, type_ in zip(binders, frame.own.parameters.values(), strict=True)
    ]
    start = f.applied(helper, loops.generous_fuel(arguments), *(each.term for each in arguments))
    yield Version((fuelled, replace(whole, body=start)), frame.own)


def _own(lessons: Lessons, names: list[str], name: str) -> Callee:
    changed = tuple(each for each in names if each in lessons.changed)
    returned = next(iter(lessons.returned)) if len(lessons.returned) == 1 else ""
    is_result = returned in changed and lessons.types[returned].kind != "optional"
    types = {each: lessons.types[each] for each in names}
    return Callee(
        name, types, lessons.result, lessons.raises, changed, returned if is_result else "", frozenset(lessons.lends)
    )


def _settled(
    world: World, function: Function, parameters: Mapping[str, Ty], name: str, *, raises: bool
) -> tuple[Frame, list[f.Binder]]:
    lessons = Lessons(dict(parameters), raises=raises)
    for _ in range(_MOST_PASSES):
        before = lessons.copy()
        frame = Frame(world, function, lessons, _own(lessons, list(parameters), name), evaluate)
        binders = _run(frame)
        if lessons != before:
            # What seemed able to raise, while types were missing, may not be.
            lessons.raises = raises if lessons.types != before.types else lessons.raises
            continue
        if frame.recursions and lessons.result == t.UNKNOWN:
            lessons.result = world.signatures.annotated(function.item.file, function.node.returns)
            if lessons.result != t.UNKNOWN:
                continue
        if frame.refusal:
            raise frame.refusal
        if lessons.result == t.UNKNOWN:
            raise RefusalError("it never returns", function.node.lineno)
        return frame, binders
    raise RefusalError("its types do not settle: a value seems to hold itself", function.node.lineno)


def _run(frame: Frame) -> list[f.Binder]:
    binders = []
    for key, type_ in frame.own.parameters.items():
        name = frame.name_for(key, may_shadow=False)
        binders.append(f.Binder(name.text, t.lean_type(type_)))
        frame.steps += [f.Declare(name, f.HOLE, name, True)] if key in frame.lessons.reassigned else []
        if linear := _size(key, type_):
            frame.facts = (
                frame.facts.equating(atom(f"@start{key}"), linear) if frame.function.may_recurse else frame.facts
            )
    statements.block(frame, [*frame.function.node.body, ast.copy_location(ast.Return(None), frame.function.node)])
    frame.lessons.raises |= frame.refusal is None and f.raises(tuple(frame.steps))
    return binders


def _size(key: str, type_: Ty) -> Linear | None:
    return atom(key) if type_ == t.INT else atom(f"#{key}") if type_.kind in ("list", "str") else None


def _measures(frame: Frame, binders: list[f.Binder]) -> Iterator[f.Term]:
    """Sizes, and their differences and sums, that every recursive call is known to lower."""
    sizes = {key: size for key, type_ in frame.own.parameters.items() if (size := _size(key, type_))}
    terms = {
        sizes[key].atoms[0]: Value(f.Name(each.name), frame.own.parameters[key])
        for key, each in zip(frame.own.parameters, binders, strict=True)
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

        slack = next((each for each in (0, 1, 2) if is_lowered(each)), None)
        if slack is not None:
            measure = sum((sizes[key] * factor for key, factor in factors.items()), Linear((), slack))
            term = loops.linear_term(measure, terms)
            yield term.term if isinstance(term, f.Ascribed) else f.idiom("$0.toNat", term)


def _definition(frame: Frame, binders: list[f.Binder]) -> f.Definition:
    steps, result = tuple(frame.steps), f.product([t.lean_type(each) for each in frame.own.outputs])
    steps = _nested(steps) if frame.recursions else steps
    body = f.action_term(steps) if frame.own.raises else f.pure_term(steps)
    result = fallible(result) if frame.own.raises else result
    return f.Definition(frame.own.name, tuple(binders), result, body, frame.function.item.doc)


def _nested(steps: f.Block) -> f.Block:
    """What follows an `if` that leaves goes under its `else`, where the proof of termination can see the condition."""
    for index, step in enumerate(steps[:-1]):
        if (
            isinstance(step, f.Branch)
            and not step.otherwise
            and step.then
            and isinstance(step.then[-1], f.Return | f.Run)
        ):
            return (*steps[:index], replace(step, otherwise=_nested(steps[index + 1 :])))
    return steps
