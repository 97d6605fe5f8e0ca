"""Each loop of an imperative definition as a named recursive function, about which a solver can state a lemma."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

from studio.task.source_text import unused_name
from studio.translate import ir
from studio.translate.flow import bound_names, ended, exits, finished, names_in, typed_names, with_blocks
from studio.translate.refusal import RefusalError

_Loop = ir.For | ir.Repeat


@dataclass(frozen=True)
class _Local:
    type: ir.LeanType
    is_mutable: bool = False


_Scope = Mapping[str, _Local]


def lowered(definition: ir.Def, loop_names: Iterator[str]) -> list[ir.Def]:
    """The loops, each before its user, and then the definition. What a loop uses must be declared with its type.

    A loop that calls the definition itself is given it as an argument.
    """
    if not isinstance(definition.body, ir.Do):
        return [definition]
    lowering = _Lowering(definition, loop_names)
    scope = {binder.name: _Local(binder.type) for binder in definition.binders if binder.brackets == "()"}
    result = definition.result if definition.body.is_pure else definition.result.arguments[-1]
    steps = lowering.block(definition.body.steps, scope, result, set())
    return [
        *lowering.loops,
        replace(definition, body=finished(steps, definition.binders, is_pure=definition.body.is_pure)),
    ]


def _declared(pattern: ir.Term, type_: ir.LeanType, scope: _Scope, *, is_mutable: bool = False) -> _Scope:
    return {**scope, **{name: _Local(its, is_mutable) for name, its in typed_names(pattern, type_).items()}}


def _replaced(steps: ir.Block, change: Callable[[ir.Step], ir.Step], *, in_loops: bool = False) -> ir.Block:
    def visit(step: ir.Step) -> ir.Step:
        if isinstance(step, _Loop) and not in_loops:
            return step
        return change(with_blocks(step, lambda inner: _replaced(inner, change, in_loops=in_loops)))

    return tuple(map(visit, steps))


def _own_steps(steps: ir.Block, *, in_loops: bool = False) -> list[ir.Step]:
    found: list[ir.Step] = []

    def note(step: ir.Step) -> ir.Step:
        found.append(step)
        return step

    _replaced(steps, note, in_loops=in_loops)
    return found


class _Lowering:
    def __init__(self, definition: ir.Def, loop_names: Iterator[str]) -> None:
        self._definition, self._loop_names = definition, loop_names
        self._taken = names_in(definition.body) | {binder.name for binder in definition.binders}
        self._recursion = self._fresh("recurse")
        self.loops: list[ir.Def] = []

    def _fresh(self, wanted: str) -> ir.Name:
        return ir.Name(unused_name(wanted, self._taken))

    def block(self, steps: ir.Block, scope: _Scope, result: ir.LeanType, later: set[str]) -> ir.Block:
        """`result` is the type that a `return` gives, and `later` has the names that are used after the block."""
        done: list[ir.Step] = []
        for at, step in enumerate(steps):
            rest = steps[at + 1 :]
            live = later | names_in(rest)
            if isinstance(step, _Loop):
                if self._can_finish(step, rest):
                    return (*done, ir.Return(self._function(step, scope, result, rest[0], lambda value: value)))
                done += self._called(step, scope, result, live)
                continue
            done.append(with_blocks(step, partial(self.block, scope=scope, result=result, later=live)))
            if isinstance(step, ir.Declare):
                copied = scope.get(step.value.text) if isinstance(step.value, ir.Name) else None
                type_ = copied.type if copied and step.type == ir.HOLE else step.type
                scope = _declared(step.pattern, type_, scope, is_mutable=step.is_mutable)
        return tuple(done)

    def _can_finish(self, loop: _Loop, rest: ir.Block) -> bool:
        """A loop that may return takes over the one step after it, so that both ways out give the same type."""
        is_last_step = len(rest) == 1 and isinstance(rest[0], ir.Return | ir.Perform) and exits(rest)
        calls = any(isinstance(node, ir.Const) for node in ir.nodes(rest))
        is_hidden = names_in(rest) & {name for step in loop.body for name in _introduced(step)}
        return is_last_step and not calls and not is_hidden and not names_in(rest) & _bound_by(loop) and _returns(loop)

    def _called(self, loop: _Loop, scope: _Scope, result: ir.LeanType, live: set[str]) -> list[ir.Step]:
        kept = [name for name in _changed(loop, scope) if name in live]
        state, types = [ir.Name(name) for name in kept], [scope[name].type for name in kept]
        if not _returns(loop):
            ending = ir.Return(ir.tuple_of(state))
            call = self._function(loop, scope, ir.product(types), ending, lambda value: value)
            return [ir.Assign(ir.tuple_of(state), call) if state else ir.Declare(ir.WILDCARD, ir.HOLE, call)]
        call = self._function(
            loop,
            scope,
            ir.product([ir.LeanType("Option", (result,)), *types]),
            ir.Return(ir.tuple_of([ir.Name("none"), *state])),
            lambda value: ir.tuple_of([ir.applied("some", value), *state]),
        )
        outcome, value = self._fresh("outcome"), self._fresh("returned")
        parts = [ir.projection(outcome, at, len(state) + 1) for at in range(len(state) + 1)]
        return [
            ir.Declare(outcome, ir.HOLE, call),
            ir.Branch(ir.Matches(ir.applied("some", value), parts[0]), (ir.Return(value),)),
            *map(ir.Assign, state, parts[1:]),
        ]

    def _function(
        self, loop: _Loop, scope: _Scope, result: ir.LeanType, ending: ir.Step, returned: Callable[[ir.Term], ir.Term]
    ) -> ir.Term:
        """Writes the loop's function, and gives the call of it."""
        name, own = next(self._loop_names), ir.Const(self._definition.name)
        body = ir.rewritten(loop.body, lambda node: self._recursion if node == own else node)
        is_outermost = body != loop.body  # in a loop's own function, the definition is reached through the argument
        if is_outermost:
            parameters = [binder.type for binder in self._definition.binders if binder.brackets == "()"]
            scope = {self._recursion.text: _Local(ir.function_type(parameters, self._definition.result)), **scope}
        changed, used = _changed(loop, scope), names_in((*body, ending))
        used |= names_in(loop.step) if isinstance(loop, ir.Repeat) else set()
        fixed = [key for key in scope if key in used - {*changed} - _bound_by(loop)]
        if untyped := [key for key in (*fixed, *changed) if scope[key].type == ir.HOLE]:
            raise RefusalError(f"a loop uses `{untyped[0]}`, whose type is not known")
        if any(isinstance(step, ir.Try) and ir.CONTINUE in _own_steps(step.body) for step in _own_steps(body)):
            raise RefusalError("a `continue` is inside a `try`")
        rounds = self._rounds(loop)
        binders = [*(ir.Binder(key, scope[key].type) for key in fixed), *rounds.binders]
        binders += [ir.Binder(key, scope[key].type) for key in changed]
        hidden, given = self._type_parameters(binders)
        is_pure = not ir.raises((replace(loop, body=body), ending)) or self._definition.result.name != "Except"

        def call(progress: Sequence[ir.Term], recursion: ir.Term = self._recursion) -> ir.Term:
            captured = (recursion if key == self._recursion.text else ir.Name(key) for key in fixed)
            term = ir.applied(ir.Const(name), *given, *captured, *progress, *map(ir.Name, changed))
            return term if is_pure else ir.Lifted(term)

        again = ir.Return(call(rounds.next))
        body = _replaced(
            body, lambda it: ir.Return(returned(it.value)) if isinstance(it, ir.Return) else it, in_loops=True
        )
        body = ended(
            _replaced(body, lambda it: ending if it == ir.BREAK else again if it == ir.CONTINUE else it), again
        )
        inner = {binder.name: _Local(binder.type, binder.name in changed) for binder in binders}
        inner = dict(_declared(loop.pattern, loop.item, inner)) if isinstance(loop, ir.For) else inner
        start = tuple(ir.Declare(ir.Name(key), ir.HOLE, ir.Name(key), True) for key in changed)
        spent = ir.Perform(loop.spent) if isinstance(loop, ir.Repeat) and loop.spent else ending
        arms = (
            ((rounds.none_left,), finished((spent,), binders, is_pure=is_pure)),
            (
                (rounds.some_left,),
                finished((*start, *self.block(body, inner, result, set())), binders, is_pure=is_pure),
            ),
        )
        stated = result if is_pure else ir.LeanType("Except", (self._definition.result.arguments[0], result))
        self.loops.append(ir.Def(name, (*hidden, *binders), stated, ir.Match((ir.Name(rounds.binders[0].name),), arms)))
        return call(rounds.first, own if is_outermost else self._recursion)

    def _type_parameters(self, binders: Sequence[ir.Binder]) -> tuple[list[ir.Binder], list[ir.Term]]:
        """Those of the definition, and named arguments for those that the other binders do not show."""
        hidden = [binder for binder in self._definition.binders if binder.brackets != "()"]
        shown = {name for binder in binders for name in ir.mentioned(binder)}
        unshown = (binder.name for binder in hidden if binder.brackets == "{}" and binder.name not in shown)
        return hidden, [ir.idiom(f"({name} := $0)", ir.TypeTerm(ir.LeanType(name))) for name in unshown]

    def _rounds(self, loop: _Loop) -> "_Rounds":
        if isinstance(loop, ir.For):
            rest = self._fresh("rest")
            binder = ir.Binder(rest.text, ir.list_of(loop.item))
            return _Rounds([binder], [loop.items], [rest], ir.Bracketed("[]", ()), ir.Infix("::", loop.pattern, rest))
        left = self._fresh("fuel" if loop.spent else "rounds")
        rounds = _Rounds(
            [ir.Binder(left.text, ir.NAT)], [loop.count], [left], ir.Number(0), ir.Infix("+", left, ir.Number(1))
        )
        if loop.counter:
            is_down = isinstance(loop.step, ir.Number) and loop.step.value < 0
            step = ir.Number(abs(loop.step.value)) if isinstance(loop.step, ir.Number) else loop.step
            rounds.binders.append(loop.counter)
            rounds.first.append(loop.start)
            rounds.next.append(ir.Infix("-" if is_down else "+", ir.Name(loop.counter.name), step))
        return rounds


@dataclass(frozen=True)
class _Rounds:
    """How a loop's function tells where it is. It recurses on the first binder."""

    binders: list[ir.Binder]
    first: list[ir.Term]
    next: list[ir.Term]
    none_left: ir.Term
    some_left: ir.Term


def _introduced(step: ir.Step) -> set[str]:
    return {name for node in ir.nodes(step) if isinstance(node, ir.Declare) for name in bound_names(node.pattern)}


def _bound_by(loop: _Loop) -> set[str]:
    return bound_names(loop.pattern) if isinstance(loop, ir.For) else {loop.counter.name} if loop.counter else set()


def _returns(loop: _Loop) -> bool:
    return any(isinstance(step, ir.Return) for step in _own_steps(loop.body, in_loops=True))


def _changed(loop: _Loop, scope: _Scope) -> list[str]:
    steps = _own_steps(loop.body, in_loops=True)
    assigned = {name for step in steps if isinstance(step, ir.Assign) for name in bound_names(step.pattern)}
    return [name for name, local in scope.items() if local.is_mutable and name in assigned]
