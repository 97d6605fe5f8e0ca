"""A function as a definition. Recursion gets a measure where one is plain, and fuel where none is."""

import ast
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import count, permutations

from studio.translate import ir
from studio.translate.lowering import lowered
from studio.translate.python import loops, statements
from studio.translate.python import types as t
from studio.translate.python.expressions import evaluate
from studio.translate.python.facts import Linear, atom
from studio.translate.python.frame import Callee, Frame, Inferred, PythonFunction, PythonWorld, Wish, WishError
from studio.translate.python.inside.wire import decode
from studio.translate.python.invoking import back_name
from studio.translate.python.members import special
from studio.translate.python.places import UnknownTypeError
from studio.translate.python.preparing import prepared
from studio.translate.python.routines import Routine
from studio.translate.python.tidying import tidied
from studio.translate.python.types import Ty
from studio.translate.python.values import Value
from studio.translate.refusal import RefusalError

_MOST_PASSES = 40
_MOST_MEASURES = 3
_FUEL = ir.Name("fuel")
_FOLLOWS = re.compile(r"`[^`]*\?[^`]*`|what the recursion returns")
Publish = Callable[[Callee], None]


@dataclass(frozen=True)
class Drafted:
    callee: Callee
    # The ways to write it, the best first. The last definition of each is the function itself.
    versions: Sequence[Sequence[ir.Def]]
    may_need_fuel: bool = False


def drafted(
    world: PythonWorld, routine: Routine, given: Mapping[str, Ty], name: str, publish: Publish, *, on_fuel: bool
) -> Drafted:
    """`publish` is told, before each pass, what a recursive call may count on."""
    wishes: frozenset[Wish] = frozenset()
    while True:
        function = prepared(routine, given, wishes)
        parameters = {
            key: given[key] if key in given else _global_type(world, routine, key)
            for key, variable in function.variables.items()
            if variable.is_parameter
        }
        try:
            return _written(partial(_settled, world, function, parameters, name, publish), on_fuel=on_fuel)
        except WishError as error:
            wishes |= {error.wish}


def _global_type(world: PythonWorld, routine: Routine, name: str) -> Ty:
    meaning = world.observer.member(routine.meaning, f"^{name}")
    if meaning.kind != "value":
        raise RefusalError(f"it assigns its module's `{name}`, which holds no plain value at import")
    return t.widened(world.signatures.type_of(decode(meaning.value)))


def _written(settled: Callable[[bool], tuple[Frame, list[ir.Binder]]], *, on_fuel: bool) -> Drafted:
    frame, binders = settled(False)
    name = frame.own.name
    *own_loops, whole = lowered(_definition(frame, binders), _loop_names(name))
    if not frame.recursions and not frame.is_called_back:
        return Drafted(frame.own, [(*own_loops, whole)])
    measures = [] if on_fuel or frame.is_called_back else list(_measures(frame, binders))
    if measures:
        return Drafted(frame.own, [(*own_loops, replace(whole, measure=it)) for it in measures[:_MOST_MEASURES]], True)
    frame, binders = settled(True)
    *own_loops, whole = lowered(_definition(frame, binders), _loop_names(name))
    helper = ir.Const(f"{name}WithFuel")
    inner = ir.rewritten(whole.body, lambda node: ir.applied(helper, _FUEL) if node == ir.Const(name) else node)
    arms = (((ir.Number(0),), loops.OUT_OF_FUEL), ((ir.Infix("+", _FUEL, ir.Number(1)),), inner))
    fuelled = ir.Def(helper.name, (ir.Binder("fuel", ir.NAT), *whole.binders), whole.result, ir.Match((_FUEL,), arms))
    start = ir.applied(
        helper, loops.generous_fuel(_arguments(frame, binders).values()), *(ir.Name(it.name) for it in whole.binders)
    )
    return Drafted(frame.own, [(*own_loops, fuelled, replace(whole, body=start))])


def _loop_names(function: str) -> Iterator[str]:
    return (f"{function}Loop{number if number > 1 else ''}" for number in count(1))


def _arguments(frame: Frame, binders: list[ir.Binder]) -> dict[str, Value]:
    taken = {key: type_ for key, type_ in frame.own.parameters.items() if not t.is_erased(type_)}
    return {key: Value(ir.Name(binder.name), taken[key]) for key, binder in zip(taken, binders, strict=True)}


