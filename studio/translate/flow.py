"""Where control goes in a block of steps, and the plainest Lean for one that has no loops."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial

from studio.translate import ir


def names_in(root: ir.Node | tuple[ir.Node, ...]) -> set[str]:
    return {node.text for node in ir.nodes(root) if isinstance(node, ir.Name)}


def bound_names(pattern: ir.Term) -> set[str]:
    return names_in(pattern) - {"_", "some", "none"}


def typed_names(pattern: ir.Term, type_: ir.LeanType) -> dict[str, ir.LeanType]:
    """A hole stands for what the type does not show."""
    if isinstance(pattern, ir.Bracketed) and type_.name == "×" and len(type_.arguments) == len(pattern.items):
        return {name: its for pair in map(typed_names, pattern.items, type_.arguments) for name, its in pair.items()}
    return dict.fromkeys(sorted(bound_names(pattern)), type_ if isinstance(pattern, ir.Name) else ir.HOLE)


def blocks_of(step: ir.Step) -> Iterator[ir.Block]:
    match step:
        case ir.Branch(_, then, otherwise):
            yield from (then, otherwise)
        case ir.Try(body, handlers):
            yield from (body, *(steps for _, steps in handlers))
        case ir.For(body=body) | ir.Repeat(body=body):
            yield body


def with_blocks(step: ir.Step, change: Callable[[ir.Block], ir.Block]) -> ir.Step:
    match step:
        case ir.Branch(condition, then, otherwise):
            return ir.Branch(condition, change(then), change(otherwise))
        case ir.Try(body, handlers):
            return ir.Try(change(body), tuple((pattern, change(steps)) for pattern, steps in handlers))
        case ir.For(body=body) | ir.Repeat(body=body):
            return replace(step, body=change(body))
    return step


def exits(steps: ir.Block) -> bool:
    """Whether every way through it returns or throws."""
    match steps[-1:]:
        case (ir.Return() | ir.Perform(ir.Apply(ir.Name("throw"))),):
            return True
        case (ir.Branch() | ir.Try() as last,):
            return all(map(exits, blocks_of(last)))
    return False


def _declares(steps: ir.Block) -> set[str]:
    return {name for step in steps if isinstance(step, ir.Declare) for name in bound_names(step.pattern)}


def ended(steps: ir.Block, ending: ir.Step) -> ir.Block:
    """The block and then `ending`, which goes into a last `if`, so that each way has a last step of its own."""
    for at, step in enumerate(steps):
        rest = steps[at + 1 :]
        if isinstance(step, ir.Branch) and (not rest or any(map(exits, blocks_of(step)))):
            going_on = [block for block in blocks_of(step) if not exits(block)]
            if not any(_declares(block) & names_in((*rest, ending)) for block in going_on):
                ways = (block if exits(block) else ended((*block, *rest), ending) for block in blocks_of(step))
                return (*steps[:at], ir.Branch(step.condition, *ways))
    return steps if exits(steps) else (*steps, ending)


def finished(steps: ir.Block, binders: Sequence[ir.Binder], *, is_pure: bool) -> ir.Term:
    steps = _without_mutation(steps, _truly_mutable(steps), {binder.name: binder.type for binder in binders})
    return ir.pure_term(steps) if is_pure else ir.action_term(_with_tail_calls(steps))


def _truly_mutable(steps: ir.Block) -> set[str]:
    """The names with an assignment that is seen after its block. For the others, a new `let` does as well."""
    found: set[str] = set()
    together: list[set[str]] = []

    def visit(block: ir.Block) -> None:
        declared: set[str] = set()
        for step in block:
            if isinstance(step, ir.Declare | ir.Assign):
                together.append(names := bound_names(step.pattern))
                if isinstance(step, ir.Declare):
                    declared |= names
                elif not exits(block):
                    found.update(names - declared)
            for inner in blocks_of(step):
                visit(inner)

    visit(steps)
    while more := {name for names in together if names & found for name in names} - found:
        found |= more
    return found


def _without_mutation(steps: ir.Block, mutable: set[str], types: Mapping[str, ir.LeanType]) -> ir.Block:
    known, done = dict(types), list[ir.Step]()
    for step in steps:
        if isinstance(step, ir.Declare) and step.pattern != step.value:
            known |= typed_names(step.pattern, step.type)
        if not isinstance(step, ir.Declare | ir.Assign) or bound_names(step.pattern) & mutable:
            done.append(with_blocks(step, partial(_without_mutation, mutable=mutable, types=known)))
        elif isinstance(step, ir.Declare):
            done += [] if step.pattern == step.value else [replace(step, is_mutable=False)]
        else:
            stated = ir.HOLE if _is_call(step.value) else _type_of(step.pattern, known)
            done.append(ir.Declare(step.pattern, stated, step.value))
    return tuple(done)


def _is_call(term: ir.Term) -> bool:
    """Its type is the function's. Any other term may need to be told, as a bare numeral does."""
    called = term.action if isinstance(term, ir.Lifted) else term
    return isinstance(called, ir.Apply) and isinstance(called.function, ir.Const)


def _type_of(pattern: ir.Term, known: Mapping[str, ir.LeanType]) -> ir.LeanType:
    if isinstance(pattern, ir.Bracketed):
        return ir.product([_type_of(part, known) for part in pattern.items])
    return known.get(pattern.text, ir.HOLE) if isinstance(pattern, ir.Name) else ir.HOLE


def _with_tail_calls(steps: ir.Block) -> ir.Block:
    """So that a long loop does not fill the stack."""
    match steps[-1:]:
        case (ir.Return(ir.Lifted(action)),) if len(steps) > 1 or ir.has_effects(action):
            return (*steps[:-1], ir.Perform(action))
        case (ir.Branch(condition, then, otherwise),) if exits(steps):
            return (*steps[:-1], ir.Branch(condition, *map(_as_last, (then, otherwise))))
    return steps


def _as_last(steps: ir.Block) -> ir.Block:
    match steps:
        case (ir.Return(ir.Lifted(action)),):
            return (ir.Perform(action),)
    return _with_tail_calls(steps)
