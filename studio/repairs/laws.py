"""Specs that could be added for an API, and stronger wordings of those that it has. None has been tested in full."""

from asyncio import gather
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from msgspec import structs

from studio.checks.conjectures import Conjecture, Function, conjectures
from studio.checks.hiding import nameable_in
from studio.checks.resolved_spec import ResolvedSpec
from studio.checks.verdicts import show_assignment
from studio.lean.bindings import BoundApi
from studio.lean.protocol import MutantRow, Read
from studio.repairs import slips
from studio.repairs.field_laws import field_laws
from studio.repairs.list_laws import list_laws
from studio.repairs.patch import NewSpec, Patch
from studio.repairs.requests import FindLaws
from studio.repairs.trials import Trials, TrialSpec, renamed
from studio.task.edit import Splice, spliced
from studio.task.manifest import Spec
from studio.task.source_text import unused_name
from studio.task.tokens import code_tokens, join_name

_MOST_OF_TYPE, _MOST_REWORDINGS, _MOST_REWORDED_SPECS = 50, 24, 6
_EDGES = ("0", "[]", "#[]", '""', "none")


@dataclass(frozen=True)
class Law:
    title: str
    trial: TrialSpec
    patch: Patch
    rewords: str = ""  # the spec that it takes the place of


async def rewordings(trials: Trials, specs: Iterable[ResolvedSpec]) -> list[Law]:
    laws = []
    plainest = sorted(specs, key=lambda spec: len(spec.fields))[:_MOST_REWORDED_SPECS]
    for written in await gather(*map(trials.written, plainest)):
        if statement := written.command.statement:
            name = written.spec.name
            laws += [
                Law(f"{slip.title}, in `{name}`", written.changed(slip.splices), written.patch(slip.splices), name)
                for edits in (slips.without_a_premise, slips.looser_premises, slips.tighter)
                for slip in edits(statement)
            ]
    return laws[:_MOST_REWORDINGS]


def _spec_files(trials: Trials, bound: BoundApi) -> list[str]:
    return [bound.module.spec] if bound.module.spec and bound.module.spec in trials.task.documents else []


def nameable(trials: Trials, bound: BoundApi) -> list[str]:
    """The definitions that a spec of an API can name."""
    found = nameable_in(_spec_files(trials, bound), trials.task, trials.environment, trials.elaborated.apis)
    return [helper.name for helper in found]


async def new_laws(trials: Trials, bound: BoundApi) -> list[Law]:
    """Those that its type suggests, and then those that its reference was seen to obey."""
    assert bound.field
    helpers = nameable(trials, bound)
    of_type, observed = await gather(
        _of_type(trials, bound, helpers), trials.elaborated.reply(FindLaws(bound.field.projection, helpers))
    )
    api, found = bound.api.name, {law.statement: law for law in of_type}
    for law in observed or ():
        description = f"What `{api}` gives when {law.case}." if law.case else f"What `{api}` gives for any input."
        statement = _through_impl(trials, law.statement)
        found.setdefault(statement, Conjecture(f"{api}_{law.name}", "", description, statement))
    # A law that relates two calls rejects any one changed result, though it may say little of what the result is.
    call = f"{bound.field.route} "
    laws = sorted(found.values(), key=lambda law: law.statement.count(call) > 1)
    return await _as_specs(trials, bound, laws, "law")


def _through_impl(trials: Trials, statement: str) -> str:
    """A generic API is printed under its own name, since the bundle holds a wrapper of it."""
    routes = {it.declaration.name: it.field.route for it in trials.elaborated.apis if it.declaration and it.field}
    calls = (token for token in code_tokens(statement) if token.text in routes)
    return spliced(statement, [Splice(token.start, token.end, routes[token.text]) for token in calls])


async def edge_cases(trials: Trials, bound: BoundApi, survivors: Iterable[MutantRow]) -> list[Law]:
    """The reference's result where every argument is 0 or empty. Elsewhere, an example would only hide a hole."""
    assert bound.field
    signature, found = (await trials.queries.statements()).apis.get(bound.field.projection), []
    for row in (row for row in survivors if row.results and all(value in _EDGES for _, value in row.input)):
        if signature and len(row.input) == len(signature.inputs):
            typed = zip(row.input, signature.inputs, strict=True)
            arguments = [f"([] : {given.type.text})" if value == "[]" else value for (_, value), given in typed]
            statement = f"{signature.applied(bound.field.route, arguments)} = {row.results[1]}"
            description = f"What `{bound.api.name}` gives at {show_assignment(row.input)}."
            found.append(Conjecture(f"{bound.api.name}_edge", "", description, statement))
    return await _as_specs(trials, bound, found[:1], "edge")


async def _as_specs(trials: Trials, bound: BoundApi, laws: Sequence[Conjecture], kind: str) -> list[Law]:
    files = _spec_files(trials, bound)
    file = await trials.parsed(files[0]) if files else None
    closing = file.scope_at(len(file.text)).closing if file else ()
    return [_added(trials, bound, law, f"trial_{kind}_{index}", closing) for index, law in enumerate(laws)]


async def _of_type(trials: Trials, bound: BoundApi, helpers: list[str]) -> list[Conjecture]:
    signatures = (await trials.queries.statements()).apis
    functions = {
        other.field: Function(other.api.name, other.field.route, signatures[other.field.projection])
        for other in trials.elaborated.apis
        if other.field and other.field.projection in signatures
    }
    if bound.field is None or bound.field not in functions:
        return []
    read = await trials.elaborated.reply(Read([], helpers))
    predicates = [Function(name, name, signature) for name, signature in sorted(read.helpers.items())] if read else []
    api = functions.pop(bound.field)
    direct = [*list_laws(api), *field_laws(api, trials.environment)]
    return [*direct, *conjectures(api, list(functions.values()), predicates)[:_MOST_OF_TYPE]]


def _added(trials: Trials, bound: BoundApi, law: Conjecture, name: str, closing: Sequence[str]) -> Law:
    assert bound.declaration
    words = [token.text for token in code_tokens(law.statement)]
    fields = [other.field for other in trials.elaborated.apis if other.field and other.field.route in words]
    references = trials.environment.reach(name for field in fields for name in field.references)
    support = tuple(trials.environment.declarations[name] for name in references)
    wanted = "spec_" + law.name.replace(".", "_").replace("'", "")
    added = NewSpec(wanted, law.description, law.statement, bound.module.impl or "", tuple(closing))
    spec = ResolvedSpec(Spec(name, ()), structs.replace(bound.declaration, name=name), support, frozenset(fields))
    return Law(law.description, TrialSpec(spec, added.text(name)), Patch(added=(added,)))


def named(trials: Trials, laws: Iterable[Law]) -> list[NewSpec]:
    """The new specs among some laws, each under a name that is free."""
    taken, found = {*trials.environment.declarations, *(spec.name for _, spec in trials.task.manifest.specs)}, []
    for new in (new for law in laws for new in law.patch.added):
        taken.add(name := join_name([unused_name(new.name, taken)]))
        found.append(replace(new, name=name))
    return found


def as_named(law: Law, new: NewSpec) -> TrialSpec:
    return TrialSpec(renamed(law.trial.spec, new.name), new.text(new.name))
