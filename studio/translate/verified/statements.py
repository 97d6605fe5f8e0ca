"""The statements of Dafny's methods and Verus's `exec` functions, as the steps of the imperative form.

The parsers give these trees. `if`, `match` and `let` are those of expressions, with statements in their arms.

    block(statement…, [result(value)])    declare(pattern, type, value)    assign(place, value)
    while(test, tuple(measure…), body)    for(pattern, items, body)        for(binder, range(low, high), body)
    return(value…)                        break, continue

A loop's text is its label. A jump's is a label, or the number of loops that it leaves first.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial

from studio.translate import ir
from studio.translate.flow import ended, exits, names_in
from studio.translate.parsing import ABSENT, Expr
from studio.translate.refusal import RefusalError
from studio.translate.verified import ghosts, matching, places, rounds
from studio.translate.verified import sorts as s
from studio.translate.verified.aliases import Aliases
from studio.translate.verified.loops import Level, LoopMaker, LoopStack
from studio.translate.verified.numbers import coerced
from studio.translate.verified.scope import DEFAULT, EffectError, LemmaCallError, Prototype, Scope, Typed
from studio.translate.verified.sorts import Sort
from studio.translate.verified.syntax import MUTABLE

STATEMENTS = ("block", "declare", "assign", "while", "for", "return", "break", "continue")
_DEFAULT = ir.Name("default")


@dataclass(frozen=True)
class _Destination:
    """Where the value of a block goes."""

    sort: Sort
    take: Callable[[ir.Term], ir.Step]


def is_imperative(own: Prototype) -> bool:
    syntax = own.syntax
    return syntax.is_method or syntax.is_machine_code or any(node.op in STATEMENTS for node in syntax.body.walk())


def _handed_on(node: Expr) -> Iterator[str]:
    """The variables that the value may be, or may hold as they are."""
    if node.op == "name":
        yield node.text
    is_made = node.op == "call" and node.args[0].text[:1].isupper()
    if is_made or node.op in ("if", "match"):
        parts = node.args[1:]
    elif node.op in ("case", "let", "block", "result", "named"):
        parts = node.args[-1:]
    else:
        parts = node.args if node.op in ("tuple", "display") else ()
    for part in parts:
        yield from _handed_on(part)


class BodyWriter:
    """Writes one function's steps, once its parameters are bound."""

    def __init__(self, scope: Scope, own: Prototype) -> None:
        self._scope, self._syntax = scope, own.syntax
        self._sorts = [part.sort for part in places.unpacked(Typed(ir.WILDCARD, own.result), own.output_count)]
        self._loops = LoopStack(scope)
        self._has_loops = any(node.op in ("while", "for") for node in own.syntax.body.walk())
        self._results: list[Typed] = []
        self._changed: list[ir.Term] = []

    def body(self) -> ir.Term:
        scope, syntax = self._scope, self._syntax
        scope.statement_value, scope.aliases = self.value_of, Aliases()
        with scope.collecting() as steps:
            self._open_variables()
            has_value = bool(syntax.results) and not syntax.is_method
            self._run(syntax.body, _Destination(self._sorts[0], self._returning) if has_value else None)
        block = self._with_first_values(steps)
        if has_value and not exits(block):  # the source's verifier has shown that the end is not reached
            scope.need(DEFAULT, self._sorts[0])
            return ir.Do((*block, self._returning(_DEFAULT)), True)
        block = block if has_value else ended(block, self._returning(*(result.term for result in self._results)))
        return block[0].value if len(block) == 1 and isinstance(block[0], ir.Return) else ir.Do(block, True)

    def _open_variables(self) -> None:
        scope = self._scope
        for parameter in self._syntax.parameters:
            if parameter.is_mutable or parameter.is_changed:
                variable = scope.locals[parameter.name] = replace(scope.locals[parameter.name], is_mutable=True)
                if parameter.is_changed and not (scope.world.names.is_rust or s.carrier(variable.sort).is_array):
                    raise RefusalError(f"it modifies `{parameter.name}`, which is not an array")
                scope.emit(ir.Declare(variable.term, ir.HOLE, variable.term, True))
                self._changed += [variable.term] if parameter.is_changed else []
        if self._syntax.is_method:
            ghosts.declare(scope, [result.name for result in self._syntax.results if result.is_ghost])
            for result, sort in zip(self._syntax.real_results, self._sorts, strict=False):
                self._results.append(self._variable(result.name, sort, _DEFAULT, is_mutable=True))

    def _returning(self, *results: ir.Term) -> ir.Step:
        return ir.Return(ir.tuple_of([*results, *self._changed]))

    def _with_first_values(self, steps: Sequence[ir.Step]) -> ir.Block:
        """An out-parameter is declared where it is first assigned, if nothing before that mentions it."""
        done = list(steps)
        for result in self._results:
            start, *uses = (at for at, step in enumerate(done) if result.term in ir.nodes(step))
            first = done[uses[0]] if uses else None
            if isinstance(first, ir.Assign) and first.pattern == result.term not in ir.nodes(first.value):
                done[uses[0]] = ir.Declare(result.term, self._scope.lean_type(result.sort), first.value, True)
            elif uses or not exits(tuple(done)):
                self._scope.need(DEFAULT, result.sort)
                continue
            del done[start]
        return tuple(done)

    def value_of(self, node: Expr, expected: Sort | None) -> Typed:
        """Of an expression with statements in it, which run before the statement that it is part of."""
        scope = self._scope
        sort, name = (
            expected if expected and s.is_stated(expected) else scope.unknown(node, "value"),
            scope.fresh("chosen"),
        )
        scope.need(DEFAULT, sort)
        scope.emit(ir.Declare(name, scope.lean_type(sort), _DEFAULT, True))
        self._run(node, _Destination(sort, lambda term: ir.Assign(name, term)))
        return Typed(name, sort)

    def _block(self, node: Expr, destination: _Destination | None) -> ir.Block:
        with self._scope.nested(), self._scope.collecting() as steps:
            self._run(node, destination)
        return tuple(steps)

    def _run(self, node: Expr, destination: _Destination | None) -> None:
        self._scope.reads = set()
        try:
            self._dispatch(node, destination)
        except s.UnresolvedError as error:
            if self._scope.is_final or node.op == "declare":  # what follows would miss its variables
                raise error.at(node.line) from None
        except RefusalError as error:
            raise error.at(node.line) from None

    def _dispatch(self, node: Expr, destination: _Destination | None) -> None:
        scope = self._scope
        if ghosts.only_proves(scope, node) and not destination:
            return None
        if destination and node.op in ("if", "match", "let"):
            with suppress(EffectError):
                with scope.collecting(allows_steps=False):
                    value = coerced(scope, scope.typed(node, destination.sort), destination.sort)
                return scope.emit(destination.take(value))
        match node.op:
            case "block":
                with scope.nested(keeps_names=True):
                    for statement in node.args:
                        is_result = statement.op == "result"
                        self._run(statement.args[0] if is_result else statement, destination if is_result else None)
                return None
            case "let":
                with scope.nested(keeps_names=True):
                    self._declare(node)
                    return self._run(node.args[3], destination)
            case "if":
                test = self._condition(node.args[0])
                return self._branch(test, *(self._block(arm, destination) for arm in node.args[1:]))
            case "match":
                return self._match(node, destination)
            case "break" | "continue":
                return self._loops.jump(node)
        actions = {"declare": self._declare, "assign": self._assign, "return": self._return}
        if action := (actions | {"while": self._while, "for": self._for}).get(node.op):
            return action(node)
        if destination:
            return scope.emit(destination.take(coerced(scope, scope.typed(node, destination.sort), destination.sort)))
        with suppress(LemmaCallError):
            scope.typed(node)
        return None

    def _condition(self, node: Expr) -> ir.Term:
        test = self._scope.typed(node, s.BOOL)
        s.flow(test.sort, s.BOOL)
        return self._scope.as_condition(test)

    def _branch(self, test: ir.Term, then: ir.Block, otherwise: ir.Block) -> None:
        if then or otherwise:
            self._scope.emit(ir.Branch(test, then, otherwise))

    def _variable(self, name: str, sort: Sort, value: ir.Term, *, is_mutable: bool) -> Typed:
        scope = self._scope
        variable = Typed(scope.bind(name, sort), sort, is_mutable=is_mutable)
        if name != "_":
            scope.locals[name] = variable
            scope.emit(ir.Declare(variable.term, scope.lean_type(sort), value, is_mutable))
        return variable

    def _values(self, source: Expr, wanted: Sequence[Sort | None]) -> list[Typed]:
        """One for each target."""
        scope = self._scope
        if len(wanted) == 1:
            return [scope.typed(source, wanted[0])]
        if source.op == "tuple" and len(source.args) == len(wanted):
            return [scope.typed(*pair) for pair in zip(source.args, wanted, strict=True)]
        whole = scope.typed(source)
        return [
            replace(part, is_fresh=whole.is_fresh) for part in places.unpacked(places.named(scope, whole), len(wanted))
        ]

    def _note_copies(self, targets: Sequence[Expr], source: Expr, values: Sequence[Typed]) -> None:
        known = self._scope.locals
        parts = source.args if source.op == "tuple" and len(source.args) == len(values) else [source] * len(values)
        for target, part, value in zip(targets, parts, values, strict=True):
            if s.holds_array(value.sort) and not value.is_fresh:
                holders = {name for name in part.names if name in known and s.holds_array(known[name].sort)}
                self._scope.aliases.note_copy(places.split(target)[0].text, holders)
            for name in _handed_on(part) if self._scope.world.names.is_rust else ():
                if name in known and known[name].term in self._changed:
                    raise RefusalError(f"the `&mut` reference `{name}` is given a second name")

    def _declare(self, node: Expr) -> None:
        scope, (pattern, written, source) = self._scope, node.args[:3]
        if ghosts.is_ghost_declaration(scope, node):
            return ghosts.declare(scope, pattern.names)
        is_several = pattern.op == "tuple" and (written is ABSENT or written.text == "tuple")
        patterns = pattern.args if is_several else (pattern,)
        types = (written.args or [ABSENT] * len(patterns)) if is_several else (written,)
        sorts = [
            scope.unknown(target, "variable") if type_ is ABSENT else scope.world.sort_of(type_, scope)
            for target, type_ in zip(patterns, types, strict=True)
        ]
        if source is ABSENT:
            scope.need(DEFAULT, sorts[0])
            values = [Typed(_DEFAULT, sorts[0])]
        else:
            try:
                values = self._values(source, [sort if s.is_stated(sort) else None for sort in sorts])
            except LemmaCallError:
                return ghosts.declare(scope, pattern.names)
            self._note_copies(patterns, source, values)
        terms = [coerced(scope, value, sort) for value, sort in zip(values, sorts, strict=True)]
        for target, sort, term in zip(patterns, sorts, terms, strict=True):
            if target.op == "name":
                self._variable(target.text, sort, term, is_mutable=MUTABLE in target.args)
            else:
                shape, steps = self._pattern(target, sort)
                scope.emit(*self._destructured(shape, Typed(term, sort)), *steps)
        return None

    def _destructured(self, pattern: ir.Term, whole: Typed) -> ir.Block:
        """Of a value that is known to match."""
        scope = self._scope
        if not matching.misses([pattern], whole.sort):
            return (ir.Declare(pattern, scope.lean_type(whole.sort), whole.term),)
        raise RefusalError("a declaration's pattern does not fit every value")

    def _pattern(self, node: Expr, sort: Sort) -> tuple[ir.Term, ir.Block]:
        """With steps that declare its variables again, where a loop needs their types or they may be assigned."""
        scope, before = self._scope, dict(self._scope.locals)
        pattern = matching.pattern_of(scope, node, sort)
        with scope.collecting() as steps:
            for name in (part for part in node.walk() if part.op == "name"):
                bound, is_mutable = scope.locals.get(name.text), MUTABLE in name.args
                if bound and bound is not before.get(name.text) and (self._has_loops or is_mutable):
                    self._variable(name.text, bound.sort, bound.term, is_mutable=is_mutable)
        return pattern, tuple(steps)

    def _assign(self, node: Expr) -> None:
        scope, (target, source) = self._scope, ghosts.without_ghost_targets(self._scope, node)
        targets = target.args if target.op == "tuple" else (target,)
        wanted = [
            scope.locals[part.text].sort if part.op == "name" and part.text in scope.locals else None
            for part in targets
        ]
        values = self._values(source, wanted)
        self._note_copies(targets, source, values)
        places.store(scope, list(zip(targets, values, strict=True)))

    def _return(self, node: Expr) -> None:
        scope, results = self._scope, self._syntax.results
        if not node.args:
            return scope.emit(self._returning(*(result.term for result in self._results)))
        sources = node.args
        if len(sources) == len(results):
            sources = tuple(source for source, result in zip(sources, results, strict=True) if not result.is_ghost)
        sorts = self._sorts[: len(self._syntax.real_results)]
        if not sorts:
            scope.typed(node.args[0])
            return scope.emit(self._returning())
        values = self._values(sources[0] if len(sources) == 1 else Expr("tuple", sources), sorts)
        return scope.emit(self._returning(*(coerced(scope, *pair) for pair in zip(values, sorts, strict=True))))

    def _match(self, node: Expr, destination: _Destination | None) -> None:
        scope = self._scope
        subject = scope.typed(node.args[0])
        if s.resolved(subject.sort) == s.LITERAL or not isinstance(subject.term, ir.Name):
            subject = places.named(scope, subject, "subject")
        for case in node.args[1:] if s.holds_array(subject.sort) else ():
            self._note_copies([case], node.args[0], [subject])
        arms = [(option, *case.args[1:]) for case in node.args[1:] for option in matching.options(case.args[0])]
        scope.emit(*self._arms(subject, arms, [], destination))

    def _arms(
        self, subject: Typed, arms: Sequence[tuple[Expr, ...]], seen: list[ir.Term], destination: _Destination | None
    ) -> ir.Block:
        """`seen` are the patterns of the arms before, as far as they had no guard."""
        scope = self._scope
        if not arms or not matching.misses(seen, subject.sort):
            return ()
        written, guard, body = arms[0]
        with scope.nested(keeps_names=True):
            pattern, opening = self._pattern(written, subject.sort)
            with scope.collecting(allows_steps=False):
                test = None if guard is ABSENT else self._condition(guard)
            then = self._block(body, destination)
        seen = seen if test else [*seen, pattern]
        otherwise = self._arms(subject, arms[1:], seen, destination)
        then = (*opening, *((ir.Branch(test, then, otherwise),) if test else then))
        binds = any(not name.startswith(".") for name in names_in(pattern) - {"_", "true", "false"})
        if not binds and not matching.misses(seen, subject.sort):
            return then
        if not matching.misses([pattern], subject.sort):
            return (*self._destructured(pattern, subject), *then) if binds else then
        return (ir.Branch(ir.Matches(pattern, subject.term), then, otherwise),) if then or otherwise else ()

    def _while(self, node: Expr) -> None:
        scope, (test, _, body) = self._scope, node.args
        is_endless = (test.op, test.text) == ("bool", "true")
        one_round = body if is_endless else Expr("if", (test, body, Expr("break")), line=node.line)

        def written(depth: int) -> tuple[list[Level], ir.Block]:
            with scope.nested(), scope.aliases.loop(), self._loops.entered(node.text, depth) as levels:
                return levels, self._block(one_round, None)

        levels, steps = written(1)
        counts = rounds.counts(scope, node, steps)
        if len(counts) > 1:
            levels, steps = written(len(counts))
        self._loops.emit(levels, [partial(ir.Repeat, count) for count in counts], steps)

    def _for(self, node: Expr) -> None:
        scope, (target, source, body) = self._scope, node.args
        with scope.nested(), scope.aliases.loop():
            make, opening = self._counting(target, source) if source.op == "range" else self._walking(target, source)
            with self._loops.entered(node.text, 1) as levels:
                steps = self._block(body, None)
        self._loops.emit(levels, [make], (*opening, *steps))

    def _counting(self, counter: Expr, span: Expr) -> tuple[LoopMaker, ir.Block]:
        scope, is_closed = self._scope, span.args[1].op == "successor"
        sort = scope.unknown(counter) if counter.args[0] is ABSENT else scope.world.sort_of(counter.args[0], scope)
        low, high = scope.typed(span.args[0]), scope.typed(span.args[1].args[0] if is_closed else span.args[1])
        first, last = (coerced(scope, end, sort) for end in (low, high))
        count = rounds.between(scope, low, high, is_closed=is_closed)
        if span.text == "down":
            first = last if is_closed else ir.Infix("-", last, ir.Number(1))
        name = scope.bind(counter.text, sort) if counter.text != "_" else scope.fresh("round")
        binder, step = ir.Binder(name.text, scope.lean_type(sort)), ir.Number(-1 if span.text == "down" else 1)
        return lambda body: ir.Repeat(count, body, counter=binder, start=first, step=step), ()

    def _walking(self, target: Expr, source: Expr) -> tuple[LoopMaker, ir.Block]:
        scope = self._scope
        items = scope.typed(source)
        kind = s.carrier(items.sort)
        if kind.name != "seq":
            raise s.UnresolvedError if kind.name == "?" else RefusalError(f"a `for` goes over a `{kind}`")
        is_plain = target.op == "name" and not target.args
        pattern, opening = (
            (scope.bind(target.text, kind.args[0]), ()) if is_plain else self._pattern(target, kind.args[0])
        )
        return lambda body: ir.For(pattern, items.term, body, scope.lean_type(kind.args[0])), opening