def _own(inferred: Inferred, function: PythonFunction, names: list[str], name: str) -> Callee:
    changed = tuple(key for key in names if key in inferred.changed)
    returned = next(iter(inferred.returned)) if len(inferred.returned) == 1 else ""
    is_result = returned in changed and inferred.types[returned].kind != "optional"
    types = {key: inferred.types[key] for key in names}
    return Callee(
        name,
        types,
        inferred.result,
        inferred.raises,
        changed,
        returned if is_result else "",
        frozenset(inferred.lends),
        function.globals,
        frozenset(inferred.spoils),
        frozenset(inferred.changed_kinds if changed or inferred.spoils else ()),
        frozenset(inferred.rebinds),
        frozenset(inferred.changed_fields),
        inferred.raises_late,
        tuple(inferred.callers.items()),
        frozenset(inferred.assumed),
        frozenset(inferred.linked),
    )


def _settled(
    world: PythonWorld,
    function: PythonFunction,
    parameters: Mapping[str, Ty],
    name: str,
    publish: Publish,
    raises: bool,
) -> tuple[Frame, list[ir.Binder]]:
    inferred = Inferred(dict(parameters), raises=raises)
    for _ in range(_MOST_PASSES):
        before = inferred.copy()
        frame = Frame(world, function, inferred, _own(inferred, function, list(parameters), name), evaluate, special)
        publish(frame.own)
        binders = _run(frame)
        if inferred != before:
            # What seemed able to raise, while types were missing, may not be.
            if inferred.types != before.types:
                inferred.raises, inferred.raises_late = raises, False
                inferred.result = replace(inferred.result, is_lazy=False)
            continue
        if inferred.result == t.UNKNOWN and function.may_recurse:
            inferred.result = world.signatures.annotated(frame.file, function.node.returns)
            if inferred.result != t.UNKNOWN:
                continue
        if frame.refusals:
            raise _all_of(frame.refusals)
        if inferred.result == t.UNKNOWN:  # it always raises
            inferred.result = t.NEVER
            continue
        return frame, binders
    raise RefusalError("its types do not settle: a value seems to hold itself", function.node.lineno)


def _all_of(refusals: Sequence[RefusalError]) -> RefusalError:
    """Each once, and without those that only follow from another."""
    causes = [it for it in refusals if not isinstance(it, UnknownTypeError) and not _FOLLOWS.search(it.reason)]
    distinct = {it.reason: it for it in reversed(causes or refusals[:1])}
    first, *others = sorted(distinct.values(), key=refusals.index)
    first.others = others
    return first


def _run(frame: Frame) -> list[ir.Binder]:
    binders = []
    for key, type_ in frame.own.parameters.items():
        if t.is_erased(type_):
            frame.scope[key] = "_"
            continue
        name = frame.name_for(key, may_shadow=False)
        binders.append(ir.Binder(name.text, t.lean_type(type_)))
        frame.steps += [ir.Declare(name, ir.HOLE, name, True)] if key in frame.inferred.reassigned else []
        if (linear := _size(key, type_)) and frame.function.may_recurse:
            frame.facts = frame.facts.equating(atom(f"@start{key}"), linear)
    statements.block(frame, [*frame.function.node.body, ast.copy_location(ast.Return(None), frame.function.node)])
    frame.inferred.raises |= not frame.refusals and ir.raises(tuple(frame.steps))
    return binders


def _size(key: str, type_: Ty) -> Linear | None:
    return atom(key) if type_ == t.INT else atom(f"#{key}") if type_.kind in ("list", "str") else None


def _measures(frame: Frame, binders: list[ir.Binder]) -> Iterator[ir.Term]:
    """Sizes, and their differences and sums, that every recursive call is known to lower."""
    sizes = {key: size for key, type_ in frame.own.parameters.items() if (size := _size(key, type_))}
    terms = {sizes[key].atoms[0]: value for key, value in _arguments(frame, binders).items() if key in sizes}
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

        slack = next(filter(is_lowered, (0, 1, 2)), None)
        if slack is not None:
            measure = sum((sizes[key] * factor for key, factor in factors.items()), Linear((), slack))
            term = loops.linear_term(measure, terms)
            yield term.term if isinstance(term, ir.Ascribed) else ir.idiom("$0.toNat", term)


def _definition(frame: Frame, binders: list[ir.Binder]) -> ir.Def:
    steps = tidied(tuple(frame.steps))
    steps = _nested(steps) if frame.recursions else steps
    body = ir.action_term(steps) if frame.own.raises else ir.pure_term(steps)
    callers = (ir.Binder(back_name(name).text, type_) for name, type_ in frame.own.callers)
    return ir.Def(frame.own.name, (*callers, *binders), frame.own.lean_result, body)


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
