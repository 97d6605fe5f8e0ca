"""Functions that call each other, as the definitions of a `mutual` block."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

from studio.sources.declarations import SourceItem
from studio.task.source_text import unused_name
from studio.translate import ir
from studio.translate.flow import names_in
from studio.translate.lowering import lowered
from studio.translate.verified import sorts as s
from studio.translate.verified.definitions import as_definition, until_stable, written_body
from studio.translate.verified.measures import measures
from studio.translate.verified.scope import DEFAULT, Prototype, Scope

T = TypeVar("T", bound=ir.Term)
Version = list[tuple[ir.Def, SourceItem]]


@dataclass(frozen=True)
class Member:
    scope: Scope
    own: Prototype
    doc: str


def versions(members: Sequence[Member]) -> Iterator[Version]:
    """First as the source has them, for Lean to see why they end. Then with the source's reason."""
    for member in members:
        member.scope.peers = {other.own.item: other.own for other in members}
    if len(members) > 1:
        yield [
            (lifted, member.own.item.declaration)
            for member, definition in zip(members, _definitions(members), strict=True)
            for lifted in _lowered(member, definition)
        ]
    yield _measured(members)


def _definitions(members: Sequence[Member]) -> list[ir.Def]:
    def one(member: Member) -> ir.Def:
        binders, value = written_body(member.scope, member.own)
        member.own.is_prop |= value.is_prop
        return as_definition(member.scope, member.own, binders, value.term, member.doc)

    definitions = until_stable([member.own for member in members], lambda: list(map(one, members)))
    keyword = max(definition.keyword for definition in definitions)  # Lean wants all noncomputable, or none
    for member in members:
        member.own.is_classical |= keyword != "def"
    return [replace(definition, keyword=keyword) for definition in definitions]


def _lowered(member: Member, definition: ir.Def) -> list[ir.Def]:
    return lowered(definition, member.scope.world.compiler.loop_names(member.own.name))


def _measured(members: Sequence[Member]) -> Version:
    """Each function checks as it runs that its measure is below its caller's, which the source's verifier has shown."""
    rows = measures([(member.scope, member.own) for member in members])
    for member in members:
        member.own.needs |= {(DEFAULT, name) for name in s.variables_in(member.own.result)}
    definitions, compiler = _definitions(members), members[0].scope.world.compiler
    checked = {
        definition.name: replace(definition, name=compiler.fresh_name(f"{definition.name}Below"))
        for definition in definitions
    }
    found: Version = []
    for member, definition, row in zip(members, definitions, rows, strict=True):
        start = [ir.Infix("+", row[0], ir.Number(1)), *(ir.Number(0) for _ in row[1:])]
        call = ir.applied(ir.Const(checked[definition.name].name), *start, *_arguments(definition))
        made = [*_checking(member, checked[definition.name], row, checked), replace(definition, body=call)]
        found += [(part, member.own.item.declaration) for part in made]
    return found


def _arguments(definition: ir.Def) -> list[ir.Term]:
    return [ir.Name(binder.name) for binder in definition.binders if binder.brackets == "()"]


def _checking(
    member: Member, definition: ir.Def, row: Sequence[ir.Term], checked: Mapping[str, ir.Def]
) -> list[ir.Def]:
    """The function's loops, and the function with its caller's measure as further parameters."""
    taken = names_in(definition.body) | {binder.name for binder in definition.binders}
    limits, sizes = (
        [ir.Name(unused_name(f"{word}{at + 1}", taken)) for at in range(len(row))] for word in ("limit", "size")
    )
    *loops, main = _lowered(member, replace(definition, body=_passing(sizes, definition.body, checked, taken)))
    falls: ir.Term = ir.Infix("<", sizes[-1], limits[-1])
    for size, limit in reversed(list(zip(sizes, limits, strict=True))[:-1]):
        falls = ir.Infix("∨", ir.Infix("<", size, limit), ir.Infix("∧", ir.Infix("=", size, limit), falls))
    body: ir.Term = ir.If(falls, main.body, ir.Name("default"))
    for size, value in reversed(list(zip(sizes, row, strict=True))):
        body = ir.Let(size, ir.NAT, value, body)
    hidden = [binder for binder in main.binders if binder.brackets != "()"]
    binders = (*hidden, *(ir.Binder(limit.text, ir.NAT) for limit in limits), *main.binders[len(hidden) :])
    doc = f"`{member.own.name}`, where its `decreases` is below the limits. The source proves that of each call."
    return [*loops, replace(main, binders=binders, body=body, measure=ir.tuple_of(limits), doc=doc)]


def _passing(sizes: Sequence[ir.Term], body: ir.Term, checked: Mapping[str, ir.Def], taken: set[str]) -> ir.Term:
    """The body, whose calls within the group pass the measure on."""
    calls = {ir.Const(name): ir.applied(ir.Const(other.name), *sizes) for name, other in checked.items()}
    if isinstance(body, ir.Do) and any(isinstance(node, ir.For | ir.Repeat) for node in ir.nodes(body)):
        # A loop becomes a function outside the group, so it is handed what it calls.
        steps: list[ir.Step] = []
        for callee in (callee for callee in calls if callee.name in ir.mentioned(body)):
            other, local = checked[callee.name], ir.Name(unused_name(f"{callee.name}'", taken))
            types = [binder.type for binder in other.binders if binder.brackets == "()"]
            given = [ir.Name(unused_name(f"given{at + 1}", taken)) for at in range(len(types))]
            function = ir.Lambda(tuple(given), ir.applied(calls[callee], *given))
            steps.append(ir.Declare(local, ir.function_type(types, other.result), function))
            calls[callee] = local
        return replace(body, steps=(*steps, *_redirected(body, calls).steps))
    return _redirected(body, calls)


def _redirected(body: T, calls: Mapping[ir.Const, ir.Term]) -> T:
    return ir.rewritten(body, lambda node: calls.get(node, node) if isinstance(node, ir.Const) else node)
